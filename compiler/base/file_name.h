/* Names of files as the user gave them, which may be relative. Unlike path_parent and path_join,
 * these allocate from an arena, and keep the spelling: a lock records it. */
#ifndef POSTERN_BASE_FILE_NAME_H
#define POSTERN_BASE_FILE_NAME_H

#include "compiler/base/arena.h"
#include "runtime/base/path.h"

/* Returns the path less its last component: "." if it has only one, "/" for "/" and "/a". */
const char *file_directory(struct arena *arena, const char *path);

/* Returns `path` if it is absolute or `directory` is ".", else `path` beneath `directory`. */
const char *file_join(struct arena *arena, const char *directory, const char *path);

#endif
