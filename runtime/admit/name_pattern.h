/* A shell's pattern for one name: `*`, `?` and `[...]`, with a backslash before a plain byte. The
 * caller gives these, so unlike a policy's they cannot be compiled beforehand. */
#ifndef POSTERN_NAME_PATTERN_H
#define POSTERN_NAME_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

bool has_wildcard(const char *pattern);

/* Takes its work from `steps_left`, and fails once that is below zero. A leading dot must be
 * written. */
bool name_fits(const char *pattern, const char *name, int64_t *steps_left);

#endif
