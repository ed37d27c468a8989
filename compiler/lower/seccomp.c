/* Turns the rules in the table of system calls into a program. */
#include "compiler/base/array.h"
#include "compiler/lower/call_rules.h"
#include "compiler/lower/filter_builder.h"
#include "compiler/lower/ioctl_types.h"
#include "runtime/linux/sys/kernel.h"
#include "runtime/linux/sys/verdict.h"

#define NEW_NAMESPACES                                                                            \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | \
     CLONE_NEWNET | CLONE_NEWTIME)

struct lowering {
    struct filter_builder builder;
    const struct order *order;
    label allow;
};

/* Each error is one that the kernel itself may give, and that programs therefore get past: ENOSYS
 * for a call that it lacks, EAFNOSUPPORT and EPROTONOSUPPORT for a socket, ENOTTY for an ioctl, and
 * EPERM for what takes a privilege. Only what a policy could allow gives EACCES. */
static label deny(struct lowering *filter, uint32_t error)
{
    return filter_answer(&filter->builder, SECCOMP_RET_ERRNO | error);
}

static label by_host(struct lowering *filter, enum verdict verdict)
{
    return filter_answer(&filter->builder, VERDICT_MARK | verdict);
}

static size_t offset_of_argument(unsigned index)
{
    return offsetof(struct seccomp_data, args) + 8 * (size_t)index;
}

/* Loads the low half, which is all that the kernel reads of any argument here but a size. */
static label argument(struct lowering *filter, unsigned index, label next)
{
    return filter_load(&filter->builder, offset_of_argument(index), next);
}

static label if_equal(struct lowering *filter, uint32_t value, label then, label otherwise)
{
    return filter_branch(&filter->builder, BPF_JEQ, value, then, otherwise);
}

static label if_any(struct lowering *filter, uint32_t bits, label then, label otherwise)
{
    return filter_branch(&filter->builder, BPF_JSET, bits, then, otherwise);
}

static label deny_bits(struct lowering *filter, unsigned index, uint32_t bits, uint32_t error)
{
    return argument(filter, index, if_any(filter, bits, deny(filter, error), filter->allow));
}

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
    if (!order->confined || order->net_mode != NET_NONE)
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

/* Access mode 3 asks for neither reading nor writing, so Landlock would let it open anything. */
static label open_rule(struct lowering *filter, unsigned flags)
{
    label denied = deny(filter, EACCES), truncating = by_host(filter, VERDICT_TRUNCATING_READ);
    label reading =
        if_any(filter, O_RDWR, filter->allow, if_any(filter, O_TRUNC, truncating, filter->allow));
    label writing = if_any(filter, O_RDWR, denied, filter->allow);
    label access = argument(filter, flags, if_any(filter, O_WRONLY, writing, reading));
    label mode =
        argument(filter, flags + 1, if_any(filter, S_ISUID | S_ISGID, deny(filter, EPERM), access));
    return argument(filter, flags, if_any(filter, O_CREAT | TMPFILE_BIT, mode, access));
}

static label ioctl_type_rule(struct lowering *filter)
{
    struct ioctl_types types = ioctl_types_for(filter->order);
    label absent = deny(filter, ENOTTY);
    struct filter_case cases[MOST_IOCTL_TYPES];
    for (size_t i = 0; i < types.count; i++)
        cases[i] = (struct filter_case){(uint32_t)types.listed[i] << 8,
                                        types.listed_are_allowed ? filter->allow : absent};
    return filter_mask(&filter->builder, 0xff00,
                       filter_select(&filter->builder, cases, types.count,
                                     types.listed_are_allowed ? absent : filter->allow));
}

/* Hanging a terminal up, stealing it and redirecting the console are not listed, since they take
 * capabilities that no confined program has. */
static label ioctl_rule(struct lowering *filter)
{
    label denied = deny(filter, EPERM), allow = filter->allow;
    label broker = by_host(filter, VERDICT_BROKER), owner = by_host(filter, VERDICT_OWNER_SIGNAL);
    label set_foreground = by_host(filter, VERDICT_SET_FOREGROUND);
    label get_foreground = by_host(filter, VERDICT_GET_FOREGROUND);
    struct filter_case commands[] = {
        /* These type into the terminal, or replace its driver. */
        {TIOCSTI, denied},
        {TIOCLINUX, denied},
        {TIOCSETD, denied},
        /* These choose who gets signals. */
        {TIOCSPGRP, set_foreground},
        {TIOCGPGRP, get_foreground},
        {FIOASYNC, owner},
        {FIOSETOWN, owner},
        {SIOCSPGRP, owner},
        /* These change a file through a descriptor that is open only for reading. */
        {FS_IOC_SETFLAGS, broker},
        {FS_IOC_FSSETXATTR, broker},
        /* These only ask about a file, or need it open for writing. */
        {FS_IOC_GETFLAGS, allow},
        {FS_IOC_FSGETXATTR, allow},
        {FS_IOC_GETVERSION, allow},
        {FS_IOC_FIEMAP, allow},
        {FIGETBSZ, allow},
        {FICLONE, allow},
        {FICLONERANGE, allow}};
    return argument(
        filter, 1,
        filter_select(&filter->builder, commands, COUNT_OF(commands), ioctl_type_rule(filter)));
}

/* With no buffer the call only gives a length, which tells no more than stat does. */
static label attribute_rule(struct lowering *filter, unsigned size, enum verdict verdict)
{
    label guarded = by_host(filter, verdict);
    label high_half = filter_load(&filter->builder, offset_of_argument(size) + 4,
                                  if_equal(filter, 0, filter->allow, guarded));
    return argument(filter, size, if_equal(filter, 0, high_half, guarded));
}

/* The kernel lets a process move only itself or a child, so a group named after that process is one
 * of the run's. */
static label join_group_rule(struct lowering *filter)
{
    label own = filter_compare(&filter->builder, offset_of_argument(0), filter->allow,
                               by_host(filter, VERDICT_JOIN_GROUP));
    return argument(filter, 1, if_equal(filter, 0, filter->allow, own));
}

/* On a terminal, O_ASYNC alone makes the foreground group the owner. */
static label fcntl_rule(struct lowering *filter)
{
    label owner = by_host(filter, VERDICT_OWNER_SIGNAL);
    label next = argument(filter, 2, if_any(filter, O_ASYNC, owner, filter->allow));
    next = if_equal(filter, F_SETOWN_EX, owner, if_equal(filter, F_SETFL, next, filter->allow));
    return argument(filter, 1, if_equal(filter, F_SETOWN, owner, next));
}

static label process_rule(struct lowering *filter, unsigned index)
{
    return argument(filter, index,
                    if_equal(filter, 0, filter->allow, by_host(filter, VERDICT_BROKER)));
}

static label priority_rule(struct lowering *filter, uint32_t one_process)
{
    label denied = deny(filter, EPERM);
    return argument(filter, 0, if_equal(filter, one_process, process_rule(filter, 1), denied));
}

static unsigned index_in(const struct call_rule *row, char letter)
{
    return (unsigned)argument_index(row->arguments, letter);
}

/* A set-uid or set-gid mode is never let through unseen, even where the policy does without. */
static label metadata_rule(struct lowering *filter, const struct call_rule *row)
{
    label plain = by_host(filter, VERDICT_METADATA);
    if (row->use != USE_SET_MODE)
        return plain;
    return argument(filter, index_in(row, 'm'),
                    if_any(filter, S_ISUID | S_ISGID, by_host(filter, VERDICT_BROKER), plain));
}

static label write_rule(struct lowering *filter, const struct call_rule *row)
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
    case RULE_RING:
    case RULE_OPAQUE:
    case RULE_ABSENT:
        return deny(filter, ENOSYS);
    case RULE_METADATA:
        return metadata_rule(filter, row);
    case RULE_GET_ATTRIBUTE:
        return attribute_rule(filter, index_in(row, 'n'), VERDICT_GET_ATTRIBUTE);
    case RULE_LIST_ATTRIBUTES:
        return attribute_rule(filter, index_in(row, 'n'), VERDICT_LIST_ATTRIBUTES);
    case RULE_JOIN_GROUP:
        return join_group_rule(filter);
    case RULE_TRUNCATE:
        return by_host(filter, VERDICT_TRUNCATE);
    case RULE_OPEN:
        return open_rule(filter, index_in(row, 'o'));
    case RULE_MODE:
        return deny_bits(filter, index_in(row, 'm'), S_ISUID | S_ISGID, EPERM);
    case RULE_IOCTL:
        return ioctl_rule(filter);
    case RULE_FCNTL:
        return fcntl_rule(filter);
    case RULE_SIGNAL:
        return by_host(filter, VERDICT_SIGNAL);
    case RULE_PIDFD_SIGNAL:
        return by_host(filter, VERDICT_PIDFD_SIGNAL);
    case RULE_PROCESS:
        return process_rule(filter, index_in(row, 'i'));
    case RULE_PRIORITY:
    case RULE_IO_PRIORITY:
        return priority_rule(filter,
                             row->rule == RULE_PRIORITY ? PRIO_PROCESS : IOPRIO_WHO_PROCESS);
    case RULE_NAMESPACES:
        return deny_bits(filter, 0, NEW_NAMESPACES, EPERM);
    case RULE_SECCOMP: /* once the launcher is gone, the program's own listener would answer */
        return deny_bits(filter, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, EBUSY);
    default:
        return deny(filter, EPERM);
    }
}

enum { NUMBERS_DISPATCHED = 512 }; /* from here on are the x32 calls, or nothing */

/* Whether the rule finds what it examines in the same arguments of both calls. */
static bool is_judged_alike(const struct call_rule *first, const struct call_rule *second)
{
    for (const char *letter = "imnos"; *letter; letter++)
        if (index_in(first, *letter) != index_in(second, *letter))
            return false;
    return first->rule == second->rule;
}

/* Calls that are judged alike share their instructions. */
static label rule_label(struct lowering *filter, const struct call_rule *row, const label *by_row)
{
    for (const struct call_rule *earlier = call_rules; earlier < row; earlier++)
        if (by_row[earlier - call_rules] && is_judged_alike(earlier, row))
            return by_row[earlier - call_rules];
    return write_rule(filter, row);
}

static label native_calls(struct lowering *filter, enum architecture architecture)
{
    label by_number[NUMBERS_DISPATCHED], by_row[NUMBERS_DISPATCHED] = {0};
    uint32_t count = filter->order->confined ? first_unknown_call : NUMBERS_DISPATCHED;
    for (uint32_t number = 0; number < count; number++)
        by_number[number] = filter->allow;
    for (const struct call_rule *row = call_rules; row < call_rules + call_rule_count; row++) {
        if (row->numbers[architecture] < 0 || !rule_applies(row, filter->order))
            continue;
        by_row[row - call_rules] = rule_label(filter, row, by_row);
        by_number[row->numbers[architecture]] = by_row[row - call_rules];
    }
    return filter_dispatch(&filter->builder, by_number, count, deny(filter, ENOSYS));
}

/* A gate runs 32-bit programs, which can make no socket but a Unix one. */
static label narrow_calls(struct lowering *filter, enum architecture architecture)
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

struct filter lower_filter(const struct order *order, enum architecture architecture,
                           struct instruction storage[FILTER_CAPACITY])
{
    if (!order->confined && order->net_mode == NET_ALLOW)
        return (struct filter){0};
    struct lowering filter = {.builder.storage = storage, .order = order};
    filter.allow = filter_answer(&filter.builder, SECCOMP_RET_ALLOW);
    label narrow = narrow_calls(&filter, architecture);
    label native = native_calls(&filter, architecture);
    uint32_t own = architecture == ARCHITECTURE_X86_64 ? AUDIT_ARCH_X86_64 : AUDIT_ARCH_AARCH64;
    filter_load(&filter.builder, offsetof(struct seccomp_data, arch),
                if_equal(&filter, own, native, narrow));
    return filter_finish(&filter.builder);
}
