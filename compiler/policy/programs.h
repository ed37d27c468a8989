/* The programs that a policy can run. */
#ifndef POSTERN_POLICY_PROGRAMS_H
#define POSTERN_POLICY_PROGRAMS_H

#include "compiler/policy/policy.h"

/* Returns exec.program once for each entry of exec.choice, with that put in and at its place; or by
 * itself. */
struct values policy_programs(struct arena *arena, const struct policy *policy);

/* Whether a text can be an entry of exec.choice. */
bool is_choice_name(struct str name);

#endif
