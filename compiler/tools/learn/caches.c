/* The caches that a preset moves into the scratch directory, or leaves read-only. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/fits.h"
#include "compiler/tools/tracer/lookup.h"
#include "runtime/execute/run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A cache that is never needed can be empty while learning too. The run then shows all that it will
 * do under the launcher: the compilers that it starts, the hosts that it asks, the time it takes.
 */
static bool starts_empty(const struct moved_cache *cache)
{
    return !cache->downloads && cache->directory[0] == '*';
}

static const char *place_in_scratch(struct arena *arena, const char *scratch,
                                    const struct moved_cache *cache)
{
    return arena_printf(arena, "%s/%s-cache", scratch, cache->preset);
}

void lend_empty_caches(struct arena *arena, const char *scratch)
{
    for (const struct moved_cache *cache = moved_caches; cache < moved_caches + moved_cache_count;
         cache++)
        if (starts_empty(cache))
            setenv(cache->variable, place_in_scratch(arena, scratch, cache), 1);
}

void remove_lent_caches(struct arena *arena, const char *scratch)
{
    for (size_t i = 0; i < moved_cache_count; i++)
        if (starts_empty(&moved_caches[i]))
            remove_tree(place_in_scratch(arena, scratch, &moved_caches[i]));
}

static const char *directory_of(const struct draft *draft, const struct moved_cache *cache)
{
    struct arena *arena = draft->arena;
    const char *set = getenv(cache->variable), *go_path = getenv("GOPATH");
    if (cache->directory[0] == '/')
        return arena_printf(arena, "/tmp/tmux-%u", getuid());
    if (set && set[0] == '/')
        return resolve_path(arena, set);
    if (go_path && go_path[0] == '/' && strcmp(cache->variable, "GOMODCACHE") == 0)
        return resolve_path(arena,
                            arena_printf(arena, "%.*s/pkg", (int)strcspn(go_path, ":"), go_path));
    return draft->layout.home ? resolve_path(arena, arena_printf(arena, "%s%s", draft->layout.home,
                                                                 cache->directory + 1))
                              : NULL;
}

struct cache_use {
    bool is_used, has_reused, has_fetched, is_pinned;
};

static struct cache_use use_of_cache(const struct notes *notes, const struct moved_cache *cache,
                                     const char *directory)
{
    struct cache_use use = {0};
    for (size_t i = 0; i < notes->uses.count; i++) {
        const char *path = notes->files.members.items[i].ptr;
        unsigned uses = notes->uses.items[i];
        if (!path_within(path, directory))
            continue;
        use.is_used = true;
        use.is_pinned |= fits(cache->belongings, path);
        if (fits(cache->downloads, path)) {
            use.has_fetched |= (uses & USE_MADE) != 0;
            use.has_reused |= (uses & (USE_MADE | USE(ACTION_READ))) == USE(ACTION_READ);
        }
    }
    for (size_t i = 0; i < notes->other_sockets.members.count; i++) {
        struct str path = notes->other_sockets.members.items[i];
        if (path_within(path.ptr, directory) && set_find(&notes->own_sockets, path) == SET_ABSENT)
            use.is_used = use.is_pinned = true;
    }
    return use;
}

/* A run that found all its downloads in the cache has not shown where they come from. npm has, if
 * it used the network at all, since it asks its registry either way. */
static bool can_move(const struct draft *draft, const struct moved_cache *cache,
                     struct cache_use use)
{
    if (use.is_pinned)
        return false;
    if (!draft->reaches_out)
        return !cache->takes_network && !use.has_reused;
    return !use.has_reused || use.has_fetched || !cache->takes_network;
}

void survey_caches(struct draft *draft)
{
    for (const struct moved_cache *cache = moved_caches; cache < moved_caches + moved_cache_count;
         cache++) {
        const char *directory = starts_empty(cache) ? NULL : directory_of(draft, cache);
        if (!directory || !may_use_preset(draft->notes, cache->preset) ||
            path_within(draft->layout.start, directory))
            continue;
        struct cache_use use = use_of_cache(draft->notes, cache, directory);
        if (use.is_used)
            ARRAY_PUSH(draft->arena, &draft->caches,
                       (struct used_cache){cache, directory, can_move(draft, cache, use)});
    }
}

const struct used_cache *cache_with(const struct draft *draft, const char *path)
{
    for (size_t i = 0; i < draft->caches.count; i++)
        if (path_within(path, draft->caches.items[i].directory))
            return &draft->caches.items[i];
    return NULL;
}

static bool leads_to_cache(const struct draft *draft, const char *path)
{
    for (size_t i = 0; i < draft->caches.count; i++)
        if (path_within(draft->caches.items[i].directory, path))
            return true;
    return false;
}

/* Returns the entry of the cache's directory that a path lies in. */
static const char *part_of_cache(struct arena *arena, const struct used_cache *cache,
                                 const char *path)
{
    size_t length = strlen(cache->directory);
    if (path[length])
        length += 1 + strcspn(path + length + 1, "/");
    return str_copy(arena, (struct str){path, length});
}

bool sort_cached_file(struct draft *draft, const char *path, unsigned uses)
{
    const struct used_cache *cache = cache_with(draft, path);
    bool writes = uses & USES_THAT_WRITE;
    if (leads_to_cache(draft, path))
        return uses & USE_MADE || (cache && !(uses & USE(ACTION_LIST) && !cache->is_moved));
    if (!cache)
        return false;
    if (fits(cache->kind->bookkeeping, path))
        return true;
    if (cache->is_moved)
        return writes || fits(cache->kind->downloads, path);
    const char *part = part_of_cache(draft->arena, cache, path);
    if (!is_directory_path(part))
        return false;
    ARRAY_PUSH(draft->arena, writes ? &draft->written : &draft->read, str_from(part));
    return true;
}
