/* What the program needs in order to start: its file, its interpreter, its installation. */
#include "runtime/plan/grants.h"

#include "runtime/base/header.h"

static const char *program_of_env(const struct launch *launch, const char *word)
{
    if (!word || strchr(word, '/'))
        return word;
    const char *directories = find_variable(launch->environment.items, "PATH");
    return directories ? search_path(launch, directories, word) : NULL;
}

/* A header may name anything, so only executable files are granted. */
static void grant_executable(struct launch *launch, const char *path, const char *named_by,
                             int depth)
{
    const char *start = program_directory(launch);
    if (!path || (!start && !path_is_absolute(path)))
        return;
    path = path_join(start, path);
    if (depth > 0 && !os_can_execute(path, NULL))
        return;
    struct grant *grant = grant_path(launch, path, path, ACCESS_READ, false);
    grant->named_by = named_by;

    if (depth == INTERPRETER_DEPTH)
        return;
    struct program_header header = read_program_header(path);
    grant_executable(launch, header.interpreter, grant->path,
                     header.is_script ? depth + 1 : INTERPRETER_DEPTH);
    grant_executable(launch, program_of_env(launch, header.env_program), grant->path, depth + 1);
}

void grant_program(struct launch *launch)
{
    grant_executable(launch, launch->program, NULL, 0);
}

static bool is_installation(const struct launch *launch, const char *tree)
{
    struct os_status status;
    const char *real = real_path(tree), *home = caller_home(launch);
    if (!real || strcmp(real, "/") == 0 ||
        os_status(OS_HERE, path_join(real, "lib"), true, &status) < 0 ||
        status.kind != KIND_DIRECTORY)
        return false;
    const char *real_home = home ? real_path(home) : NULL;
    const char *local = home ? real_path(path_join(home, ".local")) : NULL;
    return !(real_home && path_within(real_home, real)) && !(local && strcmp(local, real) == 0);
}

struct strings program_prefixes(const struct launch *launch)
{
    struct strings prefixes = {0};
    const char *as_found = path_parent(path_parent(launch->program));
    const char *as_resolved = path_parent(path_parent(launch->real_program));
    if (is_installation(launch, as_found))
        strings_add(&prefixes, as_found);
    /* An earlier run could have turned such a link to any other installation. */
    if (strcmp(as_found, as_resolved) != 0 &&
        !plantable_link(launch->grants, &launch->program_links) &&
        is_installation(launch, as_resolved))
        strings_add(&prefixes, as_resolved);
    return prefixes;
}
