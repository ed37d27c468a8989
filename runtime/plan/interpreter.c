/* What the program needs in order to start: its file, its interpreter, its installation. */
#include "runtime/base/header.h"
#include "runtime/plan/resolving.h"

const char *program_of_env(const struct plan *plan, const char *name)
{
    if (!name || strchr(name, '/'))
        return name;
    const char *directories = find_variable(plan->environment.items, "PATH");
    return search_path(plan->call, directories ? directories : "/bin:/usr/bin", name);
}

/* A header may name anything, so only executable files are granted. */
static const struct error *grant_executable(struct plan *plan, const char *path,
                                            const struct grant *named_by, int depth)
{
    const char *start = program_directory(&plan->anchors);
    if (!path || (!start && !path_is_absolute(path)))
        return NULL;
    path = path_join(start, path);
    if (depth > 0 && !os_can_execute(path, NULL))
        return NULL;
    struct grant grant = {
        .kind = PATH_READABLE, .label = path, .named_by = named_by, .is_no_directory = true};
    TRY(error_of(locate_grant(&grant, path), "open", path));
    const struct grant *added = add_grant(&plan->grants, &grant);
    if (depth == INTERPRETER_DEPTH)
        return NULL;
    struct program_header header = read_program_header(path);
    TRY(grant_executable(plan, header.interpreter, added,
                         header.is_script ? depth + 1 : INTERPRETER_DEPTH));
    return grant_executable(plan, program_of_env(plan, header.env_program), added, depth + 1);
}

const struct error *grant_program(struct plan *plan)
{
    return grant_executable(plan, plan->program.path, NULL, 0);
}

/* A home directory that cannot be resolved is taken as it is written. */
static const char *real_or_as_written(const char *path)
{
    const char *real = real_path(path);
    return real ? real : path_normal(path, STEPS_TAKEN);
}

static bool is_installation(const char *home, const char *tree)
{
    struct os_status status;
    const char *real = real_path(tree);
    if (!real || strcmp(real, "/") == 0 ||
        os_status(OS_HERE, path_join(real, "lib"), true, &status) < 0 ||
        status.kind != KIND_DIRECTORY)
        return false;
    return !home || (!path_within(real_or_as_written(home), real) &&
                     strcmp(real_or_as_written(path_join(home, ".local")), real) != 0);
}

/* A run that may write a directory on PATH could put the program there, to read the tree above. A
 * policy for installing packages writes in that tree's `lib` too, and means it to be read. */
static bool may_be_planted(const struct plan *plan, const char *file)
{
    const struct grants *grants = &plan->grants;
    const char *name = plan->admission.program, *directory = path_parent(file);
    if (!name || path_name(name) != name)
        return false;
    bool is_real = strcmp(file, plan->program.real) == 0;
    if (!may_change(grants, is_real ? directory : real_or_as_written(directory)))
        return false;
    const char *tree = real_or_as_written(path_parent(directory));
    const char *libraries = path_join(tree, "lib");
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (grant->kind == PATH_WRITABLE && path_within(grant->path, libraries))
            return false;
    return !may_change(grants, tree);
}

struct strings program_prefixes(const struct plan *plan)
{
    struct strings prefixes = {0};
    const char *as_found = path_parent(path_parent(plan->program.path));
    const char *as_resolved = path_parent(path_parent(plan->program.real));
    if (is_installation(plan->anchors.home, as_found) && !may_be_planted(plan, plan->program.path))
        strings_add(&prefixes, as_found);
    /* An earlier run could have turned a link in a write grant to any other installation. */
    if (strcmp(as_found, as_resolved) != 0 && !plantable_link(plan, &plan->program.links) &&
        is_installation(plan->anchors.home, as_resolved) &&
        !may_be_planted(plan, plan->program.real))
        strings_add(&prefixes, as_resolved);
    return prefixes;
}
