/* The harness's settings install the hook, so the agent may not change them, whatever grant lies
 * above them. As with the policy's own files, a grant on the very path says that it may. */
#include "compiler/tools/hook/hearing.h"
#include "runtime/plan/repository.h"

#include <string.h>

static bool is_granted_from_above(const struct hearing *hearing, const char *real, const char *top)
{
    struct path_answer answer = path_map_ask(&hearing->judge->plan.grants.map, real);
    return answer.access == MAY_WRITE && !path_within(answer.rule->path, top);
}

bool is_exposed_setting(const struct hearing *hearing, const char *real)
{
    for (size_t i = 0; i < hearing->exposed.count; i++) {
        const char *top = real_path(hearing->exposed.items[i].ptr);
        if (top && path_within(real, top) && is_granted_from_above(hearing, real, top))
            return true;
    }
    return false;
}

static const struct repository *repositories_of(const struct hearing *hearing, const char *start)
{
    struct plan plan = hearing->judge->plan;
    if (plan.has_sought_repository && !plan.anchors.workdir && strcmp(start, hearing->root) == 0)
        return plan.repository;
    plan.anchors.cwd = start;
    plan.anchors.workdir = NULL;
    return find_repositories(&plan);
}

/* A harness also reads settings up to the top of the repository, and in a worktree's main one. */
static void add_projects(struct hearing *hearing, const char *start)
{
    add_once(hearing->arena, &hearing->projects, start);
    for (const struct repository *each = repositories_of(hearing, start); each;
         each = each->outer) {
        for (const char *below = start; strlen(below) > strlen(each->top);)
            add_once(hearing->arena, &hearing->projects, below = path_parent(below));
        const char *common = each->directories.count > 1 ? each->directories.items[1] : "";
        if (strcmp(path_name(common), ".git") == 0)
            add_once(hearing->arena, &hearing->projects, path_parent(common));
    }
}

static struct strs settings_paths(const struct hearing *hearing)
{
    const struct harness *harness = hearing->event->harness;
    struct strs paths = {0};
    for (size_t i = 0; i < hearing->projects.count; i++)
        add_project_settings(hearing->arena, &paths, harness, hearing->projects.items[i].ptr);
    add_user_settings(hearing->arena, &paths, harness);
    return paths;
}

bool governs_the_agent(const struct hearing *hearing, const char *real)
{
    const struct strings *sources = &hearing->judge->plan.call->sources;
    struct strs paths = settings_paths(hearing);
    for (size_t i = 0; i < sources->count; i++)
        ARRAY_PUSH(hearing->arena, &paths, str_from(path_join(hearing->root, sources->items[i])));
    for (size_t i = 0; i < paths.count; i++) {
        const char *top = real_path(paths.items[i].ptr);
        if (top && path_within(real, top))
            return true;
    }
    return false;
}

void find_exposed_settings(struct hearing *hearing)
{
    if (!may_change_settings(hearing->event->tool))
        return;
    add_projects(hearing, hearing->root);
    if (strcmp(hearing->project, hearing->root) != 0)
        add_projects(hearing, hearing->project);
    if (!hearing->order->confined)
        return;
    struct strs paths = settings_paths(hearing);
    for (size_t i = 0; i < paths.count; i++) {
        const char *real = real_path(paths.items[i].ptr);
        if (real && is_granted_from_above(hearing, real, real) &&
            !is_exposed_setting(hearing, real))
            ARRAY_PUSH(hearing->arena, &hearing->exposed, paths.items[i]);
    }
}
