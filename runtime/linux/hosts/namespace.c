/* net.mode = hosts where there is no broker. The run's network namespace has no way out: every
 * address is local, and the relay gets the sockets that listen there. Those would take a port that
 * a server of the run may want, so for such a port they lie in a second namespace. */
#include "runtime/linux/hosts/hosts.h"
#include "runtime/linux/protocols/dns.h"

enum { LOWEST_ORDINARY_PORT = 1024 };

/* For each port: where the program may connect to it. */
enum { AT_ANY_ADDRESS = 1, AT_LOOPBACK = 2 };
static struct {
    const struct order *order;
    uint8_t *uses;
    uint16_t highest;
    bool has_ordinary_port;
} listed_ports;

static bool is_at_loopback(const struct host_rule *rule)
{
    struct ip_address version_4 = loopback_address(true), version_6 = loopback_address(false);
    return rule_admits_address(rule, &version_4, ANY_PORT) ||
           rule_admits_address(rule, &version_6, ANY_PORT) ||
           (rule->kind == HOST_ADDRESSES && scope_of_address(&rule->address) == SCOPE_LOOPBACK);
}

static void note_ports_of_name(const char *name, const struct ip_address *address)
{
    struct host_rule rule;
    if (scope_of_address(address) != SCOPE_LOOPBACK)
        return;
    FOR_EACH (line, listed_ports.order->hosts)
        if (read_host_rule(line, &rule) && rule_admits_name(&rule, name, ANY_PORT))
            listed_ports.uses[rule.port] |= AT_LOOPBACK;
}

static void survey_ports(const struct order *order)
{
    struct host_rule rule;
    listed_ports.order = order;
    listed_ports.uses = allocate(UINT16_MAX + 1);
    listed_ports.highest = DNS_PORT;
    listed_ports.uses[DNS_PORT] = AT_ANY_ADDRESS | AT_LOOPBACK;
    FOR_EACH (line, order->hosts) {
        if (!read_host_rule(line, &rule))
            continue;
        listed_ports.uses[rule.port] |= AT_ANY_ADDRESS | (is_at_loopback(&rule) ? AT_LOOPBACK : 0);
        if (rule.port > listed_ports.highest)
            listed_ports.highest = rule.port;
        listed_ports.has_ordinary_port |=
            rule.port >= LOWEST_ORDINARY_PORT && !is_at_loopback(&rule);
    }
}

/* A socket of IPv6 takes both families. A reply may then come from any address. */
static int64_t open_port(int family, int type, uint16_t port)
{
    struct socket_address name = socket_address_as(family, &(struct ip_address){0}, port);
    int64_t socket = must(SYS(socket, family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), SURROUNDING);
    set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, false);
    set_socket_option(socket, IPPROTO_IP, IP_FREEBIND, true);
    if (type == SOCK_STREAM)
        suit_relay(socket);
    else if (family == AF_INET6)
        set_socket_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, true);
    else
        set_socket_option(socket, IPPROTO_IP, IP_PKTINFO, true);
    must(SYS(bind, socket, &name, name.size), SURROUNDING);
    if (type == SOCK_STREAM)
        must(SYS(listen, socket, INT16_MAX), SURROUNDING);
    return socket;
}

/* The kernel answers a SYN to a closed port with a reset that has the sequence number 0. A filter
 * of IPv4 sees that header first. Without this socket such a denial would only go unnamed. */
static void report_closed_ports(int family)
{
    enum { SEQUENCE = 4, TCP_FLAGS = 13, RESET_AND_ACK = 0x14, HEADERS = 80 };
    uint32_t start = family == AF_INET ? 20 : 0;
    const struct instruction program[] = {{BPF_LD | BPF_B | BPF_ABS, 0, 0, start + TCP_FLAGS},
                                          {BPF_JMP | BPF_JEQ, 0, 3, RESET_AND_ACK},
                                          {BPF_LD | BPF_ABS, 0, 0, start + SEQUENCE},
                                          {BPF_JMP | BPF_JEQ, 0, 1, 0},
                                          {BPF_RET, 0, 0, HEADERS},
                                          {BPF_RET, 0, 0, 0}};
    struct sock_fprog filter = {sizeof program / sizeof *program, program};
    int64_t socket = SYS(socket, family, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_TCP);
    if (SYS(setsockopt, socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) == 0)
        keep_for_relay(WATCH_REFUSALS, socket);
    else
        os_close(socket);
}

static void serve_namespace(int family, int use)
{
    keep_for_relay(SERVE_DATAGRAMS, open_port(family, SOCK_DGRAM, DNS_PORT));
    for (uint32_t port = 1; port <= listed_ports.highest; port++)
        if (listed_ports.uses[port] & use)
            keep_for_relay(SERVE_LISTENER, open_port(family, SOCK_STREAM, (uint16_t)port));
}

void surround_namespace(const struct run *run)
{
    survey_ports(run->plan->order);
    struct wiring wiring = wire_namespace(listed_ports.has_ordinary_port);
    serve_namespace(wiring.family, AT_ANY_ADDRESS);
    if (wiring.outer) {
        return_to_program(&wiring);
        read_hosts_file(note_ports_of_name);
        serve_namespace(wiring.family, AT_LOOPBACK);
    }
    report_closed_ports(AF_INET);
    if (wiring.family == AF_INET6)
        report_closed_ports(AF_INET6);
}
