#include "runtime/linux/broker/target.h"

static int64_t open_named_file(const struct request *request, const struct brokered_call *call)
{
    const uint64_t *arguments = request->arguments;
    struct file_naming naming = file_naming_from(call->arguments, 0);
    int directory = naming.descriptor < 0 ? AT_FDCWD : (int)arguments[naming.descriptor];
    uint32_t flags = naming.flags < 0 ? 0 : (uint32_t)arguments[naming.flags];
    if (flags & ~(uint32_t)(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
        return -EINVAL;
    if (naming.path < 0 ||
        (naming.descriptor >= 0 && changes_times(call->use) && !arguments[naming.path]))
        return directory < 0 ? -EBADF : open_program_descriptor(request, directory);
    char path[PATH_MAX];
    int64_t result = read_string(request, arguments[naming.path], path, sizeof path);
    if (result < 0)
        return result;
    if (!path[0] && flags & AT_EMPTY_PATH)
        return open_program_descriptor(request, directory);
    return open_program_path(request, directory, path,
                             !naming.keeps_link && !(flags & AT_SYMLINK_NOFOLLOW));
}

struct target open_target(const struct request *request, const struct brokered_call *call)
{
    static struct text path;
    struct target target = {.file = open_named_file(request, call)};
    if (target.file < 0)
        return target;
    path.length = 0;
    text_format(&path, QUOTE_NOTHING, "/proc/self/fd/%d", (int)target.file);
    target.path = path.bytes;
    target.name = path_name(path.bytes);
    return target;
}

/* Beneath a tmpfs, an inherited file of the host has a path just like one of the run's. So a grant
 * counts here only if it is deeper than any tmpfs, and the run's own files are known by device. */
static bool may_change_host_path(const struct request *request, const char *path)
{
    const struct grants *grants = request->launch->grants;
    return may_change(grants, path) &&
           deepest_over(&grants->writable, path) > deepest_over(&grants->tmpfs, path);
}

static bool may_read_host_path(const struct request *request, const char *path)
{
    const struct grants *grants = request->launch->grants;
    size_t tmpfs = deepest_over(&grants->tmpfs, path);
    for (const struct grant *grant = grants->all; grant; grant = grant->next)
        if (grant->access != ACCESS_SOCKET && path_within(path, grant->path) &&
            strlen(grant->path) > tmpfs)
            return !deepest_over(&grants->hidden, path);
    return false;
}

static bool is_granted_target(const struct request *request, struct target *target,
                              bool (*may_use)(const struct request *request, const char *path))
{
    struct stat status = {0};
    char path[PATH_MAX];
    if (!find_real_path(request, target->file, path) || SYS(fstat, target->file, &status) < 0)
        return false;
    target->type = status.st_mode & S_IFMT;
    return is_own_tmpfs(status.st_dev) || (status.st_nlink == 0 && after_prefix(path, "/memfd:")) ||
           (*path == '/' && may_use(request, path));
}

bool lies_in_write_grant(const struct request *request, struct target *target)
{
    return is_granted_target(request, target, may_change_host_path);
}

bool lies_in_any_grant(const struct request *request, struct target *target)
{
    return is_granted_target(request, target, may_read_host_path);
}
