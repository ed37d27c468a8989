/* How connections through the relay begin and end, and that a loss never looks complete. */
#include "tests/support/reaching.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PLACE "127.0.0.1 9100"
#define SECOND_PLACE "127.0.0.1 9101"
#define LISTED "host = localhost:9100\nhost = localhost:9101\nhost = *.example.test:7\n"
#define ENDLESS_UPLOAD "upload " PLACE " 200000000"

static void start(void)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher(LISTED);
}

/* The host is `reach` too, outside the run. */
static struct job *start_host(const char *place, const char *verb, const char *rest)
{
    struct job *host = START("reach", textf("await %s %s %s %s", place, verb, place, rest));
    await_output(host, "listening\n");
    return host;
}

static void assert_all_arrives(struct job *sender, struct job *host)
{
    struct ran ran = finish_job(sender);
    assert_exit(ran, 0);
    long written = strtol(strrchr(ran.out, ':') + 1, NULL, 10);
    assert_true(written > 0);
    assert_contains(finish_job(host).out, textf(": %ld and the end\n", written));
}

/* For longer than the launcher's five seconds of patience, the host takes too little to wake the
 * relay. Both routes share that wait. */
static void a_slow_host_gets_all_that_the_program_left(void)
{
    start();
    struct job *hosts[] = {start_host(PLACE, "sip", "100 65"),
                           start_host(SECOND_PLACE, "sip", "100 65")};
    struct job *brokered = START("./L", "fill " PLACE);
    imitate_host(HOST_RHEL_8);
    need_namespaces();
    assert_all_arrives(START("./L", "fill " SECOND_PLACE), hosts[1]);
    assert_all_arrives(brokered, hosts[0]);
}

static void an_upload_that_the_relays_death_cuts_short_is_reset(void)
{
    start();
    struct job *host = start_host(PLACE, "sip", "20 300"), *job = START("./L", ENDLESS_UPLOAD);
    await_output(host, "sipping\n");
    pid_t relay = relay_of(job);
    assert_true(relay > 0);
    assert_int_equal(kill(relay, SIGKILL), 0);
    assert_exit(finish_job(job), 1);
    assert_contains(finish_job(host).out, " and a reset\n");
}

/* On a busy machine, a short timeout may come before the first byte. */
static void an_upload_that_the_timeout_cuts_short_is_reset(void)
{
    skip_in(LATER_PASSES);
    use_private_network();
    need_confinement();
    for (int timeout_ms = 300; timeout_ms < 30000; timeout_ms *= 3) {
        make_launcher("L", REACHING_CONFINED LISTED "[exec]\ntimeout_ms = %d\n", timeout_ms);
        struct job *host = start_host(PLACE, "sip", "20 1000");
        struct ran ran = RUN("./L", ENDLESS_UPLOAD);
        assert_exit(ran, 124);
        if (strstr(ran.err, "\"bytes_sent\":") && !strstr(ran.err, "\"bytes_sent\":0,")) {
            assert_contains(finish_job(host).out, " and a reset\n");
            return;
        }
        send_signal(host, SIGKILL);
        finish_job(host);
    }
    fail_test("the upload never began");
}

/* The receiver writes now and then, which a closed socket answers with a reset. That must not
 * overtake the bytes that the sender has seen acknowledged. */
#define PARCEL "1000000"
#define CHATTING "5 100 ok"

static void a_reset_overtakes_no_upload(void)
{
    start();
    struct job *host = start_host(PLACE, "sip", CHATTING);
    assert_steps("deliver " PLACE " " PARCEL ": delivered\n");
    assert_contains(finish_job(host).out, ": " PARCEL " and ");
}

/* The program resets the connection and exits, while its bytes still wait for the host. */
static void a_reset_is_passed_on_after_the_run(void)
{
    start();
    struct job *host = start_host(PLACE, "sip", "5 100");
    assert_steps("abort " PLACE " " PARCEL ": delivered\n");
    assert_contains(finish_job(host).out, " and a reset\n");
}

static void a_reset_overtakes_no_download(void)
{
    start();
    struct job *host = start_host(PLACE, "deliver", PARCEL);
    assert_contains(RUN("./L", "sip " PLACE " " CHATTING).out, ": " PARCEL " and ");
    assert_contains(finish_job(host).out, ": delivered\n");
}

/* With no launcher, the program would never have got past its connect. */
static void a_host_that_never_answered_is_named_and_fails_no_run(void)
{
    start();
    struct ran ran = RUN("./L", "upload silent.example.test 7 1");
    assert_refused(ran, 0, "silent.example.test:7: there was no answer");
    assert_field(receipt_in(ran.err), "reason", "null");
}

/* Before Linux 5.19 a signal can restart a call that the broker has already carried out. */
static void a_restarted_connect_succeeds(void)
{
    start();
    assert_steps("tick silent.example.test 7 1: open\ntick www.example.test 7 300: open\n");
}

/* A wait of 200 ms for each would take twice the time that is allowed. */
static void slow_hosts_are_not_waited_for_one_by_one(void)
{
    enum { SLOW_HOSTS = 80, LATEST_MS = 8000 };
    start();
    const char *steps = "";
    for (int i = 0; i < SLOW_HOSTS; i++)
        steps = textf("%sknock silent.n%d.example.test 7: open\n", steps, i);
    long started = milliseconds_now();
    assert_steps(steps);
    assert_in_range(milliseconds_now() - started, 0, LATEST_MS);
}

/* Returns -1 if the descriptor has no such option. */
static int option_of(int socket, int level, int name)
{
    int value;
    return getsockopt(socket, level, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

/* The first byte of TCP_INFO is the state. */
static bool is_probed_connection(int socket)
{
    unsigned char state = 0;
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state});
    return state == TCP_ESTABLISHED && option_of(socket, SOL_SOCKET, SO_KEEPALIVE) == 1 &&
           option_of(socket, IPPROTO_TCP, TCP_KEEPIDLE) == 45 &&
           option_of(socket, IPPROTO_TCP, TCP_KEEPINTVL) == 15;
}

/* Probes keep the host's side through a NAT, and find out that the program has closed its own. */
static void both_sides_of_a_quiet_connection_are_probed(void)
{
    enum { MOST_DESCRIPTORS = 64 };
    start();
    need_root();
    struct job *job = START("./L", "pause www.example.test 7 after");
    await_output(job, "paused");
    int relay = (int)syscall(SYS_pidfd_open, relay_of(job), 0), probed = 0;
    for (int number = 0; number < MOST_DESCRIPTORS; number++) {
        int copy = (int)syscall(SYS_pidfd_getfd, relay, number, 0);
        probed += is_probed_connection(copy);
        close(copy);
    }
    close(relay);
    assert_int_equal(probed, 2);
}

FIRST_PASS_TESTS(TEST(a_slow_host_gets_all_that_the_program_left),
                 TEST_ON_BOTH_ROUTES(an_upload_that_the_relays_death_cuts_short_is_reset),
                 TEST_ON_BOTH_ROUTES(an_upload_that_the_timeout_cuts_short_is_reset),
                 TEST_ON_BOTH_ROUTES(a_reset_overtakes_no_upload),
                 TEST(a_reset_is_passed_on_after_the_run),
                 TEST_ON_BOTH_ROUTES(a_reset_overtakes_no_download),
                 TEST_ON_BOTH_ROUTES(a_host_that_never_answered_is_named_and_fails_no_run),
                 TEST_ON(HOST_RHEL_9, a_restarted_connect_succeeds),
                 TEST(slow_hosts_are_not_waited_for_one_by_one),
                 TEST_ON_BOTH_ROUTES(both_sides_of_a_quiet_connection_are_probed))
