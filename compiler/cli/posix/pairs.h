/* Which launcher `verify` holds to which policy. */
#ifndef POSTERN_CLI_PAIRS_H
#define POSTERN_CLI_PAIRS_H

#include "compiler/cli/command.h"

struct launcher_pair {
    const char *launcher, *policy;
};

struct launcher_pairs {
    ARRAY_OF(struct launcher_pair);
    int status; /* an exit status: whether all had a partner */
};

/* Pairs a launcher, or those in a directory, with the policies of the other operands, by the names
 * that `build` gives. Says what is left over. */
struct launcher_pairs pair_launchers(struct arena *arena, const struct invocation *invocation);

#endif
