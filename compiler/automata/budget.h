/* A limit on the work that many patterns may take together. Work is counted and not timed, so that
 * every machine refuses the same patterns. A unit is about one test of a byte. */
#ifndef POSTERN_AUTOMATA_BUDGET_H
#define POSTERN_AUTOMATA_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* Each pattern that is compiled adds a share for each of its bytes, which is more than a literal
 * word uses. So only costly patterns run a budget down. */
struct budget {
    int64_t work_left;
};

/* What a policy's patterns start with. */
#define POLICY_BUDGET ((struct budget){INT64_C(1) << 29})

/* A null budget has no end. */
static inline bool is_spent(const struct budget *budget)
{
    return budget && budget->work_left < 0;
}

static inline void spend(struct budget *budget, int64_t work)
{
    if (budget)
        budget->work_left -= work;
}

#endif
