#include "runtime/admit/anchors.h"

static const char *caller_home(const struct call *call)
{
    const char *home = caller_variable(call, "HOME");
    if (os_is_windows && (!home || root_length(home) <= 1))
        home = caller_variable(call, "USERPROFILE");
    return home && path_is_absolute(home) ? home : NULL;
}

const char *temporary_directory(const struct call *call)
{
    const char *directory = caller_variable(call, os_is_windows ? "TEMP" : "TMPDIR");
    if (directory && path_is_absolute(directory))
        return directory;
    return os_is_windows ? "C:\\Windows\\Temp" : "/tmp";
}

const char *name_scratch(const struct call *call)
{
    const char *parent = temporary_directory(call);
    os_real_path(parent, &parent, NULL); /* if this fails, so does making the directory */
    return path_join(parent, unique_name("postern-"));
}

struct anchors find_anchors(const struct order *order, const struct call *call)
{
    return (struct anchors){.home = caller_home(call),
                            .cwd = os_current_directory(),
                            .scratch = order->scratch ? name_scratch(call) : NULL};
}

bool is_in_scratch(const struct anchors *anchors, const char *path)
{
    return anchors->scratch && path_within(path, anchors->scratch);
}

const char *expand_scratch(const struct anchors *anchors, const char *text)
{
    return anchors->scratch ? replaced(text, "{scratch}", anchors->scratch) : text;
}

const char *program_directory(const struct anchors *anchors)
{
    return anchors->workdir ? anchors->workdir : anchors->cwd;
}

static const struct error *absolute_from(const struct anchors *anchors, const char *start,
                                         const char *written, const char **path)
{
    if (written[0] == '~' && (!written[1] || path_is_separator(written[1]))) {
        if (!anchors->home)
            return refusal(FAIL_START, "'%s' needs HOME, which is unset, empty or relative",
                           written);
        *path = formatted("%s%s", anchors->home, written + 1);
        return NULL;
    }
    written = expand_scratch(anchors, written);
    if (!start && !path_is_absolute(written))
        return refusal(FAIL_START, "'%s' is relative, and the current directory is gone", written);
    *path = path_join(start, written);
    return NULL;
}

const struct error *caller_path(const struct anchors *anchors, const char *written,
                                const char **path)
{
    return absolute_from(anchors, anchors->cwd, written, path);
}

const struct error *program_path(const struct anchors *anchors, const char *written,
                                 const char **path)
{
    return absolute_from(anchors, program_directory(anchors), written, path);
}
