#include "runtime/base/sha256.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* NIST's examples for FIPS 180: a text, how often it is repeated, and the digest. */
static const struct vector {
    const char *text;
    size_t repeats;
    const char *digest;
} vectors[] = {
    {"", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
    {"abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
    {"\xbd", 1, "68325720aabd7c82f30f554b313d0570c95accbb7dc4b5aae11204c08ffe732b"},
    {"\xc9\x8c\x8e\x55", 1, "7abc22c0ae5af26ce93dbb94433a0e0b2e119d014f8e7f65bd56c61ccccd9504"},
    {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1,
     "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
    {"abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmn"
     "hijklmnoijklmnopjklmnopqklmnopqrlmnopqrsmnopqrstnopqrstu",
     1, "cf5b16a778af8380036ce59e7b0492370b249b11e8f07a51afac45037afee9d1"},
    {"A", 1000, "c2e686823489ced2017f6059b8b239318b6364f6dcd835d0a519105a1eadd6e4"},
    {"U", 1005, "f4d62ddec0f3dd90ea1380fa16a5ff8dc4c54b21740650f24afc4120903552b0"},
    {"aaaaaaaaaa", 100000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
};

static void check_vectors(bool portable)
{
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        struct sha256 hash;
        char digest[SHA256_DIGITS + 1];
        sha256_start(&hash);
        hash.portable = portable;
        for (size_t repeat = 0; repeat < vectors[i].repeats; repeat++)
            sha256_add(&hash, vectors[i].text, strlen(vectors[i].text));
        sha256_finish(&hash, digest);
        assert_string_equal(digest, vectors[i].digest);
    }
}

static void portable_code_gives_the_published_digests(void **state)
{
    (void)state;
    check_vectors(true);
}

static void sha_instructions_give_the_published_digests(void **state)
{
    (void)state;
    if (!sha256_accelerated()) {
        puts("skipped: this processor has no SHA instructions");
        skip();
    }
    check_vectors(false);
}

static void length_alignment_and_splitting_do_not_matter(void **state)
{
    (void)state;
    uint8_t bytes[400];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i * 167 + 13);
    sha256_accelerated();
    for (size_t length = 0; length < 300; length++) {
        const uint8_t *start = bytes + length % 16;
        char whole[SHA256_DIGITS + 1], pieces[SHA256_DIGITS + 1];
        sha256_of(start, length, whole);
        for (size_t cut = 0; cut <= length; cut++) {
            struct sha256 hash;
            sha256_start(&hash);
            hash.portable = cut % 2;
            sha256_add(&hash, start, cut);
            sha256_add(&hash, start + cut, length - cut);
            sha256_finish(&hash, pieces);
            assert_string_equal(pieces, whole);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_code_gives_the_published_digests),
        cmocka_unit_test(sha_instructions_give_the_published_digests),
        cmocka_unit_test(length_alignment_and_splitting_do_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
