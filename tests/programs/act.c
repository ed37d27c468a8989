/* Small parts for a launched program to play: act PART [ARG...]. None outlives two minutes. */
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LIFETIME = 120 };

static char **arguments;

static int number(int index)
{
    return (int)strtol(arguments[index], NULL, 0);
}

static int print_lines(char **lines)
{
    while (*lines)
        puts(*lines++);
    return 0;
}

static int show_arguments(void)
{
    return print_lines(arguments);
}

static int show_environment(void)
{
    return print_lines(environ);
}

static int show_descriptors(void)
{
    for (int descriptor = 0; descriptor < 4096; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("%d ", descriptor);
    return 0;
}

/* Has a bit set in its exit code for each standard descriptor that is open. */
static int exit_with_streams(void)
{
    int open_streams = 0;
    for (int descriptor = 0; descriptor < 3; descriptor++)
        open_streams |= (fcntl(descriptor, F_GETFD) >= 0) << descriptor;
    return 64 | open_streams;
}

static int show_signal_state(void)
{
    sigset_t blocked;
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    for (int each = 1; each < NSIG; each++) {
        struct sigaction action;
        if (sigaction(each, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            printf("ignored %d\n", each);
        if (sigismember(&blocked, each) == 1)
            printf("blocked %d\n", each);
    }
    return 0;
}

/* Names each signal that it gets, and exits once it has had USR2 and none is pending. */
static int report_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    sigdelset(&all, SIGTSTP);
    sigprocmask(SIG_SETMASK, &all, NULL);
    puts("ready");
    static const struct timespec no_wait;
    for (const struct timespec *wait = NULL;;) {
        int got = sigtimedwait(&all, NULL, wait);
        if (got > 0)
            printf("got %s\n", sigabbrev_np(got) ? sigabbrev_np(got) : "RT");
        else if (wait)
            return 0;
        if (got == SIGUSR2)
            wait = &no_wait;
    }
}

static int raise_signal(void)
{
    return raise(number(0)) + 99;
}

/* Runs away: each generation starts a session, forks and exits, deaf to TERM. */
static int keep_forking(void)
{
    (void)signal(SIGTERM, SIG_IGN);
    time_t started = time(NULL);
    if (fork() == 0) {
        while (time(NULL) - started < LIFETIME && setsid() > 0 && fork() == 0)
            continue;
        _exit(0);
    }
    return arguments[0] ? number(0) : pause();
}

static void *fork_from_thread(void *ready)
{
    if (fork() == 0) {
        alarm(LIFETIME);
        setsid();
    } else if (write(*(int *)ready, "", 1) != 1) {
        abort();
    }
    pause();
    return NULL;
}

/* Leaves a process whose first thread has exited, with a child that another thread made. */
static int leave_threads(void)
{
    static int ready[2];
    char byte;
    if (pipe(ready) != 0)
        return 1;
    if (fork() == 0) {
        pthread_t thread;
        alarm(LIFETIME);
        pthread_create(&thread, NULL, fork_from_thread, &ready[1]);
        pthread_exit(NULL);
    }
    return read(ready[0], &byte, 1) != 1;
}

/* From a set-uid file, leaves a process that its caller may not signal. */
static int leave_another_user(void)
{
    if (setresuid(geteuid(), geteuid(), geteuid()) != 0)
        return 1;
    if (fork() == 0)
        sleep(LIFETIME);
    return 0;
}

static void *spawn_from_thread(void *unused)
{
    char byte;
    if (fork() == 0) {
        execv(arguments[0], arguments);
        _exit(127);
    }
    return read(0, &byte, 1) == 1 ? unused : NULL;
}

/* Starts a command from a thread that ends at the first byte of input. */
static int outlive_thread(void)
{
    pthread_t thread;
    int status = 0;
    pthread_create(&thread, NULL, spawn_from_thread, NULL);
    pthread_join(thread, NULL);
    puts("thread ended");
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}

/* Orphans a process, and waits until something has reaped it. */
static int await_reaping(void)
{
    pid_t *orphan = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0) {
        pid_t child = fork();
        if (child)
            *orphan = child;
        _exit(0);
    }
    wait(NULL);
    while (getpgid(*orphan) >= 0 || errno != ESRCH)
        usleep(1000);
    return 0;
}

static int map_megabytes(int protection)
{
    size_t size = (size_t)number(0) << 20;
    char *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED && protection != PROT_NONE)
        memset(memory, 1, size);
    return memory == MAP_FAILED;
}

static int use_memory(void)
{
    return map_megabytes(PROT_READ | PROT_WRITE);
}

static int reserve_memory(void)
{
    return map_megabytes(PROT_NONE);
}

static int use_milliseconds(void)
{
    while (clock() < number(0) * (CLOCKS_PER_SEC / 1000))
        continue;
    return 0;
}

static int raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    return ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &request) != 0;
}

/* Makes a chain of directories beneath the current one, far longer than PATH_MAX. */
static int dig(void)
{
    for (int depth = number(0); depth > 0; depth--)
        if (mkdir("deeper", 0700) != 0 || chdir("deeper") != 0)
            return 1;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*play)(void);
    } parts[] = {{"arguments", show_arguments},
                 {"environment", show_environment},
                 {"descriptors", show_descriptors},
                 {"streams", exit_with_streams},
                 {"signal-state", show_signal_state},
                 {"signals", report_signals},
                 {"raise", raise_signal},
                 {"keep-forking", keep_forking},
                 {"leave-threads", leave_threads},
                 {"leave-another-user", leave_another_user},
                 {"outlive-thread", outlive_thread},
                 {"await-reaping", await_reaping},
                 {"use-memory", use_memory},
                 {"reserve-memory", reserve_memory},
                 {"use-processor", use_milliseconds},
                 {"raise-loopback", raise_loopback},
                 {"dig", dig}};
    alarm(LIFETIME);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof parts / sizeof *parts; i++)
        if (strcmp(argv[1], parts[i].name) == 0)
            return parts[i].play();
    return 98;
}
