/* net.mode = hosts where there is no broker. Every address is made local to the run's network
 * namespace, which has no way out, and the relay gets the sockets that listen there. */
#include "runtime/linux/host/netlink.h"
#include "runtime/linux/hosts/hosts.h"
#include "runtime/linux/protocols/dns.h"

#define SURROUNDING "lead the network namespace to the relay"

/* glibc resolves a family only if the host has an address of it that is not the loopback's. */
static int64_t claim_addresses(int64_t netlink, bool is_version_4)
{
    uint32_t interface = LOOPBACK_INTERFACE;
    struct ip_address own = made_up_address(0, is_version_4);
    struct netlink_message message = route_message(RTM_NEWADDR, NLM_F_ACK | NLM_F_CREATE, &own);
    message.address.ifa_prefixlen = is_version_4 ? 32 : ADDRESS_BITS;
    message.address.ifa_flags = IFA_F_NODAD;
    message.address.ifa_index = interface;
    add_address_attribute(&message, IFA_LOCAL, &own);
    TRY_CALL(exchange_netlink(netlink, &message));
    message = route_message(RTM_NEWROUTE, NLM_F_ACK | NLM_F_CREATE, &own);
    message.route.rtm_table = RT_TABLE_LOCAL;
    message.route.rtm_scope = RT_SCOPE_HOST;
    message.route.rtm_type = RTN_LOCAL;
    add_attribute(&message, RTA_OIF, &interface, sizeof interface);
    return exchange_netlink(netlink, &message);
}

static void give_to_relay(enum request_kind kind, int64_t socket)
{
    must(tell_relay(&(struct relay_request){.kind = kind}, socket), SURROUNDING);
    os_close(socket);
}

/* A socket of IPv6 takes both families. A reply may then come from any address. */
static int64_t open_port(int family, int type, uint16_t port)
{
    struct socket_address name = socket_address_as(family, &(struct ip_address){0}, port);
    int64_t socket = must(SYS(socket, family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), SURROUNDING);
    set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, false);
    set_socket_option(socket, IPPROTO_IP, IP_FREEBIND, true);
    set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
    if (type == SOCK_DGRAM && family == AF_INET6)
        set_socket_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, true);
    else if (type == SOCK_DGRAM)
        set_socket_option(socket, IPPROTO_IP, IP_PKTINFO, true);
    must(SYS(bind, socket, &name, name.size), SURROUNDING);
    if (type == SOCK_STREAM)
        must(SYS(listen, socket, INT16_MAX), SURROUNDING);
    return socket;
}

static void listen_on_listed_ports(const struct order *order, int family)
{
    uint8_t *is_open = allocate((UINT16_MAX + 1) / 8);
    give_to_relay(SERVE_LISTENER, open_port(family, SOCK_STREAM, DNS_PORT));
    FOR_EACH (line, order->hosts) {
        struct host_rule rule;
        if (!read_host_rule(line, &rule) || rule.port == DNS_PORT ||
            is_open[rule.port / 8] >> rule.port % 8 & 1)
            continue;
        is_open[rule.port / 8] |= (uint8_t)(1 << rule.port % 8);
        give_to_relay(SERVE_LISTENER, open_port(family, SOCK_STREAM, rule.port));
    }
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
        give_to_relay(WATCH_REFUSALS, socket);
    else
        os_close(socket);
}

void surround_namespace(const struct run *run)
{
    int64_t netlink = must(open_netlink(), SURROUNDING);
    must(claim_addresses(netlink, true), SURROUNDING);
    int family = claim_addresses(netlink, false) == 0 ? AF_INET6 : AF_INET;
    os_close(netlink);
    give_to_relay(SERVE_DATAGRAMS, open_port(family, SOCK_DGRAM, DNS_PORT));
    listen_on_listed_ports(run->plan->order, family);
    report_closed_ports(AF_INET);
    if (family == AF_INET6)
        report_closed_ports(AF_INET6);
}
