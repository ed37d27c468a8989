/* The kernel drops no signal of a traced process, so one that the program ignores wakes it all the
 * same. Most calls then start again by themselves. These are the others: a few fail with EINTR, and
 * a transfer that has begun ends early, which a program with no handler may never check for. */
#include "runtime/linux/limits/memory.h"
#include "runtime/linux/limits/processes.h"

#ifdef __aarch64__

/* By the time of the stop, the result has taken the place of the call's first argument. */
void mend_cut_call(struct held_thread *thread)
{
    (void)thread;
}

bool follow_rest_of_call(struct held_thread *thread, bool is_at_call)
{
    (void)thread;
    (void)is_at_call;
    return false;
}

void guard_parents_writes(int ended)
{
    (void)ended;
}

#else

enum { CODE_SEGMENT_64 = 0x33, CALL_INSTRUCTION_SIZE = 2 };

/* The runtime has no other use for these. */
enum {
    CALL_readv = 19,
    CALL_accept = 43,
    CALL_epoll_wait = 232,
    CALL_fallocate = 285,
    CALL_epoll_pwait2 = 441
};

/* A timeout would start again too, which would make an event loop late. A socket's is only there to
 * notice a dead peer. */
static bool can_start_again(const uint64_t *registers)
{
    switch ((int)registers[USER_ORIG_RAX]) {
    case CALL_epoll_wait:
    case CALL_epoll_pwait:
        return (int)registers[USER_R10] < 0;
    case CALL_epoll_pwait2:
    case CALL_semtimedop:
        return !registers[USER_R10];
    case CALL_rt_sigtimedwait:
        return !registers[USER_RDX];
    case CALL_fallocate: /* an older kernel undoes it, for a file in memory */
    case CALL_semop:
    case CALL_read:
    case CALL_readv:
    case CALL_recvfrom:
    case CALL_recvmsg:
    case CALL_write:
    case CALL_writev:
    case CALL_sendto:
    case CALL_sendmsg:
    case CALL_sendfile:
    case CALL_accept:
    case CALL_accept4:
    case CALL_connect:
        return true;
    default:
        return false;
    }
}

/* Each of these takes a buffer and its length second and third. */
static bool is_short_transfer(const uint64_t *registers)
{
    uint64_t number = registers[USER_ORIG_RAX], done = registers[USER_RAX];
    bool wants_all = (registers[USER_R10] & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL;
    return (int64_t)done > 0 && done < registers[USER_RDX] &&
           (number == CALL_write || number == CALL_sendto ||
            (number == CALL_recvfrom && wants_all && !registers[USER_R8]));
}

struct thread_status {
    uint64_t ignored, caught;
    int64_t parent, threads;
    bool is_stopped;
};

static struct text status_path;

static void read_thread_line(void *context, const char *line)
{
    struct thread_status *status = context;
    if (after_prefix(line, "SigIgn:"))
        status->ignored = read_hex(field_at(line, 1));
    else if (after_prefix(line, "SigCgt:"))
        status->caught = read_hex(field_at(line, 1));
    else if (after_prefix(line, "PPid:"))
        status->parent = number_at(line, 1);
    else if (after_prefix(line, "Threads:"))
        status->threads = number_at(line, 1);
    else if (after_prefix(line, "State:\tt"))
        status->is_stopped = true;
}

static struct thread_status status_of_thread(int thread)
{
    struct thread_status status = {.caught = UINT64_MAX};
    if (proc_is_usable())
        visit_lines(proc_file(&status_path, thread, "status"), read_thread_line, &status);
    return status;
}

/* Not the two by which a write says that it cannot go on. */
static bool is_needless(int signal, struct thread_status status)
{
    if (signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH)
        status.ignored = ~status.caught;
    return signal != SIGPIPE && signal != SIGXFSZ && status.ignored >> (signal - 1) & 1;
}

/* The signal is dropped, so that no handler that is set meanwhile can come between. */
static void begin_rest_of_call(struct held_thread *thread, uint64_t *registers)
{
    thread->cut = (struct cut_call){.number = registers[USER_ORIG_RAX],
                                    .done = registers[USER_RAX],
                                    .return_address = registers[USER_RIP]};
    registers[USER_RAX] = thread->cut.number;
    registers[USER_RSI] += thread->cut.done;
    registers[USER_RDX] -= thread->cut.done;
    registers[USER_RIP] -= CALL_INSTRUCTION_SIZE;
    if (move_all_registers(PTRACE_SETREGS, thread->id, registers)) {
        thread->standing = IS_FINISHING_CALL;
        thread->signal = 0;
    }
}

/* The kernel turns ERESTARTNOHAND back into EINTR if it runs a handler. */
void mend_cut_call(struct held_thread *thread)
{
    uint64_t registers[USER_REGISTERS] = {0};
    if (!move_all_registers(PTRACE_GETREGS, thread->id, registers) ||
        registers[USER_CS] != CODE_SEGMENT_64)
        return;
    if ((int64_t)registers[USER_RAX] == -EINTR && can_start_again(registers))
        set_register(thread->id, USER_RAX, -ERESTARTNOHAND);
    else if (is_short_transfer(registers) &&
             (!thread->signal || is_needless(thread->signal, status_of_thread(thread->id))))
        begin_rest_of_call(thread, registers);
}

/* A thread that is elsewhere has taken over this one's id, by executing a program. */
bool follow_rest_of_call(struct held_thread *thread, bool is_at_call)
{
    struct cut_call *cut = &thread->cut;
    uint64_t registers[USER_REGISTERS] = {0};
    if (!move_all_registers(PTRACE_GETREGS, thread->id, registers) ||
        cut->return_address - registers[USER_RIP] > CALL_INSTRUCTION_SIZE)
        return false;
    if (is_at_call && !cut->has_entered) {
        cut->has_entered = true;
        return trace_thread(PTRACE_SYSCALL, thread->id, 0, 0) == 0;
    }
    int64_t more = is_at_call ? (int64_t)registers[USER_RAX] : 0;
    /* This stop may be the only sign of it. A signal with a handler would still come first. */
    thread->was_woken = more > 0 || more == -ERESTARTSYS || more == -EINTR;
    registers[USER_ORIG_RAX] = cut->number;
    registers[USER_RAX] = cut->done + (uint64_t)larger(more, 0);
    registers[USER_RSI] -= cut->done;
    registers[USER_RDX] += cut->done;
    registers[USER_RIP] = cut->return_address;
    kill_unless(move_all_registers(PTRACE_SETREGS, thread->id, registers), thread->id);
    return false;
}

static void stop_if_writing(void *context, const char *name)
{
    (void)context;
    int thread = (int)read_decimal(&name);
    int64_t call = call_of_thread(&status_path, thread);
    if ((call == IS_RUNNING || call == CALL_write || call == CALL_sendto) &&
        !status_of_thread(thread).is_stopped)
        trace_thread(PTRACE_INTERRUPT, thread, 0, 0);
}

/* One thread can be woken for a signal that another then takes, and so return with no stop. */
void guard_parents_writes(int ended)
{
    static struct text path;
    int parent = is_thread_of(ended, ended) ? (int)status_of_thread(ended).parent : 0;
    if (!parent || parent == SYS0(getpid))
        return;
    struct thread_status status = status_of_thread(parent);
    if (status.threads > 1 && is_needless(SIGCHLD, status) && !shared.execution_blocks_proc)
        list_threads(&path, parent, stop_if_writing, NULL);
}

#endif
