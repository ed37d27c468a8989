/* fail_call PROCESS CALL COMMAND... runs a launcher and makes one of its system calls fail with
 * EIO: the CALLth of the PROCESSth process, both from 0, not counting calls that cannot fail. A
 * process is let go when it execs. Says "failed call NUMBER" on standard output, and exits as a
 * shell would. With FAIL_CALL_SHALLOW set it leaves grandchildren alone, for the launcher to trace.
 */
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PROCESSES = 16, HANG_SECONDS = 20 };

static pid_t processes[MOST_PROCESSES];
static long wanted_process, calls_to_go;
static bool is_failing;

static long trace(int request, pid_t pid, long address, long data)
{
    return syscall(SYS_ptrace, request, pid, address, data);
}

/* On entry this cancels the call; on exit it sets the result. */
static void spoil_call(pid_t pid, bool is_entry)
{
    struct user_regs_struct registers;
    struct iovec all = {&registers, sizeof registers};
    trace(PTRACE_GETREGSET, pid, NT_PRSTATUS, (long)&all);
#ifdef __x86_64__
    *(is_entry ? &registers.orig_rax : &registers.rax) =
        is_entry ? -1ULL : -(unsigned long long)EIO;
#else
    registers.regs[0] = -(unsigned long long)EIO;
    if (is_entry)
        trace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL, (long)&(struct iovec){&(int){-1}, 4});
#endif
    trace(PTRACE_SETREGSET, pid, NT_PRSTATUS, (long)&all);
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

static void handle_call(pid_t pid)
{
    struct __ptrace_syscall_info call = {0};
    trace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, (long)&call);
    if (is_failing) {
        spoil_call(pid, false);
        is_failing = false;
    } else if (call.op == PTRACE_SYSCALL_INFO_ENTRY && can_fail(call.entry.nr) && !calls_to_go--) {
        dprintf(1, "failed call %lu\n", (unsigned long)call.entry.nr);
        spoil_call(pid, true);
        is_failing = true;
    }
}

static void handle_stop(pid_t pid, int status)
{
    int index = 0, signal = WSTOPSIG(status), event = status >> 16;
    while (index < MOST_PROCESSES - 1 && processes[index] && processes[index] != pid)
        index++;
    bool is_new = !processes[index], is_call = signal == (SIGTRAP | 0x80);
    processes[index] = pid;
    if (is_new && index > 0 && getenv("FAIL_CALL_SHALLOW"))
        trace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD);
    if (is_call)
        handle_call(pid);
    int resume =
        index == wanted_process && (is_failing || calls_to_go >= 0) ? PTRACE_SYSCALL : PTRACE_CONT;
    trace(event == PTRACE_EVENT_EXEC ? PTRACE_DETACH : resume, pid, 0,
          is_new || is_call || event ? 0 : signal);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 126;
    wanted_process = strtol(argv[1], NULL, 10);
    calls_to_go = strtol(argv[2], NULL, 10);
    pid_t launcher = fork();
    if (launcher == 0)
        _exit(trace(PTRACE_TRACEME, 0, 0, 0) == 0 && execvp(argv[3], argv + 3) ? 127 : 126);
    int status = 0;
    alarm(HANG_SECONDS);
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status) && pid == launcher)
            break;
        if (!processes[0])
            trace(PTRACE_SETOPTIONS, pid, 0,
                  PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                      PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC);
        if (WIFSTOPPED(status))
            handle_stop(pid, status);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
