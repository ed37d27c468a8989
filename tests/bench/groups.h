/* The groups of measurements. Each is a file of groups/, and starts in an empty directory. */
#ifndef POSTERN_BENCH_GROUPS_H
#define POSTERN_BENCH_GROUPS_H

#include "tests/bench/race.h"
#include "tests/bench/table.h"

#define GROUPS(X)                                                  \
    X(launch)     /* the time that a launcher adds */              \
    X(library)    /* and a call of the library */                  \
    X(footprint)  /* its size, memory, wake-ups and punctuality */ \
    X(arguments)  /* large calls */                                \
    X(confined)   /* real work in the sandbox */                   \
    X(sockets)    /* throughput, where the broker owns them */     \
    X(carve_outs) /* the file broker */                            \
    X(hosts)      /* the relay */                                  \
    X(limits)     /* on the whole tree */                          \
    X(records)    /* pins and the log */                           \
    X(hook)       /* one event of a coding agent */                \
    X(build)                                                       \
    X(lint)                                                        \
    X(learn)

/* Whether the rows that take minutes have their full size. */
extern bool is_full_size;

#define DECLARE_GROUP(name) void measure_##name(void);
GROUPS(DECLARE_GROUP)

#endif
