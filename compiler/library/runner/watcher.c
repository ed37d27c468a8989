#include "compiler/library/runner/watcher.h"

#include "runtime/linux/supervise/supervise.h"

static struct {
    int channel, host;
    bool is_urgent;
} host_watcher;

void prepare_watching(int channel, int host, bool is_urgent)
{
    host_watcher.channel = channel;
    host_watcher.host = host;
    host_watcher.is_urgent = is_urgent;
}

/* The launch ends as it would if its front were killed. But the front lives on to reap its
 * children, which would otherwise be left to a host that may be process 1. The signal wakes it, or
 * breaks off its wait for exec.lock. */
static void abandon_run(void)
{
    shared.front_is_dead = true;
    SYS(kill, SYS0(getpid), SIGTERM);
}

/* Returns a signal for the run, or 0 after a while. A child that the host has forked keeps the
 * socket open, and so would hide the host's end. */
static int await_host(void)
{
    struct pollfd channel = {.fd = shared.front_is_dead ? -1 : host_watcher.channel,
                             .events = POLLIN};
    struct timespec patience = {.tv_sec = 1};
    uint8_t signal = 0;
    if (SYS(ppoll, &channel, 1, &patience, NULL, 0) > 0)
        return SYS(read, host_watcher.channel, &signal, 1) == 1 ? signal : SIGKILL;
    int64_t parent = SYS0(getppid); /* 0 if the host has its children in another PID namespace */
    return parent == host_watcher.host || parent == 0 ? 0 : SIGKILL;
}

static void watch_host(void)
{
    for (int signal; (signal = await_host()) != SIGKILL;)
        if (signal)
            SYS(kill, SYS0(getpid), signal);
    abandon_run();
    await_host();
    if (!shared.front) /* the plan is stuck in a file system, and nothing has been started */
        SYS(kill, SYS0(getpid), SIGKILL);
}

static int64_t start_host_watcher(void)
{
    static _Alignas(16) char stack[4096];
    return clone_on_stack(CALL_clone, CALL_exit,
                          CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
                          stack + sizeof stack, NULL, watch_host);
}

/* The launch has just noted the empty mask, for the program. From here on a signal leaves a receipt
 * too. */
void begin_watching(void)
{
    os_hold_signals();
    if (host_watcher.is_urgent)
        must(start_host_watcher(), "start a thread");
}

/* The thread would add a twentieth to the time of the shortest runs. */
void watch_if_lasting(void)
{
    static const struct timespec moment = {.tv_nsec = 10000000};
    const uint64_t child = SIGNAL_BIT(SIGCHLD);
    if (host_watcher.is_urgent)
        return;
    if (SYS(rt_sigtimedwait, &child, NULL, &moment, sizeof child) > 0)
        ring(shared.front); /* it is for the front's own loop */
    if (shared.has_ended || start_host_watcher() >= 0)
        return;
    say("cannot start a thread, without which the run could outlive its caller");
    abandon_run();
}
