#include "compiler/tools/records/lock.h"

#include "compiler/tools/records/hash_text.h"
#include "compiler/tools/records/lock_file.h"

#include <string.h>

/* Whether `text`, saved with LF or with CRLF and with no byte-order mark, has this digest. */
static bool was_only_resaved(struct arena *arena, struct str text, const char *sha256)
{
    struct buffer with_lf = {.arena = arena}, with_crlf = {.arena = arena};
    str_take_prefix(&text, "\xef\xbb\xbf");
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\r')
            continue;
        if (text.ptr[i] == '\n')
            buffer_byte(&with_crlf, '\r');
        buffer_byte(&with_crlf, text.ptr[i]);
        buffer_byte(&with_lf, text.ptr[i]);
    }
    return strcmp(hash_of(arena, buffer_text(&with_lf)), sha256) == 0 ||
           strcmp(hash_of(arena, buffer_text(&with_crlf)), sha256) == 0;
}

/* Each of these returns the first difference as a clause, or null. */

static const char *compare_source(struct arena *arena, const char *kind,
                                  const struct locked_source *now, const char *locked_sha256)
{
    if (strcmp(now->sha256, locked_sha256) == 0)
        return NULL;
    const char *how = "";
    if (now->source->kind == SOURCE_PRESET)
        how = " with the version of Postern";
    else if (was_only_resaved(arena, now->source->text, locked_sha256))
        how = ", though only in its line ends or byte-order mark";
    return arena_printf(arena, "the %s '%s' has changed%s", kind, now->source->name, how);
}

static const char *compare_sources(struct arena *arena, const char *kind,
                                   const struct locked_sources *now,
                                   const struct locked_sources *locked)
{
    for (size_t i = 0; i < now->count || i < locked->count; i++) {
        int order = i == now->count      ? 1
                    : i == locked->count ? -1
                                         : str_compare(now->items[i].name, locked->items[i].name);
        if (order < 0)
            return arena_printf(arena, "the %s '%s' is not in the lock", kind,
                                now->items[i].source->name);
        if (order > 0)
            return arena_printf(arena, "the %s '%.*s' is no longer used", kind,
                                STR_ARG(locked->items[i].name));
        const char *change = compare_source(arena, kind, &now->items[i], locked->items[i].sha256);
        if (change)
            return change;
    }
    return NULL;
}

static const char *compare_locks(struct arena *arena, const struct lock *now,
                                 const struct lock *locked)
{
    const char *change = compare_source(arena, "policy", &now->policy, locked->policy.sha256);
    if (!change)
        change = compare_sources(arena, "include", &now->includes, &locked->includes);
    return change ? change : compare_sources(arena, "preset", &now->presets, &locked->presets);
}

/* Flags can add and drop sources, and a lock is of the policy without them. */
static const char *compare_policy(struct arena *arena, const struct policy_request *request,
                                  const struct loaded_policy *loaded, const struct lock *locked)
{
    if (request->overlays.count > 0) {
        struct policy_request bare = {.path = request->path,
                                      .text = loaded->sources.items[0]->text,
                                      .is_fragment = true,
                                      .errors_only = true};
        loaded = load_policy(arena, &bare);
    }
    struct lock now = lock_of(arena, &loaded->sources);
    return compare_locks(arena, &now, locked);
}

static const char *find_objection(struct arena *arena, const struct policy_request *request,
                                  const struct loaded_policy *loaded, const char *target,
                                  const char *path, struct lock *lock)
{
    const char *cause = lock_read(arena, view_of(request), path, lock);
    if (cause)
        return arena_printf(arena, "cannot use the lock '%s': %s", path, cause);
    if (!lock->policy.sha256)
        return NULL;
    if ((cause = compare_policy(arena, request, loaded, lock)))
        return arena_printf(arena,
                            "'%s' is out of date: %s; review that, then run `postern lock %s`",
                            path, cause, request->path);
    if (lock->pin.sha256 && strcmp(lock->pin.target, target) != 0)
        return arena_printf(arena,
                            "'%s' pins the program for %s, not for %s; for several targets, "
                            "list each digest in exec.sha256 instead",
                            path, lock->pin.target, target);
    return NULL;
}

const char *check_lock(struct arena *arena, const struct policy_request *request,
                       const struct loaded_policy *loaded, bool required, const char *target,
                       const char **lock_path, const char **pin)
{
    *lock_path = *pin = NULL;
    if (required && request->overlays.count > 0)
        return "--locked refuses flags that change the policy; put the change in the policy";
    if (!request->path || request->is_canonical || strcmp(request->path, "-") == 0)
        return required ? "--locked needs a policy file with its lock beside it" : NULL;
    struct lock lock;
    const char *path = lock_beside(arena, request->path);
    const char *objection = find_objection(arena, request, loaded, target, path, &lock);
    if (!objection && required && !lock.policy.sha256)
        objection = arena_printf(arena, "--locked needs '%s'; write it with `postern lock %s`",
                                 path, request->path);
    if (objection)
        return terminal_safe(arena, str_from(objection));
    *lock_path = lock.policy.sha256 ? path : NULL;
    *pin = lock.pin.sha256;
    return NULL;
}
