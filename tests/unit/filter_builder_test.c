/* The programs that the filter builder writes, run by a small interpreter. */
#include "compiler/lower/filter_builder.h"
#include "tests/support/support.h"

#include <linux/filter.h>

/* Every load gives `word`. */
static uint32_t answer_to(struct filter filter, uint32_t word)
{
    for (uint32_t at = 0;; at++) {
        assert_in_range(at, 0, filter.count - 1);
        struct instruction step = filter.instructions[at];
        if (step.code == BPF_RET)
            return step.operand;
        if (step.code == (BPF_JMP | BPF_JA))
            at += step.operand;
        else if (step.code == (BPF_JMP | BPF_JEQ))
            at += word == step.operand ? step.if_true : step.if_false;
        else if (step.code == (BPF_JMP | BPF_JGE))
            at += word >= step.operand ? step.if_true : step.if_false;
        else
            assert_int_equal(step.code, BPF_LD | BPF_ABS);
    }
}

/* The longer of these programs have targets that no branch reaches by itself. */
static void selects_each_case_and_nothing_between(void)
{
    enum { MOST_CASES = 260, NO_CASE = 9 };
    for (uint32_t count = 1; count <= MOST_CASES; count++) {
        struct instruction storage[FILTER_CAPACITY];
        struct filter_builder builder = {.storage = storage};
        struct filter_case cases[MOST_CASES];
        for (uint32_t i = 0; i < count; i++)
            cases[count - 1 - i] = (struct filter_case){2 * i + 1, filter_answer(&builder, i % 3)};
        filter_load(&builder, 0,
                    filter_select(&builder, cases, count, filter_answer(&builder, NO_CASE)));
        for (uint32_t word = 0; word <= 2 * count; word++)
            assert_int_equal(answer_to(filter_finish(&builder), word),
                             word % 2 ? word / 2 % 3 : NO_CASE);
    }
}

TESTS(TEST(selects_each_case_and_nothing_between))
