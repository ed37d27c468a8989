/* An audit log as a whole: the files that rotation has made of it, in any order. */
#ifndef POSTERN_RECORDS_LOG_HISTORY_H
#define POSTERN_RECORDS_LOG_HISTORY_H

#include "compiler/tools/records/log_file.h"

struct log_part {
    const char *path;
    const char *rank; /* sorts the oldest first */
    struct log_file file;
    bool has_earlier, has_later; /* another part is chained to this one */
};

struct log_history {
    struct log_part *parts; /* the oldest first */
    size_t count;
    bool unreadable, broken;
};

/* Walks the files, of which "-" is standard input, and checks that each rotated one but the oldest
 * goes on from another. Prints each file's first problem on standard error. */
struct log_history walk_log(struct log_walk *walk, char *const *paths, size_t count);

#endif
