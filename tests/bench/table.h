/* The results, a table at a time. The plain form is printed as it comes, and judges each row that
 * has a target. The Markdown form holds the measurements alone, each of them once. A figure is NAN
 * if it could not be measured. */
#ifndef POSTERN_BENCH_TABLE_H
#define POSTERN_BENCH_TABLE_H

#include <stdbool.h>
#include <stdio.h>

enum unit { MICROSECONDS, BYTES, COUNT };

/* Says where each form goes; null is nowhere. */
void start_results(FILE *plain_output, FILE *markdown_output);

void start_table(const char *title);

/* A row that is only for comparison. */
void show_beside(const char *what, enum unit unit, double ours, const char *peer, double theirs);

/* A row that is met if `ours` is at most `target` times the peer's figure. */
void compare(const char *what, enum unit unit, double ours, const char *peer, double theirs,
             double target);

/* Two rows of times that count as one: met if the ratio to the peer reaches the goal or, failing
 * that, if `ours` is near the floor. */
void pursue(const char *what, double ours, const char *peer, double theirs, double goal,
            double floor);

/* A row that is met if `ours` is at most `limit`. */
void bound(const char *what, enum unit unit, double ours, double limit);

/* A table may have columns of its own in place of those rows. The first such row names them, and
 * each ends with a null. */
void show_cells(const char *const *cells);

const char *figure(enum unit unit, double value);

void end_table(const char *group, double seconds);

/* Prints how many rows were met, missed and not measured. */
void end_results(void);

#endif
