#include "compiler/tools/tracer/collapse.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/lookup.h"

#include <string.h>

enum { MANY_NEIGHBOURS = 5 };

struct collapsing {
    const struct host_layout *layout;
    struct strs paths; /* sorted, so that all beneath one directory are adjacent */
    size_t most;
    size_t least_group; /* 0 joins by the share of a directory that is needed */
};

bool may_join_into(const struct host_layout *layout, const char *directory)
{
    bool is_above_start = path_within(layout->start, directory) && strcmp(layout->start, directory);
    return !is_wide(layout, directory) && !is_above_start;
}

static bool holds(struct arena *arena, const char *directory, const char *name)
{
    return path_exists(file_join(arena, directory, name));
}

/* Which of such a directory's files a run opens changes with each run, and with each upgrade. */
static bool is_package(const struct host_layout *layout, const char *directory)
{
    struct arena *arena = layout->arena;
    const char *name = path_name(directory), *above = file_directory(arena, directory);
    if (strcmp(directory, "/dev/pts") == 0 || strcmp(directory, "/sys/fs/cgroup") == 0 ||
        strcmp(directory, "/sys/kernel/mm") == 0)
        return true;
    if (!may_join_into(layout, directory) || strcmp(directory, layout->start) == 0)
        return false;
    if (strcmp(name, ".git") == 0 || strcmp(name, "node_modules") == 0 ||
        strcmp(name, "site-packages") == 0 || holds(arena, directory, "pyvenv.cfg"))
        return true;
    bool is_cache = (layout->caches && strcmp(above, layout->caches) == 0) ||
                    holds(arena, directory, "CACHEDIR.TAG");
    bool holds_code = strcmp(name, "lib") == 0 || strcmp(name, "libexec") == 0;
    return is_cache || (holds_code && holds(arena, above, "bin") && !is_wide(layout, above) &&
                        !path_within(above, layout->start));
}

/* `plain` remembers the directories that are known not to be packages. */
static struct str package_of(const struct host_layout *layout, struct set *plain, struct str path)
{
    if (path_within(path.ptr, "/proc/self"))
        return STR("/proc"); /* in a grant, /proc/self would mean the launcher */
    for (size_t end = 1; end < path.len; end++) {
        struct str directory = {path.ptr, end};
        if (path.ptr[end] != '/' || set_find(plain, directory) != SET_ABSENT)
            continue;
        directory.ptr = str_copy(layout->arena, directory);
        if (is_package(layout, directory.ptr))
            return directory;
        set_add(layout->arena, plain, directory);
    }
    return path;
}

struct path_set path_set_of(struct strs paths)
{
    struct path_set set = {0};
    for (size_t i = 0; i < paths.count; i++)
        path_set_add(&set, paths.items[i].ptr);
    return set;
}

static struct strs outermost_paths(struct arena *arena, struct strs paths)
{
    struct path_set all = path_set_of(paths);
    struct strs kept = {0};
    for (size_t i = 0; i < all.members.count; i++) {
        const char *path = all.members.items[i];
        const struct path_member *outermost = outermost_over(&all, path);
        if (!outermost || outermost->path == path)
            ARRAY_PUSH(arena, &kept, str_from(path));
    }
    strs_sort(&kept);
    return kept;
}

/* Returns the first `depth` components and a slash, or nothing if the path has no more. */
static struct str leading_part(struct str path, size_t depth)
{
    for (size_t end = 1; end < path.len; end++)
        if (path.ptr[end] == '/' && --depth == 0)
            return (struct str){path.ptr, end + 1};
    return (struct str){0};
}

static bool is_mostly_needed(const struct host_layout *layout, const char *directory,
                             const struct str *group, size_t count)
{
    struct directory_entries entries = {0};
    size_t children = 0;
    for (size_t i = 0; i < count; i++)
        children += !strchr(group[i].ptr + strlen(directory) + 1, '/');
    if (children < 2 || strcmp(directory, layout->start) == 0 ||
        list_directory(layout->arena, directory, &entries) != 0)
        return false;
    return children >= entries.count ||
           (children >= MANY_NEIGHBOURS && children * 2 >= entries.count);
}

static bool should_join(const struct collapsing *work, const char *directory,
                        const struct str *group, size_t count, size_t total)
{
    if (!may_join_into(work->layout, directory))
        return false;
    if (!work->least_group)
        return is_mostly_needed(work->layout, directory, group, count);
    return total > work->most && count >= work->least_group;
}

static void join_at_depth(struct collapsing *work, size_t depth)
{
    struct str *paths = work->paths.items;
    size_t kept = 0, count = work->paths.count;
    for (size_t first = 0, end; first < count; first = end) {
        struct str part = leading_part(paths[first], depth);
        end = first + 1;
        while (part.len && end < count && str_equal(leading_part(paths[end], depth), part))
            end++;
        const char *directory =
            end - first > 1 ? str_copy(work->layout->arena, (struct str){part.ptr, part.len - 1})
                            : NULL;
        if (directory &&
            should_join(work, directory, paths + first, end - first, kept + count - first)) {
            paths[kept++] = str_from(directory);
        } else {
            memmove(paths + kept, paths + first, (end - first) * sizeof *paths);
            kept += end - first;
        }
    }
    work->paths.count = kept;
}

static void join_deepest_first(struct collapsing *work, size_t least_group)
{
    size_t deepest = 0;
    work->least_group = least_group;
    for (size_t i = 0; i < work->paths.count; i++)
        while (leading_part(work->paths.items[i], deepest + 1).len)
            deepest++;
    for (size_t depth = deepest; depth > 0; depth--)
        join_at_depth(work, depth);
}

struct strs collapse_paths(const struct host_layout *layout, struct strs needed, size_t most)
{
    struct arena *arena = layout->arena;
    struct set plain = {0};
    struct strs packaged = {0};
    needed = outermost_paths(arena, needed);
    for (size_t i = 0; i < needed.count; i++)
        ARRAY_PUSH(arena, &packaged, package_of(layout, &plain, needed.items[i]));
    struct collapsing work = {layout, outermost_paths(arena, packaged), most, 0};
    join_deepest_first(&work, 0);
    /* Large groups are joined first: that may save enough lines to leave the small ones apart. */
    join_deepest_first(&work, most + 1);
    join_deepest_first(&work, 2);
    strs_sort(&work.paths);
    return work.paths;
}

struct strs uncovered_paths(struct arena *arena, struct strs paths, struct strs grants)
{
    struct path_set granted = path_set_of(grants);
    struct strs left = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (!outermost_over(&granted, paths.items[i].ptr))
            ARRAY_PUSH(arena, &left, paths.items[i]);
    return left;
}
