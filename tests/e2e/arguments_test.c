/* Admitting arguments by pattern, option, form and path. */
#include "tests/support/support.h"

#include <stdlib.h>

/* Prints each argument in brackets. */
#define SHOW "[exec]\nprogram = printf\n[args]\nfixed = [%%s]\n"

static void admits(const char *arguments, const char *shown)
{
    assert_prints(sh("./L %s", arguments), shown);
}

static void refuses(const char *arguments, const char *cause)
{
    struct ran ran = sh("./L %s", arguments);
    assert_refused(ran, 4, cause);
    assert_string_equal(ran.out, "");
    assert_field(receipt_in(ran.err), "outcome", "refused");
}

static void a_pattern_admits_one_whole_argument(void)
{
    make_launcher("L", SHOW "match = (nginx|redis)\\.service\nmatch = \\x23[0-9]+\nallow = a.c\n");
    admits("redis.service '#12' a.c nginx.service", "[redis.service][#12][a.c][nginx.service]");
    refuses("nginx.service.bak", "nginx.service, redis.service");
    refuses("a.c xnginx.service", "'xnginx.service'");
    refuses("'nginx.service redis.service'", "argument 1");
    refuses("'nginx.service\n'", "nginx.service\\x0a");
    refuses("abc", "abc");
    refuses("''", "''");
}

static void a_long_argument_is_matched_in_full(void)
{
    make_launcher("L", "[exec]\nprogram = true\n[args]\nmatch = (a|aa)*b\n[receipt]\nto = none\n");
    const char *many = repeated("a", 100 * 1024);
    assert_exit(RUN("./L", textf("%sb", many)), 0);
    assert_exit(RUN("./L", many), 4);
}

static void the_words_of_an_option_go_together(void)
{
    make_launcher("L", SHOW "option = -n [0-9]+\noption = -n [0-9]+ to [0-9]+\nallow = -v\n"
                            "option = -v -v x\n");
    admits("-v -n 5 -n 1 to 2", "[-v][-n][5][-n][1][to][2]");
    admits("-v -v -v x", "[-v][-v][-v][x]");
    refuses("-n", "-n <number>");
    refuses("5", "'5'");
    refuses("5 -n", "'5'");
    refuses("-n -v 5", "argument 2, '-v', is not allowed after '-n'");
    refuses("-n 1 to", "to");
}

static void a_call_must_fit_one_form(void)
{
    make_launcher("L",
                  SHOW "form = start [a-z]+\nform = list ...\nallow = -l\noption = -n [0-9]\n");
    admits("start web", "[start][web]");
    admits("list", "[list]");
    admits("list -n 3 -l", "[list][-n][3][-l]");
    refuses("", "start <1 or more lower-case letters>");
    refuses("start", "missing");
    refuses("start web -l", "'-l'");
    refuses("-l", "'-l'");
    refuses("list web", "'web'");
}

static void an_empty_form_fits_a_bare_call(void)
{
    make_launcher("L", SHOW "form =\nform = a\nallow_extra = true\n");
    admits("", "[]");
    admits("a", "[a]");
    refuses("b", "'b'");
}

static void deny_and_max_hold_whatever_admits(void)
{
    make_launcher("L", SHOW "allow_extra = true\nallow = --exec\ndeny = --exec(=.*)?\nmax = 2\n");
    admits("a --execute", "[a][--execute]");
    refuses("--exec", "args.deny");
    refuses("a --exec=sh", "'--exec=sh'");
    refuses("a b c", "args.max");
    make_launcher("L", SHOW "form = [a-z]+\ndeny = root\n");
    refuses("root", "args.deny");
}

static void under_judges_where_a_path_leads(void)
{
    make_launcher("L", SHOW "under = logs\n");
    sh_ok("mkdir -p logs/old logs2 && touch logs/a secret && cd logs && ln -s a in &&"
          "ln -s ../secret out && ln -s .. up && ln -s ../none lost && ln -s none soon &&"
          "ln -s loop loop");
    admits("logs/a logs/in logs/new logs/soon logs/old/../a",
           "[logs/a][logs/in][logs/new][logs/soon][logs/old/../a]");
    admits("$PWD/logs/a", textf("[%s]", in_test("logs/a")));
    const char *const outside[] = {
        "secret",      "logs2/a",   "logs/../secret", "logs/out",
        "logs/up/new", "logs/lost", "logs/loop",      "logs/no/../../secret"};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        refuses(outside[i], "does not resolve to a path within 'logs'");
}

static void under_admits_nothing_that_is_read_as_something_else(void)
{
    make_launcher("L", SHOW "under = .\n");
    admits("./-rf ./a:b", "[./-rf][./a:b]");
    refuses("-rf", "-rf");
    refuses("@options", "@options");
    refuses("host:file", "host:file");
    refuses("''", "''");
}

static void paths_start_at_the_working_directory(void)
{
    put_file("site/pages/a", "inside");
    put_file("pages/a", "outside");
    make_launcher("L", "[exec]\nprogram = cat\nworkdir = site\n[args]\nunder = pages\n");
    admits("pages/a", "inside");
    refuses("$PWD/pages/a", "pages/a");
}

static void a_path_word_may_have_a_prefix_and_a_directory(void)
{
    make_launcher("L", SHOW "under = in\nform = --file={path} {path:out} ...\n"
                            "option = -I {path:~}\n");
    sh_ok("mkdir in out");
    admits("--file=in/a out/b in/c", "[--file=in/a][out/b][in/c]");
    admits("--file=in/a out/b -I ~/c", textf("[--file=in/a][out/b][-I][%s/c]", getenv("HOME")));
    refuses("in/a out/b", "in/a");
    refuses("--file=out/a out/b", "--file=out/a");
    refuses("--file=in/a in/b", "in/b");
    refuses("--file=in/a out/b -I in/c", "argument 4, 'in/c'");
}

static void a_template_places_the_arguments(void)
{
    make_launcher("L", "[exec]\nprogram = printf\n[args]\nform = [a-z]+ [^-].*\n"
                       "template = [%%s]\ntemplate = --to={2}\ntemplate = {1}.{1}\n"
                       "template = --to={2}\n");
    struct ran ran = RUN("./L", "a", "b {1}");
    assert_prints(ran, "[--to=b {1}][a.a][--to=b {1}]");
    assert_field(receipt_in(ran.err), "args", "[\"[%s]\",\"--to=b {1}\",\"a.a\",\"--to=b {1}\"]");
    refuses("a", "missing");
}

static struct ran over_ssh(const char *command)
{
    return sh("SSH_ORIGINAL_COMMAND=%s POSTERN_RECEIPT=diverted ./L", shell_word(command));
}

static void an_ssh_command_is_split_and_never_expanded(void)
{
    make_launcher("L", SHOW "from = ssh\nallow_extra = true\ndeny = -.*\n");
    assert_prints(over_ssh("printf  'a b' \"c\\\"\\d\" e\\ f '' $HOME * ; `id`"),
                  "[a b][c\"\\d][e f][][$HOME][*][;][`id`]");
    assert_false(is_present("diverted"));
    assert_refused(over_ssh("sh a"), 4, "printf");
    assert_refused(over_ssh("/tmp/printf a"), 4, "printf");
    assert_refused(over_ssh("printf 'a"), 4, "quote");
    assert_refused(over_ssh("printf '-'v"), 4, "args.deny");
    refuses("", "printf");
    assert_exit(sh("SSH_ORIGINAL_COMMAND=printf ./L a"), 4);
}

static void an_ssh_command_may_name_the_program_by_its_path(void)
{
    sh_ok("mkdir bin other && ln -s bin link && cp /bin/echo bin/git-show && cp bin/* other");
    make_launcher(
        "L", "[exec]\nprogram = git-show\n[path]\nsearch = bin\n[args]\nfrom = ssh\nallow = a\n");
    const char *const right[] = {textf("%s a ", in_test("bin/git-show")),
                                 textf("%s a", in_test("link/git-show")), "git show a"};
    const char *const wrong[] = {in_test("other/git-show"),
                                 in_test("other/../bin/git-show"),
                                 "bin/git-show",
                                 "git",
                                 "git log",
                                 "git /git-show"};
    for (size_t i = 0; i < sizeof right / sizeof *right; i++)
        assert_prints(over_ssh(right[i]), "a\n");
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_refused(over_ssh(wrong[i]), 4, "must start with 'git-show' or its path");
}

static void a_grant_follows_the_argument(void)
{
    need_confinement();
    put_file("in/a", "mine");
    put_file("in/b", "theirs");
    put_file("out/b", "kept");
    make_launcher("L", "[exec]\nprogram = sh\n[args]\nfixed = -c\n"
                       "form = [a-z].* {read:in} {write:out}\n");
    admits("'cat $0 >$1' in/a out/a", "");
    assert_string_equal(get_file("out/a"), "mine");
    const char *const denied[] = {"cat in/b",    "echo >$0", "cat out/b", "echo >out/b",
                                  "echo >out/c", "ls in",    "rm $0"};
    for (size_t i = 0; i < sizeof denied / sizeof *denied; i++)
        admits(textf("'%s || echo denied' in/a out/a", denied[i]), "denied\n");
    refuses("true in out/a", "directory");
    assert_refused(sh("./L true in/none out/a"), 5, "in/none");
}

static void only_a_launch_that_is_admitted_creates_its_file(void)
{
    need_confinement();
    sh_ok("mkdir out && ln -s ../escaped out/link");
    make_launcher("L", "[exec]\nprogram = true\n[args]\nform = {write:out} go\n");
    refuses("out/a stop", "stop");
    refuses("out/link go", "out/link");
    sh_ok("./L --postern-check out/a go");
    assert_false(is_present("out/a") || is_present("escaped"));
    admits("out/a go", "");
    assert_true(is_present("out/a"));
}

static void secrets_reach_the_program_and_no_record(void)
{
    make_launcher("L", SHOW "match = --token=[a-z0-9]+\n[receipt]\nredact = --token=.*\n"
                            "to = stderr\nlog = log\n");
    struct ran ran = sh("./L --token=hunter2");
    assert_prints(ran, "[--token=hunter2]");
    assert_field(receipt_in(ran.err), "args", "[\"[%s]\",\"[redacted]\"]");
    refuses("--token=hunter2!", "[redacted]");
    const char *all =
        sh_ok("./L --token=hunter2! 2>&1; ./L --token=hunter2 \"$(printf '\\377')\" 2>&1;"
              "./L --postern-check --token=hunter2 2>&1; cat log");
    assert_lacks(all, "hunter2");
    assert_lacks(all, "68756e74657232");
}

static void a_secret_stays_hidden_inside_a_template(void)
{
    make_launcher("L", "[exec]\nprogram = echo\n[args]\nform = key-.*\ntemplate = --auth={1}\n"
                       "[receipt]\nredact = key-.*\n");
    struct ran ran = sh("./L key-hunter2");
    assert_prints(ran, "--auth=key-hunter2\n");
    assert_lacks(ran.err, "hunter2");
}

static void a_bad_pattern_gets_a_caret_and_a_cause(void)
{
    put_file("p.policy", "[exec]\nprogram = true\n[args]\nform = get [z-a]\nmatch = .*a.{40}\n");
    struct ran ran = sh("postern lint p.policy 2>&1");
    assert_exit(ran, 2);
    assert_contains(ran.out, "p.policy:4:13: error");
    assert_contains(ran.out, "^");
    assert_contains(ran.out, "a range must run");
    assert_contains(ran.out, "too large");
}

TESTS(LAUNCH_TEST(a_pattern_admits_one_whole_argument),
      LAUNCH_TEST(a_long_argument_is_matched_in_full),
      LAUNCH_TEST(the_words_of_an_option_go_together), LAUNCH_TEST(a_call_must_fit_one_form),
      LAUNCH_TEST(an_empty_form_fits_a_bare_call), LAUNCH_TEST(deny_and_max_hold_whatever_admits),
      LAUNCH_TEST(under_judges_where_a_path_leads),
      LAUNCH_TEST(under_admits_nothing_that_is_read_as_something_else),
      LAUNCH_TEST(paths_start_at_the_working_directory),
      LAUNCH_TEST(a_path_word_may_have_a_prefix_and_a_directory),
      LAUNCH_TEST(a_template_places_the_arguments),
      LAUNCH_TEST(an_ssh_command_is_split_and_never_expanded),
      LAUNCH_TEST(an_ssh_command_may_name_the_program_by_its_path),
      LAUNCH_TEST(a_grant_follows_the_argument),
      LAUNCH_TEST_ON(HOST_DOCKER, a_grant_follows_the_argument),
      LAUNCH_TEST(only_a_launch_that_is_admitted_creates_its_file),
      LAUNCH_TEST(secrets_reach_the_program_and_no_record),
      LAUNCH_TEST(a_secret_stays_hidden_inside_a_template),
      TEST(a_bad_pattern_gets_a_caret_and_a_cause))
