/* What the files of the sandbox part share. */
#ifndef POSTERN_LINUX_SANDBOX_H
#define POSTERN_LINUX_SANDBOX_H

#include "runtime/linux/mount/mount.h"

extern const struct means sandbox_means[];
extern const char names_of_sandbox_means[];

/* Strikes out the facilities that this launch cannot have or is better off without, as far as that
 * can be known without trying them. */
void choose_route(struct run *run);

/* Goes on without these facilities, or fails. */
void do_without_namespaces(struct plan *plan, struct namespace_failure failure);

/* Remembers those of the launcher's own files that the chosen means leave open to the run. */
void keep_originals(const struct run *run);

/* Puts back any that has changed, and makes the result say so. */
void restore_originals(struct run *run);

/* If a confined program has failed, and a person is watching, says how to ask `why`. */
void point_to_why(const struct run *run);

#endif
