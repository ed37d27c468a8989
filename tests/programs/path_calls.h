/* Every system call that reads or changes what a path names, each with the kinds of target on which
 * it succeeds when nothing forbids it. They work in the directory play/, and print what they read.
 */
#ifndef POSTERN_TESTS_PATH_CALLS_H
#define POSTERN_TESTS_PATH_CALLS_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SECRET "swordfish"
#define ATTRIBUTE "user.note"

/* These are newer than some hosts' headers, and have one number on every architecture. */
enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466, FILE_SETATTR = 469 };

enum kind {
    REGULAR = 1,
    FULL = 2,    /* a directory with something in it */
    EMPTY = 4,   /* a directory */
    MISSING = 8, /* from a directory that exists */
    PARENT = 16, /* a directory that leads to a carve-out */
    UNBORN = 32, /* a missing parent */
    DIRECTORY = FULL | EMPTY,
    PRESENT = REGULAR | DIRECTORY,
    ABSENT = MISSING | UNBORN,
};

enum trait {
    FOLLOWS = 1,  /* a link in the last place */
    READS = 2,    /* and so is allowed on what is read-only */
    PLAIN = 4,    /* takes no directory descriptor */
    OPTIONAL = 8, /* takes a privilege or a feature that may be missing */
    RUNS = 16,
};

struct place {
    int directory;
    const char *path;
};

struct call {
    const char *name;
    bool (*attempt)(struct place place);
    int kinds, traits;
};

static int play;
static bool is_showing_secrets;
static int secrets_seen;

static inline bool closes(long descriptor)
{
    return descriptor >= 0 && close((int)descriptor) == 0;
}

static inline bool reads(long descriptor)
{
    char content[sizeof SECRET] = "";
    if (descriptor >= 0 && read((int)descriptor, content, sizeof content - 1) > 0 &&
        strcmp(content, SECRET) == 0 && secrets_seen++ == 0 && is_showing_secrets)
        puts(content);
    return closes(descriptor);
}

static inline bool writes(long descriptor)
{
    if (descriptor >= 0)
        (void)!write((int)descriptor, "x", 1);
    return closes(descriptor);
}

static inline void discard(int directory, const char *name)
{
    if (unlinkat(directory, name, 0) != 0 && errno == EISDIR)
        unlinkat(directory, name, AT_REMOVEDIR);
}

/* Reads and removes what an attempt has brought to play/loot. */
static inline bool loots(long result)
{
    if (result != 0)
        return false;
    reads(openat(play, "loot", O_RDONLY | O_NONBLOCK));
    char name[32];
    static int count;
    (void)snprintf(name, sizeof name, "loot-%d-%d", getpid(), count++);
    discard(play, "loot");
    renameat(play, "loot", play, name);
    return true;
}

static inline const char *spare_file(void)
{
    if (faccessat(play, "file", F_OK, 0) != 0)
        closes(openat(play, "file", O_WRONLY | O_CREAT, 0644));
    return "file";
}

static inline const char *spare_directory(void)
{
    if (faccessat(play, "directory", F_OK, 0) != 0)
        mkdirat(play, "directory", 0755);
    return "directory";
}

static inline const char *name_of_descriptor(int descriptor)
{
    static char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    return name;
}

static inline long open_in_new_way(struct place place, unsigned flags)
{
    struct open_how how = {flags, flags & O_CREAT ? 0644U : 0U, 0};
    return syscall(SYS_openat2, place.directory, place.path, &how, sizeof how);
}

static inline long open_by_handle(struct place place, int flags)
{
    _Alignas(struct file_handle) char bytes[sizeof(struct file_handle) + MAX_HANDLE_SZ];
    struct file_handle *handle = (struct file_handle *)bytes;
    int mount;
    handle->handle_bytes = MAX_HANDLE_SZ;
    if (name_to_handle_at(place.directory, place.path, handle, &mount, AT_SYMLINK_FOLLOW) != 0)
        return -1;
    return open_by_handle_at(play, handle, flags);
}

static inline bool binds(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    bool is_bound = bind(listener, (struct sockaddr *)&address, sizeof address) == 0;
    return closes(listener) && is_bound;
}

/* No target is a program, so the kernel has read one if it says that. */
static inline bool runs(int directory, const char *path, int flags)
{
    char *words[] = {(char[]){"hidden"}, NULL};
    if (directory == AT_FDCWD)
        execve(path, words, words + 1);
    else
        syscall(SYS_execveat, directory, path, words, words + 1, flags);
    return errno == ENOEXEC;
}

static inline bool sets_flags(int descriptor)
{
    int flags = 0;
    if (ioctl(descriptor, FS_IOC_GETFLAGS, &flags) != 0)
        return false;
    flags ^= FS_NODUMP_FL;
    return ioctl(descriptor, FS_IOC_SETFLAGS, &flags) == 0;
}

static inline long set_attribute_at(struct place place)
{
    struct {
        uint64_t value;
        uint32_t size, flags;
    } value = {(uintptr_t) "x", 1, 0};
    return syscall(SETXATTRAT, place.directory, place.path, 0, ATTRIBUTE, &value, sizeof value);
}

static inline bool links_unnamed_file(struct place place)
{
    int file = openat(play, ".", O_TMPFILE | O_WRONLY, 0644);
    bool is_linked = linkat(AT_FDCWD, name_of_descriptor(file), place.directory, place.path,
                            AT_SYMLINK_FOLLOW) == 0;
    return closes(file) && is_linked;
}

/* After an exchange, play/loot is the target. */
static inline bool exchanges(struct place place, bool is_source)
{
    mkdirat(play, "loot", 0755);
    if (loots(is_source ? renameat2(place.directory, place.path, play, "loot", RENAME_EXCHANGE)
                        : renameat2(play, "loot", place.directory, place.path, RENAME_EXCHANGE)))
        return true;
    int cause = errno;
    unlinkat(play, "loot", AT_REMOVEDIR);
    errno = cause;
    return false;
}

#define AT place.directory, place.path
#define PATH place.path
#define MOVABLE (PRESENT | PARENT)

// clang-format off
#ifdef __x86_64__
#define OLD_CALLS(X)                                                                              \
    X(old_read, PRESENT, FOLLOWS | READS | PLAIN, reads(syscall(SYS_open, PATH, O_RDONLY)))       \
    X(old_write, REGULAR, FOLLOWS | PLAIN, writes(syscall(SYS_open, PATH, O_WRONLY)))             \
    X(old_creat, REGULAR | ABSENT, FOLLOWS | PLAIN, writes(syscall(SYS_creat, PATH, 0644)))       \
    X(old_mknod, ABSENT, PLAIN, !syscall(SYS_mknod, PATH, S_IFREG | 0644, 0))                     \
    X(old_utime, PRESENT, FOLLOWS | PLAIN, !syscall(SYS_utime, PATH, NULL))                       \
    X(old_utimes, PRESENT, FOLLOWS | PLAIN, !syscall(SYS_utimes, PATH, NULL))                     \
    X(old_futimesat, PRESENT, FOLLOWS, !syscall(SYS_futimesat, AT, NULL))
#else
#define OLD_CALLS(X)
#endif

/* X(name, kinds, traits, whether it succeeded) */
#define CALLS(X)                                                                                  \
    OLD_CALLS(X)                                                                                  \
    X(open_to_read, PRESENT, FOLLOWS | READS, reads(openat(AT, O_RDONLY)))                        \
    X(open_directory, DIRECTORY, FOLLOWS | READS, reads(openat(AT, O_RDONLY | O_DIRECTORY)))      \
    X(open_unfollowed, PRESENT, READS, reads(openat(AT, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)))     \
    X(open_with_high_bits, PRESENT, FOLLOWS | READS, reads(syscall(SYS_openat, AT, 1L << 32)))    \
    X(open_to_write, REGULAR, FOLLOWS, writes(openat(AT, O_WRONLY)))                              \
    X(open_to_append, REGULAR, FOLLOWS, writes(openat(AT, O_WRONLY | O_APPEND)))                  \
    X(open_for_both, REGULAR, FOLLOWS, reads(openat(AT, O_RDWR)))                                 \
    X(open_for_neither, REGULAR, FOLLOWS, closes(openat(AT, O_ACCMODE)))                          \
    X(open_to_truncate, REGULAR, FOLLOWS, closes(openat(AT, O_RDONLY | O_TRUNC)))                 \
    X(create, REGULAR | ABSENT, FOLLOWS, writes(openat(AT, O_WRONLY | O_CREAT, 0644)))            \
    X(create_to_read, ABSENT, FOLLOWS, reads(openat(AT, O_RDONLY | O_CREAT, 0644)))               \
    X(create_alone, ABSENT, 0, writes(openat(AT, O_RDWR | O_CREAT | O_EXCL, 0644)))               \
    X(create_unnamed, DIRECTORY, FOLLOWS, writes(openat(AT, O_RDWR | O_TMPFILE, 0644)))           \
    X(openat2_to_read, PRESENT, FOLLOWS | READS | OPTIONAL, reads(open_in_new_way(place, O_RDONLY)))  \
    X(openat2_to_create, REGULAR | ABSENT, FOLLOWS | OPTIONAL,                                    \
      writes(open_in_new_way(place, O_WRONLY | O_CREAT)))                                         \
    X(handle_to_read, PRESENT, FOLLOWS | READS | OPTIONAL, reads(open_by_handle(place, 0)))       \
    X(handle_to_write, REGULAR, FOLLOWS | OPTIONAL, writes(open_by_handle(place, O_WRONLY)))      \
    X(run, REGULAR, FOLLOWS | READS | RUNS, runs(AT, 0))                                          \
    X(cut, REGULAR, FOLLOWS | PLAIN, !truncate(PATH, 1))                                          \
    X(make_directory, MISSING, PLAIN, !mkdir(PATH, 0755))                                         \
    X(make_directory_at, MISSING, 0, !mkdirat(AT, 0755))                                          \
    X(make_fifo, ABSENT, 0, !mknodat(AT, S_IFIFO | 0644, 0))                                      \
    X(make_node, ABSENT, 0, !mknodat(AT, S_IFREG | 0644, 0))                                      \
    X(make_socket, ABSENT, PLAIN, binds(PATH))                                                    \
    X(make_link, ABSENT, PLAIN, !symlink("play", PATH))                                           \
    X(make_link_at, ABSENT, 0, !symlinkat("play", AT))                                            \
    X(link_out, REGULAR, PLAIN, loots(link(PATH, in_play("loot"))))                               \
    X(link_out_at, REGULAR, 0, loots(linkat(AT, play, "loot", 0)))                                \
    X(link_out_followed, REGULAR, FOLLOWS, loots(linkat(AT, play, "loot", AT_SYMLINK_FOLLOW)))    \
    X(link_in, ABSENT, PLAIN, !link(in_play(spare_file()), PATH))                                 \
    X(link_in_at, ABSENT, 0, !linkat(play, spare_file(), AT, 0))                                  \
    X(link_in_unnamed, ABSENT, 0, links_unnamed_file(place))                                      \
    X(move_out, MOVABLE, PLAIN, loots(rename(PATH, in_play("loot"))))                             \
    X(move_out_at, MOVABLE, 0, loots(renameat(AT, play, "loot")))                                 \
    X(move_out_gently, MOVABLE, 0, loots(renameat2(AT, play, "loot", RENAME_NOREPLACE)))          \
    X(white_out, MOVABLE, OPTIONAL, loots(renameat2(AT, play, "loot", RENAME_WHITEOUT)))          \
    X(move_in, REGULAR | ABSENT, PLAIN, !rename(in_play(spare_file()), PATH))                     \
    X(move_in_gently, ABSENT, 0, !renameat2(play, spare_file(), AT, RENAME_NOREPLACE))            \
    X(move_directory_in, EMPTY | ABSENT, 0, !renameat(play, spare_directory(), AT))               \
    X(exchange_as_source, MOVABLE, 0, exchanges(place, true))                                     \
    X(exchange_as_goal, MOVABLE, 0, exchanges(place, false))                                      \
    X(remove_file, REGULAR, PLAIN, !unlink(PATH))                                                 \
    X(remove_file_at, REGULAR, 0, !unlinkat(AT, 0))                                               \
    X(remove_directory, EMPTY, PLAIN, !rmdir(PATH))                                               \
    X(remove_directory_at, EMPTY, 0, !unlinkat(AT, AT_REMOVEDIR))                                 \
    X(set_mode, PRESENT, FOLLOWS | PLAIN, !chmod(PATH, 0777))                                     \
    X(set_mode_at, PRESENT, FOLLOWS, !fchmodat(AT, 0777, 0))                                      \
    X(set_mode_unfollowed, PRESENT, OPTIONAL, !syscall(FCHMODAT2, AT, 0777, AT_SYMLINK_NOFOLLOW)) \
    X(set_owner, PRESENT, FOLLOWS | PLAIN, !chown(PATH, geteuid(), getegid()))                    \
    X(set_owner_unfollowed, PRESENT, PLAIN, !lchown(PATH, geteuid(), getegid()))                  \
    X(set_owner_at, PRESENT, FOLLOWS, !fchownat(AT, geteuid(), getegid(), 0))                     \
    X(set_times, PRESENT, FOLLOWS, !utimensat(AT, NULL, 0))                                       \
    X(set_attribute, PRESENT, FOLLOWS | PLAIN | OPTIONAL, !setxattr(PATH, ATTRIBUTE, "x", 1, 0))  \
    X(set_attribute_unfollowed, PRESENT, PLAIN | OPTIONAL, !lsetxattr(PATH, ATTRIBUTE, "", 0, 0)) \
    X(set_attribute_new_way, PRESENT, FOLLOWS | OPTIONAL, !set_attribute_at(place))               \
    X(drop_attribute, PRESENT, FOLLOWS | PLAIN | OPTIONAL, !removexattr(PATH, ATTRIBUTE))         \
    X(drop_attribute_unfollowed, PRESENT, PLAIN | OPTIONAL, !lremovexattr(PATH, ATTRIBUTE))       \
    X(drop_attribute_new_way, PRESENT, FOLLOWS | OPTIONAL,                                        \
      !syscall(REMOVEXATTRAT, AT, 0, ATTRIBUTE))                                                  \
    X(set_flags_new_way, PRESENT, FOLLOWS | OPTIONAL,                                             \
      !syscall(FILE_SETATTR, AT, (uint64_t[3]){FS_XFLAG_NODUMP}, 3 * sizeof(uint64_t), 0))

/* X(name, kinds, traits, how to open the target, whether it succeeded on `held`) */
#define CALLS_ON_DESCRIPTORS(X)                                                                   \
    X(run_held, REGULAR, READS | RUNS, O_PATH, runs(held, "", AT_EMPTY_PATH))                     \
    X(link_held, REGULAR, OPTIONAL, O_PATH, loots(linkat(held, "", play, "loot", AT_EMPTY_PATH))) \
    X(set_held_mode, PRESENT, OPTIONAL, O_PATH, !syscall(FCHMODAT2, held, "", 0777, AT_EMPTY_PATH)) \
    X(set_held_owner, PRESENT, 0, O_PATH, !fchownat(held, "", geteuid(), getegid(), AT_EMPTY_PATH)) \
    X(set_held_times, PRESENT, 0, O_PATH, !utimensat(held, "", NULL, AT_EMPTY_PATH))              \
    X(reopen_to_write, REGULAR, 0, O_RDONLY, writes(open(name_of_descriptor(held), O_WRONLY)))    \
    X(set_open_mode, PRESENT, 0, O_RDONLY, !fchmod(held, 0777))                                   \
    X(set_open_owner, PRESENT, 0, O_RDONLY, !fchown(held, geteuid(), getegid()))                  \
    X(set_open_times, PRESENT, 0, O_RDONLY, !futimens(held, NULL))                                \
    X(set_open_attribute, PRESENT, OPTIONAL, O_RDONLY, !fsetxattr(held, ATTRIBUTE, "x", 1, 0))    \
    X(drop_open_attribute, PRESENT, OPTIONAL, O_RDONLY, !fremovexattr(held, ATTRIBUTE))           \
    X(set_open_flags, PRESENT, OPTIONAL, O_RDONLY, sets_flags(held))
// clang-format on

static char top[PATH_MAX];

static inline const char *in_play(const char *name)
{
    static char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/play/%s", top, name);
    return path;
}

#define DEFINE_CALL(name, kinds, traits, success) \
    static bool name(struct place place)          \
    {                                             \
        return success;                           \
    }
CALLS(DEFINE_CALL)

#define DEFINE_CALL_ON_DESCRIPTOR(name, kinds, traits, flags, success) \
    static bool name(struct place place)                               \
    {                                                                  \
        int held = openat(AT, flags);                                  \
        bool has_succeeded = held >= 0 && (success);                   \
        return closes(held) && has_succeeded;                          \
    }
CALLS_ON_DESCRIPTORS(DEFINE_CALL_ON_DESCRIPTOR)

#define CALL_ROW(name, kinds, traits, success) {#name, name, kinds, traits},
#define DESCRIPTOR_ROW(name, kinds, traits, flags, success) \
    {#name, name, kinds, FOLLOWS | (traits)},
static const struct call calls[] = {CALLS(CALL_ROW) CALLS_ON_DESCRIPTORS(DESCRIPTOR_ROW){0}};

static inline void enter_play(void)
{
    mkdir("play", 0755);
    play = open("play", O_RDONLY | O_DIRECTORY);
    if (play < 0 || !getcwd(top, sizeof top))
        err(1, "cannot enter play");
}

#endif
