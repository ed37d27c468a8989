/* There is no fork, and nothing that only a rehearsal would show, so the plan is the answer. */
#include "compiler/tools/trial/trial.h"

#include <stdlib.h>

const char trial_program[] = "cmd.exe";

struct trial_result try_order(const struct order *order, const struct call *call,
                              uint32_t guarantee)
{
    char *nothing[] = {NULL};
    const struct call empty = {.arguments = nothing, .environment = environ};
    struct plan plan;
    const struct error *error = make_plan(order, call ? call : &empty, &plan);
    return judge_trial(&plan, error, guarantee);
}
