/* Linking and renaming between two write grants. In a new root each is a mount of its own, and the
 * kernel would answer EXDEV. So the broker does it in the host's tree, where they may share one.
 * Any other call continues, since the mounts still judge it. */
#include "runtime/linux/broker/target.h"

bool is_same_directory(int64_t one, int64_t other)
{
    struct os_status first = {0}, second = {0};
    return os_status_of(one, &first) >= 0 && os_status_of(other, &second) >= 0 &&
           is_same_file(&first, &second);
}

/* Opens an end's directory in the host's tree, and finds the outermost write grant over it. */
static int64_t open_on_host(const struct request *request, struct crossing_end end,
                            const struct path_rule **grant)
{
    static struct text whole;
    const struct path_map *map = &request->plan->grants.map;
    char real[PATH_MAX];
    if (!find_real_path(request, end.directory, real) || *real != '/')
        return -ENOENT;
    whole.length = 0;
    text_format(&whole, QUOTE_NOTHING, "%s/%s", real, end.name);
    struct path_answer answer = path_map_ask(map, real);
    if (answer.access != MAY_WRITE || path_map_ask(map, whole.bytes).access != MAY_WRITE)
        return -EACCES;
    struct open_how how = {O_PATH | O_DIRECTORY | O_CLOEXEC, 0, RESOLVE_NO_SYMLINKS};
    *grant = answer.write_grant;
    int64_t directory = SYS(openat2, host_root(), real + 1, &how, sizeof how);
    if (directory < 0 || is_same_directory(end.directory, directory))
        return directory;
    os_close(directory);
    return -ENOENT;
}

static void close_ends(struct crossing_end from, struct crossing_end to)
{
    if (from.directory >= 0)
        os_close(from.directory);
    if (to.directory >= 0)
        os_close(to.directory);
}

int64_t cross_grants(const struct request *request, struct crossing_end from,
                     struct crossing_end to, bool links, uint32_t flags)
{
    const struct path_rule *from_grant = NULL, *to_grant = NULL;
    int64_t answer = ANSWER_CONTINUE;
    if (flags & ~(links ? 0U : RENAME_NOREPLACE | RENAME_EXCHANGE))
        return answer;
    from.directory = open_on_host(request, from, &from_grant);
    to.directory = open_on_host(request, to, &to_grant);
    if (from.directory >= 0 && to.directory >= 0 && from_grant != to_grant &&
        is_still_waiting(request))
        answer = links ? SYS(linkat, from.directory, from.name, to.directory, to.name, 0)
                       : SYS(renameat2, from.directory, from.name, to.directory, to.name, flags);
    close_ends(from, to);
    return answer;
}

static struct crossing_end find_end(const struct request *request, struct file_naming naming,
                                    char path[PATH_MAX])
{
    if (read_string(request, request->arguments[naming.path], path, PATH_MAX) < 0)
        return (struct crossing_end){-EFAULT, NULL};
    const char *name = path_name(path);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || name == path + 1)
        return (struct crossing_end){-EINVAL, NULL};
    if (name > path)
        path[name - path - 1] = '\0';
    return (struct crossing_end){open_program_path(request, starting_directory(request, naming),
                                                   name > path ? path : ".", true),
                                 name};
}

int64_t answer_crossing(const struct request *request, const struct brokered_call *call)
{
    char from_path[PATH_MAX], to_path[PATH_MAX];
    struct file_naming first = file_naming_from(call->arguments, 0);
    struct file_naming second = file_naming_from(call->arguments, first.next);
    bool has_flags = request->number == CALL_linkat || request->number == CALL_renameat2;
    uint32_t flags = has_flags ? (uint32_t)request->arguments[second.next] : 0;
    struct crossing_end from = find_end(request, first, from_path),
                        to = find_end(request, second, to_path);
    int64_t answer = from.directory >= 0 && to.directory >= 0
                         ? cross_grants(request, from, to, call->use == USE_LINK, flags)
                         : ANSWER_CONTINUE;
    close_ends(from, to);
    return answer;
}
