/* Running the program in a job. */
#include "runtime/windows/win32.h"

enum facility { HAS_JOB = 1 << 0, HAS_SANDBOX = 1 << 1 };

static struct command_line planned_command;
static struct job planned_job;

#define WINDOWS_MEANS(X)                        \
    X(GUARANTEE_TREE, 0, HAS_JOB, "Job Object") \
    X(GUARANTEE_NETWORK, 0, HAS_SANDBOX, "")    \
    X(GUARANTEE_LIMITS, 0, HAS_SANDBOX, "")     \
    X(GUARANTEE_PROCESSES, 0, HAS_SANDBOX, "")

void os_survey_host(const struct order *order, struct host_survey *host)
{
    static const struct means table[] = {WINDOWS_MEANS(AS_MEANS){0}};
    (void)order;
    *host = (struct host_survey){
        .table = table, .names = WINDOWS_MEANS(AS_NAME_OF_MEANS), .facilities = HAS_JOB};
    note_absence(host, HAS_SANDBOX, "Windows has no means for it", "run it on Linux");
}

/* The job ends the tree if the launcher is killed; nothing is left to write the records. What can
 * be refused here comes before the log's start record. */
_Noreturn void os_protect_run(struct run *run, void (*proceed)(void), void (*recover)(void))
{
    (void)recover;
    planned_command = compose_command_line(run->plan);
    planned_job = create_job(run->plan->order);
    proceed();
    os_exit(FAIL_START, 0);
}

static void check_workdir_exists(const struct run *run)
{
    const struct anchors *anchors = &run->plan->anchors;
    const char *workdir = anchors->workdir;
    /* A rehearsal has made no scratch directory. */
    if (workdir && !(run->is_rehearsal && is_in_scratch(anchors, workdir)))
        os_close(must_on(os_open(OS_HERE, workdir, OPEN_DIRECTORY), "enter", workdir));
}

void os_run(struct run *run)
{
    check_workdir_exists(run);
    if (run->is_rehearsal)
        return;
    if (was_interrupted()) /* too early for the program to have been told */
        fail(FAIL_START, "interrupted before the program started");
    HANDLE program = start_in_job(run->plan, &planned_command, planned_job.handle);
    describe_caller(run->result);
    supervise_job(run, &planned_job, program);
}

_Noreturn void os_end_launch(int64_t code, int signal)
{
    os_exit(code, signal);
}

/* Every launcher has the Job Object, and there is no more. */
const struct sandbox_part sandbox_part = {0};
const struct file_broker_part file_broker_part = {0};
const struct following_part following_part = {0};
const struct hosts_part hosts_part = {0};
const struct syslog_part syslog_part = {0};
const struct client_part client_part = {0};
const struct noexec_part noexec_part = {0};
const struct limits_part limits_part = {0};
