/* What the judge has to know of how this platform enforces a plan. */
#ifndef POSTERN_JUDGE_PLATFORM_H
#define POSTERN_JUDGE_PLATFORM_H

#include "runtime/base/address.h"
#include "runtime/plan/plan.h"

/* Whether a line, or net.mode, takes effect although the plan lacks the guarantee that it needs. */
bool holds_all_the_same(const struct plan *plan, const struct grant *grant);
bool limits_network_all_the_same(const struct plan *plan, bool is_loopback);

/* Readies the next four for these grants. */
void begin_asking(const struct plan *plan, const struct grants *grants);

/* As path_map_ask, but a carve-out also holds under each spelling that the launch takes for it. */
struct path_answer ask_about(const char *path);

/* Whether that can differ from what the path map says. */
bool has_other_spellings(void);

/* Whether the launch lets no file be made or changed at a path, as on the way to a carve-out. */
bool keeps_name(const struct plan *plan, const char *path);

/* The same for a directory that would have to be made. */
bool keeps_directory_name(const struct plan *plan, const char *path);

/* The directories in which a run may have files of its own with no line; ends with a null. */
extern const char *const private_places[];

/* Whether it has those in place of the host's file at this real path. */
bool is_private_place(const struct plan *plan, const char *path);

/* Whether the run's root lacks a link or a directory of the host. */
bool is_out_of_root(const struct plan *plan, const char *path, bool is_private);

/* Whether a real path is a device on a mount of the run that allows none. */
bool is_barred_device(const struct plan *plan, const char *path);

/* Returns what follows /proc/N in a real path, or null. `is_own` says whether N is this process. */
const char *within_process(const char *path, bool *is_own);

/* Whether a run may read that in a process outside it, if it sees those at all. */
bool is_shown_of_others(const char *rest);

/* Whether the program inherits this descriptor as a file that it may open again, in this direction.
 */
bool may_reopen(const struct plan *plan, int64_t descriptor, bool writes);

enum use { TO_READ = 1 << 0, TO_WRITE = 1 << 1, TO_ENTER = 1 << 2 };

/* Returns 0 if owners, modes and mounts let this user do all of that, or else an error. */
int64_t check_permission(const struct identity *user, const char *path, unsigned uses);

/* Tells of each name and address in the file that a run reads before it asks DNS. */
void visit_static_names(void (*visit)(const char *name, const struct ip_address *address));

#endif
