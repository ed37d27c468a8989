#include "runtime/base/path_set.h"

#include "runtime/base/hash.h"
#include "runtime/base/path.h"

/* Returns the slot that holds the first `length` bytes of `path`, or the empty one for them. */
static struct path_member *find_slot(const struct path_set *set, uint64_t hash, const char *path,
                                     size_t length)
{
    for (size_t i = hash ^ hash >> 32;; i++) {
        struct path_member *slot = &set->slots[i & (set->capacity - 1)];
        if (!slot->path || (strlen(slot->path) == length && path_within(path, slot->path)))
            return slot;
    }
}

static uint64_t hash_path_byte(uint64_t hash, char byte)
{
    return hash_byte(hash, (char)(path_is_separator(byte) ? '/' : fold_case(byte)));
}

static struct path_member *slot_of(const struct path_set *set, const char *path)
{
    uint64_t hash = HASH_START;
    for (const char *at = path; *at; at++)
        hash = hash_path_byte(hash, *at);
    return find_slot(set, hash, path, strlen(path));
}

static void grow_set(struct path_set *set)
{
    const struct path_member *old = set->slots;
    size_t old_capacity = set->capacity;
    set->capacity = old_capacity ? 4 * old_capacity : 16;
    set->slots = allocate(set->capacity * sizeof *set->slots);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].path)
            *slot_of(set, old[i].path) = old[i];
}

struct path_member *path_set_add(struct path_set *set, const char *path)
{
    if (4 * set->members.count >= 3 * set->capacity)
        grow_set(set);
    struct path_member *slot = slot_of(set, path);
    if (!slot->path) {
        slot->path = path;
        strings_add(&set->members, path);
    }
    return slot;
}

/* All of the path's ancestors are hashed in one pass. */
const struct path_member *next_over(struct path_walk *walk)
{
    const char *path = walk->path;
    size_t root = root_length(path);
    while (walk->set->capacity && path[walk->length]) {
        walk->hash = hash_path_byte(walk->length ? walk->hash : HASH_START, path[walk->length]);
        size_t length = ++walk->length;
        if (length != root && path[length] && !path_is_separator(path[length]))
            continue;
        const struct path_member *slot = find_slot(walk->set, walk->hash, path, length);
        if (slot->path)
            return slot;
    }
    return NULL;
}

const struct path_member *outermost_over(const struct path_set *set, const char *path)
{
    return next_over(&(struct path_walk){.set = set, .path = path});
}

const struct path_member *innermost_over(const struct path_set *set, const char *path)
{
    struct path_walk walk = {.set = set, .path = path};
    const struct path_member *found = NULL;
    for (const struct path_member *member; (member = next_over(&walk));)
        found = member;
    return found;
}

const struct path_member *member_at(const struct path_set *set, const char *path)
{
    const struct path_member *member = innermost_over(set, path);
    return member && path_within(member->path, path) ? member : NULL;
}
