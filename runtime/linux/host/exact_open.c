/* Opening a path that was checked, so that no link put there since can redirect it. */
#include "runtime/linux/sandbox.h"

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
