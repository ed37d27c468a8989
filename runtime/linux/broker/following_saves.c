/* Saving a file by a temporary one beside it. That one has a name only for the run, and none on the
 * host. When it is renamed to the granted name, it is linked in and really renamed.
 *
 * Copying it into the granted file would spare the host a name that lasts for microseconds. But a
 * full disk or a kill would leave half a file, readers of the old one would see it change, and what
 * the program writes after renaming, as from a buffer that it flushes last, would be lost. */
#include "runtime/linux/broker/following.h"
#include "runtime/linux/broker/temporary_name.h"

/* The name by which a file passes to the granted one. */
static struct {
    struct text name;
    _Atomic int64_t directory; /* 0 unless the name may exist */
    const struct followed_name *to;
} passing;

static void remove_passing_name(void)
{
    int64_t directory = passing.directory;
    if (directory)
        os_remove(directory, passing.name.bytes);
    passing.directory = 0;
}

static int64_t rename_outside(void)
{
    int64_t directory = os_open_exactly(passing.to->path);
    if (directory < 0)
        return directory;
    int64_t result = os_rename(directory, passing.name.bytes, directory, passing.to->name);
    os_close(directory);
    return result;
}

/* A mount point is busy only inside its own namespace. The kernel says so after it has checked the
 * permissions, so the front, which may have more, does only what the program's user could. */
static int64_t rename_passing_name(const struct request *request)
{
    int64_t directory = passing.directory;
    int64_t result = os_rename(directory, passing.name.bytes, directory, passing.to->name);
    return result == -EBUSY && uses(request->plan, HAS_MOUNTS) ? run_in_front(rename_outside)
                                                               : result;
}

static int64_t put_in_place(const struct request *request, int64_t file,
                            const struct followed_name *to)
{
    uint64_t number;
    os_random(&number, sizeof number);
    passing.name.length = 0;
    text_put(&passing.name, ".postern-");
    text_number(&passing.name, number, 1);
    passing.to = to;
    passing.directory = to->directory;
    int64_t result = SYS(linkat, request->own_descriptors, descriptor_name(file), to->directory,
                         passing.name.bytes, AT_SYMLINK_FOLLOW);
    if (result == 0)
        result = rename_passing_name(request);
    remove_passing_name();
    struct os_status status = {0};
    if (result == 0 && os_status_of(file, &status) >= 0)
        *to->followed = (struct followed_file){.saved_inode = status.inode, .is_writable = true};
    return result;
}

static int64_t add_temporary(const struct followed_name *found, int64_t file)
{
    enum { MOST_TEMPORARIES = 256 };
    int64_t result = following.temporary_count < MOST_TEMPORARIES
                         ? add_private_name(found->neighbours, found->name, file)
                         : -ENOSPC;
    following.temporary_count += result == 0;
    return result;
}

static int64_t drop_temporary(const struct followed_name *found)
{
    int64_t result = remove_private_name(found->neighbours, found->name);
    following.temporary_count -= result == 0;
    return result;
}

/* Any other new file would be an output that is going to be lost, so it is better denied at once.
 * cp and gzip also make theirs with O_EXCL, but unlike mkstemp only for writing. */
static bool is_meant_as_temporary(const struct opening *opening, const char *name)
{
    return has_temporary_mark(name) ||
           (opening->flags & O_EXCL && (opening->flags & O_ACCMODE) == O_RDWR);
}

/* A call that was interrupted is made again, and must not find a temporary name taken. */
int64_t create_followed_name(const struct opening *opening, const struct followed_name *found)
{
    if (!found->followed && !is_meant_as_temporary(opening, found->name))
        return ANSWER_CONTINUE;
    int64_t file =
        SYS(openat, found->directory, ".", TMPFILE_BIT | O_DIRECTORY | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return file == -ENOSPC || file == -EDQUOT ? file : -EACCES;
    following.has_made_files = true;
    int64_t answer =
        found->followed ? put_in_place(opening->request, file, found) : add_temporary(found, file);
    if (answer == 0)
        answer = hand_over(opening, open_new_file(opening, file));
    if (answer < 0 && !found->followed)
        drop_temporary(found);
    os_close(file);
    return answer;
}

/* The granted file is never removed. But these programs remove a file only to make it anew, and go
 * on if it seems to be gone already. A program that takes one of their names gains nothing. */
int64_t remove_followed_name(const struct request *request, const struct followed_name *found)
{
    char name[16];
    if (found->is_temporary)
        return drop_temporary(found);
    read_small_file(proc_path(request->thread, "comm", -1), name, sizeof name);
    if (strcmp(name, "install\n") != 0 && strcmp(name, "mv\n") != 0 && strcmp(name, "cp\n") != 0)
        return ANSWER_CONTINUE;
    found->followed->replacing_thread = request->thread;
    return -ENOENT;
}

/* Told EXDEV, mv copies. */
int64_t rename_followed_name(const struct request *request, const struct followed_name *from,
                             const struct followed_name *to, uint32_t flags)
{
    bool saves = to && to->followed && to->followed->is_writable;
    if (!from || !from->is_temporary)
        return saves && !(from && from->followed) ? -EXDEV : ANSWER_CONTINUE;
    if (flags & ~(uint32_t)RENAME_NOREPLACE)
        return -EINVAL;
    if (!saves)
        return to ? -EACCES : -EXDEV;
    int64_t result = flags && to->file >= 0 ? -EEXIST : put_in_place(request, from->file, to);
    return result < 0 ? result : drop_temporary(from);
}

void end_saving(struct result *result)
{
    if (!following.has_made_files)
        return;
    stop_broker();
    remove_passing_name();
    for (size_t i = 0; i < following.directories.members.count; i++)
        for (const struct private_name *name = *temporaries_in(i); name; name = name->next) {
            struct os_status status;
            if (os_status_of(name->file, &status) < 0 || status.size == 0)
                continue;
            say("'%s' is lost, since it was not renamed to a granted file",
                path_join(following.directories.members.items[i], name->path));
            result->has_lost_output = true;
        }
}
