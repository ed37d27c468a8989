/* What two pseudo paths may be to each other at launch. What they surely are, path_within says. */
#ifndef POSTERN_DIFF_PATHS_H
#define POSTERN_DIFF_PATHS_H

#include "compiler/policy/written_paths.h"
#include "compiler/syntax/glob.h"
#include "compiler/tools/diff/comparison.h"

/* Returns a pseudo path as one word that is safe on a terminal. */
const char *shown_path(struct arena *arena, const char *path);

/* Whether on some host `path` is `lower` or lies above it, although no link is on the way: `.` may
 * cover `/srv/a`, and `a` may too, but `b` may not. Letter case is ignored, as some hosts do. */
bool may_cover(const char *path, const char *lower);

/* The same, but `path` must also be `upper` or lie beneath it. `upper` surely covers `lower`. */
bool may_lie_between(const char *path, const char *upper, const char *lower);

/* Adds the directories beneath which a path word of a form or an option admits an argument. */
void add_word_directories(struct arena *arena, const struct policy *policy, const struct word *word,
                          struct path_set *directories);

/* Returns a pattern's names beneath a directory, as a pattern for whole pseudo paths less their
 * first slash. */
struct glob glob_beneath(struct arena *arena, const char *directory, const struct glob *glob);

#endif
