/* The one table of how Linux enforces each guarantee. A further route to one is a further row. */
#include "runtime/linux/host/host.h"

enum { CONFINING = HAS_LANDLOCK | HAS_SECCOMP, PORT_RULES = HAS_LANDLOCK_PORTS | HAS_SECCOMP };

// clang-format off
static const struct means linux_means[] = {
    {GUARANTEE_TREE, 0, HAS_SUBREAPER, "subreaper"},

    {GUARANTEE_NETWORK, TRAIT_NO_NETWORK, HAS_SECCOMP, "seccomp"},
    {GUARANTEE_NETWORK, TRAIT_LOOPBACK, HAS_OWN_NETWORK | HAS_SECCOMP,
     "a network namespace and seccomp"},
    {GUARANTEE_NETWORK, TRAIT_LOOPBACK, HAS_SECCOMP | HAS_BROKER, "seccomp and the broker"},
    /* Landlock misses a listen that picks its own port, so the broker must see the socket. */
    {GUARANTEE_NETWORK, TRAIT_PORTS, PORT_RULES | HAS_BROKER, "Landlock, seccomp and the broker"},
    {GUARANTEE_NETWORK, TRAIT_PORTS | TRAIT_NEVER_LISTENS, PORT_RULES, "Landlock and seccomp"},
    {GUARANTEE_NETWORK, TRAIT_PORTS, HAS_SECCOMP | HAS_BROKER, "seccomp and the broker"},

    {GUARANTEE_FILES, 0, HAS_LANDLOCK | HAS_LANDLOCK_DEVICES, "Landlock %s"},
    {GUARANTEE_FILES, 0, CONFINING | HAS_LANDLOCK_TRUNCATE, "Landlock %s and seccomp"},
    {GUARANTEE_FILES, 0, CONFINING, "Landlock %s and the broker"},

    /* Without Landlock a file could be moved into a grant. Without the broker, programs would leave
     * files with the wrong modes and times, and most would not notice. */
    {GUARANTEE_METADATA, 0, CONFINING | HAS_BROKER, "seccomp and the broker"},
    {GUARANTEE_METADATA, TRAIT_KEEPS_NO_FILES, CONFINING, "seccomp; denied inside the grants too"},

    {GUARANTEE_SOCKETS, 0, HAS_LANDLOCK_SOCKETS | HAS_SECCOMP, "Landlock and seccomp"},
    {GUARANTEE_SOCKETS, 0, HAS_SECCOMP | HAS_BROKER, "seccomp and the broker"},
    {GUARANTEE_SOCKETS, TRAIT_NO_SOCKET_GRANT, HAS_SECCOMP, "seccomp; connected pairs only"},

    /* Without Landlock other processes could be traced. */
    {GUARANTEE_SIGNALS, 0, CONFINING | HAS_BROKER, "Landlock, seccomp and the broker"},
    {GUARANTEE_SIGNALS, 0, CONFINING, "Landlock and seccomp"},

    /* Root owns the files of /proc and /sys that configure the kernel. */
    {GUARANTEE_SYSCALLS, 0, CONFINING, "seccomp and dropped capabilities"},
    {GUARANTEE_SYSCALLS, TRAIT_UNPRIVILEGED, HAS_SECCOMP, "seccomp and dropped capabilities"},

    {GUARANTEE_CARVE_OUTS, TRAIT_NOTHING_TO_COVER, CONFINING, "Landlock; nothing is to be covered"},
    {GUARANTEE_CARVE_OUTS, 0, CONFINING | HAS_MOUNTS, "a mount namespace"},

    {GUARANTEE_TMPFS, TRAIT_NO_TMPFS, 0, "nothing is to be covered"},
    {GUARANTEE_TMPFS, 0, HAS_MOUNTS, "a mount namespace"},
    {GUARANTEE_TMPFS, TRAIT_ONLY_TMP, 0, "the scratch directory stands in for /tmp"},

    {GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, "a PID namespace"},
    {0}};
// clang-format on

/* Seccomp and namespaces cost as much to try as to use, so only a launch finds them missing. */
void os_survey_host(const struct order *order, struct host_survey *host)
{
    *host = (struct host_survey){.table = linux_means, .facilities = ALL_FACILITIES};
    if (order->parts.sandbox)
        order->parts.sandbox->survey(order, host);
}
