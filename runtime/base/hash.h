/* The hash of every table of strings. */
#ifndef POSTERN_HASH_H
#define POSTERN_HASH_H

#include <stdint.h>

/* FNV-1a, a byte at a time. */
#define HASH_START 0xcbf29ce484222325U

static inline uint64_t hash_byte(uint64_t hash, char byte)
{
    return (hash ^ (uint8_t)byte) * 0x100000001b3U;
}

#endif
