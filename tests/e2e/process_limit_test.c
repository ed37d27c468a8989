/* limits.processes. */
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIMIT(count) "[limits]\nprocesses = " #count "\n"

/* Runs `forks` in the shell's place, and ends the run without waiting for idle leftovers. */
static const char *output_of(const char *arguments)
{
    struct job *job = START("./L", textf("exec forks %s", arguments));
    await_output(job, "\n");
    send_signal(job, SIGKILL);
    const char *out = finish_job(job).out;
    await_no_strays();
    return out;
}

static void make_sandbox(const char *lines)
{
    make_confined_shell("read_only = %s\n%s", in_build("tests/programs"), lines);
}

static void assert_limit_is_8(void)
{
    assert_string_equal(output_of("race"), "8\n");
    assert_prints(RUN("./L", "exec forks churn 7 20"), "140\n");
}

static void a_gate_has_exactly_so_many(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_limit_is_8();
    become_unprivileged();
    assert_limit_is_8();
}

static void so_has_a_sandbox(void)
{
    make_sandbox(LIMIT(8));
    assert_limit_is_8();
    become_unprivileged();
    assert_limit_is_8();
}

static void every_way_to_start_one_counts(void)
{
    make_launcher("L", SHELL_POLICY "[net]\nmode = allow\n" LIMIT(8));
    for (const char *const *way = WORDS("fork", "spawn", "untraced", "sibling", "files", "zombie");
         *way; way++)
        assert_string_equal(output_of(textf("fill %s", *way)), "7 EAGAIN\n");
    assert_string_equal(output_of("fill orphan"), "6 EAGAIN\n");
    assert_string_equal(output_of("fill clone3"), "0 ENOSYS\n");
}

static void so_do_older_and_32_bit_calls(void)
{
    if (sh("forks fill 32-bit | grep -q more & wait $!").status != 0)
        skip_because("this host has no 32-bit x86 calls");
    end_commands();
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_string_equal(output_of("fill old"), "7 EAGAIN\n");
    assert_string_equal(output_of("fill 32-bit"), "7 EAGAIN\n");
}

/* On a terminal, this is a call that the broker would otherwise take and let continue. */
static void sharing_descriptors_is_no_way_round(void)
{
    make_sandbox(LIMIT(8));
    await_output(START_ON_TERMINAL("./L", "exec forks fill files"), "7 EAGAIN");
}

static void a_place_is_free_as_soon_as_the_child_is_reaped(void)
{
    long count = is_pass(LATER_PASSES) ? 100 : 10000;
    make_launcher("L", SHELL_POLICY LIMIT(2));
    struct ran ran = RUN("./L", textf("exec forks churn 1 %ld", count));
    assert_prints(ran, textf("%ld\n", count));
    assert_lacks(ran.err, "postern:");
}

static void no_fork_of_a_pipeline_fails(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(4));
    assert_prints(RUN("./L", "i=0; while [ $((i += 1)) -le 100 ]; do : | : | :; done; echo $i"),
                  "101\n");
}

static void threads_do_not_count(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(1));
    assert_exit(RUN("./L", "exec forks threads"), 0);
}

static void java_starts_as_on_a_large_machine(void)
{
    skip_in(LATER_PASSES);
    need_command("java");
    make_launcher("L", SHELL_POLICY LIMIT(64));
    assert_exit(RUN("./L", "java -XX:ActiveProcessorCount=256 -Xmx64m -version"), 0);
}

static void the_launcher_says_that_the_limit_was_reached(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(1));
    struct ran ran = RUN("./L", "exec forks fill fork");
    assert_prints(ran, "0 EAGAIN\n");
    assert_contains(ran.err, "postern: the run reached limits.processes = 1, so 1 attempt to");
    assert_field(receipt_in(ran.err), "enforced", "[\"tree\",\"network\",\"limits\"]");
}

static void a_bomb_is_bounded_and_ended_by_the_timeout(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\ntimeout_ms = 300\ngrace_ms = 20\n" LIMIT(20));
    become_unprivileged();
    struct ran ran = RUN("./L", "exec forks bomb");
    assert_exit(ran, 124);
    assert_in_range(count_in(ran.out, "\n"), 0, 19);
    assert_int_equal(count_strays(), 0);
}

static void the_tree_dies_with_its_tracer(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(8));
    struct job *job = START("./L", "setsid sleep 99 & echo $PPID >parent; echo ready; wait");
    await_output(job, "ready");
    send_signal(job, SIGSTOP); /* or it would end the tree itself */
    assert_int_equal(kill((pid_t)strtol(get_file("parent"), NULL, 10), SIGKILL), 0);
    send_signal(job, SIGKILL);
    finish_job(job);
    await_no_strays();
}

static void it_holds_for_exec_user_beside_the_file_broker(void)
{
    need_root();
    make_sandbox("read_write = .\nhide = *.key\n[exec]\nuser = 12345:12345\n" LIMIT(
        8) "total_memory = 1G\n");
    assert_limit_is_8();
}

static void it_holds_beside_noexec_and_the_relay(void)
{
    need_confinement();
    make_launcher(
        "L", FREE_POLICY("forks") "[exec]\nnoexec = true\n[fs]\n[net]\nhost = a.test\n" LIMIT(1));
    assert_prints(RUN("./L", "fill", "fork"), "0 EAGAIN\n");
}

static void signals_and_job_control_pass_through(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_killed(RUN("./L", "kill -USR1 $$"), SIGUSR1);
    assert_job_control("./L");
    make_confined_shell(LIMIT(8));
    assert_job_control("./L");
}

static void need_resumed_calls(void)
{
#ifdef __aarch64__
    skip_because("on aarch64 the tracer cannot resume a call");
#endif
}

/* Only an older kernel lets a signal interrupt it. */
static void an_ignored_signal_fails_no_fallocate(void)
{
    need_resumed_calls();
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_prints(RUN("./L", "exec forks allocate"), "fallocate 0\n");
}

static void an_ignored_signal_cuts_no_call_short(void)
{
    need_resumed_calls();
    if (sh("printf '5.7\\n%%s\\n' $(uname -r) | sort -CV").status != 0)
        skip_because("before Linux 5.7 the tracer cannot ask what other threads are doing");
    static const char whole[] = "write 1048576\nwrite 1048576\nwrite 1048576\n"
                                "all 2\ntimed 1\nepoll 1\nthreads 0\nhandled 1\n";
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_prints(RUN("./L", "exec forks unheeding"), whole);
    make_sandbox(LIMIT(8));
    become_unprivileged();
    assert_prints(RUN("./L", "exec forks unheeding"), whole);
}

/* The supervisor sees each of these three end, and only the first is its child. */
static void processor_time_is_counted_once(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(8));
    struct ran ran = RUN("./L", "( (act use-processor 100; :); :); :");
    const char *receipt = receipt_in(ran.err);
    assert_in_range(number_of(receipt, "cpu_ms"), 90, number_of(receipt, "duration_ms") + 50);
}

static void a_debugger_can_borrow_a_process_but_not_fork_with_it(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_prints(RUN("./L", "forks borrow"), "forks\nENOSYS\nforks\n");
}

static void strace_and_leak_sanitizer_work(void)
{
    skip_in(LATER_PASSES);
    need_command("strace");
    put_file("leak.c", "#include <stdlib.h>\nint main(void) { return !malloc(77); }\n");
    if (sh("cc -fsanitize=leak leak.c -o leak && ! ./leak").status != 0)
        skip_because("LeakSanitizer does not work here");
    make_launcher("L", SHELL_POLICY LIMIT(8));
    assert_contains(RUN("./L", "./leak").err, "77 byte(s) leaked");
    assert_contains(RUN("./L", "strace true").err, "exited with 0");
}

static void a_launcher_that_cannot_trace_refuses_unless_excused(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(16));
    make_launcher("inner", SHELL_POLICY LIMIT(1));
    make_launcher("excused", SHELL_POLICY LIMIT(1) "[sandbox]\nwithout = limits\n");
    assert_refused(RUN("./L", "./inner 'echo ran'"), 6, "limits.processes needs ptrace");
    struct ran ran = RUN("./L", "./excused '(echo ran); :'");
    assert_prints(ran, "ran\n");
    assert_contains(ran.err, "\"not_enforced\":[\"limits\"]");
}

static void the_tools_know_the_key(void)
{
    make_launcher("L", SHELL_POLICY LIMIT(1));
    assert_contains(sh_ok("./L --postern-check"), "processes: seccomp and a tracer, exact");
    assert_contains(sh_ok("postern inspect --platform linux L.policy"), "Tracer: ");
    put_file("keeps.policy", SHELL_POLICY "[exec]\nleftovers = keep\n" LIMIT(1));
    assert_contains(sh("postern lint keeps.policy 2>&1").out, "cannot go with `limits.processes`");
    struct ran ran = sh("postern why --policy L.policy -- '(echo ran); :'");
    assert_prints(ran, "ran\n");
    assert_contains(ran.err, "goes without limits.processes");
}

TESTS(TEST_ON_EVERY_HOST(a_gate_has_exactly_so_many), TEST_ON_EVERY_HOST(so_has_a_sandbox),
      LAUNCH_TEST(every_way_to_start_one_counts), TEST(so_do_older_and_32_bit_calls),
      TEST_ON(HOST_DOCKER, sharing_descriptors_is_no_way_round),
      TEST(a_place_is_free_as_soon_as_the_child_is_reaped), TEST(no_fork_of_a_pipeline_fails),
      TEST(threads_do_not_count), TEST(java_starts_as_on_a_large_machine),
      LAUNCH_TEST(the_launcher_says_that_the_limit_was_reached),
      TEST(a_bomb_is_bounded_and_ended_by_the_timeout), TEST(the_tree_dies_with_its_tracer),
      TEST(it_holds_for_exec_user_beside_the_file_broker),
      TEST_ON(HOST_DOCKER, it_holds_for_exec_user_beside_the_file_broker),
      TEST(it_holds_beside_noexec_and_the_relay),
      TEST_ON(HOST_RHEL_8, it_holds_beside_noexec_and_the_relay),
      LAUNCH_TEST(signals_and_job_control_pass_through), TEST(an_ignored_signal_cuts_no_call_short),
      TEST(an_ignored_signal_fails_no_fallocate), TEST(processor_time_is_counted_once),
      TEST(a_debugger_can_borrow_a_process_but_not_fork_with_it),
      TEST(strace_and_leak_sanitizer_work),
      TEST(a_launcher_that_cannot_trace_refuses_unless_excused), TEST(the_tools_know_the_key))
