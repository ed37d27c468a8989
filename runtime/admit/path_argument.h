/* Arguments that are paths: args.under, {path}, {read} and {write}. */
#ifndef POSTERN_PATH_ARGUMENT_H
#define POSTERN_PATH_ARGUMENT_H

#include "runtime/launch.h"

/* Whether the caller's argument at `index` fits a path word. With `keep` it then takes effect: a
 * {read} or {write} joins launch->requested, and a path that takes a detour through directories
 * which the policy does not name is replaced by its real form. */
bool path_fits(struct launch *launch, const struct word *word, size_t index, bool keep);

#endif
