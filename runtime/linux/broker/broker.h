/* The broker decides the calls that Landlock cannot see. What it reads from the program's memory
 * may change at any moment, so it then does the work itself, on a descriptor that it has checked;
 * only a call whose arguments are all plain numbers is left to continue. The one exception is in
 * groups.c. */
#ifndef POSTERN_BROKER_H
#define POSTERN_BROKER_H

#include "runtime/linux/broker/inside.h"

/* Answers other than a call's result. That may be any int, as the id of a System V object is. */
#define ANSWER_CONTINUE ((int64_t)1 << 32)
#define ANSWER_SENT (ANSWER_CONTINUE + 1)
#define ANSWER_UNCLAIMED (ANSWER_CONTINUE + 2)

/* A row of BROKERED_CALLS. */
struct brokered_call {
    int16_t number;
    uint8_t use; /* an enum call_use */
    char arguments[7];
};

struct request;
struct socket_address;

/* What the file broker does in place of the kernel, and of the path map. */
struct file_answers {
    int64_t (*answer)(const struct request *request, const struct brokered_call *call);
    int64_t (*bind)(const struct request *request, int64_t socket,
                    const struct socket_address *address);
    enum path_access (*access)(const struct request *request, const char *path, int64_t file);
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
    uint32_t socket_duties;
    const struct file_answers *file_broker; /* or null */
    int64_t granted_file; /* unless 0: what the call names, which is known to be writable */
};

/* In the child, once it has its filter. `killable` says that no ordinary signal interrupts a call
 * while it is being answered. */
void note_listener(int listener, bool killable, uint32_t socket_duties);

/* Has the calls that the filter sends there answered, by a thread that the first of them starts. */
void start_broker(const struct run *run, struct event_loop *loop);

/* Answers them in this thread instead, from the moment that there is a listener. */
void serve_from_start(const struct run *run, const struct file_answers *file_broker);

/* Waits a moment for the call that is being answered, and has all later ones denied. */
void stop_broker(void);

/* Gives this thread the program's ids and capabilities; returns whether that worked. */
bool take_program_rights(const struct plan *plan);

/* Once the tree has ended: waits a moment, until the datagrams that it has sent are delivered. */
void await_relays(void);

/* Returns the ids of the run's processes, which last until the next call. */
struct numbers list_run(void);

/* Whether the thread is still waiting, so that its id was its own in all that went before. */
bool is_still_waiting(const struct request *request);

/* Whether a signal waits for the thread's call to end. */
bool has_signal(const struct request *request);

/* Returns whether the thread was still there to take the answer. */
bool send_answer(const struct request *request, int64_t answer);

/* Gives the waiting thread a copy of a descriptor, closed on exec if `flags` has O_CLOEXEC; returns
 * the copy's number or an error. */
int64_t add_descriptor(const struct request *request, int64_t descriptor, int64_t flags);

/* The same, as the call's result. Returns the answer that is left to send. */
int64_t answer_with_descriptor(const struct request *request, int64_t descriptor, int64_t flags);

/* Has `task` run where Landlock does not bound the broker, and returns its result. */
int64_t run_beyond_grants(int64_t (*task)(const void *context), const void *context);
int64_t open_beyond_grants(int64_t directory, const char *path, int64_t flags);

/* Starts the thread for those two, before the broker is bounded; returns an error, or not. */
int64_t start_unbounded_thread(const struct plan *plan);

/* Returns the directory in which a call's path starts: a descriptor of the program, or AT_FDCWD. */
static inline int starting_directory(const struct request *request, struct file_naming naming)
{
    return naming.descriptor < 0 ? AT_FDCWD : (int)request->arguments[naming.descriptor];
}

/* Returns a descriptor's name in /proc/self/fd, which lasts until the next call. */
const char *descriptor_name(int64_t file);

/* Returns a copy of a descriptor that the broker may hold for long, or an error. */
int64_t copy_to_keep(int64_t file);

/* Returns a path under /proc for the requesting thread, which lasts until the next call. */
const char *proc_path(int thread, const char *name, int descriptor);

/* Return 0, or EFAULT for a bad address, or EPERM if the thread's memory cannot be read. */
int64_t read_memory(const struct request *request, uint64_t address, void *bytes, size_t length);
int64_t read_string(const struct request *request, uint64_t address, char *string, size_t size);

/* Returns a copy of one of the thread's descriptors, or an error: EPERM if the host forbids that.
 */
int64_t copy_descriptor(const struct request *request, int number);

/* Returns `length`, or an error as above. */
int64_t write_memory(const struct request *request, uint64_t address, const void *bytes,
                     size_t length);

/* Returns the answer to any request. */
int64_t answer_request(const struct request *request);

/* Has a call carried out, unless it repeats one that was. */
int64_t answer_once(const struct request *request, const struct brokered_call *call,
                    int64_t (*carry_out)(const struct request *, const struct brokered_call *));

/* The parts of that, for each kind of call. */
int64_t answer_file_call(const struct request *request, const struct brokered_call *call);
int64_t answer_process_call(const struct request *request, const struct brokered_call *call);
int64_t answer_socket_call(const struct request *request, const struct brokered_call *call);
int64_t answer_attribute_query(const struct request *request, const struct brokered_call *call);
int64_t answer_interface_question(const struct request *request);
int64_t answer_crossing(const struct request *request, const struct brokered_call *call);
int64_t answer_child_handler(const struct request *request);
int64_t answer_join_group(const struct request *request);
int64_t answer_set_foreground(const struct request *request);

int64_t answer_private_file_call(const struct request *request, const struct brokered_call *call);
int64_t note_inner_sandbox(void);
int64_t answer_system_v_call(const struct request *request);
int64_t answer_signal_owner_call(const struct request *request, const struct brokered_call *call);

/* Removes the System V objects that the broker has made. Any process of the launcher may call it,
 * once the tree has ended. */
void remove_system_v_objects(void);

/* Returns 0 if a process or thread is one of the run's; else ESRCH, or EPERM. */
int64_t check_in_run(int process);

/* Whether a process group is one that the run has made, or the caller's. */
bool is_open_to_run(const struct request *request, int group);

/* Whether this is a file that the broker has made in /tmp for the run, with no name. */
bool is_own_unnamed_file(const struct stat *status);

/* Whether this is a terminal that the broker has made for the run. */
bool is_own_terminal(const char *path, const struct stat *status);

/* Whether a descriptor, which may be an error, is for the file with this status. */
bool is_descriptor_of(int64_t descriptor, const struct stat *file);

/* Returns what follows `label` on a later line of a file in /proc, or null. */
const char *after_label(const char *path, const char *label);

int64_t umask_of(int thread);

/* Returns the last name of a thread's executable, which lasts until the next call; or "". */
const char *program_name_of(int thread);

/* Returns O_CLOEXEC if one of a thread's descriptors has it, or 0. */
int64_t closing_flag_of(int thread, int descriptor);

/* Returns the number after `label` in a thread's /proc status, or an error. */
int64_t status_number(int thread, const char *label);

#endif
