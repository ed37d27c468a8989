/* The steps of a launch at which the limits on the tree have something to do. */
#include "runtime/linux/limits/limits.h"
#include "runtime/linux/limits/memory.h"

static void survey_limits(const struct order *order, struct host_survey *host)
{
    host->table = limits_means;
    host->names = names_of_limits_means;

    note_absence(host, HAS_TRACER, "nothing counts processes", "remove limits.processes");

    if (order->keep_leftovers)
        note_absence(host, HAS_MEMORY_SAMPLES, "this would end with the launcher",
                     "use exec.leftovers = kill");
}

static void prepare_limits(struct run *run)
{
    (void)run;
}

static void hold_child(struct run *run, int child)
{
    (void)child;
    if (uses(run->plan, HAS_MEMORY_SAMPLES))
        start_memory_watch(run);
}

static void enter_limits(struct run *run)
{
    if (uses(run->plan, HAS_MEMORY_SAMPLES))
        await_memory_watch(run);
}

static void watch_limits(struct run *run, struct event_loop *loop)
{
    (void)run;
    (void)loop;
}

static void end_limits(struct run *run)
{
    end_memory_watch(run);
}

static void tidy_limits(struct run *run)
{
    (void)run;
}

const struct limits_part limits_part = {
    .survey = survey_limits,
    .prepare = prepare_limits,
    .hold = hold_child,
    .enter = enter_limits,
    .watch = watch_limits,
    .end = end_limits,
    .tidy = tidy_limits,
};
