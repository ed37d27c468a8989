/* The guarantee `tree`: timeouts, leftovers, and the death of the launcher. */
#include "tests/support/support.h"

#include <signal.h>
#include <string.h>

#define SHORT_TIMEOUT "[exec]\ntimeout_ms = 150\ngrace_ms = 50\n"

static void assert_timed_out(struct ran ran)
{
    assert_exit(ran, 124);
    assert_int_equal(count_strays(), 0);
    const char *receipt = receipt_in(ran.err);
    assert_field(receipt, "outcome", "timed_out");
    assert_contains(field_of(receipt, "enforced"), "\"tree\"");
    assert_true(number_of(receipt, "duration_ms") >= number_of(receipt, "timeout_ms"));
}

static void assert_ended_leftovers(struct ran ran, int status, int count)
{
    assert_exit(ran, status);
    assert_int_equal(count_strays(), 0);
    assert_int_equal(number_of(receipt_in(ran.err), "leftovers_killed"), count);
}

static void a_timeout_ends_a_program_that_resists(void)
{
    make_launcher("L", SHELL_POLICY SHORT_TIMEOUT);
    assert_timed_out(RUN("./L", "exec sleep 99"));
    assert_timed_out(RUN("./L", "kill -STOP $$"));
    assert_timed_out(RUN("./L", "trap '' TERM; sleep 99"));
    assert_timed_out(RUN("./L", "setsid sleep 99 & (setsid sh -c 'sleep 99 & wait' &); sleep 99"));
}

static void a_timeout_ends_a_program_that_keeps_forking(void)
{
    make_launcher("L", FREE_POLICY("act") SHORT_TIMEOUT);
    assert_timed_out(RUN("./L", "keep-forking"));
    /* Whatever escaped would hold the pipe open. */
    assert_exit(sh("./L keep-forking | cat"), 0);
}

/* The timeout may come before a busy machine has let the program set its traps. */
static struct ran time_out_when_ready(const char *settings, const char *line)
{
    for (int timeout_ms = 200;; timeout_ms *= 3) {
        make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = %d\n%s", timeout_ms, settings);
        struct ran ran = RUN("./L", line);
        if (strstr(ran.out, "ready") || timeout_ms > 15000)
            return ran;
    }
}

static void a_timeout_sends_term_to_the_whole_tree_first(void)
{
    put_file("child", "trap 'echo child cleaned up; exit' TERM; kill -STOP $$\n");
    struct ran ran =
        time_out_when_ready("grace_ms = 10000\n",
                            "trap 'wait; echo parent cleaned up; exit 0' TERM; sh child &\n"
                            "until grep -q stopped /proc/$!/status; do :; done; echo ready; wait");
    assert_timed_out(ran);
    assert_string_equal(ran.out, "ready\nchild cleaned up\nparent cleaned up\n");
}

static void kill_comes_only_after_the_grace(void)
{
    struct ran ran = time_out_when_ready("grace_ms = 300\n", "trap '' TERM; echo ready; sleep 99");
    assert_timed_out(ran);
    const char *receipt = receipt_in(ran.err);
    assert_true(number_of(receipt, "duration_ms") >= number_of(receipt, "timeout_ms") + 300);
}

static void a_distant_timeout_does_not_fire(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 4294967297\n");
    struct ran ran = RUN("./L", "sleep 0.05");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "timeout_ms", "4294967297");
}

static void leftovers_are_ended_and_named(void)
{
    make_launcher("L", SHELL_POLICY);
    struct ran ran = sh("./L 'setsid sleep 99 &' | cat");
    assert_ended_leftovers(ran, 0, 1);
    assert_int_equal(count_in(ran.err, "postern:"), 1);
    assert_ended_leftovers(RUN("./L", "sleep 99 & (setsid sleep 99 &); exit 9"), 9, 2);
}

static void leftovers_that_resist_are_ended(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ngrace_ms = 50\n");
    assert_ended_leftovers(RUN("./L", "trap '' TERM; sleep 99 &"), 0, 1);
    assert_ended_leftovers(RUN("./L", "exec act leave-threads"), 0, 2);
    assert_exit(sh("./L 'exec act keep-forking 0' | cat"), 0);
    assert_int_equal(count_strays(), 0);
}

/* A launcher that gets no processor time until long after the deadline finds only the dead. */
static void processes_that_ended_in_time_are_not_leftovers(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 700\n");
    struct ran ran =
        sh("./L 'echo $PPID >parent; kill -STOP $PPID; true & true & true & true &' & "
           "until grep -qs 'T (stopped)' /proc/$(cat parent)/status; do sleep 0.1; done; "
           "sleep 1; kill -CONT $(cat parent); wait $!");
    assert_ended_leftovers(ran, 0, 0);
}

static void a_process_name_cannot_hide_a_leftover(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ngrace_ms = 50\n");
    put_program("a) Z 1 (\n", "#!/bin/sh\nexec 3<>fifo; echo >ready; read word <&3\n");
    sh_ok("mkfifo fifo ready");
    assert_ended_leftovers(RUN("./L", "./a* & read word <ready"), 0, 1);
}

static void a_draining_tee_gets_to_finish(void)
{
    need_command("bash");
    make_launcher("L", FREE_POLICY("bash"));
    put_file("script", "mkfifo ready; exec > >(exec tee ready log); exec 3<ready\n"
                       "echo first; read word <&3; echo last\n");
    /* The FIFO only shows that tee has started: it must not die of losing its reader. */
    struct ran ran = sh("trap '' PIPE; ./L script");
    assert_ended_leftovers(ran, 0, 0);
    assert_string_equal(get_file("log"), "first\nlast\n");
}

static void leftovers_keep_leaves_a_daemon_running(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nleftovers = keep\n");
    struct ran ran = RUN("./L", "setsid sleep 99 &");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "leftovers_killed", "0");
    assert_int_equal(count_strays(), 1);
}

static void a_timeout_ends_the_tree_despite_leftovers_keep(void)
{
    make_launcher("L", SHELL_POLICY SHORT_TIMEOUT "leftovers = keep\n");
    assert_timed_out(RUN("./L", "(setsid sleep 99 &); sleep 99"));
}

static void an_inherited_child_is_left_alone(void)
{
    make_launcher("L", SHELL_POLICY);
    struct ran ran = sh("sleep 99 & exec ./L 'sleep 99 & exit 9'");
    assert_exit(ran, 9);
    assert_field(receipt_in(ran.err), "leftovers_killed", "1");
    assert_int_equal(count_strays(), 1);
}

static void an_inherited_child_is_not_taken_for_the_program(void)
{
    make_launcher("L", SHELL_POLICY);
    sh_ok("mkfifo fifo");
    struct ran ran = sh("(sleep 99 >/dev/null & exit 3) >fifo & exec ./L 'cat fifo; exit 9'");
    assert_exit(ran, 9);
    assert_int_equal(count_strays(), 1);
}

static void signals_work_with_an_inherited_child(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START("sh", "-c", "sleep 99 & exec ./L 'echo ready; exec sleep 99'");
    await_output(job, "ready");
    send_signal(job, SIGTERM);
    struct ran ran = finish_job(job);
    assert_killed(ran, SIGTERM);
    assert_field(receipt_in(ran.err), "signal", "15");
}

static void the_program_dies_with_the_launcher(void)
{
    make_launcher("L", FREE_POLICY("act"));
    for (const char *const *before = WORDS("", "true &"); *before; before++) {
        struct job *job = START("sh", "-c", textf("%s exec ./L signals", *before));
        await_output(job, "ready");
        send_signal(job, SIGKILL);
        assert_killed(finish_job(job), SIGKILL);
        await_no_strays();
    }
}

static void the_launcher_outlives_the_thread_that_started_it(void)
{
    make_launcher("L", SHELL_POLICY);
    sh_ok("mkfifo fifo");
    struct job *job = START("act", "outlive-thread", "./L", "echo ready; cat fifo; exit 9");
    await_output(job, "ready");
    send_input(job, "\n");
    await_output(job, "thread ended");
    sh_ok(": >fifo");
    assert_exit(finish_job(job), 9);
}

static void orphans_are_reaped_during_the_run(void)
{
    make_launcher("L", FREE_POLICY("act"));
    assert_exit(RUN("./L", "await-reaping"), 0);
}

static void the_tree_is_ended_in_an_empty_root(void)
{
    need_root();
    make_launcher("root/L", "[exec]\nprogram = /act\ntimeout_ms = 1500\ngrace_ms = 50\n"
                            "[args]\nallow_extra = true\n");
    sh_ok("cp %s root/", in_build("tests/programs/act"));
    if (sh("chroot root /act arguments").status != 0)
        skip_because("root cannot use chroot here");
    struct ran ran = sh("chroot root /L leave-threads");
    assert_exit(ran, 0);
    assert_int_equal(count_strays(), 0);
    assert_field(receipt_in(ran.err), "enforced", "[\"tree\",\"network\"]");
    assert_timed_out(sh("chroot root /L keep-forking"));
}

/* There /proc numbers the processes differently from the way kill does. */
static void the_tree_is_ended_under_another_namespaces_proc(void)
{
    if (sh("unshare -rpf true").status != 0)
        skip_because("this host has no usable PID namespaces");
    make_launcher("L", SHELL_POLICY SHORT_TIMEOUT);
    put_file("script", "sleep 99 >/dev/null & ./L 'setsid sleep 99 & sleep 99' | cat; kill $!\n");
    struct ran ran = sh("unshare -rpf sh script");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "outcome", "timed_out");
}

static void a_confined_tree_is_ended(void)
{
    need_confinement();
    make_launcher("L", SHELL_POLICY SHORT_TIMEOUT "[fs]\nread_only = %s\n",
                  in_build("tests/programs"));
    assert_timed_out(RUN("./L", "trap '' TERM; setsid sleep 99 & sleep 99"));
    assert_timed_out(RUN("./L", "exec act keep-forking"));
    assert_prints(sh("ls -A $TMPDIR"), "");
}

TESTS(LAUNCH_TEST(a_timeout_ends_a_program_that_resists),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_timeout_ends_a_program_that_resists),
      LAUNCH_TEST(a_timeout_ends_a_program_that_keeps_forking),
      LAUNCH_TEST(a_timeout_sends_term_to_the_whole_tree_first),
      LAUNCH_TEST(kill_comes_only_after_the_grace), LAUNCH_TEST(a_distant_timeout_does_not_fire),
      LAUNCH_TEST(leftovers_are_ended_and_named),
      LAUNCH_TEST_ON(HOST_RHEL_8, leftovers_are_ended_and_named),
      LAUNCH_TEST(leftovers_that_resist_are_ended),
      LAUNCH_TEST(processes_that_ended_in_time_are_not_leftovers),
      LAUNCH_TEST(a_process_name_cannot_hide_a_leftover),
      LAUNCH_TEST(a_draining_tee_gets_to_finish),
      LAUNCH_TEST(leftovers_keep_leaves_a_daemon_running),
      LAUNCH_TEST(a_timeout_ends_the_tree_despite_leftovers_keep),
      LAUNCH_TEST(an_inherited_child_is_left_alone),
      LAUNCH_TEST(an_inherited_child_is_not_taken_for_the_program),
      LAUNCH_TEST(signals_work_with_an_inherited_child),
      LAUNCH_TEST(the_program_dies_with_the_launcher),
      LAUNCH_TEST(the_launcher_outlives_the_thread_that_started_it),
      LAUNCH_TEST(orphans_are_reaped_during_the_run), TEST(the_tree_is_ended_in_an_empty_root),
      TEST(the_tree_is_ended_under_another_namespaces_proc), LAUNCH_TEST(a_confined_tree_is_ended))
