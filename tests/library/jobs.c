/* Uses of the library that need a process to themselves. */
#include "tests/library/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 16, RUNS_OF_A_THREAD = 4 };

/* With the host as a subreaper, this covers the orphans of its children too. */
static void require_no_children(void)
{
    require(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

static void *run_several(void *number)
{
    char input[32], expected[64];
    for (int i = 0; i < RUNS_OF_A_THREAD; i++) {
        int code = (int)(intptr_t)number * RUNS_OF_A_THREAD + i;
        int length = snprintf(input, sizeof input, "%d\n", code);
        struct postern_result result;
        char *words[] = {i % 2 ? "sh" : "/bin/sh", "-c", "read n; echo $n; echo $n >&2; exit $n",
                         NULL};
        require(
            postern_run(policy, words,
                        &(struct postern_options){.input = input, .input_length = (size_t)length},
                        &result) == 0);
        snprintf(expected, sizeof expected, "\"exit_code\":%d,", code);
        require(strcmp(result.out, input) == 0 && strcmp(result.err, input) == 0);
        require(result.exit_code == code && strstr(result.receipt, expected));
        postern_result_free(&result);
    }
    return NULL;
}

/* They share a policy that has yet to be compiled. */
static void run_in_threads(void)
{
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, run_several, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    require_no_children();
}

static void fill_all_streams(void)
{
    enum { SIZE = 24 << 20 };
    char *input = malloc(SIZE);
    struct postern_result result;
    require(input);
    for (uint32_t i = 0; i < SIZE; i++)
        input[i] = (char)(i * 2654435761U >> 24);
    require(postern_run(policy, (char *[]){"tee", "/dev/stderr", NULL},
                        &(struct postern_options){.input = input, .input_length = SIZE},
                        &result) == 0);
    require(result.exit_code == 0 && result.out_length == SIZE && result.err_length == SIZE);
    require(memcmp(result.out, input, SIZE) == 0 && memcmp(result.err, input, SIZE) == 0);
    postern_result_free(&result);
    free(input);
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *listing = opendir("/proc/self/fd");
    require(listing);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

/* Goes through every function, and every way for a call to end. */
static void use_everything(void)
{
    struct postern_result result;
    struct postern_process *process;
    struct postern_policy *own = postern_policy_new();
    require(postern_policy_add_file(own, "/dev/null") == 0);
    require(postern_check(own, (char *[]){"true", NULL}, NULL, &result) == 0);
    postern_result_free(&result);
    require(postern_start(own, (char *[]){"sleep", "100", NULL}, NULL, &process) == 0);
    postern_process_free(process);
    require(postern_run(own, (char *[]){"true", NULL},
                        &(struct postern_options){.directory = "/missing"}, &result) == ENOENT);
    require(postern_policy_set_path(own, "no.key", ".") == 0);
    require(postern_lint(own, &result) == 0 && result.diagnostics);
    postern_result_free(&result);
    require(postern_start(own, NULL, NULL, &process) == 0);
    require(postern_wait(process, -1, &result) == 0 && result.outcome == POSTERN_INVALID);
    postern_result_free(&result);
    postern_process_free(process);
    postern_policy_free(own);
}

static void run_many(long count)
{
    for (long i = 0; i < count; i++) {
        struct postern_result result;
        require(postern_run(policy, (char *[]){"true", NULL}, NULL, &result) == 0);
        require(result.exit_code == 0 && result.receipt);
        postern_result_free(&result);
        if (i % 100 == 0)
            use_everything();
    }
}

static size_t memory_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The allocator's own caches count as in use. The least that a run could leak is 32 bytes. */
static void run_without_leaking(void)
{
    enum { CACHED = 32 << 10 };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    run_many(1);
    int descriptors = count_descriptors();
    size_t memory = memory_in_use();
    run_many(strtol(command[0], NULL, 10));
    require(count_descriptors() == descriptors);
    require(memory_in_use() < memory + CACHED);
    require_no_children();
}

/* Each lower limit stops the call at an earlier step. */
static void run_short_of_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    require_output("echo ready", "ready\n");
    int descriptors = count_descriptors(), failures = 0;
    for (rlim_t most = 1; most < 24; most++) {
        struct postern_result result;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, limit.rlim_max});
        int error = postern_run(policy, (char *[]){"sh", "-c", ":", NULL}, NULL, &result);
        setrlimit(RLIMIT_NOFILE, &limit);
        require(error ? error == EMFILE && !result.out : result.receipt != NULL);
        failures += error != 0;
        postern_result_free(&result);
        require(count_descriptors() == descriptors);
        require_no_children();
    }
    require(failures > 0);
}

static void leave_other_children(void)
{
    int status = 0;
    pid_t other = fork();
    if (other == 0)
        _exit(9);
    require(waitid(P_PID, (id_t)other, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
    require_output("echo ran", "ran\n");
    require(waitpid(other, &status, WNOHANG) == other && WEXITSTATUS(status) == 9);
}

static void keep_signal_handling(void)
{
    struct sigaction before[NSIG] = {0}, after[NSIG] = {0};
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    use_everything();
    sigprocmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &after[number]);
        require(before[number].sa_handler == after[number].sa_handler);
        require(sigismember(&mask, number) == (number == SIGUSR1));
    }
}

/* A run whose output is a pipe of the caller's. That ends only when the whole tree has. */
static int piped[2];

static const struct postern_options *with_piped_output(void)
{
    static int descriptors[2];
    static const struct postern_options options = {.descriptors = descriptors,
                                                   .descriptor_count = 2};
    require(pipe2(piped, O_CLOEXEC) == 0);
    descriptors[0] = -1;
    descriptors[1] = piped[1];
    return &options;
}

static void await_first_byte(void)
{
    char byte;
    require(read(piped[0], &byte, 1) == 1);
    close(piped[1]);
}

static void *run_until_cancelled(void *options)
{
    struct postern_result result;
    postern_run(policy, command, options, &result);
    return NULL;
}

static void cancel_run(void)
{
    pthread_t thread;
    void *value;
    char byte;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    require_output("echo ready", "ready\n");
    int descriptors = count_descriptors();
    require(pthread_create(&thread, NULL, run_until_cancelled, (void *)with_piped_output()) == 0);
    await_first_byte();
    require(pthread_cancel(thread) == 0 && pthread_join(thread, &value) == 0);
    require(value == PTHREAD_CANCELED && read(piped[0], &byte, 1) == 0);
    close(piped[0]);
    require(count_descriptors() == descriptors);
    require_no_children();
}

static void *start_only(void *options)
{
    struct postern_process *process;
    require(postern_start(policy, command, options, &process) == 0);
    await_first_byte();
    return process;
}

/* The command ends at a SIGUSR1, with 7. */
static void finish_started(struct postern_process *process)
{
    struct postern_result result;
    require(postern_wait(process, 30, &result) == ETIMEDOUT);
    require(postern_signal(process, SIGUSR1) == 0);
    require(postern_wait(process, -1, &result) == 0 && result.exit_code == 7);
    postern_result_free(&result);
    postern_process_free(process);
}

static void start_in_passing_thread(void)
{
    pthread_t thread;
    void *process;
    require(pthread_create(&thread, NULL, start_only, (void *)with_piped_output()) == 0);
    require(pthread_join(thread, &process) == 0);
    finish_started(process);
}

static void fork_during_run(void)
{
    struct postern_process *process = start_only((void *)with_piped_output());
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        require(postern_signal(process, SIGKILL) == ECHILD);
        postern_process_free(process);
        require_output("echo child", "child\n");
        _exit(0);
    }
    require(waitpid(child, &status, 0) == child && status == 0);
    finish_started(process);
}

static void kill_started(void)
{
    struct postern_result result;
    struct postern_process *process = start_only((void *)with_piped_output());
    require(postern_wait(process, 100, &result) == ETIMEDOUT);
    require(postern_signal(process, SIGKILL) == 0);
    require(postern_wait(process, -1, &result) == 0 && result.signal == SIGKILL);
    postern_result_free(&result);
    postern_process_free(process);
}

static void run_on_own_output(void)
{
    struct postern_result result;
    postern_run(
        policy, command,
        &(struct postern_options){.descriptors = (int[]){-1, output}, .descriptor_count = 2},
        &result);
    dprintf(output, "ended with %d\n", result.exit_code);
    postern_result_free(&result);
}

/* The child keeps the library's descriptors open until the whole tree has ended. */
static void die_after_forking(void)
{
    char byte;
    start_only((void *)with_piped_output());
    if (fork() != 0)
        raise(SIGKILL);
    require(read(piped[0], &byte, 1) == 0);
    _exit(0);
}

static void end_as(const struct postern_result *result, const sigset_t *held)
{
    FILE *receipt = fopen(getenv("POSTERN_RECEIPT"), "we");
    require(receipt && result->receipt && fputs(result->receipt, receipt) >= 0 && !fclose(receipt));
    dprintf(output, "%s%s", result->out, result->err);
    for (int number = 1; number < NSIG; number++)
        signal(number, result->exit_code == 128 + number ? SIG_DFL : SIG_IGN);
    if (result->exit_code > 128)
        raise(result->exit_code - 128);
    sigprocmask(SIG_UNBLOCK, held, NULL);
    _exit(result->exit_code);
}

/* Behaves as the launcher of the policy file that is the command's first word. */
static void stand_in_for_launcher(void)
{
    struct postern_process *process;
    struct postern_result result;
    sigset_t held;
    sigfillset(&held);
    sigdelset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, NULL);
    require(postern_policy_add_file(policy, *command) == 0);
    require(postern_start(policy, command + 1, NULL, &process) == 0);
    struct pollfd watched[] = {{signalfd(-1, &held, SFD_NONBLOCK), POLLIN, 0},
                               {postern_descriptor(process), POLLIN, 0}};
    int error;
    while ((error = postern_wait(process, 0, &result)) == ETIMEDOUT) {
        struct signalfd_siginfo info;
        if (poll(watched, 2, -1) > 0 && read(watched->fd, &info, sizeof info) > 0)
            require(postern_signal(process, (int)info.ssi_signo) == 0);
    }
    require(error == 0);
    end_as(&result, &held);
}

static bool is_to_meddle;

/* Of this thread's children it is the last. */
static void kill_helper(void)
{
    char children[64] = "", *rest;
    int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    require(read(file, children, sizeof children - 1) > 0 && close(file) == 0);
    require(strtol(children, &rest, 10) > 0);
    pid_t helper = (pid_t)strtol(rest, NULL, 10);
    require(helper > 0 && kill(helper, SIGKILL) == 0);
}

/* These two take libc's place. The first forks whenever the library has made a socket, as another
 * thread might; the second kills the helper before it has its request. */
int socketpair(int family, int type, int protocol, int ends[2]);
ssize_t send(int socket, const void *bytes, size_t length, int flags);

int socketpair(int family, int type, int protocol, int ends[2])
{
    int result = (int)syscall(SYS_socketpair, family, type, protocol, ends);
    if (is_to_meddle && fork() == 0) {
        char byte;
        close(piped[1]);
        _exit((int)read(piped[0], &byte, 1));
    }
    return result;
}

ssize_t send(int socket, const void *bytes, size_t length, int flags)
{
    if (is_to_meddle)
        kill_helper();
    is_to_meddle = false;
    return syscall(SYS_sendto, socket, bytes, length, flags, NULL, 0);
}

static void lose_helper_after_fork(void)
{
    struct postern_result result;
    require_output("echo compiled", "compiled\n");
    require(pipe2(piped, O_CLOEXEC) == 0);
    is_to_meddle = true;
    require(postern_run(policy, (char *[]){"sh", "-c", ":", NULL}, NULL, &result) == 0);
    require(result.outcome == POSTERN_LOST);
    postern_result_free(&result);
    require(close(piped[1]) == 0 && wait(NULL) > 0);
}

const struct action jobs[] = {{"threads", run_in_threads},
                              {"streams", fill_all_streams},
                              {"leaks", run_without_leaking},
                              {"few-descriptors", run_short_of_descriptors},
                              {"other-children", leave_other_children},
                              {"signal-handling", keep_signal_handling},
                              {"cancel", cancel_run},
                              {"passing-thread", start_in_passing_thread},
                              {"fork", fork_during_run},
                              {"lost-after-fork", lose_helper_after_fork},
                              {"stand-in", stand_in_for_launcher},
                              {"kill", kill_started},
                              {"own-output", run_on_own_output},
                              {"die-after-forking", die_after_forking},
                              {0}};
