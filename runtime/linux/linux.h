/* What the files in linux/ share. */
#ifndef POSTERN_LINUX_H
#define POSTERN_LINUX_H

#include "runtime/linux/sys/sys.h"
#include "runtime/posix/posix.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* What os_plan_sandbox adds to a launch. A plain gate has none, and links none of its code. */
struct sandbox_steps {
    void (*run)(struct launch *launch);     /* in place of run_supervised */
    void (*confine)(struct launch *launch); /* in the child, in place of the plain filter */
    void (*started)(struct launch *launch); /* in the supervisor */
    void (*ended)(struct launch *launch);
    const char *(*means)(uint32_t guarantee);
};
extern const struct sandbox_steps *sandbox_steps;

/* Starts and supervises the program from this process, which must have no other children. */
void run_here(struct launch *launch);

/* The same from this process or, if it inherited children, from a fork. */
void run_supervised(struct launch *launch);

/* Forks with these clone flags; the fork calls `prepare`, unless that is null, and then run_here,
 * while this process passes signals on. Returns null when launch->result is in. If the fork could
 * not be made or gave up before starting anything, returns why. */
struct setback {
    uint32_t guarantees; /* those that cannot be had; 0 means all that the fork was for */
    const char *cause;
};
const struct setback *run_in_fork(struct launch *launch, int64_t flags, launch_stage *prepare);

/* In that fork: ends it, so that run_in_fork returns this. */
_Noreturn void give_up_fork(uint32_t guarantees, const char *cause);

/* In that fork: asks the launcher to stop by a signal. Returns false in any other process. */
bool relay_stop(int signal, int64_t deadline);

/* Starts the program and returns its process id, once it has been executed. */
int spawn_program(struct launch *launch);

/* Installs a seccomp program on this process, with no new privileges; returns the call's result. */
int64_t install_filter(const struct instruction *instructions, uint32_t count, unsigned flags);

/* Notes that there is no seccomp, because install_filter returned `error`. */
void lack_seccomp(struct launch *launch, uint32_t guarantees, int64_t error);

/* Makes every descriptor above 2 close on exec, except those in `kept`. */
void close_strays_on_exec(struct numbers kept);

/* Signals */

/* Gives the program what take_over_signals remembered. */
void restore_signals(void);

/* Marks the signals that are pending now as ones that a child made from here on did not get. */
void note_missed_signals(void);

/* Does what serve_while_waiting needs and what can fail, before there is a child to lose. */
void prepare_to_serve(void);

/* Has await_signal call `serve` whenever the descriptor is readable, until that returns false. */
void serve_while_waiting(int descriptor, bool (*serve)(void));

/* Processes */

/* Whether this process may have any child (P_ALL), or surely has this one (P_PID). */
bool has_child(int kind, int id);

/* Whether /proc shows this process's own PID namespace. */
bool proc_is_usable(void);

/* Returns the ids of this process's descendants, which last until the next call. */
struct numbers list_descendants(void);

/* Reads the start of a small file, and ends it with a NUL; returns its length or an error. */
int64_t read_small_file(const char *path, char *buffer, size_t size);

#endif
