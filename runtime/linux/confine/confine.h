/* Confining the program, with Landlock, seccomp and capabilities. */
#ifndef POSTERN_LINUX_CONFINE_H
#define POSTERN_LINUX_CONFINE_H

#include "runtime/linux/supervise/supervise.h"

/* Takes from the host what its Landlock is too old for, and sets its `version`. */
void survey_landlock(struct host_survey *host);

/* Makes the ruleset, and gives it the plan's ports and the inherited descriptors. */
void open_ruleset(const struct run *run);

/* Gives the ruleset those of the plan's grants that it does not have yet. */
void apply_grants(const struct plan *plan);

/* These grant what an open descriptor or an absolute path refers to, and all beneath it. */
int64_t grant_descriptor(int64_t descriptor, enum path_rule_kind kind);
int64_t grant_exactly(const char *path, enum path_rule_kind kind);

/* Whether Landlock keeps the program's signals inside the run. */
bool landlock_scopes_signals(void);

/* In the child. */
void enforce_landlock(void);

/* Calls `visit` for each descriptor that the program inherits, with its F_GETFL flags. */
void for_each_stream(const struct run *run,
                     void (*visit)(const struct run *run, int descriptor, int64_t flags));

/* They confine the child, and have the broker answer it. */
extern const struct start_hooks confining_hooks;

#endif
