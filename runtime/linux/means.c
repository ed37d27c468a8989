/* How Linux enforces each guarantee. A further route to one is a further row. */
#include "runtime/linux/sandbox.h"

enum {
    CONFINING = HAS_LANDLOCK | HAS_SECCOMP,
    PORT_RULES = HAS_LANDLOCK_PORTS | HAS_SECCOMP,
    BROKERING = HAS_SECCOMP | HAS_BROKER,
    /* Without a PID namespace or Landlock, /proc would lead to the roots of other processes. */
    ROOT_ALONE = HAS_SECCOMP | HAS_MOUNTS | HAS_OWN_ROOT | HAS_OWN_PIDS,
    ROOT_IN_LANDLOCK = CONFINING | HAS_MOUNTS | HAS_OWN_ROOT,
    BY_NAME = HAS_BROKER | HAS_FILE_BROKER
};

// clang-format off
#define GATE_MEANS                                    \
    {GUARANTEE_TREE, 0, HAS_SUBREAPER, "subreaper"}, \
    {GUARANTEE_NETWORK, TRAIT_NO_NETWORK, HAS_SECCOMP, "seccomp"}

static const struct means gate_means[] = {GATE_MEANS, {0}};

const struct means sandbox_means[] = {
    GATE_MEANS,
    /* A network namespace takes long to make, and needs the relay from the start. */
    {GUARANTEE_NETWORK, TRAIT_HOSTS, BROKERING, "seccomp, the broker and the relay"},
    {GUARANTEE_NETWORK, TRAIT_HOSTS, HAS_OWN_NETWORK | HAS_SECCOMP,
     "a network namespace and the relay"},
    {GUARANTEE_NETWORK, TRAIT_LOOPBACK, HAS_OWN_NETWORK | HAS_SECCOMP,
     "a network namespace and seccomp"},
    {GUARANTEE_NETWORK, TRAIT_LOOPBACK, BROKERING, "seccomp and the broker"},
    /* Landlock misses a listen that picks its own port, so the broker must see the socket. */
    {GUARANTEE_NETWORK, TRAIT_PORTS, PORT_RULES | HAS_BROKER, "Landlock, seccomp and the broker"},
    {GUARANTEE_NETWORK, TRAIT_PORTS | TRAIT_NEVER_LISTENS, PORT_RULES, "Landlock and seccomp"},
    {GUARANTEE_NETWORK, TRAIT_PORTS, BROKERING, "seccomp and the broker"},

    /* Landlock does not see extended attributes, so without the broker a new root comes first. */
    {GUARANTEE_FILES, 0, CONFINING | HAS_BROKER, "Landlock %s and the broker"},
    {GUARANTEE_FILES, 0, ROOT_IN_LANDLOCK, "Landlock %s and a new root"},
    {GUARANTEE_FILES, 0, ROOT_ALONE, "a root of only the grants"},
    {GUARANTEE_FILES, 0, HAS_LANDLOCK | HAS_LANDLOCK_DEVICES, "Landlock %s"},
    {GUARANTEE_FILES, 0, CONFINING, "Landlock %s and seccomp"},

    {GUARANTEE_METADATA, 0,
     CONFINING | HAS_BROKER | HAS_MOUNTS | HAS_READ_ONLY_TREE | HAS_OWN_PIDS, "read-only mounts"},
    {GUARANTEE_METADATA, 0, CONFINING | HAS_BROKER, "seccomp and the broker"},
    {GUARANTEE_METADATA, 0, ROOT_IN_LANDLOCK, "read-only mounts"},
    {GUARANTEE_METADATA, 0, ROOT_ALONE, "read-only mounts"},
    /* With neither, programs would leave files with the wrong modes and times, and most would not
     * notice. The next row is only there to name what is missing. */
    {GUARANTEE_METADATA, 0, CONFINING | HAS_BROKER, ""},
    {GUARANTEE_METADATA, TRAIT_KEEPS_NO_FILES, CONFINING, "seccomp; denied in the grants too"},

    {GUARANTEE_SOCKETS, 0, HAS_LANDLOCK_SOCKETS | HAS_SECCOMP | HAS_MOUNTS,
     "Landlock and an IPC namespace"},
    {GUARANTEE_SOCKETS, 0, HAS_LANDLOCK_SOCKETS | HAS_SECCOMP, "Landlock and seccomp"},
    {GUARANTEE_SOCKETS, 0, BROKERING | HAS_MOUNTS, "the broker and an IPC namespace"},
    {GUARANTEE_SOCKETS, 0, BROKERING, "seccomp and the broker"},
    /* Abstract sockets have no file, and belong to a network namespace. */
    {GUARANTEE_SOCKETS, 0, ROOT_IN_LANDLOCK | HAS_SOCKET_SURVEY | HAS_LANDLOCK_SCOPES,
     "mounts and Landlock"},
    {GUARANTEE_SOCKETS, TRAIT_NO_NETWORK, ROOT_ALONE | HAS_SOCKET_SURVEY | HAS_OWN_NETWORK,
     "mounts and a network namespace"},
    {GUARANTEE_SOCKETS, TRAIT_LOOPBACK, ROOT_ALONE | HAS_SOCKET_SURVEY | HAS_OWN_NETWORK,
     "mounts and a network namespace"},
    {GUARANTEE_SOCKETS, 0, BROKERING, ""},
    {GUARANTEE_SOCKETS, TRAIT_NO_SOCKET_GRANT, HAS_SECCOMP, "seccomp; connected pairs only"},

    {GUARANTEE_SIGNALS, 0, HAS_OWN_PIDS | HAS_SECCOMP, "a PID namespace and seccomp"},
    /* Without Landlock other processes could be traced. */
    {GUARANTEE_SIGNALS, 0, CONFINING | HAS_BROKER, "Landlock, seccomp and the broker"},
    {GUARANTEE_SIGNALS, 0, CONFINING, "Landlock and seccomp"},

    /* Root owns the files of /proc and /sys that configure the kernel. */
    {GUARANTEE_SYSCALLS, TRAIT_UNPRIVILEGED, HAS_SECCOMP, "seccomp and dropped capabilities"},
    {GUARANTEE_SYSCALLS, 0, CONFINING, "seccomp and dropped capabilities"},
    {GUARANTEE_SYSCALLS, 0, ROOT_ALONE, "seccomp and dropped capabilities"},
    {GUARANTEE_SYSCALLS, 0, CONFINING, ""},

    {GUARANTEE_CARVE_OUTS, TRAIT_NOTHING_TO_COVER, CONFINING, "Landlock; nothing is to be covered"},
    /* A mount covers a file and not its name, but it traps no call. */
    {GUARANTEE_CARVE_OUTS, TRAIT_SUITS_MOUNTS, CONFINING | HAS_MOUNTS, "a mount namespace"},
    {GUARANTEE_CARVE_OUTS, TRAIT_SUITS_MOUNTS, ROOT_ALONE, "a mount namespace"},
    {GUARANTEE_CARVE_OUTS, 0, CONFINING | BY_NAME, "the file broker"},
    {GUARANTEE_CARVE_OUTS, 0, ROOT_ALONE | BY_NAME, "the file broker"},
    {GUARANTEE_CARVE_OUTS, TRAIT_COVERS_EXIST, CONFINING | HAS_MOUNTS, "a mount namespace"},
    {GUARANTEE_CARVE_OUTS, TRAIT_COVERS_EXIST, ROOT_ALONE, "a mount namespace"},
    {GUARANTEE_CARVE_OUTS, 0, ROOT_ALONE | HAS_BROKER, ""},

    {GUARANTEE_TMPFS, TRAIT_NO_TMPFS, 0, "nothing is to be covered"},
    {GUARANTEE_TMPFS, 0, HAS_MOUNTS, "a mount namespace"},
    {GUARANTEE_TMPFS, TRAIT_ONLY_TMP, CONFINING | BY_NAME, "the file broker"},
    {GUARANTEE_TMPFS, 0, HAS_MOUNTS, ""},

    {GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, "a PID namespace"},
    {GUARANTEE_PROCESSES, TRAIT_MUST_HIDE, CONFINING | BY_NAME, "the file broker"},
    {GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, ""},
    {0}};
// clang-format on

/* Seccomp and namespaces cost as much to try as to use, so only a launch finds them missing. */
void os_survey_host(const struct order *order, struct host_survey *host)
{
    *host = (struct host_survey){.table = gate_means, .facilities = ALL_FACILITIES};
    if (order->parts.sandbox)
        order->parts.sandbox->survey(order, host);
}
