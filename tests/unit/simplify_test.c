/* A launch shortens its seccomp program, which must not change any answer. */
#include "compiler/lower/seccomp.h"
#include "runtime/linux/confine/simplify.h"
#include "runtime/linux/sys/verdict.h"
#include "tests/support/support.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <stdlib.h>

enum { WORD_COUNT = 16 }; /* of struct seccomp_data */

static bool is_taken(struct instruction step, uint32_t word, uint32_t kept)
{
    uint32_t operand = BPF_SRC(step.code) == BPF_X ? kept : step.operand;
    return BPF_OP(step.code) == BPF_JEQ   ? word == operand
           : BPF_OP(step.code) == BPF_JGE ? word >= operand
                                          : (word & operand) != 0;
}

static uint32_t answer_to(struct filter filter, const uint32_t *call)
{
    for (uint32_t at = 0, word = 0, kept = 0;; at++) {
        assert_in_range(at, 0, filter.count - 1);
        struct instruction step = filter.instructions[at];
        if (step.code == BPF_RET)
            return step.operand;
        if (step.code == (BPF_LD | BPF_ABS))
            word = call[step.operand / sizeof *call];
        else if (step.code == (BPF_ALU | BPF_AND))
            word &= step.operand;
        else if (step.code == (BPF_MISC | BPF_TAX))
            kept = word;
        else if (step.code == (BPF_JMP | BPF_JA))
            at += step.operand;
        else
            at += is_taken(step, word, kept) ? step.if_true : step.if_false;
    }
}

static uint32_t below(uint32_t limit)
{
    return (uint32_t)lrand48() % limit;
}

/* The values that matter are those that the program compares with. */
static uint32_t some_argument(struct filter filter)
{
    uint32_t value = filter.instructions[below(filter.count)].operand;
    return below(3) ? below(2) ? value : below(4)
                    : value | filter.instructions[below(filter.count)].operand;
}

static void assert_same_answers(struct filter filter, struct filter simple, uint32_t architecture)
{
    for (uint32_t number = 0; number < 520; number++) {
        for (int round = 0; round < 40; round++) {
            uint32_t call[WORD_COUNT] = {number, round ? architecture : AUDIT_ARCH_I386};
            for (int i = 2; i < WORD_COUNT; i++)
                call[i] = some_argument(filter);
            assert_int_equal(answer_to(simple, call), answer_to(filter, call));
        }
    }
}

static void no_choice_of_answers_is_changed(void)
{
    static const uint32_t answers[] = {0x7fff0000, 0x7fc00000, 0x7fff0000, 0x50001};
    srand48(1);
    for (uint32_t round = 0; round < 80; round++) {
        struct instruction storage[FILTER_CAPACITY];
        struct order order = {.confined = round % 20 < 15, .net_mode = (enum net_mode)(round % 5)};
        bool is_arm = round / 20 % 2;
        struct filter filter =
            lower_filter(&order, is_arm ? ARCHITECTURE_AARCH64 : ARCHITECTURE_X86_64, storage);
        if (filter.count == 0)
            continue;
        for (struct instruction *step = storage + FILTER_CAPACITY - filter.count;
             step < storage + FILTER_CAPACITY; step++)
            if (step->code == BPF_RET && step->operand & VERDICT_MARK)
                step->operand = answers[below(4)];
        struct filter simple = simplify_filter(filter);
        if (order.confined)
            assert_true(simple.count < filter.count);
        assert_same_answers(filter, simple, is_arm ? AUDIT_ARCH_AARCH64 : AUDIT_ARCH_X86_64);
    }
}

TESTS(TEST(no_choice_of_answers_is_changed))
