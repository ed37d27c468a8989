/* `postern build` on many policies, and under Make and Ninja. */
#include "tests/support/support.h"

#include <stdlib.h>

static void put_greeter(const char *name)
{
    put_file(textf("%s.policy", name),
             textf("[exec]\nprogram = echo\ntimeout_ms = 9000\n[args]\nfixed = %s\n", name));
}

static void builds_each_policy_into_its_own_launcher(void)
{
    for (int index = 0; index < 12; index++)
        put_greeter(textf("p%d", index));
    assert_prints(sh("postern build -j 5 *.policy p3.policy --out-dir out 2>&1"), "");
    for (int index = 0; index < 12; index++)
        assert_prints(RUN(textf("out/p%d", index)), textf("p%d\n", index));
}

static void goes_on_after_a_bad_policy(void)
{
    put_greeter("a");
    put_greeter("c");
    put_file("b.policy", "[exec\n");
    assert_exit(sh("postern build a.policy b.policy c.policy"), 2);
    assert_prints(sh("./a && ./c && test ! -e b"), "a\nc\n");
    assert_exit(sh("postern build absent.policy b.policy c.policy"), 3);
}

static void refuses_two_policies_with_one_output(void)
{
    put_greeter("one/p");
    put_greeter("two/p");
    assert_refused(sh("postern build */p.policy"), 1,
                   "'one/p.policy' and 'two/p.policy' would both write 'p'");
    assert_refused(sh("postern build */p.policy -o q"), 1, "would both write 'q'");
    assert_string_equal(sh_ok("ls"), "one\ntwo\n");
}

static void leaves_an_output_that_is_up_to_date(void)
{
    put_greeter("p");
    put_program("counting-cc", textf("#!/bin/sh\n[ \"$1\" = -v ] || echo >>%s\n"
                                     "XDG_CACHE_HOME=%s exec $CC \"$@\"\n",
                                     in_test("calls"), shell_word(getenv("XDG_CACHE_HOME"))));
    const char *build = "XDG_CACHE_HOME=$HOME postern build p.policy --cc ./counting-cc";
    const char *before = sh_ok("%s && rm calls && touch -d 2001-01-01 p && ls -il p", build);
    assert_string_equal(sh_ok("echo '# a comment' >>p.policy; %s && ls -il p", build), before);
    assert_false(is_present("calls"));
    assert_string_equal(sh_ok("rm $HOME/postern/output-*; %s && ls -il p", build), before);

    sh_ok("cp p good; printf x | dd of=p bs=1 seek=3000 conv=notrunc; %s; cmp p good", build);
    assert_prints(sh("chmod a-x p; %s && ./p", build), "p\n");
    assert_prints(sh("echo 'fixed = more' >>p.policy; %s && ./p", build), "p more\n");
}

static void shows_progress_on_a_terminal(void)
{
    put_greeter("a");
    put_greeter("b");
    sh_ok("postern build a.policy");
    struct ran ran = finish_job(START_ON_TERMINAL("postern", "build", "a.policy", "b.policy"));
    assert_contains(ran.out, "[1/2]");
    assert_contains(ran.out, "1 built, 1 up to date, 0 failed");
}

/* `is_current` is a command that succeeds if the tool has nothing to do. */
static void follow_an_include(const char *tool, const char *is_current)
{
    put_file("p.policy", "include = odd $dir/a: b.policy\n[exec]\nprogram = echo\n");
    put_file("odd $dir/a: b.policy", "[args]\nfixed = one\n");
    assert_prints(sh("%s >&2 && ./p", tool), "one\n");
    sh_ok("%s", is_current);

    assert_prints(sh("sleep 0.02; echo 'fixed = two' | tee -a odd*/* >&2; %s >&2 && ./p", tool),
                  "one two\n");
    sh_ok("sleep 0.02; echo '# only a comment' | tee -a odd*/*; ! { %s; }", is_current);
    sh_ok("%s && %s", tool, is_current);

    assert_prints(sh("sleep 0.02; rm -r odd*; sed -i 1d p.policy; %s >&2 && ./p", tool), "\n");
}

static void make_follows_the_depfile(void)
{
    put_file("Makefile", "p: p.policy\n\tpostern build $< -o $@ --depfile p.d\n-include p.d\n");
    follow_an_include("make", "make -q");
}

static void ninja_follows_the_depfile(void)
{
    need_command("ninja");
    put_file("build.ninja", "rule postern\n  command = postern build $in -o $out --depfile $out.d\n"
                            "  depfile = $out.d\n  deps = gcc\nbuild p: postern p.policy\n");
    follow_an_include("ninja", "ninja -n | grep 'no work'");
}

static void the_depfile_names_each_output_and_lock(void)
{
    put_greeter("a#");
    put_greeter("b");
    sh_ok("postern lock b.policy && postern build *.policy --out-dir out --depfile all.d");
    assert_string_equal(get_file("all.d"),
                        "out/a\\#: a\\#.policy\nout/b: b.policy b.policy.lock\nb.policy.lock:\n");
    assert_refused(sh("postern build b.policy -o 'b;c' --depfile all.d"), 5, "cannot name 'b;c'");
    assert_refused(sh("postern build b.policy --depfile ./b"), 1, "both");
}

TESTS(TEST(builds_each_policy_into_its_own_launcher), TEST(goes_on_after_a_bad_policy),
      TEST(refuses_two_policies_with_one_output), TEST(leaves_an_output_that_is_up_to_date),
      TEST(shows_progress_on_a_terminal), TEST(make_follows_the_depfile),
      TEST(ninja_follows_the_depfile), TEST(the_depfile_names_each_output_and_lock))
