/* Where a policy's [fs] lines lead on this host. */
#ifndef POSTERN_TRACE_REACH_H
#define POSTERN_TRACE_REACH_H

#include "compiler/policy/policy.h"
#include "runtime/base/path_map.h"

/* Returns the map of real paths, in which each rule's `line` is the policy's `const struct value
 * *`. `start` is the program's working directory, and `program` its path as found. */
struct path_map policy_map(struct arena *arena, const struct policy *policy, const char *start,
                           const char *program);

/* The same for one preset alone. Stores the preset in `policy`, unless that is null. */
struct path_map preset_map(struct arena *arena, const char *name, const char *program,
                           const struct policy **policy);

/* Whether this host can enforce these policy lines. */
bool host_enforces(struct arena *arena, const char *lines);
bool host_has_namespaces(struct arena *arena);

#endif
