/* Calls that reach another process: only the run's own may be signalled, limited or scheduled. */
#include "runtime/linux/broker/broker.h"

/* An ancestor may end on the way up, as a daemon's parent does. Its children have another then. */
int64_t check_in_run(int process)
{
    int64_t supervisor = SYS0(getpid), ancestor = -1;
    RETRY_WHILE (ancestor <= 0) {
        if ((ancestor = status_number(process, "PPid:\t")) < 0)
            return ancestor;
        while (ancestor > 1 && ancestor != supervisor)
            ancestor = status_number((int)ancestor, "PPid:\t");
    }
    return ancestor == supervisor ? 0 : -EPERM;
}

/* A process group may reach beyond the run, so its members inside are signalled one by one. */
static int64_t answer_group_signal(const struct request *request, int target, int signal)
{
    int64_t group = target == 0 ? SYS(getpgid, request->thread) : -(int64_t)target;
    int64_t caller = status_number(request->thread, "Tgid:\t"), result = -ESRCH;
    bool includes_caller = false;
    struct numbers processes = list_run();
    if (caller <= 0 || group < 0 || !is_still_waiting(request))
        return -EPERM;
    for (uint32_t i = 0; i < processes.count; i++) {
        int process = (int)processes.items[i];
        if (process <= 0 || (target == -1 ? process == caller : SYS(getpgid, process) != group))
            continue;
        includes_caller |= process == caller;
        int64_t sent =
            SYS(kill, process, process == caller && signal > 0 && signal <= 64 ? 0 : signal);
        result = result == 0 ? 0 : sent;
    }
    if (!includes_caller || result < 0)
        return result;
    /* Where the signal would interrupt the call, and so restart it, the answer goes first. */
    if (!request->is_killable)
        send_answer(request, 0);
    SYS(kill, caller, signal);
    return request->is_killable ? 0 : ANSWER_SENT;
}

int64_t answer_process_call(const struct request *request, const struct brokered_call *call)
{
    int process = (int)request->arguments[argument_index(call->arguments, 'i')];
    if (call->use == USE_KILL && process <= 0)
        return answer_group_signal(request, process, (int)request->arguments[1]);
    /* Only kill gives a meaning to a negative id, so the kernel refuses it in these calls. */
    int64_t result = process <= 0 || process == request->thread ? 0 : check_in_run(process);
    return result < 0 ? result : ANSWER_CONTINUE;
}
