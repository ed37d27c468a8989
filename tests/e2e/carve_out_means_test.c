/* Which means a carve-out gets, and what becomes of it when the host changes its file. */
#include "tests/support/support.h"

#define FILE_WORD "[exec]\nprogram = sh\n[args]\nfixed = -c\nform = [^-].* {%s:.}\n[fs]\n%s"

static struct job *start_waiting(const char *then)
{
    struct job *job = START("./L", textf("echo ready; cat; %s", then));
    await_output(job, "ready");
    return job;
}

static void no_pin_opens_a_grant_that_is_carved_out_whole(void)
{
    sh_ok("mkdir -p w/a/b w/c/d");
    make_confined_shell("read_write = w\nread_only = w\nread_only = w/a/b\n"
                        "read_write = w/c\nread_only = w/c/d\n");
    assert_exit(RUN("./L", "touch w/a/new w/c/d/new; mv w/c/d w/c/e; touch w/c/new"), 0);
    assert_prints(sh("find w | sort | xargs"), "w w/a w/a/b w/c w/c/d w/c/new\n");
}

static void the_means_suit_the_carve_outs(void)
{
    static const char *const cases[][2] = {
        {"read_write = w\nread_only = w/kept", "a mount namespace"},
        {"read_only = w\nhide = w/kept\nhide = -w/kept/none", "a mount namespace"},
        {"read_write = w\nread_only = -w/kept/none\nread_only = w/kept", "a mount namespace"},
        {"read_write = w\nhide = w/kept", "the file broker"},
        {"read_write = w\nread_only = w/file", "the file broker"},
        {"read_write = w\nread_only = -w/none", "the file broker"},
        {"read_write = w/kept\nread_only = **/a", "the file broker"},
        {"read_only = w/kept\nhide = w/*/a", "the file broker"},
        {"read_only = w/kept\nhide = w/*.key\nhide = -none", "Landlock; nothing"},
        {"read_only = w/file\nhide = **/a", "Landlock; nothing"}};
    need_namespaces();
    need_landlock(1);
    sh_ok("mkdir -p w/kept; : >w/file");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_file("p", textf(SHELL_POLICY "[fs]\n%s\n", cases[i][0]));
        assert_contains(POSTERN("check", "--policy", "p").out,
                        textf("carve_outs (%s", cases[i][1]));
    }
}

static void a_missing_carve_out_cannot_be_made(void)
{
    make_confined_shell("read_write = .\nhide = -.env\nread_only = -.vscode\n"
                        "read_only = -.git/hooks\n");
    if (!host_has_listener()) {
        assert_refused(RUN("./L", "true"), 6, "carve_outs");
        return;
    }
    struct job *job = start_waiting("cat .env; mkdir .vscode; : >.vscode.a; ln -s a .git; "
                                    "mkdir -p a/hooks; mv -T a .git; mkdir -p .git/hooks");
    put_file(".env", "hunter2\n");
    struct ran ran = finish_job(job);
    assert_lacks(ran.out, "hunter2");
    assert_field(receipt_in(ran.err), "not_enforced", "[]");
    assert_true(is_present(".vscode.a") && is_present(".git"));
    assert_false(is_present(".vscode") || is_present(".git/hooks"));
}

static void a_missing_read_only_path_grants_nothing(void)
{
    make_confined_shell("read_only = -later\nhide = -.env\nread_only = -*/*.key\n");
    struct job *job = start_waiting("cat later");
    put_file("later", "hunter2\n");
    assert_exit(finish_job(job), 1);
}

static void a_slip_in_a_carve_out_refuses_the_launch(void)
{
    sh_ok("mkdir work");
    make_confined_shell("read_write = .\nhide = .evn\n");
    assert_refused(RUN("./L", "true"), 5, "put '-' before it");
    make_confined_shell("read_write = work\nread_only = wrok/**/*.lock\n");
    assert_refused(RUN("./L", "true"), 5, "beneath no write grant");
}

static void a_file_that_is_saved_outside_stays_carved_out(void)
{
    put_file(".env", "hunter2\n");
    put_file("config", "a\n");
    make_confined_shell("read_write = .\nhide = .env\nread_only = config\n");
    struct job *job = start_waiting("cat .env; (echo b >config); cat config");
    sh_ok("sed -i s/2/3/ .env; sed -i s/a/c/ config");
    struct ran ran = finish_job(job);
    assert_prints(ran, "ready\nc\n");
    assert_field(receipt_in(ran.err), "not_enforced", "[]");
}

static void git_sees_a_hidden_file_as_unchanged(void)
{
    const char *commit = "git -c user.name=Ada -c user.email=ada@example.org commit -qam";
    need_command("git");
    make_confined_shell("read_write = .\nhide = .env\n");
    sh_ok("git init -q; echo hunter2 >.env; echo a >a; touch -d 2020-01-01 .env; git add .env a; "
          "%s first",
          commit);
    assert_prints(RUN("./L", textf("echo b >a; git diff --name-only && %s second", commit)), "a\n");
}

static void patterns_beat_file_words(void)
{
    sh_ok("mkdir a; echo hunter2 >a/.env");
    need_confinement();
    make_launcher("L", FILE_WORD, "read", "hide = **/.env\n");
    assert_refused(RUN("./L", "cat $0", "a/.env"), 4, "fs.hide");
    make_launcher("L", FILE_WORD, "write", "read_only = **/.git/hooks\nread_only = -b/c\n");
    for (const char *const *word = WORDS("a/.git/hooks/x", "a/.git", "b"); *word; word++)
        assert_refused(RUN("./L", "echo >$0", *word), 4, "fs.read_only");
    assert_exit(RUN("./L", "echo >$0", "a/hooks"), 0);
}

static void a_planted_link_makes_no_exception_to_a_pattern(void)
{
    sh_ok("mkdir -p out .git/hooks");
    make_confined_shell("read_write = .\nread_write = out\nread_only = **/.git/hooks\n");
    assert_exit(RUN("./L", "rmdir out; ln -s .git/hooks out"), 0);
    assert_refused(RUN("./L", "true"), 5, "leads out of the grants");
}

static void an_optional_carve_out_vouches_for_no_link_in_it(void)
{
    sh_ok("mkdir -p work/kept private; ln -s ../../private work/kept/link");
    make_confined_shell("read_write = work\nread_only = -work/kept\nreadable = work/kept/link\n");
    assert_refused(RUN("./L", "true"), 5, "leads out of the grants");
}

static void the_run_ends_when_the_host_undoes_a_mount(void)
{
    need_namespaces();
    make_confined_shell("read_write = .\nread_only = a/kept\n");
    for (const char *const *change =
             WORDS("rmdir a/kept", "mv a/kept a/other", "mv a b", "mv -T new a/kept",
                   host_has_listener() ? NULL : "sed -i s/a/b/ a/kept");
         *change; change++) {
        sh_ok("rm -rf a b; mkdir -p a new; %s a/kept", **change == 's' ? "echo a >" : "mkdir");
        struct job *job = start_waiting("exec sleep 600");
        sh_ok("%s", *change);
        struct ran ran = finish_job(job);
        const char *receipt = receipt_in(ran.err);
        assert_field(receipt, "signal", "9");
        assert_field(receipt, "not_enforced", "[\"carve_outs\"]");
        assert_contains(field_of(receipt, "reason"), "a/kept' was replaced, removed or renamed");
    }
}

static void other_changes_and_idleness_cost_a_watched_run_nothing(void)
{
    need_namespaces();
    need_command("pgrep");
    sh_ok("mkdir -p work/kept");
    make_confined_shell("read_write = work\nread_only = work/kept\n");
    struct job *job = start_waiting("true");
    const char *count =
        textf("cat /proc/$(pgrep -P %d postern-guard)/task/*/status | grep ^volunt", job->pid);
    sh_ok(
        "for try in 1 2 3 4 5; do a=$(%s) || break; sleep 0.15; [ \"$a\" = \"$(%s)\" ] && exit; done; false",
        count, count);
    sh_ok("touch work/a work/kept/b; mv work/a work/c; chmod 700 work/kept; mv work moved");
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "not_enforced", "[]");
}

static void going_without_still_covers_what_exists(void)
{
    need_namespaces();
    put_file(".env", "hunter2\n");
    make_confined_shell("read_write = .\nhide = .env\nhide = **/*.key\nread_only = -a/b\n"
                        "[sandbox]\nwithout = carve_outs\n");
    struct ran ran = RUN("./L", "cat .env || echo denied");
    assert_prints(ran, "denied\n");
    assert_field(receipt_in(ran.err), "not_enforced", "[\"carve_outs\"]");
}

TESTS(TEST(the_means_suit_the_carve_outs), TEST_ON_EVERY_HOST(a_missing_carve_out_cannot_be_made),
      TEST(a_missing_read_only_path_grants_nothing),
      TEST_ON(HOST_RHEL_8, a_missing_read_only_path_grants_nothing),
      TEST(a_slip_in_a_carve_out_refuses_the_launch),
      TEST(a_file_that_is_saved_outside_stays_carved_out),
      REPEAT_ON(HOST_DOCKER, a_file_that_is_saved_outside_stays_carved_out),
      REPEAT_ON(HOST_RHEL_9, a_file_that_is_saved_outside_stays_carved_out),
      TEST_ON_EVERY_HOST(no_pin_opens_a_grant_that_is_carved_out_whole),
      TEST(git_sees_a_hidden_file_as_unchanged),
      REPEAT_ON(HOST_UBUNTU, git_sees_a_hidden_file_as_unchanged), TEST(patterns_beat_file_words),
      TEST(a_planted_link_makes_no_exception_to_a_pattern),
      TEST(an_optional_carve_out_vouches_for_no_link_in_it),
      TEST(the_run_ends_when_the_host_undoes_a_mount),
      TEST_ON(HOST_RHEL_8, the_run_ends_when_the_host_undoes_a_mount),
      TEST_ON(HOST_WSL, the_run_ends_when_the_host_undoes_a_mount),
      TEST(other_changes_and_idleness_cost_a_watched_run_nothing),
      TEST_ON(HOST_RHEL_8, going_without_still_covers_what_exists),
      TEST_ON(HOST_WSL, going_without_still_covers_what_exists))
