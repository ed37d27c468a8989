/* Starting and supervising the program. A launch is three processes that share their memory:
 *
 * - The front is the one that the caller started. It passes signals on, and exits as the run did.
 * - The guardian is its child, in a group of its own. It starts the program, is the subreaper of
 *   the tree, cleans up and writes the records, also when the front is killed.
 * - The witness stays in the caller's process group, and tells the front whether a signal went to
 *   that whole group.
 *
 * The supervisor is the process that waits for the program: the guardian or, where there are
 * namespaces, a delegate inside them. */
#ifndef POSTERN_LINUX_SUPERVISE_H
#define POSTERN_LINUX_SUPERVISE_H

#include "runtime/linux/host/host.h"

/* The event loop. It never blocks but in waiting, so the timeout is always on time. Each process
 * has its own; zero is a loop that waits for signals alone. */

/* Acts on a descriptor that is readable or hung up, without blocking; returns whether to go on
 * watching it. */
typedef bool descriptor_handler(int descriptor, int events);

enum { MOST_WATCHED = 4 };

struct event_loop {
    struct pollfd watched[1 + MOST_WATCHED]; /* the first is for signals */
    descriptor_handler *handlers[1 + MOST_WATCHED];
    int count;
    int bell;          /* in a delegate, the pipe by which it wakes the guardian; else 0 */
    bool has_seen_end; /* of the front, or of a protection */
};

/* Lets a loop watch descriptors. It can fail, so it comes before there is a child to lose. */
void open_event_loop(struct event_loop *loop);
void watch_descriptor(struct event_loop *loop, int descriptor, descriptor_handler *handler);

/* Returns the next signal that this process gets, or 0 at the deadline. A descriptor's handler that
 * has run counts as a SIGCHLD. */
int next_signal(struct event_loop *loop, int64_t deadline, struct siginfo *info);

/* Starts a process or a thread in this memory, which runs `entry` on the unused part of this stack.
 * Until that has ended or executed, the caller must make no deep call. */
int64_t start_helper(int64_t flags, void (*entry)(void));
void *unused_stack(void);

/* Starts a thread of this process, with a stack and a working directory of its own. */
int64_t start_supervisor_thread(void (*entry)(void));

/* Sleeps while `word` is `value`, at most until the deadline; returns whether it has changed. */
bool await_change(uint32_t *word, uint32_t value, int64_t deadline);
void wake_waiters(uint32_t *word);

/* What the processes tell each other. A SIGCHLD makes one look. */

enum { LAST_FOR_TERMINAL, LAST_FOR_RELAY, LAST_ERRANDS };

struct shared_state {
    int front, guardian;
    int program;             /* or the delegate, as the guardian numbers it */
    uint32_t steps_to_start; /* before the program may be executed */
    _Atomic bool front_is_dead;
    _Atomic bool is_unprotected; /* a protection is lost or a limit passed: kill the tree at once */
    _Atomic bool tree_has_ended;
    _Atomic bool is_interrupted; /* the caller has asked for an end since the tree has had one */
    _Atomic bool has_thread;     /* which may be stuck in a file system, and keep its process */
    _Atomic int stop_signal;     /* by which the front is to stop, or 0 */
    _Atomic bool front_is_stopping;
    _Atomic bool processes_share_descriptors; /* in the tree; the broker or the tracer sees that */
    /* Before Linux 5.7, reading a thread's `io` or `syscall` waits while its process executes a
     * program, which waits for the tracer, if there is one, to reap the other threads. */
    bool execution_blocks_proc;
    void (*_Atomic errand)(void); /* for the front to run now, or null */
    void (*_Atomic last_errands[LAST_ERRANDS])(
        void);              /* for it to run when the run has ended, or null */
    _Atomic bool has_ended; /* the records are written, and the next two are set */
    int64_t exit_code;
    int exit_signal;
};
extern struct shared_state shared;

/* Has a process look at the shared state. */
void ring(int process);

/* Takes one of `steps_to_start`. */
void allow_start(void);

/* In the front: hands a signal to the supervisor. */
void post_signal(int signal, bool reached_group);

/* In the guardian or a delegate: takes note of a signal that came straight to it. */
void note_own_signal(int signal);

/* The same for those that are pending. */
void note_pending_signals(void);

/* The witness. */
void start_witness(void *stack);
bool has_reached_group(const struct siginfo *info);
void dismiss_witness(void);
void reap_witness(void);

/* Reaps a helper if it has ended, and returns whether to stop waiting for it. One that `is_done`
 * may be kept by a thread or a process that is stuck, so it gets only a moment more, for which this
 * sets the deadline. */
bool helper_has_ended(int helper, bool is_done, int64_t *deadline);

/* Lets go of the caller's streams, which a thread that is stuck would keep open. */
void close_streams_of_thread(void);

/* What a sandbox does round the start of the program. */
struct start_hooks {
    bool watches; /* `started` may add a descriptor to the loop */
    /* Returns what `start_child` does, in whichever thread; or is null. */
    int64_t (*start)(struct run *run, child_starter *start_child);
    void (*confine)(struct run *run);                          /* in the child */
    void (*started)(struct run *run, struct event_loop *loop); /* in the supervisor */
    void (*ended)(void); /* likewise, after the tree; or null */
};

/* Starts the program and supervises it from this process. */
void start_and_supervise(struct run *run, struct event_loop *loop, const struct start_hooks *hooks);

void become_subreaper(struct plan *plan);

/* In the guardian: goes where no signal to the caller's group reaches. Its first child, which must
 * stay there, has been started. */
void leave_callers_group(void);

/* Whether the child has yet to execute the program, and so has the launcher's code and memory. */
bool is_spawning(void);

/* Does what start_and_supervise does in a delegate, made with these clone flags, which first calls
 * `prepare`. Returns null; or why there could be no delegate, or what `prepare` failed with, and
 * then nothing has been started. */
const struct error *delegate_run(struct run *run, int64_t flags, void (*prepare)(struct run *run),
                                 const struct start_hooks *hooks);

/* In a delegate: has the front, which is outside the namespaces, run `task`. Returns its result. */
int64_t run_in_front(int64_t (*task)(void));

/* In a delegate: has the guardian look at the shared state, and ring the front for an errand. */
void ring_guardian(void);

/* Whether an error says that something has run out, and not that the host lacks a facility. */
static inline bool is_shortage(int64_t error)
{
    return error == -EAGAIN || error == -ENOMEM || error == -EMFILE || error == -ENFILE;
}

// clang-format off
#define LOAD(member) {BPF_LD | BPF_ABS, 0, 0, offsetof(struct seccomp_data, member)}
#define BRANCH(at, value, if_equal, if_not) \
    [at] = {BPF_JMP | BPF_JEQ, (if_equal) - (at) - 1, (if_not) - (at) - 1, value}
// clang-format on

/* Installs a seccomp program on this process, with no new privileges; returns the call's result. */
int64_t install_filter(const struct instruction *instructions, uint32_t count, unsigned flags);

/* The same for the filter under which the order's program runs. */
int64_t filter_program(const struct order *order, struct filter filter, unsigned flags);

/* Goes on without seccomp, for which install_filter returned `error`, or fails. */
void do_without_seccomp(struct plan *plan, int64_t error);

/* The memory of one user of list_descendants. Zero is fresh. */
struct process_list {
    struct text ids, path;
    bool stops_each; /* sends SIGSTOP to each process as soon as it is seen */
};

/* Returns the ids of this process's descendants, which last until the list is used again. */
struct numbers list_descendants(struct process_list *list);

/* Calls `visit` with the id of each thread of a process. `path` is for its own use. */
void list_threads(struct text *path, int process, os_visitor *visit, void *context);

/* Returns the number of the call in which a thread sleeps, IS_RUNNING, or -1. */
enum { IS_RUNNING = -2 };
int64_t call_of_thread(struct text *path, int thread);

/* Returns the letter of a thread's state, or NUL if that cannot be read. */
char state_of_thread(struct text *path, int thread);

/* The numbers in a process's stat file, as proc(5) counts its fields. */
enum stat_field {
    STAT_PARENT = 4,
    STAT_GROUP = 5,
    STAT_TERMINAL = 7,
    STAT_FOREGROUND = 8,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_FIRST_TIME = 14, /* four: its own times, and its reaped children's */
    STAT_LAST_TIME = 17,
    STAT_THREADS = 20,
    STAT_START_TIME = 22
};

/* These read a stat file. They return NUL or -1 for a field that is missing or negative. */
char stat_state(const char *line);
int64_t stat_number(const char *line, enum stat_field field);

#endif
