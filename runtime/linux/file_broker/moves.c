/* Renaming and linking. No file may get into a carve-out, or out of one. */
#include "runtime/linux/file_broker/file_broker.h"

static struct entry moved_from, moved_to;

static int64_t find_second_entry(const struct path_call *call)
{
    static char path[PATH_MAX];
    const struct request *request = call->request;
    struct file_naming naming =
        file_naming_from(call->row->arguments, (int)(call->values - request->arguments));
    int64_t result = read_string(request, request->arguments[naming.path], path, sizeof path);
    return result < 0 ? result
                      : find_entry(request, starting_directory(request, naming), path, &moved_to);
}

static int64_t move_or_link(const struct request *request, const struct entry *from,
                            const struct entry *to, uint32_t flags, bool links)
{
    if (!is_still_waiting(request))
        return -EPERM;
    int64_t result =
        links ? -EXDEV
              : SYS(renameat2, from->directory, from->name, to->directory, to->name, flags);
    if (result != -EXDEV || !host_root())
        return result;
    struct crossing_end source = {from->directory, from->name}, target = {to->directory, to->name};
    int64_t answer = cross_grants(request, source, target, links, flags);
    return answer == ANSWER_CONTINUE ? -EXDEV : answer;
}

/* Whether other files come along if what is at `entry` gets that path. */
static bool leads_on(const struct entry *entry, const char *path)
{
    int64_t type = type_of_entry(entry);
    return type == S_IFDIR || (type == S_IFLNK && must_be_no_link(path));
}

/* What lies in a directory would be judged otherwise afterwards. On EXDEV programs move its files
 * one by one. Another run may put a directory in a file's place at the last moment. */
static int64_t move_only_file(const struct request *request, uint32_t flags)
{
    bool swaps = flags & RENAME_EXCHANGE;
    if (leads_on(&moved_from, moved_to.path) || (swaps && leads_on(&moved_to, moved_from.path)))
        return -EXDEV;
    int64_t result = move_or_link(request, &moved_from, &moved_to, flags, false);
    if (result < 0 ||
        !(leads_on(&moved_to, moved_to.path) || (swaps && leads_on(&moved_from, moved_from.path))))
        return result;
    SYS(renameat2, moved_to.directory, moved_to.name, moved_from.directory, moved_from.name,
        flags & RENAME_EXCHANGE);
    return -EXDEV;
}

/* Between two mounts the kernel gives EXDEV before it looks at anything else. */
static int64_t refuse_move(uint32_t flags)
{
    int64_t result = SYS(renameat2, moved_from.directory, ".", moved_to.directory, ".", 0);
    if (result == -EXDEV)
        return result;
    result = refuse_removal(&moved_from);
    if (result != -EACCES)
        return result;
    int64_t type = type_of_entry(&moved_to);
    return flags & RENAME_NOREPLACE && type >= 0 ? -EEXIST
           : flags & RENAME_EXCHANGE && type < 0 ? type
                                                 : -EACCES;
}

static int64_t move_entry(const struct request *request, uint32_t flags)
{
    bool claims = is_unclaimed(&moved_to);
    if (!moved_from.is_plain || !moved_to.is_plain)
        return move_or_link(request, &moved_from, &moved_to, flags, false);
    if (!may_rebind(request, &moved_from, false) || !may_rebind(request, &moved_to, false) ||
        is_unclaimed(&moved_from) || (claims && flags & RENAME_EXCHANGE))
        return refuse_move(flags);
    uint32_t own = claims ? flags | RENAME_NOREPLACE : flags;
    int64_t result = is_carved_alike(moved_from.path, moved_to.path)
                         ? move_or_link(request, &moved_from, &moved_to, own, false)
                         : move_only_file(request, own);
    if (result == 0) {
        note_entry(&moved_from);
        note_entry(&moved_to);
    }
    return result == -EEXIST && own != flags ? -EACCES : result;
}

int64_t answer_move(const struct path_call *call)
{
    const struct request *request = call->request;
    uint32_t flags = request->number == CALL_renameat2 ? (uint32_t)call->values[2] : 0;
    if (flags && SYS(renameat2, -1, "", -1, "", flags) == -EINVAL)
        return -EINVAL;
    int64_t result = find_entry(request, call->start, call->path, &moved_from);
    if (result < 0)
        return result;
    if ((result = find_second_entry(call)) == 0) {
        result = move_entry(request, flags);
        os_close(moved_to.directory);
    }
    os_close(moved_from.directory);
    return result;
}

/* In a new root the two names may lie in mounts of their own. */
static int64_t link_across_mounts(const struct request *request, const char *path)
{
    int64_t result = find_entry(request, AT_FDCWD, path, &moved_from);
    if (result < 0)
        return -EXDEV;
    result = may_rebind(request, &moved_from, false)
                 ? move_or_link(request, &moved_from, &moved_to, 0, true)
                 : -EXDEV;
    os_close(moved_from.directory);
    return result;
}

/* A second name would give the file the rights of where that lies. Landlock refuses that by EXDEV.
 */
static int64_t link_file(const struct request *request, int64_t file)
{
    char path[PATH_MAX];
    if (moved_to.is_plain && !may_rebind(request, &moved_to, false))
        return refuse_creation(&moved_to);
    if (!find_real_path(request, file, path) || !is_still_waiting(request))
        return -ENAMETOOLONG;
    if (access_by_last_name(request, path, file) != MAY_WRITE)
        return type_of_entry(&moved_to) >= 0 ? -EEXIST : is_carved(path) ? -EACCES : -EXDEV;
    if (is_pinned(path) || (type_of_file(file) == S_IFLNK && must_be_no_link(moved_to.path)))
        return -EACCES;
    int64_t result = SYS(linkat, request->own_descriptors, descriptor_name(file),
                         moved_to.directory, moved_to.name, AT_SYMLINK_FOLLOW);
    return result == -EXDEV && host_root() ? link_across_mounts(request, path) : result;
}

int64_t answer_new_link(const struct path_call *call)
{
    const struct request *request = call->request;
    uint32_t flags = request->number == CALL_linkat ? (uint32_t)call->values[2] : 0;
    if (flags & ~(uint32_t)(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH))
        return -EINVAL;
    int64_t file =
        !*call->path && flags & AT_EMPTY_PATH
            ? open_program_descriptor(request, call->start)
            : open_program_path(request, call->start, call->path, flags & AT_SYMLINK_FOLLOW);
    int64_t result = file < 0 ? file : find_second_entry(call);
    if (result == 0) {
        if ((result = link_file(request, file)) == 0)
            note_entry(&moved_to);
        os_close(moved_to.directory);
    }
    if (file >= 0)
        os_close(file);
    return result;
}
