/* build, lock, verify and lint, given directories. */
#include "tests/support/support.h"

#define WHOLE(program) "include = ../common/time.policy\n[exec]\nprogram = " program "\n"

/* Two policies in subfolders, a fragment that they reach through another, and other files. */
static void put_policies(void)
{
    put_file("p/common/env.policy", "[env]\npass = HOME\n");
    put_file("p/common/time.policy", "include = env.policy\n[exec]\ntimeout_ms = 9000\n");
    put_file("p/a/yes.policy", "name = yes\n" WHOLE("true"));
    put_file("p/b c/no.policy", "name = no\n" WHOLE("false"));
    put_file("p/package.json", "{\"name\": 1}");
    put_file("p/README", "text");
}

static void each_command_takes_the_same_policies(void)
{
    put_policies();
    assert_exit(POSTERN("lint", "--strict", "p"), 0);
    assert_prints(POSTERN("lock", "p/"),
                  "p/a/yes.policy.lock: written\np/b c/no.policy.lock: written\n");
    assert_exit(POSTERN("build", "--locked", "p", "p/a", "p/a/yes.policy", "--out-dir", "out"), 0);
    assert_prints(sh("ls out"), "no\nyes\n");
    assert_exit(RUN("out/yes"), 0);
    assert_exit(RUN("out/no"), 1);

    put_file("p/common/env.policy", "[env]\npass = PATH\n");
    assert_refused(POSTERN("build", "p", "--out-dir", "out"), 2, "env.policy' has changed");
}

static void a_file_with_no_program_is_a_fragment_only_if_a_policy_includes_it(void)
{
    put_policies();
    put_file("p/one.policy", "include = other.policy\n");
    put_file("p/other.policy", "[args]\nallow = -v\n");
    for (const char *const *command = WORDS("lint", "lock", "build"); *command; command++) {
        struct ran ran = sh("postern %s p 2>&1", *command);
        assert_exit(ran, 2);
        assert_int_equal(count_in(ran.out, "names no program"), 2);
        assert_exit(POSTERN(*command, "p/a", "p/common/time.policy"), 2);
        assert_exit(POSTERN(*command, "p/common"), 2);
        assert_exit(POSTERN(*command, "p/common", "p/a/yes.policy"), 0);
    }
    assert_true(is_present("yes") && is_present("no"));
    assert_false(is_present("time") || is_present("p/common/time.policy.lock"));
}

static void an_empty_directory_fails_but_does_not_stop_the_others(void)
{
    put_policies();
    put_file("empty/a.json", "{}");
    for (const char *const *command = WORDS("lint", "lock", "build"); *command; command++) {
        assert_refused(POSTERN(*command, "empty"), 3, "no *.policy file is beneath 'empty'");
        assert_refused(POSTERN(*command, "empty", "p"), 3, "beneath 'empty'");
    }
    assert_true(is_present("yes") && is_present("p/a/yes.policy.lock"));
    assert_refused(POSTERN("verify", "empty", "empty"), 3, "beneath 'empty'");
    assert_refused(POSTERN("verify", "empty", "p"), 3, "'p/a/yes.policy' has no launcher");
}

static void outputs_must_not_collide(void)
{
    put_policies();
    assert_refused(POSTERN("build", "p", "-o", "L"), 1, "give --out-dir");
    assert_exit(POSTERN("build", "p/a", "-o", "L"), 0);
    put_file("p/d/yes.policy", WHOLE("echo"));
    assert_refused(POSTERN("build", "p", "--out-dir", "out"), 1,
                   "'p/a/yes.policy' and 'p/d/yes.policy' would both write 'out/yes'");
    assert_false(is_present("out"));
    assert_refused(POSTERN("verify", ".", "p"), 1, "give one name");
}

static void verify_pairs_launchers_with_policies_by_name(void)
{
    put_policies();
    sh_ok("postern build p --out-dir out && sha256sum out/* >SUMS && mv SUMS out && "
          "cp /bin/true out/other");
    assert_refused(POSTERN("verify", "out"), 1, "LAUNCHERS POLICIES");
    assert_refused(POSTERN("verify", "out/gone", "p"), 3, "cannot read");

    /* Each of these stops before anything is compiled. */
    sh_ok(
        "mkdir swapped && cp out/yes swapped/no && cp out/no swapped/yes && cp out/no swapped/old");
    struct ran ran = POSTERN("verify", "swapped", "p");
    assert_refused(ran, 2, "would build a launcher named 'swapped/old'");
    assert_int_equal(count_in(ran.err, "the policy differs"), 2);
    assert_refused(POSTERN("verify", "swapped/old", "p"), 2, "named 'swapped/old'");
    assert_refused(POSTERN("verify", "swapped/no", "p"), 2, "swapped/no p/b c/no.policy");
    ran = POSTERN("verify", "swapped", "p/a/yes.policy");
    assert_refused(ran, 2, "swapped/yes p/a/yes.policy");
    assert_lacks(ran.err, "swapped/old");
}

static void verify_goes_on_after_a_launcher_that_was_changed(void)
{
    skip_in(LATER_PASSES);
    put_policies();
    put_file("p/d/third.policy", WHOLE("echo"));
    sh_ok("postern build p --out-dir out && echo >>out/third");
    struct ran ran = POSTERN("verify", "out", "p");
    assert_refused(ran, 2, "the bytes differ: out/third");
    assert_string_equal(ran.out, "out/no: ok (built from p/b c/no.policy)\n"
                                 "out/yes: ok (built from p/a/yes.policy)\n");
}

TESTS(TEST(each_command_takes_the_same_policies),
      TEST(a_file_with_no_program_is_a_fragment_only_if_a_policy_includes_it),
      TEST(an_empty_directory_fails_but_does_not_stop_the_others), TEST(outputs_must_not_collide),
      TEST(verify_pairs_launchers_with_policies_by_name),
      TEST(verify_goes_on_after_a_launcher_that_was_changed))
