/* Runs the `sh` blocks of the walk-throughs in docs/, in order and in one shell. */
#include "tests/support/support.h"

static const char *follow(const char *page)
{
    skip_in(SANITIZED_PASS);
    return sh_ok("sed -n '/^```sh$/,/^```$/p' %s | grep -v '^```' >../steps && sh -ex ../steps",
                 shell_word(in_source(page)));
}

static void the_air_gapped_walk_through_works(void)
{
    need_command("ssh-keygen");
    const char *printed = follow("docs/air-gapped.md");
    assert_int_equal(count_in(printed, "Good \"file\" signature"), 2);
    assert_contains(printed, "refused with status 4");
    assert_contains(printed, "ship/disk-report: ok");
}

static void the_ci_walk_through_works(void)
{
    need_command("git");
    const char *printed = follow("docs/ci.md");
    assert_contains(printed, "launchers/today: ok");
    assert_contains(printed,
                    "2 widened, 0 narrowed, 0 changed\nThis change needs a second review.");
    assert_contains(get_file("statement.json"), sh_ok("sha256sum policies.tar | head -c 64"));
    assert_contains(get_file("launchers/pack.d"), "defaults.policy");
}

TESTS(TEST(the_air_gapped_walk_through_works), TEST(the_ci_walk_through_works))
