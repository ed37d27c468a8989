/* What the files that turn rules into a seccomp program share. */
#ifndef POSTERN_LOWERING_H
#define POSTERN_LOWERING_H

#include "compiler/lower/call_rules.h"
#include "compiler/lower/filter_builder.h"
#include "runtime/linux/sys/kernel.h"
#include "runtime/linux/sys/verdict.h"

struct lowering {
    struct filter_builder builder;
    const struct order *order;
    enum architecture architecture;
    label allow;
};

/* Each error is one that the kernel itself may give, and that programs therefore get past: ENOSYS
 * for a call that it lacks, EAFNOSUPPORT and EPROTONOSUPPORT for a socket, ENOTTY for an ioctl, and
 * EPERM for what takes a privilege. Only what a policy could allow gives EACCES. */
static inline label deny(struct lowering *filter, uint32_t error)
{
    return filter_answer(&filter->builder, SECCOMP_RET_ERRNO | error);
}

static inline label by_host(struct lowering *filter, enum verdict verdict)
{
    return filter_answer(&filter->builder, VERDICT_MARK | verdict);
}

static inline size_t offset_of_argument(unsigned index)
{
    return offsetof(struct seccomp_data, args) + 8 * (size_t)index;
}

/* Loads the low half, which is all that the kernel reads of any argument here but a size. */
static inline label argument(struct lowering *filter, unsigned index, label next)
{
    return filter_load(&filter->builder, offset_of_argument(index), next);
}

static inline label if_equal(struct lowering *filter, uint32_t value, label then, label otherwise)
{
    return filter_branch(&filter->builder, BPF_JEQ, value, then, otherwise);
}

static inline label if_any(struct lowering *filter, uint32_t bits, label then, label otherwise)
{
    return filter_branch(&filter->builder, BPF_JSET, bits, then, otherwise);
}

/* Keeps the loaded word. A launcher with neither of these parts traps nothing. */
static inline label if_trapping(struct lowering *filter, uint32_t traps, label then,
                                label otherwise)
{
    const struct parts *parts = &filter->order->parts;
    return traps && (parts->file_broker || parts->following)
               ? if_any(filter, TRAP_MARK | traps, then, otherwise)
               : otherwise;
}

static inline label unless_trapped(struct lowering *filter, uint32_t traps, label next)
{
    return if_trapping(filter, traps, by_host(filter, VERDICT_BROKER), next);
}

static inline label deny_bits(struct lowering *filter, unsigned index, uint32_t bits,
                              uint32_t error)
{
    return argument(filter, index, if_any(filter, bits, deny(filter, error), filter->allow));
}

/* Allows the call if all 64 bits of an argument are 0. */
static inline label unless_null(struct lowering *filter, unsigned index, label next)
{
    label high_half = filter_load(&filter->builder, offset_of_argument(index) + 4,
                                  if_equal(filter, 0, filter->allow, next));
    return argument(filter, index, if_equal(filter, 0, high_half, next));
}

static inline unsigned index_in(const struct call_rule *row, char letter)
{
    return (unsigned)argument_index(row->arguments, letter);
}

/* Writes one of the rules for sockets, from RULE_SOCKET to RULE_FAST_OPEN. */
label socket_call_rule(struct lowering *filter, const struct call_rule *row);

/* Writes the same for a 32-bit program, whose call's number is loaded. */
label narrow_socket_calls(struct lowering *filter, bool is_x86);

/* These write the rules whose calls may be for one of the run's private places. */
label open_rule(struct lowering *filter, const struct call_rule *row);
label private_name_rule(struct lowering *filter, const struct call_rule *row);
label fcntl_rule(struct lowering *filter);
label new_process_rule(struct lowering *filter, const struct call_rule *row);
label dumpable_rule(struct lowering *filter);

#endif
