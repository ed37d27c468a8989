/* Strings and formatting. */
#ifndef POSTERN_TEXT_H
#define POSTERN_TEXT_H

#include "runtime/base/bytes.h"
#include "runtime/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* A format and its arguments, as an array. Every argument is a string, and %s is the only
 * conversion, so anything else fails to compile. A null string is written as null. */
#define FORMAT(...) ((void)(0 && check_format(__VA_ARGS__)), (const char *const[]){__VA_ARGS__})
#pragma GCC diagnostic error "-Wint-conversion"

/* Never called: it has the compiler count the arguments. */
__attribute__((format(__printf__, 1, 2))) int check_format(const char *format, ...);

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
void text_put(struct text *text, const char *string);

/* Appends a number with at least `width` digits. */
void text_number(struct text *text, uint64_t number, int width);

void text_fill(struct text *text, enum quoting quoting, const char *const *format);
#define text_format(text, quoting, ...) text_fill(text, quoting, FORMAT(__VA_ARGS__))

/* Returns a new string. `formatted` writes each %s as it is. */
char *filled(enum quoting quoting, const char *const *format);
#define formatted(...) filled(QUOTE_NOTHING, FORMAT(__VA_ARGS__))

/* Returns a new string of a number's digits. */
char *decimal(uint64_t number);

/* Returns a new string of these bytes. */
char *substring(const char *bytes, size_t length);

/* Returns what follows `prefix` in `string`, or null if it does not start so. */
const char *after_prefix(const char *string, const char *prefix);

/* Returns `string` with `value` in the place of each `placeholder`, which starts with `{`. */
const char *replaced(const char *string, const char *placeholder, const char *value);

/* Reads decimal digits and moves past them. Returns -1 for none, or for more than 18. */
int64_t read_decimal(const char **cursor);

/* Reads as many lower-case hexadecimal digits as there are. */
uint64_t read_hex(const char *digits);

void strings_add(struct strings *strings, const char *string);
void strings_add_all(struct strings *strings, const struct strings *more);

/* Sorts in O(n log n), keeping equal strings in their order. */
void strings_sort(struct strings *strings, int (*compare)(const char *, const char *));

#endif
