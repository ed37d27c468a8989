#include "tests/support/support.h"

#include <string.h>

#define CLEAN "[exec]\nprogram = true\ntimeout_ms = 1000\n"

enum { FILE_LIMIT = 16 << 20, VALUE_LIMIT = 128 << 10, ENTRY_LIMIT = 100000, DEPTH_LIMIT = 32 };

/* AddressSanitizer reserves terabytes, so a build with it cannot run under the cap. */
static struct ran capped(const char *arguments)
{
    bool has_cap = sh("ulimit -v 262144; postern version").status == 0;
    return sh("%s postern %s", has_cap ? "ulimit -v 262144;" : "", arguments);
}

static void assert_within_limits(void)
{
    assert_exit(capped("lint p.policy"), 0);
    assert_exit(capped("inspect p.policy >/dev/null"), 0);
}

static void assert_past(const char *limit)
{
    struct ran ran = capped("lint p.policy");
    assert_exit(ran, 2);
    assert_int_equal(count_in(ran.out, "error P"), 1);
    assert_contains(ran.out, "P010");
    assert_contains(ran.out, limit);
    assert_true(ran.out_length < 4096);
}

static void put_padded(size_t size)
{
    put_file("p.policy", textf(CLEAN "%s", repeated("\n", size - strlen(CLEAN))));
}

static void a_file_may_have_16_mib(void)
{
    put_padded(FILE_LIMIT);
    assert_within_limits();
    put_padded(FILE_LIMIT + 1);
    assert_past("16 MiB");
    sh_ok("mv p.policy big.policy");
    put_file("p.policy", "include = big.policy\n" CLEAN);
    assert_past("16 MiB");
    assert_contains(capped("lint /dev/zero").out, "16 MiB");
    assert_refused(capped("inspect /dev/zero"), 2, "16 MiB");
}

static void a_value_may_have_128_kib(void)
{
    put_file("p.policy", textf(CLEAN "[args]\nfixed = %s\n", repeated("a", VALUE_LIMIT)));
    assert_within_limits();
    put_file("p.policy", textf(CLEAN "[args]\nfixed = %s\n", repeated("a", VALUE_LIMIT + 1)));
    assert_past("128 KiB");
    put_file("p.policy", textf("{\"working_dir\": \"%s\"}", repeated("a", VALUE_LIMIT + 1)));
    assert_past("128 KiB");
}

static void put_grants(int count)
{
    put_file("p.policy", CLEAN "[fs]\n");
    sh_ok("seq -f 'read_write = /srv/%%.0f' %d >>p.policy", count);
}

static void a_list_may_have_100000_entries(void)
{
    put_grants(ENTRY_LIMIT);
    assert_within_limits();
    put_grants(ENTRY_LIMIT + 1);
    assert_past("100,000");
    put_file("p.policy", textf(CLEAN "[args]\n%s", repeated("allow=\n", 2000000)));
    assert_past("100,000");
}

static void put_chain(int depth)
{
    put_file("p.policy", "include = 1.policy\n" CLEAN);
    for (int i = 1; i <= depth; i++)
        put_file(textf("%d.policy", i),
                 i < depth ? textf("include = %d.policy\ninclude = ./%d.policy\n", i + 1, i + 1)
                           : "");
}

static void includes_may_be_32_deep(void)
{
    put_chain(DEPTH_LIMIT);
    assert_within_limits();
    put_chain(DEPTH_LIMIT + 1);
    assert_past("32");
}

static void forms_may_have_32_mib_of_tables(void)
{
    put_file("p.policy", CLEAN "[args]\nfixed = --\n");
    sh_ok(
        "seq -f 'form = abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0{32767}%%.0f' 1000 >>p.policy");
    assert_past("32 MiB");
}

static void a_flood_of_problems_stays_small(void)
{
    const char *const floods[] = {
        repeated("x\n", FILE_LIMIT / 2),
        repeated("xyz=\n", FILE_LIMIT / 5),
        textf(CLEAN "%s", repeated("#postern:allow x\n", FILE_LIMIT / 18)),
        repeated("#postern:allow P102\n", FILE_LIMIT / 20),
        textf("{\"tmpfs_paths\": [%s1]}", repeated("1,", FILE_LIMIT / 2 - 20)),
    };
    for (size_t i = 0; i < sizeof floods / sizeof *floods; i++) {
        put_file("p.policy", floods[i]);
        struct ran ran = capped("lint --strict p.policy");
        assert_exit(ran, 2);
        assert_true(ran.out_length < 1000000);
    }
}

static void a_line_may_be_repeated_without_end(void)
{
    put_file("p.policy", textf(CLEAN "%s", repeated("umask=0\ngrace_ms=1\n", FILE_LIMIT / 20)));
    assert_within_limits();
}

static void all_patterns_share_one_limit_of_work(void)
{
    const char *const costly[] = {repeated("a ", VALUE_LIMIT / 4), "(a?){2000}|"};
    for (size_t i = 0; i < sizeof costly / sizeof *costly; i++) {
        put_file("p.policy", CLEAN "[args]\n");
        for (int line = 0; line < 60; line++)
            sh_ok("echo '%s = %s%d' >>p.policy", line % 2 ? "form" : "option", costly[i], line);
        assert_past("limit of work");
    }
}

static void many_ordinary_patterns_are_within_that_limit(void)
{
    put_file("p.policy", CLEAN "[args]\n");
    sh_ok("seq -f 'form = restart %%.0f' %d >>p.policy", ENTRY_LIMIT);
    sh_ok("seq -f 'option = --name-%%.0f [a-z][a-z0-9-]{0,63}' 5000 >>p.policy");
    sh_ok("seq -f 'match = host-%%.0f-[a-z]+' 5000 >>p.policy");
    sh_ok("seq -f 'deny = --exec-%%.0f(=.*)?' 5000 >>p.policy");
    assert_exit(sh("postern lint p.policy"), 0);
}

static void an_automaton_may_have_65535_states(void)
{
    put_file("p.policy", CLEAN "[args]\nmatch = a{32767}b{32766}\n");
    assert_within_limits();
    assert_exit(
        capped(textf("run --policy p.policy -- %s%s", repeated("a", 32767), repeated("b", 32766))),
        0);
    put_file("p.policy", CLEAN "[args]\nmatch = a{32767}b{32767}\n");
    assert_past("65,535");
}

static struct ran check_capped(const char *lines, const char *arguments)
{
    need_confinement();
    put_file("p.policy", CLEAN);
    sh_ok("(%s) >>p.policy", lines);
    return capped(textf("check --policy p.policy -- %s >/dev/null", arguments));
}

/* If each of these lines looked at each other one, the test would run out of time or memory. */
static void a_launch_may_have_100000_carve_outs(void)
{
    assert_exit(check_capped("echo [fs]; seq -f 'hide = -/nowhere/%.0f' 100000", ""), 0);
    sh_ok("mkdir out data && ln -s data link && cd data && mkdir $(seq 500)");
    assert_exit(
        check_capped("echo [fs]; echo read_write = out; seq -f 'hide = -/nowhere/%.0f' 20000; "
                     "seq -f 'read_only = -link/%.0f' 500",
                     ""),
        0);
}

static void forms_that_fail_leave_no_memory_behind(void)
{
    assert_refused(check_capped("echo [args]; echo allow = a; seq -f 'form = ... x%.0f' 1000",
                                "$(yes a | head -20000)"),
                   4, "argument 20001 is missing");
    assert_refused(check_capped("echo [args]; seq -f 'form = {path:.}... x%.0f' 300",
                                textf("$(yes %s | head -2000)", repeated("a", 250))),
                   4, "argument 2001 is missing");
}

static void a_path_argument_may_have_4095_bytes(void)
{
    const char *lines = "echo [args]; echo under = /";
    assert_exit(check_capped(lines, textf("%s/", repeated("/.", 2047))), 0);
    assert_refused(check_capped(lines, repeated("/.", 2048)), 4, "may not be so long");
}

static void a_refusal_stays_short_and_keeps_characters_whole(void)
{
    struct ran ran = check_capped("echo [path]; seq -f 'root = /nowhere/%.0f' 1000", "");
    assert_refused(ran, 3, "/nowhere/2, ");
    assert_contains(ran.err, " more");
    assert_lacks(ran.err, "/nowhere/999");
    for (size_t before = 0; before < 4; before++) {
        ran = check_capped(":", textf("%s%s", repeated("a", before), repeated("\U0001f600", 60)));
        assert_refused(ran, 4, "\U0001f600...'");
    }
}

TESTS(TEST(a_file_may_have_16_mib), TEST(a_value_may_have_128_kib),
      TEST(a_list_may_have_100000_entries), TEST(includes_may_be_32_deep),
      TEST(forms_may_have_32_mib_of_tables), TEST(a_flood_of_problems_stays_small),
      TEST(a_line_may_be_repeated_without_end), TEST(all_patterns_share_one_limit_of_work),
      TEST(many_ordinary_patterns_are_within_that_limit), TEST(an_automaton_may_have_65535_states),
      TEST(a_launch_may_have_100000_carve_outs), TEST(forms_that_fail_leave_no_memory_behind),
      TEST(a_path_argument_may_have_4095_bytes),
      TEST(a_refusal_stays_short_and_keeps_characters_whole))
