#ifndef POSTERN_LOWER_ADMITTED_H
#define POSTERN_LOWER_ADMITTED_H

#include "compiler/policy/policy.h"

/* Fills the order's `admitted` and `usages`, which end a refusal with the calls that would do. */
void describe_admitted(struct arena *arena, const struct policy *policy, struct order *order);

#endif
