/* Linking and renaming between two write grants. In a new root each is a mount of its own, and the
 * kernel would answer EXDEV. So the broker does it in the host's tree, where they may share one.
 * Any other call continues, since the mounts still judge it. */
#include "runtime/linux/broker/target.h"

/* One of the two names of a call. */
struct crossing_end {
    char path[PATH_MAX];
    const char *name;              /* the last component */
    int64_t directory;             /* in the host's tree; 0 until it has been opened */
    const struct path_rule *grant; /* the outermost write grant over it */
};

static int64_t open_parent(const struct request *request, struct file_naming naming,
                           struct crossing_end *end)
{
    if (read_string(request, request->arguments[naming.path], end->path, sizeof end->path) < 0)
        return -EFAULT;
    end->name = path_name(end->path);
    if (!*end->name || strcmp(end->name, ".") == 0 || strcmp(end->name, "..") == 0 ||
        end->name == end->path + 1)
        return -EINVAL;
    if (end->name > end->path)
        end->path[end->name - end->path - 1] = '\0';
    int start = naming.descriptor < 0 ? AT_FDCWD : (int)request->arguments[naming.descriptor];
    return open_program_path(request, start, end->name > end->path ? end->path : ".", true);
}

static bool is_same_directory(int64_t one, int64_t other)
{
    struct os_status first = {0}, second = {0};
    return os_status_of(one, &first) >= 0 && os_status_of(other, &second) >= 0 &&
           is_same_file(&first, &second);
}

static bool find_on_host(const struct request *request, int64_t parent, struct crossing_end *end)
{
    static struct text whole;
    const struct path_map *map = &request->plan->grants.map;
    char real[PATH_MAX];
    if (!find_real_path(request, parent, real) || *real != '/')
        return false;
    whole.length = 0;
    text_format(&whole, QUOTE_NOTHING, "%s/%s", real, end->name);
    struct path_answer answer = path_map_ask(map, real);
    if (answer.access != MAY_WRITE || path_map_ask(map, whole.bytes).access != MAY_WRITE)
        return false;
    struct open_how how = {O_PATH | O_DIRECTORY | O_CLOEXEC, 0, RESOLVE_NO_SYMLINKS};
    end->grant = answer.write_grant;
    end->directory = SYS(openat2, host_root(), real + 1, &how, sizeof how);
    return end->directory > 0 && is_same_directory(parent, end->directory);
}

static bool find_end(const struct request *request, struct file_naming naming,
                     struct crossing_end *end)
{
    int64_t parent = open_parent(request, naming, end);
    if (parent < 0)
        return false;
    bool is_found = find_on_host(request, parent, end);
    os_close(parent);
    return is_found;
}

int64_t answer_crossing(const struct request *request, const struct brokered_call *call)
{
    static struct crossing_end from, to;
    struct file_naming first = file_naming_from(call->arguments, 0);
    struct file_naming second = file_naming_from(call->arguments, first.next);
    bool has_flags = request->number == CALL_linkat || request->number == CALL_renameat2;
    uint32_t flags = has_flags ? (uint32_t)request->arguments[second.next] : 0;
    uint32_t known = call->use == USE_MOVE ? RENAME_NOREPLACE | RENAME_EXCHANGE : 0;
    int64_t answer = ANSWER_CONTINUE;
    from.directory = to.directory = 0;
    if (!(flags & ~known) && find_end(request, first, &from) && find_end(request, second, &to) &&
        from.grant != to.grant && is_still_waiting(request))
        answer = call->use == USE_MOVE
                     ? SYS(renameat2, from.directory, from.name, to.directory, to.name, flags)
                     : SYS(linkat, from.directory, from.name, to.directory, to.name, 0);
    if (from.directory > 0)
        os_close(from.directory);
    if (to.directory > 0)
        os_close(to.directory);
    return answer;
}
