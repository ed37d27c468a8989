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

#else

enum { CODE_SEGMENT_64 = 0x33, CALL_INSTRUCTION_SIZE = 2 };

/* The runtime has no other use for these. */
enum { CALL_readv = 19, CALL_accept = 43, CALL_epoll_wait = 232, CALL_epoll_pwait2 = 441 };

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

struct signal_actions {
    uint64_t ignored, caught;
};

static void read_action_line(void *context, const char *line)
{
    struct signal_actions *actions = context;
    if (after_prefix(line, "SigIgn:"))
        actions->ignored = read_hex(field_at(line, 1));
    if (after_prefix(line, "SigCgt:"))
        actions->caught = read_hex(field_at(line, 1));
}

/* Not the two by which a write says that it cannot go on. */
static bool is_needless_signal(int thread, int signal)
{
    static struct text path;
    struct signal_actions actions = {0, UINT64_MAX};
    if (signal == SIGPIPE || signal == SIGXFSZ || !proc_is_usable())
        return false;
    visit_lines(proc_file(&path, thread, "status"), read_action_line, &actions);
    if (signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH)
        actions.ignored = ~actions.caught;
    return actions.ignored >> (signal - 1) & 1;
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
             (!thread->signal || is_needless_signal(thread->id, thread->signal)))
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
    int64_t more = is_at_call ? larger((int64_t)registers[USER_RAX], 0) : 0;
    registers[USER_ORIG_RAX] = cut->number;
    registers[USER_RAX] = cut->done + (uint64_t)more;
    registers[USER_RSI] -= cut->done;
    registers[USER_RDX] += cut->done;
    registers[USER_RIP] = cut->return_address;
    kill_unless(move_all_registers(PTRACE_SETREGS, thread->id, registers), thread->id);
    return false;
}

#endif
