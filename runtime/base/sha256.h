/* SHA-256 (FIPS 180-4). Shared with the compiler. */
#ifndef POSTERN_SHA256_H
#define POSTERN_SHA256_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A digest is always handled as this many lower-case hex digits, then a NUL. */
#define SHA256_DIGITS 64

struct sha256 {
    uint32_t state[8];
    uint64_t length;
    uint8_t pending[64];
    bool portable; /* set after sha256_start to keep off the processor's SHA instructions */
};

void sha256_start(struct sha256 *hash);
void sha256_add(struct sha256 *hash, const void *bytes, size_t length);
void sha256_finish(struct sha256 *hash, char digest[SHA256_DIGITS + 1]);

/* All three steps at once. */
void sha256_of(const void *bytes, size_t length, char digest[SHA256_DIGITS + 1]);

/* Whether the processor has SHA instructions. Once this was asked, they serve small inputs too. */
bool sha256_accelerated(void);

#endif
