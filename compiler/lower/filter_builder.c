#include "compiler/lower/filter_builder.h"

#include "runtime/linux/sys/kernel.h"

/* The programs come from fixed tables, so no policy can get here. */
static void require_of_filter(bool condition)
{
    if (!condition)
        __builtin_trap();
}

static label put(struct filter_builder *builder, struct instruction instruction)
{
    require_of_filter(builder->count < FILTER_CAPACITY);
    builder->storage[FILTER_CAPACITY - ++builder->count] = instruction;
    return builder->count;
}

label filter_answer(struct filter_builder *builder, uint32_t answer)
{
    for (label at = 1; at <= builder->count; at++) {
        const struct instruction *written = &builder->storage[FILTER_CAPACITY - at];
        if (written->code == BPF_RET && written->operand == answer)
            return at;
    }
    return put(builder, (struct instruction){.code = BPF_RET, .operand = answer});
}

/* No program is longer than the longest jump. */
label filter_branch(struct filter_builder *builder, uint16_t test, uint32_t operand, label if_true,
                    label if_false)
{
    return put(builder, (struct instruction){BPF_JMP | test, (uint8_t)(builder->count - if_true),
                                             (uint8_t)(builder->count - if_false), operand});
}

label filter_load(struct filter_builder *builder, size_t offset, label next)
{
    require_of_filter(next == builder->count);
    return put(builder,
               (struct instruction){.code = BPF_LD | BPF_ABS, .operand = (uint32_t)offset});
}

label filter_mask(struct filter_builder *builder, uint32_t mask, label next)
{
    require_of_filter(next == builder->count);
    return put(builder, (struct instruction){.code = BPF_ALU | BPF_AND, .operand = mask});
}

struct dispatch {
    struct filter_builder *builder;
    const label *by_number;
    uint32_t count;
    label beyond;
};

static label label_of(const struct dispatch *dispatch, uint32_t number)
{
    return number < dispatch->count ? dispatch->by_number[number] : dispatch->beyond;
}

static uint32_t distance(uint32_t left, uint32_t right)
{
    return left > right ? left - right : right - left;
}

/* Installing a filter runs it once for every call number, so the tree is balanced by how many
 * numbers lie on each side, not by how many ranges. */
static label decide_between(const struct dispatch *dispatch, uint32_t first, uint32_t last)
{
    uint32_t middle = (first + last + 1) / 2, split = 0, lowest = 0, boundaries = 0;
    for (uint32_t number = first + 1; number <= last; number++) {
        if (label_of(dispatch, number) == label_of(dispatch, number - 1))
            continue;
        if (boundaries++ == 0)
            lowest = split = number;
        else if (distance(number, middle) < distance(split, middle))
            split = number;
    }
    label around = label_of(dispatch, first);
    if (boundaries == 0)
        return around;
    if (boundaries == 2 && lowest < last && label_of(dispatch, lowest + 1) == around)
        return filter_branch(dispatch->builder, BPF_JEQ, lowest, label_of(dispatch, lowest),
                             around);
    label above = decide_between(dispatch, split, last);
    label below = decide_between(dispatch, first, split - 1);
    return filter_branch(dispatch->builder, BPF_JGE, split, above, below);
}

label filter_dispatch(struct filter_builder *builder, const label *by_number, uint32_t count,
                      label beyond)
{
    struct dispatch dispatch = {builder, by_number, count, beyond};
    return filter_load(builder, offsetof(struct seccomp_data, nr),
                       decide_between(&dispatch, 0, count));
}

struct filter filter_finish(const struct filter_builder *builder)
{
    return (struct filter){builder->storage + FILTER_CAPACITY - builder->count, builder->count};
}
