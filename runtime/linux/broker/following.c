/* Answering the calls on a followed name, or on a temporary file beside it. Any other continues,
 * and the grants then judge its path, whatever that has become. */
#include "runtime/linux/broker/following.h"

/* A call, with the one copy of each of its paths. */
struct followed_call {
    const struct request *request;
    const struct brokered_call *call;
    struct file_naming namings[2];
    char paths[2][PATH_MAX];
};

static bool may_write_name(const struct followed_name *found)
{
    return !found->followed || found->followed->is_writable;
}

static bool is_original(const struct followed_name *found)
{
    return found->followed && found->file >= 0 &&
           found->followed->original.inode == found->status.st_ino &&
           found->followed->original.device == found->status.st_dev;
}

static int64_t copy_to_memory(const struct opening *opening, int64_t file)
{
    enum { LARGEST_COPY = 64 << 20 };
    int64_t source = reopen_as_asked(opening, file);
    if (source < 0)
        return source;
    int64_t copy = SYS(memfd_create, "copy", MFD_CLOEXEC), result = copy;
    int64_t copied = copy < 0 ? 0 : SYS(sendfile, copy, source, NULL, LARGEST_COPY);
    if (copy >= 0) {
        bool is_whole = copied >= 0 && SYS(read, source, &(char){0}, 1) == 0;
        result = is_whole ? reopen_as_asked(opening, copy) : -EFBIG;
        os_close(copy);
    }
    os_close(source);
    return result;
}

/* A descriptor from the host's tree would lead the program past its read-only mounts. So it gets
 * the file from its own tree, or a copy if the file is not to be seen there. */
static int64_t open_replacement(const struct opening *opening, const struct followed_name *found)
{
    char path[PATH_MAX];
    if (!uses(opening->request->plan, HAS_MOUNTS))
        return reopen_as_asked(opening, found->file);
    int64_t seen =
        find_real_path(opening->request, found->file, path) ? open_without_links(path, 0) : -1;
    int64_t file = is_descriptor_of(seen, &found->status) ? reopen_as_asked(opening, seen)
                                                          : copy_to_memory(opening, found->file);
    if (seen >= 0)
        os_close(seen);
    return file;
}

static int64_t open_followed_name(const struct opening *opening, const struct followed_name *found)
{
    bool is_gone = found->file < 0 || (found->followed && found->followed->replacing_thread ==
                                                              opening->request->thread);
    if (opening->flags & (O_PATH | O_DIRECTORY) ||
        (!may_write_name(found) && opening->flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return ANSWER_CONTINUE;
    if (is_gone && opening->flags & O_CREAT)
        return create_followed_name(opening, found);
    if (is_original(found))
        return ANSWER_CONTINUE;
    if (found->file < 0)
        return found->followed ? -ENOENT : ANSWER_CONTINUE;
    if (opening->flags & O_CREAT && opening->flags & O_EXCL)
        return -EEXIST;
    return hand_over(opening, may_write_name(found) ? reopen_as_asked(opening, found->file)
                                                    : open_replacement(opening, found));
}

static int64_t look_at_name(const struct request *request, const uint64_t *values,
                            const struct followed_name *found)
{
    struct statx extended = {0};
    int64_t result;
    if (request->number == CALL_access || request->number == CALL_faccessat ||
        request->number == CALL_faccessat2)
        return SYS(faccessat2, found->file, "", values[0], AT_EMPTY_PATH | AT_EACCESS);
    if (request->number != CALL_statx)
        result = write_memory(request, values[0], &found->status, sizeof found->status);
    else if ((result = SYS(statx, found->file, "", AT_EMPTY_PATH, values[1], &extended)) == 0)
        result = write_memory(request, values[2], &extended, sizeof extended);
    return result < 0 ? result : 0;
}

static int64_t answer_as_granted(const struct followed_call *asked, int64_t file)
{
    struct request request = *asked->request;
    request.granted_file = file;
    return asked->call->use >= USE_GET_ATTRIBUTE ? answer_attribute_query(&request, asked->call)
                                                 : answer_file_call(&request, asked->call);
}

static int64_t answer_for_name(const struct followed_call *asked, const struct followed_name *found)
{
    const struct request *request = asked->request;
    enum call_use use = asked->call->use;
    const uint64_t *values = request->arguments + asked->namings[0].next;
    if (use == USE_OPEN) {
        struct opening opening = opening_of(request, asked->call, asked->paths[0]);
        return open_followed_name(&opening, found);
    }
    if (found->file < 0)
        return found->followed ? -ENOENT : ANSWER_CONTINUE;
    if (use == USE_LOOK)
        return is_original(found) ? ANSWER_CONTINUE : look_at_name(request, values, found);
    if (use == USE_LINK) /* as on a file system without links, where programs rename instead */
        return found->is_temporary ? -EPERM : ANSWER_CONTINUE;
    if (!may_write_name(found))
        return ANSWER_CONTINUE;
    if (use != USE_REMOVE)
        return answer_as_granted(asked, found->file);
    if (request->number == CALL_rmdir || (request->number == CALL_unlinkat && (uint32_t)values[0]))
        return -ENOTDIR;
    return remove_followed_name(request, found);
}

static bool follows_last_link(const struct followed_call *asked)
{
    struct file_naming naming = asked->namings[0];
    enum call_use use = asked->call->use;
    if (use == USE_OPEN)
        return !(opening_of(asked->request, asked->call, NULL).flags & (O_NOFOLLOW | O_EXCL));
    return (use < USE_REMOVE || use > USE_LINK) && !naming.keeps_link &&
           (naming.flags < 0 || !(asked->request->arguments[naming.flags] & AT_SYMLINK_NOFOLLOW));
}

/* `perl -i` opens its working directory, and where it may not list that, goes on with -1. */
static int directory_of_name(const struct followed_call *asked, int index)
{
    int directory = starting_directory(asked->request, asked->namings[index]);
    enum call_use use = asked->call->use;
    return directory == -1 && (use == USE_MOVE || use == USE_REMOVE) ? AT_FDCWD : directory;
}

static int64_t answer_by_names(const void *context)
{
    static struct followed_name names[2];
    const struct followed_call *asked = context;
    const struct request *request = asked->request;
    const struct followed_name *found[2] = {0};
    int count = asked->call->use == USE_MOVE ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (find_followed_name(request, directory_of_name(asked, i), asked->paths[i],
                               follows_last_link(asked), &names[i]))
            found[i] = &names[i];
    uint32_t flags = request->number == CALL_renameat2 ? (uint32_t)request->arguments[4] : 0;
    int64_t answer = count == 2 ? rename_followed_name(request, found[0], found[1], flags)
                     : found[0] ? answer_for_name(asked, found[0])
                                : ANSWER_CONTINUE;
    for (int i = 0; i < count; i++)
        close_followed_name(&names[i]);
    return answer;
}

static bool is_about_status(enum call_use use)
{
    return use >= USE_SET_LENGTH && use <= USE_LIST_ATTRIBUTES && use != USE_CONTROL;
}

/* Such a call may name its file by a descriptor, or through /proc/self/fd. */
static int64_t answer_by_file(const struct followed_call *asked)
{
    struct target target = open_target(asked->request, asked->call);
    if (target.file < 0)
        return ANSWER_CONTINUE;
    int64_t answer =
        is_saved_file(target.file) ? answer_as_granted(asked, target.file) : ANSWER_CONTINUE;
    os_close(target.file);
    return answer;
}

/* Copies a path, and returns whether it is worth resolving. */
static bool read_followed_path(struct followed_call *asked, int index, int first_argument)
{
    const struct request *request = asked->request;
    struct file_naming naming = file_naming_from(asked->call->arguments, first_argument);
    char *path = asked->paths[index];
    asked->namings[index] = naming;
    if (naming.path < 0 || read_string(request, request->arguments[naming.path], path, PATH_MAX))
        *path = '\0';
    bool creates = asked->call->use == USE_OPEN && following.directories.members.count &&
                   opening_of(request, asked->call, path).flags & O_CREAT;
    return *path && (creates || following.temporary_count ||
                     innermost_over(&following.last_names, path_name(path)));
}

static int64_t answer_following(const struct request *request, const struct brokered_call *call)
{
    static struct followed_call asked;
    enum call_use use = call->use;
    if (!following.root || !(use == USE_LOOK || use == USE_OPEN ||
                             (use >= USE_REMOVE && use <= USE_LINK) || is_about_status(use)))
        return ANSWER_CONTINUE;
    asked.request = request;
    asked.call = call;
    bool may_be_named = read_followed_path(&asked, 0, 0);
    if (use == USE_MOVE)
        may_be_named |= read_followed_path(&asked, 1, asked.namings[0].next);
    bool may_be_held = is_about_status(use) && following.has_made_files;
    if (!(may_be_named || may_be_held) || is_in_inner_sandbox(request))
        return ANSWER_CONTINUE;
    int64_t answer = may_be_named ? run_beyond_grants(answer_by_names, &asked) : ANSWER_CONTINUE;
    return answer == ANSWER_CONTINUE && may_be_held ? answer_by_file(&asked) : answer;
}

const struct following_part following_part = {survey_followed_files, traps_for_following,
                                              answer_following, end_saving};
