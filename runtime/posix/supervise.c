/* Waiting for the program, and ending what is left of its tree. */
#include "runtime/posix/posix.h"
#include "sys.h"

enum {
    KILL_INTERVAL_MS = 10,
    LATE_REAPS = 1024,
    CLIENT_PATIENCE_MS = 250,
    CLOSING_MS = 50,
    KILL_PATIENCE_US = 5000000 /* with no progress: a process is stuck in the kernel */
};

struct watch {
    struct run *run;
    struct event_loop *loop;
    int program;
    int64_t deadline; /* of the timeout */
    int64_t last_reaped;
    bool program_ended, tree_ended;
    bool heeds_client;  /* a wait ends when the SSH client has gone */
    bool is_abandoned;  /* the launcher was killed */
    int request;        /* a signal by which the caller has asked the run to end, or 0 */
    bool asked_to_stop; /* the launcher has had a SIGTSTP that it has not yet followed */
    int stopped_by;     /* the signal that last stopped the program, until that is followed */
};

static int64_t from_now(uint64_t ms)
{
    return ms > INT64_MAX / 2000 ? NO_DEADLINE : os_monotonic_us() + (int64_t)ms * 1000;
}

static int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

/* A signal to the caller's group has reached the program already, unless that has moved to a group
 * of its own; then that group gets it. */
static void forward_signal(const struct watch *watch, int signal, bool reached_group)
{
    if (signal == SIGPIPE || signal == SIGXFSZ || signal == SIGTTIN || signal == SIGTTOU ||
        watch->program <= 0)
        return;
    int64_t group = SYS(getpgid, watch->program);
    if (!reached_group ||
        (group != watch->run->caller_group && signal_group((int)group, signal).signalled == 0))
        SYS(kill, watch->program, signal);
}

int64_t poll_child(int which, int options, int *status, struct rusage *usage)
{
    int64_t child = -1;
    RETRY_WHILE (child < 0 && child != -ECHILD)
        child = SYS(wait4, which, status, WNOHANG | options, usage);
    return child;
}

static void account_for(struct result *result, const struct rusage *usage)
{
    int64_t rss_kb = usage->ru_maxrss * MAXRSS_UNIT / 1024;
    result->cpu_us += (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
                      usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
    if (rss_kb > result->max_rss_kb)
        result->max_rss_kb = rss_kb;
}

static int64_t poll_tree(const struct watch *watch, int *status, struct rusage *usage)
{
    return watch->run->is_traced ? watch->run->plan->order->parts.limits->poll_traced(status, usage)
                                 : poll_child(CHILDREN_OF_RUN(watch->program),
                                              WUNTRACED | WAIT_ANY_KIND, status, usage);
}

/* Gives up soon after the deadline, since orphans may come faster than they are reaped. */
static void reap_children(struct watch *watch, int64_t deadline)
{
    int status = 0;
    struct rusage usage = {0};
    int64_t child;
    int late_reaps = 0;
    while ((child = poll_tree(watch, &status, &usage)) > 0) {
        bool is_program = child == watch->program && !watch->program_ended;
        if (WIFSTOPPED(status)) {
            if (is_program)
                watch->stopped_by = WSTOPSIG(status);
            continue;
        }
        account_for(watch->run->result, &usage);
        watch->last_reaped = os_monotonic_us();
        if (is_program) {
            watch->program_ended = true;
            watch->run->result->exit_code = WEXITSTATUS(status);
            watch->run->result->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
        }
        if (watch->last_reaped > deadline && ++late_reaps == LATE_REAPS)
            break;
    }
    watch->tree_ended = watch->program_ended && !tree_remains(watch->program, child != -ECHILD);
}

/* Some programs answer SIGTSTP with SIGSTOP. Any other stop is not job control: a program that has
 * itself traced can report any signal as one. */
static void follow_job_control(struct watch *watch)
{
    int signal = watch->stopped_by == SIGSTOP && watch->asked_to_stop ? SIGTSTP : watch->stopped_by;
    if (signal != SIGTSTP && signal != SIGTTIN && signal != SIGTTOU)
        return;
    watch->stopped_by = 0;
    watch->asked_to_stop = false;
    if (!watch->program_ended && os_monotonic_us() < watch->deadline)
        stop_with_program(watch->loop, signal, watch->deadline);
}

/* Not a hang-up, against which a leftover may have used nohup. */
bool ends_leftovers(int signal)
{
    return is_request_to_end(signal) && signal != SIGHUP && !is_ignored(signal);
}

static bool is_deserted(const struct watch *watch)
{
    return watch->run->client && watch->run->client->has_gone();
}

/* Returns whether `goal`, which is one of the watch's flags, came true in time. It returns at once
 * when the launcher is killed. */
static bool wait_for(struct watch *watch, const bool *goal, int64_t deadline)
{
    for (int signal = -1; !*goal && signal != 0 && signal != SIGKILL;) {
        bool reached_group = false;
        signal = await_signal(watch->loop, deadline, &reached_group);
        if (signal == 0 || signal == SIGCHLD)
            reap_children(watch, deadline);
        else if (signal == SIGKILL)
            watch->is_abandoned = true;
        else if (!watch->program_ended)
            forward_signal(watch, signal, reached_group);
        else if (signal == SIGTSTP)
            stop_with_program(watch->loop, signal, watch->deadline);
        if (ends_leftovers(signal))
            watch->request = signal;
        watch->asked_to_stop |= signal == SIGTSTP;
        follow_job_control(watch);
        if (watch->heeds_client && is_deserted(watch))
            break;
    }
    return *goal;
}

static void kill_tree(struct watch *watch)
{
    watch->last_reaped = os_monotonic_us();
    while (os_monotonic_us() - watch->last_reaped < KILL_PATIENCE_US) {
        struct census last = signal_tree(watch->program, SIGKILL);
        if (wait_for(watch, &watch->tree_ended, from_now(KILL_INTERVAL_MS)))
            return;
        if (last.signalled == 0 && last.denied > 0)
            break;
    }
    watch->run->result->has_survivors = true;
}

/* Returns how many processes there were. */
static int end_tree(struct watch *watch)
{
    uint64_t grace_ms = watch->run->plan->order->grace_ms;
    struct census first = signal_tree(watch->program, SIGTERM);
    /* A stopped process cannot act on TERM. Most are not stopped, and are gone at once. */
    int64_t end_of_grace = from_now(grace_ms);
    if (wait_for(watch, &watch->tree_ended, from_now(grace_ms ? 1 : 0)))
        return first.signalled;
    signal_tree(watch->program, SIGCONT);
    if (watch->is_abandoned || !wait_for(watch, &watch->tree_ended, end_of_grace))
        kill_tree(watch);
    return first.signalled;
}

static bool leftovers_end_by(struct watch *watch, int64_t time)
{
    return wait_for(watch, &watch->tree_ended, earlier(time, watch->deadline)) ||
           watch->is_abandoned;
}

/* Returns once the leftovers have ended, are idle or may work no longer; returns whether they are
 * at work. Their first moments are not counted, since even a daemon has to start. */
static bool await_leftovers(struct watch *watch)
{
    const struct order *order = watch->run->plan->order;
    int64_t limit = order->timeout_ms ? watch->deadline : from_now(order->grace_ms);
    int64_t look = from_now(LEFTOVER_PATIENCE_MS);
    if (leftovers_end_by(watch, from_now(LEFTOVER_PATIENCE_MS / 2)))
        return false;
    /* Whoever ends the program by a signal does not want to wait for the rest. */
    bool was_ended = is_request_to_end(watch->run->result->signal);
    for (struct activity before = measure_tree(watch->program), after;; before = after) {
        if (leftovers_end_by(watch, look))
            return false;
        after = measure_tree(watch->program);
        if (was_ended || !(is_at_work(before, after) || (after.is_stopped && watch->asked_to_stop)))
            return false;
        if (watch->request || os_monotonic_us() >= limit || is_deserted(watch))
            return true;
        look = from_now(LEFTOVER_PATIENCE_MS);
    }
}

static void settle_leftovers(struct watch *watch)
{
    struct result *result = watch->run->result;
    /* A program that goes on to succeed has taken Ctrl-C for something else. */
    if (watch->request != SIGTERM && program_succeeded(result))
        watch->request = 0;
    bool are_at_work = await_leftovers(watch);
    if (watch->tree_ended || watch->is_abandoned)
        return;
    if (are_at_work && watch->request) {
        if (program_succeeded(result))
            result->signal = watch->request;
        result->reason = "a signal ended the run while processes that outlived the program worked";
    } else if (are_at_work) {
        note_timeout(watch->run, true);
    }
    result->leftovers_killed = end_tree(watch);
}

void note_killed(struct result *result)
{
    if (result->outcome != OUTCOME_EXITED)
        return;
    result->signal = SIGKILL;
    result->reason = "the launcher was killed, and so the run was ended";
}

/* Like wait_for, but it also returns when the SSH client has gone. */
static void wait_with_client(struct watch *watch, const bool *goal, int64_t deadline)
{
    watch->heeds_client = true;
    if (!is_deserted(watch))
        wait_for(watch, goal, deadline);
    watch->heeds_client = false;
}

/* Returns whether it ended in time. When the SSH client goes, a program that sees the end of its
 * input has a moment to store what it was sent, and to end by itself. */
static bool await_program(struct watch *watch)
{
    const struct client_part *client = watch->run->client;
    if (!client)
        return wait_for(watch, &watch->program_ended, watch->deadline);
    client->wake(watch->loop);
    wait_with_client(watch, &watch->program_ended, watch->deadline);
    int64_t limit = earlier(watch->deadline, from_now(CLIENT_PATIENCE_MS));
    if (watch->is_abandoned || !wait_for(watch, &watch->program_ended, limit))
        return false;
    /* The server closes the output first, and may not have come to the other streams. */
    if (watch->run->result->signal == SIGPIPE)
        wait_with_client(watch, &watch->is_abandoned, from_now(CLOSING_MS));
    client->blame(watch->run->result);
    return true;
}

void supervise(struct run *run, struct event_loop *loop, int program)
{
    const struct order *order = run->plan->order;
    struct watch watch = {.run = run,
                          .loop = loop,
                          .program = program,
                          .deadline =
                              order->timeout_ms ? from_now(order->timeout_ms) : NO_DEADLINE};
    run->result->outcome = OUTCOME_EXITED;
    if (await_program(&watch)) {
        if (!watch.tree_ended && !order->keep_leftovers)
            settle_leftovers(&watch);
    } else if (!watch.is_abandoned) {
        note_timeout(run, false);
        end_tree(&watch);
    }
    if (watch.is_abandoned && !watch.tree_ended) {
        kill_tree(&watch);
        note_killed(run->result);
    }
}

void kill_orphans(struct run *run, struct event_loop *loop, int program)
{
    struct watch watch = {.run = run,
                          .loop = loop,
                          .program = program,
                          .deadline = NO_DEADLINE,
                          .program_ended = true};
    run->is_traced = false;
    reap_children(&watch, from_now(KILL_INTERVAL_MS));
    if (!watch.tree_ended)
        kill_tree(&watch);
}
