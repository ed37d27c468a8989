/* Opening what a path means to the program. The broker has the program's root and mounts, but
 * /proc/self would mean the broker. So where a link may lead there, the broker follows each one
 * itself. */
#include "runtime/linux/broker/target.h"

int64_t open_program_descriptor(const struct request *request, int descriptor)
{
    if (descriptor < 0 && descriptor != AT_FDCWD)
        return -EBADF;
    int64_t file = descriptor < 0 ? -EBADF : copy_descriptor(request, descriptor);
    if (file >= 0) /* that takes a third of the time */
        return file;
    const char *path = proc_path(request->thread, descriptor < 0 ? "cwd" : "fd", descriptor);
    file = SYS(openat, AT_FDCWD, path, O_PATH | O_CLOEXEC, 0);
    return file >= 0 ? file : file == -ENOENT ? -EBADF : -EPERM;
}

const char *descriptor_name(int64_t file)
{
    static struct text name;
    name.length = 0;
    text_number(&name, (uint64_t)file, 1);
    return name.bytes;
}

bool find_real_path(const struct request *request, int64_t file, char path[PATH_MAX])
{
    int64_t length =
        SYS(readlinkat, request->own_descriptors, descriptor_name(file), path, PATH_MAX);
    if (length <= 0 || length >= PATH_MAX)
        return false;
    path[length] = '\0';
    return true;
}

static int64_t open_if_linkless(int64_t directory, const char *path, bool follow)
{
    struct open_how how = {O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW), 0, RESOLVE_NO_SYMLINKS};
    return SYS(openat2, directory, path, &how, sizeof how);
}

/* A path that is being resolved, one component at a time. */
struct link_walk {
    const struct request *request;
    int64_t here; /* what has been reached, or an error */
    char *rest;   /* what remains; a link's text is put before it */
    char *room;   /* the start of the buffer that `rest` lies in */
    int links;
};

static void walk_to(struct link_walk *walk, int64_t file)
{
    if (walk->here >= 0)
        os_close(walk->here);
    walk->here = file;
}

static void walk_through(struct link_walk *walk, const char *text, size_t length)
{
    if (length > (size_t)(walk->rest - walk->room)) {
        walk_to(walk, -ENAMETOOLONG);
        return;
    }
    walk->rest = memcpy(walk->rest - length, text, length);
    if (*text == '/')
        walk_to(walk, SYS(openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC, 0));
}

static void walk_through_self(struct link_walk *walk, bool is_thread)
{
    int thread = walk->request->thread;
    int64_t process = status_number(thread, "Tgid:\t");
    const char *path = proc_path((int)process, is_thread ? "task" : ".", is_thread ? thread : -1);
    if (process < 0)
        walk_to(walk, process);
    else
        walk_through(walk, path, strlen(path));
}

/* Returns false for an ordinary link. Those beneath a process lead straight to a file, whatever
 * their text says, and the program may follow only those of the run. */
static bool follow_proc_link(struct link_walk *walk, int64_t link, const char *name)
{
    char path[PATH_MAX];
    const char *rest =
        find_real_path(walk->request, link, path) ? after_prefix(path, "/proc/") : NULL;
    int64_t process = rest ? read_decimal(&rest) : -1;
    if (!rest || (process >= 0 && check_in_run((int)process) < 0))
        walk_to(walk,
                -EACCES); /* a proc that is mounted elsewhere may number processes otherwise */
    else if (process >= 0)
        walk_to(walk, SYS(openat, walk->here, name, O_PATH | O_CLOEXEC, 0));
    else if (strcmp(rest, "self") == 0 || strcmp(rest, "thread-self") == 0)
        walk_through_self(walk, strcmp(rest, "self") != 0);
    else
        return false;
    return true;
}

/* The kernel applies fs.protected_symlinks before RESOLVE_NO_SYMLINKS, so the error tells. */
static bool is_protected_link(int64_t directory, const char *name)
{
    int64_t file = open_if_linkless(directory, name, true);
    if (file >= 0) /* it has just been replaced */
        os_close(file);
    return file == -EACCES;
}

/* Refuses the links that the kernel would refuse. */
static void follow_link(struct link_walk *walk, int64_t link, const char *name, bool is_last)
{
    enum { MOST_LINKS = 40 };
    static char text[PATH_MAX];
    struct statfs mount = {0};
    int64_t result = SYS(fstatfs, link, &mount);
    if (++walk->links > MOST_LINKS || mount.f_flags & ST_NOSYMFOLLOW)
        result = -ELOOP;
    else if (is_last && is_protected_link(walk->here, name))
        result = -EACCES;
    if (result == 0 && mount.f_type == PROC_SUPER_MAGIC && follow_proc_link(walk, link, name))
        return;
    if (result == 0)
        result = SYS(readlinkat, link, "", text, sizeof text);
    if (result > 0)
        walk_through(walk, text, (size_t)result);
    else
        walk_to(walk, result < 0 ? result : -ENOENT);
}

bool is_descriptor_of(int64_t descriptor, const struct stat *file)
{
    struct stat status = {0};
    return descriptor >= 0 && SYS(fstat, descriptor, &status) == 0 &&
           status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

unsigned type_of_file(int64_t file)
{
    struct stat status = {0};
    SYS(fstat, file, &status);
    return status.st_mode & S_IFMT;
}

static size_t count_slashes(const char *path)
{
    size_t count = 0;
    while (path[count] == '/')
        count++;
    return count;
}

static void walk_component(struct link_walk *walk, bool follows_last)
{
    char name[NAME_MAX + 1] = "";
    const char *slash = strchr(walk->rest, '/');
    size_t length = slash ? (size_t)(slash - walk->rest) : strlen(walk->rest);
    if (length > NAME_MAX) {
        walk_to(walk, -ENAMETOOLONG);
        return;
    }
    memcpy(name, walk->rest, length);
    walk->rest += length;
    int64_t file = SYS(openat, walk->here, name, O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
    if (file < 0 || (!slash && !follows_last) || type_of_file(file) != S_IFLNK) {
        walk_to(walk, file);
        return;
    }
    follow_link(walk, file, name, !walk->rest[count_slashes(walk->rest)]);
    os_close(file);
}

/* Takes over `start`, which is AT_FDCWD for an absolute path. */
static int64_t walk_path(const struct request *request, int64_t start, const char *path,
                         bool follow)
{
    static char room[4 * PATH_MAX];
    struct link_walk walk = {request, start, room + sizeof room - 1, room, 0};
    walk_through(&walk, path, strlen(path));
    while (walk.here >= 0 && *walk.rest) {
        walk.rest += count_slashes(walk.rest);
        if (*walk.rest)
            walk_component(&walk, follow);
        else if (type_of_file(walk.here) != S_IFDIR) /* a final slash asks for a directory */
            walk_to(&walk, -ENOTDIR);
    }
    return walk.here;
}

static bool is_on_proc(int64_t file)
{
    struct statfs mount = {0};
    return SYS(fstatfs, file, &mount) < 0 || mount.f_type == PROC_SUPER_MAGIC;
}

/* Has the kernel follow the links. Returns ELOOP if the result might not be the program's.
 *
 * Only a link that leads straight to a file can take a path out of /proc/self again. A file that
 * is missing may be missing only from the broker's /proc/self, unless no mount was crossed. */
static int64_t open_unless_through_proc(int64_t start, const char *path, bool follow)
{
    struct open_how how = {O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW), 0,
                           RESOLVE_NO_MAGICLINKS};
    int64_t file = SYS(openat2, start, path, &how, sizeof how);
    if (file >= 0 && !is_on_proc(file))
        return file;
    if (file == -ENOENT && (*path == '/' || !is_on_proc(start))) {
        how.resolve |= RESOLVE_NO_XDEV;
        if ((file = SYS(openat2, start, path, &how, sizeof how)) == -ENOENT)
            return file;
    }
    if (file >= 0)
        os_close(file);
    return -ELOOP;
}

/* Takes over `start`, as walk_path does. */
static int64_t open_from(const struct request *request, int64_t start, const char *path,
                         bool follow)
{
    int64_t file = open_if_linkless(start, path, follow);
    if (file == -ELOOP)
        file = open_unless_through_proc(start, path, follow);
    /* The last two come from a kernel or a container without openat2. */
    if (file == -ELOOP || file == -ENOSYS || file == -EPERM)
        return walk_path(request, start, path, follow);
    if (start >= 0)
        os_close(start);
    return file;
}

/* C libraries and tar write /proc/self/fd/N and /proc/self/fd/N/NAME for each file, where a call
 * takes no descriptor, so these are spared the walk. Returns EBADF for any other path. */
static int64_t open_by_short_cut(const struct request *request, const char *path, bool follow)
{
    const char *rest = after_prefix(path, "/proc/self/fd/");
    int64_t descriptor = rest && *rest != '0' ? read_decimal(&rest) : -1; /* 03 is no name there */
    if (descriptor < 0 || descriptor > INT32_MAX)
        return -EBADF;
    bool has_name = rest[0] == '/' && rest[1] && rest[1] != '/';
    if (!has_name && (*rest || !follow))
        return -EBADF;
    int64_t start = open_program_descriptor(request, (int)descriptor);
    return start >= 0 && has_name ? open_from(request, start, rest + 1, follow) : start;
}

int64_t open_program_path(const struct request *request, int directory, const char *path,
                          bool follow)
{
    if (!*path)
        return -ENOENT;
    int64_t file = open_by_short_cut(request, path, follow);
    if (file != -EBADF)
        return file;
    if (*path == '/')
        return open_from(request, AT_FDCWD, path, follow);
    int64_t start = open_program_descriptor(request, directory);
    return start < 0 ? start : open_from(request, start, path, follow);
}
