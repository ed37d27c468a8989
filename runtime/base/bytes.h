/* The part of <string.h> that the runtime uses. A launcher without a libc gets these functions
 * from freestanding.c. */
#ifndef POSTERN_BYTES_H
#define POSTERN_BYTES_H

#include <stddef.h>

#if __STDC_HOSTED__
#include <string.h>
#else
void *memcpy(void *restrict to, const void *restrict from, size_t length);
void *memmove(void *to, const void *from, size_t length);
void *memset(void *to, int byte, size_t length);
int memcmp(const void *left, const void *right, size_t length);
size_t strlen(const char *string);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t length);
char *strchr(const char *string, int byte);
#endif

#endif
