/* flock with a time limit: it blocks, so that waiters take turns, until a timer interrupts it. */
#include "runtime/linux/linux.h"

void return_from_signal(void);
__asm__(".pushsection .text.return_from_signal,\"ax\"\n.globl return_from_signal\n"
        ".hidden return_from_signal\nreturn_from_signal:\n" SIGNAL_RETURN ".popsection\n");

static void only_interrupt(int signal)
{
    (void)signal;
}

static int64_t block_on_lock(os_handle file, uint64_t wait_ms)
{
    /* The timer repeats, in case it first fires before the call blocks. */
    struct timeval interval_and_time[2] = {
        {0, 10000}, {(int64_t)(wait_ms / 1000), (int64_t)(wait_ms % 1000 * 1000)}};
    struct timeval previous[2] = {{0}};
    int64_t result = SYS(setitimer, ITIMER_REAL, interval_and_time, previous);
    if (result < 0)
        return result;
    result = SYS(flock, file, LOCK_EX);
    SYS(setitimer, ITIMER_REAL, previous, NULL);
    return result == -EINTR ? -EAGAIN : result;
}

int64_t os_lock(os_handle file, uint64_t wait_ms)
{
    int64_t result = SYS(flock, file, LOCK_EX | LOCK_NB);
    if (result != -EAGAIN || wait_ms == 0)
        return result;
    uint64_t alarm = SIGNAL_BIT(SIGALRM), mask = 0;
    struct kernel_sigaction previous = {0}, action = {.handler = (uintptr_t)only_interrupt,
                                                      .flags = SA_RESTORER,
                                                      .restorer = (uintptr_t)return_from_signal};
    result = SYS(rt_sigaction, SIGALRM, &action, &previous, sizeof mask);
    if (result < 0)
        return result;
    result = SYS(rt_sigprocmask, SIG_UNBLOCK, &alarm, &mask, sizeof mask);
    if (result >= 0) {
        result = block_on_lock(file, wait_ms);
        SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    }
    SYS(rt_sigaction, SIGALRM, &previous, NULL, sizeof mask);
    return result;
}
