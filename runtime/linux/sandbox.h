/* The sandbox of a Linux launch: Landlock, seccomp, the broker and namespaces. */
#ifndef POSTERN_SANDBOX_H
#define POSTERN_SANDBOX_H

#include "runtime/linux/linux.h"
#include "runtime/plan/grants.h"

/* The first Landlock version that has each. */
enum {
    LANDLOCK_REFER = 2,
    LANDLOCK_TRUNCATE = 3,
    LANDLOCK_PORTS = 4,
    LANDLOCK_DEVICES = 5,
    LANDLOCK_SCOPES = 6,
    LANDLOCK_SOCKETS = 9
};

/* What Landlock does for this launch. */
struct landlock {
    int version; /* 0 if the host has none */
    bool scopes_signals;
    int ruleset;      /* 0 if there is nothing to enforce */
    uint64_t handled; /* rights to files */
};

/* Asks the kernel and makes the ruleset, the first time. */
const struct landlock *open_landlock(const struct launch *launch);

/* Gives these rights, as far as they are handled, on what an open descriptor refers to. */
int64_t add_landlock_rule(int64_t descriptor, uint64_t rights);

/* Grants what an open descriptor refers to, and all beneath it. */
int64_t grant_descriptor(int64_t descriptor, enum access access);

/* Lets the program reopen the descriptors that it inherits, in the mode they have. */
void grant_streams(const struct launch *launch);
void grant_ports(const struct order *order);
void enforce_landlock(void);

/* Opens a path with O_PATH and these flags; ELOOP if any component is a link. With O_NOFOLLOW the
 * last one may be, and is itself opened. */
int64_t open_without_links(const char *path, int flags);

/* Capabilities, as masks. */
#define CAPABILITY(number) (UINT64_C(1) << (number))
struct capabilities {
    uint64_t effective, permitted, inheritable;
};
struct capabilities own_capabilities(void);
int64_t set_capabilities(struct capabilities sets);

/* Those that a confined program keeps, if the launcher has them. */
uint64_t program_capabilities(const struct launch *launch);

/* The guarantees that are to come from namespaces. */
uint32_t namespace_guarantees(const struct launch *launch);

/* Runs the program in namespaces that give these guarantees; returns as run_in_fork does. */
const struct setback *run_in_namespaces(struct launch *launch, uint32_t guarantees);

/* In the namespace: lays out tmpfs, hidden and read-only paths, as far as `guarantees` say. */
void arrange_mounts(struct launch *launch, uint32_t guarantees);

/* Returns a detached copy, with these MOUNT_ATTR flags, of what is mounted at and beneath a path.
 */
int64_t copy_tree(const char *path, int open_flags, uint64_t attributes);

/* An inherited descriptor belongs to the host's mounts, which have no carve-outs. So a file in a
 * carve-out is opened again read-only before the mounts are made, and a directory after. */
void protect_inherited_files(const struct launch *launch);
void move_inherited_directories(const struct launch *launch);

/* In the namespace: replaces /proc by that of the new PID namespace. */
void mount_own_proc(struct launch *launch);

/* Whether a device number is that of one of the run's own tmpfs mounts. */
bool is_own_tmpfs(uint64_t device);

/* Has the supervisor answer the calls that the filter sends to `listener`. `killable` says that
 * no ordinary signal interrupts a call while it is being answered. */
void start_broker(struct launch *launch, int listener, bool killable);

/* In the child, before it executes the program: tells the broker which process group it is in. */
void record_first_group(void);

/* Gives the supervisor its own rights back. */
void stop_broker(void);

#endif
