/* From a path to the directory that holds its last name, and that name's real path. */
#include "runtime/linux/file_broker/file_broker.h"

/* Returns the last name, and sets `length` to its length without final slashes. */
static const char *last_name(const char *path, size_t *length)
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *name = end;
    while (name > path && name[-1] != '/')
        name--;
    *length = (size_t)(end - name);
    return name;
}

static int64_t open_directory_of(const struct request *request, int start, const char *path,
                                 struct entry *entry)
{
    size_t length = (size_t)(entry->name - path);
    if (length == 0 && *path != '/')
        return open_program_descriptor(request, start);
    length += length == 0;
    memcpy(entry->parent, path, length);
    entry->parent[length] = '\0';
    return open_program_path(request, start, entry->parent, true);
}

static int64_t name_entry(const struct request *request, struct entry *entry, size_t length)
{
    if (length > NAME_MAX || !find_real_path(request, entry->directory, entry->parent))
        return -ENAMETOOLONG;
    if (*entry->parent != '/') /* a pipe or a socket */
        return -ENOTDIR;
    size_t at = entry->parent[1] ? strlen(entry->parent) : 0;
    memcpy(entry->path, entry->parent, at);
    entry->path[at++] = '/';
    memcpy(entry->path + at, entry->name, length);
    entry->path[at + length] = '\0';
    return 0;
}

int64_t find_entry(const struct request *request, int start, const char *path, struct entry *entry)
{
    size_t length;
    entry->name = last_name(path, &length);
    entry->is_plain = length > 2 || memcmp(entry->name, "..", length) != 0;
    entry->directory = *path ? open_directory_of(request, start, path, entry) : -ENOENT;
    int64_t result = entry->directory < 0 ? entry->directory : name_entry(request, entry, length);
    if (result < 0 && entry->directory >= 0)
        os_close(entry->directory);
    return result;
}

int64_t type_of_entry(const struct entry *entry)
{
    struct stat status = {0};
    int64_t result =
        SYS(fstatat, entry->directory, path_name(entry->path), &status, AT_SYMLINK_NOFOLLOW);
    return result < 0 ? result : status.st_mode & S_IFMT;
}
