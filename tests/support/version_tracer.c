#include "tests/support/version_tracer.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACER_NAME "version-tracer"

#ifdef __x86_64__
#define CALL_NUMBER orig_rax
#define FIRST_ARGUMENT rdi
#define RESULT rax
#else
#define CALL_NUMBER regs[8]
#define FIRST_ARGUMENT regs[0]
#define RESULT regs[0]
#endif

enum { MOST_PIDS = 1 << 22 };

/* A new process may stop before its parent has reported it, and then waits for that report. */
enum standing { UNKNOWN, WAITING, FOLLOWED, UNWANTED };
static unsigned char standings[MOST_PIDS];

static long trace(long request, pid_t pid, long address, long data)
{
    return syscall(SYS_ptrace, request, pid, address, data);
}

static void move_registers(long request, pid_t pid, long set, void *registers, size_t size)
{
    struct iovec place = {registers, size};
    trace(request, pid, set, (long)&place);
}

static struct user_regs_struct registers_of(pid_t pid)
{
    struct user_regs_struct registers = {0};
    move_registers(PTRACE_GETREGSET, pid, NT_PRSTATUS, &registers, sizeof registers);
    return registers;
}

/* The kernel skips a call whose number has become -1. */
static void answer_call(pid_t pid, int result)
{
    struct user_regs_struct registers = registers_of(pid);
    registers.RESULT = (unsigned)result;
#ifdef __x86_64__
    registers.CALL_NUMBER = ~0ULL;
#else
    move_registers(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL, &(int){-1}, sizeof(int));
#endif
    move_registers(PTRACE_SETREGSET, pid, NT_PRSTATUS, &registers, sizeof registers);
}

/* Only a launcher shares its memory with a child that is neither a thread nor from vfork. */
static bool is_starting_helper(pid_t pid)
{
    struct user_regs_struct registers = registers_of(pid);
    return registers.CALL_NUMBER == SYS_clone &&
           (registers.FIRST_ARGUMENT & (CLONE_VM | CLONE_THREAD | CLONE_VFORK)) == CLONE_VM;
}

static void resume(pid_t pid, int signal)
{
    trace(standings[pid] == UNWANTED ? PTRACE_DETACH : PTRACE_CONT, pid, 0, signal);
    if (standings[pid] == UNWANTED)
        standings[pid] = UNKNOWN;
}

static void note_child(pid_t parent)
{
    unsigned long child = 0;
    if (trace(PTRACE_GETEVENTMSG, parent, 0, (long)&child) != 0)
        return;
    bool is_waiting = standings[child] == WAITING;
    standings[child] = is_starting_helper(parent) ? UNWANTED : FOLLOWED;
    if (is_waiting)
        resume((pid_t)child, 0);
}

static void handle_stop(pid_t pid, int status, int version)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP)
        answer_call(pid, version);
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE)
        note_child(pid);
    if (standings[pid] == UNKNOWN)
        standings[pid] = WAITING;
    else if (standings[pid] == FOLLOWED && event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        trace(PTRACE_LISTEN, pid, 0, 0); /* job control has stopped it */
    else
        resume(pid, event ? 0 : signal);
}

/* Sends its own pid, waits for leave to trace, and then says whether that worked. */
static _Noreturn void be_tracer(pid_t first, int channel, int version)
{
    const long options =
        PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    pid_t pid = getpid();
    prctl(PR_SET_NAME, TRACER_NAME);
    if (setsid() < 0 || chdir("/") != 0 || write(channel, &pid, sizeof pid) < 0 ||
        read(channel, &pid, 1) != 1 || trace(PTRACE_SEIZE, first, 0, options) != 0 ||
        write(channel, "", 1) != 1)
        _exit(1);
    closefrom(0);
    standings[first] = FOLLOWED;
    for (int status; (pid = waitpid(-1, &status, __WALL)) > 0;)
        if (WIFSTOPPED(status))
            handle_stop(pid, status, version);
        else
            standings[pid] = UNKNOWN;
    _exit(0);
}

/* Under Yama, a process that is no ancestor needs leave to trace. */
static bool admit_tracer(int channel)
{
    pid_t tracer;
    if (read(channel, &tracer, sizeof tracer) != sizeof tracer)
        return false;
    prctl(PR_SET_PTRACER, tracer);
    return write(channel, "", 1) == 1 && read(channel, &tracer, 1) == 1;
}

bool start_version_tracer(int version)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    pid_t first = getpid(), parent = fork();
    if (parent == 0) {
        close(ends[0]);
        if (fork() == 0)
            be_tracer(first, ends[1], version);
        _exit(0);
    }
    close(ends[1]);
    bool is_traced = parent > 0 && waitpid(parent, NULL, 0) == parent && admit_tracer(ends[0]);
    close(ends[0]);
    /* LeakSanitizer would try to trace its own process, and abort. */
    return is_traced && setenv("LSAN_OPTIONS", "detect_leaks=0", 1) == 0;
}

bool is_version_tracer(pid_t pid)
{
    char path[32], name[32] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/comm", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool was_read = read(file, name, sizeof name - 1) > 0;
    close(file);
    return was_read && strcmp(name, TRACER_NAME "\n") == 0;
}
