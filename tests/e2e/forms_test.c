/* Forms with words that stretch, and paths with wildcards. */
#include "tests/support/support.h"

#include <stdlib.h>

#define SHOW "[exec]\nprogram = printf\n[args]\nfixed = [%%s]\n"

/* Prints r or w for each argument that it can read or write, and - for any other. */
#define PROBE                                                                        \
    "[exec]\nprogram = sh\n[args]\nfixed = -c\nfixed = for f; do if (: >>\"$f\"); "  \
    "then printf w; elif (: <\"$f\"); then printf r; else printf -; fi; done 2>&-\n" \
    "fixed = sh\n"

static void admits(const char *arguments, const char *shown)
{
    assert_prints(sh("./L %s", arguments), shown);
}

static void refuses(const char *arguments, const char *cause)
{
    assert_refused(sh("./L %s", arguments), 4, cause);
}

static void a_lone_ellipsis_stands_anywhere(void)
{
    make_launcher("L", SHOW "form = --server ... \\. {path:d}...\nform = ... stop\nallow = -v\n"
                            "option = -n [0-9]+|stop\n");
    admits("--server . d/a", "[--server][.][d/a]");
    admits("--server -v -n 1 . d/a d/b", "[--server][-v][-n][1][.][d/a][d/b]");
    admits("stop", "[stop]");
    admits("-n stop stop", "[-n][stop][stop]");
    refuses("--server -v .", "argument 4 is missing");
    refuses("--server -x . d/a", "argument 2, '-x', fits no form");
    refuses("--server . d/a -v", "argument 4, '-v'");
    refuses("--server . d/a e/b d/c", "argument 4, 'e/b', does not resolve to a path within 'd'");
    refuses("-n stop", "argument 3 is missing");
    refuses("stop -v", "argument 2, '-v'");
}

static void a_repeated_word_keeps_its_prefix_and_directory(void)
{
    make_launcher("L", SHOW "under = d\nform = -I{path}... {path:e}...\n");
    admits("-Id/a -Id/b e/a e/b", "[-Id/a][-Id/b][e/a][e/b]");
    refuses("e/a", "argument 1");
    refuses("-Id/a", "argument 2 is missing");
    refuses("-Id/a e/a -Id/b", "argument 3");
    refuses("-Id/a -Ie/b e/a", "argument 2, '-Ie/b', does not resolve to a path within 'd'");
}

static void each_argument_gets_the_grant_of_its_own_word(void)
{
    need_confinement();
    sh_ok("mkdir d && touch d/a d/b d/c d/d");
    make_launcher("L", PROBE "form = {read:d}... {write:d}...\n");
    admits("d/a d/b d/c", "rrw");
    make_launcher("L", PROBE "form = {read:d} {write:d}... to {read:d}...\n");
    admits("d/a d/b d/c to d/d", "rww-r");
    make_launcher("L", PROBE "form = ... {read:d}...\nunder = d\noption = -o {write:d}\n");
    admits("d/a d/b", "rr");
    admits("d/a -o d/b d/c d/d", "--wrr");
}

static void more_files_are_granted_than_can_be_open(void)
{
    need_confinement();
    sh_ok("mkdir d && cd d && for i in $(seq 300); do echo $i >$i; done");
    make_launcher("L", "[exec]\nprogram = cat\n[args]\nform = {read:d}...\n");
    assert_prints(sh("ulimit -S -n 64 && ./L d/* | wc -l"), "300\n");
    make_launcher("L",
                  "[exec]\nprogram = sh\n[args]\nfixed = -c\nform = true|false {write:d}...\n");
    for (int succeeds = 0; succeeds < 2; succeeds++) {
        assert_exit(
            sh("ulimit -S -n 64 && ./L %s $(seq -f d/new%%g 100)", succeeds ? "true" : "false"),
            !succeeds);
        assert_prints(sh("ls d | wc -l"), succeeds ? "400\n" : "300\n");
    }
}

/* Trying every way to divide these arguments would never end. */
static void many_arguments_are_divided_in_one_pass(void)
{
    make_launcher("L",
                  "[exec]\nprogram = true\n[receipt]\nto = none\n[args]\nunder = /\noption = / /\n"
                  "form = {path}... {path}... ... {path}... {path}... -x\n");
    assert_exit(sh("./L $(yes / | head -100000) -x"), 0);
    assert_refused(sh("./L $(yes / | head -100000) -y"), 4, "argument 100001, '-y'");
}

static void a_path_must_fit_its_pattern_once_resolved(void)
{
    make_launcher("L", SHOW "form = {path:log/*.log}\nform = -r {path:log/**}\n"
                            "form = -s {path:a[*]}\nform = -n {path:log/!(key*)}\n");
    sh_ok("mkdir -p log/old log/d.log && cd log && touch a.log key ../b.log && ln -s key key.log &&"
          "ln -s ../b.log out.log && ln -s a.log current && ln -s .. up");
    admits("log/a.log", "[log/a.log]");
    admits("log/new.log", "[log/new.log]");
    admits("-r log/old/x/y", "[-r][log/old/x/y]");
    admits("-s 'a*/b'", "[-s][a*/b]");
    admits("-n log/a.log", "[-n][log/a.log]");
    const char *const unfit[] = {"log/key",     "log/key.log",  "log/out.log",     "log/old/a.log",
                                 "log/d.log/x", "log/up/b.log", "log/../b.log",    "log",
                                 "log/a.logs",  "log/a.log/..", "log/d.log/../key"};
    for (size_t i = 0; i < sizeof unfit / sizeof *unfit; i++)
        refuses(unfit[i], "does not resolve to a path that fits 'log/*.log'");
    refuses("-r log", "log/**");
    refuses("-r log/old/..", "log/**");
    refuses("-s ab", "within 'a*'");
    refuses("-n log/key", "log/!(key*)");
}

/* The caller could turn the link, or put one in the place of `old`, once it has been checked. */
static void a_pattern_hands_on_no_link_and_no_step_up(void)
{
    make_launcher("L", SHOW "form = {path:log/*.log}\n");
    sh_ok("mkdir -p log/old && ln -s ../a.log log/old/link");
    admits("log/old/link", textf("[%s]", in_test("log/a.log")));
    admits("log/old/../a.log", textf("[%s]", in_test("log/a.log")));
}

static void a_pattern_grants_only_the_file_that_is_named(void)
{
    need_confinement();
    sh_ok("mkdir d && touch d/a.log d/b.log d/a.conf");
    make_launcher("L", PROBE "form = {read:d/*.log} {write:d/*.conf} d/.*\n");
    admits("d/a.log d/a.conf d/b.log", "rw-");
    refuses("d/a.log d/b.log d/a", "d/*.conf");
}

static void a_refusal_blames_the_path(void)
{
    make_launcher("L", SHOW "option = -w {path:d}\noption = -w {path:e/*.c}\nallow = -v\n");
    refuses("-v -w /etc",
            "argument 3, '/etc', does not resolve to a path within 'd' or that fits 'e/*.c'");
    refuses("-w -v", "argument 2, '-v', is refused, since a path may not start with '-'");
    refuses("-w a:b", "have a ':'");
    refuses("-w", "argument 2 is missing");
    refuses("/etc", "argument 1, '/etc', is not allowed;");
}

static void a_refusal_tells_nothing_of_the_files(void)
{
    make_launcher("L", SHOW "form = {path:d/*.log}\n[receipt]\nto = none\n");
    sh_ok("mkdir d private");
    const char *first = sh("./L private/x/y").err;
    const char *const states[] = {"mkdir x", "rmdir x && touch x", "rm x && ln -s x x",
                                  "ln -sfn ../d x"};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        sh_ok("cd private && %s", states[i]);
        assert_string_equal(sh("./L private/x/y").err, first);
    }
    assert_contains(first, "does not resolve");
}

static void a_restricted_caller_cannot_test_for_a_name(void)
{
    make_launcher("L", SHOW "form = {path:d}\nform = -g {path:d/*.log}\n[receipt]\nto = none\n");
    sh_ok("mkdir -p d/sub private links/deep && ln -s ../private/x/../../d/a d/probe &&"
          "ln -s ../../d/a links/deep/fair");
    const char *const *probes = WORDS("private/x/../../d/a", "d/probe", "-g d/x/../a.log");
    for (; *probes; probes++) {
        const char *line = textf("SUDO_UID=1 ./L %s", *probes), *without = sh("%s", line).err;
        sh_ok("mkdir private/x d/x");
        assert_string_equal(sh("%s", line).err, without);
        assert_exit(sh("SSH_ORIGINAL_COMMAND= ./L %s", *probes), 4);
        assert_exit(sh("./L %s", *probes), 0);
        sh_ok("rmdir private/x d/x");
    }
    const char *const *fair = WORDS("d/sub/../a", "links/deep/fair", "d/../d/a",
                                    "../\"${PWD##*/}\"/d/a", "/../\"$PWD\"/d/a");
    for (; *fair; fair++)
        assert_exit(sh("SUDO_UID=1 ./L %s", *fair), 0);
    make_launcher("L", SHOW "form = {path:../../d}\n[exec]\nworkdir = private/../links/deep\n");
    assert_exit(sh("SUDO_UID=1 ./L ../../d/a"), 0);
}

static struct ran lint_arguments(const char *lines)
{
    put_file("p.policy", textf("[exec]\nprogram = true\ntimeout_ms = 1\n[args]\n%s\n", lines));
    return sh("postern lint --strict p.policy 2>&1");
}

static void a_template_names_only_arguments_that_keep_their_place(void)
{
    assert_contains(lint_arguments("form = a ... b\ntemplate = x{2}").out, "1 argument in a fixed");
    assert_contains(lint_arguments("form = {path:d}... b\ntemplate = x{2}").out,
                    "in a fixed place");
    struct ran ran = lint_arguments("form = a {path:d}...\ntemplate = x{2}");
    assert_lacks(ran.out, "in a fixed place");
    assert_contains(ran.out, "are dropped");
}

static void lint_knows_the_words_that_stretch(void)
{
    assert_exit(lint_arguments("form = ... {path:d/*.log}...\nallow = -v"), 0);
    assert_contains(lint_arguments("form = {path:d}...\nallow = -v").out, "has no effect");
    assert_contains(lint_arguments("form = {read}...").out, "no `args.under`");
    assert_contains(lint_arguments("form = [a-z]+...").out, "any three bytes");
    assert_contains(lint_arguments("option = -f {path:d}...").out, "only a form");
    assert_contains(lint_arguments(textf("form = %s", repeated("{path:d}... ", 17))).out,
                    "at most 16");
}

/* `expected` is how the first line of the report goes on, or null if nothing may be widened. */
static void assert_widening(const char *old, const char *new, const char *expected)
{
    put_file("old.policy", textf("[exec]\nprogram = true\n[fs]\n[args]\n%s\n", old));
    put_file("new.policy", textf("[exec]\nprogram = true\n[fs]\n[args]\n%s\n", new));
    struct ran ran = POSTERN("diff", "old.policy", "new.policy");
    assert_exit(ran, expected ? 2 : 0);
    assert_contains(ran.out, expected ? expected : "");
}

static void diff_compares_words_that_stretch(void)
{
    assert_widening("form = {path:/a}", "form = {path:/a}...", "admits: {path:/a} {path:/a}\n");
    assert_widening("form = {path:/a}...", "form = {path:/a} {path:/a/b}", NULL);
    assert_widening("form = {read:/a}...", "form = {read:/a}... {write:/a}",
                    "{read:/a} {write:/a}\n");
    assert_widening("form = {write:/a}...", "form = {read:/a}... {write:/a}", NULL);
    assert_widening("form = a ...\nallow = b", "form = ... a\nallow = b", "admits: b a\n");
    assert_widening("allow = a\nallow = b", "form = ... a\nallow = b", NULL);
    assert_widening("from = ssh\nmax = 1\nform = {path:/a}",
                    "from = ssh\nmax = 1\nform = {path:/a}...", "expands wildcards to /a\n");
    assert_widening("from = ssh\nform = {path:/a}...", "from = ssh\nform = {path:/a/*}...", NULL);
    assert_widening("form = ... a", "form = ... a\noption = b c", "admits: b c a\n");
}

static void diff_sees_an_argument_pass_to_another_word(void)
{
    assert_widening("form = {read:/a}... {write:/a}...", "form = {read:/a} {write:/a}...",
                    "perhaps grants");
    assert_widening("form = {path}... {write:/a}...\nunder = /a/b\nunder = /a/c",
                    "form = {path}... {write:/a}...\nunder = /a/b", "another of its words");
    assert_widening("form = ... -- {write:/a}...\nallow = -v\nallow = -q",
                    "form = ... -- {write:/a}...\nallow = -v", NULL);
    assert_widening("form = {read:/a/*.log}\nform = {write:/a/*.conf}",
                    "form = {write:/a/*.conf}\nform = {read:/a/*.log}", NULL);
}

static void diff_compares_the_patterns_of_paths(void)
{
    assert_widening("form = {path:/a/*.log}", "form = {path:/a}", "admits: {path:/a}\n");
    assert_widening("form = {path:/a}", "form = {path:/a/*.log}", NULL);
    assert_widening("form = {path:/a/**}", "form = {path:/a}", "admits: {path:/a}\n");
    assert_widening("form = {path:/a/**}", "form = {path:/a/b}", NULL);
    assert_widening("form = {path:/a/*}", "form = {path:/a/b}", "admits: {path:/a/b/");
    assert_widening("form = {path:/a/x*.log}", "form = {path:/a/*.log}",
                    "admits: {path:/a/.log}\n");
    assert_widening("form = {path:/a/**/*.log}", "form = {path:/a/b/x*.log}", NULL);
    assert_widening("form = {path:/a/x*}\nform = {path:/a/!(x*)}", "form = {path:/a/*}", NULL);
    assert_widening("form = {path:/a/a}", "form = {path:/a/*/f}", "/f}\n");
    assert_widening("form = {path:/*/f}", "form = {path:/a/f*}", "admits: {path:/a/f");
    assert_widening("form = {path:/*/f*}", "form = {path:/a/f*}", NULL);
    assert_widening("form = {path:/*}", "form = {path:*}", "admits: {path:./");
    assert_widening("form = {read:/a/*.c}", "form = {write:/a/*.c}", "admits: {write:/a/.c}\n");
}

TESTS(LAUNCH_TEST(a_lone_ellipsis_stands_anywhere),
      LAUNCH_TEST(a_repeated_word_keeps_its_prefix_and_directory),
      TEST(each_argument_gets_the_grant_of_its_own_word),
      TEST_ON_EVERY_HOST(more_files_are_granted_than_can_be_open),
      TEST(many_arguments_are_divided_in_one_pass),
      LAUNCH_TEST(a_path_must_fit_its_pattern_once_resolved),
      TEST(a_pattern_hands_on_no_link_and_no_step_up),
      TEST(a_pattern_grants_only_the_file_that_is_named), TEST(a_refusal_blames_the_path),
      TEST(a_refusal_tells_nothing_of_the_files), TEST(a_restricted_caller_cannot_test_for_a_name),
      TEST(a_template_names_only_arguments_that_keep_their_place),
      TEST(lint_knows_the_words_that_stretch), TEST(diff_compares_words_that_stretch),
      TEST(diff_sees_an_argument_pass_to_another_word), TEST(diff_compares_the_patterns_of_paths))
