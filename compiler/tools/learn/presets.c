/* Choosing presets. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/tracer/toolchains.h"

#include <string.h>

static bool ran_tool(const struct notes *notes, const char *const tools[MOST_TOOLS])
{
    for (size_t i = 0; i < MOST_TOOLS && tools[i]; i++)
        if (used_any(notes, tools[i], USE(ACTION_RUN)))
            return true;
    return false;
}

/* Returns the paths to which a preset does not give this access. */
static struct strs left_by(struct arena *arena, const struct path_map *preset, struct strs paths,
                           enum path_access access)
{
    struct strs left = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (path_map_ask(preset, paths.items[i].ptr).access < access)
            ARRAY_PUSH(arena, &left, paths.items[i]);
    return left;
}

static void apply_base(struct draft *draft, const char *name)
{
    struct path_map map = preset_map(draft->arena, name, NULL, NULL);
    draft->read = left_by(draft->arena, &map, draft->read, MAY_READ);
    draft->written = left_by(draft->arena, &map, draft->written, MAY_WRITE);
}

/* The run may have needed what was in a cache, so its policy leaves that cache where it was. */
static void keep_downloads(struct draft *draft, const char *preset)
{
    for (size_t i = 0; i < moved_cache_count; i++)
        if (strcmp(moved_caches[i].preset, preset) == 0 && moved_caches[i].downloads &&
            used_any(draft->notes, moved_caches[i].downloads, USE(ACTION_READ)))
            ARRAY_PUSH(draft->arena, &draft->cache_variables, str_from(moved_caches[i].variable));
}

/* Go can do without what is in its build cache, and its preset gives it another. */
static struct strs outside_build_cache(struct arena *arena, struct strs paths)
{
    struct strs left = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (!str_find(paths.items[i], "/.cache/go-build"))
            ARRAY_PUSH(arena, &left, paths.items[i]);
    return left;
}

/* A preset fits if the run executed its tool or, where it has none, if it saves lines. */
void choose_presets(struct draft *draft)
{
    apply_base(draft, "base");
    if (draft->has_network)
        apply_base(draft, "base-network");
    for (size_t i = 0; i < toolchain_count; i++) {
        const struct policy *preset = NULL;
        if (toolchains[i].tools[0] && !ran_tool(draft->notes, toolchains[i].tools))
            continue;
        struct path_map map =
            preset_map(draft->arena, toolchains[i].preset, draft->program, &preset);
        struct strs left = left_by(draft->arena, &map, draft->read, MAY_READ);
        if (!toolchains[i].tools[0] && left.count + 2 > draft->read.count)
            continue;
        draft->read = left;
        ARRAY_PUSH(draft->arena, &draft->presets, str_from(toolchains[i].preset));
        keep_downloads(draft, toolchains[i].preset);
        if (strcmp(toolchains[i].preset, "go") == 0) {
            draft->read = outside_build_cache(draft->arena, draft->read);
            draft->written = outside_build_cache(draft->arena, draft->written);
        }
        for (size_t j = 0; j < preset->env.pass.count; j++)
            set_add(draft->arena, &draft->preset_variables, preset->env.pass.items[j].text);
    }
}
