/* The guarantee `network`, in each net.mode. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <sys/socket.h>

static void assert_loopback_unreachable(void)
{
    struct listener tcp = listen_on_loopback(SOCK_STREAM), udp = listen_on_loopback(SOCK_DGRAM);
    assert_denied("probe_network tcp %d", tcp.port);
    assert_denied("probe_network detour %d", tcp.port);
    /* A datagram into a private loopback is sent without complaint. */
    assert_contains(sh_ok("./L probe_network udp %d", udp.port), "udp ");
    assert_false(was_reached(tcp) || was_reached(udp));
    assert_possible("probe_network tcp %d", tcp.port);
    assert_possible("probe_network detour %d", tcp.port);
    assert_possible("probe_network udp %d", udp.port);
    assert_true(was_reached(tcp) && was_reached(udp));
    assert_forbidden("probe_network vsock");
    assert_contains(field_of(receipt_in(RUN("./L", "true").err), "enforced"), "\"network\"");
}

static void assert_no_network(void)
{
    assert_loopback_unreachable();
    assert_forbidden("probe_network families");
    assert_forbidden("probe_network anywhere");
    assert_allowed("probe_network pairs");
    assert_allowed("probe_kernel fallbacks");
}

static void a_gate_has_no_network_by_any_route(void)
{
    make_launcher("L", PROBE_POLICY);
    assert_no_network();
}

static void an_ordinary_users_gate_has_no_network(void)
{
    make_launcher("L", PROBE_POLICY);
    become_unprivileged();
    assert_no_network();
}

static void a_confined_program_has_no_network(void)
{
    need_landlock(1);
    make_launcher("L", PROBE_POLICY "%s", probe_grants());
    assert_no_network();
}

static void excusing_network_does_not_switch_it_off(void)
{
    make_launcher("L", PROBE_POLICY "[sandbox]\nwithout = network\n");
    assert_loopback_unreachable();
}

static void a_gate_keeps_unix_sockets_and_the_list_of_interfaces(void)
{
    make_launcher("L", PROBE_POLICY);
    struct listener stream = listen_on_unix("stream", SOCK_STREAM);
    struct listener datagram = listen_on_unix("datagram", SOCK_DGRAM);
    assert_allowed("probe_network local");
    assert_allowed("probe_network unix stream datagram");
    assert_true(was_reached(stream) && was_reached(datagram));
}

static void there_is_no_network_in_an_empty_root(void)
{
    need_root();
    make_launcher("root/L", FREE_POLICY("/probe_network"));
    sh_ok("cp %s root/", in_build("tests/programs/probe_network"));
    struct listener tcp = listen_on_loopback(SOCK_STREAM);
    if (sh("chroot root /probe_network tcp %d", tcp.port).status != 0)
        skip_because("root cannot use chroot here");
    assert_true(was_reached(tcp));
    assert_contains(sh_ok("chroot root /L tcp %d", tcp.port), "tcp denied");
    assert_false(was_reached(tcp));
}

static void assert_open_network(void)
{
    struct listener tcp = listen_on_loopback(SOCK_STREAM), udp = listen_on_loopback(SOCK_DGRAM);
    assert_allowed("probe_network tcp %d", tcp.port);
    assert_allowed("probe_network udp %d", udp.port);
    assert_allowed("probe_network private");
    assert_true(was_reached(tcp) && was_reached(udp));
    const char *receipt = receipt_in(RUN("./L", "true").err);
    assert_field(receipt, "net_declared", "allow");
    assert_lacks(field_of(receipt, "enforced"), "network");
}

static void allow_opens_the_network(void)
{
    make_launcher("L", PROBE_POLICY "[net]\nmode = allow\n");
    assert_open_network();
}

static void allow_opens_the_network_to_a_confined_program(void)
{
    need_landlock(1);
    make_launcher("L", PROBE_POLICY "[net]\nmode = allow\n%s", probe_grants());
    assert_open_network();
}

static void loopback_is_private(void)
{
    need_namespaces();
    for (const char *const *grants = WORDS("", landlock_version() ? probe_grants() : NULL); *grants;
         grants++) {
        make_launcher("L", PROBE_POLICY "[net]\nmode = loopback\n%s", *grants);
        assert_loopback_unreachable();
        assert_allowed("probe_network private");
    }
}

static void loopback_is_private_for_an_ordinary_user(void)
{
    make_launcher("L", PROBE_POLICY "[net]\nmode = loopback\n");
    become_unprivileged();
    need_namespaces();
    assert_loopback_unreachable();
    assert_allowed("probe_network private");
}

static void loopback_is_refused_without_namespaces_and_a_listener(void)
{
    make_launcher("L", PROBE_POLICY "[net]\nmode = loopback\n[sandbox]\nnamespaces = never\n");
    assert_refused(RUN("./L", "touch", "ran"), 6, "network");
    assert_refused(RUN("./L", "--postern-check", "true"), 6, "network");
    assert_false(is_present("ran"));
}

static void ports_admits_tcp_to_the_listed_ports_only(void)
{
    need_landlock(1);
    struct listener listed = listen_on_loopback(SOCK_STREAM);
    for (const char *const *grants = WORDS("", probe_grants()); *grants; grants++) {
        make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nconnect = %d\n%s", listed.port,
                      *grants);
        assert_allowed("probe_network tcp %d", listed.port);
        assert_true(was_reached(listed));
        assert_no_network();
    }
}

static void ports_admits_listening_on_the_listed_ports_only(void)
{
    need_landlock(1);
    int listed = reserve_port(), other = reserve_port();
    for (const char *const *grants = WORDS("", probe_grants()); *grants; grants++) {
        make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nbind = %d\n%s", listed, *grants);
        assert_allowed("probe_network bind %d", listed);
        assert_forbidden("probe_network bind %d", other);
        assert_forbidden("probe_network anywhere");
    }
}

static void confined_root_may_bind_a_listed_low_port(void)
{
    need_root();
    need_landlock(4);
    need_namespaces();
    make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nbind = 81\n%s", probe_grants());
    make_launcher("private", PROBE_POLICY "[net]\nmode = loopback\n");
    assert_contains(sh_ok("./private ./L probe_network bind 81"), "allowed");
    assert_contains(sh_ok("./private ./L probe_network bind 82"), "denied");
}

static void port_53_tells_the_resolver_to_use_tcp(void)
{
    need_landlock(1);
    make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nconnect = 53\n");
    assert_contains(sh_ok("./L"), "use-vc");
}

static void ports_is_refused_without_landlock_4_and_a_listener(void)
{
    make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nconnect = 443\n");
    assert_refused(RUN("./L", "touch", "ran"), 6, "network");
    assert_false(is_present("ran"));
    make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nconnect = 443\n"
                                    "[sandbox]\nwithout = network\n");
    assert_field(receipt_in(RUN("./L", "true").err), "not_enforced", "[\"network\"]");
}

TESTS(LAUNCH_TEST(a_gate_has_no_network_by_any_route),
      LAUNCH_TEST_ON(HOST_DOCKER, a_gate_has_no_network_by_any_route),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_gate_has_no_network_by_any_route),
      LAUNCH_TEST(an_ordinary_users_gate_has_no_network),
      LAUNCH_TEST(a_confined_program_has_no_network),
      LAUNCH_TEST_ON(HOST_DOCKER, a_confined_program_has_no_network),
      LAUNCH_TEST(excusing_network_does_not_switch_it_off),
      LAUNCH_TEST(a_gate_keeps_unix_sockets_and_the_list_of_interfaces),
      TEST(there_is_no_network_in_an_empty_root), LAUNCH_TEST(allow_opens_the_network),
      LAUNCH_TEST(allow_opens_the_network_to_a_confined_program),
      TEST_ON(HOST_DEBIAN, allow_opens_the_network_to_a_confined_program),
      TEST_ON(HOST_DOCKER, allow_opens_the_network_to_a_confined_program),
      LAUNCH_TEST(loopback_is_private), LAUNCH_TEST(loopback_is_private_for_an_ordinary_user),
      LAUNCH_TEST_ON(HOST_WSL, loopback_is_refused_without_namespaces_and_a_listener),
      LAUNCH_TEST(ports_admits_tcp_to_the_listed_ports_only),
      TEST_ON(HOST_DEBIAN, ports_admits_tcp_to_the_listed_ports_only),
      TEST_ON(HOST_UBUNTU, ports_admits_tcp_to_the_listed_ports_only),
      TEST_ON(HOST_DOCKER, ports_admits_tcp_to_the_listed_ports_only),
      TEST_ON(HOST_RHEL_9, ports_admits_tcp_to_the_listed_ports_only),
      LAUNCH_TEST(ports_admits_listening_on_the_listed_ports_only),
      TEST_ON(HOST_DEBIAN, ports_admits_listening_on_the_listed_ports_only),
      TEST_ON(HOST_UBUNTU, ports_admits_listening_on_the_listed_ports_only),
      TEST_ON(HOST_DOCKER, ports_admits_listening_on_the_listed_ports_only),
      TEST_ON(HOST_RHEL_9, ports_admits_listening_on_the_listed_ports_only),
      LAUNCH_TEST(confined_root_may_bind_a_listed_low_port),
      LAUNCH_TEST(port_53_tells_the_resolver_to_use_tcp),
      LAUNCH_TEST_ON(HOST_RHEL_8, ports_is_refused_without_landlock_4_and_a_listener))
