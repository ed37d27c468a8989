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

/* Why the line that would allow a denial is left to the user. */
enum hindrance {
    NOT_HINDERED,
    HINDERED_BY_PROTECTION, /* it would undo one */
    HINDERED_BY_BREADTH     /* it would give away much, or secrets */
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
    const char *saved; /* the file that a new, temporary one was to replace; or null */
    int error;
    bool is_minor;        /* programs try this, and go on without */
    bool is_doubtful;     /* minor, unless nothing else explains a failure */
    bool is_named;        /* the command line of the process has the path */
    bool has_failed;      /* a process that met it has not ended well */
    bool is_own_talk;     /* among the run's processes, on a port that is new each time */
    bool is_beyond_hosts; /* no `host` line would allow it */
    bool has_guessed_port;
    bool is_lookup; /* by a resolver, whose socket was denied */
    enum hindrance hindrance;
    const char *advice; /* see find_remedy */
};

/* A process has met the denial with this index. */
struct meeting {
    pid_t process;
    size_t denial;
};

/* What is known of a lookup only while its process is alive. */
struct asker {
    pid_t process;
    int likely_port; /* or 0 */
};

/* A process has bound a port of its choice on the run's own loopback. */
struct server {
    const char *process;
    int port;
};

struct inquiry {
    struct arena *arena;
    const struct policy *policy;
    const struct sources *sources; /* of the policy */
    const struct plan *plan;

    const char *start;                   /* the program's working directory; null until it runs */
    const struct repository *repository; /* that it starts in, or null */
    struct path_map map;
    struct path_map network_files; /* see comes_with_network */
    struct set programs;           /* that did run, whatever grants them */
    struct set own_ports;
    struct {
        ARRAY_OF(struct server);
    } servers;
    struct destinations destinations; /* with an own network; its lookups also under `none` */
    struct {
        ARRAY_OF(struct asker);
    } askers; /* one for each of those lookups */
    bool read_resolver_settings, read_address_ranking;

    struct {
        ARRAY_OF(struct meeting);
    } meetings;                /* in the order of time, each once */
    struct set met, succeeded; /* the meetings as text; the processes that exited with 0 */
    struct set seen;           /* numbers the denials */
    struct {
        ARRAY_OF(struct denial);
    } denials;

    struct set trials[2]; /* the lines that could_add has refused, and those that it has not */
};

/* An observer's `see`, for a `struct inquiry`. Each denial is kept once. */
void examine_action(void *inquiry, const struct action *action);

/* Its `see_end`. */
void examine_end(void *context, pid_t thread, bool has_succeeded);

/* Keeps a copy of a denial, unless it has been seen. `process` is 0 if it is not known. */
void keep_denial(struct inquiry *inquiry, struct arena *scratch, struct denial denial,
                 pid_t process);

/* Returns whether the stack of a resolver's thread holds the query that it was about to send. */
bool find_question(struct arena *scratch, pid_t thread, struct dns_question *question);

/* Returns the port on which a command most likely wants a host that is in no URL; or 0. */
int guess_port(struct str command, const char *process, const char *host);

/* Returns the file that the thread means to replace by the temporary one at this path, or null. */
const char *file_being_saved(struct arena *scratch, pid_t thread, const char *temporary);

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

static inline bool needs_file(const struct denial *denial)
{
    return denial->need >= NEED_READ && denial->need <= NEED_LINK;
}

/* After the run, forgets the denials that only repeat another, and marks the minor ones. */
void weigh_denials(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded);

/* Makes the doubtful denials count, those with a narrow cure first; returns whether there was one.
 */
bool drop_doubts(struct inquiry *inquiry);

/* Whether it is of a resolver's file or the CA store, which come with any network. */
bool comes_with_network(struct inquiry *inquiry, const struct denial *denial);

/* Whether Git was kept from a file of its work tree. It then takes the file for changed or removed,
 * and next time it will want others. */
bool is_git_reading_project(const struct inquiry *inquiry, const struct denial *denial);

/* The two halves of examine_action, which fill in `need` and what goes with it. */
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

/* Returns the denial that a program meets just by starting, or one with NEED_NOTHING. */
struct denial judge_start_of_git(const struct inquiry *inquiry, struct arena *scratch,
                                 const struct action *action);

/* Whether the thread has a file of the run's own at this path: shared memory, or a terminal. */
bool is_private_file(struct arena *scratch, pid_t thread, const char *path);

/* Whether its /proc is that of a PID namespace. */
bool has_own_proc(struct arena *scratch, pid_t thread);

/* Whether the thread finds a file of another kind than the host has at this path. */
bool is_covered(struct arena *scratch, pid_t thread, const char *path);

/* Whether owners and modes would let this thread use a file in an access() mode; with 0, whether
 * they would let it change the file's mode. */
bool is_ordinarily_allowed(struct arena *scratch, pid_t thread, const char *path, int mode);

#endif
