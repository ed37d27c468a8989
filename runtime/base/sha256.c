#include "runtime/base/sha256.h"

#include "runtime/base/bytes.h"

#define SHA256_BLOCK 64

/* Asking an x86 processor what it has traps in a virtual machine, and then takes as long as hashing
 * this much without its help. */
#define SHA256_WORTH_ASKING 4096

static _Alignas(16) const uint32_t sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/* Four words in a vector register, loadable from any address. The instructions are written as
 * assembly because the headers of intrinsics take longer to compile than the whole runtime. */
typedef uint32_t sha256_words __attribute__((vector_size(16), aligned(1), may_alias));

#if defined(__x86_64__)

static uint32_t sha256_cpuid(uint32_t leaf, uint32_t *ebx)
{
    uint32_t subleaf = 0;
    uint32_t value;
    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(value), "+c"(subleaf) : : "edx");
    *ebx = value;
    return leaf;
}

static bool sha256_ask_processor(void)
{
    uint32_t features;
    if (sha256_cpuid(0, &features) < 7)
        return false;
    sha256_cpuid(7, &features);
    return features >> 29 & 1;
}

static void sha256_native_blocks(uint32_t state[8], const uint8_t *bytes, size_t count)
{
    const sha256_words big_endian = {0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f};
    sha256_words abef = {state[5], state[4], state[1], state[0]};
    sha256_words cdgh = {state[7], state[6], state[3], state[2]};
    for (const sha256_words *in = (const sha256_words *)bytes; count--; in += 4) {
        sha256_words abef_before = abef, cdgh_before = cdgh;
        sha256_words first = in[0], second = in[1], third = in[2], fourth = in[3];
        __asm__("pshufb %4, %0; pshufb %4, %1; pshufb %4, %2; pshufb %4, %3"
                : "+&x"(first), "+&x"(second), "+&x"(third), "+&x"(fourth)
                : "x"(big_endian));
#pragma GCC unroll 16
        for (int step = 0; step < 16; step++) {
            sha256_words sum = first + ((const sha256_words *)sha256_constants)[step];
            __asm__("sha256rnds2 %0, %1; punpckhqdq %2, %2; sha256rnds2 %1, %0"
                    : "+x"(abef), "+x"(cdgh), "+Yz"(sum));
            sha256_words next = first, middle = fourth;
            if (step < 12)
                __asm__("sha256msg1 %2, %0; palignr $4, %3, %1; paddd %1, %0; sha256msg2 %4, %0"
                        : "+&x"(next), "+&x"(middle)
                        : "x"(second), "x"(third), "x"(fourth));
            first = second, second = third, third = fourth, fourth = next;
        }
        abef += abef_before;
        cdgh += cdgh_before;
    }
    *(sha256_words *)state = (sha256_words){abef[3], abef[2], cdgh[3], cdgh[2]};
    *(sha256_words *)(state + 4) = (sha256_words){abef[1], abef[0], cdgh[1], cdgh[0]};
}

#elif defined(__aarch64__) && defined(__AARCH64EL__)

static bool sha256_ask_processor(void)
{
#if defined(__ARM_FEATURE_SHA2) || defined(__ARM_FEATURE_CRYPTO)
    return true; /* every processor of the target has them, as on Apple's */
#else
    uint64_t features; /* Linux answers for this privileged register since 4.11 */
    __asm__ volatile("mrs %0, id_aa64isar0_el1" : "=r"(features));
    return (features >> 12 & 15) != 0;
#endif
}

#define SHA256_ASSEMBLY(text) ".arch_extension sha2\n" text

static void sha256_native_blocks(uint32_t state[8], const uint8_t *bytes, size_t count)
{
    sha256_words abcd = *(sha256_words *)state, efgh = *(sha256_words *)(state + 4);
    for (const sha256_words *in = (const sha256_words *)bytes; count--; in += 4) {
        sha256_words abcd_before = abcd, efgh_before = efgh;
        sha256_words first = in[0], second = in[1], third = in[2], fourth = in[3];
        __asm__("rev32 %0.16b, %0.16b\n rev32 %1.16b, %1.16b\n"
                "rev32 %2.16b, %2.16b\n rev32 %3.16b, %3.16b"
                : "+w"(first), "+w"(second), "+w"(third), "+w"(fourth));
#pragma GCC unroll 16
        for (int step = 0; step < 16; step++) {
            sha256_words sum = first + ((const sha256_words *)sha256_constants)[step];
            sha256_words next = first, old_abcd = abcd;
            __asm__(SHA256_ASSEMBLY("sha256h %q0, %q1, %2.4s\n sha256h2 %q1, %q3, %2.4s")
                    : "+&w"(abcd), "+&w"(efgh)
                    : "w"(sum), "w"(old_abcd));
            if (step < 12)
                __asm__(SHA256_ASSEMBLY("sha256su0 %0.4s, %1.4s\n sha256su1 %0.4s, %2.4s, %3.4s")
                        : "+&w"(next)
                        : "w"(second), "w"(third), "w"(fourth));
            first = second, second = third, third = fourth, fourth = next;
        }
        abcd += abcd_before;
        efgh += efgh_before;
    }
    *(sha256_words *)state = abcd;
    *(sha256_words *)(state + 4) = efgh;
}

#else

#define sha256_ask_processor() false
#define sha256_native_blocks sha256_portable_blocks

#endif

#define SHA256_ROTATE(word, bits) ((word) >> (bits) | (word) << (32 - (bits)))

static void sha256_schedule(uint32_t words[64], const uint8_t *block)
{
    for (int i = 0; i < 16; i++, block += 4)
        words[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 |
                   block[3];
    for (int i = 16; i < 64; i++) {
        uint32_t older = words[i - 15], newer = words[i - 2];
        words[i] =
            words[i - 16] + (SHA256_ROTATE(older, 7) ^ SHA256_ROTATE(older, 18) ^ older >> 3) +
            words[i - 7] + (SHA256_ROTATE(newer, 17) ^ SHA256_ROTATE(newer, 19) ^ newer >> 10);
    }
}

static void sha256_portable_blocks(uint32_t state[8], const uint8_t *bytes, size_t count)
{
    for (; count--; bytes += SHA256_BLOCK) {
        uint32_t words[64];
        sha256_schedule(words, bytes);
        uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
        uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
        for (int i = 0; i < 64; i++) {
            uint32_t first = h + sha256_constants[i] + words[i] + (g ^ (e & (f ^ g))) +
                             (SHA256_ROTATE(e, 6) ^ SHA256_ROTATE(e, 11) ^ SHA256_ROTATE(e, 25));
            uint32_t second = ((a & b) | (c & (a | b))) +
                              (SHA256_ROTATE(a, 2) ^ SHA256_ROTATE(a, 13) ^ SHA256_ROTATE(a, 22));
            h = g, g = f, f = e, e = d + first;
            d = c, c = b, b = a, a = first + second;
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;
        state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
}

static enum { SHA256_UNASKED, SHA256_ABSENT, SHA256_PRESENT } sha256_instructions;

bool sha256_accelerated(void)
{
    if (sha256_instructions == SHA256_UNASKED)
        sha256_instructions = sha256_ask_processor() ? SHA256_PRESENT : SHA256_ABSENT;
    return sha256_instructions == SHA256_PRESENT;
}

static void sha256_blocks(struct sha256 *hash, const uint8_t *bytes, size_t count)
{
    static size_t hashed_unasked;
    if (sha256_instructions == SHA256_UNASKED) {
        hashed_unasked += count * SHA256_BLOCK;
        if (hashed_unasked >= SHA256_WORTH_ASKING)
            sha256_accelerated();
    }
    if (sha256_instructions == SHA256_PRESENT && !hash->portable)
        sha256_native_blocks(hash->state, bytes, count);
    else
        sha256_portable_blocks(hash->state, bytes, count);
}

void sha256_start(struct sha256 *hash)
{
    static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    memcpy(hash->state, initial, sizeof initial);
    hash->length = 0;
    hash->portable = false;
}

void sha256_add(struct sha256 *hash, const void *bytes, size_t length)
{
    for (const uint8_t *in = bytes; length > 0;) {
        size_t held = hash->length % SHA256_BLOCK;
        size_t taken = length - length % SHA256_BLOCK;
        if (held == 0 && taken > 0) {
            sha256_blocks(hash, in, taken / SHA256_BLOCK);
        } else {
            taken = length < SHA256_BLOCK - held ? length : SHA256_BLOCK - held;
            memcpy(hash->pending + held, in, taken);
            if (held + taken == SHA256_BLOCK)
                sha256_blocks(hash, hash->pending, 1);
        }
        hash->length += taken;
        in += taken;
        length -= taken;
    }
}

void sha256_finish(struct sha256 *hash, char digest[SHA256_DIGITS + 1])
{
    uint8_t padding[SHA256_BLOCK + 8] = {0x80};
    size_t length = SHA256_BLOCK - (hash->length + 8) % SHA256_BLOCK;
    for (int shift = 56; shift >= 0; shift -= 8)
        padding[length++] = (uint8_t)(hash->length * 8 >> shift);
    sha256_add(hash, padding, length);
    for (int i = 0; i < 8; i++)
#pragma GCC unroll 8
        for (int shift = 28; shift >= 0; shift -= 4)
            *digest++ = "0123456789abcdef"[hash->state[i] >> shift & 15];
    *digest = '\0';
}

void sha256_of(const void *bytes, size_t length, char digest[SHA256_DIGITS + 1])
{
    struct sha256 hash;
    sha256_start(&hash);
    sha256_add(&hash, bytes, length);
    sha256_finish(&hash, digest);
}
