/* Opening a path that was checked, so that no link put there since can redirect it. */
#include "runtime/linux/host/host.h"

/* For old kernels, and inside another launcher, which withholds openat2. */
static int64_t open_by_components(const char *path, int flags)
{
    int64_t file = os_open(OS_HERE, "/", OPEN_DIRECTORY);
    for (char *name = substring(path, strlen(path)), *slash = name; file >= 0 && slash;) {
        name = slash + 1;
        slash = strchr(name, '/');
        if (slash)
            *slash = '\0';
        int64_t directory = file;
        struct os_status status = {0};
        file = SYS(openat, directory, *name ? name : ".", O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
        os_close(directory);
        if (file >= 0 && (slash || !(flags & O_NOFOLLOW)) &&
            (os_status_of(file, &status) < 0 || status.kind == KIND_LINK)) {
            os_close(file);
            return -ELOOP;
        }
    }
    return file;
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
