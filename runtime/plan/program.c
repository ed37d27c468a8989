/* Finding the program, and checking where it lies. */
#include "runtime/launch.h"

/* Calls `find` for each entry of a PATH-like value until it returns something. */
static const char *first_in(const char *entries,
                            const char *(*find)(const struct launch *, const char *entry,
                                                const char *name),
                            const struct launch *launch, const char *name)
{
    for (;;) {
        const char *end = strchr(entries, os_is_windows ? ';' : ':');
        size_t length = end ? (size_t)(end - entries) : strlen(entries);
        const char *found = length ? find(launch, substring(entries, length), name) : NULL;
        if (found || !end)
            return found;
        entries = end + 1;
    }
}

static const char *if_executable(const struct launch *launch, const char *path)
{
    return os_can_execute(path, launch->call->self) ? path : NULL;
}

static const char *with_extension(const struct launch *launch, const char *extension,
                                  const char *path)
{
    bool is_extension = extension[0] == '.' && path_name(extension) == extension;
    return is_extension ? if_executable(launch, formatted("%s%s", path, extension)) : NULL;
}

static const char *executable_at(const struct launch *launch, const char *path)
{
    if (!os_is_windows)
        return if_executable(launch, path);
    if (strchr(path_name(path), '.') && if_executable(launch, path))
        return path;
    const char *extensions = caller_variable(launch, "PATHEXT");
    return first_in(extensions && *extensions ? extensions : ".com;.exe;.bat;.cmd", with_extension,
                    launch, path);
}

static const char *executable_in(const struct launch *launch, const char *directory,
                                 const char *name)
{
    size_t length = os_is_windows ? strlen(directory) : 0;
    if (length > 2 && directory[0] == '"' && directory[length - 1] == '"')
        directory = substring(directory + 1, length - 2);
    if (path_lacks_drive(directory))
        return NULL;
    return path_is_absolute(directory) ? executable_at(launch, path_join(directory, name)) : NULL;
}

const char *search_path(const struct launch *launch, const char *directories, const char *name)
{
    return first_in(directories, executable_in, launch, name);
}

void search_listed(struct launch *launch)
{
    const char *name = launch->order->program;
    FOR_EACH (directory, launch->order->search)
        if (!launch->program)
            launch->program = executable_in(launch, caller_path(launch, directory), name);
    if (!launch->program)
        fail(FAIL_PROGRAM, "program '%s' not found in path.search", name);
}

static const char *search_program(struct launch *launch, const char *name)
{
    run_stage(launch->order->stages.search_listed, launch);
    if (launch->program)
        return launch->program;
    const char *directories = caller_variable(launch, "PATH");
    const char *found = search_path(launch, directories ? directories : STANDARD_PATH, name);
    if (!found)
        fail(FAIL_PROGRAM, "program '%s' not found on PATH", name);
    return found;
}

void find_program(struct launch *launch)
{
    const char *name = launch->order->program;
    const char *found = path_name(name) == name ? search_program(launch, name)
                                                : executable_at(launch, caller_path(launch, name));
    if (!found)
        fail(FAIL_PROGRAM, "program '%s' not found, not executable, or the launcher itself", name);
    must_on(os_real_path(found, &launch->real_program, &launch->program_links), "resolve", found);
    launch->program = launch->arguments.items[0] = found;
}

static bool reached_through(const struct launch *launch, const char *directory)
{
    for (size_t i = 0; i < launch->program_links.count; i++)
        if (path_within(launch->program_links.items[i], directory))
            return true;
    return path_within(launch->real_program, directory) || path_within(launch->program, directory);
}

void check_roots(struct launch *launch)
{
    FOR_EACH (denied, launch->order->denied_roots) {
        const char *directory = caller_path(launch, denied), *real = real_path(directory);
        if (reached_through(launch, real ? real : directory))
            fail(FAIL_PROGRAM, "program '%s' lies under '%s', which path.deny names",
                 launch->program, denied);
    }
    struct text roots = {0};
    FOR_EACH (root, launch->order->roots) {
        const char *real = real_path(caller_path(launch, root));
        if (real && path_within(launch->real_program, real))
            return;
        text_format(&roots, QUOTE_NOTHING, "%s%s", roots.length ? ", " : "", root);
    }
    if (roots.bytes)
        fail(FAIL_PROGRAM, "program '%s' lies outside path.root; allowed: %s", launch->real_program,
             roots.bytes);
}
