/* The table of results, printed a row at a time. A figure is NAN if it could not be measured. */
#ifndef POSTERN_BENCH_TABLE_H
#define POSTERN_BENCH_TABLE_H

#include <stdbool.h>

/* A time is near its floor up to this ratio. */
#define NEAR_FLOOR 1.2

enum unit { MICROSECONDS, BYTES, COUNT };

void start_table(bool as_markdown);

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

/* Prints how many rows were met, missed and not measured. */
void end_table(void);

#endif
