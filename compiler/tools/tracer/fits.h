/* The patterns by which `learn` and `why` know files and variables. */
#ifndef POSTERN_TRACE_FITS_H
#define POSTERN_TRACE_FITS_H

#include <stdbool.h>

/* A pattern is fnmatch's, in which `*` matches a slash too, and `@(a|b|)` is one of a, b and
 * nothing. It has under 256 bytes. Nothing fits a null one. */
bool fits(const char *pattern, const char *text);

#endif
