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

static bool stands_for(const struct filter_builder *builder, label near, label target)
{
    const struct instruction *written = &builder->storage[FILTER_CAPACITY - near];
    const struct instruction *wanted = &builder->storage[FILTER_CAPACITY - target];
    if (wanted->code == BPF_RET)
        return written->code == BPF_RET && written->operand == wanted->operand;
    return written->code == (BPF_JMP | BPF_JA) && near - 1 - written->operand == target;
}

/* A branch skips at most 255 instructions, so an answer that is farther is repeated, and any other
 * target is reached by a plain jump. One instruction is held back for the branch's other target. */
static label within_reach(struct filter_builder *builder, label target)
{
    uint32_t skipped = builder->count - target;
    if (skipped < UINT8_MAX)
        return target;
    for (label near = builder->count; builder->count - near < UINT8_MAX; near--)
        if (stands_for(builder, near, target))
            return near;
    struct instruction wanted = builder->storage[FILTER_CAPACITY - target];
    return put(builder, wanted.code == BPF_RET
                            ? wanted
                            : (struct instruction){.code = BPF_JMP | BPF_JA, .operand = skipped});
}

label filter_branch(struct filter_builder *builder, uint16_t test, uint32_t operand, label if_true,
                    label if_false)
{
    if_true = within_reach(builder, if_true);
    if_false = within_reach(builder, if_false);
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

label filter_compare(struct filter_builder *builder, size_t offset, label if_equal, label if_not)
{
    filter_load(builder, offset, filter_branch(builder, BPF_JEQ | BPF_X, 0, if_equal, if_not));
    return put(builder, (struct instruction){.code = BPF_MISC | BPF_TAX});
}

label filter_test_key(struct filter_builder *builder, size_t offset, label if_equal, label if_not)
{
    filter_branch(builder, BPF_JEQ, 0, if_equal, if_not);
    put(builder, (struct instruction){.code = BPF_ALU | BPF_OR | BPF_X});
    filter_load(builder, offset + 4,
                put(builder, (struct instruction){.code = BPF_ALU | BPF_XOR, .operand = 32}));
    put(builder, (struct instruction){.code = BPF_MISC | BPF_TAX});
    return filter_load(builder, offset,
                       put(builder, (struct instruction){.code = BPF_ALU | BPF_XOR}));
}

/* Not qsort: the C library's headers cannot be included beside the runtime's kernel.h. */
static void sort_cases(struct filter_case *cases, size_t count)
{
    for (size_t sorted = 1; sorted < count; sorted++) {
        struct filter_case next = cases[sorted];
        size_t at = sorted;
        for (; at > 0 && cases[at - 1].value > next.value; at--)
            cases[at] = cases[at - 1];
        cases[at] = next;
    }
}

label filter_select(struct filter_builder *builder, struct filter_case *cases, size_t count,
                    label otherwise)
{
    enum { LONGEST_CHAIN = 5 }; /* splitting a shorter one would only lengthen the program */
    sort_cases(cases, count);
    if (count <= LONGEST_CHAIN) {
        while (count-- > 0)
            otherwise =
                filter_branch(builder, BPF_JEQ, cases[count].value, cases[count].then, otherwise);
        return otherwise;
    }
    size_t half = count / 2;
    label above = filter_select(builder, cases + half, count - half, otherwise);
    label below = filter_select(builder, cases, half, otherwise);
    return filter_branch(builder, BPF_JGE, cases[half].value, above, below);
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
