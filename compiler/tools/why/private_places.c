/* Offering a place of the run's own, for what need not outlast it: temporary files and caches. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/toolchains.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

#define CACHE_VARIABLE "XDG_CACHE_HOME"

bool wants_private(const struct remedy_pass *work, const struct denial *denial,
                   const char *directory)
{
    return denial->need == NEED_WRITE && denial->kind == ACTION_CREATE && !denial->saved &&
           strcmp(denial->target, directory) == 0 && strcmp(work->layout->start, directory) != 0;
}

bool can_point_at_scratch(const struct remedy_pass *work, const char *variable)
{
    const struct policy *policy = work->inquiry->policy;
    const char *assignment = arena_printf(work->arena, "%s=", variable);
    for (size_t i = 0; i < policy->env.pass.count; i++)
        if (str_is(policy->env.pass.items[i].text, variable))
            return false;
    for (size_t i = 0; i < policy->env.set.count; i++)
        if (str_starts_with(policy->env.set.items[i].text, assignment))
            return false;
    return policy->exec.scratch.number;
}

static bool is_home_of_caches(const char *path)
{
    return strcmp(path_name(path), ".cache") == 0;
}

/* One inside the project is the project's own, and so is one that holds the project. */
const char *cache_over(const struct remedy_pass *work, const char *path)
{
    const char *start = work->layout->start, *cache = NULL;
    if (path_within(path, start) && !is_wide(work->layout, start))
        return NULL;
    for (; path[1] && !path_within(start, path); path = file_directory(work->arena, path))
        if (cache_holding(path) || is_home_of_caches(file_directory(work->arena, path)))
            cache = path;
    return cache;
}

static void offer_tmpfs(struct remedy_pass *work, const char *directory)
{
    const char *advice = NULL;
    FOR_EACH_OPEN (denial, work) {
        if (!wants_private(work, denial, directory))
            continue;
        if (!advice && !could_add(work, arena_printf(work->arena, "[fs]\ntmpfs = %s", directory)))
            return;
        denial->advice = advice = offer_line(work, "fs", "tmpfs", directory);
        add_caution(work, arena_printf(work->arena,
                                       "what the program leaves in %s is then gone afterwards; "
                                       "for a result, give it another directory",
                                       directory));
    }
}

/* Returns the directory in ~/.cache that a denial is about, or ~/.cache itself; or null. */
static const char *usual_cache_of(const struct remedy_pass *work, const struct denial *denial)
{
    if (!needs_file(denial) || is_in_arguments(work->layout, denial->path))
        return NULL;
    if (is_home_of_caches(denial->path) && is_wide(work->layout, denial->path))
        return denial->path;
    const char *cache = cache_over(work, denial->path);
    return cache && is_home_of_caches(file_directory(work->arena, cache)) ? cache : NULL;
}

/* A cache that is only read may hold what the program cannot make again, such as a download. */
static void offer_own_cache(struct remedy_pass *work)
{
    struct set written = {0};
    if (!can_point_at_scratch(work, CACHE_VARIABLE))
        return;
    FOR_EACH_OPEN (denial, work)
        if (takes_writing(denial->kind) && usual_cache_of(work, denial))
            set_add(work->arena, &written, str_from(usual_cache_of(work, denial)));
    FOR_EACH_OPEN (denial, work) {
        const char *cache = usual_cache_of(work, denial);
        if (cache && set_find(&written, str_from(cache)) != SET_ABSENT)
            denial->advice = offer_line(work, "env", "set", CACHE_VARIABLE "={scratch}");
    }
}

void offer_private_places(struct remedy_pass *work)
{
    offer_tmpfs(work, "/tmp");
    offer_tmpfs(work, "/var/tmp");
    offer_own_cache(work);
}
