/* The library in all kinds of programs and on all hosts. tests/library/ is that program. */
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

#define HOST_PROGRAM in_build("tests/e2e/library_host")
#define HOSTED(...) (need_confinement(), RUN(HOST_PROGRAM, __VA_ARGS__))

/* It says that it has started, and has a second process that has left its session. */
#define LASTING "sh", "-c", "setsid sleep 1000 & trap 'exit 7' USR1; printf x; wait"

static void assert_confines(void)
{
    sh_ok("mkdir -p open && echo secret >closed");
    struct ran ran = HOSTED("fs.read_write=open", "--", "sh", "-c",
                            "cat /dev/stdin; echo made >open/file; cat closed 2>/dev/null; exit 3");
    assert_exit(ran, 3);
    assert_string_equal(ran.out, "input\n");
    assert_string_equal(get_file("open/file"), "made\n");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "files");
    assert_field(receipt_in(ran.err), "not_enforced", "[]");
}

static void confines_for_root_and_others(void)
{
    assert_confines();
    become_unprivileged();
    assert_confines();
}

static void sixteen_threads_share_a_policy(void)
{
    assert_prints(HOSTED("threads"), "");
}

static void the_status_survives_a_host_that_takes_it(void)
{
    assert_exit(HOSTED("ignore-children", "--", "sh", "-c", "exit 9"), 9);
    assert_exit(HOSTED("ignore-children", "--", "sh", "-c", "kill -USR1 $$"), 128 + SIGUSR1);
    assert_exit(HOSTED("reap-everything", "--", "sh", "-c", "exit 9"), 9);
}

static void threads_do_not_mind_who_reaps(void)
{
    assert_prints(HOSTED("ignore-children", "threads"), "");
    assert_prints(HOSTED("reap-everything", "threads"), "");
}

static void leaves_the_hosts_children_and_signals_alone(void)
{
    assert_prints(HOSTED("other-children"), "");
    assert_prints(HOSTED("signal-handling"), "");
}

static void large_streams_flow_all_at_once(void)
{
    assert_prints(HOSTED("streams"), "");
}

static void the_input_is_not_the_runs_memory(void)
{
    assert_prints(HOSTED("limits.total_memory=16M", "streams"), "");
}

static void goes_on_through_the_hosts_signals(void)
{
    assert_prints(HOSTED("interrupted", "streams"), "");
    assert_prints(HOSTED("interrupted", "threads"), "");
}

static void never_copies_a_host_of_4_gib(void)
{
    skip_in(LATER_PASSES);
    if (sh("test $(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) -gt 6000000").status != 0)
        skip_because("this machine has too little free memory");
    assert_prints(HOSTED("hold-4-gib", "--", "cat"), "input\n");
}

/* A gate is the quickest to run, and is the same to the host. */
static void leaks_nothing_over_10000_runs(void)
{
    put_file("gate.policy",
             "[exec]\nprogram = /bin/true\n[args]\nallow_extra = true\n[net]\nmode = allow\n");
    set_deadline(300);
    assert_prints(
        HOSTED("include=gate.policy", "leaks", "--", is_pass(LATER_PASSES) ? "101" : "10000"), "");
}

static void fails_cleanly_for_want_of_descriptors(void)
{
    assert_prints(HOSTED("few-descriptors"), "");
}

static void works_with_the_standard_streams_closed(void)
{
    struct ran ran = HOSTED("close-streams", "--", "sh", "-c", "cat; echo errors >&2");
    assert_prints(ran, "input\n");
    assert_contains(ran.err, "errors\n{");
}

static void the_program_starts_with_default_signals(void)
{
    assert_prints(HOSTED("ignore-signals", "--", "grep", "^Sig[BI]", "/proc/self/status"),
                  "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

static void no_descriptor_of_the_host_reaches_the_program(void)
{
    assert_prints(HOSTED("hold-descriptors", "exec.keep_fd=3", "exec.keep_fd=5", "--", "sh", "-c",
                         "ls /proc/$$/fd; :", "/dev/fd/3", "/dev/fd/4", "/dev/fd/6"),
                  "0\n1\n2\n");
}

static void outlasts_the_loss_of_its_descriptors(void)
{
    assert_prints(HOSTED("replace-descriptors", "--", "cat"), "input\n");
}

static void works_where_memory_cannot_be_executed(void)
{
    assert_prints(HOSTED("memfd-noexec", "threads"), "");
    assert_prints(sh("ls -A \"$TMPDIR\""), "");
}

static void works_where_memory_has_no_such_flags(void)
{
    assert_prints(HOSTED("old-memfd", "--", "cat"), "input\n");
}

static void a_limit_on_file_size_is_an_error_and_no_signal(void)
{
    struct ran ran = HOSTED("limit-file-size", "--", "true");
    assert_exit(ran, 100);
    assert_contains(ran.err, "postern_run: File too large");
}

static void cancelling_the_thread_ends_the_tree(void)
{
    assert_prints(HOSTED("cancel", "--", LASTING), "");
    assert_prints(sh("ls -A \"$TMPDIR\""), "");
}

static void a_run_outlives_its_thread_and_a_fork(void)
{
    assert_prints(HOSTED("passing-thread", "--", LASTING), "");
    assert_prints(HOSTED("fork", "--", LASTING), "");
}

static void a_fork_does_not_hide_the_death_of_a_helper(void)
{
    assert_prints(HOSTED("lost-after-fork"), "");
}

static void killing_the_host_ends_the_tree(void)
{
    need_confinement();
    struct job *job = START(HOST_PROGRAM, "receipt.to=receipt", "own-output", "--", LASTING);
    await_output(job, "x");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
    assert_field(receipt_in(get_file("receipt")), "signal", "9");
}

static void so_it_does_after_a_fork(void)
{
    skip_in(LATER_PASSES);
    assert_killed(HOSTED("die-after-forking", "--", LASTING), SIGKILL);
    await_no_strays();
}

static void ctrl_c_reaches_the_program_once(void)
{
    need_confinement();
    struct job *job = START_ON_TERMINAL(
        HOST_PROGRAM, "ignore-signals", "own-output", "--", "sh", "-c",
        "trap 'n=$((n + 1))' INT; echo ready; until [ $n ]; do sleep 0.01; done; sleep 0.1; exit $n");
    await_output(job, "ready");
    send_input(job, "\003");
    await_output(job, "ended with 1");
    assert_exit(finish_job(job), 0);
}

/* On a terminal a launcher would stop with it, and nobody would continue that. */
static void a_program_that_stops_itself_does_not_stop_the_supervisor(void)
{
    need_confinement();
    struct job *job = START_ON_TERMINAL("sh", "-mc", "\"$@\"; exit $?", "sh", HOST_PROGRAM, "kill",
                                        "--", "sh", "-c", "printf x; kill -TSTP $$; sleep 1000");
    assert_exit(finish_job(job), 0);
}

static void works_inside_another_launcher(void)
{
    skip_in(SANITIZED_PASS);
    need_landlock(1);
    sh_ok("mkdir open && echo secret >closed");
    assert_prints(POSTERN("run", "--set", "fs.read_write=.", "--", HOST_PROGRAM,
                          "fs.read_write=open", "sandbox.without=metadata", "--", "sh", "-c",
                          "cat; cat closed 2>/dev/null; :"),
                  "input\n");
    put_file("gate.policy", "[exec]\nprogram = cat\n");
    assert_prints(POSTERN("run", "--set", "fs.read_write=.", "--set", "fs.hide=**/.env", "--",
                          HOST_PROGRAM, "include=gate.policy"),
                  "input\n");
    struct ran ran = POSTERN("run", "--set", "exec.noexec=true", "--", HOST_PROGRAM, "--", "true");
    assert_contains(ran.err, "postern_run: Permission denied");
}

/* It makes a fork of each vfork, and has ways of its own to execute. */
static void works_under_valgrind(void)
{
    skip_in(LATER_PASSES);
    need_command("valgrind");
    need_confinement();
    assert_prints(RUN("valgrind", "-q", "--leak-check=full", "--error-exitcode=99", HOST_PROGRAM,
                      "--", "cat"),
                  "input\n");
}

/* The namespace route, the broker route, and the oldest kernel. */
#define TEST_ON_THREE_HOSTS(function) \
    TEST(function), REPEAT_ON(HOST_DOCKER, function), REPEAT_ON(HOST_RHEL_8, function)

TESTS(TEST_ON_EVERY_HOST(confines_for_root_and_others),
      TEST_ON_EVERY_HOST(sixteen_threads_share_a_policy),
      TEST_ON_THREE_HOSTS(the_status_survives_a_host_that_takes_it),
      TEST(threads_do_not_mind_who_reaps), TEST_ON(HOST_RHEL_8, threads_do_not_mind_who_reaps),
      TEST(leaves_the_hosts_children_and_signals_alone),
      TEST_ON(HOST_RHEL_8, leaves_the_hosts_children_and_signals_alone),
      TEST_ON_THREE_HOSTS(large_streams_flow_all_at_once), TEST(the_input_is_not_the_runs_memory),
      TEST(goes_on_through_the_hosts_signals), TEST(never_copies_a_host_of_4_gib),
      TEST(leaks_nothing_over_10000_runs), TEST(fails_cleanly_for_want_of_descriptors),
      TEST(works_with_the_standard_streams_closed), TEST(the_program_starts_with_default_signals),
      TEST_ON_THREE_HOSTS(no_descriptor_of_the_host_reaches_the_program),
      TEST(outlasts_the_loss_of_its_descriptors), TEST(works_where_memory_cannot_be_executed),
      TEST(works_where_memory_has_no_such_flags),
      TEST(a_limit_on_file_size_is_an_error_and_no_signal),
      TEST_ON_EVERY_HOST(cancelling_the_thread_ends_the_tree),
      TEST(a_run_outlives_its_thread_and_a_fork), TEST(a_fork_does_not_hide_the_death_of_a_helper),
      TEST_ON_EVERY_HOST(killing_the_host_ends_the_tree), TEST(so_it_does_after_a_fork),
      TEST(ctrl_c_reaches_the_program_once),
      TEST(a_program_that_stops_itself_does_not_stop_the_supervisor),
      TEST(works_inside_another_launcher), TEST(works_under_valgrind))
