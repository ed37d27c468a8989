#include "compiler/cli/posix/jobs.h"

#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/base/set.h"

#include <string.h>

struct str launcher_stem(const char *policy)
{
    const char *name = path_name(policy), *dot = strrchr(name, '.');
    return dot && dot != name ? str_between(name, dot) : str_from(name);
}

static const char *output_of(struct arena *arena, const struct invocation *invocation,
                             const struct target *target, const char *policy)
{
    if (invocation->value[FLAG_OUTPUT])
        return invocation->value[FLAG_OUTPUT];
    if (strcmp(policy, "-") == 0)
        usage_error(invocation->command, "a policy from standard input needs -o FILE");
    struct str name = launcher_stem(policy);
    const char *directory = invocation->value[FLAG_OUT_DIR];
    const char *file =
        arena_printf(arena, "%.*s%s", STR_ARG(name), target->suffix ? target->suffix : "");
    return file_join(arena, directory ? directory : ".", file);
}

/* Returns one name for each file, however it is reached, and whether or not it exists yet. */
static struct str real_output(struct arena *arena, const char *path)
{
    const char *real = resolve_output(arena, path);
    return str_from(real ? real : path);
}

struct jobs name_jobs(struct arena *arena, const struct invocation *invocation,
                      const struct target *target, const struct policy_files *policies)
{
    const struct command *command = invocation->command;
    if (invocation->value[FLAG_OUTPUT] && invocation->value[FLAG_OUT_DIR])
        usage_error(command, "give -o or --out-dir, not both");
    struct jobs jobs = {0};
    struct set outputs = {0};
    for (size_t i = 0; i < policies->count; i++) {
        struct job job = {.policy = policies->items[i].path};
        job.output = output_of(arena, invocation, target, job.policy);
        size_t number = set_intern(arena, &outputs, real_output(arena, job.output));
        if (number >= jobs.count)
            ARRAY_PUSH(arena, &jobs, job);
        else if (!same_file(jobs.items[number].policy, job.policy))
            usage_error(command, "'%s' and '%s' would both write '%s'; %s",
                        jobs.items[number].policy, job.policy, job.output,
                        invocation->value[FLAG_OUTPUT]
                            ? "give --out-dir in place of -o"
                            : "rename one, or build them into different directories");
    }
    const char *depfile = invocation->value[FLAG_DEPFILE];
    if (depfile && set_find(&outputs, real_output(arena, depfile)) != SET_ABSENT)
        usage_error(command, "'%s' cannot be both a launcher and the depfile", depfile);
    return jobs;
}
