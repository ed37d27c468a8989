/* From a name that a program used to the file that a grant must cover. Paths are absolute. */
#ifndef POSTERN_TRACE_LOOKUP_H
#define POSTERN_TRACE_LOOKUP_H

#include "compiler/base/str.h"
#include "runtime/base/path.h"

/* Returns what a link holds, or null. */
const char *link_target(struct arena *arena, const char *path);

/* Returns the real path of a file that exists and has a name, or null. Any process's directory in
 * /proc becomes /proc/self. A path that may not be searched comes back as it is. */
const char *real_file(struct arena *arena, const char *path, bool follow, bool *is_directory);

/* Returns a path with the links in its directory resolved, or null if that is missing. */
const char *real_entry(struct arena *arena, const char *path);

bool is_directory_path(const char *path);

/* Whether there is anything at this path, even a dangling link. */
bool path_exists(const char *path);

#endif
