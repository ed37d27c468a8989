/* Supervising from a fork. The launcher keeps its own view of the host for the records, passes
 * signals in, and reads the fork's reports from a pipe. */
#include "runtime/linux/linux.h"

enum report_kind { REPORT_NONE, REPORT_STOP, REPORT_RESULT, REPORT_FAILURE, REPORT_SETBACK };

/* Small enough for a pipe to carry in one piece. */
struct report {
    enum report_kind kind;
    uint32_t detail;  /* the signal, the failure's code or the setback's guarantees */
    int64_t deadline; /* of a stop */
    struct result result;
    char text[1024];
};

static struct {
    struct launch *launch;
    bool is_fork;
    int pipe[2];
    struct report report;
} relay;

static void send_report(enum report_kind kind, uint32_t detail, const char *text)
{
    size_t length = strlen(text), room = sizeof relay.report.text - 1;
    relay.report.kind = kind;
    relay.report.detail = detail;
    relay.report.result = relay.launch->result;
    memcpy(relay.report.text, text, length < room ? length : room);
    os_write(relay.pipe[1], &relay.report, sizeof relay.report);
}

static void report_failure(enum failure_code code, const char *reason)
{
    send_report(REPORT_FAILURE, code, reason);
}

_Noreturn void give_up_fork(uint32_t guarantees, const char *cause)
{
    send_report(REPORT_SETBACK, guarantees, cause);
    os_exit(0, 0);
}

bool relay_stop(int signal, int64_t deadline)
{
    relay.report.deadline = deadline;
    if (relay.is_fork)
        send_report(REPORT_STOP, (uint32_t)signal, "");
    return relay.is_fork;
}

static _Noreturn void be_the_fork(struct launch *launch, launch_stage *prepare)
{
    relay.is_fork = true;
    on_failure(report_failure);
    launch->caller.host = ""; /* the launcher describes the caller itself */
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL), "tie the program to the launcher");
    /* If the launcher died before that, the pipe has no reader and this write fails. */
    must(os_close(relay.pipe[0]), "tie the program to the launcher");
    must(os_write(relay.pipe[1], &relay.report, sizeof relay.report), "reach the launcher");
    if (prepare)
        prepare(launch);
    run_here(launch);
    send_report(REPORT_RESULT, 0, "");
    os_exit(0, 0);
}

static bool receive_report(void)
{
    struct report *report = &relay.report;
    if (SYS(read, relay.pipe[0], report, sizeof *report) != sizeof *report)
        return false;
    if (report->kind == REPORT_STOP)
        stop_with_program((int)report->detail, report->deadline);
    return report->kind <= REPORT_STOP;
}

/* Returns the fork's status. */
static int relay_signals(int fork)
{
    int status = SIGKILL;
    for (;;) {
        bool from_terminal = false;
        int signal = await_signal(NO_DEADLINE, &from_terminal);
        int64_t reaped = signal == SIGCHLD ? poll_child(fork, 0, &status, NULL) : 0;
        if (reaped != 0)
            return status;
        forward_signal(fork, signal, from_terminal);
    }
}

static const struct setback *setback_of(uint32_t guarantees, const char *cause)
{
    static struct setback setback;
    setback = (struct setback){guarantees, substring(cause, strlen(cause))};
    return &setback;
}

const struct setback *run_in_fork(struct launch *launch, int64_t flags, launch_stage *prepare)
{
    struct report *report = &relay.report;
    memset(&relay, 0, sizeof relay);
    relay.launch = launch;
    must(SYS(pipe2, relay.pipe, O_CLOEXEC | O_NONBLOCK), "start a process");
    prepare_to_serve();
    note_missed_signals();
    int64_t fork = SYS(clone, flags | SIGCHLD, 0);
    if (fork == 0)
        be_the_fork(launch, prepare);
    os_close(relay.pipe[1]);
    if (fork < 0)
        return setback_of(0, os_error_text(fork));

    serve_while_waiting(relay.pipe[0], receive_report);
    while_running(launch);
    int status = relay_signals((int)fork);
    serve_while_waiting(-1, NULL);
    while (report->kind <= REPORT_STOP && receive_report()) {
    }
    if (report->kind == REPORT_SETBACK)
        return setback_of(report->detail, report->text);
    if (report->kind > REPORT_STOP) {
        launch->result = report->result;
    } else { /* it was killed, and the program with it; what else the run enforced is unknown */
        launch->result.outcome = OUTCOME_EXITED;
        launch->result.signal = WTERMSIG(status) ? WTERMSIG(status) : SIGKILL;
        launch->result.lacking |= launch->order->without & launch->result.needed;
        launch->result.lacking |= flags & CLONE_NEWPID ? 0 : GUARANTEE_TREE;
    }
    if (report->kind == REPORT_FAILURE)
        fail_with((enum failure_code)report->detail, report->text);
    return NULL;
}
