/* What the seccomp program does with each system call. */
#ifndef POSTERN_CALL_RULES_H
#define POSTERN_CALL_RULES_H

#include "runtime/linux/sys/calls.h"
#include "runtime/order/order.h"

#include <stddef.h>

/* X(name, the orders that it applies to, what it does) */
#define CALL_RULES(X)                                                                            \
    X(RULE_NONE, WHEN_NEVER, "allowed")                                                          \
    X(RULE_SOCKET, WHEN_FILTERED,                                                                \
      "only the socket families that net.mode and the `sockets` guarantee admit")                \
    X(RULE_SOCKET_PAIR, WHEN_FILTERED, "Unix pairs only")                                        \
    X(RULE_CONNECT, WHEN_SANDBOXED, "brokered where the kernel cannot judge the address")        \
    X(RULE_BIND, WHEN_SANDBOXED, "brokered where the kernel cannot judge the address")           \
    X(RULE_LISTEN, WHEN_SANDBOXED, "brokered where the kernel cannot judge the address")         \
    X(RULE_SOCKET_NAME, WHEN_LOOPBACK, "brokered without a network namespace")                   \
    X(RULE_SOCKET_OPTION, WHEN_LOOPBACK, "brokered without a network namespace")                 \
    X(RULE_PEER_NAME, WHEN_HOSTS, "brokered without a network namespace")                        \
    X(RULE_SENDER, WHEN_HOSTS, "brokered without a network namespace")                           \
    X(RULE_SENDER_OF_MESSAGE, WHEN_HOSTS, "brokered without a network namespace")                \
    X(RULE_FAST_OPEN, WHEN_TCP_JUDGED, "denied with MSG_FASTOPEN")                               \
    /* A ring makes calls that no filter sees. */                                                \
    X(RULE_RING, WHEN_FILTERED, "ENOSYS")                                                        \
    /* The arguments lie in memory, where a filter cannot see them. */                           \
    X(RULE_OPAQUE, WHEN_CONFINED, "ENOSYS")                                                      \
    X(RULE_ABSENT, WHEN_CONFINED, "ENOSYS")                                                      \
    X(RULE_DENIED, WHEN_CONFINED, "EPERM")                                                       \
    X(RULE_METADATA, WHEN_CONFINED, "inside the write grants: by read-only mounts, or brokered") \
    X(RULE_OWNER, WHEN_CONFINED, "inside the write grants: by read-only mounts, or brokered")    \
    X(RULE_GET_ATTRIBUTE, WHEN_CONFINED, "brokered: inside the grants")                          \
    X(RULE_LIST_ATTRIBUTES, WHEN_CONFINED, "brokered: inside the grants")                        \
    X(RULE_TRUNCATE, WHEN_CONFINED, "brokered below Landlock 3, without read-only mounts")       \
    X(RULE_OPEN, WHEN_CONFINED,                                                                  \
      "no set-uid file, no truncating without writing, no opening for ioctl alone")              \
    X(RULE_MODE, WHEN_CONFINED, "no set-uid file")                                               \
    X(RULE_PATH, WHEN_CONFINED, "brokered where a carve-out or a grant must hold by name")       \
    X(RULE_HANDLER, WHEN_CONFINED,                                                               \
      "where files are brokered, SIGCHLD interrupts no call of sh or Ruby")                      \
    X(RULE_LANDLOCK, WHEN_CONFINED, "ENOSYS where the broker opens files")                       \
    X(RULE_PRIVATE_NAME, WHEN_CONFINED, "brokered without namespaces: the run's own /dev/shm")   \
    X(RULE_LINK, WHEN_CONFINED,                                                                  \
      "brokered for /dev/shm, and between the write grants of a new root")                       \
    X(RULE_MOVE, WHEN_CONFINED, "brokered between the write grants of a new root")               \
    X(RULE_SYSTEM_V, WHEN_CONFINED, "brokered without namespaces: the run's own objects")        \
    X(RULE_DUMPABLE, WHEN_SANDBOXED, "stays dumpable where the broker could not read it")        \
    X(RULE_IOCTL, WHEN_CONFINED,                                                                 \
      "no typing into the terminal; only listed commands reach a file system")                   \
    X(RULE_FCNTL, WHEN_CONFINED, "SIGIO only to the run's own processes")                        \
    X(RULE_KILL, WHEN_CONFINED, "brokered below Landlock 6: to the run's own processes")         \
    X(RULE_SIGNAL, WHEN_CONFINED, "brokered below Landlock 6: to the run's own processes")       \
    X(RULE_PIDFD_SIGNAL, WHEN_CONFINED, "ENOSYS below Landlock 6")                               \
    X(RULE_LIMITS, WHEN_CONFINED, "brokered: on the run's own processes")                        \
    X(RULE_PROCESS, WHEN_CONFINED, "brokered: on the run's own processes")                       \
    X(RULE_PRIORITY, WHEN_CONFINED, "brokered: on the run's own processes")                      \
    X(RULE_IO_PRIORITY, WHEN_CONFINED, "brokered: on the run's own processes")                   \
    X(RULE_JOIN_GROUP, WHEN_CONFINED, "brokered: into the run's own process groups")             \
    X(RULE_NAMESPACES, WHEN_CONFINED, "no new namespace")                                        \
    X(RULE_SECCOMP, WHEN_CONFINED, "no listener")

#define RULE_NAME(name, scope, text) name,
enum rule { CALL_RULES(RULE_NAME) RULE_COUNT };

/* A row of JUDGED_CALLS. */
struct call_rule {
    const char *call;
    int16_t numbers[2]; /* by enum architecture; negative where there is no such call */
    enum rule rule;
    enum call_use use;
    const char *arguments;
};

extern const struct call_rule call_rules[];
extern const size_t call_rule_count;

/* When confined, calls from this number on do not exist: nobody has judged them. */
extern const uint32_t first_unknown_call;

bool rule_applies(const struct call_rule *rule, const struct order *order);

#endif
