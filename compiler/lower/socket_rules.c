/* The rules for making and using sockets. */
#include "compiler/base/array.h"
#include "compiler/lower/lowering.h"

static label socket_type(struct lowering *filter, label next)
{
    return argument(filter, 1, filter_mask(&filter->builder, SOCK_TYPE_MASK, next));
}

/* Landlock's port rules and the broker cover plain TCP only, not MPTCP or SCTP. */
static label if_tcp(struct lowering *filter, label tcp, label other_stream, label other_type)
{
    label next = if_equal(filter, IPPROTO_TCP, tcp, other_stream);
    next = argument(filter, 2, if_equal(filter, 0, tcp, next));
    return socket_type(filter, if_equal(filter, SOCK_STREAM, next, other_type));
}

/* Decides by the family, which is the first argument. */
static label by_family(struct lowering *filter, label local, label internet, label netlink)
{
    struct filter_case families[] = {
        {AF_UNIX, local}, {AF_INET, internet}, {AF_INET6, internet}, {AF_NETLINK, netlink}};
    return argument(
        filter, 0,
        filter_select(&filter->builder, families, COUNT_OF(families), deny(filter, EAFNOSUPPORT)));
}

/* The broker gives the program a stand-in for a UDP socket. The type is loaded already. */
static label if_udp(struct lowering *filter, label other)
{
    label udp = by_host(filter, VERDICT_LOOPBACK_CALL);
    label next = if_equal(filter, 0, udp, if_equal(filter, IPPROTO_UDP, udp, other));
    return if_equal(filter, SOCK_DGRAM, argument(filter, 2, next), other);
}

/* Java lists the network interfaces with a UDP socket that has neither flags nor a protocol. */
static label unless_plain_udp(struct lowering *filter, label other)
{
    enum net_mode mode = filter->order->net_mode;
    if (mode == NET_ALLOW || mode == NET_HOSTS ||
        (mode != NET_LOOPBACK && !filter->order->confined))
        return other;
    label plain = by_host(filter, mode == NET_LOOPBACK ? VERDICT_LOOPBACK_CALL : VERDICT_PLAIN_UDP);
    label next = argument(filter, 2, if_equal(filter, 0, plain, other));
    return argument(filter, 1, if_equal(filter, SOCK_DGRAM, next, other));
}

static label internet_rule(struct lowering *filter)
{
    if (filter->order->net_mode == NET_NONE)
        return deny(filter, EACCES);
    label admitted = by_host(filter, VERDICT_INTERNET_SOCKET);
    if (filter->order->net_mode == NET_ALLOW)
        return admitted;
    if (filter->order->net_mode == NET_PORTS) {
        label other_stream = deny(filter, EPROTONOSUPPORT);
        return if_tcp(filter, admitted, other_stream, deny(filter, EACCES));
    }
    label other = by_host(filter, VERDICT_LOOPBACK_DENIED);
    return if_tcp(filter, admitted, other,
                  filter->order->net_mode == NET_HOSTS ? if_udp(filter, other) : other);
}

/* A datagram socket can send to any other, even if it is one of a pair. */
static label unix_rule(struct lowering *filter, label connected)
{
    label next =
        if_equal(filter, SOCK_SEQPACKET, connected, by_host(filter, VERDICT_UNIX_DATAGRAMS));
    return socket_type(filter, if_equal(filter, SOCK_STREAM, connected, next));
}

static label socket_rule(struct lowering *filter)
{
    label local = filter->allow, routes = filter->allow;
    if (filter->order->confined) {
        local = unix_rule(filter, by_host(filter, VERDICT_UNIX_SOCKET));
        routes = by_host(filter, VERDICT_NETLINK_SOCKET);
    }
    label internet = unless_plain_udp(filter, internet_rule(filter));
    label netlink = deny(filter, EPROTONOSUPPORT);
    netlink = argument(filter, 2, if_equal(filter, NETLINK_ROUTE, routes, netlink));
    return by_family(filter, local, internet, netlink);
}

static label socket_pair_rule(struct lowering *filter)
{
    label denied = deny(filter, EOPNOTSUPP);
    label local = filter->order->confined ? unix_rule(filter, filter->allow) : filter->allow;
    return argument(filter, 0, if_equal(filter, AF_UNIX, local, denied));
}

static struct filter_case level_case(struct lowering *filter, uint32_t level,
                                     struct filter_case *options, size_t count)
{
    /* A stand-in for a UDP socket has no option of IP, and resolvers give up if one fails. */
    bool may_stand_in =
        filter->order->net_mode == NET_HOSTS && (level == IPPROTO_IP || level == IPPROTO_IPV6);
    label others = may_stand_in ? by_host(filter, VERDICT_LOOPBACK_CALL) : filter->allow;
    label next = filter_select(&filter->builder, options, count, others);
    return (struct filter_case){level, argument(filter, 2, next)};
}

/* On the broker's loopback, the options that are denied could send a packet off the host or break
 * a socket's seal. Those that are ignored carry the seal, and mean nothing on a loopback. */
static label socket_option_rule(struct lowering *filter)
{
    label denied = by_host(filter, VERDICT_LOOPBACK_DENIED);
    label ignored = by_host(filter, VERDICT_LOOPBACK_IGNORED);
    struct filter_case general[] = {{SO_REUSEPORT, by_host(filter, VERDICT_LOOPBACK_CALL)},
                                    {SO_BINDTODEVICE, denied},
                                    {SO_BINDTOIFINDEX, denied}};
    struct filter_case version_4[] = {{IP_OPTIONS, denied}, {IP_TTL, ignored}};
    struct filter_case version_6[] = {{IPV6_ADDRFORM, denied},
                                      {IPV6_2292PKTOPTIONS, denied},
                                      {IPV6_RTHDR, denied},
                                      {IPV6_UNICAST_HOPS, ignored},
                                      {IPV6_TCLASS, ignored}};
    struct filter_case tcp[] = {
        {TCP_FASTOPEN_CONNECT, denied}, {TCP_MD5SIG, denied}, {TCP_MD5SIG_EXT, denied}};
    struct filter_case levels[4];
    levels[0] = level_case(filter, SOL_SOCKET, general, COUNT_OF(general));
    levels[1] = level_case(filter, IPPROTO_IP, version_4, COUNT_OF(version_4));
    levels[2] = level_case(filter, IPPROTO_IPV6, version_6, COUNT_OF(version_6));
    levels[3] = level_case(filter, IPPROTO_TCP, tcp, COUNT_OF(tcp));
    return argument(filter, 1,
                    filter_select(&filter->builder, levels, COUNT_OF(levels), filter->allow));
}

/* For sendto and recvfrom, which have no address when they are made as send and recv. */
static label if_addressed(struct lowering *filter)
{
    enum { ADDRESS = 4 };
    return unless_null(filter, ADDRESS, by_host(filter, VERDICT_LOOPBACK_CALL));
}

static label sending_rule(struct lowering *filter, const struct call_rule *row)
{
    bool may_stand_in = filter->order->net_mode == NET_HOSTS && row->use == USE_SEND_TO;
    label next = may_stand_in ? if_addressed(filter) : filter->allow;
    return argument(filter, index_in(row, 's'),
                    if_any(filter, MSG_FASTOPEN, deny(filter, EOPNOTSUPP), next));
}

/* Whoever expects descriptors is not reading from UDP. */
static label message_sender_rule(struct lowering *filter)
{
    label broker = by_host(filter, VERDICT_LOOPBACK_CALL);
    return argument(filter, 2, if_any(filter, MSG_CMSG_CLOEXEC, filter->allow, broker));
}

label socket_call_rule(struct lowering *filter, const struct call_rule *row)
{
    switch (row->rule) {
    case RULE_SOCKET:
        return socket_rule(filter);
    case RULE_SOCKET_PAIR:
        return socket_pair_rule(filter);
    case RULE_FAST_OPEN:
        return sending_rule(filter, row);
    case RULE_SENDER:
        return if_addressed(filter);
    case RULE_SENDER_OF_MESSAGE:
        return message_sender_rule(filter);
    case RULE_CONNECT:
        return by_host(filter, VERDICT_CONNECT);
    case RULE_BIND:
        return by_host(filter, VERDICT_BIND);
    case RULE_LISTEN:
        return by_host(filter, VERDICT_LISTEN);
    case RULE_SOCKET_NAME:
    case RULE_PEER_NAME:
        return by_host(filter, VERDICT_LOOPBACK_CALL);
    default:
        return socket_option_rule(filter);
    }
}

/* A gate runs 32-bit programs, which can make no socket but a Unix one. */
label narrow_socket_calls(struct lowering *filter, bool is_x86)
{
    enum { I386_SOCKETCALL = 102, I386_SOCKET = 359, ARM_SOCKET = 281, IO_URING_SETUP = 425 };
    enum {
        I386_SOCKETPAIR = 360,
        ARM_SOCKETPAIR = 288,
        SOCKETCALL_SOCKET = 1,
        SOCKETCALL_PAIR = 8
    };
    label absent = deny(filter, ENOSYS), denied = deny(filter, EACCES), next = filter->allow;
    label socket = by_family(filter, filter->allow, denied, deny(filter, EPROTONOSUPPORT));
    if (is_x86) { /* the family is out of sight */
        label multiplexed = if_equal(filter, SOCKETCALL_PAIR, denied, next);
        multiplexed = argument(filter, 0, if_equal(filter, SOCKETCALL_SOCKET, denied, multiplexed));
        next = if_equal(filter, I386_SOCKETCALL, multiplexed, next);
    }
    next = if_equal(filter, is_x86 ? I386_SOCKETPAIR : ARM_SOCKETPAIR, socket, next);
    next = if_equal(filter, is_x86 ? I386_SOCKET : ARM_SOCKET, socket, next);
    return if_equal(filter, IO_URING_SETUP, absent, next);
}
