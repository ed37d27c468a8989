/* What the files in macos/ share. The program leads a process group, which is the run's tree. */
#ifndef POSTERN_MACOS_H
#define POSTERN_MACOS_H

#include "runtime/macos/sys/sys.h"
#include "runtime/posix/posix.h"

/* Makes a pipe whose ends close on exec, or fails the launch. */
void open_pipe(int ends[2]);

/* Returns all that comes through a pipe, which it closes. */
struct text drain_pipe(int ends[2]);

/* Starts `command`'s program in a new process group, and returns its id once it is executed. */
int spawn_program(struct launch *command);

/* Signals */

/* Gives the program what take_over_signals remembered. */
void restore_signals(void);

/* From here on, the signals that a terminal sends to a job go to all of the program's group. */
void relay_to_group(int program);

/* Has await_signal return SIGCHLD when this process exits; false if it already has. */
bool watch_for_exit(int process);

/* Takes the signal's default action, whatever the caller had arranged. With `whole_job`, the rest
 * of the launcher's group gets it too. */
void succumb_to(int signal, bool whole_job);

/* Process groups */

/* Returns the ids of a group's members, which last until the next call. */
struct numbers list_group(int group);

/* The keeper: a process that kills the program's group if the launcher is killed. */

void start_keeper(void);
void dismiss_keeper(void);

/* In the child: names this process as the leader of the group to kill. */
void report_to_keeper(void);

/* Has the keeper continue the launcher from the deadline on; returns false if it cannot. */
bool wake_launcher_at(int64_t deadline);

/* The terminal */

void begin_job_control(const struct launch *launch, int program);

/* Takes the terminal back, if the program was given it. */
void end_job_control(void);

/* Seatbelt */

/* Turns `command`, a copy of the launch, into one that applies the order's profile and then runs
 * the program. If this host cannot apply it, leaves the copy alone and lacks the guarantees. */
void wrap_in_seatbelt(struct launch *launch, struct launch *command);

/* Appends a -D option of sandbox-exec for each path of a confined launch. */
void add_parameters(struct strings *words, const struct launch *launch);

#endif
