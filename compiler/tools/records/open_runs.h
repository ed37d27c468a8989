/* The runs of a log that have started and not yet ended. Memory follows their number, not the
 * log's length. Zero is empty. */
#ifndef POSTERN_RECORDS_OPEN_RUNS_H
#define POSTERN_RECORDS_OPEN_RUNS_H

#include "compiler/tools/records/log_record.h"

struct open_run {
    char run[RUN_DIGITS];
    const char *file;
    size_t line_number;
    struct open_run *earlier, *later; /* in the order of their starts */
    struct open_run *same_bucket;
    size_t length;
    char line[]; /* the start record, if it was kept */
};

struct open_runs {
    struct open_run *first, *last;
    size_t count;
    struct open_run **buckets;
    size_t bucket_count;
};

/* Notes a start, with a copy of `line`. Returns false if memory has run out. */
bool open_run(struct open_runs *runs, struct str run, const char *file, size_t line_number,
              struct str line);

/* Notes an end, which need not have had a start. */
void close_run(struct open_runs *runs, struct str run);

void free_open_runs(struct open_runs *runs);

#endif
