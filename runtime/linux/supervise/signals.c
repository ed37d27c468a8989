/* The launcher installs no handlers. It holds signals, and takes them when it waits. */
#include "runtime/linux/linux.h"

static const uint64_t all_signals = UINT64_MAX;
static uint64_t caller_mask, missed_signals;
static struct kernel_sigaction caller_sigchld;

static struct {
    bool (*serve)(void);
    struct pollfd watched[2]; /* signals, and what is served */
} side_work;

static int64_t change_mask(int how, uint64_t mask, uint64_t *previous)
{
    return SYS(rt_sigprocmask, how, &mask, previous, sizeof mask);
}

static int64_t reset_action(int signal, struct kernel_sigaction *previous)
{
    struct kernel_sigaction default_action = {0};
    return SYS(rt_sigaction, signal, &default_action, previous, sizeof default_action.mask);
}

void take_over_signals(void)
{
    must(change_mask(SIG_BLOCK, SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ), &caller_mask),
         "hold signals");
    /* With SIGCHLD ignored, the kernel would discard the program's status. */
    must(reset_action(SIGCHLD, &caller_sigchld), "hold signals");
}

void os_hold_signals(void)
{
    static bool tried;
    if (!tried) {
        tried = true;
        must(change_mask(SIG_BLOCK, all_signals, NULL), "hold signals");
    }
}

void restore_signals(void)
{
    if (caller_sigchld.handler)
        must(SYS(rt_sigaction, SIGCHLD, &caller_sigchld, NULL, sizeof caller_mask),
             "restore signals");
    must(change_mask(SIG_SETMASK, caller_mask, NULL), "restore signals");
}

void note_missed_signals(void)
{
    SYS(rt_sigpending, &missed_signals, sizeof missed_signals);
}

void prepare_to_serve(void)
{
    if (side_work.watched[0].events)
        return;
    int64_t signals =
        must(SYS(signalfd4, -1, &all_signals, sizeof all_signals, O_CLOEXEC), "wait for signals");
    side_work.watched[0] = (struct pollfd){.fd = (int)signals, .events = POLLIN};
}

void serve_while_waiting(int descriptor, bool (*serve)(void))
{
    side_work.watched[1] = (struct pollfd){.fd = descriptor, .events = POLLIN};
    side_work.serve = serve;
}

static struct timespec as_timespec(int64_t microseconds)
{
    return (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
}

/* Returns whether a signal is pending. */
static bool serve_once(const struct timespec *timeout)
{
    struct pollfd *watched = side_work.watched;
    if (SYS(ppoll, watched, 2, timeout, NULL, 0) <= 0)
        return false;
    if (watched[1].revents && !(watched[1].revents & POLLIN && side_work.serve()))
        side_work.serve = NULL;
    return watched[0].revents;
}

int await_signal(int64_t deadline, bool *from_terminal)
{
    for (;;) {
        int64_t left = deadline == NO_DEADLINE ? 1 : deadline - os_monotonic_us();
        if (left <= 0)
            return 0;
        struct timespec limit = as_timespec(left);
        const struct timespec *timeout = deadline == NO_DEADLINE ? NULL : &limit;
        if (side_work.serve && !serve_once(timeout))
            continue;
        struct siginfo info = {0};
        int signal = (int)SYS(rt_sigtimedwait, &all_signals, &info, timeout, sizeof all_signals);
        if (signal > 0) {
            *from_terminal = info.si_code == SI_KERNEL && !(missed_signals & SIGNAL_BIT(signal));
            missed_signals &= ~SIGNAL_BIT(signal);
            return signal;
        }
    }
}

/* Takes the signal's default action, whatever the caller had arranged. */
static void succumb_to(int signal)
{
    reset_action(signal, NULL);
    SYS(kill, SYS0(getpid), signal);
    change_mask(SIG_UNBLOCK, SIGNAL_BIT(signal), NULL);
    change_mask(SIG_BLOCK, SIGNAL_BIT(signal), NULL);
}

void stop_with_program(int signal, int64_t deadline)
{
    if (relay_stop(signal, deadline))
        return;
    os_handle terminal = os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT);
    if (terminal < 0)
        return; /* there is no job control, and nobody to continue the launcher */
    os_close(terminal);
    /* A timer continues the launcher, so that stopping is no way round the timeout. */
    struct sigevent wake = {.sigev_signo = SIGCONT, .sigev_notify = SIGEV_SIGNAL};
    struct timespec interval_and_time[2] = {{0, 10000000}, as_timespec(deadline)};
    int timer = 0;
    if (SYS(timer_create, CLOCK_MONOTONIC, &wake, &timer) < 0)
        return;
    if (SYS(timer_settime, timer, TIMER_ABSTIME, interval_and_time, NULL) >= 0)
        succumb_to(signal);
    SYS(timer_delete, timer);
}

_Noreturn void os_exit(int64_t code, int signal)
{
    if (signal) /* a process that is not dumpable leaves no core; process 1 survives this */
        succumb_to(signal);
    for (;;)
        SYS(exit_group, signal ? 128 + signal : code);
}
