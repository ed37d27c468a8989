/* The failed actions of a launched program, each with its cause. */
#ifndef POSTERN_TRACE_WHY_DENIALS_H
#define POSTERN_TRACE_WHY_DENIALS_H

#include "compiler/base/set.h"
#include "compiler/tools/tracer/destinations.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/reach.h"

/* What it would take for the action to succeed. */
enum need {
    NEED_NOTHING,        /* it is no denial */
    NEED_PERMISSION,     /* of the ordinary kind: it fails without a policy too */
    NEED_NO_CONFINEMENT, /* no confined policy allows it */
    NEED_OTHER_NAME,     /* no line can have the one that was looked up */
    NEED_READ,
    NEED_WRITE,
    NEED_SIGHT,        /* a new root lacks a file that the program has only looked for */
    NEED_LINK,         /* it lacks a link on the way to `target`, which is not a real path */
    NEED_PROCESSES,    /* they are hidden */
    NEED_EXECUTION,    /* exec.noexec forbids it */
    NEED_NO_COVER,     /* `obstacle` has put something else in its place, or keeps its name */
    NEED_SOCKET,       /* fs.socket */
    NEED_UNIX_SOCKETS, /* any, on a host that cannot tell them apart */
    NEED_CONNECT,      /* to `hosts` or `ports`, which may be unknown */
    NEED_BIND,
    NEED_NETWORK
};

struct ports {
    ARRAY_OF(int);
};

struct denial {
    enum need need;
    enum action_kind kind;
    bool is_probe; /* the program has only looked for the file */
    const char *process;
    const char *operation;
    const char *path;   /* that the operation names, or null */
    const char *target; /* the path that a grant must cover */
    struct ports ports;
    struct endpoints hosts;
    const struct path_rule *obstacle; /* the `hide`, `tmpfs` or carve-out in its way, or null */
    int error;
    bool is_harmless;     /* programs try this, and go on without */
    bool is_beyond_hosts; /* no `host` line would allow it */
    bool is_protected;    /* allowing it would undo a protection, which only the user may do */
    const char *advice;   /* see find_remedy */
};

struct inquiry {
    struct arena *arena;
    const struct policy *policy;
    const struct plan *plan;

    const char *start; /* the program's working directory; null until it runs */
    struct path_map map;
    struct set programs; /* that did run, whatever grants them */
    struct set own_ports;
    struct destinations destinations; /* in the modes `loopback` and `hosts` */
    bool read_resolver_settings, read_address_ranking;

    struct set seen;
    struct {
        ARRAY_OF(struct denial);
    } denials;
};

/* An observer's `see`, for a `struct inquiry`. Each denial is kept once. */
void examine_action(void *inquiry, const struct action *action);

/* Keeps a copy of a denial, unless it has been seen. */
void keep_denial(struct inquiry *inquiry, struct arena *scratch, struct denial denial);

/* After the run, keeps a denial for each name and destination that the policy does not admit. */
void judge_hosts(struct inquiry *inquiry);

static inline bool needs_network(const struct denial *denial)
{
    return denial->need >= NEED_CONNECT;
}

/* Whether the run has a loopback of its own, and reaches nothing else but listed hosts. */
static inline bool has_own_network(const struct policy *policy)
{
    return policy->net.mode.number == NET_LOOPBACK || policy->net.mode.number == NET_HOSTS;
}

/* After the run, forgets the denials that only repeat another, and marks those that are probes. */
void sift_denials(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded);

/* The two halves of that, which fill in `need` and what goes with it. */
void judge_file_action(const struct inquiry *inquiry, struct arena *scratch,
                       const struct action *action, struct denial *denial);
void judge_network_action(const struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, struct denial *denial);

/* Whether the action failed because the thread's root lacks this file, which the host has. */
bool is_out_of_sight(const struct inquiry *inquiry, struct arena *scratch,
                     const struct action *action, const char *path);

/* Returns the denial of a link that the action had to follow and the thread's root lacks; or one
 * with NEED_NOTHING. `denial` is the judgement of the action itself. */
struct denial judge_links(const struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, const struct denial *denial);

/* Whether the thread has a file of the run's own at this path: shared memory, or a terminal. */
bool is_private_file(struct arena *scratch, pid_t thread, const char *path);

/* Whether the thread finds something else where the host has a socket. */
bool is_covered_socket(struct arena *scratch, pid_t thread, const char *path);

/* Whether owners and modes would let this thread use a file in an access() mode; with 0, whether
 * they would let it change the file's mode. */
bool is_ordinarily_allowed(struct arena *scratch, pid_t thread, const char *path, int mode);

#endif
