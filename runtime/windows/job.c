/* The Job Object that holds the tree: no process may break away from it. */
#include "runtime/windows/win32.h"

#include <psapi.h>

enum {
    KILL_PATIENCE_MS = 5000, /* for a process that is stuck in a driver */
    KILLED_CODE = 1,
    TICKS_PER_SECOND = 10000000
};

/* Both are per process. Memory counts once it is committed, so reserving address space is free. */
static JOBOBJECT_EXTENDED_LIMIT_INFORMATION job_limits(const struct order *order, DWORD flags)
{
    const uint64_t most_seconds = INT64_MAX / TICKS_PER_SECOND;
    uint64_t seconds = order->cpu_seconds.value;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.ProcessMemoryLimit = order->memory.value};
    limits.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart =
        (int64_t)(seconds < most_seconds ? seconds : most_seconds) * TICKS_PER_SECOND;
    limits.BasicLimitInformation.LimitFlags =
        flags | (order->memory.set ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0) |
        (order->cpu_seconds.set ? JOB_OBJECT_LIMIT_PROCESS_TIME : 0);
    return limits;
}

static int64_t limit_job(HANDLE job, const struct order *order, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = job_limits(order, flags);
    return checked(
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits));
}

/* Wine, for one, accepts these limits and then forgets them. */
static void confirm_limits(HANDLE job, const struct order *order)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION held = {0};
    QueryInformationJobObject(job, JobObjectExtendedLimitInformation, &held, sizeof held, NULL);
    const char *lost = order->memory.set && !held.ProcessMemoryLimit ? "memory" : NULL;
    if (order->cpu_seconds.set && !held.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart)
        lost = "cpu_seconds";
    if (lost)
        fail(FAIL_GUARANTEE,
             "this host cannot enforce limits.%s: its Job Objects do not keep it; use Windows "
             "itself, or remove the key",
             lost);
}

struct job create_job(const struct order *order)
{
    struct job job = {.handle = CreateJobObjectW(NULL, NULL)};
    must(checked(job.handle != NULL), "create a Job Object");
    job.port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT link = {.CompletionPort = job.port};
    must(checked(job.port &&
                 SetInformationJobObject(job.handle, JobObjectAssociateCompletionPortInformation,
                                         &link, sizeof link)),
         "watch the Job Object");
    must(limit_job(job.handle, order, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE), "limit the Job Object");
    confirm_limits(job.handle, order);
    return job;
}

/* If the system will not say, one process is taken to be left. */
static JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job_accounts(const struct job *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts = {.ActiveProcesses = 1};
    QueryInformationJobObject(job->handle, JobObjectBasicAccountingInformation, &accounts,
                              sizeof accounts, NULL);
    return accounts;
}

/* Returns how many processes are left at the deadline. Messages can be lost, so they only say when
 * to count again. */
static int await_empty_job(const struct job *job, int64_t deadline)
{
    for (;;) {
        DWORD left = job_accounts(job).ActiveProcesses, wait_ms = ms_until(deadline), message;
        if (left == 0 || wait_ms == 0)
            return (int)left;
        ULONG_PTR key;
        OVERLAPPED *detail;
        GetQueuedCompletionStatus(job->port, &message, &key, &detail, wait_ms);
    }
}

static void end_job(const struct job *job, struct result *result)
{
    TerminateJobObject(job->handle, KILLED_CODE);
    if (await_empty_job(job, deadline_after(KILL_PATIENCE_MS)) > 0)
        result->has_survivors = true;
}

static bool await_program(HANDLE program, int64_t deadline)
{
    for (DWORD wait_ms = 1; wait_ms > 0;) {
        wait_ms = ms_until(deadline);
        if (WaitForSingleObject(program, wait_ms) == WAIT_OBJECT_0)
            return true;
    }
    return false;
}

static void collect_program(HANDLE program, struct result *result)
{
    PROCESS_MEMORY_COUNTERS memory = {0};
    DWORD code = KILLED_CODE;
    GetExitCodeProcess(program, &code);
    K32GetProcessMemoryInfo(program, &memory, sizeof memory);
    CloseHandle(program);
    result->exit_code = code;
    result->max_rss_kb = (int64_t)(memory.PeakWorkingSetSize / 1024);
}

static int64_t job_cpu_us(const struct job *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts = job_accounts(job);
    return (accounts.TotalUserTime.QuadPart + accounts.TotalKernelTime.QuadPart) / 10;
}

static struct activity measure_job(const struct job *job)
{
    JOBOBJECT_BASIC_AND_IO_ACCOUNTING_INFORMATION accounts = {0};
    QueryInformationJobObject(job->handle, JobObjectBasicAndIoAccountingInformation, &accounts,
                              sizeof accounts, NULL);
    return (struct activity){.cpu_ms = job_cpu_us(job) / 1000,
                             .bytes_written = (int64_t)accounts.IoInfo.WriteTransferCount};
}

static int await_leftovers(const struct job *job, uint64_t wait_ms, int64_t deadline)
{
    int64_t look = deadline_after(wait_ms);
    return await_empty_job(job, look < deadline ? look : deadline);
}

/* Their first moments are not counted, since even a daemon has to start. */
static void settle_leftovers(struct run *run, const struct job *job, int64_t deadline)
{
    const struct order *order = run->plan->order;
    int64_t limit = order->timeout_ms ? deadline : deadline_after(order->grace_ms);
    int left = await_leftovers(job, LEFTOVER_PATIENCE_MS / 2, deadline);
    for (uint64_t wait_ms = LEFTOVER_PATIENCE_MS / 2; left > 0; wait_ms = LEFTOVER_PATIENCE_MS) {
        struct activity before = measure_job(job);
        left = await_leftovers(job, wait_ms, deadline);
        if (left == 0 || !is_at_work(before, measure_job(job)))
            break;
        if (ms_until(limit) == 0) {
            note_timeout(run, true);
            break;
        }
    }
    run->result->leftovers_killed = left;
    if (left > 0)
        end_job(job, run->result);
}

void supervise_job(struct run *run, const struct job *job, HANDLE program)
{
    const struct order *order = run->plan->order;
    int64_t deadline = order->timeout_ms ? deadline_after(order->timeout_ms) : INT64_MAX;
    bool has_exited = await_program(program, deadline);
    run->result->outcome = OUTCOME_EXITED;
    collect_program(program, run->result);
    if (!has_exited) {
        note_timeout(run, false);
        end_job(job, run->result);
    } else if (order->keep_leftovers) {
        must(limit_job(job->handle, order, 0), "keep the program's descendants");
    } else {
        settle_leftovers(run, job, deadline);
    }
    run->result->cpu_us = job_cpu_us(job);
}
