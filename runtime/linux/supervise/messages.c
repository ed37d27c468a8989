/* How signals get from the front to the supervisor, and job control back. */
#include "runtime/linux/supervise/supervise.h"

enum { REACHED_GROUP = 0x80 };

struct shared_state shared;

static struct {
    uint8_t signals[UINT8_MAX + 1]; /* a ring; each may have REACHED_GROUP added */
    _Atomic uint8_t posted, taken;
    /* Signals that the guardian or a delegate got too. Those came before the program existed, or
     * were sent to processes by name, so the witness's copy proves nothing. */
    _Atomic uint64_t doubted;
} messages;

void ring(int process)
{
    RETRY_WHILE (process > 0 && SYS(kill, process, SIGCHLD) < 0)
        continue;
}

void post_signal(int signal, bool reached_group)
{
    uint8_t place = messages.posted;
    if ((uint8_t)(place + 1) == messages.taken)
        return;
    messages.signals[place] = (uint8_t)(signal | (reached_group ? REACHED_GROUP : 0));
    messages.posted = (uint8_t)(place + 1);
    ring(shared.guardian);
}

void note_own_signal(int signal)
{
    if (signal > 0 && signal != SIGCHLD)
        messages.doubted |= SIGNAL_BIT(signal);
    else if (SYS0(getpid) == shared.guardian && SYS0(getppid) != shared.front)
        shared.front_is_dead = true;
}

void note_pending_signals(void)
{
    uint64_t pending = 0;
    SYS(rt_sigpending, &pending, sizeof pending);
    messages.doubted |= pending;
}

static int take_signal(bool *reached_group)
{
    int message = messages.signals[messages.taken], signal = message & ~REACHED_GROUP;
    messages.taken = (uint8_t)(messages.taken + 1);
    if (message & REACHED_GROUP) {
        *reached_group = !(messages.doubted & SIGNAL_BIT(signal));
        messages.doubted &= ~SIGNAL_BIT(signal);
    }
    return signal;
}

int await_signal(struct event_loop *loop, int64_t deadline, bool *reached_group)
{
    if ((shared.front_is_dead || shared.is_unprotected) && !loop->has_seen_end) {
        loop->has_seen_end = true;
        return SIGKILL;
    }
    if (messages.taken != messages.posted)
        return take_signal(reached_group);
    struct siginfo info;
    int signal = next_signal(loop, deadline, &info);
    /* A delegate shares the caller's group, so what it gets after the start proves nothing. */
    if (!loop->bell)
        note_own_signal(signal);
    return signal ? SIGCHLD : 0;
}

/* The supervisor itself never stops, so the deadline holds whatever the front does. */
void stop_with_program(struct event_loop *loop, int signal, int64_t deadline)
{
    (void)deadline;
    shared.stop_signal = signal;
    if (loop->bell)
        SYS(write, loop->bell, "", 1);
    else if (SYS0(getppid) == shared.front)
        ring(shared.front);
}

int64_t os_interruption(void)
{
    if (shared.guardian)
        note_own_signal(0);
    return shared.is_interrupted || shared.front_is_dead ? -EINTR : 0;
}
