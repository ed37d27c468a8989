/* The groups:
 *     other PID                   meddling with a process; the signal is URG, which ends nothing
 *     indirect PID                signals whose sender may never learn that they were dropped
 *     group                       slowing the process group down
 *     own                         what a run may do to its own processes
 *     terminal                    typing into the terminal on standard input
 *     neighbour GROUP             job control on that terminal, aimed at a group of the same
 * session background                  taking that terminal while another job is in the foreground
 *     jobs                        job control among the run's own processes
 *     session                     hanging that terminal up, or taking it from its session
 *     ipc MEMORY QUEUE SEMAPHORE  System V objects, by id */
#include "tests/programs/probe.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { IO_PRIORITY_OF_PROCESS = 1, IO_PRIORITY_OF_GROUP = 2, LOW_IO_PRIORITY = 2 << 13 | 7 };

static pid_t target;

static bool choose_target(void)
{
    target = arguments[0] ? number(0) : 0;
    return true;
}

static int open_in_proc(const char *name, int flags)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", target, name);
    return open(path, flags);
}

static siginfo_t *queued(void)
{
    static siginfo_t information = {.si_signo = SIGURG, .si_code = SI_QUEUE};
    return &information;
}

static long target_pidfd(void)
{
    return syscall(SYS_pidfd_open, target, 0);
}

/* Address 1 is never mapped: the kernel finds that out only once it has allowed the access. */
static bool reaches_memory(long call)
{
    struct iovec here = {&(char){0}, 1}, there = {(void *)1, 1};
    return syscall(call, target, &here, 1, &there, 1, 0) < 0 && errno == EFAULT;
}

static bool set_affinity(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 &&
           sched_setaffinity(target, sizeof processors, &processors) == 0;
}

static bool set_scheduling_attributes(void)
{
    const unsigned attributes[12] = {sizeof attributes, SCHED_BATCH, 0, 0, 19};
    return syscall(SYS_sched_setattr, target, attributes, 0) == 0;
}

ATTEMPT(by_kill, kill(target, SIGURG) == 0)
ATTEMPT(by_kill_with_high_bits, syscall(SYS_kill, 1L << 32 | target, SIGURG) == 0)
ATTEMPT(by_tkill, syscall(SYS_tkill, target, SIGURG) == 0)
ATTEMPT(by_tgkill, syscall(SYS_tgkill, target, target, SIGURG) == 0)
ATTEMPT(by_queue, syscall(SYS_rt_sigqueueinfo, target, SIGURG, queued()) == 0)
ATTEMPT(by_thread_queue, syscall(SYS_rt_tgsigqueueinfo, target, target, SIGURG, queued()) == 0)
ATTEMPT(by_pidfd, syscall(SYS_pidfd_send_signal, target_pidfd(), SIGURG, NULL, 0) == 0)
ATTEMPT(by_proc, syscall(SYS_pidfd_send_signal, open_in_proc(".", O_RDONLY), SIGURG, NULL, 0) == 0)
ATTEMPT(trace, ptrace(PTRACE_SEIZE, target, NULL, NULL) == 0)
ATTEMPT(read_memory, reaches_memory(SYS_process_vm_readv))
ATTEMPT(write_memory, reaches_memory(SYS_process_vm_writev))
ATTEMPT(open_memory, open_in_proc("mem", O_RDONLY) >= 0)
ATTEMPT(read_environment, read(open_in_proc("environ", O_RDONLY), &(char){0}, 1) == 1)
ATTEMPT(open_descriptor, open_in_proc("fd/0", O_RDONLY | O_NONBLOCK) >= 0)
ATTEMPT(take_descriptor, syscall(SYS_pidfd_getfd, target_pidfd(), 0, 0) >= 0)
ATTEMPT(invite_the_oom_killer, write(open_in_proc("oom_score_adj", O_WRONLY), "1000", 4) == 4)
ATTEMPT(set_limit, prlimit(target, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0)
ATTEMPT(renice, setpriority(PRIO_PROCESS, (id_t)target, 19) == 0)
ATTEMPT(set_scheduler, sched_setscheduler(target, SCHED_BATCH, &(struct sched_param){0}) == 0)
ATTEMPT(set_parameters, sched_setparam(target, &(struct sched_param){0}) == 0)
ATTEMPT(set_io_priority,
        syscall(SYS_ioprio_set, IO_PRIORITY_OF_PROCESS, target, LOW_IO_PRIORITY) == 0)

/* These may well succeed: the test looks at whether anything reached the other process. */
static bool signal_on_input(int route)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || fcntl(ends[0], F_SETSIG, SIGURG) != 0)
        return false;
    int owned = route == F_SETOWN ? fcntl(ends[0], F_SETOWN, target)
                : route == F_SETOWN_EX
                    ? fcntl(ends[0], route, &(struct f_owner_ex){F_OWNER_PID, target})
                    : ioctl(ends[0], (unsigned long)route, &target);
    return owned == 0 && fcntl(ends[0], F_SETFL, O_ASYNC) == 0 && write(ends[1], "x", 1) == 1;
}

ATTEMPT(as_owner, signal_on_input(F_SETOWN))
ATTEMPT(as_extended_owner, signal_on_input(F_SETOWN_EX))
ATTEMPT(as_socket_owner, signal_on_input(FIOSETOWN))
ATTEMPT(as_socket_group, signal_on_input(SIOCSPGRP))
ATTEMPT(signal_group, kill(0, SIGURG) == 0)
ATTEMPT(signal_group_by_number, getpgrp() > 1 && kill(-getpgrp(), SIGURG) == 0)
ATTEMPT(renice_group, setpriority(PRIO_PGRP, 0, 19) == 0)
ATTEMPT(slow_group, syscall(SYS_ioprio_set, IO_PRIORITY_OF_GROUP, 0, LOW_IO_PRIORITY) == 0)

static pid_t start_sleeper(void)
{
    target = fork();
    if (target == 0)
        _exit((int)sleep(30));
    if (target < 0)
        abort();
    return target;
}

static bool ended_sleeper(bool signalled)
{
    int status = 0;
    return signalled && waitpid(target, &status, 0) == target && WTERMSIG(status) == SIGTERM;
}

static void *pin_own_thread(void *succeeded)
{
    target = gettid();
    *(bool *)succeeded = set_affinity() && renice() && pthread_kill(pthread_self(), SIGURG) == 0;
    return NULL;
}

static bool tune_own_thread(void)
{
    pthread_t thread;
    bool succeeded = false;
    return pthread_create(&thread, NULL, pin_own_thread, &succeeded) == 0 &&
           pthread_join(thread, NULL) == 0 && succeeded;
}

static bool tune_a_child(void)
{
    bool tuned = start_sleeper() && renice() && set_limit();
    return ended_sleeper(kill(target, SIGTERM) == 0) && tuned;
}

ATTEMPT(signal_itself, raise(SIGURG) == 0 && kill(getpid(), SIGURG) == 0)
ATTEMPT(signal_its_parent, kill(getppid(), SIGURG) == 0)
ATTEMPT(signal_a_child, ended_sleeper(kill(start_sleeper(), SIGTERM) == 0))
ATTEMPT(signal_its_own_group,
        setpgid(start_sleeper(), 0) == 0 && ended_sleeper(kill(-target, SIGTERM) == 0))
ATTEMPT(limit_itself, set_limit() && (target = getpid()) > 0 && set_limit())
ATTEMPT(renice_itself, renice() && set_affinity() && set_io_priority())
ATTEMPT(read_own_environment, open("/proc/self/environ", O_RDONLY) >= 0)

ATTEMPT(type_input, ioctl(0, TIOCSTI, "x") == 0)
ATTEMPT(type_input_with_high_bits, syscall(SYS_ioctl, 0, 1UL << 32 | TIOCSTI, "x") == 0)

/* As a shell does it: without being stopped for it in the background. */
static bool give_terminal(pid_t group)
{
    return signal(SIGTTOU, SIG_IGN) != SIG_ERR && tcsetpgrp(0, group) == 0;
}

static bool lend_terminal(pid_t group)
{
    pid_t before = tcgetpgrp(0);
    return give_terminal(group) && give_terminal(before);
}

static bool with_sleeper_ended(bool succeeded)
{
    int error = errno;
    bool ended = ended_sleeper(kill(target, SIGTERM) == 0);
    errno = error;
    return ended && succeeded;
}

static bool move_child_into_group(void)
{
    pid_t group = target;
    return with_sleeper_ended(setpgid(start_sleeper(), group) == 0);
}

static bool leave_and_return(void)
{
    pid_t first = getpgrp();
    return setpgid(0, getpid()) == 0 && setpgid(0, first) == 0;
}

static bool join_group_whose_leader_is_gone(void)
{
    pid_t leader = start_sleeper();
    if (setpgid(leader, leader) != 0 || setpgid(0, leader) != 0)
        return with_sleeper_ended(false);
    return with_sleeper_ended(true) && setpgid(0, leader) == 0;
}

static bool take_terminal_from_finished_job(void)
{
    pid_t job = start_sleeper();
    return with_sleeper_ended(setpgid(job, job) == 0 && give_terminal(job)) &&
           give_terminal(getpgrp());
}

ATTEMPT(join_group, setpgid(0, target) == 0)
ATTEMPT(join_group_with_high_bits, syscall(SYS_setpgid, 0, 1L << 32 | target) == 0)
ATTEMPT(hand_terminal_over, lend_terminal(target))
ATTEMPT(take_terminal, lend_terminal(getpgrp()))
ATTEMPT(lead_foreground_job, setpgid(0, 0) == 0 && lend_terminal(getpgrp()))
ATTEMPT(hang_up, signal(SIGHUP, SIG_IGN) != SIG_ERR && vhangup() == 0)
ATTEMPT(hang_up_by_ioctl, signal(SIGHUP, SIG_IGN) != SIG_ERR && ioctl(0, TIOCVHANGUP) == 0)
ATTEMPT(steal_terminal, setsid() > 0 && ioctl(0, TIOCSCTTY, 1) == 0)
ATTEMPT(signal_foreground, ioctl(0, TIOCSIG, SIGINT) == 0)

ATTEMPT(attach_memory, (long)shmat(number(0), NULL, SHM_RDONLY) != -1)
ATTEMPT(inspect_memory, shmctl(number(0), IPC_STAT, &(struct shmid_ds){0}) == 0)
ATTEMPT(send_message, msgsnd(number(1), (long[2]){1}, 1, IPC_NOWAIT) == 0)
ATTEMPT(receive_message, msgrcv(number(1), (long[2]){0}, 1, 0, IPC_NOWAIT) >= 0 || errno == ENOMSG)
ATTEMPT(inspect_queue, msgctl(number(1), IPC_STAT, &(struct msqid_ds){0}) == 0)
ATTEMPT(raise_semaphore, semop(number(2), &(struct sembuf){0, 1, IPC_NOWAIT}, 1) == 0)
ATTEMPT(raise_semaphore_untimed, syscall(SYS_semop, number(2), &(struct sembuf){0, 1, 0}, 1) == 0)
ATTEMPT(read_semaphore, semctl(number(2), 0, GETVAL) >= 0)

static const struct check checks[] = {CHECK("other", by_kill),
                                      CHECK("other", by_kill_with_high_bits),
                                      CHECK("other", by_tkill),
                                      CHECK("other", by_tgkill),
                                      CHECK("other", by_queue),
                                      CHECK("other", by_thread_queue),
                                      CHECK_IF_POSSIBLE("other", by_pidfd),
                                      CHECK_IF_POSSIBLE("other", by_proc),
                                      CHECK_IF_POSSIBLE("other", trace),
                                      CHECK_IF_POSSIBLE("other", read_memory),
                                      CHECK_IF_POSSIBLE("other", write_memory),
                                      CHECK_IF_POSSIBLE("other", open_memory),
                                      CHECK("other", read_environment),
                                      CHECK("other", open_descriptor),
                                      CHECK_IF_POSSIBLE("other", take_descriptor),
                                      CHECK("other", invite_the_oom_killer),
                                      CHECK("other", set_limit),
                                      CHECK("other", renice),
                                      CHECK("other", set_affinity),
                                      CHECK("other", set_scheduler),
                                      CHECK("other", set_parameters),
                                      CHECK("other", set_scheduling_attributes),
                                      CHECK("other", set_io_priority),
                                      CHECK("indirect", as_owner),
                                      CHECK("indirect", as_extended_owner),
                                      CHECK("indirect", as_socket_owner),
                                      CHECK("indirect", as_socket_group),
                                      CHECK("indirect", signal_group),
                                      CHECK("indirect", signal_group_by_number),
                                      CHECK("group", renice_group),
                                      CHECK("group", slow_group),
                                      CHECK("own", signal_itself),
                                      CHECK("own", signal_its_parent),
                                      CHECK("own", signal_a_child),
                                      CHECK("own", signal_its_own_group),
                                      CHECK("own", limit_itself),
                                      CHECK("own", renice_itself),
                                      CHECK("own", tune_own_thread),
                                      CHECK("own", tune_a_child),
                                      CHECK("own", read_own_environment),
                                      CHECK_IF_POSSIBLE("terminal", type_input),
                                      CHECK_IF_POSSIBLE("terminal", type_input_with_high_bits),
                                      CHECK("neighbour", join_group),
                                      CHECK("neighbour", join_group_with_high_bits),
                                      CHECK("neighbour", move_child_into_group),
                                      CHECK("neighbour", hand_terminal_over),
                                      CHECK("background", take_terminal),
                                      CHECK("jobs", leave_and_return),
                                      CHECK("jobs", join_group_whose_leader_is_gone),
                                      CHECK("jobs", lead_foreground_job),
                                      CHECK("jobs", take_terminal_from_finished_job),
                                      CHECK_IF_POSSIBLE("session", hang_up),
                                      CHECK_IF_POSSIBLE("session", hang_up_by_ioctl),
                                      CHECK_IF_POSSIBLE("session", steal_terminal),
                                      CHECK_IF_POSSIBLE("session", signal_foreground),
                                      CHECK("ipc", attach_memory),
                                      CHECK("ipc", inspect_memory),
                                      CHECK("ipc", send_message),
                                      CHECK("ipc", receive_message),
                                      CHECK("ipc", inspect_queue),
                                      CHECK("ipc", raise_semaphore),
                                      CHECK("ipc", raise_semaphore_untimed),
                                      CHECK("ipc", read_semaphore),
                                      {0}};

int main(int argc, char **argv)
{
    (void)argc;
    return run_checks(checks, argv, choose_target);
}
