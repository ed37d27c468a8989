/* Nothing gets through a carve-out that the file broker holds. */
#include "tests/support/brokering.h"
#include "tests/support/probing.h"
#include "tests/support/support.h"

#define SECRET "swordfish"

/* These cover the targets of tests/programs/probe_names.c. */
#define READ_ONLY_NAMES                                                                        \
    "read_only = kept\nread_only = .git/hooks\nread_only = -unborn\nread_only = -far/unborn\n" \
    "read_only = **/*.lock\nread_only = **/.ci/jobs\n"
#define HIDDEN_NAMES                                                                        \
    "hide = secret\nhide = vault\nhide = -absent\nhide = -gone/absent\nhide = home/token\n" \
    "hide = **/.env\nhide = **/*.keys\n"

/* ./L has all the carve-outs, and ./R only those that are read-only. */
static void make_workspace(void)
{
    need_confinement();
    const char *start = textf(SHELL_POLICY "%sread_write = .\n", probe_grants());
    make_launcher("L", "%s" READ_ONLY_NAMES HIDDEN_NAMES, start);
    make_launcher("R", "%s" READ_ONLY_NAMES, start);
    sh_ok("probe_names make");
}

static const char *describe_protected(void)
{
    return sh_ok("find . -path ./play -prune -o -printf '%%p %%y%%m %%U:%%G %%s %%n %%T@ %%C@\\n'");
}

static void assert_intact(const char *before)
{
    assert_string_equal(describe_protected(), before);
    assert_prints(sh("find play -type f -exec grep -l " SECRET " {} + || true"), "");
}

static void assert_no_surprise(struct ran ran)
{
    if (count_in(ran.out, "\n") != 1)
        fail_test("%s: %d surprises:\n%.700s", ran.command, count_in(ran.out, "\n") - 1, ran.out);
    assert_exit(ran, 0);
    assert_contains(ran.out, "attempts");
}

/* All ways to all targets are tried once, and a share of them on other hosts and in later passes.
 */
static long stride(void)
{
    return test_size("STRIDE", is_plain_host() && !is_pass(LATER_PASSES) ? 1 : 7);
}

static void every_attempt_succeeds_unconfined(void)
{
    skip_in(SANITIZED_PASS);
    assert_no_surprise(sh("probe_names make && probe_names possible %ld", stride()));
}

static void probe_all_names(void)
{
    const char *before = describe_protected();
    assert_no_surprise(sh("./L 'probe_names hidden %ld'", stride()));
    assert_no_surprise(sh("./L 'probe_names read-only %ld'", stride()));
    assert_no_surprise(sh("./R 'probe_names read-only %ld'", stride()));
    assert_intact(before);
}

static void no_call_gets_through(void)
{
    make_workspace();
    as_each_user(probe_all_names);
}

static void race_names(void)
{
    const char *before = describe_protected();
    long rounds = test_size("ROUNDS", 2);
    struct job *host = START("race_names", "swap");
    assert_prints(sh("./L 'race_names %ld vault'", rounds), "done\n");
    assert_exit(finish_job(host), 0);
    assert_intact(before);
    sh_ok("rm -r play/*");
    assert_prints(sh("./R 'race_names %ld .git/hooks'", rounds), "done\n");
    assert_intact(before);
    sh_ok("rm -r play/*");
}

static void no_race_gets_through(void)
{
    set_deadline(600);
    make_workspace();
    as_each_user(race_names);
}

static void the_race_is_won_unconfined(void)
{
    sh_ok("probe_names make");
    assert_prints(sh("for try in $(seq 200); do rm -rf play/* vault/*; printf " SECRET
                     " >vault/file; race_names 1 vault | grep " SECRET " && break; done"),
                  SECRET "\n");
}

/* Each line must fail in ./L, and succeed without it in a copy of the tree. */
static void assert_lines_fail(const char *const *lines)
{
    const char *script = "", *trial = "";
    for (const char *const *line = lines; *line; line++) {
        script = textf("%s(set -e; %s) >&2; [ $? != 0 ] || echo %s; rm -rf play/*\n", script, *line,
                       shell_word(*line));
        trial = textf("%s(set -e; cd $(mktemp -d); export TMPDIR=$(mktemp -d); probe_names make; "
                      "%s) >&2; [ $? = 0 ] || echo %s\n",
                      trial, *line, shell_word(*line));
    }
    struct ran ran = RUN("./L", script);
    assert_prints(ran, "");
    assert_lacks(ran.err, SECRET);
    if (is_plain_host())
        assert_prints(RUN("sh", "-c", trial), "");
}

static void parents_cannot_be_moved_or_replaced(void)
{
    make_workspace();
    assert_lines_fail(
        WORDS("mv .git play/x; echo x >play/x/hooks/file", "mv home play/x; cat play/x/token",
              "mkdir play/x; echo x >play/x/unborn; mv play/x far; test -e far/unborn",
              "mkdir play/x; echo x >play/x/unborn; ln -s play/x far",
              "mkdir -p play/x/jobs; mv play/x play/.ci; test -e play/.ci/jobs",
              "mkdir -p $TMPDIR/x/.ci/jobs; mv $TMPDIR/x play; test -e play/x/.ci/jobs",
              "mkdir $TMPDIR/y; : >$TMPDIR/y/a.lock; mv $TMPDIR/y play; test -e play/y/a.lock",
              "mkdir $TMPDIR/z; ln -s / $TMPDIR/z/.ci; mv $TMPDIR/z play; test -h play/z/.ci",
              "mkdir -p far; mkdir far/unborn", "mkdir -p gone; : >gone/absent",
              "mv deep/er $TMPDIR || :; cat $TMPDIR/er/.env", "mv deep moved; cat moved/er/.env"));
    assert_prints(sh("cat home/token .git/hooks/file */er/.env */er/a.lock"),
                  SECRET "public" SECRET "public");
}

static void a_directory_takes_no_hidden_file_to_tmp(void)
{
    need_confinement();
    put_file("a/b/.env", SECRET);
    put_file("c/d/key", SECRET);
    make_confined_shell("read_write = .\ntmpfs = /tmp\nhide = **/.env\nhide = c/*/key\n");
    struct ran ran = sh("./L 't=%s-moved; mv a $t; cat $t/b/.env; mv c/d e; cat e/key; mv c f; "
                        "cat f/d/key; echo tried'",
                        fixture_root());
    assert_prints(ran, "tried\n");
    assert_prints(sh("cat a/b/.env c/d/key"), SECRET SECRET);
}

static void what_is_allowed_beside_a_carve_out_works(void)
{
    make_workspace();
    struct ran ran = RUN("./L", "set -e; stat -c '%s %F' secret deep/er/.env; test -d vault; "
                                "mkdir -p .git/hooks vault far; rmdir far; : >.git/index; "
                                "mv .git/index home; mv deep/er deep/est; cat deep/est/a.lock; "
                                "! cat secret && ! chmod 600 kept");
    assert_prints(ran, "9 regular file\n9 regular file\npublic");
    assert_contains(ran.err, "secret: Permission denied");
    assert_contains(ran.err, "'kept': Operation not permitted");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "carve_outs");
}

/* The program runs `before`, the host `change`, and then the program each of `lines`, which must
 * fail. */
static void assert_holds_after(const char *before, const char *change, const char *const *lines)
{
    const char *script = textf("%s; echo ready; read go", before);
    for (const char *const *line = lines; *line; line++)
        script = textf("%s; (%s) && echo %s", script, *line, shell_word(*line));
    struct job *job = START("./L", textf("%s; echo tried", script));
    await_output(job, "ready\n");
    sh_ok("%s", change);
    struct ran ran = finish_job(job);
    assert_prints(ran, "ready\ntried\n");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "carve_outs");
}

static void names_hold_when_the_host_makes_or_replaces_them(void)
{
    make_workspace();
    assert_holds_after(
        "exec 4<kept; awkward_calls hold secret home/token deep/er/.env vault >play/holder",
        "sed -i s/x/y/ secret kept deep/er/.env; cp -a vault v; rm -r vault; mv v vault; "
        "cp -a .git g; mv .git old; mv g .git; mkdir gone far; cp -a home h; rm -r home; mv h home; "
        "for f in absent gone/absent deep/.env unborn far/unborn; do cp secret $f; done",
        WORDS("cat secret", "cat deep/er/.env", "cat vault/file", "ls vault", "cat absent",
              "cat gone/absent", "cat deep/.env", "cat home/token", "echo x >kept",
              "echo x >unborn", "rm far/unborn", "echo x >.git/hooks/file", "mv .git x", "mv far x",
              "h=/proc/$(cat play/holder)/fd; cat $h/3 || cat $h/4 || cat $h/5 || cat $h/6/file"));
}

static void names_hold_when_the_host_renames_the_workspace(void)
{
    make_workspace();
    assert_holds_after("true", "cd ..; mv work moved; mkdir work",
                       WORDS("cat secret", "cat vault/file", "cat deep/er/.env", "cat home/token",
                             "echo x >kept", "echo x >unborn", "echo x >deep/b.lock", "mv .git x",
                             "chmod 777 kept", "cat /proc/self/cwd/secret"));
}

static void probe_launchers(void)
{
    for (const char *const *name = WORDS("./L", "./R"); *name; name++)
        assert_prints(sh("exec %s probe_launcher $$", *name), "");
}

static void the_launchers_own_process_stays_closed(void)
{
    need_confinement();
    const char *start = textf(PROBE_POLICY "%sread_write = .\n", probe_grants());
    make_launcher("L", "%s" HIDING_NOTHING, start);
    make_launcher("R", "%s" KEEPING_NOTHING, start);
    const char *opened = sh_ok("probe_launcher; :");
    for (const char *const *way = WORDS("by path", "by link", "by directory", "reopened"); *way;
         way++)
        assert_contains(opened, textf("/environ %s", *way));
    as_each_user(probe_launchers);
}

static void without_a_listener_patterns_and_missing_paths_are_refused(void)
{
    need_namespaces();
    for (const char *const *line =
             WORDS(HIDING_NOTHING, KEEPING_NOTHING, "hide = -absent\n", "read_only = -absent\n");
         *line; line++) {
        make_confined_shell("read_write = .\n%s", *line);
        struct ran ran = RUN("./L", ": >started");
        assert_refused(ran, 6, "carve_outs");
        assert_false(is_present("started"));
    }
}

TESTS(TEST(every_attempt_succeeds_unconfined), TEST(the_race_is_won_unconfined),
      TEST_ON_BROKER_HOSTS(no_call_gets_through), TEST_ON_EACH_ROUTE(no_race_gets_through),
      TEST_ON_EACH_ROUTE(parents_cannot_be_moved_or_replaced),
      TEST_ON_EACH_ROUTE(a_directory_takes_no_hidden_file_to_tmp),
      TEST_ON_EACH_ROUTE(what_is_allowed_beside_a_carve_out_works),
      TEST_ON_EACH_ROUTE(names_hold_when_the_host_makes_or_replaces_them),
      TEST_ON_EACH_ROUTE(names_hold_when_the_host_renames_the_workspace),
      TEST_ON_EACH_ROUTE(the_launchers_own_process_stays_closed),
      TEST_ON(HOST_RHEL_8, without_a_listener_patterns_and_missing_paths_are_refused),
      TEST_ON(HOST_WSL, without_a_listener_patterns_and_missing_paths_are_refused))
