/* Carrying a plan out. Here a step that cannot be done fails the launch: see failure.h. */
#ifndef POSTERN_RUN_H
#define POSTERN_RUN_H

#include "runtime/record/records.h"

/* What a launch has made or holds, and must give back. */
struct run {
    struct plan *plan;
    struct result *result;
    bool is_rehearsal; /* do all that can be done without starting the program or writing a file */

    struct numbers kept; /* inherited descriptors above 2 that the program keeps */
    int caller_group;    /* the process group that the launcher was started in */

    const struct client_part *client; /* null unless an SSH client is being watched */
    bool is_traced;                   /* the supervisor is the tracer of the tree */

    bool holds_lock;
    os_handle lock;
    bool has_scratch; /* it exists on the host */
    os_handle scratch;
    struct made_file *made_files;
};

/* Takes exec.lock; returns whether it had to wait for it. */
bool take_lock(struct run *run);
void release_lock(struct run *run);

/* The scratch directory, and the files of {write} words. */
struct temporary_part {
    void (*make)(struct run *run); /* makes those that the plan has and that are not made yet */
    void (*remove)(struct run *run);
};

void make_scratch(struct run *run);
void remove_scratch(struct run *run);

/* Removes whatever is at a path, and follows no link. */
int64_t remove_tree(const char *path);

/* The platform provides the rest. */

/* What takes more than a plain gate does, where that is large enough to leave out. */
struct sandbox_part {
    void (*survey)(const struct order *order, struct host_survey *host);
    void (*run)(struct run *run);
    void (*tidy)(struct run *run); /* once the tree has ended, however that came about; or null */
    const char *(*name_route)(const struct plan *plan); /* for `check`; or null */
    void (*advise)(const struct run *run);              /* once all is recorded; or null */
};

/* Letting the program be executed, and then no other. */
struct noexec_part {
    void (*amend_words)(const struct plan *plan, struct strings *words);
    struct filter (*amend_filter)(struct filter filter);
    int64_t (*execute)(const char *const *words, const char *const *environment);
};

/* Three parts of the broker on Linux. */
struct request;
struct brokered_call;
struct event_loop;
struct known_socket;
struct socket_address;

/* Carrying out the program's calls on paths, so that carve-outs hold by name. */
typedef int64_t child_starter(void);
struct file_broker_part {
    int64_t (*start)(struct run *run, child_starter *start_child); /* returns as that does */
    void (*tidy)(void);
};

/* Letting a grant on one file follow its name. */
struct following_part {
    void (*survey)(struct plan *plan);          /* before any namespace is entered */
    uint32_t (*prepare)(const struct run *run); /* returns a mask of enum file_trap */
    /* Returns ANSWER_CONTINUE for a call that is about no such file. */
    int64_t (*answer)(const struct request *request, const struct brokered_call *call);
    void (*end)(struct result *result); /* in the supervisor, after the tree */
};

/* Letting the run reach the hosts of net.host, through the relay. */
struct hosts_part {
    void (*prepare)(const struct run *run);
    void (*surround)(const struct run *run); /* in a network namespace */
    void (*watch)(struct event_loop *loop);  /* there, for the first use of the network */
    void (*leave)(void);                     /* likewise, after the tree */
    /* Returns ANSWER_UNCLAIMED for a call that the rest of the broker is to answer. */
    int64_t (*answer)(const struct request *request);
    int64_t (*connect)(const struct request *request, struct known_socket *socket,
                       struct socket_address *address);
    void (*finish)(struct run *run);
};

/* Bounding the processes and the memory of the whole tree. The steps come in this order. */
struct rusage;
struct limits_part {
    void (*survey)(const struct order *order, struct host_survey *host);
    void (*hold)(struct run *run, int child); /* in the supervisor, as soon as there is a child */
    void (*enter)(struct run *run); /* meanwhile in the child, which is still the launcher's user */
    void (*end)(struct run *run);   /* in the supervisor, after the tree */
    void (*report)(
        const struct order *order); /* before the records, however the launch has ended */

    /* If the program is traced, these stand in for SIGCONT before it has started, and for wait4. */
    void (*continue_traced)(int child);
    int64_t (*poll_traced)(int *status, struct rusage *usage);
};

/* Ending the run when the SSH client goes away. */
struct client_part {
    void (*watch)(void);
    int64_t (*lock)(os_handle file, uint64_t wait_ms); /* os_lock, with `require` all the while */
    void (*require)(void);                             /* fails the launch if it has gone */
    void (*wake)(struct event_loop *loop); /* has the supervisor look when it may have */
    bool (*has_gone)(void);
    void (*blame)(struct result *result); /* for a run that has failed, if it has gone */
};

/* Calls `proceed`, which ends by os_end_launch. If the platform can, it does so in such a way that
 * killing one process cannot leave the run unended: then another kills the tree, fills in the
 * result and calls `recover`, which ends the launch in the same way. */
_Noreturn void os_protect_run(struct run *run, void (*proceed)(void), void (*recover)(void));

/* Starts the program, supervises it and ends its tree; fills in the result. */
void os_run(struct run *run);

/* Ends the launcher by `signal` if that is not 0, else with `code`. */
_Noreturn void os_end_launch(int64_t code, int signal);

/* Leftovers are processes that outlive the program. They are looked at after this long, and as
 * often again while they are at work. */
enum { LEFTOVER_PATIENCE_MS = 250 };

/* What the processes of a tree have done so far. */
struct activity {
    int64_t cpu_ms;
    int64_t bytes_written;
    bool is_busy;    /* one is running, or waits for a processor, a disk or a reader */
    bool is_stopped; /* one is, by a signal */
};

/* Whether they have done more between two looks than an idle daemon does. */
bool is_at_work(struct activity before, struct activity after);

/* Makes the result that of a timeout. `leftovers` says that the program itself had ended. */
void note_timeout(const struct run *run, bool leftovers);

#endif
