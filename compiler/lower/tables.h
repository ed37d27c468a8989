/* A policy's lists in the layouts that the runtime reads. */
#ifndef POSTERN_LOWER_TABLES_H
#define POSTERN_LOWER_TABLES_H

#include "compiler/policy/policy.h"

/* A list leaves out the paths that are patterns. */
struct list lower_list(struct arena *arena, const struct values *values);
struct table lower_table(struct arena *arena, const struct values *values);
struct numbers lower_numbers(struct arena *arena, const struct values *values);

/* Returns a variable's name as a platform that ignores case compares it. */
struct str in_upper_case(struct arena *arena, struct str name);

/* Splits variables' names into exact ones and wildcards. `compiled` matches the wildcards in
 * their own case. Returns false if in upper case they need too large an automaton. */
bool lower_names(struct arena *arena, const struct values *values, struct automaton compiled,
                 bool folds_case, struct names *names);

#endif
