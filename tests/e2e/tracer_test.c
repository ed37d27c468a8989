/* The tracer loses nothing, and a traced command behaves as it would alone. */
#include "tests/support/support.h"

#include <signal.h>

#define LEARN "postern", "learn", "-o", "learned.policy", "--"
#define WHY "postern", "why", "-p", "shell.policy", "--"

static void assert_both_see(const char *arguments, const char *file)
{
    assert_contains(sh_ok("postern learn -o - -- traced %s", arguments),
                    textf("read_only = %s\n", file));
    struct ran ran = sh("postern why -- traced %s", arguments);
    assert_exit(ran, 1);
    assert_int_equal(count_in(ran.err, textf(": read %s\n", file)), 1);
}

static void follows_threads_vfork_exec_and_descriptors(void)
{
    need_confinement();
    put_file("one", "");
    put_file("sub/two", "");
    become_unprivileged();
    assert_both_see("threads one", "one");
    assert_both_see("exec-from-thread one", "one");
    assert_both_see("vfork one", "one");
    assert_both_see("beneath sub two", "sub/two");
}

static void keeps_up_with_many_threads(void)
{
    sh_ok("touch a b c d e f g h");
    assert_contains(sh_ok("postern learn -o - -- traced threads a b c d e f g h"),
                    sh_ok("printf 'read_only = %%s\\n' a b c d e f g h"));
}

/* A program that its user may not read is undumpable from the start. */
static void says_when_it_cannot_see(void)
{
    put_file("one", "");
    sh_ok("install -m 111 %s closed", in_build("tests/programs/traced"));
    become_unprivileged();
    assert_contains(sh_ok("postern learn -o - -- traced unseen one"), "read_only = one\n");
    assert_refused(RUN(LEARN, "./closed", "threads", "one"), 0, "kept its memory from the tracer");
}

static void refuses_to_run_untraced(void)
{
    need_command("strace");
    assert_refused(
        sh("ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null postern learn -- touch ran"), 6,
        "cannot trace");
    assert_prints(sh("ls -A . $TMPDIR | grep -v : | tr -d '\\n'"), "");
}

static void passes_on_streams_and_the_exit_status(void)
{
    put_file("shell.policy", SHELL_POLICY);
    struct ran ran = sh("echo in | postern learn -- sh -c 'cat; exit 7'");
    assert_exit(ran, 7);
    assert_string_equal(ran.out, "in\n");
    assert_prints(sh("echo in | postern why -p shell.policy -- cat"), "in\n");
    assert_exit(RUN(LEARN, "act", "raise", "15"), 128 + SIGTERM);
    assert_exit(RUN(WHY, "exit 9"), 9);
}

static void leaves_signal_state_and_descriptors_as_they_were(void)
{
    const char *line = "trap '' HUP CHLD; exec %s act %s 5</dev/null";
    assert_string_equal(sh(line, "postern learn -o a --", "signal-state").out,
                        sh(line, "", "signal-state").out);
    assert_string_equal(sh(line, "postern learn -o b --", "descriptors").out,
                        sh(line, "", "descriptors").out);
}

static void check_signals(const char *const *words)
{
    struct job *job = start_job(words, (struct job_options){.on_terminal = true});
    await_output(job, "ready");
    send_input(job, "\003");
    await_output(job, "got INT");
    send_signal(job, SIGTERM);
    await_output(job, "got TERM");
    send_signal(job, SIGUSR2);
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "got INT"), 1);
}

static void signals_reach_the_program_once(void)
{
    put_file("shell.policy", SHELL_POLICY);
    check_signals(WORDS(LEARN, "act", "signals"));
    check_signals(WORDS(WHY, "exec act signals"));
}

static void ctrl_c_ends_a_server_and_its_policy_is_still_written(void)
{
    struct job *job = START_ON_TERMINAL(LEARN, "sh", "-c", "echo ready; read word");
    await_output(job, "\nready");
    send_input(job, "\003");
    assert_exit(finish_job(job), 128 + SIGINT);
    assert_contains(get_file("learned.policy"), "program = sh\n");
}

static void ctrl_z_stops_the_job_and_fg_resumes_it(void)
{
    put_file("shell.policy", SHELL_POLICY);
    assert_job_control("postern learn -- sh -c");
    assert_job_control("postern why -p shell.policy --");
}

static void a_stopped_child_stays_stopped_until_it_is_continued(void)
{
    const char *line = "sh -c 'kill -STOP $$; echo second' & "
                       "until grep -q '^State:.[tT]' /proc/$!/status && sleep 0.3 && "
                       "grep -q '^State:.[tT]' /proc/$!/status; do sleep 0.1; done; "
                       "echo first; while kill -CONT $! 2>/dev/null && sleep 0.1; do :; done";
    assert_prints(RUN(LEARN, "sh", "-c", line), "first\nsecond\n");
}

static void leftovers_are_ended_but_an_inherited_child_is_not(void)
{
    assert_refused(RUN(LEARN, "sh", "-c", "setsid sleep 99 &"), 0,
                   "killed the processes that outlived");
    await_no_strays();
    assert_exit(sh("sleep 99 >/dev/null 2>&1 & exec postern learn -- true"), 0);
    assert_int_equal(count_strays(), 1);
}

TESTS(TEST(follows_threads_vfork_exec_and_descriptors), TEST(keeps_up_with_many_threads),
      TEST(says_when_it_cannot_see), TEST(refuses_to_run_untraced),
      TEST(passes_on_streams_and_the_exit_status),
      TEST(leaves_signal_state_and_descriptors_as_they_were), TEST(signals_reach_the_program_once),
      TEST(ctrl_c_ends_a_server_and_its_policy_is_still_written),
      TEST(ctrl_z_stops_the_job_and_fg_resumes_it),
      TEST(a_stopped_child_stays_stopped_until_it_is_continued),
      TEST(leftovers_are_ended_but_an_inherited_child_is_not))
