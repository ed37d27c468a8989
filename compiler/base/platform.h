/* What the compiler needs beyond ISO C. files.c and the folders posix/ and windows/ implement it.
 * Paths are UTF-8. A function that returns an int returns 0 or an errno value. */
#ifndef POSTERN_BASE_PLATFORM_H
#define POSTERN_BASE_PLATFORM_H

#include "compiler/base/str.h"
#include "runtime/base/path.h"

#include <stdio.h>

enum file_kind { FILE_OTHER, FILE_REGULAR, FILE_DIRECTORY, FILE_LINK };

struct file_facts {
    enum file_kind kind;
    uint64_t size;
    uint64_t device, inode; /* together they identify the file */
};

struct directory_entry {
    const char *name;
    enum file_kind kind; /* of the entry itself: a link is FILE_LINK */
};

struct directory_entries {
    ARRAY_OF(struct directory_entry);
};

/* Reads a whole file, pipe or device; `content` is followed by a NUL. Past `limit` bytes it gives
 * EFBIG, with the file's start in `content`; for a directory, EISDIR. A null `path` is standard
 * input. */
int read_file(struct arena *arena, const char *path, size_t limit, struct str *content);

/* Opens a file as fopen does with "rb". */
FILE *open_for_reading(const char *path);

/* Replaces a file whole or not at all, through a temporary file beside it. A link is written
 * through, and a device or pipe is written in place. `mode` is reduced by the umask. */
int write_file(struct arena *arena, const char *path, struct str content, unsigned mode);

/* Describes what `path` leads to, following links. */
int file_facts(const char *path, struct file_facts *facts);

/* Whether there is nothing at this path, not even a dangling link. A path that cannot be examined
 * is not missing. */
bool is_missing_file(const char *path);

/* Whether the file has an execute bit or, on Windows, the extension of a program. */
bool is_marked_executable(const char *path);

/* Whether both paths lead to one existing file. */
bool same_file(const char *left, const char *right);

/* Returns the absolute path with links resolved, or null with errno set. */
const char *resolve_path(struct arena *arena, const char *path);

/* The same for a file that need not exist yet, in a directory that does. */
const char *resolve_output(struct arena *arena, const char *path);

/* Appends a directory's entries, in no order and without `.` and `..`. */
int list_directory(struct arena *arena, const char *path, struct directory_entries *entries);

/* Makes a directory and its missing parents. */
int make_directories(struct arena *arena, const char *path, unsigned mode);

/* Returns the first executable file of this name in the absolute entries of $PATH, or null. */
const char *find_on_path(struct arena *arena, const char *name);

/* Returns the path by which this program was started, or null where nothing is confined. */
const char *own_executable(struct arena *arena);

bool is_terminal(FILE *stream);

/* Flushes the standard streams and leaves a terminal as it was found, for a program to take over.
 */
void hand_over_streams(void);

#endif
