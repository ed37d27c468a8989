#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/inputs.h"
#include "compiler/cli/posix/jobs.h"
#include "compiler/emit/sources.h"

#include <unistd.h>

static size_t chosen_parallelism(const struct invocation *invocation)
{
    const char *given = invocation->value[FLAG_JOBS];
    uint64_t parallelism = 0;
    if (!given) {
        long cores = sysconf(_SC_NPROCESSORS_ONLN);
        return cores > 1 ? (size_t)cores : 1;
    }
    if (!str_to_number(str_from(given), 10, &parallelism) || parallelism == 0)
        usage_error(invocation->command, "-j needs a whole number above 0, not '%s'", given);
    return (size_t)parallelism;
}

static void translate(struct arena *arena, const struct invocation *invocation,
                      const struct target *target, struct job *job)
{
    static struct arena scratch;
    arena_reset(&scratch);
    struct policy_request request = request_from(&scratch, invocation, job->policy);
    request.needs_program = true;
    struct prepared prepared;
    job->status = prepare_order(&scratch, invocation, &request, target, &prepared);
    job->inputs = files_read(arena, &prepared);
    if (job->status != STATUS_OK)
        return;
    struct str members = order_members(&scratch, &prepared.loaded->policy, target, &prepared.order);
    job->members = (struct str){str_copy(arena, members), members.len};
}

static int worst_status(const struct jobs *jobs)
{
    int worst = STATUS_OK;
    for (size_t index = 0; index < jobs->count; index++)
        worst = worse_status(worst, jobs->items[index].status);
    return worst;
}

/* Drops each job whose output is an input of any; returns whether some are left. */
static bool drop_overwriting_jobs(const struct inputs *inputs, struct jobs *jobs)
{
    bool has_work = false;
    for (struct job *job = jobs->items; job < jobs->items + jobs->count; job++) {
        if (job->status == STATUS_OK)
            job->status = refuse_to_overwrite(inputs, job->output);
        has_work |= job->status == STATUS_OK;
    }
    return has_work;
}

static int compile_all(struct arena *arena, const struct invocation *invocation,
                       const struct target *target, struct jobs *jobs, size_t parallelism)
{
    struct c_compiler compiler;
    const char *fault = find_c_compiler(arena, target, invocation->value[FLAG_CC], &compiler);
    if (fault)
        return complain(STATUS_OUTPUT, "%s", fault);
    const char *directory = invocation->value[FLAG_OUT_DIR];
    if (directory && report_write(directory, make_directories(arena, directory, 0777)) != STATUS_OK)
        return STATUS_OUTPUT;
    struct builder builder = make_builder(arena, &compiler, open_cache(arena));
    run_jobs(&builder, jobs, parallelism);
    close_builder(&builder);
    return worst_status(jobs);
}

static int build_all(struct arena *arena, const struct invocation *invocation,
                     const struct policy_files *policies)
{
    const struct target *target = chosen_target(invocation);
    size_t parallelism = chosen_parallelism(invocation);
    struct jobs jobs = name_jobs(arena, invocation, target, policies);

    struct inputs inputs = {0};
    for (struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        translate(arena, invocation, target, job);
        note_inputs(arena, &inputs, job->inputs);
    }
    const char *depfile = invocation->value[FLAG_DEPFILE];
    /* Before any launcher is written: Make would take one without its depfile for up to date. */
    struct str rules = {0};
    if (depfile && (refuse_to_overwrite(&inputs, depfile) != STATUS_OK ||
                    compose_depfile(arena, &jobs, &rules) != STATUS_OK))
        return STATUS_OUTPUT;
    if (!drop_overwriting_jobs(&inputs, &jobs))
        return worst_status(&jobs);
    int status = compile_all(arena, invocation, target, &jobs, parallelism);
    return depfile && status == STATUS_OK ? write_depfile(arena, depfile, rules, &jobs) : status;
}

static int run(const struct invocation *invocation)
{
    static struct arena arena;
    struct policy_files policies = find_policies(&arena, invocation->operands);
    return worse_status(policies.status, build_all(&arena, invocation, &policies));
}

const struct command build_command = {
    .name = "build",
    .usage = "POLICY... [-o FILE | --out-dir DIR]",
    .summary = "Compile policies into launchers.",
    .details = "A launcher is named as its policy's file, less the extension, and is written to\n"
               "the current directory unless -o or --out-dir says otherwise. It appears whole or\n"
               "not at all, and one that is up to date is left alone. A bad policy does not stop\n"
               "the others, but sets the exit status. A directory means every *.policy beneath\n"
               "it, less those that name no program and are included by the others.",
    .flags = TAKES(OUTPUT) | TAKES(OUT_DIR) | TAKES(STRICT) | TAKES(TARGET) | TAKES(CC) |
             TAKES(JOBS) | TAKES(DEPFILE) | POLICY_FLAGS,
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
