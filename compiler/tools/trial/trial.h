/* Finding out what this host can enforce, by rehearsing the launch of a small policy. So each
 * answer is the one that a launch would get. */
#ifndef POSTERN_TRIAL_TRIAL_H
#define POSTERN_TRIAL_TRIAL_H

#include "compiler/base/buffer.h"
#include "runtime/plan/plan.h"

/* Plain data, so that it can pass between processes. */
struct trial_result {
    bool passed;
    char detail[500];   /* the means; or the cause, and the cure */
    char refusal[1000]; /* as the launch would print it; or empty */
    struct choice choice;
    uint32_t facilities; /* those that the host has turned out to have */
};

/* Tries a policy of these lines, and tells of one guarantee. With 0 for that, only `passed` counts.
 */
struct trial_result run_trial(struct arena *arena, const char *lines, uint32_t guarantee);

bool host_enforces(struct arena *arena, const char *lines);
bool host_has_carve_outs(struct arena *arena);
bool host_has_file_broker(struct arena *arena);

/* Reads the result from a plan, and from what refused it. */
struct trial_result judge_trial(const struct plan *plan, const struct error *error,
                                uint32_t guarantee);

/* Each platform provides these: a program that every host has, and a function that tries an order
 * without ending or changing this process. A null `call` has no arguments. */
extern const char trial_program[];
struct trial_result try_order(const struct order *order, const struct call *call,
                              uint32_t guarantee);

#endif
