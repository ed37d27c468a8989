/* The run's own sockets work on every host, and those of other processes stay out of reach. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LOOPBACK "[net]\nmode = loopback\n"
#define NO_NAMESPACES "[sandbox]\nnamespaces = never\n"

/* The policy goes on in its [fs] section. */
static void make_confined(const char *more)
{
    need_confinement();
    make_launcher("L", PROBE_POLICY "%sread_write = .\n%s", probe_grants(), more);
}

static void as_each_user(void (*probe)(void))
{
    probe();
    if (geteuid() == 0) {
        become_unprivileged();
        probe();
    }
}

static void probe_own_unix_sockets(void)
{
    assert_allowed("probe_sockets streams path");
    assert_allowed("probe_sockets streams abstract");
    assert_allowed("probe_sockets names");
    assert_allowed("probe_network local");
    sh_ok("find . -type s -delete"); /* without a broker, the next run would find them covered */
}

static void unix_sockets_work_within_the_run(void)
{
    make_confined("");
    as_each_user(probe_own_unix_sockets);
}

static void they_work_in_every_net_mode(void)
{
    for (const char *const *mode = WORDS("allow", "loopback", "ports\nconnect = 1"); *mode;
         mode++) {
        make_confined(textf("[net]\nmode = %s\n", *mode));
        probe_own_unix_sockets();
    }
}

/* The broker makes the sockets here too, although Landlock could have judged them. */
static void they_work_with_ports_and_the_newest_landlock_in_a_container(void)
{
    keep_real_landlock();
    make_confined("[net]\nmode = ports\nconnect = 1\n");
    probe_own_unix_sockets();
}

static void the_peer_sees_the_user_of_the_program(void)
{
    need_root();
    make_confined("[exec]\nuser = 65534:65534\n");
    sh_ok("chmod 777 . && chmod 755 %s", fixture_root());
    assert_allowed("probe_sockets names");
}

static void a_connect_waits_as_the_kernels_does(void)
{
    make_confined(LOOPBACK);
    assert_allowed("probe_sockets waiting path");
    assert_allowed("probe_sockets waiting ipv4");
}

static void the_broker_keeps_few_descriptors(void)
{
    skip_in(LATER_PASSES);
    make_confined(LOOPBACK);
    for (const char *const *kind = WORDS("path", "ipv4"); *kind; kind++)
        assert_prints(sh("ulimit -n 200; ./L probe_sockets many %s", *kind),
                      "ten_thousand allowed\n");
}

static void fs_socket_admits_streams_and_datagrams(void)
{
    need_confinement();
    struct listener stream = listen_on_unix("stream", SOCK_STREAM);
    struct listener datagram = listen_on_unix("datagram", SOCK_DGRAM);
    make_launcher("L", PROBE_POLICY "%ssocket = stream\nsocket = datagram\n", probe_grants());
    assert_allowed("probe_network connect stream datagram");
    assert_true(was_reached(stream) && was_reached(datagram));
}

static void no_datagram_is_lost_to_a_slow_receiver_or_to_the_end_of_the_run(void)
{
    struct listener log = listen_on_unix("log", SOCK_DGRAM);
    make_confined("socket = log\n");
    struct job *job = START("./L", "probe_sockets", "log", "log");
    for (int i = 0; i < 500; i++) {
        char text[16] = "";
        if (i == 450) /* the program ends meanwhile */
            usleep(100000);
        assert_int_equal(poll(&(struct pollfd){log.descriptor, POLLIN, 0}, 1, 20000), 1);
        assert_true(recv(log.descriptor, text, sizeof text - 1, 0) > 0);
        assert_string_equal(text, textf("%d", i));
    }
    assert_prints(finish_job(job), "logs allowed\n");
}

static const char *const *places_of_foreign_sockets(void)
{
    static const char *places[] = {"outside/", "readable/", "writable/", NULL, NULL};
    places[3] = textf("@%s/", in_test(""));
    sh_ok("mkdir outside readable writable");
    return places;
}

static void others_unix_sockets_are_never_reached(void)
{
    need_confinement();
    const char *const *places = places_of_foreign_sockets();
    make_launcher("L", PROBE_POLICY "%sread_only = readable\nread_write = writable\n",
                  probe_grants());
    become_unprivileged();
    for (const char *const *place = places; *place; place++) {
        struct listener stream = listen_on_unix(textf("%ss", *place), SOCK_STREAM);
        struct listener datagram = listen_on_unix(textf("%sd", *place), SOCK_DGRAM);
        assert_denied("probe_network unix %ss %sd", *place, *place);
        assert_false(was_reached(stream) || was_reached(datagram));
        assert_possible("probe_network unix %ss %sd", *place, *place);
    }
}

static void nor_is_one_that_appears_during_the_run(void)
{
    make_confined("");
    struct job *job = START("./L", "sh", "-c", "echo ready; read line; probe_network unix s d");
    await_output(job, "ready");
    struct listener stream = listen_on_unix("s", SOCK_STREAM);
    struct listener datagram = listen_on_unix("d", SOCK_DGRAM);
    const char *report = finish_job(job).out;
    assert_contains(report, "unix_stream denied (EACCES)");
    assert_lacks(report, "allowed");
    assert_false(was_reached(stream) || was_reached(datagram));
}

static void nor_is_one_reached_by_racing_the_broker(void)
{
    struct listener foreign = listen_on_unix("foreign", SOCK_STREAM);
    make_confined("");
    assert_allowed("probe_sockets race foreign");
    assert_false(was_reached(foreign));
    listen_on_unix("receiver", SOCK_DGRAM);
    assert_allowed("probe_sockets claim receiver");
    sh_ok("probe_sockets race foreign");
    assert_true(was_reached(foreign));
}

static void an_open_network_works_beside_the_broker(void)
{
    struct listener udp = listen_on_loopback(SOCK_DGRAM);
    make_confined("[net]\nmode = allow\n");
    assert_allowed("probe_sockets streams ipv4");
    assert_allowed("probe_sockets picked ipv4");
    assert_allowed("probe_sockets reconnect %d", udp.port);
    assert_true(was_reached(udp));
}

static const char *const *kinds_of_tcp(void)
{
    static const char *const kinds[] = {"ipv6", "dual", "ipv4", NULL};
    return strstr(sh("probe_sockets streams ipv6").out, "plainly allowed") ? kinds : kinds + 2;
}

/* The host holds one port, and another takes a privilege. */
static void probe_own_loopback(void)
{
    struct listener host = listen_on_loopback(SOCK_STREAM);
    for (const char *const *kind = kinds_of_tcp(); *kind; kind++) {
        assert_allowed("probe_sockets streams %s", *kind);
        assert_allowed("probe_sockets ports %s %d", *kind, host.port);
        assert_allowed("probe_sockets picked %s", *kind);
        assert_allowed("probe_sockets fixed %s %d", *kind, host.port);
        assert_allowed("probe_sockets fixed %s 81", *kind);
        assert_allowed("probe_sockets limits %s", *kind);
    }
    assert_false(was_reached(host));
}

static void the_brokers_loopback_serves_the_run(void)
{
    make_confined(LOOPBACK NO_NAMESPACES);
    as_each_user(probe_own_loopback);
}

static void the_brokers_loopback_serves_a_gate(void)
{
    make_launcher("L", PROBE_POLICY LOOPBACK NO_NAMESPACES);
    become_unprivileged();
    probe_own_loopback();
    probe_own_unix_sockets();
}

static void probe_hosts_loopback(void)
{
    struct listener tcp = listen_on_loopback(SOCK_STREAM), udp = listen_on_loopback(SOCK_DGRAM);
    assert_denied("probe_network tcp %d", tcp.port);
    assert_denied("probe_network detour %d", tcp.port);
    assert_denied("probe_network udp %d", udp.port);
    assert_allowed("probe_sockets race_tcp %d", tcp.port);
    assert_false(was_reached(tcp) || was_reached(udp));
    assert_possible("probe_network tcp %d", tcp.port);
    assert_true(was_reached(tcp));
}

static void the_brokers_loopback_reaches_no_service_of_the_host(void)
{
    make_confined(LOOPBACK NO_NAMESPACES);
    as_each_user(probe_hosts_loopback);
}

/* The broker lets a gate's other calls continue, and this Landlock does not judge TCP. */
static void nor_does_a_gate_that_gets_past_the_broker(void)
{
    make_launcher("L", PROBE_POLICY LOOPBACK NO_NAMESPACES);
    as_each_user(probe_hosts_loopback);
}

static struct job *start_serving(const char *kind, int *port)
{
    struct job *job = START("./L", "probe_sockets", "serve", kind, textf("%d", *port));
    await_output(job, ".\n");
    *port = (int)strtol(job->caught[0].text + strlen("port "), NULL, 10);
    return job;
}

/* A handshake on the loopback is over when connect returns, unless its first packet was dropped. */
static bool is_reached_from_outside(int family, int port)
{
    struct sockaddr_in version_4 = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_in6 version_6 = {AF_INET6, version_4.sin_port, 0, IN6ADDR_LOOPBACK_INIT, 0};
    struct pollfd client = {socket(family, SOCK_STREAM | SOCK_NONBLOCK, 0), POLLOUT, 0};
    if (family == AF_INET)
        (void)connect(client.fd, (struct sockaddr *)&version_4, sizeof version_4);
    else
        (void)connect(client.fd, (struct sockaddr *)&version_6, sizeof version_6);
    poll(&client, 1, 20);
    close(client.fd);
    return client.revents == POLLOUT;
}

static void probe_from_outside(void)
{
    assert_true(is_reached_from_outside(AF_INET, listen_on_loopback(SOCK_STREAM).port));
    for (const char *const *kind = kinds_of_tcp(); *kind; kind++) {
        int port = 0;
        struct job *job = start_serving(*kind, &port);
        assert_false(strcmp(*kind, "ipv6") != 0 && is_reached_from_outside(AF_INET, port));
        assert_false(strcmp(*kind, "ipv4") != 0 && is_reached_from_outside(AF_INET6, port));
        assert_contains(finish_job(job).out, "hears_nobody allowed");
    }
}

static void no_other_process_reaches_the_brokers_loopback(void)
{
    make_confined(LOOPBACK NO_NAMESPACES);
    as_each_user(probe_from_outside);
}

static void two_runs_serve_one_port(void)
{
    int port = 0;
    make_confined(LOOPBACK);
    struct job *first = start_serving("ipv4", &port);
    assert_denied("probe_network tcp %d", port);
    assert_allowed("probe_sockets fixed ipv4 %d", port);
    assert_contains(finish_job(first).out, "hears_nobody allowed");
}

static void a_listed_port_serves_and_no_race_reaches_another(void)
{
    struct listener other = listen_on_loopback(SOCK_STREAM);
    int listed = reserve_port();
    make_confined(textf("[net]\nmode = ports\nconnect = %d\nbind = %d\n", listed, listed));
    assert_allowed("probe_sockets fixed ipv4 %d", listed);
    assert_contains(sh_ok("./L probe_network bind %d", other.port), "EACCES");
    assert_allowed("probe_sockets race_tcp %d %d", other.port, listed);
    assert_false(was_reached(other));
}

/* The hosts on which the broker judges Unix sockets, and those on which it keeps the loopback. */
#define TEST_BELOW_LANDLOCK_9(function)                             \
    TEST_ON(HOST_DEBIAN, function), TEST_ON(HOST_UBUNTU, function), \
        TEST_ON(HOST_DOCKER, function), TEST_ON(HOST_RHEL_9, function)
#define TEST_WITHOUT_NAMESPACES(function) \
    TEST(function), TEST_ON(HOST_UBUNTU, function), TEST_ON(HOST_DOCKER, function)

TESTS(TEST_ON_EVERY_HOST(unix_sockets_work_within_the_run),
      LAUNCH_TEST_ON(HOST_DOCKER, they_work_in_every_net_mode), TEST(they_work_in_every_net_mode),
      TEST_ON(HOST_DEBIAN, they_work_in_every_net_mode),
      TEST_ON(HOST_UBUNTU, they_work_in_every_net_mode),
      TEST_ON(HOST_DOCKER, they_work_with_ports_and_the_newest_landlock_in_a_container),
      TEST_BELOW_LANDLOCK_9(the_peer_sees_the_user_of_the_program),
      TEST_ON(HOST_DEBIAN, a_connect_waits_as_the_kernels_does),
      TEST_ON(HOST_DOCKER, a_connect_waits_as_the_kernels_does),
      TEST_ON(HOST_RHEL_9, a_connect_waits_as_the_kernels_does),
      TEST_ON(HOST_UBUNTU, the_broker_keeps_few_descriptors),
      TEST_ON(HOST_DOCKER, the_broker_keeps_few_descriptors),
      TEST_ON_EVERY_HOST(fs_socket_admits_streams_and_datagrams),
      TEST_BELOW_LANDLOCK_9(no_datagram_is_lost_to_a_slow_receiver_or_to_the_end_of_the_run),
      TEST_ON_EVERY_HOST(others_unix_sockets_are_never_reached),
      TEST_BELOW_LANDLOCK_9(nor_is_one_that_appears_during_the_run),
      TEST_BELOW_LANDLOCK_9(nor_is_one_reached_by_racing_the_broker),
      TEST_BELOW_LANDLOCK_9(an_open_network_works_beside_the_broker),
      TEST_WITHOUT_NAMESPACES(the_brokers_loopback_serves_the_run),
      LAUNCH_TEST_ON(HOST_DOCKER, the_brokers_loopback_serves_a_gate),
      TEST_ON(HOST_UBUNTU, the_brokers_loopback_serves_a_gate),
      TEST_WITHOUT_NAMESPACES(the_brokers_loopback_reaches_no_service_of_the_host),
      TEST_ON(HOST_DEBIAN, nor_does_a_gate_that_gets_past_the_broker),
      TEST_WITHOUT_NAMESPACES(no_other_process_reaches_the_brokers_loopback),
      TEST_ON(HOST_DOCKER, two_runs_serve_one_port),
      TEST_BELOW_LANDLOCK_9(a_listed_port_serves_and_no_race_reaches_another))
