#include "compiler/cli/posix/jobs.h"

#include "compiler/base/platform.h"
#include "compiler/base/set.h"
#include "compiler/cli/complain.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* Ninja ends a name at each of these, and takes no escape for them. Make reads `%` as a pattern and
 * `=` as an assignment, and Ninja would keep the backslash that prevents it. */
#define UNWRITABLE "\"%&'*;<=>?\\^`|"

/* Whether Make gives this name a meaning of its own: `~/x`, `[ab]` or `.PHONY`. */
static bool is_special_to_make(const char *path)
{
    while (path[0] == '.' && path[1] == '/')
        path += 1 + strspn(path + 1, "/");
    const char *bracket = strchr(path, '[');
    return path[0] == '~' || (bracket && strchr(bracket, ']')) ||
           (path[0] == '.' && !path[1 + strspn(path + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")]);
}

/* Returns what keeps Make and Ninja from both reading this name back, or null. */
static const char *obstacle_in(struct arena *arena, const char *path)
{
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\177')
            return "a control character";
        if (strchr(UNWRITABLE, *at))
            return arena_printf(arena, "the character %c", *at);
        /* Make drops a last space, Ninja misreads a last `:`, and `)` ends a member of an archive.
         */
        if (!at[1] && strchr(" :)", *at))
            return arena_printf(arena, "a name that ends in '%c'", *at);
    }
    return is_special_to_make(path) ? "a name that is a pattern or a keyword to Make" : NULL;
}

static int check_name(struct arena *arena, const char *path)
{
    const char *obstacle = obstacle_in(arena, path);
    return obstacle ? complain(STATUS_OUTPUT,
                               "a depfile cannot name '%s': Make and Ninja have no spelling in "
                               "common for %s; rename it",
                               path, obstacle)
                    : STATUS_OK;
}

static void append_path(struct buffer *out, const char *path)
{
    for (; *path; path++) {
        if (strchr(" #:$", *path))
            buffer_byte(out, *path == '$' ? '$' : '\\');
        buffer_byte(out, *path);
    }
}

/* Includes and locks go into `removable`. Returns an exit status. */
static int append_rule(struct buffer *out, const struct job *job, struct set *removable)
{
    if (check_name(out->arena, job->output) != STATUS_OK)
        return STATUS_OUTPUT;
    append_path(out, job->output);
    buffer_byte(out, ':');
    for (size_t index = 0; index < job->inputs.count; index++) {
        const char *input = job->inputs.items[index].ptr;
        struct file_facts facts;
        if (file_facts(input, &facts) == 0 && facts.kind != FILE_REGULAR)
            continue; /* a pipe has no time to compare */
        if (check_name(out->arena, input) != STATUS_OK)
            return STATUS_OUTPUT;
        buffer_byte(out, ' ');
        append_path(out, input);
        if (index > 0)
            set_add(out->arena, removable, job->inputs.items[index]);
    }
    buffer_byte(out, '\n');
    return STATUS_OK;
}

/* A launcher that was up to date is not rewritten, so Make would find it older than its inputs for
 * ever. Not every system has times finer than seconds, so the same second counts as older. */
static void refresh_output(const struct job *job)
{
    struct stat output, input;
    if (stat(job->output, &output) != 0)
        return;
    for (size_t index = 0; index < job->inputs.count; index++)
        if (stat(job->inputs.items[index].ptr, &input) == 0 && input.st_mtime >= output.st_mtime)
            utimensat(AT_FDCWD, job->output, NULL, 0);
}

int compose_depfile(struct arena *arena, const struct jobs *jobs, struct str *rules)
{
    struct buffer out = {.arena = arena};
    struct set removable = {0};
    for (const struct job *job = jobs->items; job < jobs->items + jobs->count; job++)
        if (append_rule(&out, job, &removable) != STATUS_OK)
            return STATUS_OUTPUT;
    /* With a rule of its own, an include that is removed does not stop Make. */
    for (size_t index = 0; index < removable.members.count; index++) {
        append_path(&out, removable.members.items[index].ptr);
        buffer_puts(&out, ":\n");
    }
    *rules = buffer_text(&out);
    return STATUS_OK;
}

int write_depfile(struct arena *arena, const char *path, struct str rules, const struct jobs *jobs)
{
    for (const struct job *job = jobs->items; job < jobs->items + jobs->count; job++)
        refresh_output(job);
    return report_write(path, write_file(arena, path, rules, 0666));
}
