#include "compiler/cli/posix/jobs.h"

#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/emit/stamp.h"

struct pipeline {
    struct builder *builder;
    struct arena scratch; /* emptied after each step */
    bool shows_progress;
    size_t total, built, current, failed;
};

static void erase_progress(const struct pipeline *pipeline)
{
    if (pipeline->shows_progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(const struct pipeline *pipeline)
{
    if (pipeline->shows_progress)
        fprintf(stderr, "\r[%zu/%zu] building",
                pipeline->built + pipeline->current + pipeline->failed, pipeline->total);
}

static void show_summary(struct pipeline *pipeline, const struct jobs *jobs)
{
    erase_progress(pipeline);
    if (pipeline->shows_progress && jobs->count > 1)
        fprintf(stderr, "%zu built, %zu up to date, %zu failed\n", pipeline->built,
                pipeline->current, jobs->count - pipeline->built - pipeline->current);
    else if (pipeline->shows_progress && jobs->items[0].status == STATUS_OK)
        fprintf(stderr, "%s: %s\n",
                terminal_safe(&pipeline->scratch, str_from(jobs->items[0].output)),
                pipeline->built ? "built" : "up to date");
}

int report_fault(struct arena *arena, const char *subject, const struct build_result *result)
{
    for (struct str rest = result->messages, line; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        fprintf(stderr, "%s\n", terminal_safe(arena, line));
    }
    return complain(STATUS_OUTPUT, "%s%s%s", subject ? subject : "", subject ? ": " : "",
                    result->fault);
}

/* Returns the launcher that is at the job's output now, or nothing. */
static struct str present_output(struct pipeline *pipeline, const struct job *job)
{
    struct file_facts facts;
    struct str bytes;
    bool is_there = file_facts(job->output, &facts) == 0 && facts.kind == FILE_REGULAR &&
                    is_marked_executable(job->output) &&
                    read_file(&pipeline->scratch, job->output, LAUNCHER_FILE_LIMIT, &bytes) == 0;
    return is_there ? bytes : STR("");
}

/* For each output, the cache keeps a fingerprint: a digest of the launcher and all that it was made
 * from. A launcher's own stamp would not do, since it stays the same when other bytes are changed.
 */
static const char *fingerprint_key(struct pipeline *pipeline, const struct job *job)
{
    struct arena *arena = &pipeline->scratch;
    const char *path = resolve_path(arena, job->output);
    return arena_printf(arena, "output-%s",
                        digest_of_both(arena, str_from(path ? path : job->output), STR("")));
}

static struct str fingerprint_of(struct pipeline *pipeline, const struct job *job,
                                 struct str launcher)
{
    struct arena *arena = &pipeline->scratch;
    const char *sources =
        digest_of_both(arena, str_from(pipeline->builder->tools_digest), job->members);
    return str_from(digest_of_both(arena, str_from(sources), launcher));
}

static bool is_up_to_date(struct pipeline *pipeline, const struct job *job)
{
    struct str launcher = present_output(pipeline, job), fingerprint;
    return launcher.len &&
           cache_fetch(&pipeline->scratch, pipeline->builder->cache, fingerprint_key(pipeline, job),
                       &fingerprint) &&
           str_equal(fingerprint, fingerprint_of(pipeline, job, launcher));
}

static int deliver(struct pipeline *pipeline, const struct job *job, struct str launcher)
{
    struct arena *arena = &pipeline->scratch;
    bool is_same = str_equal(present_output(pipeline, job), launcher);
    int error = is_same ? 0 : write_file(arena, job->output, launcher, 0777);
    if (error) {
        erase_progress(pipeline);
        return report_write(job->output, error);
    }
    cache_store(arena, pipeline->builder->cache, fingerprint_key(pipeline, job),
                fingerprint_of(pipeline, job, launcher));
    pipeline->current += is_same;
    pipeline->built += !is_same;
    return STATUS_OK;
}

static void finish_one(struct pipeline *pipeline)
{
    struct build_result result = finish_launcher(pipeline->builder, &pipeline->scratch);
    struct job *job = result.owner;
    if (result.fault)
        erase_progress(pipeline);
    job->status = result.fault ? report_fault(&pipeline->scratch, job->policy, &result)
                               : deliver(pipeline, job, result.bytes);
    pipeline->failed += job->status != STATUS_OK;
    show_progress(pipeline);
}

/* Returns false if no more can be started. */
static bool start_one(struct pipeline *pipeline, struct job *job, size_t parallelism)
{
    if (is_up_to_date(pipeline, job)) {
        pipeline->current++;
        return true;
    }
    show_progress(pipeline);
    if (pipeline->builder->busy == parallelism)
        finish_one(pipeline);
    struct build_result start =
        start_launcher(pipeline->builder, &pipeline->scratch, job->members, job);
    if (start.fault) {
        erase_progress(pipeline);
        report_fault(&pipeline->scratch, NULL, &start);
    }
    return !start.fault;
}

void run_jobs(struct builder *builder, struct jobs *jobs, size_t parallelism)
{
    struct pipeline pipeline = {
        .builder = builder, .shows_progress = is_terminal(stderr), .total = jobs->count};
    bool can_start = true;
    for (struct job *job = jobs->items; job < jobs->items + jobs->count; job++) {
        if (job->status == STATUS_OK &&
            !(can_start = can_start && start_one(&pipeline, job, parallelism)))
            job->status = STATUS_OUTPUT;
        pipeline.failed += job->status != STATUS_OK;
        arena_reset(&pipeline.scratch);
    }
    while (builder->busy)
        finish_one(&pipeline);
    show_summary(&pipeline, jobs);
    arena_free(&pipeline.scratch);
}
