/* The relay as a process: its end, its memory, and peers that stall or flood. */
#include "tests/support/reaching.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define ECHO "host = www.example.test:7\n"
#define PAUSE "pause www.example.test 7 after"
#define UNDELIVERED "a host did not take all that the program had sent"
#define AWKWARD \
    ECHO "host = www.example.test:19\nhost = www.example.test:20\nhost = *.example.test:9\n"

enum { UPLOAD_SIZE = 8 << 20, MOST_KIB = 16 << 10, TIMEOUT_MS = 400, LATEST_MS = 3000 };

static long figure_of(pid_t process, const char *label)
{
    const char *found = strstr(get_file(textf("/proc/%d/status", process)), label);
    assert_non_null(found);
    return strtol(found + strlen(label), NULL, 10);
}

static void an_upload_outlives_its_sender(void)
{
    make_reaching_launcher("host = www.example.test:21\n");
    for (int size = 1; size <= UPLOAD_SIZE; size += UPLOAD_SIZE - 1) {
        struct ran ran = sh("./L 'upload www.example.test 21 %d'", size);
        assert_exit(ran, 0);
        assert_contains(await_arrival("counted "), textf("counted %d\n", size));
        assert_contains(receipt_in(ran.err), textf("\"bytes_sent\":%d,", size));
    }
    assert_int_equal(count_strays(), 0);
}

static void assert_relay_is_confined(void)
{
    struct job *job = START("./L", PAUSE);
    await_output(job, "paused");
    pid_t relay = relay_of(job);
    assert_true(relay > 0);
    assert_int_equal(figure_of(relay, "NoNewPrivs:"), 1);
    assert_true(figure_of(relay, "Seccomp_filters:") > figure_of(job->pid, "Seccomp_filters:"));
    assert_contains(get_file(textf("/proc/%d/status", relay)), "CapEff:\t0000000000000000\n");
    send_input(job, "\n");
    assert_prints(finish_job(job), "paused\n" PAUSE ": after\n");
    assert_int_equal(count_strays(), 0);
}

static void the_relay_is_confined_and_ends_with_the_run(void)
{
    make_reaching_launcher(ECHO);
    as_each_user(assert_relay_is_confined);
}

static void the_relay_starts_only_when_it_is_needed(void)
{
    skip_in(SANITIZED_PASS);
    use_private_network();
    need_confinement();
    make_launcher("L", SHELL_POLICY "[net]\n" ECHO);
    struct job *job = START("./L", textf("echo started; read line; exec %s '" PAUSE "'",
                                         in_build("tests/programs/reach")));
    await_output(job, "started");
    assert_int_equal(relay_of(job), 0);
    send_input(job, "\n");
    await_output(job, "paused");
    assert_true(relay_of(job) > 0);
    send_input(job, "\n");
    assert_contains(finish_job(job).out, PAUSE ": after\n");
}

/* With no lookup, the program need not wait for the relay at all. */
static void an_upload_to_an_address_outlives_its_sender(void)
{
    make_reaching_launcher("host = " PUBLIC_4 ":21\n");
    for (int size = 1; size <= 10; size++) {
        assert_exit(sh("./L 'upload " PUBLIC_4 " 21 %d'", size), 0);
        assert_contains(await_arrival("counted "), textf("counted %d\n", size));
    }
}

static void each_of_many_ports_is_served(void)
{
    const char *lines = ECHO "host = www.example.test:8080\n";
    for (int port = 100; port < 500; port++)
        lines = textf("%shost = www.example.test:%d\n", lines, port);
    make_reaching_launcher(lines);
    assert_steps(
        "say www.example.test 7 a: a\nget www.example.test 8080 www.example.test: hello\n");
}

/* Only root may look into the relay. A search of the launcher shows that the search works. */
static void the_relay_holds_only_sockets_and_no_variable(void)
{
    need_root();
    make_reaching_launcher(ECHO);
    struct job *job = START("sh", "-c", "TOKEN=secret exec ./L '" PAUSE "' 7<L.policy");
    await_output(job, "paused");
    pid_t relay = relay_of(job);
    assert_exit(sh("grep -qa secret /proc/%d/environ", job->pid), 0);
    assert_exit(sh("grep -qa secret /proc/%d/environ", relay), 1);
    assert_prints(
        sh("cd /proc/%d/fd && readlink $(ls | grep -vx 2) | cut -d : -f 1 | sort -u", relay),
        "anon_inode\nsocket\n");
}

/* As when a laptop joins another network during a long run. */
static void a_new_name_server_is_used_at_once(void)
{
    make_reaching_launcher(AWKWARD);
    struct job *job = START("./L", PAUSE, "say truncated.example.test 9 a");
    await_output(job, "paused");
    put_file(in_network("/etc/resolv.conf"), "nameserver " OTHER_4 "\n");
    send_input(job, "\n");
    assert_contains(finish_job(job).out, "9 a: \n");
    assert_contains(take_arrivals(), "tcp " OTHER_4 " 53\n");
}

static void the_relays_death_closes_the_network(void)
{
    make_reaching_launcher(ECHO "host = " PUBLIC_4 ":9\n");
    struct job *job =
        START("./L", PAUSE, "say www.example.test 7 secret", textf("say %s 9 secret", PUBLIC_4));
    await_output(job, "paused");
    pid_t relay = relay_of(job);
    assert_true(relay > 0);
    take_arrivals();
    assert_int_equal(kill(relay, SIGKILL), 0);
    send_input(job, "\n");
    struct ran ran = finish_job(job);
    assert_contains(ran.out, PAUSE ": failed\n");
    assert_contains(ran.out, "9 secret: failed\n");
    assert_lacks(ran.out, ": secret");
    assert_lacks(ran.out, "no answer");
    assert_string_equal(take_arrivals(), "");
    assert_contains(field_of(receipt_in(ran.err), "reason"),
                    "the relay ended early, and so the network was closed");
    assert_contains(field_of(receipt_in(ran.err), "connections"), "www.example.test");
}

/* With an orderly end, the program would take what it has for the whole. */
static void a_download_that_is_cut_short_is_reset(void)
{
    make_reaching_launcher("host = www.example.test:25\n");
    struct job *job = START("./L", "drain www.example.test 25");
    await_output(job, "draining");
    pid_t relay = relay_of(job);
    assert_true(relay > 0);
    assert_int_equal(kill(relay, SIGKILL), 0);
    assert_contains(finish_job(job).out, "25: failed\n");
}

static void assert_killed_launcher_leaves_nothing(void)
{
    struct job *job = START("./L", "stuff www.example.test 20 1", PAUSE);
    await_output(job, "paused");
    assert_true(relay_of(job) > 0);
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    set_deadline(10);
    await_no_strays();
}

static void a_killed_launcher_leaves_no_relay(void)
{
    make_reaching_launcher(AWKWARD);
    as_each_user(assert_killed_launcher_leaves_nothing);
}

static void stalled_and_flooding_peers_cost_bounded_memory(void)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher(AWKWARD);
    struct job *job =
        START("./L", "stuff www.example.test 20 8", "stuff www.example.test 19 8", PAUSE);
    await_output(job, "20 8: full\n");
    await_output(job, "19 8: full\npaused");
    assert_in_range(figure_of(relay_of(job), "VmHWM:") + figure_of(job->pid, "VmHWM:"), 1,
                    MOST_KIB);
    send_input(job, "\n");
    await_output(job, ": after");
    assert_refused(finish_job(job), 5, UNDELIVERED);
    assert_int_equal(count_strays(), 0);
}

/* Most shells start with a soft limit of 1,024 descriptors. */
static void two_thousand_connections_are_served_at_once(void)
{
    skip_in(LATER_PASSES);
    if (sh("ulimit -Sn 16384").status != 0)
        skip_because("the hard limit on descriptors is too low");
    make_reaching_launcher(ECHO);
    struct job *job =
        START("sh", "-c", "ulimit -Sn 1024; exec ./L 'crowd www.example.test 7 2000' '" PAUSE "'");
    await_output(job, "served\npaused");
    assert_in_range(figure_of(relay_of(job), "VmHWM:") + figure_of(job->pid, "VmHWM:"), 1,
                    MOST_KIB);
    send_input(job, "\n");
    assert_contains(finish_job(job).err, "\"count\":2001,");
}

static void no_peer_delays_the_timeout(void)
{
    static const char *const steps[] = {
        "'drain www.example.test 19'", "'stuff www.example.test 20 2' 'drain www.example.test 20'",
        "'say silent.example.test 9 a'", "'say mute.example.test 9 a'"};
    skip_in(LATER_PASSES);
    make_reaching_launcher(textf(AWKWARD "[exec]\ntimeout_ms = %d\n", TIMEOUT_MS));
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        long started = milliseconds_now();
        struct ran ran = sh("./L %s", steps[i]);
        assert_exit(ran, 124);
        assert_in_range(milliseconds_now() - started, TIMEOUT_MS, LATEST_MS);
        assert_int_equal(count_strays(), 0);
    }
}

/* The program has ended, and what it wrote cannot be delivered. */
static void a_stalled_upload_does_not_outlast_the_timeout(void)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher(textf(AWKWARD "[exec]\ntimeout_ms = %d\n", TIMEOUT_MS));
    long started = milliseconds_now();
    struct ran ran = RUN("./L", "upload silent.example.test 9 1");
    assert_refused(ran, 5, UNDELIVERED);
    assert_field(receipt_in(ran.err), "reason", UNDELIVERED);
    assert_in_range(milliseconds_now() - started, 0, LATEST_MS);
    assert_int_equal(count_strays(), 0);
}

static void connections_take_at_most_half_the_descriptors(void)
{
    make_reaching_launcher(ECHO);
    assert_contains(sh("ulimit -n 400; ./L 'crowd www.example.test 7 150'").out, ": served");
    assert_contains(sh("ulimit -n 400; ./L 'crowd www.example.test 7 201'").out, ": failed");
}

static void a_run_may_look_up_16383_names(void)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher("host = *.example.test:7\n");
    struct ran ran = RUN("./L", "count www.example.test 7");
    assert_contains(ran.out, ": 16382\n"); /* besides that of the step itself */
    assert_contains(ran.err, "has looked up 16383 names");
}

TESTS(TEST(connections_take_at_most_half_the_descriptors), TEST(a_run_may_look_up_16383_names),
      TEST_ON_BOTH_ROUTES(an_upload_outlives_its_sender),
      TEST_ON_BOTH_ROUTES(an_upload_to_an_address_outlives_its_sender),
      TEST_ON_BOTH_ROUTES(the_relay_starts_only_when_it_is_needed),
      TEST_ON(HOST_RHEL_8, each_of_many_ports_is_served),
      TEST_ON_BOTH_ROUTES(the_relay_is_confined_and_ends_with_the_run),
      TEST_ON_BOTH_ROUTES(the_relay_holds_only_sockets_and_no_variable),
      TEST_ON_BOTH_ROUTES(a_new_name_server_is_used_at_once),
      TEST_ON_BOTH_ROUTES(the_relays_death_closes_the_network),
      TEST_ON_BOTH_ROUTES(a_download_that_is_cut_short_is_reset),
      TEST_ON_BOTH_ROUTES(a_killed_launcher_leaves_no_relay),
      TEST_ON_BOTH_ROUTES(stalled_and_flooding_peers_cost_bounded_memory),
      TEST_ON_BOTH_ROUTES(two_thousand_connections_are_served_at_once),
      TEST_ON_BOTH_ROUTES(no_peer_delays_the_timeout),
      TEST_ON_BOTH_ROUTES(a_stalled_upload_does_not_outlast_the_timeout))
