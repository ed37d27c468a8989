/* Timing commands side by side. */
#ifndef POSTERN_BENCH_RACE_H
#define POSTERN_BENCH_RACE_H

#include "tests/bench/workspace.h"
#include "tests/support/imitation.h"

#include <sys/types.h>

struct runner {
    const char *line;   /* a program on PATH and its arguments, split at spaces; null sits out */
    const char *before; /* a shell line that runs, untimed, before each run; or null */
    const char *after;  /* the same, after each run; the run has failed if this does */
    char **environment; /* null for that of the workspace */
    int status;         /* that it must exit with */

    /* If set, this stands in for starting the line, and returns whether that succeeded. */
    bool (*perform)(char **words, const void *context);
    const void *context;

    double time; /* the median wall time in microseconds; NAN if a run failed */
};

/* Runs each once to warm up and then `rounds` times, each round in a new random order. Their output
 * is discarded. One that fails is reported and left out. */
void race(struct runner *runners, size_t count, size_t rounds);
#define RACE(runners, rounds) race(runners, sizeof(runners) / sizeof *(runners), rounds)

/* The same with all of them on an imitated host, whose set-up is not timed. */
void race_on(enum host host, struct runner *runners, size_t count, size_t rounds);
#define RACE_ON(host, runners, rounds) \
    race_on(host, runners, sizeof(runners) / sizeof *(runners), rounds)

/* The same in a network namespace that has nothing in it. Without one, none of them runs. */
void race_offline(struct runner *runners, size_t count, size_t rounds);

/* Starts a line with its output discarded; returns its process, or -1. */
pid_t start_line(const char *line);

/* Returns a launcher's children, the guardian first, and then a zero. */
const pid_t *children_of(pid_t launcher);

/* Returns the number after a label in /proc/PID/status, or NAN. */
double process_figure(pid_t process, const char *label);

/* The same, added up over a launcher and its children: the guardian and the witness. */
double family_figure(pid_t launcher, const char *label);

/* Runs a line, and returns the most bytes that it had resident, or NAN. */
double peak_memory(const char *line);

#endif
