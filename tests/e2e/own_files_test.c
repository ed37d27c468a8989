/* The policy, its includes, its lock and the launcher are no run's to change. */
#include "tests/support/support.h"

#include <signal.h>

#define POLICY SHELL_POLICY "[fs]\nread_write = .\n"

static const char *const run_policy = "postern run --policy conf/p --";

static void write_policy(const char *more)
{
    need_confinement();
    put_file("conf/p", "include = more.policy\n" POLICY);
    put_file("conf/more.policy", more);
}

static const char *own_files(void)
{
    return sh_ok("stat -c '%%n %%A' conf conf/p conf/more.policy; cat conf/p conf/more.policy; "
                 "test ! -e conf/p.lock && test ! -L conf/p.lock");
}

static const char *const *const changes =
    WORDS("echo '# x' >>conf/p", "sed -i '$a# x' conf/more.policy", "rm conf/p",
          "echo {} >conf/p.lock", "ln -s ../outside conf/p.lock", "rm conf/p && mkfifo conf/p",
          "rm conf/p && mkdir conf/p", "ln -sf ../outside conf/p", "mv conf moved",
          "mv conf moved && ln -s elsewhere conf", "mv conf moved && mkfifo conf");

/* Either the change fails, or the run does. */
static void no_change_outlasts_the_run(void)
{
    write_policy("[exec]\ngrace_ms = 5\n");
    sh_ok("mkdir elsewhere; echo mine >outside");
    const char *before = own_files();
    for (const char *const *change = changes; *change; change++) {
        struct ran ran = sh("%s %s", run_policy, shell_word(textf("%s || exit 9", *change)));
        assert_true(ran.status == 9 || ran.status == 5);
        assert_int_equal(count_in(ran.err, "that was undone") > 0, ran.status == 5);
        assert_string_equal(own_files(), before);
        sh_ok("rm -rf moved; rmdir elsewhere; mkdir elsewhere; grep -qx mine outside");
    }
    assert_exit(sh("%s 'echo a >conf/other; cat conf/p >/dev/null'", run_policy), 0);
}

/* Such a line proposes a mount of its own, wherever the mounts have to make names. */
static void a_readable_line_does_not_open_it(void)
{
    write_policy("[fs]\nreadable = conf/p\nreadable = conf/more.policy\ntmpfs = /tmp\n");
    const char *before = own_files();
    sh("%s 'echo \\# >>conf/p; echo \\# >>conf/more.policy; touch ran'", run_policy);
    assert_true(is_present("ran"));
    assert_string_equal(own_files(), before);
}

static void the_file_broker_denies_each_change(void)
{
    write_policy("[fs]\nread_only = **/*.key\n");
    const char *before = own_files();
    for (const char *const *change = changes; *change; change++)
        assert_exit(sh("%s %s", run_policy, shell_word(textf("(%s) || exit 9", *change))), 9);
    assert_string_equal(own_files(), before);
}

static void what_was_put_back_is_reported_and_the_change_is_kept(void)
{
    write_policy("[receipt]\nto = failure\n");
    become_unprivileged();
    struct ran ran = sh("%s 'echo changed >conf/p; chmod 0 conf'", run_policy);
    assert_refused(ran, 5, "the change is kept as 'p.changed-");
    assert_contains(field_of(receipt_in(ran.err), "reason"), "conf/p");
    assert_prints(sh("stat -c %%a conf; chmod 755 conf; cat conf/p.changed-*"), "0\nchanged\n");
    assert_exit(sh("%s 'cp conf/p copy; mv copy conf/p; chmod 0 conf'", run_policy), 0);
    sh_ok("chmod 755 conf");
}

static void a_launcher_and_the_link_to_it_stay(void)
{
    make_confined_shell("read_write = .\n");
    sh_ok("cp L first; ln -s L link");
    for (const char *const *change = WORDS("cp /bin/true new; mv new L", "ln -sf /bin/true link");
         *change; change++) {
        assert_int_not_equal(RUN("./link", *change).status, 0);
        assert_prints(sh("cmp L first && test -x L && readlink link"), "L\n");
    }
    assert_exit(RUN("./L", "echo a launcher has no use for it >L.policy"), 0);
}

static void a_second_name_is_no_way_round(void)
{
    write_policy("");
    sh_ok("ln conf/p second");
    const char *before = own_files();
    assert_refused(sh("%s 'echo >>second'", run_policy), 5, "that was undone");
    assert_string_equal(own_files(), before);
}

static void no_second_name_is_made_in_another_grant(void)
{
    sh_ok("mkdir work");
    put_file("conf/p", SHELL_POLICY "[fs]\nread_write = conf\nread_write = work\n");
    need_confinement();
    const char *before = get_file("conf/p");
    assert_int_not_equal(sh("%s 'ln conf/p work/p && echo >>work/p'", run_policy).status, 0);
    assert_int_not_equal(sh("%s 'mv conf/p work/q'", run_policy).status, 0);
    assert_string_equal(get_file("conf/p"), before);
}

static void killing_the_launcher_does_not_keep_a_change(void)
{
    write_policy("");
    const char *before = own_files();
    struct job *job =
        START("postern", "run", "--policy", "conf/p", "--", "echo >>conf/p; echo ready; sleep 60");
    await_output(job, "ready");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
    assert_string_equal(own_files(), before);
}

static void an_editor_outside_is_not_undone(void)
{
    need_namespaces();
    for (const char *const *more = WORDS("", "[fs]\nhide = -.env\n"); *more; more++) {
        write_policy(*more);
        struct job *job = START("postern", "run", "--policy", "conf/p", "--", "echo ready; cat");
        await_output(job, "ready");
        sh_ok("sed -i '$a# edited' conf/p");
        struct ran ran = finish_job(job);
        assert_exit(ran, 0);
        assert_int_equal(count_in(ran.err, "replaced from outside"), !**more);
        assert_contains(get_file("conf/p"), "# edited");
    }
}

static void only_read_write_of_that_very_file_opens_it(void)
{
    write_policy("[fs]\nread_write = conf/more.policy\n");
    assert_exit(sh("%s 'echo \"# x\" >>conf/more.policy'", run_policy), 0);
    assert_contains(get_file("conf/more.policy"), "# x");
    put_file("words", "[exec]\nprogram = touch\n[args]\nform = {write:.}\n");
    for (const char *const *word = WORDS("words", "words.lock"); *word; word++)
        assert_refused(POSTERN("run", "--policy", "words", "--", *word), 4, "no run may change");
}

static void a_run_cannot_unmake_its_repository_to_get_the_outer_one(void)
{
    sh_ok("mkdir -p outer/.git outer/inner/.git outer/linked; echo gitdir: x >outer/linked/.git");
    make_confined_shell("read_write = {repository}\n");
    for (const char *const *place = WORDS("inner", "linked"); *place; place++) {
        assert_int_not_equal(sh("cd outer/%s; ../../L 'rm -r .git'", *place).status, 0);
        assert_exit(sh("cd outer/%s; ../../L 'touch ../made'", *place), 1);
    }
}

static void a_directory_that_a_path_passes_through_stays(void)
{
    write_policy("[fs]\nhide = a/../b/f\n");
    sh_ok("mkdir -p a b sub e/s; : >b/f");
    sh("postern run --policy sub/../conf/p -- 'for d in a sub; do rmdir $d; ln -s e/s $d; done'");
    sh_ok("test ! -L a && test ! -L sub");
    write_policy("");
    sh_ok("mkdir -p sub");
    assert_true(sh("postern run --policy sub/../conf/p -- 'rmdir sub && ln -s e/s sub'").status !=
                0);
    sh_ok("test -d sub && test ! -L sub");
}

TESTS(TEST_ON_EVERY_HOST(a_directory_that_a_path_passes_through_stays),
      TEST_ON_EVERY_HOST(no_change_outlasts_the_run),
      TEST_ON_EVERY_HOST(a_readable_line_does_not_open_it),
      TEST(the_file_broker_denies_each_change),
      TEST_ON(HOST_DOCKER, the_file_broker_denies_each_change),
      TEST_ON(HOST_DOCKER, what_was_put_back_is_reported_and_the_change_is_kept),
      TEST(a_launcher_and_the_link_to_it_stay),
      TEST_ON(HOST_DOCKER, a_launcher_and_the_link_to_it_stay), TEST(a_second_name_is_no_way_round),
      TEST_ON_EVERY_HOST(no_second_name_is_made_in_another_grant),
      TEST_ON(HOST_DOCKER, killing_the_launcher_does_not_keep_a_change),
      TEST(an_editor_outside_is_not_undone), TEST(only_read_write_of_that_very_file_opens_it),
      TEST(a_run_cannot_unmake_its_repository_to_get_the_outer_one),
      TEST_ON(HOST_DOCKER, a_run_cannot_unmake_its_repository_to_get_the_outer_one))
