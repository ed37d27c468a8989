/* From a policy to an order. */
#ifndef POSTERN_LOWER_LOWER_H
#define POSTERN_LOWER_LOWER_H

#include "compiler/lower/target.h"

/* Fills `order` from a valid policy, all but `canonical`, `info` and `locked_sha256`. Returns null,
 * or one line, safe on a terminal, that says what the target cannot enforce and the cure. */
const char *lower_policy(struct arena *arena, const struct policy *policy,
                         const struct target *target, struct order *order);

/* Whether the order sets RES_OPTIONS, although the policy need not. */
bool resolves_over_tcp(const struct policy *policy);

/* Makes the order demand this digest of its program, as a pinned lock does. */
void pin_order(struct order *order, const char *sha256);

#endif
