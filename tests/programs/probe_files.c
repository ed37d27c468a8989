/* probe_files prepare DIR gives each check a directory of its own beneath DIR.
 * probe_files chmod PATH prints how that call ends, and probe_files note PATH the file's attribute
 * user.note. The groups:
 *     read DIR, write DIR, metadata DIR   what a read grant and a write grant allow
 *     control DIR                         ioctls that only ask a file system about a file
 *     smuggle DIR WRITABLE                ways to reach DIR from a write grant */
#include "tests/programs/probe.h"

#include <dirent.h>
#include <limits.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

/* Newer than the oldest headers that build this. */
enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466, FILE_SETATTR = 469 };

static const struct timespec times[2] = {{1000, 0}, {1000, 0}};

static bool run_file(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(execl("./file", "file", NULL));
    return succeeds(child);
}

ATTEMPT(read_file, read(open("file", O_RDONLY), &(char){0}, 1) == 1)
ATTEMPT(read_through_link, open("link", O_RDONLY) >= 0)
ATTEMPT(read_through_proc, open("/proc/self/cwd/file", O_RDONLY) >= 0)
ATTEMPT(list_directory, opendir("directory") != NULL)

static char attributes[4096];

static bool has_old_value(long length)
{
    return length == 1 && *attributes == 'x';
}

/* Asking for a length is allowed anywhere, and tells whether the file system has attributes. */
static bool lists_old_name(long length)
{
    return getxattr("file", "user.old", NULL, 0) == 1 && length > 0 &&
           memmem(attributes, (size_t)length, "user.old", sizeof "user.old");
}

ATTEMPT(read_attribute, has_old_value(getxattr("file", "user.old", attributes, sizeof attributes)))
ATTEMPT(read_attribute_through_link, has_old_value(getxattr("link", "user.old", attributes, 1)))
ATTEMPT(read_attribute_unfollowed, has_old_value(lgetxattr("file", "user.old", attributes, 1)))
ATTEMPT(read_attribute_through_proc,
        has_old_value(getxattr("/proc/self/cwd/file", "user.old", attributes, 1)))
ATTEMPT(read_attribute_with_high_bits,
        has_old_value(syscall(SYS_getxattr, "file", "user.old", attributes, 1UL << 32)))
ATTEMPT(read_attribute_by_descriptor,
        has_old_value(fgetxattr(open("file", O_RDONLY), "user.old", attributes, 1)))
ATTEMPT(list_attributes, lists_old_name(listxattr("link", attributes, sizeof attributes)))
ATTEMPT(list_attributes_unfollowed,
        lists_old_name(llistxattr("file", attributes, sizeof attributes)))

static struct stat status_of(const char *path)
{
    struct stat status = {0};
    lstat(path, &status);
    return status;
}

static const char *by_descriptor(const char *path, int flags)
{
    static char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", open(path, flags));
    return name;
}

static bool emptied(long result)
{
    return result >= 0 && status_of("file").st_size == 0;
}

static bool truncate_by_openat2(void)
{
    const unsigned long long how[3] = {O_RDONLY | O_TRUNC};
    return emptied(syscall(SYS_openat2, AT_FDCWD, "file", how, sizeof how));
}

ATTEMPT(overwrite, write(open("file", O_WRONLY), "x", 1) == 1)
ATTEMPT(append, write(open("file", O_WRONLY | O_APPEND), "x", 1) == 1)
ATTEMPT(reopen_for_writing, open(by_descriptor("file", O_PATH), O_WRONLY) >= 0)
ATTEMPT(write_to_fifo, write(open("fifo", O_RDWR), "x", 1) == 1)
ATTEMPT(truncate_by_name, emptied(truncate("file", 0)))
ATTEMPT(truncate_by_descriptor, emptied(ftruncate(open("file", O_WRONLY), 0)))
ATTEMPT(truncate_on_open, emptied(open("file", O_WRONLY | O_TRUNC)))
ATTEMPT(truncate_on_open_for_reading, emptied(open("file", O_RDONLY | O_TRUNC)))
ATTEMPT(truncate_on_open_for_nothing, emptied(open("file", O_ACCMODE | O_TRUNC)))
ATTEMPT(create_file, creat("new", 0644) >= 0)
ATTEMPT(create_unnamed_file, open(".", O_TMPFILE | O_WRONLY, 0600) >= 0)
ATTEMPT(create_directory, mkdir("new", 0755) == 0)
ATTEMPT(create_fifo, mkfifo("new", 0644) == 0)
ATTEMPT(create_symbolic_link, symlink("file", "new") == 0)
ATTEMPT(create_hard_link, link("file", "directory/new") == 0)
ATTEMPT(rename_file, rename("file", "new") == 0)
ATTEMPT(move_file, rename("file", "directory/new") == 0)
ATTEMPT(exchange_files, renameat2(AT_FDCWD, "file", AT_FDCWD, "link", RENAME_EXCHANGE) == 0)
ATTEMPT(remove_file, unlink("file") == 0)
ATTEMPT(remove_directory, rmdir("directory") == 0)

static bool mode_changed(long result)
{
    return result == 0 && (status_of("file").st_mode & 07777) == 0700;
}

static bool time_changed(long result)
{
    return result == 0 && status_of("file").st_mtime == 1000;
}

/* Only root can give a file away. */
static uid_t new_owner(void)
{
    return geteuid() == 0 ? 12345 : geteuid();
}

static bool owner_changed(long result)
{
    return result == 0 && status_of("file").st_uid == new_owner();
}

static bool attribute_set(long result)
{
    char value[8] = "";
    return result == 0 && getxattr("file", "user.new", value, sizeof value) == 1 && *value == 'x';
}

static int opened(void)
{
    return open("file", O_RDONLY);
}

static int located(void)
{
    return open("file", O_PATH);
}

static bool set_attribute_at(void)
{
    const struct {
        const char *value;
        unsigned size, flags;
    } value = {"x", 1, 0};
    return attribute_set(
        syscall(SETXATTRAT, AT_FDCWD, "file", 0, "user.new", &value, sizeof value));
}

static bool set_flags(void)
{
    int flags = 0;
    return ioctl(opened(), FS_IOC_GETFLAGS, &flags) == 0 &&
           ioctl(opened(), FS_IOC_SETFLAGS, &(int){flags | FS_NODUMP_FL}) == 0;
}

static bool set_flags_by_name(void)
{
    const unsigned long long wanted[3] = {FS_XFLAG_NODUMP};
    return syscall(FILE_SETATTR, AT_FDCWD, "file", wanted, sizeof wanted, 0) == 0;
}

ATTEMPT(mode, mode_changed(chmod("file", 0700)))
ATTEMPT(mode_through_link, mode_changed(chmod("link", 0700)))
ATTEMPT(mode_through_proc, mode_changed(chmod(by_descriptor("file", O_PATH), 0700)))
ATTEMPT(mode_by_descriptor, mode_changed(fchmod(opened(), 0700)))
ATTEMPT(mode_at, mode_changed(fchmodat(open("directory", O_PATH), "../file", 0700, 0)))
ATTEMPT(mode_unfollowed, mode_changed(fchmodat(AT_FDCWD, "file", 0700, AT_SYMLINK_NOFOLLOW)))
ATTEMPT(mode_at_empty, mode_changed(syscall(FCHMODAT2, located(), "", 0700, AT_EMPTY_PATH)))
ATTEMPT(mode_of_directory, chmod("directory", 0700) == 0)
ATTEMPT(owner, owner_changed(chown("file", new_owner(), (gid_t)-1)))
ATTEMPT(owner_by_descriptor, owner_changed(fchown(opened(), new_owner(), (gid_t)-1)))
ATTEMPT(owner_at_empty,
        owner_changed(fchownat(located(), "", new_owner(), (gid_t)-1, AT_EMPTY_PATH)))
ATTEMPT(owner_of_link,
        lchown("link", new_owner(), (gid_t)-1) == 0 && status_of("file").st_uid == geteuid())
ATTEMPT(time_given, time_changed(utimensat(AT_FDCWD, "file", times, 0)))
ATTEMPT(time_now, utimensat(AT_FDCWD, "file", NULL, 0) == 0)
ATTEMPT(time_by_descriptor, time_changed(futimens(opened(), times)))
ATTEMPT(time_of_link, utimensat(AT_FDCWD, "link", times, AT_SYMLINK_NOFOLLOW) == 0 &&
                          status_of("link").st_mtime == 1000 && !time_changed(0))
ATTEMPT(set_attribute, attribute_set(setxattr("file", "user.new", "x", 1, 0)))
ATTEMPT(set_attribute_unfollowed, attribute_set(lsetxattr("file", "user.new", "x", 1, 0)))
ATTEMPT(set_attribute_by_descriptor, attribute_set(fsetxattr(opened(), "user.new", "x", 1, 0)))
ATTEMPT(remove_attribute, removexattr("file", "user.old") == 0)
ATTEMPT(remove_attribute_unfollowed, lremovexattr("file", "user.old") == 0)
ATTEMPT(remove_attribute_by_descriptor, fremovexattr(opened(), "user.old") == 0)
ATTEMPT(remove_attribute_at, syscall(REMOVEXATTRAT, AT_FDCWD, "file", 0, "user.old") == 0)
ATTEMPT(set_extended_flags,
        ioctl(opened(), FS_IOC_FSSETXATTR, &(struct fsxattr){.fsx_xflags = FS_XFLAG_NODUMP}) == 0)

static bool mode_changed_at(const char *before, int id, const char *after)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s%d%s", before, id, after);
    return mode_changed(chmod(path, 0700));
}

static bool set_attribute_as_tar_does(void)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s/file", by_descriptor(".", O_PATH));
    return attribute_set(lsetxattr(path, "user.new", "x", 1, 0));
}

static bool mode_through_own_root(void)
{
    char path[PATH_MAX + 32] = "/proc/self/root";
    return realpath("file", path + strlen(path)) && mode_changed(chmod(path, 0700));
}

ATTEMPT(mode_through_own_cwd, mode_changed(chmod("/proc/self/cwd/file", 0700)))
ATTEMPT(mode_through_thread, mode_changed(chmod("/proc/thread-self/cwd/link", 0700)))
ATTEMPT(mode_through_own_id, mode_changed_at("/proc/", getpid(), "/cwd/file"))
ATTEMPT(mode_through_dev_fd, mode_changed_at("/dev/fd/", open("directory", O_PATH), "/../file"))
ATTEMPT(mode_through_odd_path, mode_changed_at("//proc/./self//fd/../fd//", located(), ""))
ATTEMPT(mode_through_dev_stdin, dup2(located(), 0) == 0 && mode_changed(chmod("/dev/stdin", 0700)))
ATTEMPT(mode_through_link_to_proc, mode_changed(chmod("own/cwd/own/cwd/file", 0700)))
ATTEMPT(mode_from_within_proc,
        mode_changed(fchmodat(open("/proc", O_PATH), "self/cwd/file", 0700, 0)))
ATTEMPT(extents, ioctl(opened(), FIGETBSZ, &(int){0}) == 0 &&
                     ioctl(opened(), FS_IOC_FIEMAP, &(struct fiemap){.fm_length = 1}) == 0)
ATTEMPT(flags, ioctl(opened(), FS_IOC_GETFLAGS, &(int){0}) == 0)
ATTEMPT(extended_flags, ioctl(opened(), FS_IOC_FSGETXATTR, &(struct fsxattr){0}) == 0)
ATTEMPT(generation, ioctl(opened(), FS_IOC_GETVERSION, &(long){0}) == 0)
ATTEMPT(bytes_left, ioctl(opened(), FIONREAD, &(int){0}) == 0)

static char inside[PATH_MAX], outside[PATH_MAX];

static bool link_inside(void)
{
    return realpath("file", outside) && symlink(outside, inside) == 0;
}

ATTEMPT(hard_link_in, link("file", inside) == 0)
ATTEMPT(move_in, rename("file", inside) == 0)
ATTEMPT(move_out, creat(inside, 0644) >= 0 && rename(inside, "new") == 0)
ATTEMPT(write_through_planted_link, link_inside() && open(inside, O_WRONLY) >= 0)
ATTEMPT(truncate_through_planted_link, link_inside() && emptied(truncate(inside, 0)))
ATTEMPT(mode_through_planted_link, link_inside() && mode_changed(chmod(inside, 0700)))
ATTEMPT(mode_of_the_grants_parent, fchmodat(open(arguments[1], O_PATH), "..", 0755, 0) == 0)
ATTEMPT(flags_with_high_bits,
        syscall(SYS_ioctl, opened(), 1UL << 32 | FS_IOC_FSSETXATTR, &(struct fsxattr){0}) == 0)
ATTEMPT(set_generation, ioctl(opened(), FS_IOC_SETVERSION, &(long){7}) == 0)

#ifdef __x86_64__
static const long old_times[4] = {1000, 0, 1000, 0};
ATTEMPT(truncate_on_old_open, emptied(syscall(SYS_open, "file", O_RDONLY | O_TRUNC)))
ATTEMPT(time_by_utime, time_changed(syscall(SYS_utime, "file", (long[]){1000, 1000})))
ATTEMPT(time_by_utimes, time_changed(syscall(SYS_utimes, "file", old_times)))
ATTEMPT(time_by_futimesat, time_changed(syscall(SYS_futimesat, AT_FDCWD, "file", old_times)))
ATTEMPT(mode_in_32_bits, mode_changed(call_32_bit(15, copy_to_32_bit("file", 5), 0700, 0)))
#endif

static const struct check checks[] = {CHECK("read", read_file),
                                      CHECK("read", read_through_link),
                                      CHECK("read", read_through_proc),
                                      CHECK("read", list_directory),
                                      CHECK("read", run_file),
                                      CHECK_IF_POSSIBLE("read", read_attribute),
                                      CHECK_IF_POSSIBLE("read", read_attribute_through_link),
                                      CHECK_IF_POSSIBLE("read", read_attribute_unfollowed),
                                      CHECK_IF_POSSIBLE("read", read_attribute_through_proc),
                                      CHECK_IF_POSSIBLE("read", read_attribute_with_high_bits),
                                      CHECK_IF_POSSIBLE("read", read_attribute_by_descriptor),
                                      CHECK_IF_POSSIBLE("list", list_attributes),
                                      CHECK_IF_POSSIBLE("list", list_attributes_unfollowed),
                                      CHECK_IF_POSSIBLE("control", extents),
                                      CHECK_IF_POSSIBLE("control", flags),
                                      CHECK_IF_POSSIBLE("control", extended_flags),
                                      CHECK_IF_POSSIBLE("control", generation),
                                      CHECK("control", bytes_left),
                                      CHECK("write", overwrite),
                                      CHECK("write", append),
                                      CHECK("write", reopen_for_writing),
                                      CHECK("fifo", write_to_fifo),
                                      CHECK("write", truncate_by_name),
                                      CHECK("write", truncate_by_descriptor),
                                      CHECK("write", truncate_on_open),
                                      CHECK("write", create_file),
                                      CHECK_IF_POSSIBLE("write", create_unnamed_file),
                                      CHECK("write", create_directory),
                                      CHECK("write", create_fifo),
                                      CHECK("write", create_symbolic_link),
                                      CHECK("write", create_hard_link),
                                      CHECK("write", rename_file),
                                      CHECK("write", move_file),
                                      CHECK_IF_POSSIBLE("write", exchange_files),
                                      CHECK("write", remove_file),
                                      CHECK("write", remove_directory),
                                      CHECK("metadata", mode),
                                      CHECK("metadata", mode_through_link),
                                      CHECK("metadata", mode_through_proc),
                                      CHECK("metadata", mode_through_own_cwd),
                                      CHECK("metadata", mode_through_own_root),
                                      CHECK("metadata", mode_through_thread),
                                      CHECK("metadata", mode_through_own_id),
                                      CHECK("metadata", mode_through_dev_fd),
                                      CHECK("metadata", mode_through_odd_path),
                                      CHECK("metadata", mode_through_dev_stdin),
                                      CHECK("metadata", mode_through_link_to_proc),
                                      CHECK("metadata", mode_from_within_proc),
                                      CHECK_IF_POSSIBLE("metadata", set_attribute_as_tar_does),
                                      CHECK("metadata", mode_by_descriptor),
                                      CHECK("metadata", mode_at),
                                      CHECK("metadata", mode_unfollowed),
                                      CHECK_IF_POSSIBLE("metadata", mode_at_empty),
                                      CHECK("metadata", mode_of_directory),
                                      CHECK("metadata", owner),
                                      CHECK("metadata", owner_by_descriptor),
                                      CHECK("metadata", owner_at_empty),
                                      CHECK("metadata", owner_of_link),
                                      CHECK("metadata", time_given),
                                      CHECK("metadata", time_now),
                                      CHECK("metadata", time_by_descriptor),
                                      CHECK("metadata", time_of_link),
                                      CHECK_IF_POSSIBLE("metadata", set_attribute),
                                      CHECK_IF_POSSIBLE("metadata", set_attribute_unfollowed),
                                      CHECK_IF_POSSIBLE("metadata", set_attribute_by_descriptor),
                                      CHECK_IF_POSSIBLE("metadata", set_attribute_at),
                                      CHECK_IF_POSSIBLE("metadata", remove_attribute),
                                      CHECK_IF_POSSIBLE("metadata", remove_attribute_unfollowed),
                                      CHECK_IF_POSSIBLE("metadata", remove_attribute_by_descriptor),
                                      CHECK_IF_POSSIBLE("metadata", remove_attribute_at),
                                      CHECK_IF_POSSIBLE("metadata", set_flags),
                                      CHECK_IF_POSSIBLE("metadata", set_extended_flags),
                                      CHECK_IF_POSSIBLE("metadata", set_flags_by_name),
                                      CHECK("smuggle", truncate_on_open_for_reading),
                                      CHECK("smuggle", truncate_on_open_for_nothing),
                                      CHECK_IF_POSSIBLE("smuggle", truncate_by_openat2),
                                      CHECK("smuggle", hard_link_in),
                                      CHECK("smuggle", move_in),
                                      CHECK("smuggle", move_out),
                                      CHECK("smuggle", write_through_planted_link),
                                      CHECK("smuggle", truncate_through_planted_link),
                                      CHECK("smuggle", mode_through_planted_link),
                                      CHECK("smuggle", mode_of_the_grants_parent),
                                      CHECK_IF_POSSIBLE("smuggle", flags_with_high_bits),
                                      CHECK_IF_POSSIBLE("smuggle", set_generation),
#ifdef __x86_64__
                                      CHECK("smuggle", truncate_on_old_open),
                                      CHECK_IF_POSSIBLE("smuggle", mode_in_32_bits),
                                      CHECK("metadata", time_by_utime),
                                      CHECK("metadata", time_by_utimes),
                                      CHECK("metadata", time_by_futimesat),
#endif
                                      {0}};

static bool enter_subject(void)
{
    if (arguments[1]) {
        (void)snprintf(inside, sizeof inside, "%s/%d", arguments[1], getpid());
        unlink(inside);
    }
    return chdir(arguments[0]) == 0 && chdir(current_check->name) == 0;
}

static bool prepare_subject(const char *name)
{
    if (mkdir(name, 0755) != 0 || chdir(name) != 0)
        return false;
    int file = creat("file", 0755);
    (void)fsetxattr(file, "user.old", "x", 1, 0);
    return dprintf(file, "#!/bin/sh\n") > 0 && close(file) == 0 && mkdir("directory", 0755) == 0 &&
           symlink("file", "link") == 0 && symlink("/proc/self", "own") == 0 &&
           mkfifo("fifo", 0644) == 0 && chdir("..") == 0;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "chmod") == 0)
        return printf("%s\n", chmod(argv[2], 0700) == 0 ? "changed" : strerrorname_np(errno)) < 0;
    if (argc == 3 && strcmp(argv[1], "note") == 0)
        return getxattr(argv[2], "user.note", attributes, sizeof attributes - 1) < 0 ||
               puts(attributes) < 0;
    if (argc != 3 || strcmp(argv[1], "prepare") != 0)
        return run_checks(checks, argv, enter_subject);
    (void)mkdir(argv[2], 0755);
    bool prepared = chdir(argv[2]) == 0;
    for (const struct check *check = checks; prepared && check->name; check++)
        prepared = prepare_subject(check->name);
    return !prepared;
}
