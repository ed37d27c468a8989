/* Values that look as if another language would read them. A policy has no quoting, lists or
 * expansion, so `-.env, -.key` is one odd path, and hides nothing. */
#ifndef POSTERN_POLICY_LOOKALIKE_H
#define POSTERN_POLICY_LOOKALIKE_H

#include "compiler/policy/keys.h"

enum likeness {
    LIKE_NOTHING,
    LIKE_COMMENT,
    LIKE_LIST,
    LIKE_QUOTATION,
    LIKE_WILDCARD,
    LIKE_BRACES,
    LIKE_VARIABLE,
    LIKE_HOME,     /* a `~` that is not expanded */
    LIKE_OPTIONAL, /* a leading `-`, in a key that has no optional paths */
    LIKE_KEYWORD   /* a word such as `off` or `stdout`, in a key that takes it for a file's name */
};

struct lookalike {
    enum likeness likeness;
    struct str part; /* the slice of the value that gives this impression */
};

/* Returns what a valid value of the key looks like. `text` must be followed by a NUL. Only paths,
 * single patterns, variables' names and assignments look like anything. */
struct lookalike find_lookalike(struct arena *arena, const struct key *key, struct str text);

/* Whether a mistyped value of the key could leave something open, and nothing else would tell. */
bool key_fails_open(const struct key *key);

/* Whether the value is an error or a pattern unless it is written with `%=`. */
bool must_be_exact(struct arena *arena, const struct key *key, struct str text);

#endif
