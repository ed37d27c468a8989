/* limits.processes. A seccomp filter stops each thread that would start a process, and the
 * supervisor, as the tracer of the whole tree, lets it go on if there is room. With no tracer the
 * call fails, so the limit never lapses.
 *
 * A listener would not do: some hosts have none, and a signal can make a call that waits for one
 * fail with EINTR. A pids cgroup and RLIMIT_NPROC count threads, and few hosts offer either. */
#ifndef POSTERN_LINUX_LIMITS_PROCESSES_H
#define POSTERN_LINUX_LIMITS_PROCESSES_H

#include "runtime/linux/supervise/supervise.h"

/* The steps of struct limits_part. */
void trace_child(struct run *run, int child);
void submit_to_tracer(struct plan *plan);
void continue_traced_child(int child);
int64_t poll_tracees(int *status, struct rusage *usage);
void report_refused_forks(const struct order *order);

/* Starts the count, at the program itself. */
void begin_tracing(const struct plan *plan, int program);

/* Installs the filter on this process; returns the call's result. */
int64_t install_fork_filter(void);

/* Makes a request of ptrace, and returns its result. */
int64_t trace_thread(int request, int thread, int64_t address, int64_t data);

/* Becomes the tracer of a thread, and of all that it starts. */
int64_t seize_thread(int thread);

/* Kills the process of a thread that the supervisor has yet to wait for. */
static inline void kill_unless(bool is_safe, int thread)
{
    if (!is_safe && thread > 0)
        SYS(kill, thread, SIGKILL);
}

/* A call at which a filter has stopped a thread. */
struct stopped_call {
    int64_t number; /* in the program's own numbering */
    uint64_t arguments[2];
};

/* These three return false if the thread is gone. */
bool read_stopped_call(int thread, struct stopped_call *call);
bool set_first_argument(int thread, uint64_t value);
bool fail_stopped_call(int thread, int error);

#ifndef __aarch64__
/* Indexes in user_regs_struct, which is the same for a 32-bit program. */
enum {
    USER_R10 = 7,
    USER_R8 = 9,
    USER_RAX,
    USER_RDX = 12,
    USER_RSI,
    USER_RDI,
    USER_ORIG_RAX,
    USER_RIP,
    USER_CS,
    USER_REGISTERS = 27
};

/* So do these. `request` is PTRACE_GETREGS or PTRACE_SETREGS. */
bool move_all_registers(int request, int thread, uint64_t registers[USER_REGISTERS]);
bool set_register(int thread, int64_t index, int64_t value);
#endif

/* Whether a call of this number is one that the filter stops for starting a process. */
bool starts_process(int64_t number);

/* The headcount: the tree's processes, from their start until their parents reap them. */

/* Takes note of a process, or does nothing for another thread. Returns whether it is new. */
bool count_process(int id, bool has_ended);

/* Returns by how many the processes fall short of `limit`, or at least `wanted` of that. */
int64_t room_under(uint64_t limit, int64_t wanted);

bool is_thread_of(int process, int thread);

/* Whether /proc shows that a thread has ended, or cannot tell. */
bool may_be_zombie(int thread);

/* What the tracer knows of a thread that it has not yet let run freely. */
enum standing {
    MAY_GO,        /* it is stopped, and is to go on with `signal` */
    STAYS_STOPPED, /* by job control, until it gets SIGCONT */
    ASKS_TO_FORK,
    IS_FORKING,       /* it runs, and its child may exist already */
    ASKS_TO_TRACE,    /* it waits for `other` to be lent to it */
    IS_IN_PTRACE,     /* it runs, and may take `other` or let it go */
    IS_FINISHING_CALL /* it runs, and does the rest of `cut` */
};

struct cut_call {
    uint64_t number, done, return_address;
    bool has_entered; /* the call that does the rest */
};

struct held_thread {
    int id; /* 0 once it has been let go */
    enum standing standing;
    int signal, other;
    bool was_woken; /* by a signal, perhaps in a call */
    struct cut_call cut;
};

/* Calls that a signal has cut short, though the program ignores it. */

/* Readies a thread that was woken to go on with its call. It may then be IS_FINISHING_CALL. */
void mend_cut_call(struct held_thread *thread);

/* At any stop of one that is: returns true if it runs on, or else gives it the whole call's result.
 */
bool follow_rest_of_call(struct held_thread *thread, bool is_at_call);

/* Comes before the wait for a thread that has ended, which is what sends its parent SIGCHLD. */
void guard_parents_writes(int ended);

/* Lending threads to the tree's own debuggers. */

/* Decides what becomes of a thread that is stopped at a call of ptrace. */
void consider_ptrace(struct held_thread *thread, const struct stopped_call *call);

/* Traces a thread of the tree again, unless a debugger does. */
void take_back(int thread);

#endif
