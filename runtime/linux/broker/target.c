#include "runtime/linux/broker/target.h"

/* A call that takes only a descriptor refuses one with O_PATH. Only a copy shows that. */
static int64_t open_working_descriptor(const struct request *request, int descriptor)
{
    int64_t copy = copy_descriptor(request, descriptor);
    if (copy < 0)
        return open_program_descriptor(request, descriptor);
    if (!(SYS(fcntl, copy, F_GETFL) & O_PATH))
        return copy;
    os_close(copy);
    return -EBADF;
}

static int64_t open_named_file(const struct request *request, const struct brokered_call *call)
{
    const uint64_t *arguments = request->arguments;
    struct file_naming naming = file_naming_from(call->arguments, 0);
    int directory = starting_directory(request, naming);
    uint32_t flags = naming.flags < 0 ? 0 : (uint32_t)arguments[naming.flags];
    if (flags & ~(uint32_t)(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
        return -EINVAL;
    if (request->granted_file)
        return SYS(fcntl, request->granted_file, F_DUPFD_CLOEXEC, 0);
    if (naming.path < 0 ||
        (changes_times(call->use) && directory != AT_FDCWD && !arguments[naming.path]))
        return flags           ? -EINVAL
               : directory < 0 ? -EBADF
                               : open_working_descriptor(request, directory);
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
    text_put(&path, "/proc/self/fd/");
    text_number(&path, (uint64_t)target.file, 1);
    target.path = path.bytes;
    target.name = path_name(path.bytes);
    return target;
}

/* Beneath a tmpfs, an inherited file of the host has a path just like one of the run's. So the map
 * answers for the host's files, and the run's own are known by their device. */
static bool is_granted_target(const struct request *request, struct target *target,
                              enum path_access access)
{
    struct stat status = {0};
    char path[PATH_MAX];
    if (!find_real_path(request, target->file, path) || SYS(fstat, target->file, &status) < 0)
        return false;
    target->type = status.st_mode & S_IFMT;
    target->is_own_terminal =
        target->type == S_IFCHR && (is_own_tmpfs(status.st_dev) || is_own_terminal(path, &status));
    bool is_unnamed = *path != '/' && (target->type == S_IFIFO || target->type == S_IFSOCK);
    if (request->granted_file || target->is_own_terminal || is_unnamed ||
        is_own_unnamed_file(&status) || is_memfd(path, &status))
        return true;
    if (request->file_broker)
        return *path == '/' && request->file_broker->access(request, path, target->file) >= access;
    return is_own_tmpfs(status.st_dev) ||
           (*path == '/' && path_map_ask(&request->plan->grants.map, path).access >= access);
}

int64_t refusal_at(int64_t file, int64_t otherwise)
{
    struct statfs mount = {0};
    SYS(fstatfs, file, &mount);
    return mount.f_flags & ST_RDONLY ? -EROFS : otherwise;
}

bool lies_in_write_grant(const struct request *request, struct target *target)
{
    return is_granted_target(request, target, MAY_WRITE);
}

bool lies_in_any_grant(const struct request *request, struct target *target)
{
    return is_granted_target(request, target, MAY_READ);
}
