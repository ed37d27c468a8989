/* Finding the program, and checking where it lies. */
#include "runtime/plan/resolving.h"

/* Calls `find` for each entry of a PATH-like value until it returns something. */
static const char *first_in(const char *entries,
                            const char *(*find)(const struct call *, const char *entry,
                                                const char *name),
                            const struct call *call, const char *name)
{
    for (;;) {
        const char *end = strchr(entries, os_is_windows ? ';' : ':');
        size_t length = end ? (size_t)(end - entries) : strlen(entries);
        const char *found = length ? find(call, substring(entries, length), name) : NULL;
        if (found || !end)
            return found;
        entries = end + 1;
    }
}

static const char *if_executable(const struct call *call, const char *path)
{
    return os_can_execute(path, call->self) ? path : NULL;
}

static const char *with_extension(const struct call *call, const char *extension, const char *path)
{
    bool is_extension = extension[0] == '.' && path_name(extension) == extension;
    return is_extension ? if_executable(call, formatted("%s%s", path, extension)) : NULL;
}

static const char *executable_at(const struct call *call, const char *path)
{
    if (!os_is_windows)
        return if_executable(call, path);
    if (strchr(path_name(path), '.') && if_executable(call, path))
        return path;
    const char *extensions = caller_variable(call, "PATHEXT");
    return first_in(extensions && *extensions ? extensions : ".com;.exe;.bat;.cmd", with_extension,
                    call, path);
}

static const char *executable_in(const struct call *call, const char *directory, const char *name)
{
    size_t length = os_is_windows ? strlen(directory) : 0;
    if (length > 2 && directory[0] == '"' && directory[length - 1] == '"')
        directory = substring(directory + 1, length - 2);
    if (path_lacks_drive(directory))
        return NULL;
    return path_is_absolute(directory) ? executable_at(call, path_join(directory, name)) : NULL;
}

const char *search_path(const struct call *call, const char *directories, const char *name)
{
    return first_in(directories, executable_in, call, name);
}

static const struct error *search_listed(const struct plan *plan, const char **found)
{
    const char *name = plan->admission.program, *directory;
    FOR_EACH (written, plan->order->search) {
        TRY(caller_path(&plan->anchors, written, &directory));
        if ((*found = executable_in(plan->call, directory, name)))
            return NULL;
    }
    return refusal(FAIL_PROGRAM, "program '%s' not found in path.search", name);
}

static const struct error *locate_program(const struct plan *plan, const char **found)
{
    const char *name = plan->admission.program, *path;
    if (path_name(name) != name) {
        TRY(caller_path(&plan->anchors, name, &path));
        if (!(*found = executable_at(plan->call, path)))
            return refusal(FAIL_PROGRAM,
                           "program '%s' not found, not executable, or the launcher itself", name);
        return NULL;
    }
    if (plan->order->search.count)
        return search_listed(plan, found);
    path = caller_variable(plan->call, "PATH");
    *found = search_path(plan->call, path ? path : STANDARD_PATH, name);
    return *found ? NULL : refusal(FAIL_PROGRAM, "program '%s' not found on PATH", name);
}

static bool is_reached_through(const struct program *program, const char *directory)
{
    for (size_t i = 0; i < program->links.count; i++)
        if (path_within(program->links.items[i], directory))
            return true;
    return path_within(program->real, directory) || path_within(program->path, directory);
}

/* A directory that cannot be resolved might be a link to where the program is. */
static const struct error *check_denied_roots(const struct plan *plan,
                                              const struct program *program)
{
    const char *directory;
    FOR_EACH (denied, plan->order->denied_roots) {
        TRY(caller_path(&plan->anchors, denied, &directory));
        int64_t result = os_real_path(directory, &directory, NULL);
        if (!is_missing(result))
            TRY(error_of(result, "resolve path.deny", denied));
        if (is_reached_through(program, directory))
            return refusal(FAIL_PROGRAM, "program '%s' lies under '%s', which path.deny names",
                           program->path, denied);
    }
    return NULL;
}

static const struct error *check_roots(const struct plan *plan, const struct program *program)
{
    const struct list *roots = &plan->order->roots;
    const char *directory;
    FOR_EACH (root, *roots) {
        TRY(caller_path(&plan->anchors, root, &directory));
        if ((directory = real_path(directory)) && path_within(program->real, directory))
            return NULL;
    }
    if (!roots->count)
        return NULL;
    return refusal(FAIL_PROGRAM, "program '%s' lies outside path.root; allowed: %s", program->real,
                   list_in_brief(roots));
}

const struct error *find_program(const struct plan *plan, struct program *program)
{
    program->choice = plan->admission.choice;
    TRY(locate_program(plan, &program->path));
    TRY(error_of(os_real_path(program->path, &program->real, &program->links), "resolve",
                 program->path));
    TRY(check_denied_roots(plan, program));
    return check_roots(plan, program);
}
