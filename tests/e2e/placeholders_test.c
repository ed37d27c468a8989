/* {git}, {repository} and {env:NAME} in [fs]. */
#include "tests/support/support.h"

#include <stdlib.h>

#define GIT "git -c user.name=Ada -c user.email=ada@example.org -c protocol.file.allow=always "

static void make_repository(const char *name)
{
    need_command("git");
    sh_ok("git init -q %s && cd %s && mkdir -p sub .git/hooks && " GIT
          "commit -q --allow-empty -m first",
          name, name);
}

static struct ran run_in(const char *directory, const char *line)
{
    return sh("cd %s && %s %s", directory, in_test("L"), shell_word(line));
}

/* Returns those of the places in which a run from `directory` can make a file. */
static const char *writable_from(const char *directory, const char *places)
{
    struct ran ran = run_in(directory, textf("for p in %s; do (: >%s/$p/made) 2>/dev/null && "
                                             "printf '%%s ' $p; done; :",
                                             places, in_test("")));
    assert_exit(ran, 0);
    return ran.out;
}

static void they_stand_for_the_repository_of_the_working_directory(void)
{
    make_repository("main");
    make_repository("library");
    sh_ok("mkdir plain; cd main; git worktree add -q ../linked; mkdir ../linked/sub; " GIT
          "submodule -q add ../library part");
    const char *places = ". plain main main/.git main/.git/modules/part main/part linked";
    make_confined_shell("read_write = {git}\n");
    assert_string_equal(writable_from("main/sub", places), "main/.git main/.git/modules/part ");
    assert_string_equal(writable_from("linked/sub", places), "main/.git main/.git/modules/part ");
    assert_string_equal(writable_from("main/part", places), "main/.git/modules/part ");
    assert_string_equal(writable_from("plain", places), "");
    make_confined_shell("read_write = {repository}\n[exec]\nworkdir = sub\n");
    assert_string_equal(writable_from("linked", places), "linked ");
}

static void a_linked_worktree_commits_and_keeps_its_hooks(void)
{
    make_repository("main");
    sh_ok("cd main; git worktree add -q ../linked");
    make_confined_shell("read_write = {repository}\nread_write = {git}\nread_only = {git}/hooks\n");
    assert_exit(run_in("linked", "echo a >a; git add a; " GIT "commit -qm second"), 0);
    assert_string_equal(writable_from("linked", "main main/.git main/.git/hooks"), "main/.git ");
}

static void what_a_run_can_forge_grants_nothing(void)
{
    make_repository("main");
    make_repository("other");
    sh_ok("cd other; git worktree add -q ../linked");
    make_confined_shell("read_write = {git}\n");
    const char *own = "mkdir -p $1; echo gitdir: $1 >.git; echo $PWD/.git >$1/gitdir";
    for (const char *const *forgery = WORDS(
             "echo gitdir: ../../other/.git >.git", "ln -s ../../other/.git .git",
             "echo gitdir: ../../other/.git/worktrees/linked >.git", "ln -s ../../linked/.git .git",
             "mkfifo .git", "mkdir .git; echo ../../../other/.git >.git/commondir",
             textf("set worktrees/a; %s; echo ../../../../other/.git >$1/commondir", own),
             textf("set ../worktrees/a; %s; echo ../.. >$1/commondir; "
                   "mkdir ../objects ../refs; : >../HEAD",
                   own));
         *forgery; forgery++) {
        sh_ok("rm -rf main/sub; mkdir main/sub; cd main/sub; %s", *forgery);
        assert_string_equal(
            writable_from("main/sub", "main main/.git other/.git other/.git/worktrees/linked"), "");
    }
}

static void a_planted_repository_lifts_no_carve_out(void)
{
    make_repository("main");
    put_file("main/.env", "hunter2\n");
    make_confined_shell("read_write = %s\nread_only = -{git}/hooks\nhide = -{repository}/.env\n",
                        in_test("main"));
    assert_exit(run_in("main/sub", "mkdir .git"), 0);
    assert_string_equal(writable_from("main/sub", "main main/.git/hooks"), "main ");
    assert_prints(run_in("main/sub", "cat ../.env || echo denied"), "denied\n");
}

static void a_repository_of_dot_files_is_no_grant(void)
{
    make_repository("main");
    make_confined_shell("read_write = {repository}\nread_write = {git}\nread_only = {git}/HEAD\n");
    setenv("HOME", in_test("main"), 1);
    assert_string_equal(writable_from("main/sub", "main main/.git"), "");
    assert_exit(run_in("main/sub", "cat ../.git/HEAD"), 1);
}

static void the_repository_of_another_user_is_no_grant(void)
{
    need_root();
    make_repository("main");
    sh_ok("chown 1 main/.git");
    make_confined_shell("read_write = {repository}\n");
    assert_refused(run_in("main/sub", "true"), 5, "belongs to another user");
    make_confined_shell("read_write = -{repository}\n");
    assert_string_equal(writable_from("main/sub", "main"), "");
    setenv("SUDO_UID", "1", 1);
    assert_string_equal(writable_from("main/sub", "main"), "main ");
}

static void a_variable_is_one_absolute_path(void)
{
    sh_ok("mkdir -p 'a*/in' ab/in");
    make_confined_shell("read_write = {env:PLACE}/in\nread_write = -{env:SPARE}\n");
    assert_refused(RUN("./L", "true"), 5, "PLACE, which is unset");
    assert_refused(sh("PLACE= ./L true"), 5, "PLACE, which is unset");
    setenv("PLACE", in_test("a*"), 1);
    assert_string_equal(writable_from(".", "'a*/in' ab/in ab"), "a*/in ");
    assert_exit(sh("SPARE= ./L true"), 0);
    assert_refused(sh("SPARE=ab ./L true"), 5, "absolute path");
    assert_refused(sh("SUDO_UID=1000 ./L true"), 5, "under sudo");
    make_confined_shell("hide = -{env:SPARE}/*.key\nread_only = .\n");
    assert_exit(sh("SUDO_UID=1000 ./L true"), 0);
    put_file("ab/a.key", "hunter2\n");
    assert_exit(sh("SPARE=$PWD/ab ./L 'cat ab/a.key'"), 1);
}

TESTS(TEST(they_stand_for_the_repository_of_the_working_directory),
      TEST(a_linked_worktree_commits_and_keeps_its_hooks),
      TEST_ON(HOST_DOCKER, a_linked_worktree_commits_and_keeps_its_hooks),
      TEST(what_a_run_can_forge_grants_nothing), TEST(a_planted_repository_lifts_no_carve_out),
      TEST(a_repository_of_dot_files_is_no_grant), TEST(the_repository_of_another_user_is_no_grant),
      LAUNCH_TEST(a_variable_is_one_absolute_path))
