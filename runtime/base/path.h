/* Paths as text. */
#ifndef POSTERN_PATH_H
#define POSTERN_PATH_H

#include "runtime/base/os.h"

bool path_is_separator(char byte);
bool path_is_absolute(const char *path);

/* Returns the length of "/", "C:\" or "\\server\share\", or 0 for a relative path. */
size_t root_length(const char *path);

/* Windows: whether a path starts with two separators, as that of a share or a device does. */
bool path_is_remote(const char *path);

/* Windows: whether a path starts with one separator, and so depends on the current drive. */
bool path_lacks_drive(const char *path);

/* Returns the last component. */
const char *path_name(const char *path);

/* Returns an absolute path less its last component; the parent of a root is that root. */
const char *path_parent(const char *path);

/* Returns `path` if it is absolute, else `path` beneath `directory`. */
const char *path_join(const char *directory, const char *path);

/* Whether `path` is `directory` or lies beneath it, by whole components. Both are real paths. */
bool path_within(const char *path, const char *directory);

/* Returns the separator before the first `..` component that follows one, or null. */
const char *find_step_up(const char *path);

/* What becomes of `..`. Taking the step is right only where no link comes before it. */
enum parent_steps { STEPS_KEPT, STEPS_TAKEN };

/* Returns the path less `.` and doubled or final separators; "." if nothing is left. */
const char *path_normal(const char *path, enum parent_steps steps);

/* Returns `prefix` and a random number. */
const char *unique_name(const char *prefix);

/* Returns the N of /dev/fd/N or /proc/self/fd/N, or -1. */
int named_descriptor(const char *path);

/* Returns the real form of an absolute path, or null. */
const char *real_path(const char *path);

/* Returns a byte in the case in which names compare on this platform. */
char fold_case(char byte);

#endif
