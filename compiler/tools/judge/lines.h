/* The lines of a policy that decide a question. `why` asks here too. */
#ifndef POSTERN_JUDGE_LINES_H
#define POSTERN_JUDGE_LINES_H

#include "compiler/base/buffer.h"
#include "compiler/policy/policy.h"
#include "runtime/order/host_rule.h"
#include "runtime/plan/grants.h"

/* Returns the line that a grant comes from, or null if the launch has added it. */
const struct value *line_of_grant(const struct policy *policy, const struct grant *grant);

/* Returns the net.host line that admits a name or, if `address` is not null, that address; or null.
 * The port may be ANY_PORT. */
const struct value *line_admitting(const struct policy *policy, const char *name,
                                   const struct ip_address *address, uint16_t port);

/* Returns the pattern that would protect a path even beneath a write grant, or null. A grant of the
 * path itself would override it. */
const struct path_rule *pattern_protecting(const struct path_map *map, const char *path);

/* Returns a pattern for which a path is a parent, whose name has to stay; or null. */
const struct path_rule *pattern_with_parent(const struct path_map *map, const char *path);

/* Returns a line as it was written, and its file and number, its preset or its flag. It is safe on
 * a terminal. */
const char *quote_line(struct arena *arena, const struct value *line);

/* Returns "[section] key = value", spelt so that a policy reads that very value. The section may
 * be empty. */
const char *spell_addition(struct arena *arena, const char *section, const char *key,
                           const char *value);

#endif
