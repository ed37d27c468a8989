/* Running the program on Linux. */
#include "runtime/linux/supervise/supervise.h"

/* A plain gate's filter has no answers that depend on the host. */
static void deny_network(struct run *run)
{
    const struct order *order = run->plan->order;
    int64_t result = order->filter.count ? filter_program(order, order->filter, 0) : 0;
    if (result < 0)
        do_without_seccomp(run->plan, result);
}

void os_run(struct run *run)
{
    const struct order *order = run->plan->order;
    if (order->filter.count || order->processes.set)
        warn_of_lost_privilege(run->plan);
    run->kept = kept_descriptors(run->plan);
    close_strays_on_exec(run->kept);
    if (order->parts.sandbox)
        order->parts.sandbox->run(run);
    else
        start_and_supervise(run, &(struct event_loop){0},
                            &(struct start_hooks){.confine = deny_network});
}
