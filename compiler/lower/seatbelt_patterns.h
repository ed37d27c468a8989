/* The patterns of [fs] as regular expressions that Seatbelt reads. */
#ifndef POSTERN_LOWER_SEATBELT_PATTERNS_H
#define POSTERN_LOWER_SEATBELT_PATTERNS_H

#include "compiler/base/arena.h"
#include "runtime/order/order.h"

/* Returns the patterns with `regexes` and `floats` filled in. */
struct path_patterns with_regexes(struct arena *arena, struct path_patterns patterns);

#endif
