/* From the files that a program needs to the few grants that a person would write. */
#ifndef POSTERN_TRACE_COLLAPSE_H
#define POSTERN_TRACE_COLLAPSE_H

#include "compiler/tools/tracer/host_layout.h"
#include "runtime/base/path_set.h"

/* Returns paths that cover all of `needed`, sorted, none beneath another. A package's files become
 * the package, and most of a directory that directory. Past `most` paths, neighbours are joined
 * too. Nothing is ever joined into a wide directory, so there may still be more. */
struct strs collapse_paths(const struct host_layout *layout, struct strs needed, size_t most);

/* Whether a directory is neither wide nor above the start. */
bool may_join_into(const struct host_layout *layout, const char *directory);

/* Returns the paths that lie beneath none of `grants`. */
struct strs uncovered_paths(struct arena *arena, struct strs paths, struct strs grants);

/* The paths are not copied. */
struct path_set path_set_of(struct strs paths);

#endif
