/* The rules for making and using sockets. */
#include "compiler/base/array.h"
#include "compiler/lower/lowering.h"

static label socket_type(struct lowering *filter, label next)
{
    return argument(filter, 1, filter_mask(&filter->builder, SOCK_TYPE_MASK, next));
}

/* Landlock's port rules cover plain TCP only, not MPTCP or SCTP. */
static label tcp_only(struct lowering *filter, label denied)
{
    label next = if_equal(filter, IPPROTO_TCP, filter->allow, deny(filter, EPROTONOSUPPORT));
    next = argument(filter, 2, if_equal(filter, 0, filter->allow, next));
    return socket_type(filter, if_equal(filter, SOCK_STREAM, next, denied));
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

static label socket_rule(struct lowering *filter)
{
    const struct order *order = filter->order;
    label local = order->confined ? by_host(filter, VERDICT_UNIX_SOCKET) : filter->allow;
    label internet = order->net_mode == NET_NONE    ? deny(filter, EACCES)
                     : order->net_mode == NET_PORTS ? tcp_only(filter, deny(filter, EACCES))
                                                    : filter->allow;
    label netlink = deny(filter, EPROTONOSUPPORT);
    netlink = argument(filter, 2, if_equal(filter, NETLINK_ROUTE, filter->allow, netlink));
    return by_family(filter, local, internet, netlink);
}

/* One end of a datagram pair can send to any other socket. */
static label socket_pair_rule(struct lowering *filter)
{
    label local = filter->allow, denied = deny(filter, EOPNOTSUPP);
    if (filter->order->confined) {
        local =
            if_equal(filter, SOCK_SEQPACKET, filter->allow, by_host(filter, VERDICT_UNIX_SOCKET));
        local = socket_type(filter, if_equal(filter, SOCK_STREAM, filter->allow, local));
    }
    return argument(filter, 0, if_equal(filter, AF_UNIX, local, denied));
}

label socket_call_rule(struct lowering *filter, const struct call_rule *row)
{
    switch (row->rule) {
    case RULE_SOCKET:
        return socket_rule(filter);
    case RULE_SOCKET_PAIR:
        return socket_pair_rule(filter);
    case RULE_FAST_OPEN:
        return deny_bits(filter, index_in(row, 's'), MSG_FASTOPEN, EOPNOTSUPP);
    case RULE_LISTEN:
        return by_host(filter, VERDICT_LISTEN);
    default:
        return filter->allow;
    }
}

/* A gate runs 32-bit programs, which can make no socket but a Unix one. */
label narrow_calls(struct lowering *filter, enum architecture architecture)
{
    enum { I386_SOCKETCALL = 102, I386_SOCKET = 359, ARM_SOCKET = 281, IO_URING_SETUP = 425 };
    enum {
        I386_SOCKETPAIR = 360,
        ARM_SOCKETPAIR = 288,
        SOCKETCALL_SOCKET = 1,
        SOCKETCALL_PAIR = 8
    };
    label absent = deny(filter, ENOSYS), denied = deny(filter, EACCES), next = filter->allow;
    if (filter->order->confined || filter->order->net_mode == NET_PORTS)
        return absent;
    bool is_x86 = architecture == ARCHITECTURE_X86_64;
    label socket = by_family(filter, filter->allow, denied, deny(filter, EPROTONOSUPPORT));
    if (is_x86) { /* the family is out of sight */
        label multiplexed = if_equal(filter, SOCKETCALL_PAIR, denied, next);
        multiplexed = argument(filter, 0, if_equal(filter, SOCKETCALL_SOCKET, denied, multiplexed));
        next = if_equal(filter, I386_SOCKETCALL, multiplexed, next);
    }
    next = if_equal(filter, is_x86 ? I386_SOCKETPAIR : ARM_SOCKETPAIR, socket, next);
    next = if_equal(filter, is_x86 ? I386_SOCKET : ARM_SOCKET, socket, next);
    next = if_equal(filter, IO_URING_SETUP, absent, next);
    /* Loading an argument first spares the kernel from working out a cache for these calls. */
    return argument(filter, 0,
                    filter_load(&filter->builder, offsetof(struct seccomp_data, nr), next));
}
