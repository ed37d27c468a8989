/* How Linux enforces each guarantee. A further route to one is a further row. */
#include "runtime/linux/limits/limits.h"
#include "runtime/linux/sandbox.h"

enum {
    CONFINING = HAS_LANDLOCK | HAS_SECCOMP,
    PORT_RULES = HAS_LANDLOCK_PORTS | HAS_SECCOMP,
    BROKERING = HAS_SECCOMP | HAS_BROKER,
    /* Without a PID namespace or Landlock, /proc would lead to the roots of other processes. */
    ROOT_ALONE = HAS_SECCOMP | HAS_MOUNTS | HAS_OWN_ROOT | HAS_OWN_PIDS,
    ROOT_IN_LANDLOCK = CONFINING | HAS_MOUNTS | HAS_OWN_ROOT,
    TRACING = HAS_SECCOMP | HAS_TRACER,
    BY_NAME = HAS_BROKER | HAS_FILE_BROKER
};

// clang-format off
#define GATE_MEANS(X)                                \
    X(GUARANTEE_TREE, 0, HAS_SUBREAPER, "subreaper") \
    X(GUARANTEE_NOEXEC, 0, HAS_SECCOMP, "seccomp")   \
    X(GUARANTEE_NETWORK, TRAIT_NO_NETWORK, HAS_SECCOMP, "seccomp")

#define SANDBOX_MEANS(X)                                                                           \
    GATE_MEANS(X)                                                                                  \
    /* A network namespace takes long to make, and needs the relay from the start. */              \
    X(GUARANTEE_NETWORK, TRAIT_HOSTS, BROKERING, "seccomp, the broker and the relay")              \
    X(GUARANTEE_NETWORK, TRAIT_HOSTS, HAS_OWN_NETWORK | HAS_SECCOMP,                               \
      "a network namespace and the relay")                                                         \
    X(GUARANTEE_NETWORK, TRAIT_LOOPBACK, HAS_OWN_NETWORK | HAS_SECCOMP,                            \
      "a network namespace and seccomp")                                                           \
    X(GUARANTEE_NETWORK, TRAIT_LOOPBACK, BROKERING, "seccomp and the broker")                      \
    /* Landlock misses a listen that picks its own port, so the broker must see the socket. */     \
    X(GUARANTEE_NETWORK, TRAIT_PORTS, PORT_RULES | HAS_BROKER,                                     \
      "Landlock, seccomp and the broker")                                                          \
    X(GUARANTEE_NETWORK, TRAIT_PORTS | TRAIT_NEVER_LISTENS, PORT_RULES, "Landlock and seccomp")    \
    X(GUARANTEE_NETWORK, TRAIT_PORTS, BROKERING, "seccomp and the broker")                         \
                                                                                                   \
    /* Landlock misses extended attributes, so without the broker a new root comes first. */       \
    X(GUARANTEE_FILES, 0, CONFINING | HAS_BROKER, "Landlock %s and the broker")                    \
    X(GUARANTEE_FILES, 0, ROOT_IN_LANDLOCK, "Landlock %s and a root of only the grants")           \
    X(GUARANTEE_FILES, 0, ROOT_ALONE, "a root of only the grants")                                 \
    X(GUARANTEE_FILES, 0, HAS_LANDLOCK | HAS_LANDLOCK_DEVICES, "Landlock %s")                      \
    X(GUARANTEE_FILES, 0, CONFINING, "Landlock %s and seccomp")                                    \
                                                                                                   \
    X(GUARANTEE_METADATA, 0,                                                                       \
      CONFINING | HAS_BROKER | HAS_MOUNTS | HAS_READ_ONLY_TREE | HAS_OWN_PIDS,                     \
      "read-only mounts")                                                                          \
    X(GUARANTEE_METADATA, 0, CONFINING | HAS_BROKER, "seccomp and the broker")                     \
    X(GUARANTEE_METADATA, 0, ROOT_IN_LANDLOCK, "read-only mounts")                                 \
    X(GUARANTEE_METADATA, 0, ROOT_ALONE, "read-only mounts")                                       \
    /* With neither, programs would leave files with the wrong modes and times, and most would     \
     * not notice. The next row is only there to name what is missing. */                          \
    X(GUARANTEE_METADATA, 0, CONFINING | HAS_BROKER, "")                                           \
    X(GUARANTEE_METADATA, TRAIT_KEEPS_NO_FILES, CONFINING,                                         \
      "seccomp; denied inside the grants too")                                                     \
                                                                                                   \
    X(GUARANTEE_SOCKETS, 0, HAS_LANDLOCK_SOCKETS | HAS_SECCOMP | HAS_MOUNTS,                       \
      "Landlock and an IPC namespace")                                                             \
    X(GUARANTEE_SOCKETS, 0, HAS_LANDLOCK_SOCKETS | HAS_SECCOMP, "Landlock and seccomp")            \
    X(GUARANTEE_SOCKETS, 0, BROKERING | HAS_MOUNTS, "the broker and an IPC namespace")             \
    X(GUARANTEE_SOCKETS, 0, BROKERING, "seccomp and the broker")                                   \
    /* Abstract sockets have no file, and belong to a network namespace. */                        \
    X(GUARANTEE_SOCKETS, 0, ROOT_IN_LANDLOCK | HAS_SOCKET_SURVEY | HAS_LANDLOCK_SCOPES,            \
      "mounts and Landlock")                                                                       \
    X(GUARANTEE_SOCKETS, TRAIT_NO_NETWORK, ROOT_ALONE | HAS_SOCKET_SURVEY | HAS_OWN_NETWORK,       \
      "mounts and a network namespace")                                                            \
    X(GUARANTEE_SOCKETS, TRAIT_LOOPBACK, ROOT_ALONE | HAS_SOCKET_SURVEY | HAS_OWN_NETWORK,         \
      "mounts and a network namespace")                                                            \
    X(GUARANTEE_SOCKETS, 0, BROKERING, "")                                                         \
    X(GUARANTEE_SOCKETS, TRAIT_NO_SOCKET_GRANT, HAS_SECCOMP, "seccomp; connected pairs only")      \
                                                                                                   \
    X(GUARANTEE_SIGNALS, 0, HAS_OWN_PIDS | HAS_SECCOMP, "a PID namespace and seccomp")             \
    /* Without Landlock other processes could be traced. */                                        \
    X(GUARANTEE_SIGNALS, 0, CONFINING | HAS_BROKER, "Landlock, seccomp and the broker")            \
    X(GUARANTEE_SIGNALS, 0, CONFINING, "Landlock and seccomp")                                     \
                                                                                                   \
    /* Root owns the files of /proc and /sys that configure the kernel. */                         \
    X(GUARANTEE_SYSCALLS, TRAIT_ROOT_WRITES_PROC | TRAIT_NO_NETWORK, CONFINING | HAS_OWN_NETWORK,  \
      "seccomp and dropped capabilities")                                                          \
    X(GUARANTEE_SYSCALLS, TRAIT_UNPRIVILEGED, HAS_SECCOMP, "seccomp and dropped capabilities")     \
    X(GUARANTEE_SYSCALLS, 0, CONFINING, "seccomp and dropped capabilities")                        \
    X(GUARANTEE_SYSCALLS, 0, ROOT_ALONE, "seccomp and dropped capabilities")                       \
    X(GUARANTEE_SYSCALLS, 0, CONFINING, "")                                                        \
                                                                                                   \
    X(GUARANTEE_CARVE_OUTS, TRAIT_NOTHING_TO_COVER, CONFINING,                                     \
      "Landlock; nothing is to be covered")                                                        \
    /* A mount covers a file and not its name, but it traps no call. */                            \
    X(GUARANTEE_CARVE_OUTS, TRAIT_SUITS_MOUNTS, CONFINING | HAS_MOUNTS, "a mount namespace")       \
    X(GUARANTEE_CARVE_OUTS, TRAIT_SUITS_MOUNTS, ROOT_ALONE, "a mount namespace")                   \
    X(GUARANTEE_CARVE_OUTS, 0, CONFINING | BY_NAME, "the file broker")                             \
    X(GUARANTEE_CARVE_OUTS, 0, ROOT_ALONE | BY_NAME, "the file broker")                            \
    X(GUARANTEE_CARVE_OUTS, TRAIT_COVERS_EXIST, CONFINING | HAS_MOUNTS, "a mount namespace")       \
    X(GUARANTEE_CARVE_OUTS, TRAIT_COVERS_EXIST, ROOT_ALONE, "a mount namespace")                   \
    X(GUARANTEE_CARVE_OUTS, 0, ROOT_ALONE | HAS_BROKER, "")                                        \
                                                                                                   \
    X(GUARANTEE_TMPFS, TRAIT_NO_TMPFS, 0, "nothing is to be covered")                              \
    X(GUARANTEE_TMPFS, 0, HAS_MOUNTS, "a mount namespace")                                         \
    X(GUARANTEE_TMPFS, TRAIT_ONLY_TMP, CONFINING | BY_NAME, "the file broker")                     \
    X(GUARANTEE_TMPFS, 0, HAS_MOUNTS, "")                                                          \
                                                                                                   \
    X(GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, "a PID namespace")                                     \
    X(GUARANTEE_PROCESSES, TRAIT_MUST_HIDE, CONFINING | BY_NAME, "the file broker")                \
    X(GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, "")

/* A row for both keys joins one for each, and each name says whether it is exact. */
#define BY_TRACER "processes: seccomp and a tracer, exact"
#define BY_SAMPLES "total_memory: sampling, not exact"
#define LIMITS_MEANS(X)                                                                            \
    SANDBOX_MEANS(X)                                                                               \
    X(GUARANTEE_LIMITS, TRAIT_PROCESS_LIMIT, TRACING, BY_TRACER)                                   \
    X(GUARANTEE_LIMITS, TRAIT_MEMORY_LIMIT, HAS_MEMORY_SAMPLES, BY_SAMPLES)                        \
    X(GUARANTEE_LIMITS, TRAIT_BOTH_LIMITS, TRACING | HAS_MEMORY_SAMPLES, BY_TRACER "; " BY_SAMPLES)
// clang-format on

static const struct means gate_means[] = {GATE_MEANS(AS_MEANS){0}};
static const char names_of_gate_means[] = GATE_MEANS(AS_NAME_OF_MEANS);

const struct means sandbox_means[] = {SANDBOX_MEANS(AS_MEANS){0}};
const char names_of_sandbox_means[] = SANDBOX_MEANS(AS_NAME_OF_MEANS);

const struct means limits_means[] = {LIMITS_MEANS(AS_MEANS){0}};
const char names_of_limits_means[] = LIMITS_MEANS(AS_NAME_OF_MEANS);

/* Seccomp and namespaces cost as much to try as to use, so only a launch finds them missing. */
void os_survey_host(const struct order *order, struct host_survey *host)
{
    *host = (struct host_survey){
        .table = gate_means, .names = names_of_gate_means, .facilities = ALL_FACILITIES};
    if (order->parts.sandbox)
        order->parts.sandbox->survey(order, host);
    if (order->parts.limits)
        order->parts.limits->survey(order, host);
}
