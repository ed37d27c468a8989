/* What the broker must know when it works inside namespaces. */
#ifndef POSTERN_BROKER_INSIDE_H
#define POSTERN_BROKER_INSIDE_H

#include "runtime/linux/supervise/supervise.h"

/* The run's own mounts, by device number: every file on them is the program's. */
void note_own_tmpfs(uint64_t device);
bool is_own_tmpfs(uint64_t device);

/* Where /proc is read-only, a descriptor of a copy that is not. */
void note_writable_proc(int64_t proc);

/* Opens a path beneath /proc, with the flags of open, also for writing. */
int64_t open_in_proc(const char *path, int64_t flags);

/* Where write grants must link to each other across mounts, the root that the run has left; or 0.
 */
void note_host_root(int64_t root);
int64_t host_root(void);

void note_user_namespace(bool is_used);
bool is_in_user_namespace(void);

/* Whether the caller has groups that the user namespace cannot name. */
bool has_unmapped_groups(void);

/* Gives an open file to such a group. `path` is its real path. */
int64_t change_group_outside(int64_t file, const char *path, uint32_t group);

/* In a PID namespace all process groups outside read as 0. Before /proc is replaced, this keeps the
 * means to tell whether the caller's is the one that has the terminal. */
void watch_terminal_from_outside(void);
int64_t outside_status(void);

/* Forgets all of these, for an attempt that has failed. */
void forget_namespaces(void);

#endif
