/* The verdicts about sockets, which come last in enum verdict. "The broker" means only where the
 * launch gives it a duty that takes the call; elsewhere the call is allowed. */
#ifndef POSTERN_SOCKET_VERDICT_H
#define POSTERN_SOCKET_VERDICT_H

// clang-format off
#define SOCKET_VERDICTS                                                                    \
    VERDICT_UNIX_SOCKET,     /* Landlock 9, else checked by the broker, else denied */     \
    VERDICT_UNIX_DATAGRAMS,  /* Landlock 9, else replaced by the broker, else denied */    \
    VERDICT_NETLINK_SOCKET,  /* made by the broker */                                      \
    VERDICT_INTERNET_SOCKET, /* made by the broker */                                      \
    VERDICT_PLAIN_UDP,       /* where there is no UDP: the broker, else denied */          \
    VERDICT_INTERFACE,       /* a question about one: the broker, unless there is UDP */   \
    VERDICT_CONNECT,         /* the broker */                                              \
    VERDICT_BIND,            /* the broker */                                              \
    VERDICT_LISTEN,          /* the broker; without one, denied if ports are enforced */   \
    VERDICT_LOOPBACK_CALL,   /* a network namespace, else the broker */                    \
    VERDICT_LOOPBACK_DENIED, /* a network namespace, else denied */                        \
    VERDICT_LOOPBACK_IGNORED /* a network namespace, else it succeeds and does nothing */
// clang-format on

#define FIRST_SOCKET_VERDICT VERDICT_UNIX_SOCKET

#endif
