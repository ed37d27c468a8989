/* Slices of bytes. A slice owns nothing, and need not end with a NUL. Case means ASCII case. */
#ifndef POSTERN_BASE_STR_H
#define POSTERN_BASE_STR_H

#include "compiler/base/array.h"

#include <stdbool.h>
#include <stdint.h>

struct str {
    const char *ptr;
    size_t len;
};

struct strs {
    ARRAY_OF(struct str);
};

/* A slice of a string literal. */
#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})

/* The two arguments of a "%.*s". */
#define STR_ARG(slice) (int)(slice).len, (slice).ptr

/* Returns the slice of a C string; null gives a slice with a null `ptr`. */
struct str str_from(const char *string);

/* Returns the bytes from `start` up to `end`. */
struct str str_between(const char *start, const char *end);

/* Returns a copy that ends with a NUL. */
char *str_copy(struct arena *arena, struct str text);

bool str_equal(struct str left, struct str right);
bool str_is(struct str text, const char *string);
bool str_is_any_case(struct str text, const char *string);
bool str_is_listed(struct str text, const char *const *words); /* in any case; null ends them */

/* Orders as strcmp does. */
int str_compare(struct str left, struct str right);

/* Sorts in that order. */
void strs_sort(struct strs *slices);

bool str_starts_with(struct str text, const char *prefix);
bool str_ends_with(struct str text, const char *suffix);

/* Returns where `part` first occurs, or null. */
const char *str_find(struct str text, const char *part);

/* Removes `prefix` and returns true, if `text` starts with it. */
bool str_take_prefix(struct str *text, const char *prefix);

/* Returns `text` less its first `count` bytes, which it must have. */
struct str str_skip(struct str text, size_t count);

/* Returns `text` less the spaces, tabs and line ends around it. */
struct str str_trim(struct str text);

/* Splits at the first `separator`. With none, `before` is all, `after` is empty, and it returns
 * false. `after` may be the address of the variable passed as `text`. */
bool str_cut(struct str text, char separator, struct str *before, struct str *after);

/* Moves the next blank-separated word from `rest` to `word`; returns false if there is none. */
bool str_next_word(struct str *rest, struct str *word);

/* Reads all of `text` as digits in a base up to 16; returns false if it is not, or overflows. */
bool str_to_number(struct str text, unsigned base, uint64_t *number);

/* Returns a byte in lower case. */
static inline char lower_case(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

#endif
