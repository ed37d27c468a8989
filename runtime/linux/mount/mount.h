/* Namespaces, and the mounts in them. */
#ifndef POSTERN_LINUX_MOUNT_H
#define POSTERN_LINUX_MOUNT_H

#include "runtime/linux/confine/confine.h"

/* Why namespaces could not be used. */
struct namespace_failure {
    uint32_t facilities; /* those that cannot be had; 0 if the program has run */
    const char *cause;
};

/* Runs the program in the namespaces that the plan's means take. */
struct namespace_failure run_in_namespaces(struct run *run);

/* In the namespace: lays out tmpfs, hidden and read-only paths. */
void arrange_mounts(const struct run *run);

/* In the namespace: replaces /proc by that of the new PID namespace. */
void mount_own_proc(const struct plan *plan);

/* Returns a detached copy, with these MOUNT_ATTR flags, of what is mounted at and beneath a path.
 */
int64_t copy_tree(const char *path, int open_flags, uint64_t attributes);

/* An inherited descriptor belongs to the host's mounts, which have no carve-outs. So a file in a
 * carve-out is opened again read-only before the mounts are made, and a directory after. */
void protect_inherited_files(const struct run *run);
void move_inherited_directories(const struct run *run);

#endif
