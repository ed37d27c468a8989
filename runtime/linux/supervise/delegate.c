/* Supervising from inside namespaces. The guardian keeps its own view of the host for the records.
 * A delegate may be unable to name it, and so wakes it through a pipe. */
#include "runtime/linux/supervise/supervise.h"

static struct {
    struct run *run;
    void (*prepare)(struct run *run);
    const struct start_hooks *hooks;
    int bell[2];
    _Atomic bool is_prepared, is_done;
    struct error error; /* if `reason` is set */
} delegate;

static void note_delegate_failure(const struct error *error)
{
    delegate.error = *error;
    delegate.is_done = true;
}

static void be_delegate(void)
{
    struct event_loop loop = {.bell = delegate.bell[1]};
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL), "tie the program to the launcher");
    delegate.prepare(delegate.run);
    delegate.is_prepared = true;
    must(SYS(write, loop.bell, "", 1), "reach the launcher");
    start_and_supervise(delegate.run, &loop, delegate.hooks);
    delegate.is_done = true;
    for (int stream = 0; stream < 3; stream++) /* its end may be slow, or never come */
        os_close(stream);
    ring_guardian();
    os_exit(0, 0);
}

static struct {
    int64_t (*task)(void);
    int64_t result;
    uint32_t is_underway;
} errand;

static void run_errand(void)
{
    shared.errand = NULL;
    errand.result = errand.task();
    __atomic_store_n(&errand.is_underway, false, __ATOMIC_SEQ_CST);
    wake_waiters(&errand.is_underway);
}

void ring_guardian(void)
{
    RETRY_WHILE (SYS(write, delegate.bell[1], "", 1) < 0)
        continue;
}

/* A front that is stopped or dead does not answer, but then the run is stopped or ending too. */
int64_t run_in_front(int64_t (*task)(void))
{
    errand.task = task;
    errand.is_underway = true;
    shared.errand = run_errand;
    ring_guardian();
    await_change(&errand.is_underway, true, NO_DEADLINE);
    return errand.result;
}

static bool hear_bell(int descriptor, int events)
{
    char rings[16];
    SYS(read, descriptor, rings, sizeof rings);
    return events & POLLIN;
}

/* Until the delegate is prepared, another may be needed, and must start in the caller's session. */
static void await_delegate(struct event_loop *loop, int id)
{
    for (int64_t deadline = NO_DEADLINE;;) {
        struct siginfo info;
        int signal = next_signal(loop, deadline, &info);
        note_own_signal(signal);
        if (signal == 0 || helper_has_ended(id, delegate.is_done, &deadline))
            return;
        if (delegate.is_prepared)
            leave_callers_group();
        if ((shared.stop_signal || shared.errand) && !shared.front_is_dead)
            ring(shared.front);
        ring(id);
    }
}

/* The delegate was killed, and the program with it. */
static void end_without_delegate(struct run *run, struct event_loop *loop, int id)
{
    if (shared.tree_has_ended)
        return;
    kill_orphans(run, loop, id);
    shared.tree_has_ended = true;
    if (!program_ran(run->result))
        fail(FAIL_START, "a process of the launcher was killed");
    note_killed(run->result);
}

const struct error *delegate_run(struct run *run, int64_t flags, void (*prepare)(struct run *run),
                                 const struct start_hooks *hooks)
{
    struct event_loop loop = {0};
    memset(&delegate, 0, sizeof delegate);
    delegate.run = run;
    delegate.prepare = prepare;
    delegate.hooks = hooks;
    become_subreaper(run->plan);
    must(SYS(pipe2, delegate.bell, O_CLOEXEC | O_NONBLOCK), "start a process");
    open_event_loop(&loop);
    watch_descriptor(&loop, delegate.bell[0], hear_bell);

    failure_handler *handler = on_failure(note_delegate_failure);
    int64_t id = start_helper(flags | SIGCHLD, be_delegate);
    if (id > 0) {
        shared.program = (int)id;
        describe_caller(run->result);
        await_delegate(&loop, (int)id);
        forget_abandoned_frames();
    }
    on_failure(handler);
    if (is_shortage(id))
        must(id, "start a process");
    if (id < 0)
        return refusal(FAIL_START, "%s", os_error_text(id));
    if (!delegate.is_done)
        end_without_delegate(run, &loop, (int)id);
    else if (delegate.error.reason && delegate.is_prepared)
        fail_with(&delegate.error);
    return delegate.error.reason ? &delegate.error : NULL;
}
