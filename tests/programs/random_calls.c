/* random_calls FIRST COUNT STEPS makes a sequence of STEPS file calls for each of COUNT seeds, and
 * prints every result and the tree that is left. Equal seeds give equal output. An error ends in
 * `?` if the call had two faults, or named something outside tree/, so that another would be as
 * true.
 *
 * It starts beside the directories tree/, shown/ and outside/, and must be confined to writing in
 * tree/. A path holds at most one `..`, and no directory above a sequence's own is kept open, so
 * none leads further out than where it started. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { FIRST_SLOT = 3, SLOTS = 6, HOME = 50, ARENA = 51, CLOSED = 60 };

static char arena[PATH_MAX], home[PATH_MAX + 64];
static struct stat above[3];
static uint64_t state;
static int faults; /* of the call that is being made */

static unsigned below(size_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 33) % limit);
}

static bool one_in(unsigned count)
{
    return below(count) == 0;
}

#define ONE_OF(type, ...) \
    ((type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

struct place {
    int directory;
    const char *path;
    char text[2 * PATH_MAX];
};

__attribute__((format(printf, 2, 3))) static void append(struct place *place, const char *format,
                                                         ...)
{
    size_t length = strlen(place->text);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(place->text + length, sizeof place->text - length, format, values);
    va_end(values);
}

static int any_slot(void)
{
    return FIRST_SLOT + (int)below(SLOTS);
}

static void start_path(struct place *place)
{
    switch (below(32)) {
    case 0:
    case 1:
        append(place, "%s/", home);
        break;
    case 2:
        append(place, "%s/%s/", arena, ONE_OF(const char *, "shown", "outside"));
        break;
    case 3:
        append(place, "/proc/%s/cwd/", ONE_OF(const char *, "self", "thread-self"));
        break;
    case 4:
        append(place, "/proc/self/root%s/", home);
        break;
    case 5:
        append(place, "/dev/fd/%d/", any_slot());
        break;
    default:
        break;
    }
}

static void continue_path(struct place *place)
{
    bool has_climbed = false;
    for (int parts = ONE_OF(int, 1, 1, 1, 1, 1, 2, 2, 3); parts > 0; parts--) {
        bool climbs = !has_climbed && one_in(16);
        has_climbed |= climbs;
        append(place, "%s",
               climbs       ? ".."
               : one_in(20) ? "."
                            : ONE_OF(const char *, "a", "b", "c", "d"));
        if (parts > 1 || one_in(12))
            append(place, one_in(10) ? "//" : "/");
    }
}

static void fill_path(struct place *place)
{
    switch (below(100)) {
    case 0:
        break;
    case 1:
        append(place, "%0*d", ONE_OF(int, NAME_MAX, NAME_MAX + 1, PATH_MAX), 0);
        break;
    case 2:
        for (int i = 0; i < PATH_MAX / 2 - 1; i++)
            memcpy(place->text + 2 * i, "./", 3);
        append(place, "%s", ONE_OF(const char *, "a", "aa"));
        break;
    case 3:
    case 4:
    case 5:
    case 6:
        append(place, "/proc/self/fd/%d", any_slot());
        break;
    default:
        start_path(place);
        continue_path(place);
    }
}

static void show_place(const struct place *place)
{
    size_t length = strlen(place->text);
    if (place->directory != AT_FDCWD)
        printf(" %d:", place->directory);
    if (place->path != place->text)
        printf(" (bad pointer)");
    else if (length >= NAME_MAX)
        printf(" (%zu bytes, ending in %s)", length, place->text + length - 3);
    else
        printf(" '%s'", place->text);
}

static bool is_outside(int directory, const char *path)
{
    static const char *const names[] = {".",       "shown",     "shown/a",   "shown/b",
                                        "outside", "outside/a", "outside/b", NULL};
    struct stat found, status;
    if (fstatat(directory, path, &found, AT_EMPTY_PATH) != 0)
        return false;
    for (const char *const *name = names; *name; name++)
        if (fstatat(ARENA, *name, &status, 0) == 0 && status.st_ino == found.st_ino &&
            status.st_dev == found.st_dev)
            return true;
    return false;
}

static void count_faults(const struct place *place)
{
    struct stat status;
    char parent[sizeof place->text];
    memcpy(parent, place->text, strlen(place->text) + 1);
    faults += fstatat(place->directory, place->path, &status, AT_SYMLINK_NOFOLLOW) != 0;
    if (is_outside(place->directory, place->text) || is_outside(place->directory, dirname(parent)))
        faults += 2;
}

/* The last two places stay valid. */
static const struct place *choose_place(bool may_have_directory)
{
    static struct place places[2];
    static int turn;
    struct place *place = &places[turn ^= 1];
    place->text[0] = '\0';
    place->directory = !may_have_directory || !one_in(5) ? AT_FDCWD
                       : one_in(20)                      ? CLOSED
                                                         : any_slot();
    place->path = one_in(300) ? (const char *)8 : place->text;
    fill_path(place);
    show_place(place);
    count_faults(place);
    return place;
}

static int shown(int number)
{
    printf(" %#o", (unsigned)number);
    return number;
}

static mode_t any_mode(void)
{
    return (mode_t)shown(ONE_OF(int, 0777, 0777, 0777, 0755, 0755, 0700, 0666, 0644, 02775, 01777,
                                04755, 0555, 0333, 0444, 0200, 0));
}

static int flag_or_none(int flag)
{
    bool is_wrong = one_in(50);
    faults += is_wrong;
    return shown(is_wrong ? 1 << 20 : one_in(2) ? flag : 0);
}

static int any_open_flags(void)
{
    static const int rarer[] = {O_EXCL,     O_TRUNC,  O_APPEND,    O_NONBLOCK, O_CLOEXEC,
                                O_NOFOLLOW, O_NOCTTY, O_DIRECTORY, O_PATH};
    static const int rarest[] = {O_NOATIME, O_ASYNC, O_ACCMODE, O_TMPFILE, 1 << 30};
    int flags = ONE_OF(int, O_RDONLY, O_RDONLY, O_WRONLY, O_RDWR);
    flags |= one_in(3) ? O_CREAT : 0;
    for (size_t i = 0; i < sizeof rarer / sizeof *rarer; i++)
        flags |= one_in(8) ? rarer[i] : 0;
    for (size_t i = 0; i < sizeof rarest / sizeof *rarest; i++)
        flags |= one_in(40) ? rarest[i] : 0;
    faults += (flags & O_CREAT) && (flags & O_DIRECTORY);
    faults += (flags & O_TMPFILE) == O_TMPFILE && !(flags & O_ACCMODE);
    /* Below Landlock 3, only the file broker can admit a truncation that does not open to write. */
    bool is_written = (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
    return is_written ? flags : flags & ~O_TRUNC;
}

static bool is_fifo(const struct place *place)
{
    struct stat status;
    return fstatat(place->directory, place->text, &status, 0) == 0 && S_ISFIFO(status.st_mode);
}

static bool is_above(int directory)
{
    struct stat status;
    if (fstatat(directory, "", &status, AT_EMPTY_PATH) != 0)
        return false;
    for (size_t i = 0; i < sizeof above / sizeof *above; i++)
        if (status.st_dev == above[i].st_dev && status.st_ino == above[i].st_ino)
            return true;
    return false;
}

static void show_status(const struct stat *status)
{
    printf(" mode %o owner %d:%d links %d", status->st_mode, status->st_uid, status->st_gid,
           (int)status->st_nlink);
    if (S_ISREG(status->st_mode))
        printf(" size %ld", status->st_size);
    if (status->st_mtime < 1000)
        printf(" time %ld", status->st_mtime);
}

static long opened(long result)
{
    int file = (int)result;
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return result;
    printf(" flags %#o, %d;", (unsigned)fcntl(file, F_GETFL), fcntl(file, F_GETFD));
    show_status(&status);
    printf(" wrote %zd", S_ISREG(status.st_mode) ? write(file, "x", 1) : 0);
    if (file >= FIRST_SLOT + SLOTS || is_above(file))
        close(file);
    return result;
}

static long do_open(void)
{
    const struct place *place = choose_place(true);
    int flags = shown(any_open_flags() | (is_fifo(place) ? O_NONBLOCK : 0));
    return opened(syscall(SYS_openat, place->directory, place->path, flags, any_mode()));
}

static long do_openat2(void)
{
    const struct place *place = choose_place(true);
    struct open_how how = {0};
    how.flags = (unsigned)shown(any_open_flags() | (is_fifo(place) ? O_NONBLOCK : 0));
    how.mode = how.flags & O_CREAT || one_in(20) ? any_mode() : 0;
    how.resolve = (unsigned)shown(ONE_OF(int, 0, 0, 0, RESOLVE_BENEATH, RESOLVE_NO_SYMLINKS,
                                         RESOLVE_NO_MAGICLINKS, RESOLVE_NO_XDEV, RESOLVE_IN_ROOT));
    if (how.resolve == RESOLVE_IN_ROOT && !(how.flags & O_PATH))
        how.flags |= O_NONBLOCK;
    return opened(syscall(SYS_openat2, place->directory, place->path, &how, sizeof how));
}

static long do_creat(void)
{
    const struct place *place = choose_place(false);
    return is_fifo(place) ? 0 : opened(creat(place->path, any_mode()));
}

static long do_close(void)
{
    return close(shown(any_slot()));
}

static long do_truncate(void)
{
    const struct place *place = choose_place(false);
    int length = shown(ONE_OF(int, 0, 3, 100, -1));
    faults += length < 0;
    return truncate(place->path, length);
}

static long do_mkdir(void)
{
    const struct place *place = choose_place(true);
    mode_t mode = any_mode();
    return place->directory == AT_FDCWD ? mkdir(place->path, mode)
                                        : mkdirat(place->directory, place->path, mode);
}

static long do_mknod(void)
{
    const struct place *place = choose_place(true);
    mode_t type =
        (mode_t)shown(ONE_OF(int, S_IFIFO, S_IFIFO, S_IFREG, 0, S_IFSOCK, S_IFDIR, S_IFLNK));
    faults += type == S_IFDIR || type == S_IFLNK;
    return mknodat(place->directory, place->path, type | any_mode(), 0);
}

static long do_symlink(void)
{
    char absolute[2 * PATH_MAX];
    (void)snprintf(absolute, sizeof absolute, "%s/%s", arena,
                   ONE_OF(const char *, "shown", "shown/a", "outside/a", "outside/c"));
    const char *target = ONE_OF(const char *, "a", "b", "c", "d", "a/b", "b/", "c/.", ".", "../a",
                                "", "/proc/self/cwd/b", "/dev/fd/4", home, absolute);
    printf(" '%s'", target);
    const struct place *place = choose_place(true);
    return place->directory == AT_FDCWD ? symlink(target, place->path)
                                        : symlinkat(target, place->directory, place->path);
}

static long do_link(void)
{
    const struct place *from = choose_place(true), *to = choose_place(true);
    int flags = flag_or_none(AT_SYMLINK_FOLLOW);
    if (from->directory == AT_FDCWD && to->directory == AT_FDCWD && !flags)
        return link(from->path, to->path);
    return linkat(from->directory, from->path, to->directory, to->path, flags);
}

/* Before Linux 6.10 the kernel asks a privilege for this, and the broker does not. */
static bool may_link_descriptors(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "6.10") >= 0;
}

static long do_link_descriptor(void)
{
    int slot = shown(any_slot());
    const struct place *to = choose_place(true);
    return may_link_descriptors() ? linkat(slot, "", to->directory, to->path, AT_EMPTY_PATH) : 0;
}

static long do_rename(void)
{
    const struct place *from = choose_place(true), *to = choose_place(true);
    int flags = shown(ONE_OF(int, 0, 0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE, RENAME_EXCHANGE,
                             RENAME_NOREPLACE | RENAME_EXCHANGE));
    faults += flags == (RENAME_NOREPLACE | RENAME_EXCHANGE);
    if (from->directory == AT_FDCWD && to->directory == AT_FDCWD && !flags)
        return rename(from->path, to->path);
    return renameat2(from->directory, from->path, to->directory, to->path, (unsigned)flags);
}

static long do_remove(void)
{
    const struct place *place = choose_place(true);
    int flags = flag_or_none(AT_REMOVEDIR);
    if (place->directory != AT_FDCWD || (flags & ~AT_REMOVEDIR))
        return unlinkat(place->directory, place->path, flags);
    return flags ? rmdir(place->path) : unlink(place->path);
}

static long do_chmod(void)
{
    if (one_in(4)) {
        int slot = shown(any_slot());
        faults += 2 * is_outside(slot, "");
        return fchmod(slot, any_mode());
    }
    const struct place *place = choose_place(true);
    return fchmodat(place->directory, place->path, any_mode(), 0);
}

/* A link in /proc lies outside the grants, but the mounts alone let its owner change it. */
static int maybe_unfollowed(const struct place *place)
{
    int flags = flag_or_none(AT_SYMLINK_NOFOLLOW);
    return strstr(place->text, "/proc/self/fd/") ? flags & ~AT_SYMLINK_NOFOLLOW : flags;
}

static long do_chown(void)
{
    const struct place *place = choose_place(true);
    uid_t owner = (uid_t)shown(ONE_OF(int, -1, -1, (int)geteuid(), 7));
    int flags = maybe_unfollowed(place) | AT_EMPTY_PATH;
    return fchownat(place->directory, place->path, owner, getegid(), flags);
}

static long do_utimes(void)
{
    const struct place *place = choose_place(true);
    struct timespec times[2] = {{1, 0}, {below(1000), 0}};
    times[1].tv_nsec = shown(ONE_OF(int, 0, 0, 0, UTIME_NOW, UTIME_OMIT, -1));
    int flags = maybe_unfollowed(place);
    return utimensat(place->directory, place->path, one_in(4) ? NULL : times, flags);
}

static long do_xattr(void)
{
    const char *path = choose_place(false)->path;
    char value[64];
    switch (shown((int)below(6))) {
    case 0:
        return removexattr(path, "user.a");
    case 1:
        return getxattr(path, "user.a", value, sizeof value);
    case 2:
        return llistxattr(path, value, sizeof value);
    case 3:
        return lsetxattr(path, "user.a", "value", 5, XATTR_CREATE);
    default:
        return setxattr(path, "user.a", "value", 3, 0);
    }
}

static long do_bind(void)
{
    const struct place *place = choose_place(false);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(place->text);
    if (length == 0 || length >= sizeof address.sun_path)
        return 0;
    memcpy(address.sun_path, place->text, length);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    int result = bind(listener, (struct sockaddr *)&address, sizeof address), cause = errno;
    close(listener);
    errno = cause;
    return result;
}

/* No file here is a program. */
static long do_exec(void)
{
    const struct place *place = choose_place(true);
    char *words[] = {(char[]){"none"}, NULL};
    int flags = flag_or_none(AT_SYMLINK_NOFOLLOW);
    if (place->directory == AT_FDCWD && !flags)
        return execve(place->path, words, words + 1);
    return syscall(SYS_execveat, place->directory, place->path, words, words + 1, flags);
}

static long do_chdir(void)
{
    int result =
        one_in(2) ? fchdir(shown(one_in(2) ? HOME : any_slot())) : chdir(choose_place(false)->path);
    if (result == 0 && is_above(AT_FDCWD) && (fchmod(HOME, 0755) != 0 || fchdir(HOME) != 0))
        err(1, "cannot return");
    return result;
}

static long do_umask(void)
{
    return umask((mode_t)shown(ONE_OF(int, 0, 022, 022, 027, 077, 0277)));
}

static const struct step {
    const char *name;
    long (*make)(void);
    unsigned weight;
} steps[] = {
#define STEP(name, weight)       \
    {                            \
#name, do_##name, weight \
    }
    STEP(open, 20),   STEP(openat2, 3), STEP(creat, 2),   STEP(close, 6), STEP(truncate, 2),
    STEP(mkdir, 10),  STEP(mknod, 2),   STEP(symlink, 7), STEP(link, 4),  STEP(link_descriptor, 1),
    STEP(rename, 10), STEP(remove, 14), STEP(chmod, 3),   STEP(chown, 2), STEP(utimes, 2),
    STEP(xattr, 3),   STEP(bind, 2),    STEP(exec, 2),    STEP(chdir, 4), STEP(umask, 1),
};

enum { ALL_WEIGHTS = 100 };

static void take_step(void)
{
    const struct step *step = steps;
    for (unsigned lot = below(ALL_WEIGHTS); lot >= step->weight; step++)
        lot -= step->weight;
    printf("%s", step->name);
    faults = 0;
    long result = step->make();
    if (result < 0)
        printf(" = %s%s\n", strerrorname_np(errno), faults > 1 ? "?" : "");
    else
        printf(" = %ld\n", result);
}

static int is_entry(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void show_tree(const char *path)
{
    struct stat status;
    char next[2 * PATH_MAX] = "";
    if (lstat(path, &status) != 0 ||
        (S_ISLNK(status.st_mode) && readlink(path, next, PATH_MAX) < 0))
        err(1, "cannot look at %s", path);
    printf("left %s %s", path, next);
    show_status(&status);
    putchar('\n');
    struct dirent **entries;
    if (!S_ISDIR(status.st_mode))
        return;
    chmod(path, 0755);
    int count = scandir(path, &entries, is_entry, alphasort);
    for (int i = 0; i < count; i++) {
        (void)snprintf(next, sizeof next, "%s/%s", path, entries[i]->d_name);
        show_tree(next);
    }
}

static void enter_home(const char *box)
{
    (void)snprintf(home, sizeof home, "%s/%s/home", arena, box);
    umask(022);
    if (mkdir(box, 0755) != 0 || stat(box, &above[0]) != 0 || stat("tree", &above[1]) != 0 ||
        stat(".", &above[2]) != 0 || mkdir(home, 0755) != 0 || chdir(home) != 0 ||
        dup2(open(".", O_RDONLY), HOME) != HOME)
        err(1, "cannot enter %s", home);
    for (int slot = FIRST_SLOT; slot < FIRST_SLOT + SLOTS; slot++)
        close(slot);
}

static void run_sequence(long seed, long length)
{
    char box[32];
    (void)snprintf(box, sizeof box, "tree/%ld", seed);
    printf("seed %ld\n", seed);
    state = (uint64_t)seed * 0x9e3779b97f4a7c15U;
    enter_home(box);
    while (length-- > 0)
        take_step();
    if (chdir(arena) != 0 || chmod("tree", 0755) != 0)
        err(1, "cannot return");
    show_tree(box);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !getcwd(arena, sizeof arena) || dup2(open(".", O_PATH), ARENA) != ARENA)
        errx(1, "usage: random_calls FIRST COUNT STEPS");
    signal(SIGIO, SIG_IGN);
    long first = strtol(argv[1], NULL, 10);
    for (long seed = first; seed < first + strtol(argv[2], NULL, 10); seed++)
        run_sequence(seed, strtol(argv[3], NULL, 10));
    return 0;
}
