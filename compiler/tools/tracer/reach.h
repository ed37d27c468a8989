/* Where a policy's [fs] lines lead on this host. */
#ifndef POSTERN_TRACE_REACH_H
#define POSTERN_TRACE_REACH_H

#include "compiler/base/set.h"
#include "compiler/policy/policy.h"

/* Real paths, each with the line that names it. */
struct located {
    struct set paths;
    struct {
        ARRAY_OF(const struct value *);
    } lines;
};

struct reach {
    struct located readable; /* by any grant */
    struct located read_only, writable, hidden, tmpfs, sockets;
};

/* `start` is the program's working directory, and `program` its path as found. */
struct reach policy_reach(struct arena *arena, const struct policy *policy, const char *start,
                          const char *program);

/* The same for one preset alone. Stores the preset in `policy`, unless that is null. */
struct reach preset_reach(struct arena *arena, const char *name, const char *program,
                          const struct policy **policy);

/* Returns the line of the deepest path that `path` is or lies beneath, or null. */
const struct value *line_over(const struct located *located, const char *path);

/* Returns the `read_only` line that keeps this path from a write grant, or null. */
const struct value *carve_out_over(const struct reach *reach, const char *path);

/* Whether this host can enforce these policy lines. */
bool host_enforces(struct arena *arena, const char *lines);
bool host_has_namespaces(struct arena *arena);

#endif
