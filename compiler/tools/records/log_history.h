/* An audit log as a whole: the files that rotation has made of it, in any order. */
#ifndef POSTERN_RECORDS_LOG_HISTORY_H
#define POSTERN_RECORDS_LOG_HISTORY_H

#include "compiler/tools/records/log_file.h"

/* Sorts the oldest file first, by its first record. */
struct log_rank {
    int64_t chain_moment; /* when its chain began; there are several if the log was restarted */
    int64_t seq, moment;
    bool is_end;
};

struct log_part {
    const char *path;
    const char *other_name; /* a second path that was given for the same file, or null */
    struct log_rank rank;
    struct log_file file;
    bool has_earlier, has_later; /* another part is chained to this one */
};

struct log_history {
    struct log_part *parts; /* the oldest first */
    size_t count;
    bool unreadable, broken;
};

/* Walks the files, of which "-" is standard input, and checks that each rotated one but the oldest
 * goes on from another. A file with two names counts once. Prints each file's first problem on
 * standard error. */
struct log_history walk_log(struct log_walk *walk, char *const *paths, size_t count);

#endif
