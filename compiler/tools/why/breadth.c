/* Which grants give away too much for `why` to add them itself. */
#include "compiler/tools/why/remedy.h"

#include <string.h>

/* The presets leave these out for the same reason. */
static bool may_hold_passwords(const char *path)
{
    static const char *const endings[] = {"/etc/npmrc", "/pip.conf", "/.m2/settings.xml",
                                          "/.config/go/env"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (str_ends_with(str_from(path), endings[i]))
            return true;
    return false;
}

/* Tools list each directory above the project, in search of their settings. */
static bool lists_above_project(const struct remedy_pass *work, const struct denial *denial)
{
    const struct repository *repository = work->inquiry->repository;
    const char *project =
        repository && repository->is_project ? repository->top : work->layout->start;
    return denial->need != NEED_WRITE && !denial->is_named &&
           path_within(project, denial->target) && strcmp(project, denial->target) != 0;
}

static const char *reason_against(const struct remedy_pass *work, const struct denial *denial)
{
    const char *path = denial->target;
    bool writes = denial->need == NEED_WRITE;
    if (writes && (lies_in_any(work->layout->start_up, path) || cache_over(work, denial->path)))
        return "what the program leaves there is used later, outside the launcher";
    if (is_wide(work->layout, path) || lies_in_any(work->layout->credentials, path))
        return caution_for(work->layout, path, writes);
    if (may_hold_passwords(path) && !denial->is_named)
        return "such settings may hold passwords";
    return lists_above_project(work, denial) ? "this grants all that lies beside the project"
                                             : NULL;
}

static const char *narrower_way(const struct remedy_pass *work, const struct denial *denial)
{
    if (denial->kind != ACTION_CREATE || !is_wide(work->layout, denial->target))
        return "";
    if (strcmp(denial->target, work->layout->start) == 0)
        return "; better start it in a directory of its own";
    return arena_printf(work->arena, "; better make %s yourself, and grant just that",
                        spell_path(work->layout, denial->path));
}

const char *advise_on_breadth(const struct remedy_pass *work, const struct denial *denial)
{
    const char *reason = reason_against(work, denial);
    if (!reason)
        return NULL;
    const char *cache = denial->need == NEED_WRITE ? cache_over(work, denial->path) : NULL;
    const char *path = spell_path(work->layout, cache ? cache : denial->target);
    return arena_printf(work->arena, "%s, but %s%s",
                        spell_addition(work->arena, "fs", key_for(denial), path), reason,
                        cache ? "" : narrower_way(work, denial));
}
