/* Each system call of a launch fails in turn. The program must either never start, with a message,
 * or run with every guarantee that the receipt claims. */
#include "tests/support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RECORDED "[receipt]\nto = receipt\n[limits]\nopen_files = 100\n"
#define CONFINED FREE_POLICY("break_out") RECORDED "[fs]\nread_write = writable\n"
#define NAMESPACED \
    CONFINED "read_only = writable/kept\ntmpfs = cache\n[sandbox]\nhide_processes = true\n"

static const char *needed;

/* Returns what is wrong with a launch, or null. */
static const char *judge(struct ran ran)
{
    const char *receipt = is_present("receipt") ? receipt_in(get_file("receipt")) : NULL;
    bool started = strstr(ran.out, "started"), explained = strstr(ran.err, "postern:");
    if (ran.signal == SIGALRM)
        return "the launcher hung";
    if (count_in(ran.out, "started") > 1)
        return "the program ran twice";
    if (!started && ran.status != 124)
        return explained && ran.status >= 3 && ran.status <= 7 ? NULL : "no clear refusal";
    if (!receipt && (!explained || ran.status == 0))
        return "the receipt was lost silently";
    const char *claimed = receipt ? field_of(receipt, "enforced") : "";
    for (char *line = strtok(textf("%s", ran.out), "\n"); line; line = strtok(NULL, "\n"))
        if (strncmp(line, "broke ", 6) == 0 &&
            (strstr(needed, line + 6) || strstr(claimed, line + 6)))
            return line;
    return strstr(claimed, "\"tree\"") && count_strays() ? "a process was left behind" : NULL;
}

static void fail_each_call(const char *arguments)
{
    put_file("outside", "");
    put_file("writable/kept", "");
    put_file("cache/old", "");
    listen_on_unix("socket", SOCK_DGRAM);
    if (sh("fail_call 0 99999 true").status != 0)
        skip_because("this host does not allow tracing");
    assert_true(count_in(sh_ok("break_out %d 9<outside", getpid()), "broke") >= 10);
    sh("./L %s", arguments);
    needed = textf("%s \"descriptors\" \"limits\"", field_of(get_file("receipt"), "enforced"));
    if (!strstr(get_file("L.policy"), "hide_processes") && strstr(needed, "processes"))
        *strstr(needed, "processes") = '-'; /* it is optional, and must only not be claimed */
    const char *faults = "";
    int injections = 0;
    for (int process = 0, call = 0; process < 5; call++) {
        (void)remove("receipt");
        struct ran ran = sh("exec fail_call %d %d ./L %s 9<outside", process, call, arguments);
        const char *fault = judge(ran), *injected = strstr(ran.out, "failed call");
        if (fault)
            faults = textf("%s%s: exit %d after %s\n%s%s\n", faults, fault, ran.status, ran.command,
                           ran.out, ran.err);
        end_commands();
        injections += injected != NULL;
        if (!injected) {
            process++;
            call = -1;
        }
    }
    if (*faults)
        fail_test("%s", faults);
    assert_true(injections >= 20);
}

static const char *this_process(void)
{
    return textf("%d", getpid());
}

static void in_a_gate(void)
{
    make_launcher("L", FREE_POLICY("break_out") RECORDED);
    fail_each_call(this_process());
}

static void in_a_gate_that_times_out(void)
{
    make_launcher("L", SHELL_POLICY RECORDED "[exec]\ntimeout_ms = 10\ngrace_ms = 5\n");
    fail_each_call("'echo started; trap \"\" TERM; sleep 99 & sleep 99'");
}

static void with_a_limit_on_processes(void)
{
    skip_in(LATER_PASSES);
    assert_int_equal(setenv("FAIL_CALL_SHALLOW", "1", 1), 0);
    make_launcher("L", FREE_POLICY("break_out") RECORDED
                  "processes = 2\n[env]\nset = PROCESS_LIMIT_IS_2=1\n");
    fail_each_call(this_process());
}

static void when_confined(void)
{
    need_confinement();
    make_launcher("L", CONFINED);
    fail_each_call(this_process());
}

static void by_the_broker(void)
{
    need_landlock(1);
    make_launcher("L", CONFINED "[sandbox]\nnamespaces = never\n");
    fail_each_call(this_process());
}

static void in_a_new_root(void)
{
    skip_in(LATER_PASSES);
    need_namespaces();
    keep_real_landlock();
    imitate_host(HOST_RHEL_8);
    make_launcher("L", NAMESPACED);
    fail_each_call(this_process());
}

static void in_namespaces(void)
{
    need_confinement();
    need_namespaces();
    make_launcher("L", NAMESPACED);
    fail_each_call(this_process());
}

TESTS(TEST(in_a_gate), TEST(in_a_gate_that_times_out), TEST(with_a_limit_on_processes),
      TEST(when_confined), TEST(by_the_broker), TEST(in_namespaces), TEST(in_a_new_root))
