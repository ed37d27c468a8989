/* Confining the program, with Landlock, seccomp and capabilities. */
#ifndef POSTERN_LINUX_CONFINE_H
#define POSTERN_LINUX_CONFINE_H

#include "runtime/linux/supervise/supervise.h"
#include "runtime/linux/sys/verdict.h"

/* Takes from the host what its Landlock is too old for, and sets its `version`. */
void survey_landlock(struct host_survey *host);

/* Makes the ruleset, and gives it the plan's ports and the inherited descriptors. */
void open_ruleset(const struct run *run);

/* Gives the ruleset those of the plan's grants that it does not have yet. */
void apply_grants(const struct plan *plan);

/* These grant what an open descriptor or an absolute path refers to, and all beneath it. */
int64_t grant_descriptor(int64_t descriptor, enum path_rule_kind kind);
int64_t grant_exactly(const char *path, enum path_rule_kind kind);

/* Lets the files beneath a directory be read and written, and none be made or removed. */
int64_t grant_existing_files(int64_t directory);

/* Whether Landlock keeps the program's signals inside the run. */
bool landlock_scopes_signals(void);

/* Bounds this thread by the ruleset, if there is one; returns 0 or an error. */
int64_t enter_ruleset(void);

/* Has the filter send these calls to the broker, by a mask of enum file_trap. */
void trap_file_calls(uint32_t traps);

/* In the child. */
void enforce_landlock(const struct plan *plan);

/* Calls `visit` for each descriptor that the program inherits, with its F_GETFL flags. */
void for_each_stream(const struct run *run,
                     void (*visit)(const struct run *run, int descriptor, int64_t flags));

/* What decides the answers of the seccomp program. */
struct circumstances {
    const struct plan *plan;
    bool has_broker;
    uint32_t traps; /* a mask of enum file_trap; none without the broker */
};

/* Returns what the filter is to return in place of a verdict. */
uint32_t answer_for(const struct circumstances *given, enum verdict verdict);
uint32_t answer_for_socket(const struct circumstances *given, enum verdict verdict);

/* Returns what a broker has to do about sockets in this launch, as a mask of enum socket_duty. */
uint32_t socket_duties(const struct plan *plan);

/* Finds out whether the program can use a terminal that is not the run's own. It adds a /dev/tty
 * that the plan has left out, since part_from_caller makes that harmless. */
void survey_terminals(const struct run *run);
bool reaches_terminal(void);

/* In the child: gives up the caller's terminal and process group, where the program must not have
 * them. */
void part_from_caller(const struct plan *plan);

/* Whether the program has a process group of its own from the start. */
bool has_own_group(const struct plan *plan);

static inline bool is_lacking(const struct plan *plan, enum guarantee guarantee)
{
    return plan->choice.lacking & guarantee;
}

/* Whether the program may use Unix sockets with no check by the broker. */
static inline bool kernel_guards_sockets(const struct plan *plan)
{
    const struct means *means = means_of(&plan->choice, GUARANTEE_SOCKETS);
    return !means || means->facilities & (HAS_LANDLOCK_SOCKETS | HAS_OWN_ROOT);
}

/* Whether the broker, and no network namespace, keeps the loopback private. */
static inline bool brokers_loopback(const struct plan *plan)
{
    const struct means *means = means_of(&plan->choice, GUARANTEE_NETWORK);
    return has_own_loopback(plan->order->net_mode) && means && means->facilities & HAS_BROKER;
}

const struct error *do_without_broker(struct plan *plan);

/* They confine the child, and have the broker answer it. */
extern const struct start_hooks confining_hooks;

#endif
