/* Writing JSON. Shared with the compiler. */
#ifndef POSTERN_RECORD_JSON_H
#define POSTERN_RECORD_JSON_H

#include "runtime/base/text.h"

/* Appends a member's name, after a comma unless it is the first in its object. */
void json_name(struct text *text, const char *name);

/* These append a member. A null string and a negative number are written as null. */
void json_text(struct text *text, const char *name, const char *value);
void json_integer(struct text *text, const char *name, int64_t value);

/* Appends an array of strings. */
void json_strings(struct text *text, enum quoting quoting, const struct strings *strings);

/* Appends a time as a string: RFC 3339, UTC, to the millisecond. */
void append_timestamp(struct text *text, int64_t unix_ms);

/* Whether JSON can hold this string exactly. */
bool is_utf8(const char *string);

#endif
