/* The launchers that one `build` makes. */
#ifndef POSTERN_CLI_JOBS_H
#define POSTERN_CLI_JOBS_H

#include "compiler/cli/policy_files.h"
#include "compiler/cli/prepare.h"
#include "compiler/emit/posix/builder.h"

struct job {
    const char *policy, *output;
    struct strs inputs;
    struct str members; /* of its order */
    int status;         /* an exit status; the job is dropped once it is not STATUS_OK */
};

struct jobs {
    ARRAY_OF(struct job);
};

/* Returns the name of a policy's launcher, less any suffix of its target. */
struct str launcher_stem(const char *policy);

/* Returns a job for each policy, with its output named. Outputs that collide are a usage error. */
struct jobs name_jobs(struct arena *arena, const struct invocation *invocation,
                      const struct target *target, const struct policy_files *policies);

/* Brings each job's output up to date, `parallelism` at a time, and sets its status. */
void run_jobs(struct builder *builder, struct jobs *jobs, size_t parallelism);

/* Prints a result's fault, after `subject` if that is not null; returns the exit status. */
int report_fault(struct arena *arena, const char *subject, const struct build_result *result);

/* Gives the jobs' inputs as rules for Make and Ninja, or refuses a name that one of them would
 * misread; returns the exit status. */
int compose_depfile(struct arena *arena, const struct jobs *jobs, struct str *rules);

/* Writes those rules, and makes each output no older than its inputs, as those tools expect;
 * returns the exit status. */
int write_depfile(struct arena *arena, const char *path, struct str rules, const struct jobs *jobs);

#endif
