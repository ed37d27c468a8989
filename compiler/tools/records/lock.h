/* POLICY.lock: the digests of all that went into a policy when it was reviewed. */
#ifndef POSTERN_RECORDS_LOCK_H
#define POSTERN_RECORDS_LOCK_H

#include "compiler/lint/load.h"

/* Returns null if a policy that loaded without errors may be built or run for `target`. Otherwise
 * returns one line, safe on a terminal, that names what is out of step with its lock (exit 2).
 * `required` is --locked. Sets `lock_path` to the lock, and `pin` to the digest that the program
 * must have; either is null if there is none. */
const char *check_lock(struct arena *arena, const struct policy_request *request,
                       const struct loaded_policy *loaded, bool required, const char *target,
                       const char **lock_path, const char **pin);

#endif
