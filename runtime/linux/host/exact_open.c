/* Opening a path that was checked, so that no link put there since can redirect it. */
#include "runtime/linux/host/host.h"

/* Unlike fstat, this asks nothing of a file system that may be closed to the user, or dead. */
static bool may_be_link(int64_t directory, const char *name)
{
    char target;
    int64_t result = SYS(readlinkat, directory, name, &target, 1);
    return result != -ENOENT && result != -EINVAL;
}

/* O_DIRECTORY refuses a link, and mounts what waits to be, as passing through it would. */
static int64_t open_component(int64_t directory, const char *name, int flags)
{
    int64_t file = SYS(openat, directory, name, flags | O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
    if (file == -ENOTDIR && may_be_link(directory, name))
        return -ELOOP;
    if (file < 0 || flags & (O_DIRECTORY | O_NOFOLLOW) || !may_be_link(file, ""))
        return file;
    os_close(file);
    return -ELOOP;
}

/* For old kernels, and inside another launcher, which withholds openat2. */
static int64_t open_by_components(const char *path, int flags)
{
    int64_t file = AT_FDCWD;
    for (char *name = substring(path, strlen(path));;) {
        char *slash = strchr(name + (file == AT_FDCWD && *name), '/');
        if (slash)
            *slash = '\0';
        int64_t directory = file;
        file = open_component(directory, *name ? name : ".", slash ? O_DIRECTORY : flags);
        if (directory != AT_FDCWD)
            os_close(directory);
        if (file < 0 || !slash)
            return file;
        name = slash + 1;
    }
}

int64_t open_without_links(const char *path, int flags)
{
    struct open_how how = {(uint64_t)(flags | O_PATH | O_CLOEXEC), 0, RESOLVE_NO_SYMLINKS};
    int64_t file = SYS(openat2, AT_FDCWD, path, &how, sizeof how);
    return file == -ENOSYS || file == -EPERM ? open_by_components(path, flags) : file;
}

os_handle os_open_exactly(const char *path)
{
    return open_without_links(path, O_DIRECTORY);
}

/* A handle spares the launch a second look-up. But the process's first table of descriptors is
 * small, and dear to enlarge, and the caller's limit may be smaller still. */
static bool can_spare(int64_t descriptor)
{
    enum { MOST_KEPT = 44, RESERVE = 20 };
    static struct rlimit files;
    if (!files.rlim_cur)
        SYS(getrlimit, RLIMIT_NOFILE, &files);
    return descriptor > 2 && descriptor <= MOST_KEPT &&
           (uint64_t)descriptor + RESERVE <= files.rlim_cur;
}

os_handle os_find_exactly(const char *path)
{
    int64_t file = open_without_links(path, 0);
    if (file < 0 || can_spare(file))
        return file;
    os_close(file);
    return 0;
}
