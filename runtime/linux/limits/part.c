/* The steps of a launch at which the limits on the tree have something to do. */
#include "runtime/linux/limits/limits.h"
#include "runtime/linux/limits/memory.h"
#include "runtime/linux/limits/processes.h"

static void survey_limits(const struct order *order, struct host_survey *host)
{
    host->table = limits_means;
    host->names = names_of_limits_means;
    if (order->keep_leftovers)
        note_absence(host, HAS_TRACER | HAS_MEMORY_SAMPLES, "this would end with the launcher",
                     "use exec.leftovers = kill");
}

static void hold_child(struct run *run, int child)
{
    if (uses(run->plan, HAS_TRACER))
        trace_child(run, child);
    if (uses(run->plan, HAS_MEMORY_SAMPLES))
        start_memory_watch(run, child);
}

static void enter_limits(struct run *run)
{
    if (uses(run->plan, HAS_TRACER))
        submit_to_tracer(run->plan);
    if (uses(run->plan, HAS_MEMORY_SAMPLES))
        await_memory_watch(run);
}

const struct limits_part limits_part = {
    .survey = survey_limits,
    .hold = hold_child,
    .enter = enter_limits,
    .end = end_memory_watch,
    .report = report_refused_forks,
    .continue_traced = continue_traced_child,
    .poll_traced = poll_tracees,
};
