/* Reading a stream line by line, in memory that depends only on its longest line. */
#ifndef POSTERN_RECORDS_LINE_READER_H
#define POSTERN_RECORDS_LINE_READER_H

#include "compiler/base/str.h"

#include <stdio.h>

#define LINE_LIMIT ((size_t)512 * 1024 * 1024)

/* Start one with `{.stream = stream}`. */
struct line_reader {
    FILE *stream;
    char *bytes;
    size_t start, end, capacity;
    bool had_newline; /* the line last given */
    int error;        /* an errno value; EFBIG for a line past LINE_LIMIT */
};

/* Gives the next line less its newline, valid until the next call; false at the end or an error. */
bool next_line(struct line_reader *reader, struct str *line);

/* Frees the reader's memory, and leaves its stream open. */
void end_lines(struct line_reader *reader);

#endif
