/* diff --git. */
#include "tests/support/support.h"

#include <unistd.h>

#define GIT "git -c user.name=t -c user.email=t@example.invalid -c protocol.file.allow=always "
#define COMMIT GIT "add -A && " GIT "commit -qm change"
#define UNCHANGED "no change in what is allowed\n"
#define WIDENED "widened   args.allow: now admits: -b\n"
#define ONE_WIDENED "1 widened, 0 narrowed, 0 changed\n"

static void put_policy(const char *path, const char *include)
{
    put_file(path, textf("# %s\ninclude = %s\n[exec]\nprogram = echo\n", path, include));
}

static void put_shared(const char *path, bool is_wider)
{
    put_file(path, textf("[args]\nallow = -a\n%s", is_wider ? "allow += -b\n" : ""));
}

/* Leaves the test in a repository with one commit. */
static void enter_repository(void)
{
    need_command("git");
    put_policy("repo/p/one.policy", "../common/args.policy");
    put_shared("repo/common/args.policy", false);
    assert_int_equal(chdir("repo"), 0);
    sh_ok("git init -q && " COMMIT);
}

static void assert_widened(struct ran ran, const char *out)
{
    assert_exit(ran, 2);
    assert_string_equal(ran.out, out);
}

static void sees_a_change_in_an_include_from_anywhere(void)
{
    enter_repository();
    assert_prints(POSTERN("diff", "--git", "HEAD", "p/one.policy"), UNCHANGED);
    put_shared("common/args.policy", true);
    for (const char *const *line =
             WORDS("postern diff --git HEAD p/one.policy", "cd p; postern diff --git=@ one.policy",
                   "mkdir new; cd new; postern diff --git HEAD ./../p//one.policy",
                   "cd ..; postern diff --git HEAD repo/p/one.policy",
                   "ln -s repo ../link; postern diff --git HEAD ../link/p/one.policy",
                   "postern diff --git :/change \"$PWD/p/one.policy\"",
                   "GIT_DIR=.git postern diff --git HEAD p/one.policy");
         *line; line++)
        assert_widened(sh("%s", *line), WIDENED ONE_WIDENED);
    assert_widened(POSTERN("diff", "--git", "HEAD", "."), "p/one.policy:\n" WIDENED ONE_WIDENED);

    sh_ok(COMMIT " && git worktree add -q --detach ../linked HEAD~");
    assert_prints(sh("cd ../linked/p && postern diff --git HEAD ."), UNCHANGED);
    assert_widened(POSTERN("diff", "--git", "HEAD~", "p/one.policy"), WIDENED ONE_WIDENED);
}

static void follows_links_and_absolute_paths_as_they_were(void)
{
    enter_repository();
    put_shared("wide/args.policy", true);
    put_policy("p/absolute.policy", in_test("repo/common/args.policy"));
    put_policy("p/linked.policy", "../current/../current/args.policy");
    sh_ok("ln -s common current && ln -s p/one.policy alias.policy && " COMMIT);
    sh_ok("ln -sfn wide current");
    assert_widened(POSTERN("diff", "--git", "HEAD", "p"), "p/linked.policy:\n" WIDENED ONE_WIDENED);
    put_shared("common/args.policy", true);
    assert_widened(POSTERN("diff", "--git", "HEAD", "p/absolute.policy", "alias.policy"),
                   "p/absolute.policy:\n" WIDENED "alias.policy:\n" WIDENED
                   "2 widened, 0 narrowed, 0 changed\n");
}

static void names_what_it_can_read_only_as_it_is_now(void)
{
    enter_repository();
    put_shared("../site.policy", false);
    put_policy("p/one.policy", "../../site.policy");
    put_policy("p/two.policy", "../common/site.policy");
    put_file("../whole.policy", "[exec]\nprogram = true\n");
    sh_ok("ln -s ../../site.policy common && ln -s ../../whole.policy p && " COMMIT);
    struct ran ran = POSTERN("diff", "--git", "HEAD", "p");
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "site.policy is outside the repository"), 2);
    assert_contains(ran.out, "whole.policy is outside the repository");

    /* An include that was never committed has no old version. */
    put_policy("p/one.policy", "ignored.policy");
    sh_ok(COMMIT);
    put_shared("p/ignored.policy", false);
    assert_refused(POSTERN("diff", "--git", "HEAD", "p/one.policy"), 2, "as it was at HEAD");
}

static void reads_a_submodule_at_the_commit_that_was_recorded(void)
{
    enter_repository();
    put_shared("../library/args.policy", false);
    put_policy("p/one.policy", "../library/args.policy");
    sh_ok("(cd ../library && git init -q && " COMMIT ") && " GIT
          "submodule -q add ../library && " COMMIT);
    put_shared("library/args.policy", true);
    sh_ok("cd library && " COMMIT);
    assert_widened(sh("GIT_DIR=$PWD/.git postern diff --git HEAD p/one.policy"),
                   WIDENED ONE_WIDENED);
}

static void reports_new_deleted_and_renamed_policies(void)
{
    enter_repository();
    put_file("p/gone/old.policy", "[exec]\nprogram = false\n");
    put_file("drafts/draft.policy", "name = draft\n[exec]\nprogram = sh\ntimeout_ms = 5\n");
    sh_ok(COMMIT " && git mv p/one.policy p/two.policy && git mv drafts/draft.policy p && "
                 "rm -r p/gone");
    assert_widened(POSTERN("diff", "--git", "HEAD", "p"),
                   "p/draft.policy:\nwidened   policy: new, and so is all that it allows\n"
                   "p/two.policy:\nchanged   policy: renamed from p/one.policy\n"
                   "p/gone/old.policy:\nnarrowed  policy: deleted\n"
                   "1 widened, 1 narrowed, 1 changed\n");
    assert_prints(POSTERN("diff", "--git", "HEAD", "p/gone/old.policy"),
                  "narrowed  policy: deleted\n0 widened, 1 narrowed, 0 changed\n");
    assert_exit(POSTERN("diff", "--git", "HEAD", "p/gone"), 0);
    put_shared("common/args.policy", true);
    assert_widened(sh("cd p && postern diff --git HEAD two.policy"),
                   WIDENED "changed   policy: renamed from p/one.policy\n"
                           "1 widened, 0 narrowed, 1 changed\n");
}

static void sees_a_pin_that_was_dropped(void)
{
    enter_repository();
    sh_ok("postern lock --pin p && " COMMIT);
    assert_prints(POSTERN("diff", "--git", "HEAD", "p"), UNCHANGED);
    struct ran ran = sh("rm p/one.policy.lock && postern diff --git HEAD p");
    assert_exit(ran, 2);
    assert_contains(ran.out, "widened   pin:");
}

static void takes_any_name_and_line_end(void)
{
    enter_repository();
    put_policy(":(top) a:b/-c *.policy", "../common/args.policy");
    put_file("line\nend.policy", "[exec]\nprogram = true\n");
    sh_ok(COMMIT " && sed -i 's/$/\\r/' common/args.policy p/one.policy");
    assert_prints(POSTERN("diff", "--git", "HEAD", "."), UNCHANGED);
    put_shared("common/args.policy", true);
    assert_widened(POSTERN("diff", "--git", "HEAD", ":(top) a:b/-c *.policy"), WIDENED ONE_WIDENED);
}

static void never_passes_what_it_could_not_compare(void)
{
    enter_repository();
    for (const char *const *name =
             WORDS("nowhere", "--output=made", "-p", "HEAD\nHEAD", "a b 3", "HEAD..HEAD", "HEAD:p");
         *name; name++) {
        struct ran ran = POSTERN("diff", "--git", *name, "p");
        assert_refused(ran, 3, "has no revision");
        assert_string_equal(ran.out, "");
    }
    assert_false(is_present("made"));
    assert_refused(POSTERN("diff", "--git", "HEAD", "p/typo.policy"), 3, "now or at HEAD");
    assert_refused(sh("mkdir empty; postern diff --git HEAD empty"), 3, "no *.policy file");
    assert_refused(POSTERN("diff", "--git", "HEAD", "-"), 1, "standard input");
    assert_refused(sh("GIT_CEILING_DIRECTORIES=%s postern diff --git HEAD ..", fixture_root()), 3,
                   "in no git working tree");
    assert_refused(sh("PATH=/nowhere %s diff --git HEAD p", in_build("postern")), 3, "needs git");

    put_file("p/bad.policy", "[exec]\nprogramme = x\n");
    put_shared("common/args.policy", true);
    assert_widened(POSTERN("diff", "--git", "HEAD", "p"), "p/one.policy:\n" WIDENED);
}

static void starts_git_twice_however_many_policies_there_are(void)
{
    enter_repository();
    for (int i = 0; i < 200; i++)
        put_policy(textf("p/%d/%d.policy", i % 10, i), "../../common/args.policy");
    sh_ok(COMMIT);
    put_program("../bin/git",
                textf("#!/bin/sh\necho >>%s\nPATH=${PATH#*:} exec git \"$@\"\n", in_test("calls")));
    put_shared("common/args.policy", true);
    struct ran ran = sh("PATH=%s:$PATH postern diff --git HEAD .", in_test("bin"));
    assert_contains(ran.out, "\n201 widened, 0 narrowed, 0 changed\n");
    assert_string_equal(get_file(in_test("calls")), "\n\n");
}

TESTS(TEST(sees_a_change_in_an_include_from_anywhere),
      TEST(follows_links_and_absolute_paths_as_they_were),
      TEST(names_what_it_can_read_only_as_it_is_now),
      TEST(reads_a_submodule_at_the_commit_that_was_recorded),
      TEST(reports_new_deleted_and_renamed_policies), TEST(sees_a_pin_that_was_dropped),
      TEST(takes_any_name_and_line_end), TEST(never_passes_what_it_could_not_compare),
      TEST(starts_git_twice_however_many_policies_there_are))
