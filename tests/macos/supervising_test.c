/* The macOS supervisor, on a simulation of Darwin: the process group, the keeper, the terminal. */
#include "tests/macos/simulated.h"

#include <signal.h>
#include <sys/ioctl.h>

#define SHORT_TIMEOUT "[exec]\ntimeout_ms = 300\ngrace_ms = 50\n"

static void the_status_and_the_receipt_are_the_programs(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct ran ran = RUN("./L", "echo hi; exit 71");
    assert_exit(ran, 71);
    assert_string_equal(ran.out, "hi\n");
    assert_field(receipt_in(ran.err), "outcome", "exited");
    assert_field(receipt_in(ran.err), "enforced", "[\"tree\",\"network\"]");
    assert_killed(RUN("./L", "kill -TERM $$"), SIGTERM);
    assert_exit(sh("trap '' CHLD; exec ./L 'exit 3'"), 3);
    assert_int_equal(count_strays(), 0);
}

static void a_failure_before_the_exec_is_a_refusal(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\nworkdir = missing\n");
    struct ran ran = RUN("./L", "true");
    assert_refused(ran, 5, "cannot enter");
    assert_field(receipt_in(ran.err), "outcome", "failed");
    assert_int_equal(count_strays(), 0);
}

static void a_timeout_ends_the_whole_group(void)
{
    static const char *const lines[] = {"exec sleep 99", "kill -STOP $$",
                                        "trap '' TERM; sleep 99 & (sleep 99 &); sleep 99",
                                        "exec perl -e 'setpgrp 0, getpgrp getppid; sleep 99'"};
    need_command("perl");
    make_simulated_launcher(SHELL_POLICY SHORT_TIMEOUT);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        struct ran ran = RUN("./L", lines[i]);
        assert_exit(ran, 124);
        assert_field(receipt_in(ran.err), "not_enforced", "[]");
        assert_int_equal(count_strays(), 0);
    }
}

static void leftovers_are_ended_unless_they_are_kept(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct ran ran = RUN("./L", "(true &); sleep 99 & sleep 99 &");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "leftovers_killed", "2");
    assert_int_equal(count_strays(), 0);
    make_simulated_launcher(SHELL_POLICY "[exec]\nleftovers = keep\n");
    assert_exit(RUN("./L", "sleep 99 >&- 2>&- &"), 0);
    assert_int_equal(count_strays(), 1);
}

static void an_inherited_child_is_left_alone(void)
{
    make_simulated_launcher(SHELL_POLICY);
    assert_exit(sh("sleep 99 >&- 2>&- & exec ./L 'exit 4'"), 4);
    assert_int_equal(count_strays(), 1);
}

static void the_group_dies_with_the_launcher(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct job *job = START("./L", "trap '' TERM HUP; sleep 99 & echo ready; sleep 99");
    await_output(job, "ready");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
}

static void a_killed_launcher_is_wound_up(void)
{
    make_simulated_launcher(SHELL_POLICY
                            "[exec]\nlock = lock\nscratch = true\n[receipt]\nto = receipt\n");
    struct job *job = START("./L", ": >$TMPDIR/file; sleep 99 & echo ready; sleep 99");
    await_output(job, "ready");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    assert_prints(sh("flock lock ls -A $TMPDIR"), "");
    assert_contains(field_of(get_file("receipt"), "reason"), "the launcher was killed");
}

static void a_leftover_that_works_too_long_is_a_timeout(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\ngrace_ms = 0\n");
    struct ran ran = RUN("./L", "while :; do :; done &");
    assert_contains(field_of(receipt_in(ran.err), "reason"), "still working");
    assert_exit(ran, 124);
}

static void the_terminals_signals_reach_the_group_and_others_the_program(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct job *job = START_ON_TERMINAL("./L", "trap : INT QUIT; trap 'echo shell got it' TERM; "
                                               "sh -c 'echo $$ >pid; exec act signals'; exit 0");
    await_output(job, "ready");
    send_input(job, "\003");
    await_output(job, "got INT");
    assert_int_equal(ioctl(job->input, TIOCSWINSZ, &(struct winsize){40, 100, 0, 0}), 0);
    await_output(job, "got WINCH");
    send_signal(job, SIGTERM);
    send_input(job, "\034");
    await_output(job, "got QUIT");
    sh_ok("kill -USR2 $(cat pid)");
    await_output(job, "shell got it");
    struct ran ran = finish_job(job);
    assert_exit(ran, 0);
    assert_int_equal(count_in(ran.out, "got INT"), 1);
    assert_lacks(ran.out, "got TERM");
}

static void the_program_borrows_the_terminal_and_gives_it_back(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct job *job = START_ON_TERMINAL(
        "sh", "-c", "./L 'stty -echo; read a; echo \"first $a\"'; read b; echo \"second $b\"");
    send_input(job, "one\ntwo\n");
    await_output(job, "first one");
    await_output(job, "second two");
    assert_exit(finish_job(job), 0);
}

static void the_rest_of_a_pipeline_keeps_the_terminal(void)
{
    make_simulated_launcher(SHELL_POLICY);
    struct job *job =
        START_ON_TERMINAL("sh", "-c",
                          "./L 'echo started; until [ -e done ]; do sleep 0.01; done' "
                          "| { read a; read b </dev/tty; echo \"$a $b\"; : >done; }");
    send_input(job, "typed\n");
    await_output(job, "started typed");
    assert_exit(finish_job(job), 0);
}

static void check_job_control(const char *command)
{
    put_file("script", textf("%s\necho \"stopped $?\"; fg; echo \"ended $?\"\n", command));
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "stopped 148");
    put_file("resumed", "");
    send_input(job, "typed\n");
    await_output(job, "read typed");
    await_output(job, "ended 9");
    assert_exit(finish_job(job), 0);
    sh_ok("rm resumed");
}

static void ctrl_z_stops_the_job_whoever_has_the_terminal(void)
{
    need_command("bash");
    make_simulated_launcher(SHELL_POLICY);
    put_program("program", "echo ready; until [ -e resumed ]; do :; done\n"
                           "read word; echo \"read $word\"; exit 9\n");
    check_job_control("./L '. ./program'");
    check_job_control("./L 'stty -echo; . ./program'");
    check_job_control("sh -c \"./L 'stty -echo; . ./program'; exit\"");
}

static void stopping_is_no_way_round_the_timeout(void)
{
    need_command("bash");
    make_simulated_launcher(SHELL_POLICY SHORT_TIMEOUT);
    put_file("script", "./L 'kill -TSTP $$; sleep 99'; read word\n");
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    await_output(job, "\"outcome\":\"timed_out\"");
    send_input(job, "\n");
    finish_job(job);
}

static void only_named_descriptors_are_passed_on(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\nkeep_fd = 5\n");
    assert_prints(sh("./L 'for n in 3 4 5 6 7 8 9; do [ ! -e /dev/fd/$n ] || echo $n; done' "
                     "4</dev/null 5</dev/null 9</dev/null"),
                  "5\n");
}

static void the_launchers_first_variables_are_erased(void)
{
    make_simulated_launcher(SHELL_POLICY "pass = SHOWN\n");
    assert_prints(
        sh("SHOWN=yes SECRET=word ./L 'echo $SHOWN; grep -c word /proc/$PPID/environ; :'"),
        "yes\n0\n");
}

static void limits_and_the_umask_are_set(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\numask = 027\n[limits]\nopen_files = 50\n"
                                         "cpu_seconds = 7\nfile_size = 1M\n");
    assert_prints(RUN("./L", "umask; ulimit -Hn; ulimit -Ht; ulimit -Hf"), "0027\n50\n7\n2048\n");
}

static void root_runs_the_program_as_exec_user(void)
{
    need_root();
    make_simulated_launcher(SHELL_POLICY "[exec]\nuser = nobody\n");
    assert_prints(RUN("./L", "id -u; id -G"), sh_ok("id -u nobody; id -G nobody"));
}

static void the_lock_and_the_log_work(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\nlock = lock\nlock_wait_ms = 20\n"
                                         "[receipt]\nlog = log\n");
    struct job *job = START("./L", "echo ready; read word; exit 0");
    await_output(job, "ready");
    assert_refused(RUN("./L", "true"), 7, "holds the lock");
    assert_exit(finish_job(job), 0);
    assert_exit(RUN("./L", "true"), 0);
    assert_exit(POSTERN("log", "verify", "log"), 0);
    assert_int_equal(count_in(get_file("log"), "\n"), 5);
}

static void the_scratch_directory_is_removed(void)
{
    make_simulated_launcher(SHELL_POLICY "[exec]\nscratch = true\n");
    assert_exit(RUN("./L", "cd $TMPDIR && mkdir -p a/b/c/d && touch a/b/c/d/e && chmod 0 a/b"), 0);
    assert_prints(sh("ls $TMPDIR"), "");
}

/* Returns a shell line in which `client` stands at the other end of the launcher's streams. */
static const char *with_client(const char *command, const char *client)
{
    return textf("SSH_ORIGINAL_COMMAND=%s sh -c "
                 "'{ ./L 2>&1 >/dev/null; echo $? >status; } | %s' </dev/null; cat status",
                 shell_word(command), client);
}

static void the_run_ends_when_the_ssh_client_goes(void)
{
    make_simulated_launcher(SHELL_POLICY "[args]\nfrom = ssh\n[exec]\ngrace_ms = 50\nlock = lock\n"
                                         "lock_wait_ms = 99000\n[receipt]\nto = receipt\n");
    assert_prints(sh("%s", with_client("sh 'trap \"\" TERM; echo >&2; sleep 99'", "read _")),
                  "124\n");
    assert_contains(field_of(get_file("receipt"), "reason"), "the SSH client went away");
    assert_int_equal(count_strays(), 0);
    assert_prints(RUN("flock", "-o", "lock", "sh", "-c", with_client("sh true", "sleep 0.2")),
                  "124\n");
    assert_field(get_file("receipt"), "outcome", "failed");
    assert_int_equal(count_strays(), 0);
    put_file(
        "sshd.sh",
        "cp /bin/sh sshd; ./sshd -c './L >/dev/null 2>&1 & until test -e started; do sleep 0.01; done'; until test -s receipt; do sleep 0.01; done");
    assert_exit(sh("rm receipt; SSH_ORIGINAL_COMMAND=\"sh 'touch started; sleep 99'\" sh sshd.sh"),
                0);
    assert_field(get_file("receipt"), "outcome", "timed_out");
}

static void a_launcher_rotates_its_log(void)
{
    make_simulated_launcher(SHELL_POLICY "[receipt]\nlog = log\n");
    assert_contains(sh_ok("./L true && ./L --postern-rotate && ./L true"), "moved to");
    assert_contains(sh_ok("postern log verify log*"), "records: 5\n");
}

TESTS(TEST(the_run_ends_when_the_ssh_client_goes), TEST(a_launcher_rotates_its_log),
      TEST(the_status_and_the_receipt_are_the_programs),
      TEST(a_failure_before_the_exec_is_a_refusal), TEST(a_timeout_ends_the_whole_group),
      TEST(leftovers_are_ended_unless_they_are_kept), TEST(an_inherited_child_is_left_alone),
      TEST(the_group_dies_with_the_launcher), TEST(a_killed_launcher_is_wound_up),
      TEST(a_leftover_that_works_too_long_is_a_timeout),
      TEST(the_terminals_signals_reach_the_group_and_others_the_program),
      TEST(the_program_borrows_the_terminal_and_gives_it_back),
      TEST(the_rest_of_a_pipeline_keeps_the_terminal),
      TEST(ctrl_z_stops_the_job_whoever_has_the_terminal),
      TEST(stopping_is_no_way_round_the_timeout), TEST(only_named_descriptors_are_passed_on),
      TEST(the_launchers_first_variables_are_erased), TEST(limits_and_the_umask_are_set),
      TEST(root_runs_the_program_as_exec_user), TEST(the_lock_and_the_log_work),
      TEST(the_scratch_directory_is_removed))
