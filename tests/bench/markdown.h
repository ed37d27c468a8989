/* The Markdown form of the results. */
#ifndef POSTERN_BENCH_MARKDOWN_H
#define POSTERN_BENCH_MARKDOWN_H

#include <stdio.h>

/* The peer is empty if there is none. */
struct measurement {
    const char *what, *ours, *peer, *theirs, *ratio;
};

/* Keeps a measurement for the next table, unless it has been kept already. */
void keep_measurement(struct measurement measurement);

/* Writes those that were kept, with all the peers of each together, and forgets them. */
void write_measurements(FILE *out);

/* Writes a row of cells that ends with a null. */
void write_cells(FILE *out, const char *const *cells);

/* The same for the row that names the columns. */
void write_column_names(FILE *out, const char *const *names);

#endif
