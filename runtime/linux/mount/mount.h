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

/* Whether the file broker keeps the path map's read-only files so, and whether mounts do. */
static inline bool protects_by_name(const struct plan *plan)
{
    return uses(plan, HAS_FILE_BROKER) && plan->host.facilities & HAS_BROKER;
}

static inline bool protects_by_mounts(const struct plan *plan)
{
    return uses(plan, MOUNT_FACILITIES) && !protects_by_name(plan);
}

/* Has the run killed if the host takes the file from under a mount that gives one of these
 * guarantees. It comes before the mounts are made, so that no moment is unwatched. */
void watch_covers(struct run *run, uint32_t guarantees);

/* Notes in the result to which that has happened. Returns whether the run must end. */
bool note_lost_covers(void);

/* Whether the launcher can have no other namespace without one for users. */
bool needs_user_namespace(void);

/* Whether two write grants lie apart on one file system. No file can be linked or renamed between
 * two mounts. */
bool write_grants_can_link(const struct plan *plan);

/* Whether one may hold devices, which a writable mount does not protect. */
bool write_grants_hold_devices(const struct plan *plan);

/* Whether a grant belongs to a supplementary group of the caller, or has an access list. In a user
 * namespace a program cannot name those groups and users, and would lose them from its copies. */
bool grants_are_shared(const struct plan *plan);

/* Has the host mount the grants that it mounts on demand. Returns whether it would mount more
 * inside one, none of which would reach the namespace. */
bool mount_waiting_grants(struct plan *plan);

/* Finds the socket files in the grants that the program may not connect to. Returns false if the
 * grants are too wide for that. */
bool find_foreign_sockets(const struct plan *plan, struct strings *found);

/* Looks at the descriptors that the program inherits; the functions below depend on it. Returns
 * whether mounts can protect one only by changing how it behaves, or not at all. */
bool survey_streams(const struct run *run);

/* Returns why one of them cannot be protected in a new root, or null. */
const char *stream_unfit_for_new_root(void);

/* Returns the files in read grants for which a pipe would stand in. A program could not tell that
 * such a file is its own output, and would read it for ever. */
const struct strings *readable_outputs(void);

/* Whether there is a file for which a pipe would stand in, in a read grant or not. */
bool inherits_output_file(void);

/* Returns the path of a pseudo-terminal among them that is open both ways, or null. */
const char *inherited_terminal(void);

/* The rest are for the delegate, in the namespaces. */

/* Sets up the network namespace that this process is in. */
void set_up_network(enum net_mode mode);

/* Has one made and set up meanwhile, and then enters it. */
void begin_network(enum net_mode mode);
void join_network(void);

/* Makes all the mounts. `at_stake` is kept at the facilities that a failure would cost. Returns
 * whether the root directory is a new one. */
bool arrange_mounts(const struct run *run, const struct strings *covered, uint32_t *at_stake);

/* Replaces /proc by that of the new PID namespace. A user namespace may do so only with the flags
 * by which the host's /proc records times; WSL's has noatime. */
unsigned time_flags_of_proc(void);
void mount_own_proc(const struct plan *plan, unsigned time_flags);

/* Whether another /proc in a grant costs nothing but the optional hiding of processes. It is then
 * left as it is, and the program need not wait while it is looked for. */
bool may_leave_procs(const struct plan *plan);
bool shows_foreign_proc(const struct plan *plan);

/* Replaces the few files of the host that programs could not use as they are. `store` is an
 * empty tmpfs that is out of the program's sight. */
bool needs_stand_ins(const struct plan *plan);
void place_stand_ins(const struct plan *plan, os_handle store);

/* A file is opened again read-only while the host's tree is in sight, and a directory when the
 * program's is. */
void protect_inherited_files(const struct run *run);
void move_inherited_directories(const struct run *run);

/* Starts `substitute` at a descriptor's offset, and keeps it in order to hand the offset back. */
void follow_offset(int descriptor, int64_t substitute);

/* Puts a pipe in place of standard output or error, and copies from that to the file. */
void pipe_output(const struct run *run, int descriptor);

/* Finishes both when the tree has ended, and fails if output was lost. */
void settle_substitutes(void);
void forget_substitutes(void);

/* Notes a tmpfs that is meant for unnamed files, and names what the program has left there. */
void watch_unnamed_place(const char *path);
void name_lost_files(void);

#endif
