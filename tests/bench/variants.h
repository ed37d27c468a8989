/* Timing policies in every way that they can run: as a gate and confined by each route, through a
 * launcher, `postern run` and the library. */
#ifndef POSTERN_BENCH_VARIANTS_H
#define POSTERN_BENCH_VARIANTS_H

#include <stdbool.h>
#include <stddef.h>

struct variant {
    const char *name;
    const char *lines;     /* that the policy has beyond the plainest one */
    const char *arguments; /* each after a space; or null */
    const char *head;      /* its presets and includes; or null */
    bool confines;         /* so that there is no such gate */
    bool is_pinned;
};

/* Shows a row of added times for each. They all take turns, so the rows can be compared. The
 * directories input/ and output/ must exist. */
void time_variants(const struct variant *variants, size_t count, size_t rounds);

#endif
