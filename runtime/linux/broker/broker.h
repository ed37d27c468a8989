/* The broker decides the calls that Landlock cannot see. What it reads from the program's memory
 * may change at any moment, so it then does the work itself, on a descriptor that it has checked;
 * only a call whose arguments are all plain numbers is left to continue. The one exception is in
 * groups.c. */
#ifndef POSTERN_BROKER_H
#define POSTERN_BROKER_H

#include "runtime/linux/supervise/supervise.h"

/* Answers other than a call's result, which is never as large. */
enum { ANSWER_CONTINUE = 1 << 30, ANSWER_SENT };

/* A row of BROKERED_CALLS. */
struct brokered_call {
    int16_t number;
    uint8_t use; /* an enum call_use */
    char arguments[7];
};

struct request {
    const struct plan *plan;
    int caller_group; /* in a PID namespace it reads as 0, as all groups outside do */
    uint64_t id;
    int thread;
    int number;
    const uint64_t *arguments;
    bool is_killable;    /* no ordinary signal interrupts the thread while it waits */
    int own_descriptors; /* the supervisor's /proc/self/fd */
};

/* Has the calls that the filter sends to `listener` answered, by a thread that the first of them
 * starts. `killable` says that no ordinary signal interrupts a call while it is being answered. */
void start_broker(const struct run *run, struct event_loop *loop, int listener, bool killable);

/* The run's own tmpfs mounts, by device number: every file on them is the program's. */
void note_own_tmpfs(uint64_t device);
void forget_own_tmpfs(void);

/* Returns the ids of the run's processes, which last until the next call. */
struct numbers list_run(void);

/* Whether the thread is still waiting, so that its id was its own in all that went before. */
bool is_still_waiting(const struct request *request);
void send_answer(const struct request *request, int64_t answer);

/* Returns a path under /proc for the requesting thread, which lasts until the next call. */
const char *proc_path(int thread, const char *name, int descriptor);

/* Return 0, or EFAULT for a bad address, or EPERM if the thread's memory cannot be read. */
int64_t read_memory(const struct request *request, uint64_t address, void *bytes, size_t length);
int64_t read_string(const struct request *request, uint64_t address, char *string, size_t size);

/* Returns the answer to any request. */
int64_t answer_request(const struct request *request);

/* The parts of that, for each kind of call. */
int64_t answer_file_call(const struct request *request, const struct brokered_call *call);
int64_t answer_process_call(const struct request *request, const struct brokered_call *call);
int64_t answer_listen(const struct request *request);
int64_t answer_attribute_query(const struct request *request, const struct brokered_call *call);
int64_t answer_join_group(const struct request *request);
int64_t answer_set_foreground(const struct request *request);

/* Returns 0 if a process or thread is one of the run's; else ESRCH, or EPERM. */
int64_t check_in_run(int process);

/* Returns the number after `label` in a thread's /proc status, or an error. */
int64_t status_number(int thread, const char *label);

#endif
