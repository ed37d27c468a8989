/* What a traced program did or tried, in the terms in which a policy judges it. */
#ifndef POSTERN_TRACE_ACTION_H
#define POSTERN_TRACE_ACTION_H

#include "compiler/tools/tracer/endpoint.h"
#include "runtime/linux/protocols/dns.h"

#include <stdbool.h>
#include <sys/types.h>

/* The name by which a file that is opened with O_TMPFILE is reported. */
#define UNNAMED_FILE "(a file with no name)"

enum action_kind {
    ACTION_LOOK, /* stat, access and the like, which take a grant only in a new root */
    ACTION_READ,
    ACTION_LIST,
    ACTION_RUN,
    ACTION_WRITE,  /* to a file that exists */
    ACTION_CHANGE, /* of mode, owner, times or attributes */
    ACTION_CREATE, /* this and the next three take a grant on the directory */
    ACTION_REMOVE,
    ACTION_MOVE, /* either end of a rename */
    ACTION_LINK, /* the source of a hard link */
    ACTION_SOCKET,
    ACTION_CONNECT,
    ACTION_SEND,
    ACTION_LOOK_UP, /* a DNS message, in either direction */
    ACTION_GREET,   /* a client says which host it wants, in TLS or HTTP */
    ACTION_BIND,
    ACTION_LISTEN,
    ACTION_OBSERVE, /* of a process outside the run, through /proc */
    ACTION_CALL     /* one that no confined program may make */
};

enum protocol {
    PROTOCOL_OTHER,
    PROTOCOL_TCP,
    PROTOCOL_UDP,
    PROTOCOL_UNIX,
    PROTOCOL_INTERFACES /* netlink's routing family */
};

struct action {
    enum action_kind kind;
    pid_t thread;
    pid_t process;     /* only of a network action */
    int error;         /* 0 if it succeeded; see `is_assumed` */
    bool is_assumed;   /* the tracer did not wait for the result */
    const char *path;  /* real; of a Unix socket too, with @ before an abstract name */
    const char *name;  /* absolute, as the program gave it, links unresolved; or null */
    bool is_reopened;  /* named through a descriptor, as /dev/stdout is */
    bool is_exclusive; /* created as temporary files are */
    bool is_opened;    /* by open and its kin */
    int open_flags;    /* if so */
    bool is_new;       /* the destination of a rename, where no regular file was */
    bool has_accepted; /* an ACTION_LISTEN that stands for taking a connection */
    const char *source, *destination; /* at either end of a rename; real, or null */
    bool is_like_shm_open;            /* opened or linked as shm_open and sem_open do it */
    bool is_interpreter;              /* run by the kernel, for the file reported before it */
    enum protocol protocol;
    int family, socket_type, socket_flags, socket_protocol; /* of ACTION_SOCKET */
    struct ip_address address;
    int port;
    bool is_loopback;
    size_t connection; /* numbers a connect, and what is heard on it later */
    /* Of ACTION_GREET. Only a request to a proxy has a port. The host is empty if the relay would
     * refuse the greeting whatever the name. */
    struct endpoint wanted;
    const struct dns_survey *lookup;
    const char *call; /* of ACTION_CALL, in words */
};

struct observer {
    /* Strings in the action last until it returns. */
    void (*see)(void *context, const struct action *action);
    void *context;
    /* Null, or told of each thread's end. A process ends after its other threads. */
    void (*see_end)(void *context, pid_t thread, bool has_succeeded);
    bool is_learning;     /* it also sees connections being accepted, and root giving itself up */
    bool sees_every_look; /* and not only those that fail */
};

static inline bool takes_directory(enum action_kind kind)
{
    return kind >= ACTION_CREATE && kind <= ACTION_LINK;
}

static inline bool takes_writing(enum action_kind kind)
{
    return kind >= ACTION_WRITE && kind <= ACTION_LINK;
}

static inline bool is_network_action(enum action_kind kind)
{
    return kind >= ACTION_SOCKET && kind <= ACTION_LISTEN;
}

#endif
