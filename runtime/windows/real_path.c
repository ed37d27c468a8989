/* Resolving a path. Win32 removes . and .. from the text before it follows any link, and so will
 * the program; the system then resolves links, junctions, short names and letter case. */
#include "runtime/windows/win32.h"

static int64_t resolve_existing(const char *path, ULONG options, const char **real)
{
    os_handle file = open_native(OS_HERE, path, 0, FILE_OPEN, options);
    if (file < 0)
        return file;
    *real = path_of(file);
    int64_t result = checked(*real != NULL);
    os_close(file);
    return result;
}

static bool is_link(const char *path)
{
    struct os_status status;
    return os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_LINK;
}

/* Unlike on other systems a dangling link is an error, which is the stricter answer. */
static int64_t resolve_full(const char *full, const char **real)
{
    const char *existing = full;
    int64_t result;
    while ((result = resolve_existing(existing, 0, real)) < 0) {
        const char *parent = path_parent(existing);
        if (os_fault(result) != FAULT_MISSING || strcmp(parent, existing) == 0)
            return result;
        if (is_link(existing))
            return -ERROR_CANT_RESOLVE_FILENAME;
        existing = parent;
    }
    const char *missing = full + strlen(existing);
    *real = path_join(*real, missing + path_is_separator(*missing));
    return 0;
}

static void collect_links(const char *path, struct strings *links)
{
    for (const char *parent; strcmp(parent = path_parent(path), path) != 0; path = parent) {
        const char *location;
        if (is_link(path) && resolve_existing(path, FILE_OPEN_REPARSE_POINT, &location) >= 0)
            strings_add(links, location);
    }
}

int64_t os_trace_path(const char *path, const char **real, struct strings *links,
                      struct strings *left)
{
    (void)left; /* Windows takes a .. by its text alone */
    const char *full = is_plain_path(path) ? full_path(path) : NULL, *resolved = NULL;
    int64_t result = full ? resolve_full(full, &resolved) : -ERROR_INVALID_NAME;
    if (result < 0)
        return result;
    if (!is_plain_path(resolved))
        return -ERROR_INVALID_NAME;
    if (links && !(path_within(full, resolved) && path_within(resolved, full)))
        collect_links(full, links);
    *real = resolved;
    return 0;
}
