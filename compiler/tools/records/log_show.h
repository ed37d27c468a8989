#ifndef POSTERN_RECORDS_LOG_SHOW_H
#define POSTERN_RECORDS_LOG_SHOW_H

#include "compiler/tools/records/log_history.h"

/* The outcome of a run that has a start record and no end. */
#define UNFINISHED "unfinished"

/* Which runs to show, and how. */
struct log_query {
    const char *outcome;  /* null for any */
    const char *name;     /* of the policy; null for any */
    int64_t since, until; /* a run must start at or after the one moment, and before the other */
    bool as_json;
};

/* Prints one line for each run, in the order of their ends and then those with none. */
struct log_history show_log(struct arena *arena, char *const *paths, size_t count,
                            const struct log_query *query);

#endif
