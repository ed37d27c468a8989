/* awkward_calls WHAT [ARG...] makes file calls that are hard to make on a program's behalf, in the
 * current directory. It exits with 0 if they behave as the kernel's own do. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))

enum { WAITERS = 12, LANDLOCK_VERSION_QUERY = 1 };

static char **arguments;
static volatile sig_atomic_t ticks;

static long count_argument(void)
{
    return arguments[0] ? strtol(arguments[0], NULL, 10) : 0;
}

static void tick(int number)
{
    (void)number;
    ticks++;
}

static void start_timer(int flags, long microseconds)
{
    struct sigaction action = {.sa_handler = tick, .sa_flags = flags};
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    EXPECT(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static bool is_asleep(pid_t process)
{
    char text[512] = "";
    (void)snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY);
    EXPECT(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    return strstr(text, ") S ") || strstr(text, ") D ");
}

/* Returns a child that is waiting for the other end of a new FIFO. */
static pid_t start_waiter(const char *name, int flags)
{
    EXPECT(mkfifo(name, 0600) == 0);
    pid_t child = fork();
    if (child == 0) {
        char byte = 'x';
        int end = open(name, flags);
        _exit((flags == O_RDONLY ? read(end, &byte, 1) : write(end, &byte, 1)) != 1 ||
              (fcntl(end, F_GETFL) & O_NONBLOCK));
    }
    while (!is_asleep(child))
        usleep(200);
    return child;
}

/* The last to wait is served first, so each open passes all those that still wait. */
static void fifos(void)
{
    pid_t waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++)
        waiters[i] = start_waiter((char[]){(char)('a' + i), 0}, i % 2 ? O_RDONLY : O_WRONLY);
    for (int i = WAITERS - 1; i >= 0; i--) {
        char name[] = {(char)('a' + i), 0}, byte = 'y';
        int end = open(name, i % 2 ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0600), status;
        EXPECT((i % 2 ? write(end, &byte, 1) : read(end, &byte, 1)) == 1);
        EXPECT(waitpid(waiters[i], &status, 0) == waiters[i] && status == 0);
        EXPECT(close(end) == 0 && unlink(name) == 0);
    }
}

/* The broker may take a moment to learn that an open was given up, but must then give it up too. */
static void expect_no_reader(const char *name)
{
    for (int tries = 0, end; (end = open(name, O_WRONLY | O_NONBLOCK)) >= 0; tries++) {
        EXPECT(close(end) == 0 && tries < 1000);
        usleep(10000);
    }
    EXPECT(errno == ENXIO && unlink(name) == 0);
}

static void interrupted_fifo(void)
{
    EXPECT(mkfifo("fifo", 0600) == 0 && mkfifo("other", 0600) == 0);
    start_timer(0, 20000);
    EXPECT(open("other", O_WRONLY) < 0 && errno == EINTR);
    EXPECT(open("fifo", O_RDONLY) < 0 && errno == EINTR);
    start_timer(0, 0);
    EXPECT(unlink("other") == 0);
    expect_no_reader("fifo");
    pid_t waiter = start_waiter("fifo", O_RDONLY);
    EXPECT(waiter > 0 && kill(waiter, SIGKILL) == 0 && waitpid(waiter, NULL, 0) == waiter);
    expect_no_reader("fifo");
}

static void *open_fifo_for_a_signal(void *alarm)
{
    EXPECT(pthread_sigmask(SIG_UNBLOCK, alarm, NULL) == 0);
    EXPECT(open("fifo", O_WRONLY) < 0 && errno == EINTR);
    return NULL;
}

/* The signal is for the whole process, and its first thread does not take it. */
static void interrupted_thread(void)
{
    pthread_t thread;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    EXPECT(mkfifo("fifo", 0600) == 0 && pthread_sigmask(SIG_BLOCK, &alarm, NULL) == 0);
    start_timer(0, 20000);
    EXPECT(pthread_create(&thread, NULL, open_fifo_for_a_signal, &alarm) == 0);
    EXPECT(pthread_join(thread, NULL) == 0 && unlink("fifo") == 0);
}

static void bind_and_connect(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
    EXPECT(bind(server, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(server, 1) == 0);
    EXPECT(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    EXPECT(close(client) == 0 && close(server) == 0);
}

static void serve_itself(void)
{
    bind_and_connect(arguments[0]);
}

/* Each of these fails if the broker carries it out twice. */
static void under_timer(void)
{
    int lowest = dup(0);
    close(lowest);
    start_timer(SA_RESTART, 1000);
    while (ticks < count_argument()) {
        EXPECT(mkdir("directory", 0700) == 0);
        EXPECT(open("file", O_WRONLY | O_CREAT | O_EXCL, 0600) == lowest && close(lowest) == 0);
        EXPECT(open("file", O_RDONLY) == lowest && close(lowest) == 0);
        EXPECT(setxattr("file", "user.a", "", 0, XATTR_CREATE) == 0
                   ? removexattr("file", "user.a") == 0
                   : errno == EOPNOTSUPP);
        EXPECT(link("file", "second") == 0 && symlink("file", "link") == 0);
        EXPECT(rename("second", "third") == 0);
        EXPECT(unlink("file") == 0 && unlink("third") == 0 && unlink("link") == 0);
        bind_and_connect("directory/socket");
        EXPECT(unlink("directory/socket") == 0 && rmdir("directory") == 0);
    }
}

/* Goes on until its input ends. */
static void open_and_open(void)
{
    dprintf(1, "opening\n");
    while (poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) == 0) {
        int file = open(arguments[0], O_RDONLY), server = socket(AF_UNIX, SOCK_STREAM, 0);
        EXPECT(file > 2 && flock(file, LOCK_EX | LOCK_NB) == 0 && close(file) == 0);
        EXPECT(server > 2 && close(server) == 0);
    }
}

static void no_landlock(void)
{
    EXPECT(syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_VERSION_QUERY) < 0);
    EXPECT(errno == ENOSYS);
}

/* A call that goes to the broker puts its thread to sleep, and a lookup in the cache does not. */
static void sleeps_in_reads(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    for (long i = 0; i < count_argument(); i++)
        EXPECT(close(open(arguments[1], O_RDONLY | (i % 2 ? O_CLOEXEC : O_NOFOLLOW))) == 0);
    getrusage(RUSAGE_THREAD, &after);
    printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
}

enum { CALLS_IN_A_ROUND = 16 };

/* Some succeed, some fail, and some are denied. */
static void churn_once(long round)
{
    char name[32];
    (void)snprintf(name, sizeof name, "name-%ld", round);
    EXPECT(close(open(name, O_RDWR | O_CREAT | O_EXCL, 0600)) == 0 && chmod(name, 0644) == 0);
    EXPECT(symlink(name, "link") == 0 && close(open("/proc/self/cwd/link", O_RDONLY)) == 0);
    EXPECT(mkdir("directory", 0700) == 0 && rename("directory", "moved") == 0);
    EXPECT(link(name, "moved/file") == 0 && truncate("moved/file", 0) == 0);
    EXPECT(open("moved/none/none", O_RDONLY) < 0 && open("a.unrelated", O_WRONLY | O_CREAT, 0) < 0);
    EXPECT(rename(name, "a.unrelated") < 0 && rmdir("moved") < 0);
    EXPECT(unlink("moved/file") == 0 && rmdir("moved") == 0);
    EXPECT(unlink("link") == 0 && unlink(name) == 0);
}

/* Makes each number of calls, says so, and waits for a line. */
static void churn(void)
{
    for (long round = 0; *arguments; arguments++) {
        for (long calls = 0; calls < count_argument(); calls += CALLS_IN_A_ROUND)
            churn_once(round++);
        dprintf(1, "made %s\n", *arguments);
        (void)getchar();
    }
}

/* Leaves a child that has these paths as O_PATH descriptors from 3 up, and prints its id. */
static void hold(void)
{
    for (int slot = 3; *arguments; arguments++, slot++)
        EXPECT(dup2(open(*arguments, O_PATH), slot) == slot);
    pid_t child = fork();
    if (child == 0)
        pause();
    printf("%d\n", child);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {{"fifos", fifos},
                {"interrupted-fifo", interrupted_fifo},
                {"interrupted-thread", interrupted_thread},
                {"under-timer", under_timer},
                {"open-and-open", open_and_open},
                {"no-landlock", no_landlock},
                {"sleeps-in-reads", sleeps_in_reads},
                {"churn", churn},
                {"bind", serve_itself},
                {"hold", hold}};
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(argv[1], jobs[i].name) == 0)
            return jobs[i].run(), 0;
    errx(2, "no such job");
}
