/* The launcher holds signals, and takes them when it waits. It has handlers only to break off a
 * wait before the program has started, or after it has ended. */
#include "runtime/linux/host/host.h"

void return_from_signal(void);
__asm__(".pushsection .text.return_from_signal,\"ax\"\n.globl return_from_signal\n"
        ".hidden return_from_signal\nreturn_from_signal:\n" SIGNAL_RETURN ".popsection\n");

enum { IGNORE_SIGNAL = 1 };

static uint64_t caller_mask;
static struct kernel_sigaction caller_sigchld;
static bool are_held;

int64_t change_mask(int how, uint64_t mask, uint64_t *previous)
{
    return SYS(rt_sigprocmask, how, &mask, previous, sizeof mask);
}

int64_t set_handler(int signal, void (*handler)(int signal), struct kernel_sigaction *previous)
{
    struct kernel_sigaction action = {.handler = (uintptr_t)handler,
                                      .flags = SA_RESTORER,
                                      .restorer = (uintptr_t)return_from_signal,
                                      .mask = UINT64_MAX};
    return SYS(rt_sigaction, signal, &action, previous, sizeof action.mask);
}

int64_t take_over_signals(void)
{
    int64_t result =
        change_mask(SIG_BLOCK, SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ), &caller_mask);
    /* With SIGCHLD ignored, the kernel would discard the program's status. */
    return result < 0 ? result : set_handler(SIGCHLD, NULL, &caller_sigchld);
}

void os_hold_signals(void)
{
    if (are_held)
        return;
    are_held = true;
    must(change_mask(SIG_BLOCK, UINT64_MAX, NULL), "hold signals");
}

void os_defer_signals(bool defer)
{
    static uint64_t before;
    change_mask(SIG_SETMASK, defer ? UINT64_MAX : before, defer ? &before : NULL);
}

bool is_ignored(int signal)
{
    struct kernel_sigaction present = {0};
    return SYS(rt_sigaction, signal, NULL, &present, sizeof present.mask) < 0 ||
           present.handler == IGNORE_SIGNAL;
}

/* Executing the program puts the default action back. */
void catch_signal(int signal, void (*handler)(int signal))
{
    if (is_ignored(signal) || set_handler(signal, handler, NULL) < 0)
        return;
    are_held = false;
    change_mask(SIG_UNBLOCK, SIGNAL_BIT(signal) & ~caller_mask, NULL);
}

void restore_signals(void)
{
    if (caller_sigchld.handler)
        must(SYS(rt_sigaction, SIGCHLD, &caller_sigchld, NULL, sizeof caller_mask),
             "restore signals");
    must(change_mask(SIG_SETMASK, caller_mask, NULL), "restore signals");
}

void raise_by_default(int signal)
{
    set_handler(signal, NULL, NULL);
    SYS(kill, SYS0(getpid), signal);
    change_mask(SIG_UNBLOCK, SIGNAL_BIT(signal), NULL);
    change_mask(SIG_BLOCK, SIGNAL_BIT(signal), NULL);
}

_Noreturn void os_exit(int64_t code, int signal)
{
    if (signal) /* a process that is not dumpable leaves no core; process 1 survives this */
        raise_by_default(signal);
    for (;;)
        SYS(exit_group, signal ? 128 + signal : code);
}
