/* Each way in which a launch can end, against its tree, lock, scratch directory and records. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#define RECORDED                            \
    "[exec]\nlock = lock\nscratch = true\n" \
    "[receipt]\nto = receipt\nlog = log\nsync = false\n"

/* It leaves a file, and a process that has moved to another session and ignores TERM. */
#define UNRULY \
    ": >$TMPDIR/file; setsid sh -c 'trap \"\" TERM; echo ready; exec sleep 99' & exec sleep 99"

static int hold_lock(void)
{
    int lock = open("lock", O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    return lock;
}

/* All must be done by the time that the lock is free. */
static void assert_wound_up(void)
{
    assert_exit(sh("flock lock true"), 0);
    const char *receipt = get_file("receipt");
    assert_field(receipt, "exit_code", "null");
    assert_field(receipt, "signal", "9");
    assert_contains(field_of(receipt, "reason"), "killed");
    assert_contains(field_of(receipt, "enforced"), "\"tree\"");
    assert_prints(sh("ls -A $TMPDIR"), "");
    assert_contains(sh_ok("tail -n 1 log"), "\"signal\":9,\"reason\":\"the launcher was killed");
    assert_contains(sh_ok("postern log verify log"), "runs with no end: 0");
    await_no_strays();
}

static void kill_launcher_and_group(const char *settings)
{
    make_launcher("L", SHELL_POLICY RECORDED "%s", settings);
    for (int whole_group = 0; whole_group < 2; whole_group++) {
        struct job *job = START("./L", UNRULY);
        await_output(job, "ready");
        assert_int_equal(whole_group ? killpg(job->pid, SIGKILL) : kill(job->pid, SIGKILL), 0);
        assert_killed(finish_job(job), SIGKILL);
        assert_wound_up();
    }
}

static void a_killed_gate_is_wound_up(void)
{
    kill_launcher_and_group("");
}

static void a_killed_confined_launcher_is_wound_up(void)
{
    need_confinement();
    kill_launcher_and_group("[fs]\n");
}

static void a_killed_launcher_in_namespaces_is_wound_up(void)
{
    need_confinement();
    need_namespaces();
    kill_launcher_and_group("[fs]\n[sandbox]\nnamespaces = always\n");
    kill_launcher_and_group("[fs]\n[sandbox]\nhide_processes = true\n");
}

static void the_lock_is_held_until_the_tree_has_ended(void)
{
    make_launcher("L", SHELL_POLICY RECORDED);
    struct job *job = START("./L", "setsid sh -c 'echo $$ >pid; echo ready; exec sleep 99' & wait");
    await_output(job, "ready");
    struct ran ran =
        sh("kill -KILL %d; flock lock sh -c 'kill -0 $(cat pid) || echo gone'", job->pid);
    assert_prints(ran, "gone\n");
}

static void a_launcher_whose_supervisor_is_killed_winds_up(void)
{
    make_launcher("L", SHELL_POLICY RECORDED);
    assert_killed(RUN("./L", ": >$TMPDIR/file; setsid sleep 99 & kill -KILL $PPID; exec sleep 99"),
                  SIGKILL);
    assert_int_equal(count_strays(), 0);
    assert_wound_up();
}

static void a_scratch_directory_that_is_moved_away_is_the_programs(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nscratch = true\n");
    assert_exit(RUN("./L", "echo work >$TMPDIR/file; mv $TMPDIR release"), 0);
    assert_string_equal(get_file("release/file"), "work\n");
    assert_exit(RUN("./L", "echo more >$TMPDIR/file; mv $TMPDIR other; ln -s $PWD/other $TMPDIR"),
                0);
    assert_string_equal(get_file("other/file"), "more\n");
}

#define BUSY_UNTIL_STOP "until [ -e stop ]; do :; done; echo finished >out"

static void a_leftover_at_work_gets_to_finish(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\ngrace_ms = 0\n");
    struct ran ran = sh("(sleep 0.8; : >stop) & ./L '(" BUSY_UNTIL_STOP ") & exit 7'");
    assert_exit(ran, 7);
    assert_field(receipt_in(ran.err), "leftovers_killed", "0");
    assert_string_equal(get_file("out"), "finished\n");
}

static void a_leftover_that_works_too_long_is_a_timeout(void)
{
    for (const char *const *limit = WORDS("timeout_ms = 600\ngrace_ms = 50", "grace_ms = 400");
         *limit; limit++) {
        make_launcher("L", SHELL_POLICY "[exec]\n%s\n", *limit);
        struct ran ran = RUN("./L", "(" BUSY_UNTIL_STOP ") &");
        assert_exit(ran, 124);
        assert_int_equal(count_strays(), 0);
        assert_field(receipt_in(ran.err), "outcome", "timed_out");
        assert_contains(field_of(receipt_in(ran.err), "reason"), "still working");
        assert_true(number_of(receipt_in(ran.err), "duration_ms") >= 400);
    }
}

static void a_signal_ends_the_wait_for_a_leftover_and_is_no_success(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\n");
    struct job *job = START(
        "./L", "(while kill -0 $$; do :; done 2>/dev/null; echo ready; " BUSY_UNTIL_STOP ") &");
    await_output(job, "ready");
    send_signal(job, SIGTERM);
    struct ran ran = finish_job(job);
    assert_killed(ran, SIGTERM);
    assert_field(receipt_in(ran.err), "exit_code", "null");
    assert_int_equal(count_strays(), 0);
}

static void a_leftover_that_waits_for_its_reader_or_writes_little_gets_to_finish(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\n[receipt]\nto = none\n");
    assert_prints(sh("./L 'seq 99999 &' | (sleep 1; wc -l)"), "99999\n");
    assert_prints(sh("./L 'for i in $(seq 40); do sleep 0.02; echo; done &' | wc -l"), "40\n");
}

static void ctrl_z_stops_a_leftover_and_does_not_end_it(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\n");
    put_file("job", "./L '(while kill -0 $$; do :; done 2>/dev/null; echo ready; " BUSY_UNTIL_STOP
                    ") &'\nsleep 0.8; : >stop; fg");
    struct job *job = START_ON_TERMINAL("bash", "-m", "job");
    await_output(job, "ready");
    send_input(job, "\032");
    assert_exit(finish_job(job), 0);
    assert_string_equal(get_file("out"), "finished\n");
}

static void a_signal_that_the_program_handles_ends_its_leftovers_too(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\n");
    struct job *job = START("./L", "trap 'exit 9' TERM; (echo ready; " BUSY_UNTIL_STOP ") & wait");
    await_output(job, "ready");
    send_signal(job, SIGTERM);
    assert_exit(finish_job(job), 9);
    assert_int_equal(count_strays(), 0);
}

static void a_signal_that_the_caller_ignores_ends_no_leftover(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 50000\n");
    sh_ok("./L '(: >begun; " BUSY_UNTIL_STOP ") &' & until [ -e begun ]; do sleep 0.01; done; "
          "sleep 0.1; kill -INT $!; sleep 0.6; : >stop; wait $!");
    assert_string_equal(get_file("out"), "finished\n");
}

static void a_stalled_file_system_does_not_delay_the_timeout(void)
{
    need_root();
    need_confinement();
    if (sh("mkdir slow; stalled_fs slow true").status != 0)
        skip_because("this host has no FUSE");
    static const char policy[] =
        SHELL_POLICY RECORDED "[exec]\ntimeout_ms = 500\n[fs]\nread_write = slow\n[sandbox]\n";
    /* With these it is the broker that waits. */
    for (const char *const *line = WORDS("namespaces = never", "hide_processes = false"); *line;
         line++) {
        make_launcher("L", "%s%s\n", policy, *line);
        struct ran ran =
            RUN("stalled_fs", "slow", "sh", "-c",
                "(./L 'sleep 99 & chmod 700 slow'; echo $?) | cat; flock -n lock true");
        assert_prints(ran, "stalled\n124\n");
        assert_field(get_file("receipt"), "not_enforced", "[]");
    }
    /* Here the program itself does, where no signal reaches it. */
    skip_in(LATER_PASSES);
    make_launcher("L", "%s", policy);
    assert_prints(RUN("stalled_fs", "slow", "sh", "-c",
                      "./L 'exec chmod 700 slow >&- 2>&-' 2>&-; echo $?; flock -n lock true"),
                  "stalled\n124\n");
    assert_field(get_file("receipt"), "not_enforced", "[\"tree\"]");
}

/* `head` fills the pipe, and nobody reads it until the launcher has ended. */
static void a_full_pipe_on_standard_error_still_gets_the_receipt(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 200\nlock = lock\n");
    struct ran ran = sh("mkfifo ended; (./L 'head -c 999999 /dev/zero >&2' 2>&1; echo $? >ended) | "
                        "(cat ended; tr -d '\\0')");
    assert_contains(ran.out, "124\n");
    assert_field(receipt_in(ran.out), "outcome", "timed_out");
}

static void stall_standard_error(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || dup2(ends[0], 2) < 0 ||
        dup2(ends[1], 0) < 0)
        _exit(99);
    while (send(2, "", 1, MSG_DONTWAIT) > 0) {
    }
}

static void a_standard_error_that_takes_nothing_does_not_hang_the_launcher(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nlock = lock\n");
    struct job_options options = {.prepare = stall_standard_error};
    assert_exit(finish_job(start_job(WORDS("./L", "sleep 99 & exit 9"), options)), 9);
    assert_exit(sh("flock -n lock true"), 0);
}

static void a_timeout_is_never_silent(void)
{
    for (const char *const *line = WORDS("log = log", "to = none", "to = receipt"); *line; line++) {
        make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 20\n[receipt]\n%s\n", *line);
        struct ran ran = RUN("./L", "exec sleep 99");
        assert_exit(ran, 124);
        assert_string_equal(ran.err, "postern: timed out after 20 ms\n");
    }
}

static void await_handler(const struct job *job)
{
    sh_ok("until grep -q '^SigCgt:.*[46]...$' /proc/%d/status; do sleep 0.01; done", job->pid);
}

static void a_signal_during_the_wait_for_the_lock_is_recorded(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "[exec]\nlock_wait_ms = 50000\n");
    assert_exit(RUN("./L", "true"), 0);
    int lock = hold_lock();
    struct job *job = START("./L", ": >ran");
    await_handler(job);
    send_signal(job, SIGTERM);
    assert_killed(finish_job(job), SIGTERM);
    close(lock);
    assert_false(is_present("ran"));
    assert_field(get_file("receipt"), "outcome", "failed");
    assert_contains(field_of(get_file("receipt"), "reason"), "signal 15");
    assert_contains(sh_ok("tail -n 1 log"), "signal 15");
}

static void a_run_that_waited_for_the_lock_leaves_the_holders_receipt(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "[exec]\nlock_wait_ms = 50000\n");
    struct job *first = START("./L", "echo ready; read word; exit 3");
    await_output(first, "ready");
    struct job *second = START("./L", "echo ready; read word");
    await_handler(second);
    assert_exit(finish_job(first), 3);
    await_output(second, "ready");
    assert_field(get_file("receipt"), "exit_code", "3");
}

static void a_signal_while_inputs_are_hashed_is_recorded(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "inputs = huge\n");
    sh_ok("truncate -s 1T huge");
    struct job *job = START("./L", ": >ran");
    await_handler(job);
    send_signal(job, SIGTERM);
    assert_killed(finish_job(job), SIGTERM);
    assert_field(receipt_in(get_file("receipt")), "outcome", "failed");
}

static void hashing_outputs_ends_when_the_caller_gives_up(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "outputs = huge\n");
    for (int kills = 0; kills < 2; kills++) {
        struct job *job = START("./L", "truncate -s 1T huge; echo $$ >pid; echo ready");
        await_output(job, "ready");
        sh_ok("while kill -0 $(cat pid); do sleep 0.01; done 2>/dev/null; "
              "until [ -e receipt ]; do kill -%s %d; sleep 0.01; done 2>/dev/null; flock lock true",
              kills ? "KILL" : "TERM", job->pid);
        assert_int_not_equal(finish_job(job).status, 0);
        assert_contains(field_of(get_file("receipt"), "outputs_missing"), "Interrupted");
    }
}

static void a_failed_run_leaves_no_empty_write_file(void)
{
    need_confinement();
    make_launcher("L", "[exec]\nprogram = sh\n[args]\nfixed = -c\nform = .* {write:.}\n");
    assert_exit(RUN("./L", "exit 1", "new"), 1);
    assert_killed(RUN("./L", "kill -KILL $$", "new"), SIGKILL);
    assert_false(is_present("new"));
    assert_exit(RUN("./L", "echo part >$0; exit 1", "begun"), 1);
    assert_string_equal(get_file("begun"), "part\n");
    assert_exit(RUN("./L", "true", "empty"), 0);
    assert_exit(RUN("./L", "exit 1", "empty"), 1);
    assert_true(is_present("empty"));
}

TESTS(LAUNCH_TEST(a_killed_gate_is_wound_up),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_killed_gate_is_wound_up),
      LAUNCH_TEST(a_killed_confined_launcher_is_wound_up),
      LAUNCH_TEST_ON(HOST_DOCKER, a_killed_confined_launcher_is_wound_up),
      LAUNCH_TEST_ON(HOST_UBUNTU, a_killed_confined_launcher_is_wound_up),
      LAUNCH_TEST(a_killed_launcher_in_namespaces_is_wound_up),
      TEST(the_lock_is_held_until_the_tree_has_ended),
      LAUNCH_TEST(a_launcher_whose_supervisor_is_killed_winds_up),
      TEST(a_scratch_directory_that_is_moved_away_is_the_programs),
      TEST(a_leftover_at_work_gets_to_finish), TEST(a_leftover_that_works_too_long_is_a_timeout),
      TEST(a_signal_ends_the_wait_for_a_leftover_and_is_no_success),
      LAUNCH_TEST(a_leftover_that_waits_for_its_reader_or_writes_little_gets_to_finish),
      TEST(ctrl_z_stops_a_leftover_and_does_not_end_it),
      TEST(a_signal_that_the_program_handles_ends_its_leftovers_too),
      TEST(a_signal_that_the_caller_ignores_ends_no_leftover),
      TEST(a_run_that_waited_for_the_lock_leaves_the_holders_receipt),
      TEST(a_stalled_file_system_does_not_delay_the_timeout),
      TEST(a_full_pipe_on_standard_error_still_gets_the_receipt),
      TEST(a_standard_error_that_takes_nothing_does_not_hang_the_launcher),
      TEST(a_timeout_is_never_silent),
      LAUNCH_TEST(a_signal_during_the_wait_for_the_lock_is_recorded),
      TEST(a_signal_while_inputs_are_hashed_is_recorded),
      TEST(hashing_outputs_ends_when_the_caller_gives_up),
      LAUNCH_TEST(a_failed_run_leaves_no_empty_write_file))
