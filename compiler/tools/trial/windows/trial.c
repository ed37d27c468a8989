/* There is no fork, and nothing that only a rehearsal would show, so the plan is the answer. */
#include "compiler/tools/trial/trial.h"

#include <stdlib.h>

const char trial_program[] = "cmd.exe";

struct trial_result try_order(const struct order *order, uint32_t guarantee)
{
    char *nothing[] = {NULL};
    struct call call = {.arguments = nothing, .environment = environ};
    struct plan plan;
    const struct error *error = make_plan(order, &call, &plan);
    return judge_trial(&plan, error, guarantee);
}
