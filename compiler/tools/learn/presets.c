/* Choosing presets. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/reach.h"

#include <string.h>

static bool ran_tool(const struct notes *notes, const struct toolchain *toolchain)
{
    for (size_t i = 0; i < notes->uses.count; i++)
        if (notes->uses.items[i] & USE(ACTION_RUN) &&
            is_tool_of(toolchain, notes->files.members.items[i].ptr))
            return true;
    return false;
}

bool may_use_preset(const struct notes *notes, const char *name)
{
    for (size_t i = 0; i < toolchain_count; i++)
        if (strcmp(toolchains[i].preset, name) == 0)
            return !toolchains[i].tools[0] || ran_tool(notes, &toolchains[i]);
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

static bool moves_a_cache(const struct draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->caches.count; i++)
        if (draft->caches.items[i].is_moved &&
            strcmp(draft->caches.items[i].kind->preset, name) == 0)
            return true;
    return false;
}

/* A variable that is passed is one that no preset sets. */
static void keep_caches(struct draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->caches.count; i++) {
        const struct used_cache *cache = &draft->caches.items[i];
        if (!cache->is_moved && strcmp(cache->kind->preset, name) == 0 &&
            (draft->reaches_out || !cache->kind->takes_network))
            ARRAY_PUSH(draft->arena, &draft->cache_variables, str_from(cache->kind->variable));
    }
}

/* A preset fits if the run executed its tool or, where it has none, if it saves lines. */
static void consider_preset(struct draft *draft, const struct toolchain *toolchain)
{
    const char *name = toolchain->preset;
    const struct policy *preset = NULL;
    struct path_map map = preset_map(draft->arena, name, draft->program, &preset);
    struct strs left = left_by(draft->arena, &map, draft->read, MAY_READ);
    if (!toolchain->tools[0] && left.count + 2 > draft->read.count && !moves_a_cache(draft, name))
        return;
    draft->read = left;
    draft->preset_has_tmpfs |= preset->fs.tmpfs.count > 0;
    ARRAY_PUSH(draft->arena, &draft->presets, str_from(name));
    keep_caches(draft, name);
    for (size_t i = 0; i < preset->env.pass.count; i++)
        set_add(draft->arena, &draft->preset_variables, preset->env.pass.items[i].text);
}

void choose_presets(struct draft *draft)
{
    apply_base(draft, "base");
    if (draft->has_network)
        apply_base(draft, "base-network");
    for (size_t i = 0; i < toolchain_count; i++) {
        const char *name = toolchains[i].preset;
        bool comes_with_rust = strcmp(name, "cc") == 0 && may_use_preset(draft->notes, "rust");
        if (may_use_preset(draft->notes, name) && !comes_with_rust)
            consider_preset(draft, &toolchains[i]);
    }
}
