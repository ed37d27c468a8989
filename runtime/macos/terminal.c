/* Job control. The program's group is not the terminal's foreground, so using the terminal stops
 * it, and only then does it get the terminal. Until that, the rest of a pipeline keeps the
 * terminal, and Ctrl-C reaches the caller as well. */
#include "runtime/macos/macos.h"

static struct {
    int program;
    int terminal; /* 0 until it is needed */
    bool is_confined;
} job;

void begin_job_control(const struct order *order, int program)
{
    job.program = program;
    job.is_confined = order->confined;
    relay_to_group(program);
}

/* The program may have passed the terminal on to a group that is gone. */
static bool reclaim_terminal(void)
{
    int holder = job.terminal > 0 ? tcgetpgrp(job.terminal) : -1;
    return holder > 0 && (holder == job.program || list_group(holder).count == 0) &&
           tcsetpgrp(job.terminal, getpgrp()) == 0;
}

static bool lend_terminal(void)
{
    int holder = tcgetpgrp(job.terminal);
    return holder == job.program ||
           (holder == getpgrp() && tcsetpgrp(job.terminal, job.program) == 0);
}

static void stop_launcher(int signal, int64_t deadline)
{
    /* Without the keeper, stopping would be a way round the timeout. */
    if (!wake_launcher_at(deadline))
        return;
    /* Ctrl-Z then missed the rest of the caller's job. A confined program must not stop that. */
    raise_by_default(signal, reclaim_terminal() && !job.is_confined);
    wake_launcher_at(NO_DEADLINE);
}

void stop_with_program(struct event_loop *loop, int signal, int64_t deadline)
{
    (void)loop;
    if (job.terminal <= 0)
        job.terminal = (int)os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT);
    if (job.terminal < 0)
        return; /* there is no job control, and nobody to continue the launcher */
    if (signal != SIGTSTP && lend_terminal()) {
        signal_tree(job.program, SIGCONT);
        return;
    }
    stop_launcher(signal, deadline);
    /* No shell looks after an orphaned group, so the kernel does not let Ctrl-Z stop one. */
    if (signal == SIGTSTP)
        signal_tree(job.program, SIGCONT);
}

void end_job_control(void)
{
    reclaim_terminal();
}
