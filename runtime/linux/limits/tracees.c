/* The supervisor as the tracer of the tree. It hears every thread that has stopped before it lets
 * any go on, so none can starve the others, or keep the supervisor from its deadline. */
#include "runtime/linux/limits/processes.h"

enum { STOP_AT_CALL = SIGTRAP | 0x80 };

static struct {
    const struct plan *plan;
    struct text held; /* of struct held_thread */
    uint64_t refusals;
    bool has_threads;
    struct rusage reaped; /* all that the supervisor's own children have used */
} tracing_state;

static struct held_thread *first_held(void)
{
    return (void *)tracing_state.held.bytes;
}

static size_t held_count(void)
{
    return tracing_state.held.length / sizeof(struct held_thread);
}

/* Returns what was known of a thread, which a new report about it outdates. */
static struct held_thread forget_held(int id)
{
    for (size_t i = 0; i < held_count(); i++) {
        struct held_thread known = first_held()[i];
        if (known.id == id) {
            first_held()[i].id = 0;
            return known;
        }
    }
    return (struct held_thread){0};
}

static int64_t count_standing(enum standing standing)
{
    int64_t count = 0;
    for (size_t i = 0; i < held_count(); i++)
        count += first_held()[i].id && first_held()[i].standing == standing;
    return count;
}

/* Ends the wait of those that want to trace this thread; returns whether there were any. */
static bool release_debuggers(int id)
{
    bool is_wanted = false;
    for (struct held_thread *thread = first_held(); thread < first_held() + held_count(); thread++)
        if (thread->id && thread->standing == ASKS_TO_TRACE && thread->other == id) {
            thread->standing = MAY_GO;
            is_wanted = true;
        }
    return is_wanted;
}

/* With no filter, which sandbox.without may excuse, there is no limit. */
static int64_t room_for(int64_t wanted)
{
    const struct plan *plan = tracing_state.plan;
    return room_under(uses(plan, HAS_SECCOMP) ? plan->order->processes.value : INT32_MAX, wanted);
}

/* The program's own filter may have stopped the call, and then it fails as with no tracer. */
static void consider_call(struct held_thread *thread)
{
    struct stopped_call call = {0};
    bool is_read = read_stopped_call(thread->id, &call);
    uint64_t flags = (call.number & ~(int64_t)X32_BIT) == CALL_clone ? call.arguments[0] : 0;
    if (is_read && call.number == CALL_ptrace) {
        consider_ptrace(thread, &call);
    } else if (is_read && starts_process(call.number) &&
               (!(flags & CLONE_UNTRACED) ||
                set_first_argument(thread->id, flags & ~(uint64_t)CLONE_UNTRACED))) {
        thread->standing = ASKS_TO_FORK;
        if (flags & CLONE_FILES)
            shared.processes_share_descriptors = true;
    } else {
        kill_unless(fail_stopped_call(thread->id, ENOSYS), thread->id);
    }
}

/* The child may have run and ended already. */
static void count_child_of(int parent)
{
    uint64_t child = 0;
    if (trace_thread(PTRACE_GETEVENTMSG, parent, 0, (int64_t)&child) == 0)
        count_process((int)child, !has_child(P_PID, (int)child));
}

/* A new process stops before its first step. If its parent was killed while forking, its place may
 * have gone to another by then. */
static void count_newcomer(int id)
{
    if (count_process(id, false))
        kill_unless(room_for(0) >= 0, id);
}

static void hear_stop(int id, int status)
{
    int signal = WSTOPSIG(status), event = status >> 16;
    struct held_thread before = forget_held(id), thread = {.id = id, .standing = MAY_GO};
    tracing_state.has_threads |= event == PTRACE_EVENT_CLONE;
    if (before.standing == IS_FINISHING_CALL &&
        follow_rest_of_call(&before, signal == STOP_AT_CALL))
        thread = before;
    else if (event == PTRACE_EVENT_SECCOMP)
        consider_call(&thread);
    else if (event == PTRACE_EVENT_STOP)
        count_newcomer(id);
    else if (event >= PTRACE_EVENT_FORK && event <= PTRACE_EVENT_CLONE)
        count_child_of(id);
    else if (signal == STOP_AT_CALL && before.standing == IS_IN_PTRACE)
        take_back(before.other);
    else if (!event && signal != STOP_AT_CALL)
        thread.signal = signal;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        thread.standing = STAYS_STOPPED;
    else /* SIGCONT wakes every thread */
        thread.was_woken = thread.signal || event == PTRACE_EVENT_STOP ||
                           (before.standing == IS_FINISHING_CALL && before.was_woken);
    text_append(&tracing_state.held, (const char *)&thread, sizeof thread);
}

/* A fork that is underway may fail, or have a child that is counted already, so none is refused
 * until those are over. The stop at the end of the call tells of one that fails. */
static void decide_on_forks(void)
{
    int64_t asking = count_standing(ASKS_TO_FORK), forking = count_standing(IS_FORKING);
    int64_t room = asking ? room_for(asking + forking) : 0;
    for (size_t i = 0; i < held_count(); i++) {
        struct held_thread *thread = &first_held()[i];
        if (!thread->id || thread->standing != ASKS_TO_FORK)
            continue;
        if (forking < room) {
            forking++;
            thread->standing = IS_FORKING;
            trace_thread(PTRACE_SYSCALL, thread->id, 0, 0);
        } else if (forking == 0) {
            tracing_state.refusals++;
            thread->standing = MAY_GO;
            kill_unless(fail_stopped_call(thread->id, EAGAIN), thread->id);
        }
    }
}

static bool is_decided_on(const struct held_thread *thread)
{
    return thread->id && (thread->standing == MAY_GO || thread->standing == STAYS_STOPPED);
}

/* Never a thread that asks to fork, since the call would then go on. */
static void lend_wanted_threads(void)
{
    for (size_t i = 0; i < held_count(); i++) {
        struct held_thread *thread = &first_held()[i];
        if (is_decided_on(thread) && release_debuggers(thread->id)) {
            trace_thread(PTRACE_DETACH, thread->id, 0, thread->signal);
            thread->id = 0;
        }
    }
}

static void let_go(struct held_thread *thread)
{
    if (thread->other)
        thread->standing = IS_IN_PTRACE;
    else if (thread->was_woken)
        mend_cut_call(thread);
    int request = thread->standing == STAYS_STOPPED ? PTRACE_LISTEN
                  : thread->standing == MAY_GO      ? PTRACE_CONT
                                                    : PTRACE_SYSCALL;
    trace_thread(request, thread->id, 0, thread->signal);
    if (request != PTRACE_SYSCALL)
        thread->id = 0;
}

static void answer_held(void)
{
    size_t kept = 0;
    decide_on_forks();
    if (count_standing(ASKS_TO_TRACE) > 0)
        lend_wanted_threads();
    for (size_t i = 0; i < held_count(); i++) {
        struct held_thread *thread = &first_held()[i];
        if (is_decided_on(thread))
            let_go(thread);
        if (thread->id)
            first_held()[kept++] = *thread;
    }
    tracing_state.held.length = kept * sizeof(struct held_thread);
}

static struct timeval time_since(struct timeval before, struct timeval now)
{
    return (struct timeval){now.tv_sec - before.tv_sec, now.tv_usec - before.tv_usec};
}

/* What wait4 tells of another's child will be told again, as part of what its parent used. */
static void measure_reaped(struct rusage *usage)
{
    struct rusage before = tracing_state.reaped;
    SYS(getrusage, RUSAGE_CHILDREN, &tracing_state.reaped);
    usage->ru_utime = time_since(before.ru_utime, tracing_state.reaped.ru_utime);
    usage->ru_stime = time_since(before.ru_stime, tracing_state.reaped.ru_stime);
}

static int64_t poll_tracee(int *status, struct rusage *usage)
{
    struct siginfo next = {0};
    if (tracing_state.has_threads &&
        SYS(waitid, P_ALL, 0, &next, WEXITED | WUNTRACED | WNOHANG | WNOWAIT | WAIT_ANY_KIND,
            NULL) == 0 &&
        !next.si_pid)
        return 0;
    if (next.si_pid && next.si_code < CLD_TRAPPED)
        guard_parents_writes(next.si_pid);
    int64_t id =
        next.si_pid ? poll_child(next.si_pid, WUNTRACED | WAIT_ANY_KIND, status, usage) : 0;
    return id > 0 ? id : poll_child(-1, WUNTRACED | WAIT_ANY_KIND, status, usage);
}

int64_t poll_tracees(int *status, struct rusage *usage)
{
    int64_t id;
    while ((id = poll_tracee(status, usage)) > 0) {
        if (!WIFSTOPPED(*status)) {
            forget_held((int)id);
            release_debuggers((int)id);
            count_process((int)id, true);
            measure_reaped(usage);
            return id;
        }
        hear_stop((int)id, *status);
        if (*status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(*status) != SIGTRAP)
            return id;
    }
    answer_held();
    return id;
}

static bool is_before_linux_5_7(void)
{
    struct utsname names = {0};
    SYS(uname, &names);
    const char *cursor = names.release;
    int64_t major = read_decimal(&cursor);
    cursor++;
    return major < 5 || (major == 5 && read_decimal(&cursor) < 7);
}

void begin_tracing(const struct plan *plan, int program)
{
    shared.execution_blocks_proc = is_before_linux_5_7();
    tracing_state.plan = plan;
    SYS(getrusage, RUSAGE_CHILDREN, &tracing_state.reaped);
    count_process(program, false);
}

void report_refused_forks(const struct order *order)
{
    uint64_t count = tracing_state.refusals;
    tracing_state.refusals = 0;
    if (count)
        say("the run reached limits.processes = %s, so %s attempt%s to start a process failed",
            decimal(order->processes.value), decimal(count), count == 1 ? "" : "s");
}
