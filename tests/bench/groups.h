/* The groups of measurements. Each is a file of groups/, and starts in an empty directory. */
#ifndef POSTERN_BENCH_GROUPS_H
#define POSTERN_BENCH_GROUPS_H

#include "tests/bench/race.h"
#include "tests/bench/table.h"

#define GROUPS(X)                                  \
    X(launch, "Launches")                          \
    X(features, "The launch of each feature")      \
    X(scale, "Large policies and calls")           \
    X(arguments, "Large calls, beside timeout")    \
    X(library, "The library")                      \
    X(hook, "The hook")                            \
    X(footprint, "Size and waiting")               \
    X(work, "Installing, building and copying")    \
    X(confined, "Work inside a confined launcher") \
    X(sockets, "The broker's sockets")             \
    X(carve_outs, "The file broker")               \
    X(hosts, "Hosts")                              \
    X(limits, "Limits on the tree")                \
    X(records, "Pins and logs")                    \
    X(build, "Building launchers")                 \
    X(lint, "Linting")                             \
    X(learn, "Learning")                           \
    X(endurance, "A long run of the file broker")

/* Returns the size of an input that takes minutes, which is full only with `make bench FULL=1`. */
long scaled(long full);

#define DECLARE_GROUP(name, title) void measure_##name(void);
GROUPS(DECLARE_GROUP)

#endif
