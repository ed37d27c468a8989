#include "compiler/base/buffer.h"
#include "compiler/base/native_files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *resolve_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? str_copy(arena, str_from(resolved)) : NULL;
}

/* Most file systems give the kind with the name, which os_list would not pass on. */
static int read_kind(DIR *directory, const struct dirent *entry, enum file_kind *kind)
{
    *kind = entry->d_type == DT_REG   ? FILE_REGULAR
            : entry->d_type == DT_DIR ? FILE_DIRECTORY
            : entry->d_type == DT_LNK ? FILE_LINK
                                      : FILE_OTHER;
    return entry->d_type == DT_UNKNOWN ? entry_kind(dirfd(directory), entry->d_name, kind) : 0;
}

int list_directory(struct arena *arena, const char *path, struct directory_entries *entries)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    int error = 0;
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct directory_entry found = {.name = str_copy(arena, str_from(entry->d_name))};
        int failure = read_kind(directory, entry, &found.kind);
        error = error ? error : failure;
        ARRAY_PUSH(arena, entries, found);
    }
    error = error ? error : errno;
    closedir(directory);
    return error;
}

const char *find_on_path(struct arena *arena, const char *name)
{
    for (struct str rest = str_from(getenv("PATH")), entry; rest.len;) {
        str_cut(rest, ':', &entry, &rest);
        const char *path = arena_printf(arena, "%.*s/%s", STR_ARG(entry), name);
        if (str_starts_with(entry, "/") && os_can_execute(path, NULL))
            return path;
    }
    return NULL;
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) == 1;
}

void hand_over_streams(void)
{
    fflush(NULL);
}
