/* Starts processes in the ways that limits.processes must count. No way has more than MOST alive,
 * so this is harmless without a limit.
 *
 *   forks fill WAY       starts lasting children until one fails; prints how many, and the error
 *   forks race           does so from many threads of several processes; prints how many there are
 *   forks churn N COUNT  N threads each start and reap COUNT children, under a hail of signals
 *   forks threads        has MOST threads at once
 *   forks bomb           every process forks for ever; prints whenever there are more than before
 *   forks borrow         traces a child, lets it go, and prints how its forks fare
 *   forks unheeding      makes calls that block while children end; prints what each returns
 *   forks allocate       does so for a large fallocate in memory, under a signal that it ignores
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST = 100, RACERS = 4, LIFETIME_SECONDS = 100 };

static struct {
    atomic_int started, reserved, finished;
} * tally;

static _Noreturn void linger(void)
{
    sleep(LIFETIME_SECONDS);
    _exit(0);
}

static long lasting(long child)
{
    if (child == 0)
        linger();
    return child;
}

static long by_fork(void)
{
    return lasting(fork());
}

static long by_spawn(void)
{
    pid_t child = 0;
    char name[] = "sleep", seconds[] = "100";
    errno = posix_spawnp(&child, name, NULL, NULL, (char *[]){name, seconds, NULL}, environ);
    return errno ? -1 : child;
}

static long by_clone(long flags)
{
    return lasting(syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0));
}

static long untraced(void)
{
    return by_clone(CLONE_UNTRACED);
}

static long as_sibling(void)
{
    return by_clone(CLONE_PARENT);
}

static long sharing_files(void)
{
    return by_clone(CLONE_FILES);
}

static long by_clone3(void)
{
    unsigned long long arguments[8] = {[4] = SIGCHLD};
    return lasting(syscall(SYS_clone3, arguments, sizeof arguments));
}

static long as_zombie(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    return child;
}

/* This takes room for two, for a moment. */
static long as_orphan(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(by_fork() < 0 ? errno : 0);
    if (child > 0 && waitpid(child, &status, 0) == child)
        errno = WEXITSTATUS(status);
    return status ? -1 : child;
}

#ifdef __x86_64__
static long by_old_call(void)
{
    return lasting(syscall(SYS_fork));
}

static long by_32_bit_call(void)
{
    int result = 2;
    __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
    errno = -result;
    return lasting(result);
}
#endif

static int fill(const char *name)
{
    static const struct {
        const char *name;
        long (*start)(void);
    } ways[] = {
        {"fork", by_fork},       {"spawn", by_spawn},        {"untraced", untraced},
        {"sibling", as_sibling}, {"files", sharing_files},   {"clone3", by_clone3},
        {"zombie", as_zombie},   {"orphan", as_orphan},
#ifdef __x86_64__
        {"old", by_old_call},    {"32-bit", by_32_bit_call},
#endif
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(name, ways[i].name) != 0)
            continue;
        int count = 0;
        while (count < MOST && ways[i].start() > 0)
            count++;
        return printf("%d %s\n", count, count < MOST ? strerrorname_np(errno) : "and more") < 0;
    }
    return 2;
}

static void in_threads(int count, void *(*work)(void *), void *argument)
{
    pthread_t threads[MOST];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, argument) != 0)
            _exit(1);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *fill_beside_others(void *unused)
{
    while (tally->reserved++ < MOST && by_clone(0) > 0)
        tally->started++;
    return unused;
}

static int race(void)
{
    bool is_first = true;
    for (int i = 1; i < RACERS && is_first; i++)
        is_first = fork() != 0;
    for (tally->started++; tally->started < RACERS;)
        usleep(100);
    in_threads(RACERS, fill_beside_others, NULL);
    tally->finished++;
    if (!is_first)
        linger();
    while (tally->finished < RACERS)
        usleep(100);
    return printf("%d\n", tally->started) < 0;
}

static void *start_and_reap(void *count)
{
    for (long i = 0; i < *(long *)count; i++) {
        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (child == 0)
            _exit(0);
        if (child < 0) {
            perror("fork");
            _exit(1);
        }
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
        tally->started++;
    }
    return NULL;
}

static void do_nothing(int signal)
{
    (void)signal;
}

static int churn(int threads, long count)
{
    const struct sigaction interrupting = {.sa_handler = do_nothing};
    sigaction(SIGCHLD, &interrupting, NULL);
    sigaction(SIGALRM, &interrupting, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    in_threads(threads, start_and_reap, &count);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return printf("%d\n", tally->started) < 0;
}

static void *meet(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

static int have_threads(void)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, MOST);
    in_threads(MOST, meet, &barrier);
    return 0;
}

static _Noreturn void bomb(void)
{
    (void)signal(SIGTERM, SIG_IGN);
    for (alarm(LIFETIME_SECONDS);;) {
        pid_t child = tally->reserved++ < MOST ? fork() : -1;
        if (child < 0)
            tally->reserved--;
        if (child == 0) {
            alarm(LIFETIME_SECONDS);
            dprintf(1, "%d\n", ++tally->started + 1);
        }
    }
}

static const char *try_fork(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child < 0 ? strerrorname_np(errno) : waitpid(child, NULL, 0) == child ? "forks" : "lost";
}

static void have_child_try(void)
{
    for (tally->started++; tally->finished < tally->started;)
        usleep(100);
}

static int borrow(void)
{
    pid_t child = fork();
    for (; child == 0 && tally->finished < 3; usleep(100))
        if (tally->finished < tally->started && dprintf(1, "%s\n", try_fork()) > 0)
            tally->finished++;
    if (child == 0)
        _exit(0);
    if (ptrace(PTRACE_SEIZE, child, 0L, (long)PTRACE_O_TRACESECCOMP) == 0 ||
        ptrace(PTRACE_SEIZE, child, 1L, 0L) == 0) /* the kernel refuses this one */
        return 1;
    have_child_try();
    if (ptrace(PTRACE_SEIZE, child, 0L, 0L) != 0)
        return 1;
    have_child_try();
    ptrace(PTRACE_INTERRUPT, child, 0L, 0L);
    waitpid(child, NULL, 0);
    ptrace(PTRACE_DETACH, child, 0L, 0L);
    have_child_try();
    return waitpid(child, NULL, 0) != child;
}

enum { BULK = 1 << 20, MOMENT_US = 5000 };

/* Starts a child that sends this process a signal, or gives it children that end, and then works.
 */
static void after_signals(int signal, void (*work)(int), int descriptor)
{
    pid_t parent = getpid();
    if (fork() != 0)
        return;
    for (int i = 0; i < 4; i++) {
        usleep(MOMENT_US);
        if (signal)
            kill(parent, signal);
        else if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) == 0)
            _exit(0);
    }
    usleep(MOMENT_US);
    work(descriptor);
    _exit(0);
}

static unsigned char bulk[BULK];

static void check_bulk(int descriptor)
{
    unsigned char piece[4096];
    long total = 0;
    alarm(10);
    for (long got; total < BULK && (got = read(descriptor, piece, sizeof piece)) > 0; total += got)
        if (memcmp(piece, bulk + total, (size_t)got) != 0)
            dprintf(1, "garbled ");
}

static void send_byte(int descriptor)
{
    (void)!write(descriptor, "x", 1);
}

static void send_signals(int descriptor)
{
    (void)descriptor;
    for (alarm(10); !tally->finished; usleep(MOMENT_US))
        kill(getppid(), SIGUSR1);
}

static void show(const char *name, long result)
{
    dprintf(1, "%s %ld\n", name, result);
    while (wait(NULL) > 0)
        continue;
}

static void *spawn_and_reap(void *unused)
{
    char name[] = "true";
    for (pid_t child = 0; tally->started++ < 50; waitpid(child, NULL, 0))
        if (posix_spawnp(&child, name, NULL, NULL, (char *[]){name, NULL}, environ) != 0)
            _exit(1);
    return unused;
}

/* Returns how many writes were short. */
static long write_beside_threads(void)
{
    enum { SPAWNERS = 3 };
    int ends[2];
    long count = 0;
    pthread_t threads[SPAWNERS];
    if (pipe(ends) != 0)
        _exit(1);
    if (fork() == 0) {
        for (close(ends[1]); read(ends[0], bulk, BULK) > 0;)
            usleep(100);
        _exit(0);
    }
    for (int i = 0; i < SPAWNERS; i++)
        pthread_create(&threads[i], NULL, spawn_and_reap, NULL);
    while (tally->started < 50)
        count += write(ends[1], bulk, BULK) != BULK;
    for (int i = 0; i < SPAWNERS; i++)
        pthread_join(threads[i], NULL);
    close(ends[1]);
    return count;
}

static int go_unheeding(void)
{
    int ends[2], events = epoll_create1(0);
    char bytes[2];
    for (int i = 0; i < BULK; i++)
        bulk[i] = (unsigned char)(i % 251);
    (void)signal(SIGHUP, SIG_IGN);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return 1;
    for (const int *sent = (const int[]){0, SIGHUP, SIGCONT, -1}; *sent >= 0; sent++) {
        after_signals(*sent, check_bulk, ends[1]);
        show("write", write(ends[0], bulk, BULK));
    }
    send_byte(ends[1]);
    after_signals(0, send_byte, ends[1]);
    show("all", recv(ends[0], bytes, sizeof bytes, MSG_WAITALL));
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){60, 0}, sizeof(struct timeval));
    after_signals(0, send_byte, ends[1]);
    show("timed", read(ends[0], bytes, 1));
    epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){.events = EPOLLIN});
    after_signals(0, send_byte, ends[1]);
    show("epoll", epoll_wait(events, &(struct epoll_event){0}, 1, -1));
    /* A thread that blocks a signal just as it comes hands it to another, unseen by the tracer. */
    show("threads", write_beside_threads() > 1);

    /* A handler still ends both kinds of call. */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    after_signals(0, send_signals, 0);
    long written = write(ends[0], bulk, BULK);
    bool is_ended = written > 0 && written < BULK && read(ends[0], bytes, 1) == 1 &&
                    epoll_wait(events, &(struct epoll_event){0}, 1, -1) < 0;
    tally->finished++;
    show("handled", is_ended);
    return 0;
}

static int allocate_unheeding(void)
{
    (void)signal(SIGHUP, SIG_IGN);
    after_signals(SIGHUP, do_nothing, 0);
    show("fallocate", fallocate(memfd_create("bulk", 0), 0, 0, (off_t)128 * BULK));
    return 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (strcmp(mode, "fill") == 0 && argc == 3)
        return fill(argv[2]);
    if (strcmp(mode, "churn") == 0 && argc == 4)
        return churn((int)strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    if (strcmp(mode, "unheeding") == 0)
        return go_unheeding();
    if (strcmp(mode, "allocate") == 0)
        return allocate_unheeding();
    if (strcmp(mode, "bomb") == 0)
        bomb();
    return strcmp(mode, "race") == 0      ? race()
           : strcmp(mode, "threads") == 0 ? have_threads()
           : strcmp(mode, "borrow") == 0  ? borrow()
                                          : 2;
}
