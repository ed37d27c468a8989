/* What it costs to go without guarantees. */
#ifndef POSTERN_POLICY_LOSSES_H
#define POSTERN_POLICY_LOSSES_H

#include "compiler/base/buffer.h"

/* Returns what is lost with a mask of enum guarantee, in words that can follow "then ". */
const char *describe_losses(struct arena *arena, uint32_t guarantees);

#endif
