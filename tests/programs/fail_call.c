/* Runs a launcher, and does it one harm:
 *
 *     fail_call list COMMAND...                           none; prints "task NAME KIND CALLS"
 *     fail_call fail TASK CALL ERRNO COMMAND...           the call fails
 *     fail_call kill TASK CALL VICTIM DELAY_US COMMAND... the victim is killed, so long after it
 *
 * A task is a process or a thread. The first is named 0, its children 0.0 and 0.1, and so on. CALL
 * counts from 0, without the calls that cannot fail. A victim that is yet to come is killed at
 * birth. The program is let go when it is executed; with FAIL_CALL_SHALLOW set, as soon as its
 * process exists, for the launcher to trace.
 *
 * Says on standard output what it "harmed", what "hung" and what was "left behind", and exits as a
 * shell would once all tasks have ended. */
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TASKS = 32, HANG_SECONDS = 30, MISUSE = 126 };

struct task {
    pid_t id;
    char name[32];
    bool is_thread, has_stopped, is_gone, is_let_go, is_failing;
    int children;
    long calls;
};

static struct task tasks[MOST_TASKS];
static int task_count;
static volatile sig_atomic_t has_hung;

static struct {
    const char *task, *victim; /* the first is null for `list`, the second for `fail` too */
    long call, error, delay_us;
    bool is_due;
} harm;

#define FOR_EACH_TASK(task) for (struct task *task = tasks; task < tasks + task_count; task++)

static long trace(int request, pid_t id, long address, long data)
{
    return syscall(SYS_ptrace, request, id, address, data);
}

static struct task *task_with(pid_t id)
{
    FOR_EACH_TASK (task)
        if (task->id == id && !task->is_gone)
            return task;
    if (task_count == MOST_TASKS)
        abort();
    tasks[task_count].id = id;
    return &tasks[task_count++];
}

static char *read_proc(pid_t id, const char *file)
{
    static char text[4096];
    (void)snprintf(text, sizeof text, "/proc/%d/task/%d/%s", id, id, file);
    int descriptor = open(text, O_RDONLY);
    ssize_t length = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    text[length > 0 ? length - 1 : 0] = '\0'; /* it ends with a newline or a space */
    return text;
}

/* On entry this cancels the call; on exit it sets the result. */
static void spoil_call(pid_t id, bool is_entry)
{
    struct user_regs_struct registers;
    struct iovec all = {&registers, sizeof registers};
    trace(PTRACE_GETREGSET, id, NT_PRSTATUS, (long)&all);
#ifdef __x86_64__
    *(is_entry ? &registers.orig_rax : &registers.rax) =
        is_entry ? -1ULL : -(unsigned long long)harm.error;
#else
    registers.regs[0] = -(unsigned long long)harm.error;
    if (is_entry)
        trace(PTRACE_SETREGSET, id, NT_ARM_SYSTEM_CALL, (long)&(struct iovec){&(int){-1}, 4});
#endif
    trace(PTRACE_SETREGSET, id, NT_PRSTATUS, (long)&all);
}

static unsigned long flags_of_clone(pid_t id)
{
    struct user_regs_struct registers = {0};
    trace(PTRACE_GETREGSET, id, NT_PRSTATUS, (long)&(struct iovec){&registers, sizeof registers});
#ifdef __x86_64__
    return registers.rdi;
#else
    return registers.regs[0];
#endif
}

static bool can_fail(unsigned long number)
{
    static const unsigned long certain[] = {
        SYS_exit,   SYS_exit_group, SYS_rt_sigreturn, SYS_getpid,  SYS_getppid, SYS_gettid,
        SYS_getuid, SYS_geteuid,    SYS_getgid,       SYS_getegid, SYS_umask};
    for (size_t i = 0; i < sizeof certain / sizeof *certain; i++)
        if (number == certain[i])
            return false;
    return true;
}

/* Linux releases a descriptor even when closing it fails. */
static void handle_call(struct task *task)
{
    struct __ptrace_syscall_info call = {0};
    trace(PTRACE_GET_SYSCALL_INFO, task->id, sizeof call, (long)&call);
    if (task->is_failing)
        spoil_call(task->id, false);
    task->is_failing = false;
    if (call.op != PTRACE_SYSCALL_INFO_ENTRY || !can_fail(call.entry.nr) ||
        task->calls++ != harm.call || !harm.task)
        return;
    harm.is_due = harm.victim != NULL;
    if (harm.is_due)
        return;
    dprintf(1, "harmed %s in call %lu\n", read_proc(task->id, "comm"),
            (unsigned long)call.entry.nr);
    task->is_failing = true;
    if (call.entry.nr != SYS_close)
        spoil_call(task->id, true);
}

static void resume(struct task *task, int signal)
{
    bool is_watched = !harm.task || (strcmp(task->name, harm.task) == 0 &&
                                     (task->is_failing || task->calls <= harm.call));
    task->is_gone = task->is_let_go;
    trace(task->is_let_go ? PTRACE_DETACH
          : is_watched    ? PTRACE_SYSCALL
                          : PTRACE_CONT,
          task->id, 0, signal);
}

/* A new task waits for its name. Its parent waits for it, and so never finds it traced. */
static void handle_birth(struct task *parent)
{
    unsigned long id = 0, flags = flags_of_clone(parent->id);
    if (trace(PTRACE_GETEVENTMSG, parent->id, 0, (long)&id) != 0)
        return;
    struct task *child = task_with((pid_t)id);
    if (*child->name)
        return;
    char name[sizeof child->name];
    (void)snprintf(name, sizeof name, "%.16s.%d", parent->name, parent->children++);
    memcpy(child->name, name, sizeof name);
    child->is_thread = flags & CLONE_THREAD;
    child->is_let_go =
        getenv("FAIL_CALL_SHALLOW") && !child->is_thread && flags & CLONE_CHILD_CLEARTID;
    int status = 0;
    if (!child->has_stopped && (waitpid(child->id, &status, __WALL) < 0 || !WIFSTOPPED(status)))
        child->is_gone = true;
    else
        resume(child, 0);
    child->has_stopped = true;
}

static void handle_stop(struct task *task, int status)
{
    int signal = WSTOPSIG(status), event = status >> 16;
    bool is_new = !task->has_stopped, is_call = signal == (SIGTRAP | 0x80);
    task->has_stopped = true;
    if (is_new && task > tasks)
        return;
    if (is_new)
        trace(PTRACE_SETOPTIONS, task->id, 0,
              PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                  PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
    if (is_call)
        handle_call(task);
    else if (event == PTRACE_EVENT_EXEC)
        task->is_let_go = true;
    else if (event)
        handle_birth(task);
    resume(task, is_new || is_call || event ? 0 : signal);
}

/* The child of a parent that was killed before it could tell of it is never named. */
static void release_nameless(void)
{
    FOR_EACH_TASK (task)
        if (!*task->name && !task->is_gone && task->has_stopped) {
            strcpy(task->name, "?");
            resume(task, 0);
        }
}

/* Until this tracer has seen a task's end, the id is still the task's. */
static bool kill_victim(void)
{
    FOR_EACH_TASK (task)
        if (strcmp(task->name, harm.victim) == 0 && !task->is_gone) {
            dprintf(1, "harmed %s, one of %d\n", read_proc(task->id, "comm"), task_count);
            if (harm.delay_us)
                usleep((useconds_t)harm.delay_us);
            return kill(task->id, SIGKILL) == 0;
        }
    return false;
}

/* An orphan may be traced, and yet to stop for the first time. */
static bool any_task_remains(void)
{
    FOR_EACH_TASK (task)
        if (!task->is_gone)
            return true;
    char children[256], *rest = children, mark[32];
    (void)snprintf(children, sizeof children, "%.255s", read_proc(getpid(), "children"));
    (void)snprintf(mark, sizeof mark, "TracerPid:\t%d\n", getpid());
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        if (strstr(read_proc(child, "status"), mark))
            return true;
    return false;
}

static void note_hang(int signal)
{
    has_hung = signal;
}

/* Returns the status of the first. */
static int follow_tasks(void)
{
    int status = 0, first_status = 0;
    bool has_killed = false, has_death = false;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_hang}, NULL);
    alarm(HANG_SECONDS);
    for (pid_t id; !has_hung && any_task_remains() && (id = waitpid(-1, &status, __WALL)) > 0;) {
        FOR_EACH_TASK (task)
            task->is_gone |= task->id == id && !WIFSTOPPED(status);
        if (WIFSTOPPED(status))
            handle_stop(task_with(id), status);
        else if (id == tasks->id)
            first_status = status;
        if (harm.is_due && !has_killed)
            has_killed = kill_victim();
        has_death |= has_killed && !WIFSTOPPED(status);
        if (has_death)
            release_nameless();
    }
    return first_status;
}

/* As a subreaper, this process has inherited whatever is left. */
static void end_children(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
        pid_t child = reaped ? 0 : (pid_t)strtol(read_proc(getpid(), "children"), NULL, 10);
        if (child > 0) {
            dprintf(1, "left behind %s\n", read_proc(child, "stat"));
            kill(child, SIGKILL);
            while (waitpid(-1, NULL, __WALL) != child) {
            }
        }
    }
}

static void report_tasks(void)
{
    FOR_EACH_TASK (task) {
        if (!harm.task)
            dprintf(1, "task %s %s %ld\n", task->name, task->is_thread ? "thread" : "process",
                    task->calls);
        if (!task->is_gone)
            dprintf(1, "hung %s in %s\n", task->name, read_proc(task->id, "syscall"));
    }
    FOR_EACH_TASK (task)
        if (!task->is_gone)
            kill(task->id, SIGKILL);
}

/* Returns the command, or null. */
static char **read_harm(int count, char **words)
{
    bool fails = count > 4 && strcmp(*words, "fail") == 0;
    if (!fails && !(count > 5 && strcmp(*words, "kill") == 0))
        return count > 1 && strcmp(*words, "list") == 0 ? words + 1 : NULL;
    harm.task = words[1];
    harm.call = strtol(words[2], NULL, 10);
    harm.victim = fails ? NULL : words[3];
    *(fails ? &harm.error : &harm.delay_us) = strtol(words[fails ? 3 : 4], NULL, 10);
    return words + (fails ? 4 : 5);
}

int main(int argc, char **argv)
{
    char **command = read_harm(argc - 1, argv + 1);
    pid_t launcher = command && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? fork() : -1;
    if (launcher < 0)
        return MISUSE;
    if (launcher == 0)
        _exit(trace(PTRACE_TRACEME, 0, 0, 0) == 0 && execvp(*command, command) ? 127 : MISUSE);
    strcpy(task_with(launcher)->name, "0");
    int status = follow_tasks();
    report_tasks();
    end_children();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
