/* From the supervisor to the program. The child shares the launcher's memory and descriptors until
 * it executes, and the supervisor sleeps that long. */
#include "runtime/linux/supervise/supervise.h"

static struct {
    struct run *run;
    const struct start_hooks *hooks;
    int64_t parent;
    void *stack;
    failure_handler *handler; /* the supervisor's, once the child has set its own */
    uint32_t is_underway;     /* the kernel clears it when the child executes or ends */
    struct error error;       /* why the child did not execute, if `reason` is set */
} spawning;

static void end_child(const struct error *error)
{
    spawning.error = *error;
}

static void die_with_parent(void)
{
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL), "tie the program to the launcher");
    must(SYS0(getppid) == spawning.parent ? 0 : -EPIPE, "tie the program to the launcher");
}

int64_t install_filter(const struct instruction *instructions, uint32_t count, unsigned flags)
{
    struct sock_fprog program = {(uint16_t)count, instructions};
    int64_t result = SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return result < 0 ? result : SYS(seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

int64_t filter_program(const struct order *order, struct filter filter, unsigned flags)
{
    if (order->parts.noexec)
        filter = order->parts.noexec->amend_filter(filter);
    return install_filter(filter.instructions, filter.count, flags);
}

void do_without_seccomp(struct plan *plan, int64_t error)
{
    fail_on(do_without(plan, HAS_SECCOMP | HAS_BROKER,
                       formatted("seccomp: %s", os_error_text(error)),
                       "use a host that allows seccomp filters"));
}

/* Both steps are long done, as a rule. If the front has died or is stopped, its step never comes,
 * and all that is lost is the witness. */
static void await_steps_to_start(void)
{
    enum { PATIENCE_US = 1000000 };
    for (uint32_t left; (left = __atomic_load_n(&shared.steps_to_start, __ATOMIC_SEQ_CST)) > 0;)
        if (!await_change(&shared.steps_to_start, left, os_monotonic_us() + PATIENCE_US))
            return;
}

static void become_program(void)
{
    struct run *run = spawning.run;
    const struct plan *plan = run->plan;
    spawning.handler = on_failure(end_child);
    struct strings words = program_words(plan);
    if (plan->order->parts.noexec)
        plan->order->parts.noexec->amend_words(plan, &words);
    if (plan->order->new_session)
        must(SYS0(setsid), "start a session");
    if (plan->order->parts.limits) {
        die_with_parent(); /* for which it may wait */
        plan->order->parts.limits->enter(run);
    }
    adopt_identity(plan);
    if (plan->user.differs) /* changing ids has undone it, for memory that is the launcher's too */
        must(protect_launcher(), "protect the launcher");
    die_with_parent(); /* after changing ids, which would undo it */
    enter_workdir(run);
    spawning.hooks->confine(run);
    set_limits(plan->order); /* after confining, which opens a descriptor */
    await_steps_to_start();
    restore_signals();
    exec_program(run, &words);
}

/* In the same session the guardian would keep the caller's process group from counting as orphaned,
 * which changes what Ctrl-Z does, and makes the kernel hang the group up when the program ends.
 * But a shell's job is no orphan anyway, and a program that leaves it must not become one. */
void leave_callers_group(void)
{
    static bool has_left;
    if (has_left)
        return;
    has_left = true;
    if (SYS(getpgid, 0) == shared.front && SYS(getsid, 0) != shared.front)
        SYS(setpgid, 0, 0);
    else
        SYS0(setsid);
    note_pending_signals();
    allow_start();
}

bool is_spawning(void)
{
    return __atomic_load_n(&spawning.is_underway, __ATOMIC_SEQ_CST);
}

static int64_t start_program_process(void)
{
    return clone_on_stack(CALL_clone, CALL_exit,
                          CLONE_VM | CLONE_FILES | CLONE_CHILD_CLEARTID | SIGCHLD, spawning.stack,
                          &spawning.is_underway, become_program);
}

static int spawn_program(struct run *run, const struct start_hooks *hooks, bool is_guardian)
{
    const struct limits_part *limits = run->plan->order->parts.limits;
    spawning.run = run;
    spawning.hooks = hooks;
    spawning.parent = SYS0(getpid);
    spawning.is_underway = true;
    spawning.stack = unused_stack();
    int64_t child =
        hooks->start ? hooks->start(run, start_program_process) : start_program_process();
    if (limits && child > 0)
        limits->hold(run, (int)child);
    if (is_guardian)
        leave_callers_group();
    else
        note_pending_signals();
    /* A Ctrl-Z can stop the child in its last moment, when nobody would yet follow it. */
    while (child > 0 && !await_change(&spawning.is_underway, true, os_monotonic_us() + 100000))
        if (limits && run->is_traced)
            limits->continue_traced((int)child);
        else
            SYS(kill, child, SIGCONT);
    forget_abandoned_frames();
    if (spawning.handler)
        on_failure(spawning.handler);
    must(child, "start a process");
    if (spawning.error.reason) {
        SYS(wait4, child, NULL, 0, NULL);
        fail_with(&spawning.error);
    }
    return (int)child;
}

void become_subreaper(struct plan *plan)
{
    if (SYS(prctl, PR_SET_CHILD_SUBREAPER, 1) < 0)
        fail_on(do_without(plan, HAS_SUBREAPER, "the launcher cannot become a subreaper",
                           "use a real Linux kernel"));
}

void start_and_supervise(struct run *run, struct event_loop *loop, const struct start_hooks *hooks)
{
    const struct limits_part *limits = run->plan->order->parts.limits;
    bool is_guardian = !loop->bell;
    run->caller_group = (int)must(SYS(getpgid, 0), "start a process");
    become_subreaper(run->plan);
    if (shared.front_is_dead || (is_guardian && SYS0(getppid) != shared.front))
        fail(FAIL_START, "the launcher was killed before the program started");
    if (hooks->watches || run->client)
        open_event_loop(loop);
    int program = spawn_program(run, hooks, is_guardian);
    if (is_guardian) {
        shared.program = program;
        describe_caller(run->result);
    }
    if (hooks->started)
        hooks->started(run, loop);
    supervise(run, loop, program);
    shared.tree_has_ended = true;
    dismiss_witness();
    if (limits)
        limits->end(run);
    if (run->plan->order->parts.following)
        run->plan->order->parts.following->end(run->result);
    if (run->plan->order->parts.hosts)
        run->plan->order->parts.hosts->leave();
    if (hooks->ended)
        hooks->ended();
}
