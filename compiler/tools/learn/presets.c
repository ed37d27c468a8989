/* Choosing presets. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/reach.h"

#include <string.h>

/* A preset fits if the run executed its tool or, where it has none, if it saves lines. */
static const struct {
    const char *name, *tools[3];
} presets[] = {
    {"cc", {"*/cc1*", "*/clang*", "*gcc*"}},
    {"git", {"*/git"}},
    {"go", {"*/bin/go"}},
    {"java", {"*/bin/java", "*/bin/javac"}},
    {"node", {"*/node", "*/nodejs"}},
    {"python", {"*/python", "*/python[0-9]*"}},
    {"ruby", {"*/ruby", "*/ruby[0-9]*"}},
    {"rust", {"*/cargo", "*/rustc", "*/rustup"}},
    {"system", {NULL}},
    {"brew", {NULL}},
};

/* The caches of downloads that a preset would replace by empty ones. */
static const struct {
    const char *preset, *variable, *files;
} downloads[] = {
    {"go", "GOMODCACHE", "*/pkg/mod/*"},
    {"java", "MAVEN_OPTS", "*/.m2/*"},
    {"node", "npm_config_cache", "*/_cacache/content-*"},
    {"rust", "CARGO_HOME", "*/registry/src/*"},
};

static bool ran_tool(const struct notes *notes, const char *const tools[3])
{
    for (size_t i = 0; i < 3 && tools[i]; i++)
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
    for (size_t i = 0; i < COUNT_OF(downloads); i++)
        if (strcmp(downloads[i].preset, preset) == 0 &&
            used_any(draft->notes, downloads[i].files, USE(ACTION_READ)))
            ARRAY_PUSH(draft->arena, &draft->cache_variables, str_from(downloads[i].variable));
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

void choose_presets(struct draft *draft)
{
    apply_base(draft, "base");
    if (draft->has_network)
        apply_base(draft, "base-network");
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        const struct policy *preset = NULL;
        if (presets[i].tools[0] && !ran_tool(draft->notes, presets[i].tools))
            continue;
        struct path_map map = preset_map(draft->arena, presets[i].name, draft->program, &preset);
        struct strs left = left_by(draft->arena, &map, draft->read, MAY_READ);
        if (!presets[i].tools[0] && left.count + 2 > draft->read.count)
            continue;
        draft->read = left;
        ARRAY_PUSH(draft->arena, &draft->presets, str_from(presets[i].name));
        keep_downloads(draft, presets[i].name);
        if (strcmp(presets[i].name, "go") == 0) {
            draft->read = outside_build_cache(draft->arena, draft->read);
            draft->written = outside_build_cache(draft->arena, draft->written);
        }
        for (size_t j = 0; j < preset->env.pass.count; j++)
            set_add(draft->arena, &draft->preset_variables, preset->env.pass.items[j].text);
    }
}
