/* Calls that block for a limited time: a timer interrupts them. */
#include "runtime/linux/host/host.h"

static void only_interrupt(int signal)
{
    (void)signal;
}

static int64_t call_under_timer(uint64_t wait_ms, int64_t (*call)(const void *context),
                                const void *context)
{
    /* The timer repeats, in case it first fires before the call blocks. */
    struct timeval interval_and_time[2] = {
        {0, 10000}, {(int64_t)(wait_ms / 1000), (int64_t)(wait_ms % 1000 * 1000)}};
    struct timeval previous[2] = {{0}};
    int64_t result = SYS(setitimer, ITIMER_REAL, interval_and_time, previous);
    if (result < 0)
        return result;
    result = call(context);
    SYS(setitimer, ITIMER_REAL, previous, NULL);
    return result;
}

int64_t with_time_limit(uint64_t wait_ms, int64_t (*call)(const void *context), const void *context)
{
    uint64_t mask = 0;
    struct kernel_sigaction previous = {0};
    int64_t result = set_handler(SIGALRM, only_interrupt, &previous);
    if (result < 0)
        return result;
    result = change_mask(SIG_UNBLOCK, SIGNAL_BIT(SIGALRM), &mask);
    if (result >= 0) {
        result = call_under_timer(wait_ms, call, context);
        change_mask(SIG_SETMASK, mask, NULL);
    }
    SYS(rt_sigaction, SIGALRM, &previous, NULL, sizeof mask);
    return result;
}

static int64_t block_on_lock(const void *file)
{
    return SYS(flock, *(const os_handle *)file, LOCK_EX);
}

/* It blocks, and does not poll, so that waiters take turns. */
int64_t os_lock(os_handle file, uint64_t wait_ms)
{
    int64_t result = SYS(flock, file, LOCK_EX | LOCK_NB);
    if (result == -EAGAIN && wait_ms > 0)
        result = with_time_limit(wait_ms, block_on_lock, &file);
    return result == -EINTR ? -EAGAIN : result;
}
