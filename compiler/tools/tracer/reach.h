/* Where a policy's [fs] lines lead on this host, as the plan of a launch has it. */
#ifndef POSTERN_TRACE_REACH_H
#define POSTERN_TRACE_REACH_H

#include "compiler/policy/policy.h"
#include "runtime/plan/plan.h"

/* Returns the plan's path map, in which each rule's `line` is the policy's value; or null, for what
 * is granted without a line. */
struct path_map policy_map(struct arena *arena, const struct policy *policy,
                           const struct plan *plan);

/* The same for one preset alone, and the program at this path, which may be null. Stores the preset
 * in `policy`, unless that is null. */
struct path_map preset_map(struct arena *arena, const char *name, const char *program,
                           const struct policy **policy);

/* Returns the plan that preview_plan makes of a policy's text, which need not name a program. */
const struct plan *preview_text(struct arena *arena, const char *text, const char *program);

#endif
