/* The words that an [fs] path may start with, and that the caller's surroundings give a meaning. */
#include "runtime/plan/lines.h"

bool starts_in_repository(const char *text)
{
    return after_prefix(text, "{git}") || after_prefix(text, "{repository}");
}

bool has_placeholder(const char *text)
{
    return starts_in_repository(text) || (after_prefix(text, "{env:") && strchr(text, '}'));
}

static const struct error *add_variable_line(struct plan *plan, struct line line, const char *name,
                                             const char *rest)
{
    const char *value = caller_variable(plan->call, name);
    if (!value || !*value)
        return line.is_optional ? NULL
                                : refusal(FAIL_START,
                                          "'%s' in [fs] needs %s, which is unset or empty; set "
                                          "it, or put '-' before the path if it is optional",
                                          line.label, name);
    if (is_under_sudo(plan->call))
        return refusal(FAIL_START,
                       "'%s' in [fs] depends on %s, so under sudo the caller would choose the "
                       "path; write the path out",
                       line.label, name);
    if (!path_is_absolute(value))
        return refusal(FAIL_START, "'%s' in [fs] needs %s to be an absolute path", line.label,
                       name);
    line.path = formatted("%s%s", value, rest);
    return add_line(plan, &line);
}

static bool is_granted_already(const struct plan *plan, const struct line *line)
{
    const char *real = real_path(line->path);
    return real && path_map_ask(&plan->grants.map, real).access >=
                       (line->kind == PATH_READABLE ? MAY_READ : MAY_WRITE);
}

/* A run can make a `.git` beneath the true one, and `..` then leads somewhere else. */
static bool leaves_nested_tree(const struct repository *repository, const char *path)
{
    return repository->is_nested && find_step_up(path) &&
           !path_within(path_normal(path, STEPS_TAKEN), repository->top);
}

/* An earlier run may have had the write grant that is withheld here, and left links in it. */
static const struct error *add_repository_path(struct plan *plan, struct line line,
                                               const struct repository *repository,
                                               bool is_believed)
{
    is_believed = is_believed && !leaves_nested_tree(repository, line.path);
    if (is_believed && !repository->foreign)
        return add_line(plan, &line);
    if (line.kind == PATH_WRITABLE && repository->is_project)
        path_map_add(&plan->grants.changeable, PATH_WRITABLE, real_if_made(line.path, NULL, false),
                     NULL);
    if (line.kind == PATH_HIDDEN || line.kind == PATH_READ_ONLY)
        return add_restriction(plan, line);
    if (!is_believed || *line.written == '-' || is_granted_already(plan, &line))
        return NULL;
    return refusal(FAIL_START,
                   "cannot use '%s' in [fs]: '%s' belongs to another user, so its repository is "
                   "not trusted; write the path out",
                   line.label, repository->foreign);
}

/* Most files are in only one of the two directories of a linked worktree. */
static const struct error *add_git_line(struct plan *plan, struct line line,
                                        const struct repository *repository, const char *rest)
{
    line.is_optional |= repository->directories.count > 1;
    for (size_t i = 0; i < repository->directories.count; i++) {
        line.path = formatted("%s%s", repository->directories.items[i], rest);
        TRY(add_repository_path(plan, line, repository, repository->are_directories_believed));
    }
    return NULL;
}

static const struct error *add_top_line(struct plan *plan, struct line line,
                                        const struct repository *repository, const char *rest)
{
    line.path = formatted("%s%s", repository->top, rest);
    return add_repository_path(plan, line, repository, repository->is_top_believed);
}

/* A carve-out holds in the outer repositories too, or a run could lift it by making a `.git`. */
const struct error *add_placeholder_line(struct plan *plan, struct line line, const char *text)
{
    const char *rest = strchr(text, '}') + 1, *name = after_prefix(text, "{env:");
    if (name)
        return add_variable_line(plan, line, substring(name, (size_t)(rest - 1 - name)), rest);
    if (!plan->has_sought_repository) {
        plan->repository = find_repositories(plan);
        plan->has_sought_repository = true;
        mark_work_trees(plan);
    }
    bool is_git = after_prefix(text, "{git}");
    plan->grants.rests_on_repository |=
        line.kind < PATH_WRITABLE || (line.kind == PATH_WRITABLE && !is_git);
    for (const struct repository *each = plan->repository; each; each = each->outer)
        TRY(is_git ? add_git_line(plan, line, each, rest) : add_top_line(plan, line, each, rest));
    return NULL;
}
