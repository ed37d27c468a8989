/* What the files in posix/ share with each other and with the platform that uses them. */
#ifndef POSTERN_POSIX_H
#define POSTERN_POSIX_H

#include "runtime/execute/run.h"

#define NO_DEADLINE INT64_MAX

/* A loop of at most three rounds, for a call that should never fail and that the supervisor cannot
 * do without. */
#define RETRY_WHILE(condition) for (int attempt = 0; attempt < 3 && (condition); attempt++)

/* How long os_write_stream waits for a reader that takes nothing. */
enum { STREAM_PATIENCE_MS = 2000 };

/* The platform provides these. */

/* Holds SIGPIPE and SIGXFSZ, and remembers what the program is to inherit. */
int64_t take_over_signals(void);

/* Has a signal call `handler`, with all others held, unless the caller ignores or holds it. */
void catch_signal(int signal, void (*handler)(int signal));

/* Whether the caller has left a signal ignored. */
bool is_ignored(int signal);

/* Makes a call that may block, and interrupts it after so long; it then returns EINTR. */
int64_t with_time_limit(uint64_t wait_ms, int64_t (*call)(const void *context),
                        const void *context);

/* Makes a pipe larger if it is full, where that can be done. */
void make_room_in_pipe(int descriptor, size_t length);

/* Keeps the launcher's environment from the program. */
int64_t protect_launcher(void);

/* Sets `uid` and `gid`, and appends the user's groups, each a uint32_t, the primary one first.
 * Returns 1, or 0 if there is no such user, or an error. `groups` may be null. */
int64_t look_up_user(const char *name, struct identity *user, struct text *groups);

/* Returns 0 once the descriptor takes bytes again, or an error. */
int64_t await_writable(int descriptor);

/* What a supervisor sleeps in. */
struct event_loop;

/* Sleeps until there is a signal for the run, and returns it; returns 0 at the deadline, which is
 * on the clock of os_monotonic_us. SIGCHLD says that a child may have changed, and SIGKILL that the
 * launcher was killed. `reached_group` says that the caller's whole process group got the signal.
 */
int await_signal(struct event_loop *loop, int64_t deadline, bool *reached_group);

/* Stops the launcher as job control stopped the program, until it is continued or the deadline. */
void stop_with_program(struct event_loop *loop, int signal, int64_t deadline);

/* How many processes took a signal, and how many may not be signalled. */
struct census {
    int signalled, denied;
};

/* Signals every process of the run. */
struct census signal_tree(int program, int signal);

/* Signals those of them that are in this process group. */
struct census signal_group(int group, int signal);

/* Whether any process of the run is left, given whether any child of this process is. */
bool tree_remains(int program, bool has_children);

struct activity measure_tree(int program);

/* The files in posix/ provide these. */

/* Reads a user or group id that is followed by `end`; returns false if there is none. */
bool read_id(const char *text, char end, uint32_t *id);

/* Sets `target` to what a link holds, or to null and returns an error: EINVAL if it is no link. */
int64_t read_link(const char *path, const char **target);

/* wait4 without waiting: returns a child whose state has changed, 0 or an error. */
struct rusage;
int64_t poll_child(int which, int options, int *status, struct rusage *usage);

/* Whether a signal asks a process to end. */
bool is_request_to_end(int signal);

/* Whether it also means that the caller will not wait for what follows the program. */
bool ends_leftovers(int signal);

/* Waits for the program, enforces the timeout and ends the tree; fills in the result. */
void supervise(struct run *run, struct event_loop *loop, int program);

/* Kills and reaps the tree of a supervisor that was itself killed; `program` is where its ids
 * start. */
void kill_orphans(struct run *run, struct event_loop *loop, int program);

/* Notes that the run was ended because a process of the launcher was killed. */
void note_killed(struct result *result);

/* Steps of the child between fork and exec. Each fails the launch if it cannot be done. */
void adopt_identity(const struct plan *plan);
void enter_workdir(const struct run *run);
void set_limits(const struct order *order);
_Noreturn void exec_program(const struct run *run, const struct strings *words);

/* Returns the program's argv. */
struct strings program_words(const struct plan *plan);

/* Warns if the program is set-uid or set-gid and would gain by it. */
void warn_of_lost_privilege(const struct plan *plan);

/* Returns the inherited descriptors above 2 that the program is to keep. */
struct numbers kept_descriptors(const struct plan *plan);

#endif
