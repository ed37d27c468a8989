/* What the files in macos/ share. The program leads a process group, which is the run's tree. */
#ifndef POSTERN_MACOS_H
#define POSTERN_MACOS_H

#include "runtime/macos/sys/sys.h"
#include "runtime/posix/posix.h"

/* What a Mac may lack. None has those from the third on. */
enum facility {
    HAS_PROCESS_LIST = 1 << 0,
    HAS_SEATBELT = 1 << 1,
    HAS_OWN_NETWORK = 1 << 2,
    HAS_OWN_PIDS = 1 << 3,
    HAS_MOUNTS = 1 << 4,
    HAS_CAPABILITIES = 1 << 5,
    HAS_TREE_LIMITS = 1 << 6
};

/* Makes a pipe whose ends close on exec, or fails the launch. */
void open_pipe(int ends[2]);

/* Returns all that comes through a pipe, which it closes. */
struct text drain_pipe(int ends[2]);

/* Starts these words in a new process group, and returns its id once they are executed. */
int spawn_program(struct run *run, const struct strings *words);

/* Signals */

/* Gives the program what take_over_signals remembered. */
void restore_signals(void);

/* From here on, the signals that a terminal sends to a job go to all of the program's group. */
void relay_to_group(int program);

/* Has await_signal return SIGCHLD when this process exits; false if it already has. */
bool watch_for_exit(int process);

/* The same whenever this descriptor has more to read. */
void watch_for_input(int descriptor);

/* Takes the signal's default action, whatever the caller had arranged. With `whole_job`, the rest
 * of the launcher's group gets it too. */
void raise_by_default(int signal, bool whole_job);

/* Process groups */

/* Returns the ids of a group's members, which last until the next call. */
struct numbers list_group(int group);

/* The keeper: a process that kills the program's group if the launcher is killed, and then cleans
 * up and writes the records. */

void start_keeper(struct run *run);
void dismiss_keeper(void);

/* In the child: names this process as the leader of the group to kill. */
void report_to_keeper(void);

/* Has the keeper continue the launcher from the deadline on; returns false if it cannot. */
bool wake_launcher_at(int64_t deadline);

/* The terminal */

void begin_job_control(const struct order *order, int program);

/* Takes the terminal back, if the program was given it. */
void end_job_control(void);

/* Seatbelt */

/* Returns the words that apply the order's profile and then run the program. If this host cannot
 * apply it, the plan does without, and the words are just the program's. */
struct strings wrap_in_seatbelt(struct plan *plan);

/* Appends a -D option of sandbox-exec for each path of a confined launch. */
void add_parameters(struct strings *words, const struct plan *plan);

/* The part of that for patterns, missing carve-outs and parents. */
void add_name_parameters(struct strings *words, const struct plan *plan);

void add_parameter(struct strings *words, const char *kind, size_t index, const char *value);

/* Whether the program can move directories into a grant. */
bool is_writable_directory(const struct grant *grant);

/* Adds to a confined program's environment what makes the system's tools keep their temporary files
 * in the scratch directory. */
void point_tools_at_scratch(struct plan *plan);

#endif
