#ifndef POSTERN_RECORDS_LOG_ROTATE_H
#define POSTERN_RECORDS_LOG_ROTATE_H

#include "compiler/base/arena.h"

struct rotation {
    const char *aside; /* the old file's new path; null if the log was empty, and was left alone */
    const char *head;  /* of the new file */
};

/* Moves the log at a real path aside, and starts a file that is chained to it, while launchers go
 * on appending. Returns null, or why it changed nothing. If it is killed, it leaves at most a
 * hidden draft and a second name of the log, which the next rotation removes. */
const char *rotate_log(struct arena *arena, const char *path, struct rotation *rotation);

#endif
