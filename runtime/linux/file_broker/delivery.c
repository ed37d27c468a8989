/* Opening a file that has been found, and handing it to the program. The broker never waits in
 * doing so, and never gains a terminal. */
#include "runtime/linux/file_broker/file_broker.h"

enum { CONTROLLING_TERMINAL = 0x500 };

static int64_t own_flags(const struct opening *opening)
{
    return opening->flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
}

int64_t open_unless_link(const struct opening *opening, int64_t directory, const char *path)
{
    bool creates = opening->flags & (O_CREAT | TMPFILE_BIT);
    struct open_how how = {(uint64_t)own_flags(opening),
                           creates ? (uint64_t)opening->mode & 07777 : 0, RESOLVE_NO_SYMLINKS};
    if (creates)
        SYS(umask, umask_of(opening->request->thread));
    if (opening->flags & CHANGING_FLAGS && !is_still_waiting(opening->request))
        return -EPERM;
    return SYS(openat2, directory, path, &how, sizeof how);
}

/* A final slash makes the kernel follow the link in /proc whatever the flags say, so that a
 * directory can keep them all. */
static int64_t reopen_file(const struct opening *opening, int64_t file, bool is_directory)
{
    static struct text name;
    name.length = 0;
    text_format(&name, QUOTE_NOTHING, "%s%s", descriptor_name(file), is_directory ? "/" : "");
    return SYS(openat, opening->request->own_descriptors, name.bytes,
               own_flags(opening) & ~(is_directory ? 0 : O_NOFOLLOW), 0);
}

int64_t reopen_at_once(const struct opening *opening, int64_t file)
{
    return reopen_file(opening, file, false);
}

int64_t deliver_file(const struct opening *opening, int64_t file)
{
    if (file >= 0 && !(opening->flags & O_NONBLOCK))
        SYS(fcntl, file, F_SETFL, opening->flags);
    return hand_over(opening, file);
}

static bool is_controlling_terminal(const struct stat *status)
{
    return (status->st_mode & S_IFMT) == S_IFCHR && status->st_rdev == CONTROLLING_TERMINAL;
}

int64_t finish_opening(const struct opening *opening, int64_t file, const char *path,
                       const struct stat *status)
{
    if (is_controlling_terminal(status)) {
        os_close(file);
        return open_controlling_terminal(opening);
    }
    bool reads_fifo = (status->st_mode & S_IFMT) == S_IFIFO && *path == '/' &&
                      (opening->flags & O_ACCMODE) == O_RDONLY;
    return reads_fifo ? await_writer(opening, file, status) : deliver_file(opening, file);
}

/* The kernel looks at the kind of file before it asks whether the program may have it. */
static int64_t refuse_opening(const struct opening *opening, int64_t file, unsigned type)
{
    bool writes = opening->flags & (O_ACCMODE | O_TRUNC);
    if (opening->flags & O_DIRECTORY && type != S_IFDIR)
        return -ENOTDIR;
    if (type == S_IFLNK)
        return -ELOOP;
    if (type == S_IFDIR && opening->flags & CHANGING_FLAGS && !(opening->flags & TMPFILE_BIT))
        return -EISDIR;
    return writes && (type == S_IFREG || type == S_IFDIR) ? refusal_at(file, -EACCES) : -EACCES;
}

int64_t open_by_descriptor(const struct opening *opening, int64_t file)
{
    char path[PATH_MAX];
    struct stat status = {0};
    if (!find_real_path(opening->request, file, path) || SYS(fstat, file, &status) < 0)
        return -ENAMETOOLONG;
    unsigned type = status.st_mode & S_IFMT;
    if (!may_open(opening->request, path, file, &status, opening->flags)) {
        int64_t answer = answer_private_open(
            &(struct opening){opening->request, path, opening->flags, opening->mode});
        return answer == ANSWER_CONTINUE ? refuse_opening(opening, file, type) : answer;
    }
    if (is_controlling_terminal(&status))
        return open_controlling_terminal(opening);
    int64_t opened = opening->flags & TMPFILE_BIT ? open_unless_link(opening, file, ".")
                     : is_still_waiting(opening->request)
                         ? reopen_file(opening, file, type == S_IFDIR)
                         : -EPERM;
    if (!(opening->flags & O_NONBLOCK) &&
        (opened == -EAGAIN || (opened == -ENXIO && type == S_IFIFO)))
        return await_reopening(opening, copy_to_keep(file));
    return opened < 0 ? opened : finish_opening(opening, opened, path, &status);
}
