/* Finding the file that a call of open is for, or the name that it is to make. */
#include "runtime/linux/file_broker/file_broker.h"

/* openat ignores any others, and openat2 refuses them. */
enum { KNOWN_OPEN_FLAGS = 037777703 };

#define TRY_DESCRIPTOR ANSWER_UNCLAIMED /* the name is not enough to go by */

static int64_t open_what_is_there(const struct opening *opening, int start)
{
    int64_t file =
        open_program_path(opening->request, start, opening->path, !(opening->flags & O_NOFOLLOW));
    if (file < 0)
        return file;
    int64_t answer = open_by_descriptor(opening, file);
    os_close(file);
    return answer;
}

/* Whether a path with no link in it is its own real form. */
static bool is_normal_path(const char *path)
{
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        size_t dots = slash[1] != '.' ? 0 : slash[2] != '.' ? 1 : 2;
        if (*slash != '/' || slash[1 + dots] == '/' || !slash[1 + dots])
            return false;
    }
    return true;
}

/* Returns a path from the root, or null. To read where a relative one starts is quicker than to
 * open that. A directory that has been removed has a mark in brackets. */
static const char *absolute_path(const struct opening *opening, int start)
{
    static char whole[PATH_MAX];
    const char *path = opening->path;
    if (*path == '/' || !*path || (start < 0 && start != AT_FDCWD))
        return *path == '/' ? path : NULL;
    path += path[0] == '.' && path[1] == '/' ? 2 : 0;
    const char *link = proc_path(opening->request->thread, start < 0 ? "cwd" : "fd", start);
    int64_t length = SYS(readlinkat, AT_FDCWD, link, whole, sizeof whole);
    if (length <= 0 || *whole != '/' || whole[length - 1] == ')' ||
        (size_t)length + strlen(path) + 2 > sizeof whole)
        return NULL;
    whole[length] = '/';
    memcpy(whole + length + 1, path, strlen(path) + 1);
    return whole;
}

/* Most calls read a granted file by what is its real path already. Returns ELOOP for any other. */
static int64_t open_real_path(const struct opening *opening, const char *path)
{
    struct stat status = {0};
    int64_t file = open_unless_link(opening, AT_FDCWD, path);
    if (file < 0)
        return file == -ENOENT ? file : -ELOOP;
    if (SYS(fstat, file, &status) == 0 && !is_in_other_proc(path, file, &status))
        return finish_opening(opening, file, path, &status);
    os_close(file);
    return -ELOOP;
}

/* Nothing is opened before it is judged, since even that releases the writer of a FIFO. */
static int64_t open_for_reading(const struct opening *opening, int start)
{
    const char *path = absolute_path(opening, start);
    if (!path)
        return TRY_DESCRIPTOR;
    struct path_answer about = ask_carve_outs(path);
    bool is_plain =
        about.access != MAY_NOTHING && is_normal_path(path) && !path_within(path, "/proc");
    int64_t answer = is_plain ? open_real_path(opening, path) : -ELOOP;
    if (answer != -ELOOP)
        return answer;
    return is_decided_by(about, PATH_HIDDEN) || opening->flags & O_NOFOLLOW
               ? TRY_DESCRIPTOR
               : open_what_is_there(opening, start);
}

static bool is_exclusive(const struct opening *opening)
{
    return opening->flags & O_CREAT && opening->flags & O_EXCL;
}

/* A call that was interrupted is made again, and must not find the name taken. */
static int64_t open_entry(const struct opening *opening, const struct entry *entry)
{
    struct stat status = {0};
    struct opening asked = *opening;
    bool claims = is_unclaimed(entry);
    asked.flags |= claims ? O_EXCL : 0;
    int64_t file = open_unless_link(&asked, entry->directory, entry->name);
    if (file == -ELOOP || file == -ENXIO || file == -EAGAIN ||
        (file == -EEXIST && !is_exclusive(opening)))
        return TRY_DESCRIPTOR;
    if (file < 0)
        return file;
    if (claims)
        note_entry(entry);
    if (SYS(fstat, file, &status) < 0 ||
        !may_open(opening->request, entry->path, file, &status, opening->flags)) {
        os_close(file);
        return -EACCES;
    }
    int64_t answer = finish_opening(opening, file, entry->path, &status);
    if (answer < 0 && is_exclusive(&asked))
        os_remove(entry->directory, entry->name);
    return answer;
}

/* No file can be made by such a name, but the kernel first enters its directory. */
static int64_t refuse_directory_name(const struct opening *opening, const struct entry *entry)
{
    int64_t result = SYS(fstatat, entry->directory, ".", &(struct stat){0}, 0);
    return result < 0 ? result : !entry->is_plain && is_exclusive(opening) ? -EEXIST : -EISDIR;
}

static int64_t open_by_name(const struct opening *opening, const struct entry *entry)
{
    bool creates = opening->flags & O_CREAT;
    if (!entry->is_plain || strchr(entry->name, '/'))
        return creates ? refuse_directory_name(opening, entry) : TRY_DESCRIPTOR;
    if (may_rebind(opening->request, entry, false) && (creates || !is_unclaimed(entry)) &&
        !(opening->flags & TMPFILE_BIT))
        return open_entry(opening, entry);
    int64_t refusal = creates ? refuse_creation(entry) : -EEXIST;
    return refusal == -EEXIST && !is_exclusive(opening) ? TRY_DESCRIPTOR : refusal;
}

/* Sets `path` to where a link leads; returns false for any other file. */
static bool follow_dangling_link(const struct entry *entry, const char *written,
                                 char path[PATH_MAX])
{
    static char text[PATH_MAX];
    int64_t length = SYS(readlinkat, entry->directory, entry->name, text, sizeof text);
    size_t at = *text == '/' ? 0 : (size_t)(entry->name - written);
    if (length <= 0 || at + (size_t)length >= PATH_MAX)
        return false;
    memmove(path, written, at);
    memcpy(path + at, text, (size_t)length);
    path[at + (size_t)length] = '\0';
    return true;
}

/* A carved-out name that is a link cannot be used to reach where it leads. */
static bool is_barred_link(const struct opening *opening, const struct entry *entry)
{
    enum path_access needed = opening->flags & (O_ACCMODE | O_TRUNC) ? MAY_WRITE : MAY_READ;
    return entry->is_plain && !(opening->flags & O_NOFOLLOW) && is_carved(entry->path) &&
           access_at(opening->request, entry->path, entry->directory) < needed &&
           type_of_entry(entry) == S_IFLNK;
}

static int64_t open_by_entry(struct opening opening, int start)
{
    enum { MOST_DANGLING_LINKS = 40 };
    static struct entry entry;
    static char further[PATH_MAX];
    int64_t answer = TRY_DESCRIPTOR;
    for (int links = 0; answer == TRY_DESCRIPTOR && links <= MOST_DANGLING_LINKS; links++) {
        if ((answer = find_entry(opening.request, start, opening.path, &entry)) < 0)
            return answer;
        answer = open_by_name(&opening, &entry);
        if (answer == TRY_DESCRIPTOR) {
            answer =
                is_barred_link(&opening, &entry) ? -EACCES : open_what_is_there(&opening, start);
            if (answer == -ENOENT && opening.flags & O_CREAT &&
                follow_dangling_link(&entry, opening.path, further))
                answer = TRY_DESCRIPTOR;
        }
        os_close(entry.directory);
        opening.path = further;
    }
    return answer == TRY_DESCRIPTOR ? -ELOOP : answer;
}

/* The flags lie in a register, so a call that they make harmless can continue. */
int64_t answer_opening(const struct path_call *call, bool guards_reads)
{
    struct opening opening = opening_of(call->request, call->row, call->path);
    opening.flags &= KNOWN_OPEN_FLAGS;
    bool changes = opening.flags & CHANGING_FLAGS;
    int64_t answer = answer_private_open(&opening);
    if (answer != ANSWER_CONTINUE || opening.flags & O_PATH || (!changes && !guards_reads))
        return answer;
    if ((opening.flags & O_CREAT && opening.flags & (O_DIRECTORY | TMPFILE_BIT)) ||
        (opening.flags & TMPFILE_BIT &&
         !(opening.flags & O_DIRECTORY && opening.flags & O_ACCMODE)))
        return -EINVAL;
    answer = changes ? TRY_DESCRIPTOR : open_for_reading(&opening, call->start);
    return answer == TRY_DESCRIPTOR ? open_by_entry(opening, call->start) : answer;
}
