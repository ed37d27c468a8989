/* The harness's settings install the hook, so the agent may not change them, whatever grant lies
 * above them. As with the policy's own files, a grant on the very path says that it may. */
#include "compiler/base/platform.h"
#include "compiler/tools/hook/hearing.h"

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

/* In a session that begins below the top of a repository, the settings at the top count too. */
static struct strs settings_paths(const struct hearing *hearing)
{
    const struct harness *harness = hearing->event->harness;
    struct strs paths = {0};
    add_project_settings(hearing->arena, &paths, harness, hearing->root);
    for (const char *above = path_parent(hearing->root); *path_name(above);
         above = path_parent(above))
        if (may_change(&hearing->judge->plan.grants, above) &&
            !is_missing_file(path_join(above, ".git")))
            add_project_settings(hearing->arena, &paths, harness, above);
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
    if (!hearing->order->confined || !may_change_settings(hearing->event->tool))
        return;
    struct strs paths = settings_paths(hearing);
    for (size_t i = 0; i < paths.count; i++) {
        const char *real = real_path(paths.items[i].ptr);
        if (real && is_granted_from_above(hearing, real, real) &&
            !is_exposed_setting(hearing, real))
            ARRAY_PUSH(hearing->arena, &hearing->exposed, paths.items[i]);
    }
}
