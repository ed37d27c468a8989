/* The launcher's own process on Linux, and what it can learn of its host. */
#ifndef POSTERN_LINUX_HOST_H
#define POSTERN_LINUX_HOST_H

#include "runtime/linux/sys/sys.h"
#include "runtime/posix/posix.h"

/* What a Linux host may have or lack. Where several are missing, the first is named. */
enum facility {
    HAS_SUBREAPER = 1 << 0,
    HAS_LANDLOCK = 1 << 1,
    HAS_LANDLOCK_TRUNCATE = 1 << 2,
    HAS_LANDLOCK_PORTS = 1 << 3,
    HAS_LANDLOCK_DEVICES = 1 << 4,
    HAS_LANDLOCK_SOCKETS = 1 << 5,
    HAS_LANDLOCK_SCOPES = 1 << 6,
    HAS_SECCOMP = 1 << 7,
    HAS_BROKER = 1 << 8, /* a seccomp listener of the launch's own, and /proc */
    HAS_PIDFD_GETFD = 1 << 9,
    HAS_FILE_BROKER = 1 << 10, /* which opens and changes files in the program's stead */
    /* These come from namespaces. */
    HAS_MOUNTS = 1 << 11, /* and IPC objects of its own */
    HAS_OWN_PIDS = 1 << 12,
    HAS_OWN_NETWORK = 1 << 13,
    HAS_OWN_ROOT = 1 << 14,       /* which holds only the grants */
    HAS_READ_ONLY_TREE = 1 << 15, /* the host's, but for the write grants */
    HAS_SOCKET_SURVEY = 1 << 16,  /* the sockets of others in the grants can be found */
    /* These bound the tree. */
    HAS_TRACER = 1 << 17,         /* the supervisor may trace the program */
    HAS_MEMORY_SAMPLES = 1 << 18, /* /proc shows what the tree uses */
    ALL_FACILITIES = (1 << FACILITY_LIMIT) - 1,
    MOUNT_FACILITIES = HAS_MOUNTS | HAS_OWN_ROOT | HAS_READ_ONLY_TREE,
    NAMESPACE_FACILITIES = MOUNT_FACILITIES | HAS_OWN_PIDS | HAS_OWN_NETWORK
};

/* Whether the means that were chosen take any of these facilities. */
static inline bool uses(const struct plan *plan, uint32_t facilities)
{
    return plan->choice.facilities & facilities;
}

/* Whether mounts keep all but the write grants from being changed. */
static inline bool has_read_only_mounts(const struct plan *plan)
{
    return uses(plan, HAS_OWN_ROOT | HAS_READ_ONLY_TREE);
}

/* Signals */

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* Gives the program what take_over_signals remembered. */
void restore_signals(void);

/* Has a signal call `handler`, with all others held; a null one is the default action. */
int64_t set_handler(int signal, void (*handler)(int signal), struct kernel_sigaction *previous);
int64_t change_mask(int how, uint64_t mask, uint64_t *previous);

/* Takes a signal's default action, whatever the caller had arranged. */
void raise_by_default(int signal);

/* Processes */

/* Whether this process may have any child (P_ALL), or surely has this one (P_PID). */
bool has_child(int kind, int id);

/* Waits for the end of a child of any kind. */
void reap_child(int64_t child);

/* Whether /proc shows this process's own PID namespace. */
bool proc_is_usable(void);

/* Sets `path` to /proc/PROCESS/NAME, and returns its text. */
const char *proc_file(struct text *path, int process, const char *name);

/* Reads the start of a small file, and ends it with a NUL; returns its length or an error. */
int64_t read_small_file(const char *path, char *buffer, size_t size);

/* Reads all of a file into new memory, likewise. */
int64_t read_whole_file(const char *path, char **content);

/* Returns the text up to `separator`, which it overwrites, and moves past it. */
char *cut_at(char **cursor, char separator);

/* Raises the limit on descriptors as far as it goes; returns what it was, or zero if unknown. */
struct rlimit allow_most_descriptors(void);
void restore_descriptor_limit(struct rlimit files);

/* Makes every descriptor above 2 close on exec, except those in `kept`. */
void close_strays_on_exec(struct numbers kept);

void close_descriptors_from(int first);

/* Opens a path with O_PATH and these flags; ELOOP if any component is a link. With O_NOFOLLOW the
 * last one may be, and is itself opened. */
int64_t open_without_links(const char *path, int flags);

/* Capabilities, as masks. */
#define CAPABILITY(number) (UINT64_C(1) << (number))
struct capabilities {
    uint64_t effective, permitted, inheritable;
};
struct capabilities capabilities_of(int thread);
static inline struct capabilities own_capabilities(void)
{
    return capabilities_of(0);
}
int64_t set_capabilities(struct capabilities sets);

/* Those that a confined program keeps, if the launcher has them. */
uint64_t program_capabilities(const struct plan *plan);

#endif
