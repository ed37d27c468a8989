#include "runtime/plan/repository.h"

#include "runtime/plan/resolving.h"

/* Returns the start of a regular file, or "". A link is not followed, and a pipe not waited for. */
static const char *read_git_file(const char *directory, const char *name)
{
    enum { MOST_BYTES = 16384 };
    struct os_status status;
    const char *path = path_join(directory, name);
    if (os_status(OS_HERE, path, false, &status) < 0 || status.kind != KIND_FILE)
        return "";
    os_handle file = os_open(OS_HERE, path, OPEN_READ | OPEN_NO_FOLLOW | OPEN_NO_WAIT);
    if (file < 0)
        return "";
    size_t length = status.size < MOST_BYTES ? (size_t)status.size : MOST_BYTES;
    char *text = allocate(length + 1);
    os_read_at(file, text, length, 0);
    os_close(file);
    return text;
}

/* Returns the real form of the path that is the first line of a text, or null. */
static const char *path_on_line(const char *directory, const char *text)
{
    size_t length = 0;
    while (text && text[length] && text[length] != '\n' && text[length] != '\r')
        length++;
    return length ? real_path(path_join(directory, substring(text, length))) : NULL;
}

static bool is_path(const char *path, const char *expected)
{
    return path && strcmp(path, expected) == 0;
}

static bool has_entry(const char *directory, const char *name, enum os_file_kind kind)
{
    struct os_status status;
    return os_status(OS_HERE, path_join(directory, name), true, &status) >= 0 &&
           status.kind == kind;
}

static bool looks_like_git(const char *directory)
{
    return has_entry(directory, "HEAD", KIND_FILE) &&
           has_entry(directory, "objects", KIND_DIRECTORY) &&
           has_entry(directory, "refs", KIND_DIRECTORY);
}

/* The common directory is known from where this one lies, so `commondir` cannot lead elsewhere. */
static bool is_linked_to(const char *directory, const char *common, const char *marker)
{
    return is_path(path_on_line(directory, read_git_file(directory, "gitdir")), marker) &&
           is_path(path_on_line(directory, read_git_file(directory, "commondir")), common) &&
           looks_like_git(common);
}

/* Git writes a submodule's core.worktree in just this way. */
static bool is_module_of(const char *directory, const char *top)
{
    for (const char *line = read_git_file(directory, "config"); (line = strchr(line, '\n'));) {
        const char *value = after_prefix(++line, "\tworktree = ");
        if (value)
            return is_path(path_on_line(directory, value), top) && looks_like_git(directory);
    }
    return false;
}

/* Adds the directories that a `.git` file names; returns whether they point back. */
static bool follow_pointer(struct repository *found)
{
    const char *text = after_prefix(read_git_file(found->top, ".git"), "gitdir: ");
    const char *directory = path_on_line(found->top, text);
    strings_add(&found->directories, directory ? directory : found->marker);
    if (!directory)
        return false;
    const char *parent = path_parent(directory);
    if (strcmp(path_name(parent), "worktrees") != 0)
        return is_module_of(directory, found->top);
    strings_add(&found->directories, path_parent(parent));
    return is_linked_to(directory, path_parent(parent), found->marker);
}

/* Returns null if the directory has no `.git`. One that is broken or out of reach still counts, or
 * a run could get the next one the repository above by breaking its own. */
static struct repository *repository_at(const char *top)
{
    struct os_status status;
    const char *marker = path_join(top, ".git");
    int64_t result = os_status(OS_HERE, marker, false, &status);
    if (is_missing(result))
        return NULL;
    struct repository *found = allocate(sizeof *found);
    *found = (struct repository){.top = top,
                                 .marker = marker,
                                 .has_pointer = result >= 0 && status.kind != KIND_DIRECTORY,
                                 .is_top_believed = result >= 0};
    if (!found->has_pointer)
        strings_add(&found->directories, marker);
    found->are_directories_believed = !found->has_pointer || follow_pointer(found);
    return found;
}

/* As for Git, that is the caller; or for root, whoever called sudo. */
static bool is_own_user(const struct plan *plan, const struct os_caller *caller, int64_t owner)
{
    const char *digits = caller->uid == 0 ? caller_variable(plan->call, "SUDO_UID") : NULL;
    return owner == caller->uid || (digits && owner == read_decimal(&digits));
}

static const char *find_foreign_part(const struct plan *plan, const struct repository *found)
{
    struct os_caller caller = {0};
    struct strings parts = {0};
    struct os_status status;
    os_describe_caller(&caller);
    strings_add(&parts, found->top);
    strings_add(&parts, found->marker);
    if (found->are_directories_believed)
        strings_add_all(&parts, &found->directories);
    for (size_t i = 0; i < parts.count; i++)
        if (os_status(OS_HERE, parts.items[i], false, &status) < 0 ||
            !is_own_user(plan, &caller, status.owner))
            return parts.items[i];
    return NULL;
}

/* Many keep their dot files in a repository, which is not the project of all beneath it. */
static bool holds_home(const struct plan *plan, const char *top)
{
    const char *home = plan->anchors.home ? real_path(plan->anchors.home) : NULL;
    return path_within(home ? home : "/", top);
}

static bool is_on_same_device(const char *one, const char *other)
{
    struct os_status first, second;
    return os_status(OS_HERE, one, false, &first) >= 0 &&
           os_status(OS_HERE, other, false, &second) >= 0 && first.device == second.device;
}

static bool lies_in_any(const char *path, const struct strings *directories)
{
    for (size_t i = 0; i < directories->count; i++)
        if (path_within(path, directories->items[i]))
            return true;
    return false;
}

/* A run in an outer work tree can dress any directory there up as a Git directory. */
static bool may_be_dressed_up(const struct repository *found)
{
    const char *widest = found->directories.items[found->directories.count - 1];
    for (const struct repository *outer = found->outer; outer; outer = outer->outer) {
        if (path_within(widest, found->top) || lies_in_any(widest, &outer->directories))
            return false;
        if (path_within(widest, outer->top) && outer->is_project)
            return true;
    }
    return false;
}

/* Git does not look beyond the file system that it starts in. */
static void judge_innermost(const struct plan *plan, struct repository *found, const char *start)
{
    found->is_top_believed &= found->is_project && is_on_same_device(start, found->top);
    found->are_directories_believed &= found->is_top_believed && !may_be_dressed_up(found);
    found->is_nested = found->outer && found->outer->is_project;
    found->foreign = found->is_top_believed ? find_foreign_part(plan, found) : NULL;
}

static const char *innermost_top(const char *directory)
{
    while (directory[1] && !repository_at(directory))
        directory = path_parent(directory);
    return directory;
}

bool share_repository(const char *one, const char *other)
{
    return strcmp(innermost_top(one), innermost_top(other)) == 0;
}

const struct repository *find_repositories(const struct plan *plan)
{
    const char *start = program_directory(&plan->anchors);
    if (start && plan->anchors.workdir)
        start = is_in_scratch(&plan->anchors, start) ? NULL : real_path(start);
    struct repository *innermost = NULL, **end = &innermost;
    for (const char *top = start; top; top = top[1] ? path_parent(top) : NULL) {
        if (!(*end = repository_at(top)))
            continue;
        (*end)->is_project = !holds_home(plan, top);
        if (*end != innermost)
            (*end)->is_top_believed = (*end)->are_directories_believed = false;
        end = &(*end)->outer;
    }
    if (innermost)
        judge_innermost(plan, innermost, start);
    return innermost;
}
