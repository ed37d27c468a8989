/* A rush: many more processes are at work than there are processors, and they grow. A watcher with
 * no priority pays for each look at them by waiting while they all have their turns. So it saves
 * its own for the moment that matters, and until then reads just the host's total. */
#include "runtime/linux/limits/memory.h"

enum {
    CROWD_PER_PROCESSOR = 2,
    LEAST_GROWTH = 2 << 20,
    LONGEST_RUSH_US = 250000 /* too short for the id of a process that has ended to come round */
};

static void read_host_line(void *context, const char *line)
{
    add_labelled(context, line, "AnonPages:");
    add_labelled(context, line, "Shmem:");
    add_labelled(context, line, "PageTables:");
}

/* Returns 0 if it cannot tell. */
static int64_t host_total(void)
{
    int64_t size = 0;
    visit_lines("/proc/meminfo", read_host_line, &size);
    return size;
}

void mark_host_total(struct memory_rush *rush)
{
    rush->latest = host_total();
    rush->host_growth = rush->latest - rush->at_look;
    rush->at_look = rush->latest;
}

/* If others grow too, the total would have the tree stopped for their sake. */
void detect_rush(struct memory_rush *rush, const struct tree_memory *tree, int64_t growth,
                 int64_t processors)
{
    int64_t busy = 0;
    FOR_EACH_PROCESS (process, tree)
        busy += process->has_run;
    if (rush->at_look && growth > larger(LEAST_GROWTH, rush->host_growth / 4 * 3) &&
        busy > CROWD_PER_PROCESSOR * processors)
        rush->end_us = os_monotonic_us() + LONGEST_RUSH_US;
}

int64_t gain_in_rush(struct memory_rush *rush)
{
    int64_t before = rush->latest;
    rush->latest = host_total();
    return rush->latest > before && os_monotonic_us() < rush->end_us ? rush->latest - rush->at_look
                                                                     : 0;
}
