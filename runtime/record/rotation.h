/* Rotating a log. Shared with the compiler. */
#ifndef POSTERN_ROTATION_H
#define POSTERN_ROTATION_H

#include "runtime/record/chain.h"

struct rotation {
    const char *aside;  /* the old file's new path; null if the log was empty, and was left alone */
    struct text record; /* the new file's first line, less its newline */
    char head[SHA256_DIGITS + 1];
};

/* Moves the log at an absolute path aside, and starts a file that is chained to it, while launchers
 * go on appending. Returns null, or why it changed nothing. If it is killed, it leaves at most a
 * hidden draft and a second name of the log, which the next rotation removes.
 *
 * `announce` may be null. It is called once the log is unlocked, before any signal takes effect. */
const char *rotate_log(const char *path, struct rotation *rotation,
                       void (*announce)(const struct rotation *rotation));

/* Returns the lines that tell a user what became of the log of this name. */
const char *describe_rotation(const char *name, const struct rotation *rotation);

#endif
