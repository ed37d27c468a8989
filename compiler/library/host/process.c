/* Running, checking and linting. */
#include "compiler/base/version.h"
#include "compiler/library/host/policy.h"
#include "compiler/library/host/result.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1 << 20 };

struct postern_process {
    struct helper helper;
    int events; /* for the caller to poll, or -1 */
    pid_t owner;
    bool has_given_result;
};

const char *postern_version(void)
{
    return POSTERN_VERSION;
}

/* A program that was built for a later library must not have an option ignored. And the number of a
 * descriptor that is closed would soon be one of the library's own. */
static int check_options(const struct postern_options *options)
{
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (options->reserved[i])
            return EINVAL;
    if ((options->input_length && !options->input) ||
        (options->descriptor_count && !options->descriptors) ||
        options->descriptor_count > MOST_DESCRIPTORS ||
        (options->input_length && options->descriptor_count && options->descriptors[0] != -1))
        return EINVAL;
    for (size_t i = 0; i < options->descriptor_count; i++)
        if (options->descriptors[i] != -1 && fcntl(options->descriptors[i], F_GETFD) < 0)
            return EBADF;
    return 0;
}

static int start_runner(struct helper *helper, struct messages compiled, char *const *argv,
                        const struct postern_options *options, int flags)
{
    if (options->descriptor_count <= STDERR_FILENO || options->descriptors[STDERR_FILENO] < 0)
        flags |= RUN_COLLECTS_ERRORS;
    return start_helper(helper, IMAGE_RUNNER, argv, options,
                        (struct message){.kind = ASK_RUN, .number = flags}, compiled);
}

/* Even after a failure the process must be closed. */
static int open_process(struct postern_process *process, const struct postern_policy *policy,
                        char *const *argv, const struct postern_options *options, int flags)
{
    static const struct postern_options defaults;
    struct bytes own = {0};
    struct messages answer = {0};
    *process = (struct postern_process){.events = -1, .owner = getpid()};
    clear_helper(&process->helper);
    options = options ? options : &defaults;
    int error = check_options(options);
    if (!error)
        error = compile_policy(policy, argv ? argv[0] : NULL, &own, &answer);
    if (!error)
        error = find_message(answer, COMPILED_ORDER)
                    ? start_runner(&process->helper, answer, argv, options, flags)
                    : adopt_answer(&process->helper, answer, true);
    free(own.start);
    return error;
}

static void close_process(void *context)
{
    struct postern_process *process = context;
    drop_descriptor(&process->events);
    close_helper(&process->helper, process->owner == getpid());
}

static int give_result(struct postern_process *process, struct postern_result *result)
{
    int error = finish_helper(&process->helper);
    process->has_given_result = true;
    return error ? error : make_result(&process->helper, result);
}

static int await_result(struct postern_process *process, int cancel_state,
                        struct postern_result *result)
{
    while (!has_answered(&process->helper)) {
        int error = hear_helper(&process->helper, -1, cancel_state);
        if (error && error != EINTR)
            return error;
    }
    return give_result(process, result);
}

static int run_to_the_end(const struct postern_policy *policy, char *const *argv,
                          const struct postern_options *options, int flags,
                          struct postern_result *result)
{
    struct postern_process process;
    if (!result)
        return EINVAL;
    *result = (struct postern_result){0};
    const volatile int cancel_state = hold_cancellation();
    volatile int error = open_process(&process, policy, argv, options, flags);
    pthread_cleanup_push(close_process, &process);
    if (!error)
        error = await_result(&process, cancel_state, result);
    pthread_cleanup_pop(true);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

int postern_run(const struct postern_policy *policy, char *const argv[],
                const struct postern_options *options, struct postern_result *result)
{
    return run_to_the_end(policy, argv, options, 0, result);
}

int postern_check(const struct postern_policy *policy, char *const argv[],
                  const struct postern_options *options, struct postern_result *result)
{
    return run_to_the_end(policy, argv, options, RUN_REHEARSES, result);
}

int postern_lint(const struct postern_policy *policy, struct postern_result *result)
{
    struct helper helper;
    struct bytes answer = {0};
    if (!result)
        return EINVAL;
    *result = (struct postern_result){0};
    int cancel_state = hold_cancellation();
    clear_helper(&helper);
    int error = lint_policy(policy, &answer);
    if (!error)
        error = adopt_answer(&helper, messages_in(&answer), false);
    if (!error)
        error = make_result(&helper, result);
    close_helper(&helper, true);
    free(answer.start);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

/* A bad policy has its result at once, and so a descriptor that is always readable. */
static int open_events(struct postern_process *process)
{
    const struct helper *helper = &process->helper;
    bool is_ready = has_answered(helper);
    process->events =
        adopt_descriptor(is_ready ? eventfd(1, EFD_CLOEXEC) : epoll_create1(EPOLL_CLOEXEC));
    if (process->events < 0)
        return -process->events;
    for (int i = 0; i < INFLOW_COUNT; i++)
        if (!helper->inflows[i].has_ended &&
            epoll_ctl(process->events, EPOLL_CTL_ADD, helper->inflows[i].descriptor,
                      &(struct epoll_event){.events = EPOLLIN}) < 0)
            return errno;
    return 0;
}

/* A pipe that has ended would keep the descriptor readable. */
static void forget_ended_pipes(struct postern_process *process)
{
    for (int i = INFLOW_OUT; i <= INFLOW_ERR; i++) {
        struct inflow *inflow = &process->helper.inflows[i];
        if (!inflow->has_ended || inflow->descriptor < 0)
            continue;
        epoll_ctl(process->events, EPOLL_CTL_DEL, inflow->descriptor, NULL);
        drop_descriptor(&inflow->descriptor);
    }
}

int postern_start(const struct postern_policy *policy, char *const argv[],
                  const struct postern_options *options, struct postern_process **process)
{
    if (!process)
        return EINVAL;
    if (!(*process = malloc(sizeof **process)))
        return ENOMEM;
    int cancel_state = hold_cancellation();
    int error = open_process(*process, policy, argv, options, RUN_TAKES_SIGNALS);
    if (!error)
        error = open_events(*process);
    if (error) {
        postern_process_free(*process);
        *process = NULL;
    }
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

int postern_descriptor(const struct postern_process *process)
{
    return process ? process->events : -1;
}

static int64_t monotonic_us(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int await_answer(struct postern_process *process, int timeout_ms, int cancel_state)
{
    int64_t deadline = monotonic_us() + (int64_t)timeout_ms * 1000;
    while (!has_answered(&process->helper)) {
        int error = hear_helper(&process->helper, timeout_ms, cancel_state);
        forget_ended_pipes(process);
        if (error)
            return error;
        int64_t left = deadline - monotonic_us();
        if (timeout_ms >= 0 && left <= 0)
            return has_answered(&process->helper) ? 0 : ETIMEDOUT;
        if (timeout_ms >= 0)
            timeout_ms = (int)((left + 999) / 1000);
    }
    return 0;
}

int postern_wait(struct postern_process *process, int timeout_ms, struct postern_result *result)
{
    if (result)
        *result = (struct postern_result){0};
    if (!process || !result)
        return EINVAL;
    if (process->has_given_result || process->owner != getpid())
        return ECHILD;
    int cancel_state = hold_cancellation();
    int error = await_answer(process, timeout_ms, cancel_state);
    if (!error)
        error = give_result(process, result);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

/* The supervisor would stop, or keep the signal to itself. */
static bool can_be_passed_on(int signal)
{
    return signal > 0 && signal < NSIG && signal != SIGSTOP && signal != SIGTSTP &&
           signal != SIGTTIN && signal != SIGTTOU && signal != SIGCHLD && signal != SIGPIPE &&
           signal != SIGXFSZ;
}

int postern_signal(struct postern_process *process, int signal)
{
    if (!process || !can_be_passed_on(signal))
        return EINVAL;
    if (process->owner != getpid())
        return ECHILD;
    int cancel_state = hold_cancellation();
    signal_helper(&process->helper, signal);
    pthread_setcancelstate(cancel_state, NULL);
    return 0;
}

void postern_process_free(struct postern_process *process)
{
    if (!process)
        return;
    int cancel_state = hold_cancellation();
    close_process(process);
    free(process);
    pthread_setcancelstate(cancel_state, NULL);
}
