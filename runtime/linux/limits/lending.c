/* A thread can have one tracer, so one that a debugger or LeakSanitizer asks for is lent to it. It
 * still counts, and meanwhile it can start no process. */
#include "runtime/linux/limits/processes.h"

/* A leader that has ended before its other threads would never stop. */
static bool make_stop(int thread)
{
    return !(proc_is_usable() && may_be_zombie(thread)) &&
           trace_thread(PTRACE_INTERRUPT, thread, 0, 0) == 0;
}

void consider_ptrace(struct held_thread *thread, const struct stopped_call *call)
{
    uint64_t request = call->arguments[0];
    int other = (int)call->arguments[1];
    if (request == PTRACE_TRACEME) {
        trace_thread(PTRACE_DETACH, thread->id, 0, 0);
        thread->id = 0;
    } else if (request == PTRACE_ATTACH || request == PTRACE_SEIZE || request == PTRACE_DETACH) {
        bool waits = request != PTRACE_DETACH && other != thread->id && make_stop(other);
        thread->standing = waits ? ASKS_TO_TRACE : MAY_GO;
        thread->other = other;
    }
}

/* The number comes from the program, and may be that of any thread on the host. */
void take_back(int thread)
{
    static struct process_list list;
    struct numbers processes = list_descendants(&list);
    for (uint32_t i = 0; i < processes.count; i++)
        if (SYS(tgkill, processes.items[i], thread, 0) == 0)
            seize_thread(thread);
}
