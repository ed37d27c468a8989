/* Turning arbitrary bytes into text that stays text. Shared with the compiler. */
#ifndef POSTERN_ESCAPE_H
#define POSTERN_ESCAPE_H

#include <stddef.h>

/* An escaper writes at most this many bytes for each that it reads. */
#define ESCAPE_GROWTH 6

/* Returns the length of the valid UTF-8 sequence that starts `bytes`, or 0. `length` is not 0. */
size_t utf8_sequence(const char *bytes, size_t length);

/* Writes the inside of a JSON string, with U+FFFD for bytes that are not UTF-8, and \u for control
 * characters and direction overrides; returns its length. */
size_t escape_json(char *out, const char *bytes, size_t length);

/* Writes one line for a terminal, with \xNN for control characters, direction overrides and bytes
 * that are not UTF-8; returns its length. */
size_t escape_terminal(char *out, const char *bytes, size_t length);

/* Writes two lower-case hex digits for each byte; returns their number. */
size_t escape_hex(char *out, const char *bytes, size_t length);

#endif
