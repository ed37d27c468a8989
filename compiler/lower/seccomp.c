/* Turns the rules in the table of system calls into a program. */
#include "compiler/base/array.h"
#include "compiler/lower/ioctl_types.h"
#include "compiler/lower/lowering.h"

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
    label change = by_host(filter, VERDICT_METADATA), owner = by_host(filter, VERDICT_OWNER_SIGNAL);
    label set_foreground = by_host(filter, VERDICT_SET_FOREGROUND);
    label get_foreground = by_host(filter, VERDICT_GET_FOREGROUND);
    label interface =
        filter->order->net_mode == NET_ALLOW ? allow : by_host(filter, VERDICT_INTERFACE);
    struct filter_case commands[] = {
        /* These type into the terminal, or replace its driver. */
        {TIOCSTI, denied},
        {TIOCLINUX, denied},
        {TIOCSETD, denied},
        /* These choose who gets signals. */
        {TIOCSPGRP, set_foreground},
        {TIOCGPGRP, get_foreground},
        {FIOASYNC, by_host(filter, VERDICT_ASYNC_CONTROL)},
        {FIOSETOWN, owner},
        {SIOCSPGRP, owner},
        /* Only a socket of the Internet answers these. */
        {SIOCGIFBRDADDR, interface},
        {SIOCGIFNETMASK, interface},
        /* These change a file through a descriptor that is open only for reading. */
        {FS_IOC_SETFLAGS, change},
        {FS_IOC_FSSETXATTR, change},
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
    return unless_null(filter, size, by_host(filter, verdict));
}

/* The kernel lets a process move only itself or a child, so a group named after that process is one
 * of the run's. */
static label join_group_rule(struct lowering *filter)
{
    label own = filter_compare(&filter->builder, offset_of_argument(0), filter->allow,
                               by_host(filter, VERDICT_JOIN_GROUP));
    return argument(filter, 1, if_equal(filter, 0, filter->allow, own));
}

static label process_rule(struct lowering *filter, unsigned index)
{
    return argument(filter, index,
                    if_equal(filter, 0, filter->allow, by_host(filter, VERDICT_SCHEDULE)));
}

static label signal_rule(struct lowering *filter, const struct call_rule *row)
{
    label first = by_host(filter, VERDICT_FIRST_SIGNAL), plain = by_host(filter, VERDICT_SIGNAL);
    label group = row->rule == RULE_KILL ? by_host(filter, VERDICT_GROUP_SIGNAL) : plain;
    return argument(filter, 0, if_equal(filter, 0, group, if_equal(filter, 1, first, plain)));
}

static label priority_rule(struct lowering *filter, uint32_t one_process)
{
    label denied = deny(filter, EPERM);
    label one = process_rule(filter, 1);
    return argument(filter, 0, if_equal(filter, one_process, one, denied));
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

static label unless_own_id(struct lowering *filter, unsigned index, uint32_t own,
                           enum verdict verdict, label next)
{
    label other = if_equal(filter, own, next, by_host(filter, verdict));
    return argument(filter, index, if_equal(filter, UINT32_MAX, next, other));
}

static label owner_rule(struct lowering *filter, const struct call_rule *row)
{
    unsigned user = (unsigned)file_naming_from(row->arguments, 0).next;
    label plain = by_host(filter, VERDICT_METADATA);
    label next = unless_own_id(filter, user + 1, OWN_GROUP_MARK, VERDICT_OTHER_GROUP, plain);
    return unless_own_id(filter, user, OWN_USER_MARK, VERDICT_OTHER_USER, next);
}

static label limits_rule(struct lowering *filter)
{
    label first = by_host(filter, VERDICT_BROKER), other = by_host(filter, VERDICT_LIMITS);
    return argument(filter, 0,
                    if_equal(filter, 0, filter->allow, if_equal(filter, 1, first, other)));
}

static label mode_rule(struct lowering *filter, const struct call_rule *row)
{
    label plain = unless_trapped(filter, TRAP_CHANGES, filter->allow);
    return argument(filter, index_in(row, 'm'),
                    if_any(filter, S_ISUID | S_ISGID, deny(filter, EPERM), plain));
}

/* An action whose address ends in 32 zeros is taken for none, and keeps its flags. */
static label handler_rule(struct lowering *filter)
{
    label broker = by_host(filter, VERDICT_BROKER), allow = filter->allow;
    label sets = argument(filter, 1, if_equal(filter, 0, allow, broker));
    label of_child = argument(filter, 0, if_equal(filter, SIGCHLD, sets, allow));
    return if_trapping(filter, TRAP_ANY_OPEN, of_child, allow);
}

static label write_rule(struct lowering *filter, const struct call_rule *row)
{
    if (row->rule >= RULE_SOCKET && row->rule <= RULE_FAST_OPEN)
        return socket_call_rule(filter, row);
    switch (row->rule) {
    case RULE_RING:
    case RULE_OPAQUE:
    case RULE_ABSENT:
        return deny(filter, ENOSYS);
    case RULE_OWNER:
        return owner_rule(filter, row);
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
        return open_rule(filter, row);
    case RULE_PRIVATE_NAME:
        return private_name_rule(filter, row);
    case RULE_LINK:
        return by_host(filter, VERDICT_LINK);
    case RULE_MOVE:
        return by_host(filter, VERDICT_MOVE);
    case RULE_SYSTEM_V:
        return by_host(filter, VERDICT_SYSTEM_V);
    case RULE_DUMPABLE:
        return dumpable_rule(filter);
    case RULE_MODE:
        return mode_rule(filter, row);
    case RULE_PATH:
        return filter->allow;
    case RULE_HANDLER:
        return handler_rule(filter);
    case RULE_LANDLOCK:
        return if_trapping(filter, TRAP_LANDLOCK, deny(filter, ENOSYS), filter->allow);
    case RULE_IOCTL:
        return ioctl_rule(filter);
    case RULE_FCNTL:
        return fcntl_rule(filter);
    case RULE_KILL:
    case RULE_SIGNAL:
        return signal_rule(filter, row);
    case RULE_PIDFD_SIGNAL:
        return by_host(filter, VERDICT_PIDFD_SIGNAL);
    case RULE_PROCESS:
        return process_rule(filter, index_in(row, 'i'));
    case RULE_LIMITS:
        return limits_rule(filter);
    case RULE_PRIORITY:
    case RULE_IO_PRIORITY:
        return priority_rule(filter,
                             row->rule == RULE_PRIORITY ? PRIO_PROCESS : IOPRIO_WHO_PROCESS);
    case RULE_NAMESPACES:
        return new_process_rule(filter, row);
    case RULE_SECCOMP: /* once the launcher is gone, the program's own listener would answer */
        return deny_bits(filter, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, EBUSY);
    default:
        return deny(filter, EPERM);
    }
}

enum { NUMBERS_DISPATCHED = 512 }; /* from here on are the x32 calls, or nothing */

/* Returns the traps that take a call whatever its arguments. Those that change a file's status are
 * left to their verdicts. */
static uint32_t traps_of(const struct call_rule *row)
{
    if (row->rule == RULE_PATH && (row->use == USE_LOOK || row->use == USE_LIST))
        return row->use == USE_LOOK ? TRAP_LOOKS : TRAP_LISTINGS;
    if (row->use == USE_CONFINE) /* the broker must know for whom it may open nothing */
        return TRAP_ANY_OPEN;
    if (row->use == USE_RUN)
        return TRAP_CONTENTS;
    return row->rule != RULE_MODE && row->use >= USE_CREATE && row->use <= USE_SET_LENGTH
               ? TRAP_CHANGES
               : 0;
}

/* Whether the rule finds what it examines in the same arguments of both calls. */
static bool is_judged_alike(const struct call_rule *first, const struct call_rule *second,
                            bool is_hosts)
{
    if (first->rule != second->rule)
        return false;
    if (first->rule == RULE_OWNER)
        return file_naming_from(first->arguments, 0).next ==
               file_naming_from(second->arguments, 0).next;
    if (first->rule == RULE_PRIVATE_NAME || first->rule == RULE_NAMESPACES ||
        (first->rule == RULE_FAST_OPEN && is_hosts && first->use != second->use) ||
        traps_of(first) != traps_of(second))
        return false;
    for (const char *letter = first->use == USE_LOOK ? "f" : "imnos"; *letter; letter++)
        if (index_in(first, *letter) != index_in(second, *letter))
            return false;
    return true;
}

/* Some C libraries make each fstat a call with an empty path. */
static label look_rule(struct lowering *filter, unsigned flags)
{
    label broker = by_host(filter, VERDICT_BROKER);
    label by_path = argument(filter, flags, if_any(filter, AT_EMPTY_PATH, filter->allow, broker));
    return if_trapping(filter, TRAP_LOOKS, by_path, filter->allow);
}

static label rule_label(struct lowering *filter, const struct call_rule *row)
{
    int flags = argument_index(row->arguments, 'f');
    if (filter->order->parts.following && traps_of(row) == TRAP_LOOKS && flags >= 0)
        return look_rule(filter, (unsigned)flags);
    return unless_trapped(filter, traps_of(row), write_rule(filter, row));
}

struct written_rules {
    const struct call_rule *rows[NUMBERS_DISPATCHED];
    label labels[NUMBERS_DISPATCHED];
    size_t count;
};

/* Calls that are judged alike share their instructions. */
static label shared_label(struct lowering *filter, const struct call_rule *row,
                          struct written_rules *written)
{
    for (size_t i = 0; i < written->count; i++)
        if (is_judged_alike(written->rows[i], row, filter->order->net_mode == NET_HOSTS))
            return written->labels[i];
    written->rows[written->count] = row;
    return written->labels[written->count++] = rule_label(filter, row);
}

/* With noexec, only the launch's own execve goes on. It has a key as a fourth argument. */
static label noexec_rule(struct lowering *filter, const struct call_rule *row, label next)
{
    label denied = deny(filter, EACCES);
    bool is_execveat = argument_index(row->arguments, 'd') >= 0;
    return is_execveat ? denied
                       : filter_test_key(&filter->builder, offset_of_argument(3), next, denied);
}

static label native_calls(struct lowering *filter, enum architecture architecture)
{
    label by_number[NUMBERS_DISPATCHED];
    struct written_rules written;
    written.count = 0; /* Clearing the rest would only touch more pages. */
    uint32_t count = filter->order->confined ? first_unknown_call : NUMBERS_DISPATCHED;
    for (uint32_t number = 0; number < count; number++)
        by_number[number] = filter->allow;
    for (const struct call_rule *row = call_rules; row < call_rules + call_rule_count; row++)
        if (row->numbers[architecture] >= 0 && rule_applies(row, filter->order))
            by_number[row->numbers[architecture]] = shared_label(filter, row, &written);
    for (const struct call_rule *row = call_rules; row < call_rules + call_rule_count; row++)
        if (row->use == USE_RUN && filter->order->noexec) {
            label *rule = &by_number[row->numbers[architecture]];
            *rule = noexec_rule(filter, row, *rule);
        }
    return filter_dispatch(&filter->builder, by_number, count, deny(filter, ENOSYS));
}

/* Writes what becomes of the calls of a 32-bit program. */
static label narrow_calls(struct lowering *filter, enum architecture architecture)
{
    enum { EXECVE = 11, I386_EXECVEAT = 358, ARM_EXECVEAT = 387 };
    const struct order *order = filter->order;
    bool is_x86 = architecture == ARCHITECTURE_X86_64;
    if (order->confined || order->net_mode == NET_PORTS)
        return deny(filter, ENOSYS);
    label next = order->net_mode == NET_ALLOW ? filter->allow : narrow_socket_calls(filter, is_x86);
    if (order->noexec) {
        label denied = deny(filter, EACCES);
        next = if_equal(filter, is_x86 ? I386_EXECVEAT : ARM_EXECVEAT, denied, next);
        next = if_equal(filter, EXECVE, denied, next);
    }
    /* Loading an argument first spares the kernel from working out a cache for these calls. */
    return argument(filter, 0,
                    filter_load(&filter->builder, offsetof(struct seccomp_data, nr), next));
}

struct filter lower_filter(const struct order *order, enum architecture architecture,
                           struct instruction storage[FILTER_CAPACITY])
{
    if (!order->confined && order->net_mode == NET_ALLOW && !order->noexec)
        return (struct filter){0};
    struct lowering filter = {
        .builder.storage = storage, .order = order, .architecture = architecture};
    filter.allow = filter_answer(&filter.builder, SECCOMP_RET_ALLOW);
    label narrow = narrow_calls(&filter, architecture);
    label native = native_calls(&filter, architecture);
    uint32_t own = architecture == ARCHITECTURE_X86_64 ? AUDIT_ARCH_X86_64 : AUDIT_ARCH_AARCH64;
    filter_load(&filter.builder, offsetof(struct seccomp_data, arch),
                if_equal(&filter, own, native, narrow));
    return filter_finish(&filter.builder);
}
