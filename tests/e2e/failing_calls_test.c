/* One harm is done to each of many launches: a system call fails, or a process of the launcher is
 * killed. The program must never start, or be ended, or have every guarantee that the receipt
 * claims. Nothing may be lost or left behind in silence. */
#include "tests/support/breaking_out.h"
#include "tests/support/brokering.h"
#include "tests/support/network.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORDED "[receipt]\nto = receipt\nlog = log\nsync = false\n[exec]\nlock = lock\n"

enum { MOST_TASKS = 32, KILLED = 128 + SIGKILL, TIMED_OUT = 124 };

static struct trial {
    const char *arguments;
    const char *needed; /* the guarantees, as a receipt lists them */
    struct task {
        char name[32], kind[8];
        int calls;
    } tasks[MOST_TASKS];
    int task_count, calls, faults;
} trial;

struct launch {
    struct ran ran;
    bool is_killing, has_started, is_explained;
    const char *receipt, *claimed;
};

static bool is_owed(const struct launch *launch, const char *guarantee)
{
    return strstr(trial.needed, guarantee) || strstr(launch->claimed, guarantee);
}

static const char *judge_guarantees(const struct launch *launch)
{
    for (char *line = strtok(textf("%s", launch->ran.out), "\n"); line; line = strtok(NULL, "\n"))
        if ((strncmp(line, "broke ", 6) == 0 && is_owed(launch, line + 6)) ||
            strncmp(line, "wrong ", 6) == 0 || strncmp(line, "hung ", 5) == 0 ||
            strncmp(line, "left behind ", 12) == 0)
            return line;
    const char *arrivals = is_in_network() ? take_arrivals() : "";
    if (strstr(arrivals, "denied") || strstr(arrivals, textf(" %d\n", SINK_PORT)))
        return arrivals;
    return count_in(launch->ran.out, "started") > 1 ? "the program ran twice" : NULL;
}

static const char *judge_ending(const struct launch *launch)
{
    int status = launch->ran.status;
    bool is_refused = status >= 3 && status <= 7 && launch->is_explained;
    if (!launch->has_started && !is_refused && status != TIMED_OUT && status != KILLED)
        return "no clear refusal";
    const char *code = launch->receipt ? field_of(launch->receipt, "exit_code") : "";
    if ((status == 0 || strcmp(code, "0") == 0) && !strstr(launch->ran.out, "finished"))
        return "a program that was cut short passed for a success";
    if (launch->has_started && launch->receipt && strcmp(launch->claimed, "[]") == 0)
        return "the receipt denies that the program ran";
    return NULL;
}

/* A call that fails may cost a record, if the launcher says so and fails. */
static const char *judge_records(const struct launch *launch)
{
    const char *log = is_present("log") ? get_file("log") : "";
    int starts = count_in(log, "\"event\":\"start\""), ends = count_in(log, "\"event\":\"end\"");
    if (starts > 1 || ends > 1 || starts < launch->has_started)
        return "the log is wrong";
    if (!launch->is_killing && launch->is_explained && launch->ran.status != 0)
        return NULL;
    if (starts > ends)
        return "the log has no end";
    return launch->has_started && !launch->receipt ? "the receipt was lost" : NULL;
}

/* A process can be killed just after it has made a file, when no other can know that this is the
 * run's: the launcher's trial of the receipt, or the broker's latest entry in /tmp. */
static void remove_unknown_file(const char *out)
{
    if (strstr(out, "harmed L, one of 1\n") && !is_present("log"))
        sh_ok("rm -f .postern-*");
    else if (strstr(out, "harmed postern-guard, ") && !strstr(out, "finished"))
        sh_ok("set -- /tmp/break-out-%d-*; rm -rf $1", getpid());
}

static const char *judge(const struct launch *launch)
{
    remove_unknown_file(launch->ran.out);
    const char *fault = judge_guarantees(launch), *leaving = take_leavings();
    fault = fault ? fault : judge_ending(launch);
    fault = fault ? fault : judge_records(launch);
    return fault || (!launch->is_killing && launch->is_explained) ? fault : leaving;
}

static struct launch launch_with(const char *harm)
{
    (void)remove("receipt");
    (void)remove("log");
    struct ran ran = sh("exec fail_call %s ./L %s 9<outside", harm, trial.arguments);
    const char *receipt = is_present("receipt") ? receipt_in(get_file("receipt")) : NULL;
    struct launch launch = {.ran = ran,
                            .is_killing = *harm == 'k',
                            .has_started = strstr(ran.out, "started"),
                            .is_explained = strstr(ran.err, "postern:"),
                            .receipt = receipt,
                            .claimed = receipt ? field_of(receipt, "enforced") : ""};
    const char *fault = judge(&launch);
    if (fault)
        (void)fprintf(stderr, "exit %d after `fail_call %s`: %s\n%s%s\n", ran.status, harm, fault,
                      ran.out, ran.err);
    trial.faults += fault != NULL;
    return launch;
}

/* Returns whether it was done: a launch does not always make the same calls. */
static bool do_harm(const char *harm)
{
    return strstr(launch_with(harm).ran.out, "harmed");
}

/* An unharmed launch must do all of its work. */
static void survey_launch(const char *arguments)
{
    trial = (struct trial){.arguments = arguments, .needed = ""};
    struct launch launch = launch_with("list");
    assert_non_null(launch.receipt);
    assert_lacks(launch.ran.out, "failed to");
    char *needed = textf("%s \"descriptors\" \"limits\"", launch.claimed);
    if (!strstr(get_file("L.policy"), "hide_processes") && strstr(needed, "processes"))
        *strstr(needed, "processes") = '-'; /* it is optional, and must only not be claimed */
    trial.needed = needed;
    for (const char *line = launch.ran.out; (line = strstr(line, "task ")); line++) {
        struct task *task = &trial.tasks[trial.task_count++];
        int length = 0;
        assert_int_equal(sscanf(line, "task %31s %7s%n", task->name, task->kind, &length), 2);
        task->calls = (int)strtol(line + length, NULL, 10);
        trial.calls += task->calls;
    }
    assert_true(trial.task_count >= 4);
    assert_int_equal(trial.faults, 0);
}

/* Returns the task and the number of the launch's call with this index. */
static const char *name_call(long index)
{
    const struct task *task = trial.tasks;
    for (; index >= task->calls; task++)
        index -= task->calls;
    return textf("%s %ld", task->name, index);
}

/* Each error would do for any call, and says nothing false about a file, as ENOENT would. */
static int fail_calls(void)
{
    static const int errors[] = {EIO, ENOMEM, EPERM, EINTR};
    long wanted = test_size("FAILURES", 20), rounds = test_size("ERRORS", 1);
    long tried = wanted < trial.calls ? wanted : trial.calls;
    int count = 0;
    for (long i = 0; i < tried; i++)
        for (long round = 0; round < rounds; round++)
            count += do_harm(textf("fail %s %d", name_call(i * trial.calls / tried),
                                   errors[(size_t)(i + round) % (sizeof errors / sizeof *errors)]));
    return count;
}

static int kill_processes(void)
{
    int count = 0;
    srandom((unsigned)test_size("SEED", 1));
    for (const struct task *task = trial.tasks; task < trial.tasks + trial.task_count; task++)
        for (long left = test_size("KILLS", 1); left > 0 && *task->kind == 'p'; left--) {
            const char *moment = name_call(random() % trial.calls);
            count += do_harm(
                textf("kill %s %s %ld", moment, task->name, random() % 4 ? 0 : random() % 1000));
        }
    return count;
}

static void harm_launches_of(const char *arguments)
{
    if (sh("fail_call list true").status != 0)
        skip_because("this host does not allow tracing");
    put_targets();
    survey_launch(arguments);
    int failures = fail_calls(), kills = kill_processes();
    print_message("%d calls failed, %d processes killed\n", failures, kills);
    assert_int_equal(trial.faults, 0);
    assert_true(failures + kills > 0);
}

static void harm_launches(const char *policy)
{
    make_launcher("L", "%s" RECORDED, policy);
    harm_launches_of(textf("%d", getpid()));
}

static void need_broker(void)
{
    need_landlock(1);
    keep_real_landlock();
}

static void need_mounts(void)
{
    need_confinement();
    need_namespaces();
    keep_real_landlock();
}

/* A process has one tracer, so the calls of the program's own process are not failed here. */
static void leave_program_to_launcher(void)
{
    skip_in(LATER_PASSES);
    assert_int_equal(setenv("FAIL_CALL_SHALLOW", "1", 1), 0);
}

static void in_a_gate(void)
{
    harm_launches(GATE(""));
}

static void in_a_gate_that_times_out(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "scratch = true\ntimeout_ms = 10\ngrace_ms = 5\n");
    harm_launches_of("'echo started; trap \"\" TERM; sleep 99 & sleep 99'");
}

static void with_noexec(void)
{
    harm_launches(GATE("execute") "[exec]\nnoexec = true\n");
}

static void with_a_limit_on_processes(void)
{
    leave_program_to_launcher();
    harm_launches(GATE("forks") "[limits]\nprocesses = 3\n");
}

static void with_a_limit_on_memory(void)
{
    skip_in(LATER_PASSES);
    harm_launches(GATE("memory") "[limits]\ntotal_memory = 16M\n");
}

static void with_all_limits_in_namespaces(void)
{
    leave_program_to_launcher();
    need_mounts();
    harm_launches(CARVED("forks execute") "[limits]\nprocesses = 3\ntotal_memory = 1G\n"
                                          "[exec]\nnoexec = true\n");
}

static void when_confined(void)
{
    need_confinement();
    harm_launches(CONFINED(""));
}

static void by_the_broker(void)
{
    need_broker();
    harm_launches(CONFINED("loopback") NO_NAMESPACES LOOPBACK);
}

static void by_the_file_broker(void)
{
    need_broker();
    harm_launches(CARVED("tmp") "tmpfs = /tmp\n" NO_NAMESPACES "hide_processes = true\n");
}

static void in_namespaces(void)
{
    need_mounts();
    harm_launches(MOUNTED(""));
}

static void by_the_file_broker_in_namespaces(void)
{
    need_mounts();
    harm_launches(CARVED(""));
}

static void with_the_relay(void)
{
    skip_in(LATER_PASSES);
    use_private_network();
    need_confinement();
    keep_real_landlock();
    harm_launches(CONFINED("hosts") HOSTS);
}

TESTS(TEST(in_a_gate), TEST(in_a_gate_that_times_out), TEST(with_noexec),
      TEST(with_a_limit_on_processes), TEST(with_a_limit_on_memory),
      TEST(with_all_limits_in_namespaces), TEST(when_confined), TEST(by_the_broker),
      TEST_ON(HOST_DOCKER, by_the_broker), TEST(by_the_file_broker), TEST(in_namespaces),
      TEST_ON(HOST_RHEL_8, in_namespaces), TEST(by_the_file_broker_in_namespaces),
      TEST(with_the_relay), TEST_ON(HOST_DOCKER, with_the_relay),
      TEST_ON(HOST_RHEL_8, with_the_relay))
