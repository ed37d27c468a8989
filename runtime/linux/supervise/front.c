/* The process that the caller started, from the moment that there is something to clean up. */
#include "runtime/linux/supervise/supervise.h"

static void (*guardian_task)(void);

static void be_guardian(void)
{
    shared.guardian = (int)SYS0(getpid);
    SYS(prctl, PR_SET_NAME, "postern-guard"); /* so that it is not killed by name */
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGCHLD), "watch the launcher");
    guardian_task();
}

/* Without a terminal there is no job control, and nobody to continue the launcher. */
static void follow_stop(bool may_stop)
{
    int signal = may_stop ? shared.stop_signal : 0;
    shared.stop_signal = 0;
    os_handle terminal = signal ? os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT) : -1;
    if (terminal < 0)
        return;
    os_close(terminal);
    shared.front_is_stopping = true;
    if (!shared.has_ended)
        raise_by_default(signal);
    shared.front_is_stopping = false;
}

/* The library's caller is no shell, and would not continue a front that has stopped. */
static void relay_signals(int guardian, bool may_stop)
{
    struct event_loop loop = {0};
    for (int64_t deadline = NO_DEADLINE;;) {
        struct siginfo info = {0};
        int signal = next_signal(&loop, deadline, &info);
        while (shared.front == 1 && poll_child(-1, 0, NULL, NULL) > 0) {
            /* Process 1 also inherits orphans that are not of this run. */
        }
        if (signal == 0 ||
            (signal == SIGCHLD && helper_has_ended(guardian, shared.has_ended, &deadline)))
            return;
        if (shared.errand)
            shared.errand();
        if (signal == SIGCHLD)
            follow_stop(may_stop);
        else if (!shared.tree_has_ended)
            post_signal(signal, has_reached_group(&info));
        else if (ends_leftovers(signal))
            shared.is_interrupted = true;
    }
}

/* The guardian was killed, and the program with it. The rest of the tree are the front's children
 * now, but they cannot be told from any that it had before. */
static void take_over_run(struct run *run, bool is_subreaper)
{
    struct event_loop loop = {0};
    shared.guardian = 0;
    if (shared.tree_has_ended)
        return;
    if (is_subreaper)
        kill_orphans(run, &loop, shared.program);
    else
        run->result->has_survivors = program_ran(run->result);
    note_killed(run->result);
}

_Noreturn void os_protect_run(struct run *run, void (*proceed)(void), void (*recover)(void))
{
    _Alignas(16) char witness_stack[4096];
    const struct library_hooks *library = run->plan->call->library;
    bool is_subreaper = !has_child(P_ALL, 0) && SYS(prctl, PR_SET_CHILD_SUBREAPER, 1) == 0;
    shared.front = (int)SYS0(getpid);
    shared.steps_to_start = 2; /* the witness exists, and the guardian has left the session */
    guardian_task = proceed;
    int64_t guardian = start_helper(CLONE_FILES | SIGCHLD, be_guardian);
    shared.guardian = (int)must(guardian, "start a process");
    start_witness(witness_stack + sizeof witness_stack);
    allow_start();
    if (library)
        library->wait();
    relay_signals((int)guardian, !library);
    reap_witness();
    for (int i = 0; i < LAST_ERRANDS; i++)
        if (shared.last_errands[i])
            shared.last_errands[i]();
    if (!shared.has_ended) {
        take_over_run(run, is_subreaper);
        recover();
    }
    os_exit(shared.exit_code, shared.exit_signal);
}

/* A front that has stopped with the program would otherwise stay so after a timeout. */
static void continue_front(void)
{
    enum { INTERVAL_US = 1000 };
    uint32_t never_changes = 0;
    while (shared.front_is_stopping && SYS0(getppid) == shared.front) {
        SYS(kill, shared.front, SIGCONT);
        await_change(&never_changes, 0, os_monotonic_us() + INTERVAL_US);
    }
}

_Noreturn void os_end_launch(int64_t code, int signal)
{
    if (SYS0(getpid) != shared.guardian)
        os_exit(code, signal);
    shared.exit_code = code;
    shared.exit_signal = signal;
    shared.has_ended = true;
    continue_front();
    close_streams_of_thread();
    if (shared.has_thread && SYS0(getppid) == shared.front)
        ring(shared.front);
    os_exit(0, 0);
}
