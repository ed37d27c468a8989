/* What files.c needs beyond os.h. The folders posix/ and windows/ implement it. A negative result
 * is an error, as in os.h. */
#ifndef POSTERN_BASE_NATIVE_FILES_H
#define POSTERN_BASE_NATIVE_FILES_H

#include "compiler/base/platform.h"
#include "runtime/base/os.h"

/* Returns 0 for a result that is no error, else the nearest errno value. */
int errno_for(int64_t result);

/* Reads on from a file, pipe or terminal; returns the number of bytes, or 0 at the end. */
int64_t read_some(os_handle file, void *bytes, size_t length);

/* What os.h creates is private. These two give the access that any other tool's output gets: `mode`
 * less the umask or, on Windows, the directory's access list. The path must be free. */
os_handle create_ordinary_file(const char *path, unsigned mode);
int64_t create_ordinary_directory(const char *path, unsigned mode);

/* files.c gives these two in return. */

/* Finds the kind of an entry, not following a link; one that has gone since is FILE_OTHER. Returns
 * 0 or an errno value. */
int entry_kind(os_handle directory, const char *name, enum file_kind *kind);

/* Returns the errno value for a path that os_open could not open for reading. */
int open_error(const char *path, os_handle failure);

#endif
