/* Making and removing names. */
#include "runtime/linux/file_broker/file_broker.h"

int64_t refuse_creation(const struct entry *entry)
{
    struct stat parent = {0};
    int64_t type = type_of_entry(entry);
    if (type != -ENOENT)
        return type >= 0 ? -EEXIST : type;
    bool takes_no_names = path_within(entry->parent, "/proc") ||
                          (SYS(fstat, entry->directory, &parent) == 0 && parent.st_nlink == 0);
    return takes_no_names ? -ENOENT : refusal_at(entry->directory, -EACCES);
}

static bool makes_directory(const struct request *request)
{
    return request->number == CALL_mkdir || request->number == CALL_mkdirat;
}

static int64_t make_entry(const struct path_call *call, const struct entry *entry,
                          const char *target)
{
    const struct request *request = call->request;
    if (entry->is_plain && (!may_rebind(request, entry, makes_directory(request)) ||
                            (target && must_be_no_link(entry->path))))
        return refuse_creation(entry);
    if (!target)
        SYS(umask, umask_of(request->thread));
    if (!is_still_waiting(request))
        return -EPERM;
    if (target)
        return SYS(symlinkat, target, entry->directory, entry->name);
    return makes_directory(request)
               ? SYS(mkdirat, entry->directory, entry->name, call->values[0])
               : SYS(mknodat, entry->directory, entry->name, call->values[0], call->values[1]);
}

int64_t answer_creation(const struct path_call *call)
{
    static struct entry entry;
    char target[PATH_MAX];
    const struct request *request = call->request;
    bool makes_link = call->row->arguments[0] == '-';
    int64_t result =
        makes_link ? read_string(request, request->arguments[0], target, sizeof target) : 0;
    if (makes_link && result == 0 && !*target)
        result = -ENOENT;
    if (result < 0 || (result = find_entry(request, call->start, call->path, &entry)) < 0)
        return result;
    result = make_entry(call, &entry, makes_link ? target : NULL);
    if (result == 0)
        note_entry(&entry);
    os_close(entry.directory);
    return result;
}

int64_t refuse_removal(const struct entry *entry)
{
    int64_t refusal = refusal_at(entry->directory, -EACCES), type = type_of_entry(entry);
    return refusal == -EROFS || type >= 0 ? refusal : type;
}

int64_t answer_removal(const struct path_call *call)
{
    static struct entry entry;
    const struct request *request = call->request;
    uint32_t flags = request->number == CALL_unlinkat ? (uint32_t)call->values[0]
                     : request->number == CALL_rmdir  ? AT_REMOVEDIR
                                                      : 0;
    int64_t result = flags & ~(uint32_t)AT_REMOVEDIR
                         ? -EINVAL
                         : find_entry(request, call->start, call->path, &entry);
    if (result < 0)
        return result;
    if (entry.is_plain && (!may_rebind(request, &entry, flags) || is_unclaimed(&entry)))
        result = refuse_removal(&entry);
    else
        result =
            is_still_waiting(request) ? SYS(unlinkat, entry.directory, entry.name, flags) : -EPERM;
    if (result == 0)
        note_entry(&entry);
    os_close(entry.directory);
    return result;
}

/* The socket is to report the address that the program gave, so that is used where it means the
 * same to the broker. Through /proc/self it does not. */
static int64_t bind_in_directory(const struct request *request, int64_t socket,
                                 struct socket_address address, const struct entry *entry)
{
    char *path = address.local.sun_path;
    size_t length = strlen(entry->name), before = strlen(path) - length;
    char parent[sizeof address.bytes];
    memcpy(parent, path, before + 1);
    memcpy(parent + before, ".", sizeof ".");
    int64_t start = *path == '/' ? entry->directory : open_program_descriptor(request, AT_FDCWD);
    struct open_how how = {O_PATH | O_CLOEXEC, 0, RESOLVE_NO_MAGICLINKS};
    int64_t seen = SYS(openat2, start, parent, &how, sizeof how);
    bool is_alike = seen >= 0 && is_same_directory(seen, entry->directory);
    if (!is_alike)
        memmove(path, path + before, length + 1);
    int64_t result = SYS(fchdir, is_alike ? start : entry->directory);
    SYS(umask, umask_of(request->thread));
    if (result == 0)
        result = SYS(bind, socket, &address, address.size);
    if (seen >= 0)
        os_close(seen);
    if (start >= 0 && start != entry->directory)
        os_close(start);
    return result;
}

int64_t bind_by_name(const struct request *request, int64_t socket,
                     const struct socket_address *address)
{
    static struct entry entry;
    if (address->family != AF_UNIX || !*address->local.sun_path ||
        address->size > sizeof address->local)
        return SYS(bind, socket, address, address->size);
    int64_t result = find_entry(request, AT_FDCWD, address->local.sun_path, &entry);
    if (result < 0)
        return result;
    result = entry.is_plain && !may_rebind(request, &entry, false)
                 ? refuse_creation(&entry)
                 : bind_in_directory(request, socket, *address, &entry);
    if (result == 0)
        note_entry(&entry);
    os_close(entry.directory);
    return result == -EEXIST ? -EADDRINUSE : result;
}
