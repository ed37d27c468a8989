/* Running the program in a job. */
#include "runtime/launch.h"
#include "runtime/windows/win32.h"

static struct command_line planned_command;
static struct job planned_job;

void os_plan_sandbox(struct launch *launch)
{
    lack_guarantees(launch, ~(uint32_t)GUARANTEE_TREE, "Windows has no means for it",
                    "run it on Linux");
}

/* Every Windows order has both stages. Their refusals come before the log's start record. */
void os_plan_process(struct launch *launch)
{
    planned_command = compose_command_line(launch);
    planned_job = create_job(launch->order);
}

static void check_workdir(const struct launch *launch)
{
    const char *workdir = launch->workdir;
    /* A check has made no scratch directory. */
    if (workdir &&
        !(launch->call->check && launch->scratch && path_within(workdir, launch->scratch)))
        os_close(must_on(os_open(OS_HERE, workdir, OPEN_DIRECTORY), "enter", workdir));
}

void os_run(struct launch *launch)
{
    check_workdir(launch);
    if (launch->call->check)
        return;
    if (was_interrupted()) /* too early for the program to have been told */
        fail(FAIL_START, "interrupted before the program started");
    HANDLE program = start_in_job(launch, &planned_command, planned_job.handle);
    while_running(launch);
    supervise_job(launch, &planned_job, program);
}

const char *os_means(const struct launch *launch, uint32_t guarantee)
{
    (void)launch, (void)guarantee;
    return "Job Object";
}
