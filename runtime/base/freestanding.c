/* The string functions of a launcher that has no libc. */
#include "runtime/base/bytes.h"

#if !__STDC_HOSTED__

/* The empty statement keeps the compiler from turning a loop into a call to its own function. */
#define KEEP_LOOP() __asm__ volatile("")

void *memcpy(void *restrict to, const void *restrict from, size_t length)
{
    return memmove(to, from, length);
}

void *memmove(void *to, const void *from, size_t length)
{
    char *out = to;
    const char *in = from;
    if (out > in && out < in + length) {
        while (length--) {
            out[length] = in[length];
            KEEP_LOOP();
        }
        return to;
    }
    for (size_t i = 0; i < length; i++) {
        out[i] = in[i];
        KEEP_LOOP();
    }
    return to;
}

void *memset(void *to, int byte, size_t length)
{
    for (char *out = to; length--; out++) {
        *out = (char)byte;
        KEEP_LOOP();
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t length)
{
    for (const unsigned char *a = left, *b = right; length--; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

size_t strlen(const char *string)
{
    size_t length = 0;
    while (string[length]) {
        length++;
        KEEP_LOOP();
    }
    return length;
}

int strncmp(const char *left, const char *right, size_t length)
{
    for (; length--; left++, right++)
        if (*left != *right || !*left)
            return (unsigned char)*left - (unsigned char)*right;
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, (size_t)-1 / 2);
}

char *strchr(const char *string, int byte)
{
    for (; *string != (char)byte; string++)
        if (!*string)
            return NULL;
    return (char *)string;
}

#endif
