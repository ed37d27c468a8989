/* Offering presets, which come before any grant: they hold on other hosts too, and answer the
 * denials that the program has yet to meet. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/toolchains.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

struct candidate {
    const struct toolchain *toolchain;
    const struct policy *preset;
    struct path_map map;
};

struct candidates {
    ARRAY_OF(struct candidate);
};

static bool wanted_tool(const struct inquiry *inquiry, const struct toolchain *toolchain)
{
    for (size_t i = 0; i < inquiry->programs.members.count; i++)
        if (is_tool_of(toolchain, inquiry->programs.members.items[i].ptr))
            return true;
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (needs_file(denial) && (denial->kind == ACTION_RUN || denial->is_probe) &&
            is_tool_of(toolchain, denial->target))
            return true;
    }
    return false;
}

static struct candidates find_candidates(const struct remedy_pass *work, bool has_tools)
{
    const struct inquiry *inquiry = work->inquiry;
    struct candidates found = {0};
    for (const struct toolchain *each = toolchains; each < toolchains + toolchain_count; each++) {
        if ((each->tools[0] != NULL) != has_tools || has_preset(inquiry, each->preset) ||
            (has_tools ? !wanted_tool(inquiry, each) : !inquiry->policy->fs.base.number))
            continue;
        struct candidate candidate = {.toolchain = each};
        candidate.map =
            preset_map(work->arena, each->preset, inquiry->plan->program.path, &candidate.preset);
        ARRAY_PUSH(work->arena, &found, candidate);
    }
    return found;
}

/* A tool that finds no ~/.cache or ~/go starts by making that. In a new root it may even find no
 * home directory. */
static bool leads_to_cache(const struct remedy_pass *work, const struct denial *denial,
                           const struct moved_cache *cache)
{
    if (cache_holding(denial->path) == cache)
        return cache_over(work, denial->path) != NULL;
    const char *home = work->layout->home;
    if (denial->kind == ACTION_CREATE && home && path_within(home, denial->path))
        return cache->directory[0] != '/';
    return (denial->kind == ACTION_CREATE || denial->is_probe) &&
           is_wide(work->layout, file_directory(work->arena, denial->path)) &&
           cache_holding(file_join(work->arena, denial->path, path_name(cache->directory))) ==
               cache;
}

static bool moves_cache(const struct remedy_pass *work, const char *preset,
                        const struct denial *denial)
{
    for (const struct moved_cache *cache = moved_caches; cache < moved_caches + moved_cache_count;
         cache++)
        if (strcmp(cache->preset, preset) == 0 && leads_to_cache(work, denial, cache) &&
            (!cache->takes_network || (work->reaches_out && takes_writing(denial->kind))) &&
            can_point_at_scratch(work, cache->variable))
            return true;
    return false;
}

/* A preset for any program is too much for one file that the user has named. Homebrew's also has
 * directories that every host has. */
static bool suits_any_program(const char *preset, const struct denial *denial)
{
    struct str path = str_from(denial->path);
    return !denial->is_named && (strcmp(preset, "brew") != 0 || str_find(path, "brew/") ||
                                 str_find(path, "/Cellar") || str_find(path, "/local/opt"));
}

static bool answers(const struct remedy_pass *work, const struct candidate *candidate,
                    const struct denial *denial)
{
    bool reads = needs_file(denial) && denial->need != NEED_WRITE;
    bool is_of_file = needs_file(denial) || denial->need == NEED_SOCKET ||
                      (denial->need == NEED_PERMISSION && denial->kind == ACTION_CREATE);
    if (!is_of_file || (!candidate->toolchain->tools[0] &&
                        !suits_any_program(candidate->toolchain->preset, denial)))
        return false;
    return (reads && path_map_ask(&candidate->map, denial->path).access != MAY_NOTHING) ||
           (candidate->preset->fs.tmpfs.count && wants_private(work, denial, "/tmp")) ||
           moves_cache(work, candidate->toolchain->preset, denial);
}

static const struct candidate *best_of(const struct remedy_pass *work, struct candidates candidates)
{
    const struct candidate *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        size_t count = 0;
        FOR_EACH_OPEN (denial, work)
            count += answers(work, &candidates.items[i], denial);
        best = count > most ? &candidates.items[i] : best;
        most = count > most ? count : most;
    }
    return best;
}

static void offer_best(struct remedy_pass *work, struct candidates candidates)
{
    for (const struct candidate *best; (best = best_of(work, candidates));) {
        const char *advice = offer_line(work, "", "preset", best->toolchain->preset);
        FOR_EACH_OPEN (denial, work)
            if (answers(work, best, denial))
                denial->advice = advice;
    }
}

void offer_presets(struct remedy_pass *work)
{
    if (!work->inquiry->policy->confined || !next_open(work, 0))
        return;
    offer_best(work, find_candidates(work, true));
    offer_best(work, find_candidates(work, false));
}
