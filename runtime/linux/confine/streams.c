/* The descriptors that a confined program inherits. */
#include "runtime/linux/sandbox.h"

static void for_each_stream(const struct launch *launch,
                            void (*visit)(const struct launch *, int descriptor, int64_t flags))
{
    for (uint32_t i = 0; i < 3 + launch->kept.count; i++) {
        int descriptor = (int)(i < 3 ? i : launch->kept.items[i - 3]);
        int64_t flags = SYS(fcntl, descriptor, F_GETFL);
        if (flags != -EBADF)
            visit(launch, descriptor, must(flags, "examine a descriptor"));
    }
}

/* Pipes and sockets need no rule, and take none. A directory would grant all beneath it. */
static void grant_stream(const struct launch *launch, int descriptor, int64_t flags)
{
    (void)launch;
    struct os_status status;
    int64_t mode = flags & O_ACCMODE;
    if (flags & O_PATH || os_status_of(descriptor, &status) < 0 || status.kind == KIND_DIRECTORY)
        return;
    add_landlock_rule(descriptor,
                      LANDLOCK_ACCESS_FS_IOCTL_DEV |
                          (mode == O_RDONLY || mode == O_RDWR ? LANDLOCK_ACCESS_FS_READ_FILE : 0) |
                          (mode == O_WRONLY || mode == O_RDWR
                               ? LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_TRUNCATE
                               : 0));
}

void grant_streams(const struct launch *launch)
{
    for_each_stream(launch, grant_stream);
}

/* Returns the path of a descriptor that is of this kind and not open for writing, or null. */
static const char *path_of_reader(int descriptor, int64_t flags, enum os_file_kind kind)
{
    struct os_status status = {0};
    const char *path = NULL;
    must(os_status_of(descriptor, &status), "examine a descriptor");
    bool is_inherited = SYS(fcntl, descriptor, F_GETFD) != FD_CLOEXEC;
    if (is_inherited && status.kind == kind && (flags & O_ACCMODE) == O_RDONLY)
        must(read_link(formatted("/proc/self/fd/%d", descriptor), &path), "examine a descriptor");
    return path;
}

/* Puts the same file, as reached by way of `place`, in the descriptor's stead. */
static void reopen_stream(int descriptor, int64_t flags, int64_t place)
{
    static const char action[] = "keep an inherited descriptor from leading past a carve-out";
    struct os_status before = {0}, after = {0};
    int64_t file =
        must(SYS(openat, AT_FDCWD, formatted("/proc/self/fd/%d", (int)must(place, action)),
                 flags & ~O_NOFOLLOW, 0),
             action);
    must(os_status_of(descriptor, &before) | os_status_of(file, &after), action);
    must(is_same_file(&before, &after) ? 0 : -ENOENT, action);
    if (!(flags & O_PATH) && before.kind == KIND_FILE)
        must(SYS(lseek, file, must(SYS(lseek, descriptor, 0, SEEK_CUR), action), SEEK_SET), action);
    must(SYS(dup3, file, descriptor, 0), action);
    os_close(file);
    os_close(place);
}

static void protect_file(const struct launch *launch, int descriptor, int64_t flags)
{
    struct os_status status;
    const char *path = path_of_reader(descriptor, flags, KIND_FILE);
    if (path && deepest_over(&launch->grants->writable, path) &&
        !may_change(launch->grants, path) &&
        os_status(OS_HERE, path, false, &status) != -ENOENT) /* or it has been removed */
        reopen_stream(descriptor, flags, copy_tree(path, 0, MOUNT_ATTR_RDONLY));
}

void protect_inherited_files(const struct launch *launch)
{
    for_each_stream(launch, protect_file);
}

static void move_directory(const struct launch *launch, int descriptor, int64_t flags)
{
    (void)launch;
    const char *path = path_of_reader(descriptor, flags, KIND_DIRECTORY);
    if (path)
        reopen_stream(descriptor, flags, open_without_links(path, 0));
}

void move_inherited_directories(const struct launch *launch)
{
    for_each_stream(launch, move_directory);
}
