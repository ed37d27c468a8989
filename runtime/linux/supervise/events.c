/* The event loop. */
#include "runtime/linux/supervise/supervise.h"

static const uint64_t all_signals = UINT64_MAX;

void open_event_loop(struct event_loop *loop)
{
    int64_t signals =
        must(SYS(signalfd4, -1, &all_signals, sizeof all_signals, O_CLOEXEC), "wait for signals");
    loop->watched[0] = (struct pollfd){.fd = (int)signals, .events = POLLIN};
}

void watch_descriptor(struct event_loop *loop, int descriptor, descriptor_handler *handler)
{
    if (loop->count == MOST_WATCHED)
        __builtin_trap();
    loop->count++;
    loop->watched[loop->count] = (struct pollfd){.fd = descriptor, .events = POLLIN};
    loop->handlers[loop->count] = handler;
}

/* Returns whether any handler ran. */
static bool serve_descriptors(struct event_loop *loop, const struct timespec *timeout)
{
    bool has_served = false;
    loop->watched[0].revents = 0;
    if (SYS(ppoll, loop->watched, 1 + loop->count, timeout, NULL, 0) <= 0)
        return false;
    for (int i = 1; i <= loop->count; i++) {
        has_served |= loop->watched[i].revents != 0;
        if (loop->watched[i].revents &&
            !loop->handlers[i](loop->watched[i].fd, loop->watched[i].revents))
            loop->watched[i].fd = -1;
    }
    return has_served;
}

/* Sets `limit` to the time left, and returns false if there is none. */
static bool time_until(int64_t deadline, struct timespec *limit)
{
    int64_t left = deadline == NO_DEADLINE ? 1 : deadline - os_monotonic_us();
    *limit = (struct timespec){left / 1000000, left % 1000000 * 1000};
    return left > 0;
}

int next_signal(struct event_loop *loop, int64_t deadline, struct siginfo *info)
{
    for (struct timespec limit; time_until(deadline, &limit);) {
        struct timespec *timeout = deadline == NO_DEADLINE ? NULL : &limit;
        if (loop->count > 0) {
            bool has_served = serve_descriptors(loop, timeout);
            if (!loop->watched[0].revents && has_served)
                return SIGCHLD;
            limit = (struct timespec){0};
            timeout = &limit;
        }
        int signal = (int)SYS(rt_sigtimedwait, &all_signals, info, timeout, sizeof all_signals);
        if (signal > 0)
            return signal;
    }
    return 0;
}

bool await_change(uint32_t *word, uint32_t value, int64_t deadline)
{
    struct timespec limit;
    while (__atomic_load_n(word, __ATOMIC_SEQ_CST) == value) {
        if (!time_until(deadline, &limit))
            return false;
        SYS(futex, word, FUTEX_WAIT, value, deadline == NO_DEADLINE ? NULL : &limit);
    }
    return true;
}

void wake_waiters(uint32_t *word)
{
    RETRY_WHILE (SYS(futex, word, FUTEX_WAKE, INT32_MAX) < 0)
        continue;
}
