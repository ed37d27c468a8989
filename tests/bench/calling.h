/* Runners that call the library. */
#ifndef POSTERN_BENCH_CALLING_H
#define POSTERN_BENCH_CALLING_H

#include "tests/bench/race.h"

/* Runs under a policy that is read now. The arguments are none, or each comes after a space. */
struct runner library_call(const char *path, const char *arguments);

/* Reads the policy anew for each run. */
struct runner first_library_call(const char *path);

#endif
