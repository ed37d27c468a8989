/* Sets of normal, absolute paths that say quickly which members a path lies beneath. */
#ifndef POSTERN_PATH_SET_H
#define POSTERN_PATH_SET_H

#include "runtime/base/text.h"

struct path_member {
    const char *path;
    void *value; /* the set's user's; null at first */
};

/* Zero is empty. */
struct path_set {
    struct path_member *slots;
    size_t capacity;
    struct strings members; /* in the order in which they were added */
};

/* Adds a path, without copying it, unless it is a member already. The result is valid until the
 * next addition. */
struct path_member *path_set_add(struct path_set *set, const char *path);

/* Goes through the members that `path` is or lies beneath. Start with the rest zero. */
struct path_walk {
    const struct path_set *set;
    const char *path;
    size_t length;
    uint64_t hash;
};

/* Returns the next such member, the outermost first; or null. */
const struct path_member *next_over(struct path_walk *walk);

/* Return the shortest and the longest such member, or null. */
const struct path_member *outermost_over(const struct path_set *set, const char *path);
const struct path_member *innermost_over(const struct path_set *set, const char *path);

/* Returns the member that is this very path, or null. */
const struct path_member *member_at(const struct path_set *set, const char *path);

#endif
