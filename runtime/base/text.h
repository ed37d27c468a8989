/* Strings and formatting. */
#ifndef POSTERN_TEXT_H
#define POSTERN_TEXT_H

#include "runtime/base/bytes.h"
#include "runtime/base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

/* Formats know %s, %d, %lld and %0Nd, and nothing else. A null string or a negative number is
 * written as null. */
#define FORMAT(index) __attribute__((format(__printf__, index, (index) + 1)))

/* Growing text, always followed by a NUL once anything was appended. Zero is empty. */
struct text {
    char *bytes;
    size_t length, capacity;
};

/* A growing array of strings, always followed by a null once anything was added. Zero is empty. */
struct strings {
    const char **items;
    size_t count, capacity;
};

/* How a format writes each %s. */
enum quoting {
    QUOTE_NOTHING,
    QUOTE_TERMINAL, /* escaped */
    QUOTE_JSON,     /* in quotes */
    QUOTE_HEX       /* as hex digits in quotes */
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_vformat(struct text *text, enum quoting quoting, const char *format, va_list arguments);
FORMAT(3) void text_format(struct text *text, enum quoting quoting, const char *format, ...);

/* Returns a new string, with each %s as it is. */
FORMAT(1) char *formatted(const char *format, ...);

/* Returns a new string of these bytes. */
char *substring(const char *bytes, size_t length);

/* Returns what follows `prefix` in `string`, or null if it does not start so. */
const char *after_prefix(const char *string, const char *prefix);

/* Reads decimal digits and moves past them. Returns -1 for none, or for more than 18. */
int64_t read_decimal(const char **cursor);

void strings_add(struct strings *strings, const char *string);

/* Sorts in O(n log n), keeping equal strings in their order. */
void strings_sort(struct strings *strings, int (*compare)(const char *, const char *));

#endif
