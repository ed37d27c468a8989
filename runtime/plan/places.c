#include "runtime/launch.h"

const char *expand_scratch(const struct launch *launch, const char *text)
{
    return launch->expand ? launch->expand(launch, text) : text;
}

const char *caller_home(const struct launch *launch)
{
    const char *home = caller_variable(launch, "HOME");
    if (os_is_windows && (!home || root_length(home) <= 1))
        home = caller_variable(launch, "USERPROFILE");
    return home && path_is_absolute(home) ? home : NULL;
}

static const char *absolute_from(const struct launch *launch, const char *start, const char *path)
{
    if (path[0] == '~' && (!path[1] || path_is_separator(path[1]))) {
        const char *home = caller_home(launch);
        if (!home)
            fail(FAIL_START, "'%s' needs HOME, which is unset, empty or relative", path);
        return formatted("%s%s", home, path + 1);
    }
    path = expand_scratch(launch, path);
    if (!start && !path_is_absolute(path))
        fail(FAIL_START, "'%s' is relative, and the current directory is gone", path);
    return path_join(start, path);
}

const char *caller_path(const struct launch *launch, const char *path)
{
    return absolute_from(launch, launch->cwd, path);
}

const char *program_directory(const struct launch *launch)
{
    return launch->workdir ? launch->workdir : launch->cwd;
}

const char *program_path(const struct launch *launch, const char *path)
{
    return absolute_from(launch, program_directory(launch), path);
}
