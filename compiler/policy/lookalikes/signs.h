/* What each kind of value can look like, and the signs that the kinds have in common. Every text
 * here is followed by a NUL. */
#ifndef POSTERN_POLICY_LOOKALIKES_SIGNS_H
#define POSTERN_POLICY_LOOKALIKES_SIGNS_H

#include "compiler/policy/lookalike.h"

#include <ctype.h>
#include <string.h>

struct lookalike path_lookalike(const struct key *key, struct str text);
struct lookalike pattern_lookalike(struct arena *arena, struct str text);
struct lookalike name_lookalike(struct str name);
struct lookalike assignment_lookalike(struct str text);

/* Returns a lookalike for the one byte at `at`, or none if that is null. */
struct lookalike lookalike_at(enum likeness likeness, const char *at);

/* Finds what starts a trailing comment in other formats. */
struct lookalike comment_lookalike(struct str text);

/* Finds quotes around all of the text. */
struct lookalike quotation_lookalike(struct str text);

/* Whether a quote, plain or curly, starts here. */
bool starts_quote(const char *at);

/* Whether `$NAME`, `${`, `$(` or `%NAME%` starts here. */
bool starts_variable(const char *at);

/* Returns the length of the variable's name that starts here, or 0. */
size_t identifier_length(const char *at);

static inline bool is_among(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static inline bool is_gap(char byte)
{
    return byte == ' ' || byte == '\t';
}

#endif
