/* Following the chain through one file of an audit log. */
#ifndef POSTERN_RECORDS_LOG_FILE_H
#define POSTERN_RECORDS_LOG_FILE_H

#include "compiler/tools/records/open_runs.h"
#include "runtime/base/sha256.h"

#include <stdio.h>

/* So many torn lines of a file are remembered. The rest are only counted. */
#define TORN_LINES_KEPT 10

/* Where a chain stands: what its next record must say. */
struct chain_point {
    int64_t seq;
    char prev[SHA256_DIGITS + 1];
    char torn_sha256[SHA256_DIGITS + 1]; /* empty unless torn lines come last */
};

/* What is carried from file to file. Zero but for `arena` is a walk that only checks. */
struct log_walk {
    struct arena *arena;
    const char *wanted_head; /* a digest to look for, or null */
    bool found_head;
    struct open_runs open_runs;
    /* If set, gets each end record; and the open runs keep their start records. */
    void (*visit)(void *context, struct str line, const char *file, size_t line_number);
    void *context;
};

struct log_file {
    const char *name;       /* safe on a terminal */
    int error;              /* an errno value: it could not be read to its end */
    const char *compressor; /* the program that compressed it, or null; it is then not read */
    size_t lines, records;
    int64_t first_moment; /* when its first record was written */
    size_t bad_line;      /* the first, or 0 */
    const char *problem;
    size_t torn_count, torn_lines[TORN_LINES_KEPT];
    bool rotated;                 /* it starts with a rotate record... */
    struct chain_point beginning; /* ...which says this */
    struct chain_point end;
    char head[SHA256_DIGITS + 1]; /* the hash of its last record */
};

/* Reads all of a stream, also past a break in the chain, and fills in all of `file` but `name`. */
void walk_log_file(struct log_walk *walk, FILE *stream, struct log_file *file);

#endif
