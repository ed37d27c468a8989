/* States in which a program may be when it calls the library. */
#include "tests/library/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void ignore_children(void)
{
    signal(SIGCHLD, SIG_IGN);
}

static void *reap_for_ever(void *unused)
{
    for (;;)
        if (waitpid(-1, NULL, __WALL) < 0)
            usleep(200);
    return unused;
}

static void reap_everything(void)
{
    pthread_t reaper;
    require(pthread_create(&reaper, NULL, reap_for_ever, NULL) == 0 && pthread_detach(reaper) == 0);
}

static void close_streams(void)
{
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        close(stream);
}

static void ignore_and_block_signals(void)
{
    sigset_t all;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_IGN);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

static pid_t own_id;

/* A child that ran this would share the host's memory. */
static void note_tick(int number)
{
    (void)number;
    if (getpid() != own_id)
        own_id = 0;
    if (!own_id)
        _exit(101);
}

static void be_interrupted(void)
{
    const struct timeval often = {.tv_usec = 200};
    own_id = getpid();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){often, often}, NULL);
}

static void hold_descriptors(void)
{
    for (int i = 0; i < 8; i++)
        require(open("/etc/passwd", O_RDONLY) >= 0);
}

/* A fork would write-protect these pages, and writing them again would then fault. */
static struct {
    volatile char *start;
    size_t size, step;
} ballast;

static long touch_ballast(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    for (size_t at = 0; at < ballast.size; at += ballast.step)
        ballast.start[at] = 1;
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_minflt - before.ru_minflt;
}

static void hold_4_gib(void)
{
    ballast.size = (size_t)4 << 30;
    ballast.step = (size_t)sysconf(_SC_PAGESIZE);
    void *start =
        mmap(NULL, ballast.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED);
    madvise(start, ballast.size, MADV_HUGEPAGE);
    ballast.start = start;
    long first_faults = touch_ballast();
    require_output("echo large", "large\n");
    require(touch_ballast() < first_faults / 2);
}

enum { NEVER_EXECUTABLE = 0x8, EXECUTABLE = 0x10 };

static void refuse_memfd_flags(unsigned flags, unsigned error)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_memfd_create, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JSET, flags, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){sizeof steps / sizeof *steps, steps}) == 0);
}

/* As vm.memfd_noexec = 2 does. */
static void forbid_programs_in_memory(void)
{
    refuse_memfd_flags(EXECUTABLE, EACCES);
}

static void predate_linux_6_3(void)
{
    refuse_memfd_flags(NEVER_EXECUTABLE | EXECUTABLE, EINVAL);
}

static void limit_file_size(void)
{
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) == 0);
}

/* The numbers of the library's descriptors then go to another program. */
static void replace_descriptors(void)
{
    require_output("echo before", "before\n");
    for (int descriptor = STDERR_FILENO + 1; descriptor < output; descriptor++)
        close(descriptor);
    for (int i = 0; i < 32; i++)
        require(open("/bin/false", O_RDONLY | O_CLOEXEC) >= 0);
}

const struct action quirks[] = {{"ignore-children", ignore_children},
                                {"reap-everything", reap_everything},
                                {"close-streams", close_streams},
                                {"ignore-signals", ignore_and_block_signals},
                                {"interrupted", be_interrupted},
                                {"hold-descriptors", hold_descriptors},
                                {"hold-4-gib", hold_4_gib},
                                {"memfd-noexec", forbid_programs_in_memory},
                                {"old-memfd", predate_linux_6_3},
                                {"limit-file-size", limit_file_size},
                                {"replace-descriptors", replace_descriptors},
                                {0}};
