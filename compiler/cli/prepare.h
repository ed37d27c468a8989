/* From a command line to an order: what build, emit, run, check, verify and why share. */
#ifndef POSTERN_CLI_PREPARE_H
#define POSTERN_CLI_PREPARE_H

#include "compiler/cli/command.h"
#include "compiler/lint/load.h"
#include "compiler/tools/judge/judge.h"
#include "runtime/launch.h"

struct prepared {
    struct loaded_policy *loaded;
    const char *lock_path; /* null if there is no lock */
    struct order order;
};

/* Returns the environment of this process, for a `struct call`. */
char **own_variables(void);

/* Returns the request for this policy, which may be null, with the shared flags on top. */
struct policy_request request_from(struct arena *arena, const struct invocation *invocation,
                                   const char *path);

/* Returns the target that --target names, or the host's; any other is a usage error. */
const struct target *chosen_target(const struct invocation *invocation);

/* Loads and lints a policy, checks its lock and lowers it, printing each problem. Honours --strict
 * and --locked. Returns an exit status; `loaded` is set in any case. */
int prepare_order(struct arena *arena, const struct invocation *invocation,
                  const struct policy_request *request, const struct target *target,
                  struct prepared *prepared);

/* The same for `--policy P -- ARG...` on this host, with the exit statuses of `run`. Also fills
 * `call` for launch_program. */
int prepare_launch(struct arena *arena, const struct invocation *invocation,
                   struct prepared *prepared, struct call *call);

/* The same, and begins judging that launch. For a rehearsal the target must be host_target(), and
 * otherwise judging_target() is quicker. Cordon JSON with no command is judged for a shell. */
int prepare_judge(struct arena *arena, const struct invocation *invocation,
                  const struct target *target, struct prepared *prepared, struct judge *judge);

/* All of that but the beginning to judge. `omission` may be null. */
int prepare_question(struct arena *arena, const struct invocation *invocation,
                     const struct target *target, struct omission *omission,
                     struct prepared *prepared, struct call *call);

/* Launches as `run` does, or as `check` does; returns only if the policy is refused. */
int launch_invocation(const struct invocation *invocation, bool check);

#endif
