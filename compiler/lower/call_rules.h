/* What the seccomp program does with each system call. */
#ifndef POSTERN_CALL_RULES_H
#define POSTERN_CALL_RULES_H

#include "runtime/order/order.h"

#include <stddef.h>

/* X(name, what it does) */
#define CALL_RULES(X)                                                                            \
    X(RULE_SOCKET, "only the socket families that net.mode and the `sockets` guarantee admit")   \
    X(RULE_SOCKET_PAIR, "Unix pairs only; when confined below Landlock 9, connected ones")       \
    X(RULE_FAST_OPEN_2, "denied with MSG_FASTOPEN")                                              \
    X(RULE_FAST_OPEN_3, "denied with MSG_FASTOPEN")                                              \
    X(RULE_LISTEN, "brokered: on a port of net.bind")                                            \
    X(RULE_ABSENT, "ENOSYS")                                                                     \
    X(RULE_DENIED, "EPERM")                                                                      \
    X(RULE_METADATA, "brokered: inside the write grants")                                        \
    X(RULE_TRUNCATE, "brokered below Landlock 3")                                                \
    X(RULE_OPEN_1, "no set-uid file, no truncating without writing, no opening for ioctl alone") \
    X(RULE_OPEN_2, "no set-uid file, no truncating without writing, no opening for ioctl alone") \
    X(RULE_MODE_1, "no set-uid file")                                                            \
    X(RULE_MODE_2, "no set-uid file")                                                            \
    X(RULE_IOCTL, "no typing into the terminal; file flags are brokered")                        \
    X(RULE_FCNTL, "no SIGIO below Landlock 6")                                                   \
    X(RULE_SIGNAL, "brokered below Landlock 6: to the run's own processes")                      \
    X(RULE_PIDFD_SIGNAL, "ENOSYS below Landlock 6")                                              \
    X(RULE_PROCESS, "brokered: on the run's own processes")                                      \
    X(RULE_PRIORITY, "brokered: on the run's own processes")                                     \
    X(RULE_IO_PRIORITY, "brokered: on the run's own processes")                                  \
    X(RULE_NAMESPACES, "no new namespace")                                                       \
    X(RULE_SECCOMP, "no listener")

#define RULE_NAME(name, text) name,
enum rule { CALL_RULES(RULE_NAME) RULE_COUNT };

enum rule_scope { WHEN_FILTERED, WHEN_PORTS, WHEN_CONFINED };

struct call_rule {
    const char *call;
    int16_t numbers[2]; /* by enum architecture; negative where there is no such call */
    enum rule rule;
    enum rule_scope scope;
};

extern const struct call_rule call_rules[];
extern const size_t call_rule_count;

/* When confined, calls from this number on do not exist: nobody has judged them. */
extern const uint32_t first_unknown_call;

bool rule_applies(const struct call_rule *rule, const struct order *order);

#endif
