/* The run's processes: the program and the members of its group. Each is signalled by its id. */
#include "runtime/macos/macos.h"

#include <libproc.h>
#include <mach/mach_time.h>

struct numbers list_group(int group)
{
    enum { PID_LIMIT = 100000 };
    static uint32_t members[PID_LIMIT];
    int size =
        group > 0 ? proc_listpids(PROC_PGRP_ONLY, (uint32_t)group, members, sizeof members) : 0;
    return (struct numbers){members, size > 0 ? (uint32_t)size / sizeof *members : 0};
}

static void signal_process(struct census *census, int process, int signal)
{
    int64_t result = process > 0 && process != getpid() ? SYS(kill, process, signal) : -ESRCH;
    census->signalled += result == 0;
    census->denied += result == -EPERM;
}

/* The list includes zombies, which kill would count but getpgid does not find. */
struct census signal_group(int group, int signal)
{
    struct census census = {0};
    struct numbers members = list_group(group);
    for (uint32_t i = 0; i < members.count; i++)
        if (getpgid((int)members.items[i]) == group)
            signal_process(&census, (int)members.items[i], signal);
    return census;
}

/* Until it is reaped the program's id is its own, whichever group it has moved to. */
struct census signal_tree(int program, int signal)
{
    siginfo_t state;
    struct census census = signal_group(program, signal);
    if (waitid(P_PID, (id_t)program, &state, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        getpgid(program) != program)
        signal_process(&census, program, signal);
    return census;
}

/* A member may fork and exit after it is listed, so the group is empty only once two lists in a
 * row have the same dead. The exit of the first live member prompts the next look. */
bool tree_remains(int program, bool has_children)
{
    (void)has_children;
    for (uint64_t previous = 0;;) {
        uint64_t fingerprint = 0;
        struct numbers members = list_group(program);
        for (uint32_t i = 0; i < members.count; i++) {
            if (watch_for_exit((int)members.items[i]))
                return true;
            fingerprint = fingerprint * 1000003 + members.items[i];
        }
        if (fingerprint == previous)
            return false;
        previous = fingerprint;
    }
}

/* The times are in the units of mach_absolute_time, and leave out children that were reaped. */
struct activity measure_tree(int program)
{
    struct activity activity = {0};
    mach_timebase_info_data_t unit = {1, 1};
    mach_timebase_info(&unit);
    struct numbers members = list_group(program);
    for (uint32_t i = 0; i < members.count; i++) {
        struct proc_taskinfo task;
        if (proc_pidinfo((int)members.items[i], PROC_PIDTASKINFO, 0, &task, sizeof task) <= 0)
            continue;
        uint64_t time = task.pti_total_user + task.pti_total_system;
        activity.cpu_ms += (int64_t)(time * unit.numer / unit.denom / 1000000);
        activity.is_busy |= task.pti_numrunning > 0;
    }
    return activity;
}
