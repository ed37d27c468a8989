/* Comparing two policies by what they allow. */
#ifndef POSTERN_DIFF_DIFF_H
#define POSTERN_DIFF_DIFF_H

#include "compiler/base/set.h"
#include "compiler/policy/keys.h"

enum change_kind {
    CHANGE_WIDENED, /* or may have been */
    CHANGE_NARROWED,
    CHANGE_NEUTRAL,
    CHANGE_UNSEEN, /* both sides read one file, so a change to it would not show */
    CHANGE_KIND_COUNT
};

struct change {
    enum change_kind kind;
    const char *key;
    const char *text; /* safe on a terminal, and never a value of env.set */
};

struct changes {
    ARRAY_OF(struct change);
};

struct diff_side {
    const struct policy *policy; /* a valid one */
    struct str pin;              /* the program's digest from a lock, or empty */
    struct str target;           /* of a launcher, or empty */
    struct set includes;         /* the real path of each file that it includes */
    bool is_piped; /* a policy that came without its directory, and so without its lock */
};

/* Returns how two sides differ. It looks at no file, so paths count as they are written. */
struct changes diff_sides(struct arena *arena, const struct diff_side *old,
                          const struct diff_side *new);

#endif
