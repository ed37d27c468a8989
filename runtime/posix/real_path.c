/* Resolving a path one component at a time, which needs no /proc and sees each link. */
#include "runtime/posix/posix.h"
#include "sys.h"

enum { MOST_LEFT = 64 };

static void drop_component(struct text *path)
{
    while (path->length > 0 && path->bytes[--path->length] != '/') {
    }
    text_append(path, "", 0);
}

int64_t read_link(const char *path, const char **target)
{
    /* Most targets are short, and room for the longest would cost a page. */
    char short_target[PATH_MAX / 16];
    char *bytes = short_target;
    int64_t length = SYS(readlinkat, AT_FDCWD, path, bytes, sizeof short_target);
    if (length == sizeof short_target)
        length = SYS(readlinkat, AT_FDCWD, path, bytes = allocate(PATH_MAX), PATH_MAX);
    *target = length < 0 ? NULL : substring(bytes, (size_t)length);
    return length;
}

/* Past `most` links, the rest of the path is kept as it is written. */
static int64_t trace_links(const char *path, const char **real, struct strings *links,
                           struct strings *left, int most)
{
    struct text resolved = {0};
    bool missing = false;
    for (int followed = 0; *path && followed < most;) {
        const char *name = path, *slash = strchr(path, '/');
        size_t length = slash ? (size_t)(slash - name) : strlen(name);
        path += length + (slash != NULL);
        if (length == 0 || (length == 1 && name[0] == '.'))
            continue;
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            if (missing)
                return -ENOENT;
            if (left && left->count == MOST_LEFT)
                return -ELOOP;
            if (left && resolved.length)
                strings_add(left, substring(resolved.bytes, resolved.length));
            drop_component(&resolved);
            continue;
        }
        text_append(&resolved, "/", 1);
        text_append(&resolved, name, length);
        const char *target;
        int64_t error = read_link(resolved.bytes, &target);
        missing = error == -ENOENT;
        if (!target && !missing && error != -EINVAL)
            return error;
        if (!missing)
            RESPELL(&resolved);
        if (!target)
            continue;
        if (++followed > LINK_LIMIT)
            return -ELOOP;
        if (links)
            strings_add(links, substring(resolved.bytes, resolved.length));
        path = *path ? formatted("%s/%s", target, path) : target;
        if (*target == '/')
            resolved.length = 0;
        drop_component(&resolved);
    }
    *real = path_join(resolved.length ? resolved.bytes : "/", path);
    return 0;
}

int64_t os_trace_path(const char *path, const char **real, struct strings *links,
                      struct strings *left)
{
    return trace_links(path, real, links, left, LINK_LIMIT + 1);
}

int64_t os_follow_link(const char **path, struct strings *links)
{
    return trace_links(*path, path, links, NULL, 1);
}
