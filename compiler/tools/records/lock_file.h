/* The content of a lock, and its stored form. */
#ifndef POSTERN_RECORDS_LOCK_FILE_H
#define POSTERN_RECORDS_LOCK_FILE_H

#include "compiler/base/buffer.h"
#include "compiler/base/file_view.h"
#include "compiler/syntax/source.h"

#define LOCK_VERSION 1

struct locked_source {
    struct str name;
    const char *sha256;
    const struct source *source; /* null in a lock that was read */
};

/* Sorted by name. */
struct locked_sources {
    ARRAY_OF(struct locked_source);
};

/* The program, if `sha256` is not null. */
struct lock_pin {
    const char *name;   /* exec.program */
    const char *sha256; /* as an order's `locked_sha256`, so with exec.choice one for each */
    const char *target;
};

struct lock {
    struct locked_source policy;
    struct locked_sources includes, presets;
    struct lock_pin pin;
};

/* Returns the path of a policy's lock. */
const char *lock_beside(struct arena *arena, const char *policy_path);

/* Returns the lock of these sources, none of which came from a flag. It has no pin. */
struct lock lock_of(struct arena *arena, const struct sources *sources);

/* Adds the digest of one choice to a pin's `sha256`, or, for an empty choice, its only one. */
void append_to_pin(struct buffer *pin, struct str choice, const char *digest);

/* Returns a lock as sorted JSON, one member to a line. */
struct str lock_text(struct arena *arena, const struct lock *lock);

/* Reads the stored form; returns null, or what is wrong with it. */
const char *lock_parse(struct arena *arena, struct str text, struct lock *lock);

/* Reads a file in the same way. If there is none, returns null and leaves `lock` zero. */
const char *lock_read(struct arena *arena, const struct file_view *view, const char *path,
                      struct lock *lock);

#endif
