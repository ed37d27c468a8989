/* The verdicts about sockets, which come last in enum verdict. */
#ifndef POSTERN_SOCKET_VERDICT_H
#define POSTERN_SOCKET_VERDICT_H

// clang-format off
#define SOCKET_VERDICTS                                                \
    VERDICT_UNIX_SOCKET, /* Landlock 9, else denied */                 \
    VERDICT_LISTEN       /* the broker, where ports are enforced */
// clang-format on

#define FIRST_SOCKET_VERDICT VERDICT_UNIX_SOCKET

#endif
