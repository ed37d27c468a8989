#include "compiler/tools/tracer/tracer.h"

#include "compiler/base/buffer.h"
#include "compiler/base/complain.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/conversation.h"
#include "compiler/tools/tracer/job_control.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/name_service.h"
#include "compiler/tools/tracer/trap.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CALL_STOP = SIGTRAP | 0x80 };

struct thread {
    pid_t id;
    pid_t process;        /* 0 until it is needed */
    bool is_program;      /* and not the launcher */
    bool is_in_call;      /* `call` awaits its result */
    bool is_overheard;    /* `call` was made while its process was conversing */
    bool stops_at_calls;  /* as it was last resumed */
    bool was_interrupted; /* by the tracer, and has yet to stop for that */
    struct traced_call call;
};

struct tracer {
    const struct tracing *tracing;
    struct traced_run *run;
    struct arena arena, one_stop;
    struct {
        ARRAY_OF(struct thread);
    } threads;
    struct set ids;         /* see struct tracee */
    pid_t child;            /* 0 once it has ended */
    struct opening reading; /* of this stop, to be looked up once its thread runs again */
    struct conversations conversations;
    bool kernel_is_too_old;
};

static struct thread *find_thread(const struct tracer *tracer, pid_t id)
{
    for (size_t i = tracer->threads.count; i-- > 0;)
        if (tracer->threads.items[i].id == id)
            return &tracer->threads.items[i];
    return NULL;
}

/* A launcher starts some helpers while the program runs. It adopts the program's orphans too, but
 * those are not copies of this executable. A helper's maker may be gone by now, or hidden by the
 * options of /proc. */
static bool is_helper_of_launcher(struct tracer *tracer, pid_t id)
{
    struct arena *arena = &tracer->one_stop;
    if (!tracer->tracing->is_launcher)
        return false;
    pid_t leader = related_process(arena, id, "Tgid:");
    const struct thread *maker =
        find_thread(tracer, leader == id ? related_process(arena, id, "PPid:") : leader);
    const char *executable = arena_printf(arena, "/proc/%d/exe", id);
    return !(maker && maker->is_program) &&
           (!link_target(arena, executable) || same_file(executable, "/proc/self/exe"));
}

/* A new thread may stop before its parent reports it, so threads are known by their own stops. */
static struct thread *thread_of(struct tracer *tracer, pid_t id)
{
    struct thread *known = find_thread(tracer, id);
    if (known)
        return known;
    bool is_program = tracer->run->has_started && !is_helper_of_launcher(tracer, id);
    set_add(&tracer->arena, &tracer->ids, str_from(arena_printf(&tracer->arena, "%d", id)));
    ARRAY_PUSH(&tracer->arena, &tracer->threads,
               (struct thread){.id = id, .is_program = is_program});
    return &tracer->threads.items[tracer->threads.count - 1];
}

static void forget_thread(struct tracer *tracer, pid_t id)
{
    end_conversations(&tracer->conversations, id);
    for (size_t i = tracer->threads.count; i-- > 0;)
        if (tracer->threads.items[i].id == id)
            tracer->threads.items[i] = tracer->threads.items[--tracer->threads.count];
}

static struct tracee tracee_of(struct tracer *tracer, struct thread *thread)
{
    return (struct tracee){&tracer->one_stop,        thread->id,   &tracer->tracing->observer,
                           &tracer->run->hid_memory, &tracer->ids, &thread->process,
                           &tracer->conversations};
}

static bool is_in_conversation(struct tracer *tracer, struct thread *thread)
{
    struct tracee tracee = tracee_of(tracer, thread);
    return tracer->conversations.count &&
           is_conversing(&tracer->conversations, process_of(&tracee));
}

static void resume(struct tracer *tracer, struct thread *thread, int signal)
{
    thread->stops_at_calls =
        (thread->is_program && tracer->tracing->is_launcher) || is_in_conversation(tracer, thread);
    thread->is_overheard &= thread->stops_at_calls;
    ptrace(thread->stops_at_calls || thread->is_in_call ? PTRACE_SYSCALL : PTRACE_CONT, thread->id,
           0L, (long)signal);
}

/* Any thread may take a conversation up, as those of Go do. It must stop once to be resumed so. */
static void interrupt_other_threads(struct tracer *tracer, const struct thread *stopped)
{
    for (size_t i = 0; i < tracer->threads.count; i++) {
        struct thread *other = &tracer->threads.items[i];
        if (other != stopped && other->is_program && !other->stops_at_calls && !other->is_in_call &&
            !other->was_interrupted && is_in_conversation(tracer, other))
            other->was_interrupted = ptrace(PTRACE_INTERRUPT, other->id, 0L, 0L) == 0;
    }
}

/* A stop makes epoll_wait and a few other calls fail with EINTR. With this error in its place the
 * kernel starts them again, unless a signal handler runs. On Arm it has decided by now. */
static void undo_interruption(const struct thread *thread)
{
#ifdef __x86_64__
    enum { RESTART_WITHOUT_HANDLER = 514 };
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread->id, 0L, &registers) == 0 && (long)registers.orig_rax >= 0 &&
        (long)registers.rax == -EINTR)
        ptrace(PTRACE_POKEUSER, thread->id, offsetof(struct user_regs_struct, rax),
               -(long)RESTART_WITHOUT_HANDLER);
#else
    (void)thread;
#endif
}

/* The kernel lays out an entry and a seccomp stop alike. A call that the trap picks has both while
 * its process is conversing. */
static void enter_call(struct tracer *tracer, struct thread *thread,
                       const struct __ptrace_syscall_info *info)
{
    struct tracee tracee = tracee_of(tracer, thread);
    bool is_trapped = info->op == PTRACE_SYSCALL_INFO_SECCOMP;
    thread->is_in_call = thread->is_overheard = false;
    if (info->arch != NATIVE_ARCHITECTURE) {
        tracer->run->ran_foreign = true;
        return;
    }
    thread->call = (struct traced_call){.number = info->entry.nr};
    memcpy(thread->call.arguments, info->entry.args, sizeof thread->call.arguments);
    if ((thread->is_overheard = is_in_conversation(tracer, thread)))
        overhear_entry(&tracee, &thread->call);
    if (is_trapped)
        hide_name_service(&tracee, &thread->call);
    if (tracer->tracing->is_launcher ||
        (is_trapped && !only_reads(&tracee, &thread->call, &tracer->reading)))
        thread->is_in_call = begin_call(&tracee, &thread->call);
}

static void leave_call(struct tracer *tracer, struct thread *thread, int error, size_t result)
{
    struct tracee tracee = tracee_of(tracer, thread);
    size_t begun = tracer->conversations.begun;
    if (thread->is_in_call) {
        mend_spoiled_path(&tracee, &thread->call);
        report_call(&tracee, &thread->call, error);
    }
    if (!error && (thread->is_overheard || tracer->conversations.begun != begun))
        overhear_result(&tracee, &thread->call, result);
    if (tracer->conversations.begun != begun && !tracer->tracing->is_launcher)
        interrupt_other_threads(tracer, thread);
    thread->is_in_call = thread->is_overheard = false;
}

static void take_call_stop(struct tracer *tracer, struct thread *thread)
{
    struct __ptrace_syscall_info info = {0};
    if (!thread->is_program)
        return;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof info, &info) < 0)
        tracer->kernel_is_too_old |= errno == EIO;
    else if (info.op != PTRACE_SYSCALL_INFO_EXIT)
        enter_call(tracer, thread, &info);
    else
        leave_call(tracer, thread, info.exit.is_error ? (int)-info.exit.rval : 0,
                   (size_t)info.exit.rval);
}

/* The thread that executes takes its leader's id, and its own ends without a report. */
static struct thread *take_exec(struct tracer *tracer, pid_t id)
{
    unsigned long former = 0;
    if (ptrace(PTRACE_GETEVENTMSG, id, 0L, &former) == 0 && (pid_t)former != id)
        forget_thread(tracer, (pid_t)former);
    struct thread *thread = thread_of(tracer, id);
    struct tracee tracee = tracee_of(tracer, thread);
    thread->is_program = tracer->run->has_started = true;
    thread->is_in_call = thread->is_overheard = false;
    end_conversations(&tracer->conversations, id);
    report_exec(&tracee);
    return thread;
}

static void take_stop(struct tracer *tracer, pid_t id, int status)
{
    int signal = WSTOPSIG(status), event = status >> 16;
    struct thread *thread =
        event == PTRACE_EVENT_EXEC ? take_exec(tracer, id) : thread_of(tracer, id);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, id, 0L, 0L); /* it stays stopped until SIGCONT */
        if (id == tracer->child)
            stop_with_child(signal);
        return;
    }
    if (event == PTRACE_EVENT_STOP && thread->was_interrupted)
        undo_interruption(thread);
    thread->was_interrupted = false;
    if (event == PTRACE_EVENT_SECCOMP || signal == CALL_STOP)
        take_call_stop(tracer, thread);
    resume(tracer, thread, event || signal == CALL_STOP ? 0 : signal);
    /* The run cannot remove the file meanwhile: that takes a stop. */
    struct tracee tracee = tracee_of(tracer, thread);
    report_assumed(&tracee, tracer->reading);
    tracer->reading = (struct opening){0};
    arena_reset(&tracer->one_stop);
}

/* Returns false if no tracee is left. __WCLONE passes over children that postern inherited. */
static bool take_next_event(struct tracer *tracer)
{
    int status = 0;
    pid_t id = waitpid(-1, &status, (int)__WCLONE);
    if (id < 0)
        return errno == EINTR;
    if (WIFSTOPPED(status)) {
        take_stop(tracer, id, status);
        return true;
    }
    const struct observer *observer = &tracer->tracing->observer;
    if (observer->see_end)
        observer->see_end(observer->context, id, status == 0);
    forget_thread(tracer, id);
    if (id == tracer->child) {
        forget_child();
        tracer->child = 0;
        tracer->run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return true;
}

/* They cannot be let go: with no tracer, the filter would fail every call that it traps. */
static void end_leftovers(struct tracer *tracer)
{
    start_grace();
    while (take_next_event(tracer))
        for (size_t i = 0; is_grace_over() && i < tracer->threads.count; i++)
            tracer->run->left_processes |= kill(tracer->threads.items[i].id, SIGKILL) == 0;
}

static _Noreturn void become_child(const struct tracing *tracing, const int gate[2])
{
    char go = 0;
    close(gate[1]);
    if (read(gate[0], &go, 1) != 1)
        _exit(1);
    close(gate[0]);
    if (!tracing->is_launcher && !install_trap())
        _exit(complain(1, "cannot trace: seccomp: %s", strerror(errno)));
    tracing->start(tracing->context);
    _exit(1);
}

/* Returns a child that is traced from its first step, or -1. */
static pid_t start_child(const struct tracing *tracing)
{
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                   (tracing->is_launcher ? 0 : PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL);
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) != 0)
        return -1;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        become_child(tracing, gate);
    bool is_traced = child > 0 && ptrace(PTRACE_SEIZE, child, 0L, options) == 0;
    int error = errno;
    if (is_traced) {
        stand_in_for(child);
        is_traced = write(gate[1], "", 1) == 1;
    }
    close(gate[0]);
    close(gate[1]);
    if (child > 0 && !is_traced)
        waitpid(child, NULL, 0);
    errno = error;
    return is_traced ? child : -1;
}

static uint64_t monotonic_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool explain_failure(int error)
{
    complain(0, "cannot trace: %s%s", strerror(error),
             error == EPERM ? "; ptrace is forbidden here (by kernel.yama.ptrace_scope above 1, a "
                              "container's profile, or a debugger that traces postern)"
                            : "");
    return false;
}

bool trace_run(const struct tracing *tracing, struct traced_run *run)
{
    uint64_t started_ms = monotonic_ms();
    *run = (struct traced_run){0};
    struct tracer tracer = {.tracing = tracing, .run = run, .child = start_child(tracing)};
    if (tracer.child < 0)
        return explain_failure(errno);
    while (tracer.child && take_next_event(&tracer))
        continue;
    run->duration_ms = monotonic_ms() - started_ms;
    if (!tracing->is_launcher)
        end_leftovers(&tracer);
    stop_standing_in();
    while (tracer.conversations.count)
        end_conversations(&tracer.conversations, tracer.conversations.items[0]->process);
    arena_free(&tracer.conversations.arena);
    arena_free(&tracer.arena);
    arena_free(&tracer.one_stop);
    if (tracer.kernel_is_too_old)
        complain(0, "the program ran, but its calls could not be read: that needs Linux 5.3");
    return !tracer.kernel_is_too_old;
}

void report_blind_spots(const struct traced_run *run)
{
    if (run->hid_memory)
        complain(0, "a process kept its memory from the tracer, so what it did is missing; "
                    "root can trace it");
    if (run->ran_foreign)
        complain(0, "a 32-bit program ran: what it did is missing, and no confined policy runs it");
}
