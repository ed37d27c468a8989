/* Inherited descriptors, which must not lead past a carve-out. */
#include "runtime/linux/mount/mount.h"

static const char *descriptor_path(int64_t descriptor)
{
    return formatted("/proc/self/fd/%s", decimal((uint64_t)descriptor));
}

/* Returns the path of a descriptor that is of this kind and not open for writing, or null. */
static const char *path_of_reader(int descriptor, int64_t flags, enum os_file_kind kind)
{
    struct os_status status = {0};
    const char *path = NULL;
    must(os_status_of(descriptor, &status), "examine a descriptor");
    bool is_inherited = SYS(fcntl, descriptor, F_GETFD) != FD_CLOEXEC;
    if (is_inherited && status.kind == kind && (flags & O_ACCMODE) == O_RDONLY)
        must(read_link(descriptor_path(descriptor), &path), "examine a descriptor");
    return path;
}

/* Puts the same file, as reached by way of `place`, in the descriptor's stead. */
static void reopen_stream(int descriptor, int64_t flags, int64_t place)
{
    static const char action[] = "keep an inherited descriptor from leading past a carve-out";
    struct os_status before = {0}, after = {0};
    int64_t file =
        must(SYS(openat, AT_FDCWD, descriptor_path(must(place, action)), flags & ~O_NOFOLLOW, 0),
             action);
    must(os_status_of(descriptor, &before) | os_status_of(file, &after), action);
    must(is_same_file(&before, &after) ? 0 : -ENOENT, action);
    if (!(flags & O_PATH) && before.kind == KIND_FILE)
        must(SYS(lseek, file, must(SYS(lseek, descriptor, 0, SEEK_CUR), action), SEEK_SET), action);
    must(SYS(dup3, file, descriptor, 0), action);
    os_close(file);
    os_close(place);
}

static void protect_file(const struct run *run, int descriptor, int64_t flags)
{
    struct os_status status;
    const char *path = path_of_reader(descriptor, flags, KIND_FILE);
    if (!path)
        return;
    struct path_answer answer = path_map_ask(&run->plan->grants.map, path);
    if (answer.write_grant && answer.access != MAY_WRITE &&
        os_status(OS_HERE, path, false, &status) != -ENOENT) /* or it has been removed */
        reopen_stream(descriptor, flags, copy_tree(path, 0, MOUNT_ATTR_RDONLY));
}

void protect_inherited_files(const struct run *run)
{
    for_each_stream(run, protect_file);
}

static void move_directory(const struct run *run, int descriptor, int64_t flags)
{
    (void)run;
    const char *path = path_of_reader(descriptor, flags, KIND_DIRECTORY);
    if (path)
        reopen_stream(descriptor, flags, open_without_links(path, 0));
}

void move_inherited_directories(const struct run *run)
{
    for_each_stream(run, move_directory);
}
