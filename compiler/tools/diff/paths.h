/* A policy's paths, compared as text. */
#ifndef POSTERN_DIFF_PATHS_H
#define POSTERN_DIFF_PATHS_H

#include "compiler/tools/diff/comparison.h"

/* Returns a path without `.`, doubled or final slashes. A relative one starts at `base`, or with
 * "." if `base` is null. */
struct str plain_path(struct arena *arena, struct str base, struct str path);

/* Moves to the nearest path that surely contains this plain one; returns false at "/". */
bool leave_path(struct str *path);

/* Returns the plain forms of a list's paths. */
struct set set_of_paths(struct arena *arena, struct str base, const struct values *paths);

/* Whether a plain path is one of these, or surely lies beneath one. */
bool paths_cover(const struct set *paths, struct str path);

/* Whether `path` may well lie beneath `directory` at launch, though they start at different
 * places: `.ssh` or `~/.ssh`, say, and `/home`. */
bool may_lie_beneath(struct str path, struct str directory);

#endif
