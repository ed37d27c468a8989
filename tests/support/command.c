#include "tests/support/support.h"
#include "tests/support/version_tracer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_DEADLINE = 60, MOST_CHILDREN = 4096 };

static struct job *jobs;
static int deadline_seconds = USUAL_DEADLINE;

void set_deadline(int seconds)
{
    deadline_seconds = seconds;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void connect_pipes(struct job *job, int child[3])
{
    for (int stream = 0; stream < 3; stream++) {
        int ends[2];
        assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
        /* A command that runs as another user can still open /dev/stdout. */
        assert_int_equal(fchmod(ends[0], 0666), 0);
        child[stream] = ends[stream != 0];
        *(stream ? &job->streams[stream - 1] : &job->input) = ends[stream == 0];
    }
}

static void connect_terminal(struct job *job, int child[3])
{
    job->input = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (job->input < 0 || unlockpt(job->input) != 0)
        skip_because("this host has no pseudo-terminals");
    job->streams[0] = fcntl(job->input, F_DUPFD_CLOEXEC, 0);
    job->streams[1] = -1;
    for (int stream = 0; stream < 3; stream++)
        child[stream] = open(ptsname(job->input), O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_int_equal(fchmod(child[0], 0666), 0);
}

static _Noreturn void become(const char *const *words, struct job_options options,
                             const int streams[3])
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    setsid();
    for (int stream = 0; stream < 3; stream++)
        dup2(streams[stream], stream);
    if (options.on_terminal)
        ioctl(0, TIOCSCTTY, 0);
    closefrom(3);
    if (enter_host()) {
        if (options.prepare)
            options.prepare();
        execvp(words[0], (char *const *)words);
    }
    perror(words[0]);
    _exit(127);
}

/* Under ASan, copying this process can cost more than the command does. A plain child only makes
 * system calls before it execs, so it may share this memory. */
static pid_t start_process(const char *const *words, struct job_options options,
                           const int streams[3])
{
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = !options.prepare && is_plain_host() ? vfork() : fork();
    if (pid == 0)
        become(words, options, streams); // NOLINT(clang-analyzer-unix.Vfork)
    return pid;
}

struct job *start_job(const char *const *words, struct job_options options)
{
    struct job *job = test_memory(sizeof *job);
    job->command = words[0];
    for (size_t i = 1; words[i] && i < 20; i++)
        job->command = textf("%s %.2000s", job->command, words[i]);
    job->caught[0].text = job->caught[1].text = test_memory(1);
    int child[3];
    (options.on_terminal ? connect_terminal : connect_pipes)(job, child);
    (void)signal(SIGPIPE, SIG_IGN);
    job->pid = start_process(words, options, child);
    for (int stream = 0; stream < 3; stream++)
        close(child[stream]);
    job->pidfd = (int)syscall(SYS_pidfd_open, job->pid, 0);
    job->next = jobs;
    jobs = job;
    assert_true(job->pidfd >= 0);
    return job;
}

/* Waits for output or the job's end; returns false once it has ended and nothing is unread. */
static bool pump(struct job *job, time_t started, const char *wanted)
{
    struct pollfd events[] = {
        {job->streams[0], POLLIN, 0}, {job->streams[1], POLLIN, 0}, {job->pidfd, POLLIN, 0}};
    if (seconds_now() - started > deadline_seconds)
        fail_test("gave up waiting for %s\ncommand: %s\nstdout: %.4000s\nstderr: %.4000s", wanted,
                  job->command, job->caught[0].text, job->caught[1].text);
    poll(events, 3, 1000);
    bool ended = events[2].revents != 0;
    if (ended) /* its last output may have come after the streams were looked at */
        poll(events, 2, 0);
    for (int i = 0; i < 2; i++)
        if (events[i].revents && capture_more(&job->caught[i], job->streams[i]) <= 0)
            close_once(&job->streams[i]);
    return !ended || events[0].revents || events[1].revents;
}

void await_output(struct job *job, const char *text)
{
    time_t started = seconds_now();
    const char *found;
    while (!(found = strstr(job->caught[0].text + job->awaited, text)))
        if (!pump(job, started, textf("\"%s\"", text)))
            fail_test("ended without printing \"%s\"\ncommand: %s\nstdout: %s\nstderr: %s", text,
                      job->command, job->caught[0].text, job->caught[1].text);
    job->awaited = (size_t)(found - job->caught[0].text) + strlen(text);
}

void send_input(struct job *job, const char *text)
{
    assert_int_equal(write(job->input, text, strlen(text)), strlen(text));
}

void send_signal(const struct job *job, int signal)
{
    assert_int_equal(syscall(SYS_pidfd_send_signal, job->pidfd, signal, NULL, 0), 0);
}

static void close_job(struct job *job)
{
    close_once(&job->input);
    close_once(&job->streams[0]);
    close_once(&job->streams[1]);
    close_once(&job->pidfd);
}

struct ran finish_job(struct job *job)
{
    time_t started = seconds_now();
    close_once(&job->input);
    while (pump(job, started, "the command to end"))
        continue;
    int status = 0;
    assert_int_equal(waitpid(job->pid, &status, 0), job->pid);
    close_job(job);
    return (struct ran){.command = job->command,
                        .status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                        .dumped_core = WIFSIGNALED(status) && WCOREDUMP(status),
                        .out = job->caught[0].text,
                        .err = job->caught[1].text,
                        .out_length = job->caught[0].length};
}

struct ran run_words(const char *const *words)
{
    return finish_job(start_job(words, (struct job_options){0}));
}

struct ran sh(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *line = vtextf(format, values);
    va_end(values);
    return RUN("/bin/sh", "-c", line);
}

const char *sh_ok(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct ran ran = RUN("/bin/sh", "-c", vtextf(format, values));
    va_end(values);
    assert_exit(ran, 0);
    return ran.out;
}

const char *shell_word(const char *text)
{
    char *word = test_memory(strlen(text) * 4 + 3), *end = word;
    *end++ = '\'';
    for (; *text; text++)
        if (*text == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *text;
    *end = '\'';
    return word;
}

static bool is_running_job(pid_t pid)
{
    for (const struct job *job = jobs; job; job = job->next)
        if (job->pid == pid && job->pidfd >= 0)
            return true;
    return false;
}

/* Lists the children of this process that have not exited. */
static int list_children(pid_t children[MOST_CHILDREN])
{
    int count = 0;
    DIR *processes = opendir("/proc");
    if (!processes)
        abort();
    for (struct dirent *entry; count < MOST_CHILDREN && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t end = {0};
        if (pid > 0 && waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
            end.si_pid == 0)
            children[count++] = pid;
    }
    closedir(processes);
    return count;
}

int count_strays(void)
{
    pid_t children[MOST_CHILDREN];
    int strays = 0;
    for (int i = list_children(children); i-- > 0;)
        strays += !is_running_job(children[i]) && !is_version_tracer(children[i]);
    return strays;
}

void await_no_strays(void)
{
    for (time_t started = seconds_now(); count_strays() > 0; poll(NULL, 0, 2))
        if (seconds_now() - started > deadline_seconds)
            fail_test("%d processes were left behind", count_strays());
}

void end_commands(void)
{
    /* Each death hands this process the next generation. */
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
        pid_t children[MOST_CHILDREN];
        for (int i = reaped ? 0 : list_children(children); i-- > 0;)
            kill(children[i], SIGKILL);
        if (!reaped)
            poll(NULL, 0, 1);
    }
    for (; jobs; jobs = jobs->next)
        close_job(jobs);
    deadline_seconds = USUAL_DEADLINE;
}
