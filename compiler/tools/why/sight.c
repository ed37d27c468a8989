/* Comparing the files that the program sees with the host's. Which route a launch has taken is
 * known only to the launcher, so the thread's own root is asked. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <sys/stat.h>

bool is_private_file(struct arena *scratch, pid_t thread, const char *path)
{
    struct stat inside, outside;
    return (path_within(path, "/dev/shm") || path_within(path, "/dev/pts")) &&
           lstat(in_root_of(scratch, thread, path), &inside) == 0 &&
           (lstat(path, &outside) != 0 || inside.st_dev != outside.st_dev);
}

/* Making a file where the root has none fails with EROFS. */
bool is_out_of_sight(const struct inquiry *inquiry, struct arena *scratch,
                     const struct action *action, const char *path)
{
    return inquiry->policy->confined && (action->error == ENOENT || action->error == EROFS) &&
           !path_within(path, "/proc/self") && path_exists(path) &&
           is_missing_file(in_root_of(scratch, action->thread, path));
}

bool is_covered(struct arena *scratch, pid_t thread, const char *path)
{
    struct stat inside, outside;
    return lstat(path, &outside) == 0 && lstat(in_root_of(scratch, thread, path), &inside) == 0 &&
           (inside.st_mode & S_IFMT) != (outside.st_mode & S_IFMT);
}

static const char *missing_link(const struct inquiry *inquiry, struct arena *scratch,
                                const struct action *action, const char *name)
{
    struct memory_mark mark = mark_memory();
    struct strings links = {0};
    const char *real, *missing = NULL;
    bool exists = os_real_path(name, &real, &links) >= 0;
    for (size_t i = 0; exists && !missing && i < links.count; i++)
        if (!path_map_ask(&inquiry->map, links.items[i]).rule &&
            is_out_of_sight(inquiry, scratch, action, links.items[i]))
            missing = str_copy(scratch, str_from(links.items[i]));
    release_memory(mark);
    return missing;
}

/* A grant brings the links in its path along, so the cure is a grant by the name that was used. */
struct denial judge_links(const struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, const struct denial *denial)
{
    struct denial link = *denial;
    link.need = NEED_NOTHING;
    if ((action->error != ENOENT && action->error != EROFS) || !action->name ||
        path_within(action->name, "/proc") || denial->obstacle || denial->need == NEED_PERMISSION)
        return link;
    link.operation = "follow the link";
    link.is_probe = action->kind == ACTION_LOOK;
    link.target =
        takes_directory(action->kind) ? file_directory(scratch, action->name) : action->name;
    link.path = link.target ? missing_link(inquiry, scratch, action, link.target) : NULL;
    link.need = link.path ? NEED_LINK : NEED_NOTHING;
    return link;
}

static bool share_device(const char *one, const char *other)
{
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev;
}

bool has_own_proc(struct arena *scratch, pid_t thread)
{
    return !share_device("/proc", in_root_of(scratch, thread, "/proc"));
}

/* Git looks for its repository only up to the edge of the file system, and in a new root each grant
 * ends at one. No call fails. */
struct denial judge_start_of_git(const struct inquiry *inquiry, struct arena *scratch,
                                 const struct action *action)
{
    const char *top = inquiry->repository ? inquiry->repository->top : NULL;
    struct denial denial = {.kind = ACTION_LOOK,
                            .operation = "look for its repository in",
                            .path = top,
                            .target = top,
                            .is_minor = true};
    if (top && inquiry->policy->confined && str_ends_with(str_from(action->path), "/git") &&
        share_device(inquiry->start, top) &&
        !share_device(in_root_of(scratch, action->thread, inquiry->start),
                      in_root_of(scratch, action->thread, top)))
        denial.need = NEED_SIGHT;
    return denial;
}
