#include "compiler/tools/tracer/lookup.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? str_copy(arena, (struct str){target, (size_t)length}) : NULL;
}

static const char *without_process_id(struct arena *arena, const char *path)
{
    size_t start = strlen("/proc/");
    size_t digits = strncmp(path, "/proc/", start) == 0 ? strspn(path + start, "0123456789") : 0;
    return digits ? arena_printf(arena, "/proc/self%s", path + start + digits) : path;
}

/* Opening the path and reading its name back costs one look-up; realpath makes one a component. */
const char *real_file(struct arena *arena, const char *path, bool follow, bool *is_directory)
{
    struct stat status = {0};
    int file = open(path, O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW));
    if (file < 0)
        return errno == EACCES ? path : NULL;
    const char *real = link_target(arena, arena_printf(arena, "/proc/self/fd/%d", file));
    bool has_name = fstat(file, &status) == 0 && status.st_nlink > 0 && real && real[0] == '/';
    close(file);
    if (is_directory)
        *is_directory = S_ISDIR(status.st_mode);
    return has_name ? without_process_id(arena, real) : NULL;
}

const char *real_entry(struct arena *arena, const char *path)
{
    struct str trimmed = str_from(path);
    while (trimmed.len > 1 && str_ends_with(trimmed, "/"))
        trimmed.len--;
    path = str_copy(arena, trimmed);
    const char *name = path_name(path);
    if (!name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return real_file(arena, path, true, NULL);
    const char *directory = real_file(arena, file_directory(arena, path), true, NULL);
    return directory ? file_join(arena, directory, name) : NULL;
}

bool is_directory_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}
