/* A policy's text reaches the program unchanged: it never becomes C code, a comment or a format. */
#include "tests/support/support.h"

#include <string.h>

#define PRINTER "[exec]\nprogram = printf\n[args]\nfixed = [%%s]\n"

// clang-format off
static const char *const hostile[] = {
    "\"", "\\", "?\?/", "?\?=", "*/", "/*", "//", "%n%s", "\\0", "\\x41", "\0017", "\033[31m", "\177",
    "$(X)", "@MEMBERS@", "\", .x=", "a\\", "é", "'", "a\tb", "TOOLCHAIN", "\xf0\x9f\x9a\xaa"};
// clang-format on
enum { HOSTILE_COUNT = sizeof hostile / sizeof *hostile };

static void hostile_values_reach_the_program(void)
{
    const char *lines = "", *expected = "";
    for (size_t index = 0; index <= HOSTILE_COUNT; index++) {
        const char *value = index < HOSTILE_COUNT ? hostile[index] : repeated("long\"", 1000);
        lines = textf("%sfixed = %s\n", lines, value);
        expected = textf("%s[%s]", expected, value);
    }
    make_launcher("L", PRINTER "%sfixed =\n", lines);
    assert_prints(RUN("./L"), textf("%s[]", expected));
}

static void hostile_names_and_variables_stay_text(void)
{
    const char *text = "\"*/ ?\?/ %n \\";
    make_launcher("L", "name = %s\n[exec]\nprogram = env\n[env]\nset = A=%s\n", text, text);
    struct ran ran = RUN("./L");
    assert_prints(ran, textf("A=%s\n", text));
    assert_field(receipt_in(ran.err), "policy_name", "\\\"*/ ?\?/ %n \\\\");
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* Any ASCII but NUL, mixed with the hostile pieces. */
static const char *random_value(uint64_t *state)
{
    const char *value = "";
    for (uint32_t left = next_random(state) % 12; left > 0; left--) {
        uint32_t choice = next_random(state);
        value = choice % 3 ? textf("%s%c", value, (int)(1 + choice / 3 % 127))
                           : textf("%s%s", value, hostile[choice / 3 % HOSTILE_COUNT]);
    }
    return value;
}

static const char *percent_encoded(const char *value)
{
    const char *encoded = "";
    for (; *value; value++)
        encoded = textf("%s%%%02X", encoded, (unsigned char)*value);
    return encoded;
}

static void random_values_reach_the_program(void)
{
    enum { SEEDS = 5, VALUES = 100 };
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        const char *lines = "", *fixed = "", *allowed = "", *call[VALUES + 2] = {"./L"};
        for (int index = 1; index <= VALUES; index++) {
            const char *first = random_value(&state);
            call[index] = textf("x%s", random_value(&state));
            lines = textf("%sfixed %%= %s\nallow %%= %s\n", lines, percent_encoded(first),
                          percent_encoded(call[index]));
            fixed = textf("%s[%s]", fixed, first);
            allowed = textf("%s[%s]", allowed, call[index]);
        }
        make_launcher("L", PRINTER "%s", lines);
        struct ran ran = run_words(call);
        assert_prints(ran, textf("%s%s", fixed, allowed));
        assert_true(is_valid_json(ran.err));
        assert_exit(RUN("./L", textf("y%s", call[1])), 4);
    }
}

static void info_shows_the_digest_but_no_value_that_is_set(void)
{
    make_launcher("L", "[exec]\nprogram = true\n[env]\nset = COLOR=ultramarine\n");
    const char *info = sh_ok("./L --postern-info");
    assert_contains(info, "program = true");
    assert_contains(info, "COLOR=");
    assert_lacks(info, "ultramarine");
    const char *digest = strstr(info, "policy_sha256 = ");
    assert_non_null(digest);
    assert_field(receipt_in(RUN("./L").err), "policy_sha256",
                 textf("%.64s", digest + strlen("policy_sha256 = ")));
}

static void a_literal_lookalike_survives_a_launcher_and_inspect(void)
{
    put_file("p.policy", "[exec]\nprogram = env\n[env]\nset %= A=\"1\"\n");
    sh_ok("postern build p.policy -o L && postern inspect L >again.policy");
    assert_prints(RUN("./L"), "A=\"1\"\n");
    assert_contains(get_file("again.policy"), "set %= A=\"1\"\n");
    sh_ok("postern diff L again.policy && postern verify L again.policy");
}

TESTS(LAUNCH_TEST(hostile_values_reach_the_program),
      LAUNCH_TEST(hostile_names_and_variables_stay_text),
      LAUNCH_TEST(random_values_reach_the_program),
      TEST(info_shows_the_digest_but_no_value_that_is_set),
      TEST(a_literal_lookalike_survives_a_launcher_and_inspect))
