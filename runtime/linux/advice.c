/* The line that leads from a failed run to `why`. */
#include "runtime/linux/sandbox.h"

/* A program that was interrupted, or ended by the launcher, has not failed for want of a grant. */
static bool has_failed_by_itself(const struct result *result)
{
    if (result->outcome != OUTCOME_EXITED || result->reason)
        return false;
    if (result->signal)
        return result->signal == SIGABRT || result->signal == SIGSEGV;
    return result->exit_code != 0 && result->exit_code != 128 + SIGINT;
}

static bool is_terminal(int descriptor)
{
    char settings[64]; /* more than any kernel's struct termios */
    return SYS(ioctl, descriptor, TCGETS, settings) == 0;
}

void point_to_why(const struct run *run)
{
    const struct call *call = run->plan->call;
    if (!run->plan->order->confined || !has_failed_by_itself(run->result) ||
        !(call->self || call->is_from_run) || is_restricted_caller(call) || !is_terminal(2))
        return;
    say("to see if the policy denied something, %s",
        call->self ? "run: postern why --policy POLICY -- ARG..."
                   : "repeat this with 'postern why' in place of 'postern run'");
}
