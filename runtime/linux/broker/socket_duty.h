/* What a launch leaves to the broker about sockets, because the host's kernel cannot do it. */
#ifndef POSTERN_BROKER_SOCKET_DUTY_H
#define POSTERN_BROKER_SOCKET_DUTY_H

enum socket_duty {
    DUTY_UNIX = 1 << 0,          /* to keep the program from the Unix sockets of others */
    DUTY_LOOPBACK = 1 << 1,      /* to keep the loopback private */
    DUTY_PORTS = 1 << 2,         /* to let no listen pass unseen, as net.mode = ports needs */
    DUTY_ALL_PORTS = 1 << 3,     /* and to enforce the rest of that mode too */
    DUTY_MAKE_INTERNET = 1 << 4, /* to make these sockets for the program, and keep a copy */
    DUTY_MAKE_UNIX = 1 << 5,     /* the same for Unix and netlink sockets */
    DUTY_NAMES = 1 << 6          /* to keep a socket from being made in a carve-out */
};

#endif
