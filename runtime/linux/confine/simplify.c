#include "runtime/linux/confine/simplify.h"

#include "runtime/base/memory.h"
#include "runtime/linux/sys/kernel.h"

/* An instruction, with its successors as indices. Jumps only go forward. */
struct filter_node {
    uint16_t same_as; /* the instruction that does just what this one does: itself or a later one */
    uint16_t if_true, if_false; /* both are the next one, if it does not branch */
    uint16_t next_answer;       /* of an answer that stays: the next one that does, or 0 */
    uint16_t place;             /* in the new program, plus 1; 0 if it is not reached */
};

struct simplifying {
    const struct instruction *old;
    struct filter_node *nodes;
    uint32_t count;
    /* Equal answers become one only within each stretch of this length, and a longer jump stays. */
    uint32_t span;
    uint16_t first_answer; /* of those that stay, or 0 */
};

static bool is_branch(const struct instruction *instruction)
{
    return (instruction->code & BPF_CLASS_MASK) == BPF_JMP;
}

static bool is_range_test(const struct simplifying *work, uint16_t at)
{
    return work->old[at].code == (BPF_JMP | BPF_JGE);
}

static uint16_t same_as_branch(const struct simplifying *work, uint16_t at)
{
    const struct filter_node *node = &work->nodes[at];
    uint16_t above = node->if_true, below = node->if_false;
    uint32_t bound = work->old[at].operand;
    if (above == below)
        return above;
    if (!is_range_test(work, at))
        return at;
    /* Two ranges that lie side by side may have come to lead the same way. */
    if (is_range_test(work, below) && work->old[below].operand <= bound &&
        work->nodes[below].if_true == above)
        return below;
    if (is_range_test(work, above) && work->old[above].operand >= bound &&
        work->nodes[above].if_false == below)
        return above;
    return at;
}

/* Few answers differ, so the list of those that stay is short. */
static uint16_t same_as_answer(struct simplifying *work, uint16_t at)
{
    for (uint16_t later = work->first_answer; later && later <= (at | (work->span - 1));
         later = work->nodes[later].next_answer)
        if (work->old[later].operand == work->old[at].operand)
            return later;
    work->nodes[at].next_answer = work->first_answer;
    return work->first_answer = at;
}

static void link_node(struct simplifying *work, uint16_t at)
{
    const struct instruction *old = &work->old[at];
    struct filter_node *node = &work->nodes[at];
    if (old->code == BPF_RET) {
        node->same_as = same_as_answer(work, at);
        return;
    }
    bool is_jump = old->code == (BPF_JMP | BPF_JA);
    node->if_true = node[1 + (is_jump ? old->operand : old->if_true)].same_as;
    node->if_false = node[1 + (is_jump ? old->operand : old->if_false)].same_as;
    uint16_t next_code = work->old[node->if_true].code;
    bool is_unused = next_code == BPF_RET ||
                     (next_code == (BPF_LD | BPF_ABS) && old->code != (BPF_MISC | BPF_TAX));
    node->same_as = is_jump && old->operand >= work->span - 1 ? at
                    : is_branch(old)                          ? same_as_branch(work, at)
                    : is_unused                               ? node->if_true
                                                              : at;
}

/* Returns the length of the new program. */
static uint32_t place_nodes(const struct simplifying *work)
{
    uint16_t count = 0;
    work->nodes[work->nodes->same_as].place = 1;
    for (uint32_t at = 0; at < work->count; at++) {
        struct filter_node *node = &work->nodes[at];
        if (!node->place)
            continue;
        node->place = ++count;
        if (work->old[at].code != BPF_RET)
            work->nodes[node->if_true].place = work->nodes[node->if_false].place = 1;
    }
    return count;
}

/* Returns false if a successor is out of an instruction's reach. */
static bool write_nodes(const struct simplifying *work, struct instruction *program)
{
    for (uint32_t at = 0; at < work->count; at++) {
        const struct filter_node *node = &work->nodes[at];
        if (!node->place)
            continue;
        struct instruction *written = &program[node->place - 1];
        *written = work->old[at];
        if (written->code == BPF_RET)
            continue;
        int if_true = work->nodes[node->if_true].place - node->place - 1;
        int if_false = work->nodes[node->if_false].place - node->place - 1;
        if (written->code == (BPF_JMP | BPF_JA)) {
            written->operand = (uint32_t)if_true;
            continue;
        }
        if ((if_true | if_false) > (is_branch(written) ? UINT8_MAX : 0))
            return false;
        written->if_true = (uint8_t)if_true;
        written->if_false = (uint8_t)if_false;
    }
    return true;
}

/* In a long program not all is within the reach of a branch, so that is tried again with less zeal.
 */
struct filter simplify_filter(struct filter filter)
{
    enum { LONGEST_SPAN = 1024, SHORTEST_SPAN = 64 };
    struct instruction *program = allocate(filter.count * sizeof *program);
    for (uint32_t span = LONGEST_SPAN; span >= SHORTEST_SPAN; span /= 4) {
        struct simplifying work = {filter.instructions, allocate(filter.count * sizeof *work.nodes),
                                   filter.count, span, 0};
        for (uint32_t at = filter.count; at-- > 0;)
            link_node(&work, (uint16_t)at);
        uint32_t count = place_nodes(&work);
        if (write_nodes(&work, program))
            return (struct filter){program, count};
    }
    return filter;
}
