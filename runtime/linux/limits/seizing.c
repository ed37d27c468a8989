/* Putting the program under the tracer, before it is executed. */
#include "runtime/linux/limits/processes.h"

static struct {
    uint32_t is_over;
    int64_t result;
} seizure;

/* The child has the launcher's memory, which only root may trace while it is protected. The
 * broker's thread protects it again each time that it changes an id. */
static int64_t seize_child(int child)
{
    enum { TRIES = 8 };
    int64_t result = seize_thread(child);
    if (result != -EPERM)
        return result;
    for (int attempt = 0; attempt < TRIES && result == -EPERM; attempt++) {
        SYS(prctl, PR_SET_DUMPABLE, 1);
        result = seize_thread(child);
    }
    int64_t protection = -1;
    RETRY_WHILE (protection < 0)
        protection = protect_launcher();
    kill_unless(protection == 0, child);
    return result;
}

void trace_child(struct run *run, int child)
{
    begin_tracing(run->plan, child);
    seizure.result = seize_child(child);
    run->is_traced = seizure.result == 0;
    __atomic_store_n(&seizure.is_over, true, __ATOMIC_SEQ_CST);
    wake_waiters(&seizure.is_over);
}

void submit_to_tracer(struct plan *plan)
{
    await_change(&seizure.is_over, false, NO_DEADLINE);
    int64_t result = seizure.result;
    if (result < 0)
        fail_on(do_without(plan, HAS_TRACER,
                           formatted("limits.processes needs ptrace (%s)", os_error_text(result)),
                           "run it outside debuggers and other such limits, with "
                           "kernel.yama.ptrace_scope at 0 or 1"));
    else if ((result = install_fork_filter()) < 0)
        do_without_seccomp(plan, result);
}

/* A needless SIGCONT would stop it again, to be passed on. */
void continue_traced_child(int child)
{
    struct siginfo info = {0};
    SYS(waitid, P_PID, child, &info, WUNTRACED | WNOHANG | WAIT_ANY_KIND, NULL);
    int event = info.si_status >> 8;
    if (event == PTRACE_EVENT_STOP && (info.si_status & 0xff) != SIGTRAP)
        SYS(kill, child, SIGCONT);
    if (info.si_pid)
        trace_thread(PTRACE_CONT, child, 0, event ? 0 : info.si_status);
}
