/* The one table of how macOS enforces each guarantee. */
#include "runtime/macos/macos.h"

// clang-format off
#define MACOS_MEANS(X)                                                                             \
    X(GUARANTEE_TREE, 0, HAS_PROCESS_LIST, "a process group")                                      \
    X(GUARANTEE_NETWORK, TRAIT_NO_NETWORK, HAS_SEATBELT, "Seatbelt")                               \
    X(GUARANTEE_NETWORK, TRAIT_PORTS, HAS_SEATBELT, "Seatbelt")                                    \
    X(GUARANTEE_NETWORK, TRAIT_LOOPBACK, HAS_OWN_NETWORK, "")                                      \
    X(GUARANTEE_FILES, 0, HAS_SEATBELT, "Seatbelt")                                                \
    X(GUARANTEE_METADATA, 0, HAS_SEATBELT, "Seatbelt")                                             \
    X(GUARANTEE_SOCKETS, 0, HAS_SEATBELT, "Seatbelt")                                              \
    X(GUARANTEE_SIGNALS, 0, HAS_SEATBELT, "Seatbelt")                                              \
    X(GUARANTEE_SYSCALLS, 0, HAS_CAPABILITIES, "")                                                 \
    X(GUARANTEE_SYSCALLS, TRAIT_UNPRIVILEGED, HAS_SEATBELT, "Seatbelt")                            \
    X(GUARANTEE_CARVE_OUTS, 0, HAS_SEATBELT, "Seatbelt")                                           \
    X(GUARANTEE_TMPFS, TRAIT_NO_TMPFS, 0, "nothing is to be covered")                              \
    X(GUARANTEE_TMPFS, 0, HAS_MOUNTS, "")                                                          \
    X(GUARANTEE_TMPFS, TRAIT_ONLY_TMP | TRAIT_TMP_UNGRANTED, HAS_SEATBELT,                         \
      "not enforced: /tmp stays closed")                                                           \
    X(GUARANTEE_LIMITS, 0, HAS_TREE_LIMITS, "")                                                    \
    X(GUARANTEE_PROCESSES, 0, HAS_OWN_PIDS, "")
// clang-format on

static const struct means macos_means[] = {MACOS_MEANS(AS_MEANS){0}};

void os_survey_host(const struct order *order, struct host_survey *host)
{
    (void)order;
    *host = (struct host_survey){.table = macos_means,
                                 .names = MACOS_MEANS(AS_NAME_OF_MEANS),
                                 .facilities = HAS_PROCESS_LIST | HAS_SEATBELT};
    if (list_group(getpgrp()).count == 0)
        note_absence(host, HAS_PROCESS_LIST, "the launcher may not list processes",
                     "run it outside other sandboxes");
    note_absence(host, HAS_OWN_NETWORK, "macOS has no private loopback", "use net.mode = ports");
    note_absence(host, HAS_OWN_PIDS, "macOS cannot hide processes", "unset sandbox.hide_processes");
    note_absence(host, HAS_TREE_LIMITS, "macOS cannot bound a tree", "run it on Linux");
    note_absence(host, HAS_MOUNTS, "only /tmp has a stand-in, and only if no grant covers it",
                 "use {scratch} in its place");
    note_absence(host, HAS_CAPABILITIES, "macOS cannot take root's privileges away",
                 "set exec.user");
}
