/* Writing a seccomp program. Jumps only go forward, so it is written from its end to its start,
 * and each function returns the label of what it wrote. */
#ifndef POSTERN_FILTER_BUILDER_H
#define POSTERN_FILTER_BUILDER_H

#include "compiler/lower/seccomp.h"

#include <stddef.h>

/* An instruction, counted from the end of the program; never 0. */
typedef uint32_t label;

struct filter_builder {
    struct instruction *storage; /* FILTER_CAPACITY of them */
    uint32_t count;
};

/* Returns the one instruction that gives this answer. */
label filter_answer(struct filter_builder *builder, uint32_t answer);

/* Compares the loaded word by BPF_JEQ, BPF_JGE or BPF_JSET. */
label filter_branch(struct filter_builder *builder, uint16_t test, uint32_t operand, label if_true,
                    label if_false);

/* These two go on to `next`, which must be what was written last. A load takes 32 bits at an
 * offset in struct seccomp_data. */
label filter_load(struct filter_builder *builder, size_t offset, label next);
label filter_mask(struct filter_builder *builder, uint32_t mask, label next);

/* Compares the loaded word with the 32 bits at an offset in struct seccomp_data. */
label filter_compare(struct filter_builder *builder, size_t offset, label if_equal, label if_not);

/* Compares the 64 bits at an offset with a key. The launch puts that in: each BPF_XOR gets the key,
 * shifted right by its operand. The halves are tested at once, or timing would give each away. */
label filter_test_key(struct filter_builder *builder, size_t offset, label if_equal, label if_not);

struct filter_case {
    uint32_t value;
    label then;
};

/* Goes to the case whose value is the loaded word, by a balanced tree. Sorts the cases, of which
 * there must be at least one. */
label filter_select(struct filter_builder *builder, struct filter_case *cases, size_t count,
                    label otherwise);

/* Loads the call's number and goes to by_number[number], or from `count` on to `beyond`. */
label filter_dispatch(struct filter_builder *builder, const label *by_number, uint32_t count,
                      label beyond);

/* Returns the program, which starts with what was written last. */
struct filter filter_finish(const struct filter_builder *builder);

#endif
