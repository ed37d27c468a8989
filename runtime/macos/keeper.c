/* macOS cannot tie a process's life to its parent's, and has no timer that continues a stopped
 * process. The keeper does both. Through a pipe it gets the program's id and then deadlines; the
 * end of that pipe means that the launcher was killed. */
#include "runtime/macos/macos.h"

#include <poll.h>

enum { KEEPER_INTERVAL_MS = 10, KEEPER_ROUNDS = 500 };

static int keeper, lifeline[2];
static void (*recover_launch)(void);

static bool tell_keeper(int64_t number)
{
    return os_write(lifeline[1], &number, sizeof number) == 0;
}

static bool hear_launcher(int64_t *number)
{
    int64_t length;
    while ((length = SYS(read, lifeline[0], number, sizeof *number)) == -EINTR) {
    }
    return length == sizeof *number;
}

/* Returns once there is something to hear. */
static void wake_from(int64_t deadline, int launcher)
{
    struct pollfd line = {.fd = lifeline[0], .events = POLLIN};
    for (;;) {
        int64_t left_ms = (deadline - os_monotonic_us()) / 1000 + 1;
        if (left_ms <= 0 && getppid() == launcher)
            kill(launcher, SIGCONT);
        int wait_ms = left_ms <= 0 ? KEEPER_INTERVAL_MS : left_ms > INT_MAX ? -1 : (int)left_ms;
        if (poll(&line, 1, wait_ms) > 0)
            return;
    }
}

static _Noreturn void keep_watch(struct run *run, int launcher)
{
    int64_t program = 0, deadline = NO_DEADLINE;
    close(lifeline[1]);
    setpgid(0, 0); /* so that it outlives a kill of the launcher's group */
    if (!hear_launcher(&program))
        _exit(0);
    while (hear_launcher(&deadline))
        wake_from(deadline, launcher);
    for (int round = 0; round < KEEPER_ROUNDS && signal_group((int)program, SIGKILL).signalled;
         round++)
        poll(NULL, 0, KEEPER_INTERVAL_MS);
    run->result->outcome = OUTCOME_EXITED;
    run->result->has_survivors = signal_group((int)program, 0).signalled > 0;
    note_killed(run->result);
    recover_launch();
    _exit(0);
}

_Noreturn void os_protect_run(struct run *run, void (*proceed)(void), void (*recover)(void))
{
    (void)run;
    recover_launch = recover;
    proceed();
    _exit(FAIL_START);
}

/* Killing the launcher ends its work at once. */
int64_t os_interruption(void)
{
    return 0;
}

void start_keeper(struct run *run)
{
    int launcher = getpid();
    open_pipe(lifeline);
    keeper = (int)must(SYS0(fork), "start a process");
    if (keeper == 0)
        keep_watch(run, launcher);
    close(lifeline[0]);
}

void dismiss_keeper(void)
{
    if (keeper > 0 && kill(keeper, SIGKILL) == 0)
        waitpid(keeper, NULL, 0);
    keeper = 0;
}

void report_to_keeper(void)
{
    must(tell_keeper(getpid()) ? 0 : -EPIPE, "tie the program to the launcher");
}

bool wake_launcher_at(int64_t deadline)
{
    return tell_keeper(deadline);
}
