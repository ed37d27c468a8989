/* The launcher holds signals, and a kqueue, which is its event loop, tells it of them. It has
 * handlers only to break off a wait before the program has started, or after it has ended. */
#include "runtime/macos/macos.h"

#include <sys/event.h>
#include <sys/time.h>

enum { LAST_SIGNAL = 31, LONGEST_SLEEP_S = 86400 };

static sigset_t caller_mask;
static struct sigaction caller_sigchld;
static int events = -1;
static int relayed_group;

static int64_t change_mask(int how, int signal, sigset_t *previous)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, signal);
    return SYS(sigprocmask, how, &mask, previous);
}

static int64_t reset_action(int signal, struct sigaction *previous)
{
    struct sigaction default_action = {.sa_handler = SIG_DFL};
    return SYS(sigaction, signal, &default_action, previous);
}

static int64_t change_event(int identifier, int16_t filter, uint16_t flags, uint32_t notes)
{
    struct kevent change = {
        .ident = (uintptr_t)identifier, .filter = filter, .flags = flags, .fflags = notes};
    return SYS(kevent, events, &change, 1, NULL, 0, NULL);
}

int64_t take_over_signals(void)
{
    int64_t result = change_mask(SIG_BLOCK, SIGPIPE, &caller_mask);
    if (result >= 0)
        result = change_mask(SIG_BLOCK, SIGXFSZ, NULL);
    /* With SIGCHLD ignored, the kernel would discard the program's status. */
    return result < 0 ? result : reset_action(SIGCHLD, &caller_sigchld);
}

static void open_queue(void)
{
    events = (int)SYS0(kqueue);
    must(events, "wait for signals");
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        if (signal != SIGKILL && signal != SIGSTOP)
            must(change_event(signal, EVFILT_SIGNAL, EV_ADD, 0), "wait for signals");
}

/* The queue hears only of what is sent after it is set up, so that comes first. */
void os_hold_signals(void)
{
    static bool has_tried_queue;
    sigset_t all;
    sigfillset(&all);
    if (!has_tried_queue) {
        has_tried_queue = true;
        open_queue();
    }
    sigprocmask(SIG_BLOCK, &all, NULL);
}

void os_defer_signals(bool defer)
{
    static sigset_t before;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, defer ? &all : &before, defer ? &before : NULL);
}

static int64_t set_handler(int signal, void (*handler)(int signal), struct sigaction *previous)
{
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    return SYS(sigaction, signal, &action, previous);
}

bool is_ignored(int signal)
{
    struct sigaction present;
    return sigaction(signal, NULL, &present) != 0 || present.sa_handler == SIG_IGN;
}

void catch_signal(int signal, void (*handler)(int signal))
{
    if (!is_ignored(signal) && set_handler(signal, handler, NULL) == 0 &&
        !sigismember(&caller_mask, signal))
        change_mask(SIG_UNBLOCK, signal, NULL);
}

static void only_interrupt(int signal)
{
    (void)signal;
}

/* The queue must not hear of the alarm, or it would be passed on to the program. */
int64_t with_time_limit(uint64_t wait_ms, int64_t (*call)(const void *context), const void *context)
{
    struct itimerval limit = {.it_interval = {.tv_usec = 10000},
                              .it_value = {(time_t)(wait_ms / 1000), (int)(wait_ms % 1000 * 1000)}};
    struct itimerval previous_limit = {0};
    struct sigaction previous = {0};
    sigset_t mask;
    change_event(SIGALRM, EVFILT_SIGNAL, EV_DELETE, 0);
    set_handler(SIGALRM, only_interrupt, &previous);
    change_mask(SIG_UNBLOCK, SIGALRM, &mask);
    setitimer(ITIMER_REAL, &limit, &previous_limit);
    int64_t result = call(context);
    setitimer(ITIMER_REAL, &previous_limit, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGALRM, &previous, NULL);
    change_event(SIGALRM, EVFILT_SIGNAL, EV_ADD, 0);
    return result;
}

void restore_signals(void)
{
    must(SYS(sigaction, SIGCHLD, &caller_sigchld, NULL), "restore signals");
    must(SYS(sigprocmask, SIG_SETMASK, &caller_mask, NULL), "restore signals");
}

void relay_to_group(int program)
{
    relayed_group = program;
}

bool watch_for_exit(int process)
{
    return change_event(process, EVFILT_PROC, EV_ADD | EV_ONESHOT, NOTE_EXIT) != -ESRCH;
}

void watch_for_input(int descriptor)
{
    change_event(descriptor, EVFILT_READ, EV_ADD | EV_CLEAR, 0);
}

/* The queue does not say who sent a signal, so this goes by its kind. */
static bool is_for_a_whole_job(int signal)
{
    return signal == SIGINT || signal == SIGQUIT || signal == SIGHUP || signal == SIGTSTP ||
           signal == SIGCONT || signal == SIGWINCH || signal == SIGINFO;
}

int await_signal(struct event_loop *loop, int64_t deadline, bool *reached_group)
{
    (void)loop;
    *reached_group = false; /* the program is in no group that the launcher is in */
    for (int64_t left; (left = deadline - os_monotonic_us()) > 0;) {
        struct timespec limit = {left / 1000000, left % 1000000 * 1000};
        if (limit.tv_sec > LONGEST_SLEEP_S) /* kevent refuses a very distant time */
            limit.tv_sec = LONGEST_SLEEP_S;
        struct kevent event = {0};
        if (kevent(events, NULL, 0, &event, 1, deadline == NO_DEADLINE ? NULL : &limit) < 1)
            continue;
        int signal = event.filter == EVFILT_SIGNAL ? (int)event.ident : SIGCHLD;
        if (!is_for_a_whole_job(signal))
            return signal;
        signal_tree(relayed_group, signal);
    }
    return 0;
}

void raise_by_default(int signal, bool whole_job)
{
    change_event(signal, EVFILT_SIGNAL, EV_DELETE, 0); /* or it would be passed on afterwards */
    reset_action(signal, NULL);
    kill(getpid(), signal); /* first: a shell that continues the job at once then cancels it */
    if (whole_job)
        signal_group(getpgrp(), signal);
    change_mask(SIG_UNBLOCK, signal, NULL);
    change_mask(SIG_BLOCK, signal, NULL);
    change_event(signal, EVFILT_SIGNAL, EV_ADD, 0);
}

_Noreturn void os_exit(int64_t code, int signal)
{
    static const struct rlimit no_core = {0};
    if (signal) {
        setrlimit(RLIMIT_CORE, &no_core);
        raise_by_default(signal, false);
    }
    _exit(signal ? 128 + signal : (int)code);
}
