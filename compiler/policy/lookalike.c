#include "compiler/policy/lookalike.h"

#include "compiler/policy/lookalikes/signs.h"
#include "compiler/policy/values.h"

struct lookalike find_lookalike(struct arena *arena, const struct key *key, struct str text)
{
    if (key_takes_paths(key))
        return path_lookalike(key, text);
    if (key->kind == VALUE_PATTERN)
        return pattern_lookalike(arena, text);
    if (key->kind == VALUE_VARIABLE || key->kind == VALUE_VARIABLES)
        return name_lookalike(text);
    return key->kind == VALUE_ASSIGNMENT ? assignment_lookalike(text) : (struct lookalike){0};
}

bool key_fails_open(const struct key *key)
{
    return !key->fails_closed &&
           (key_takes_paths(key) || key->kind == VALUE_PATTERN || key->kind == VALUE_VARIABLE ||
            key->kind == VALUE_VARIABLES || key->kind == VALUE_ASSIGNMENT);
}

bool must_be_exact(struct arena *arena, const struct key *key, struct str text)
{
    if (key->takes_wildcards && is_glob(granted_path(text)))
        return true;
    return key_fails_open(key) && find_lookalike(arena, key, text).likeness;
}
