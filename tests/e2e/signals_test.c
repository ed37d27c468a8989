/* Signals and the terminal behave as they would with no launcher in between. */
#include "tests/support/support.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void ctrl_c_reaches_the_program_once(void)
{
    make_launcher("L", FREE_POLICY("act"));
    struct job *job = START_ON_TERMINAL("./L", "signals");
    await_output(job, "ready");
    /* With the launcher held back, a forwarded copy could not merge with the terminal's own. */
    send_signal(job, SIGSTOP);
    assert_int_equal(waitpid(job->pid, NULL, WUNTRACED), job->pid);
    send_input(job, "\003");
    await_output(job, "got INT");
    send_input(job, "\034");
    await_output(job, "got QUIT");
    send_signal(job, SIGCONT);
    send_signal(job, SIGUSR2);
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "got INT"), 1);
    assert_int_equal(count_in(ran.out, "got QUIT"), 1);
}

/* With the launcher held back, a forwarded copy could not merge with the program's own. */
static void check_group_signals(const char *settings)
{
    make_launcher("L", FREE_POLICY("act") "%s", settings);
    struct job *job = START("./L", "signals");
    await_output(job, "ready");
    send_signal(job, SIGSTOP);
    assert_int_equal(waitpid(job->pid, NULL, WUNTRACED), job->pid);
    assert_int_equal(killpg(job->pid, SIGINT), 0);
    await_output(job, "got INT");
    send_signal(job, SIGCONT);
    send_signal(job, SIGTERM);
    await_output(job, "got TERM");
    send_signal(job, SIGINT);
    await_output(job, "got INT");
    send_signal(job, SIGUSR2);
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "got INT"), 2);
}

static void a_signal_to_the_group_reaches_the_program_once(void)
{
    check_group_signals("");
    if (has_namespaces())
        check_group_signals("[sandbox]\nhide_processes = true\n");
}

/* As `pkill -f` sends it: to each process that has the launcher's command line. */
static void a_signal_to_each_of_the_launchers_processes_reaches_the_program(void)
{
    make_launcher("L", FREE_POLICY("act"));
    struct job *job = START("./L", "signals");
    await_output(job, "ready");
    send_signal(job, SIGSTOP);
    assert_int_equal(waitpid(job->pid, NULL, WUNTRACED), job->pid);
    sh_ok("kill -INT %d $(cat /proc/%d/task/*/children)", job->pid, job->pid);
    send_signal(job, SIGCONT);
    await_output(job, "got INT");
}

/* Nobody could continue a job that has no shell, so the kernel does not let Ctrl-Z stop it. */
static void ctrl_z_does_not_stop_a_job_without_a_shell(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START_ON_TERMINAL("./L", "echo ready; read word; exit 9");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "^Z");
    send_input(job, "typed\n");
    assert_exit(finish_job(job), 9);
}

static void check_forwarding(const char *settings)
{
    static const struct {
        int number;
        const char *report;
    } signals[] = {{SIGTERM, "got TERM"}, {SIGHUP, "got HUP"},   {SIGINT, "got INT"},
                   {SIGQUIT, "got QUIT"}, {SIGUSR1, "got USR1"}, {SIGUSR2, "got USR2"}};
    make_launcher("L", FREE_POLICY("act") "%s", settings);
    struct job *job = START("./L", "signals");
    await_output(job, "ready");
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        send_signal(job, signals[i].number);
        await_output(job, signals[i].report);
    }
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "got "), 6);
}

static void forwards_signals_sent_to_the_launcher(void)
{
    check_forwarding("");
}

static void forwards_signals_to_a_confined_program(void)
{
    need_confinement();
    check_forwarding("[fs]\n");
}

static void forwards_signals_into_a_pid_namespace(void)
{
    need_confinement();
    need_namespaces();
    check_forwarding("[fs]\n[sandbox]\nhide_processes = true\n");
}

static void ctrl_c_reaches_a_program_in_a_new_session(void)
{
    make_launcher("L", FREE_POLICY("act") "[sandbox]\nnew_session = true\n");
    struct job *job = START_ON_TERMINAL("./L", "signals");
    await_output(job, "ready");
    send_input(job, "\003");
    await_output(job, "got INT");
    send_signal(job, SIGUSR2);
    assert_exit(finish_job(job), 0);
}

static void ctrl_z_stops_the_job_and_fg_resumes_it(void)
{
    make_launcher("L", SHELL_POLICY);
    assert_job_control("./L");
}

static void ctrl_z_stops_a_program_that_leads_a_group_of_its_own(void)
{
    make_launcher("L", SHELL_POLICY);
    put_file("job", "./L \"exec timeout 99 sh -c 'echo ready; exec sleep 99'\"\n"
                    "echo status $?; kill -KILL %1; wait");
    struct job *job = START_ON_TERMINAL("bash", "-m", "job");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "status 148");
    finish_job(job);
    await_no_strays();
}

static void job_control_works_in_a_pid_namespace(void)
{
    need_confinement();
    need_namespaces();
    make_launcher("L", SHELL_POLICY "[fs]\n[sandbox]\nhide_processes = true\n");
    assert_job_control("./L");
}

static void a_resize_reaches_the_program(void)
{
    make_launcher("L", FREE_POLICY("act"));
    struct job *job = START_ON_TERMINAL("./L", "signals");
    await_output(job, "ready");
    assert_int_equal(ioctl(job->input, TIOCSWINSZ, &(struct winsize){40, 100, 0, 0}), 0);
    await_output(job, "got WINCH");
    send_signal(job, SIGUSR2);
    assert_exit(finish_job(job), 0);
}

static void a_script_can_read_the_terminal_through_a_launcher(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 600000\n");
    struct job *job = START_ON_TERMINAL(
        "sh", "-c", "./L 'read a </dev/tty; echo \"first $a\"'; read b; echo \"second $b\"");
    send_input(job, "one\ntwo\n");
    await_output(job, "first one");
    await_output(job, "second two");
    assert_exit(finish_job(job), 0);
}

/* The kernel sends this one to the session's leader alone, which here is the launcher. */
static void a_hangup_of_the_terminal_ends_the_program(void)
{
    make_launcher("L", SHELL_POLICY "[receipt]\nto = receipt\n");
    struct job *job = START_ON_TERMINAL("./L", "echo ready; exec sleep 99");
    await_output(job, "ready");
    close(job->streams[0]);
    job->streams[0] = -1;
    assert_killed(finish_job(job), SIGHUP);
    assert_field(get_file("receipt"), "signal", "1");
}

static void a_program_that_traps_term_keeps_its_status(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START("./L", "trap 'kill $!; exit 0' TERM; sleep 99 & echo ready; wait");
    await_output(job, "ready");
    send_signal(job, SIGTERM);
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "exit_code", "0");
}

static void ends_by_the_signal_that_ended_the_program(void)
{
    static const int fatal[] = {SIGTERM, SIGINT, SIGKILL, SIGPIPE, SIGSEGV, SIGABRT, 40};
    make_launcher("L", FREE_POLICY("act"));
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct ran ran = sh("ulimit -c 0; exec ./L raise %d", fatal[i]);
        assert_killed(ran, fatal[i]);
        const char *receipt = receipt_in(ran.err);
        assert_field(receipt, "outcome", "exited");
        assert_field(receipt, "exit_code", "null");
        assert_int_equal(number_of(receipt, "signal"), fatal[i]);
    }
}

static void leaves_no_core_of_its_own(void)
{
    make_launcher("L", SHELL_POLICY);
    struct ran ran = sh("ulimit -c $(ulimit -Hc); exec ./L 'ulimit -c 0; kill -ABRT $$'");
    assert_killed(ran, SIGABRT);
    assert_false(ran.dumped_core);
}

static void disturb_signals(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    (void)signal(SIGCHLD, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
}

static struct ran run_disturbed(const char *const *words)
{
    return finish_job(start_job(words, (struct job_options){.prepare = disturb_signals}));
}

static void the_program_inherits_the_callers_signal_state(void)
{
    make_launcher("L", FREE_POLICY("act"));
    assert_prints(RUN("./L", "signal-state"), "");
    const char *bare = run_disturbed(WORDS("act", "signal-state")).out;
    assert_contains(bare, textf("ignored %d", SIGCHLD));
    assert_prints(run_disturbed(WORDS("./L", "signal-state")), bare);
}

static void the_status_is_right_with_sigchld_ignored_and_blocked(void)
{
    make_launcher("L", FREE_POLICY("act"));
    assert_exit(run_disturbed(WORDS("./L", "streams")), 64 | 7);
    assert_killed(run_disturbed(WORDS("./L", "raise", "9")), SIGKILL);
}

static void survives_a_hangup_under_nohup(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START("nohup", "./L", "echo ready; read word; exit 8");
    await_output(job, "ready");
    send_signal(job, SIGHUP);
    assert_exit(finish_job(job), 8);
}

static void the_program_stays_in_the_callers_process_group(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START("./L", "echo ready; exec sleep 99");
    await_output(job, "ready");
    assert_prints(sh("for p in /proc/[0-9]*; do read a name b c group d <$p/stat && "
                     "[ $group = %d ] && [ $name != '(postern-witness)' ] && echo in; "
                     "done 2>/dev/null; true",
                     job->pid),
                  "in\nin\n");
}

static void a_receipt_into_a_closed_pipe_does_not_kill_the_launcher(void)
{
    make_launcher("L", SHELL_POLICY);
    struct job *job = START("./L", "read word; exit 9");
    close(job->streams[1]);
    job->streams[1] = -1;
    assert_exit(finish_job(job), 9);
}

TESTS(LAUNCH_TEST(ctrl_c_reaches_the_program_once),
      LAUNCH_TEST(a_signal_to_the_group_reaches_the_program_once),
      TEST(a_signal_to_each_of_the_launchers_processes_reaches_the_program),
      TEST(ctrl_z_does_not_stop_a_job_without_a_shell),
      LAUNCH_TEST(forwards_signals_sent_to_the_launcher),
      LAUNCH_TEST_ON(HOST_RHEL_8, forwards_signals_sent_to_the_launcher),
      LAUNCH_TEST(forwards_signals_to_a_confined_program),
      LAUNCH_TEST(forwards_signals_into_a_pid_namespace),
      LAUNCH_TEST(ctrl_c_reaches_a_program_in_a_new_session),
      LAUNCH_TEST(ctrl_z_stops_the_job_and_fg_resumes_it),
      LAUNCH_TEST(job_control_works_in_a_pid_namespace), LAUNCH_TEST(a_resize_reaches_the_program),
      TEST(ctrl_z_stops_a_program_that_leads_a_group_of_its_own),
      LAUNCH_TEST(a_script_can_read_the_terminal_through_a_launcher),
      LAUNCH_TEST(a_hangup_of_the_terminal_ends_the_program),
      LAUNCH_TEST(a_program_that_traps_term_keeps_its_status),
      LAUNCH_TEST(ends_by_the_signal_that_ended_the_program),
      LAUNCH_TEST(leaves_no_core_of_its_own),
      LAUNCH_TEST(the_program_inherits_the_callers_signal_state),
      LAUNCH_TEST(the_status_is_right_with_sigchld_ignored_and_blocked),
      LAUNCH_TEST(survives_a_hangup_under_nohup),
      LAUNCH_TEST(the_program_stays_in_the_callers_process_group),
      LAUNCH_TEST(a_receipt_into_a_closed_pipe_does_not_kill_the_launcher))
