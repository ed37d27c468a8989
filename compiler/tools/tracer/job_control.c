#include "compiler/tools/tracer/job_control.h"

#include "compiler/base/array.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>

enum { GRACE_US = 250000, REMINDER_US = 10000 };

static const int forwarded[] = {SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2};
static struct sigaction caller_actions[COUNT_OF(forwarded)];
static sigset_t stops, caller_mask;
static volatile sig_atomic_t receiver, grace_is_over;

/* What the terminal sends has reached the whole process group already. */
static void forward(int signal, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    if (receiver > 0 && info->si_code != SI_KERNEL)
        kill(receiver, signal);
    errno = saved;
}

void stand_in_for(pid_t child)
{
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    receiver = child;
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &action, &caller_actions[i]);
    /* The child can only take Ctrl-Z while the tracer runs, so the tracer's own copy waits. */
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    sigprocmask(SIG_BLOCK, &stops, &caller_mask);
}

/* Whoever sent SIGSTOP to the child alone will not continue the tracer. */
void stop_with_child(int signal)
{
    if (signal != SIGSTOP)
        raise(signal);
    sigprocmask(SIG_UNBLOCK, &stops, NULL);
    sigprocmask(SIG_BLOCK, &stops, NULL);
}

void forget_child(void)
{
    receiver = 0;
}

static void end_grace(int signal)
{
    (void)signal;
    grace_is_over = true;
}

/* The timer repeats, because its signal may come just before a wait. */
void start_grace(void)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_grace}, NULL);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, REMINDER_US}, {0, GRACE_US}}, NULL);
}

bool is_grace_over(void)
{
    return grace_is_over;
}

void stop_standing_in(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    grace_is_over = false;
    while (sigtimedwait(&stops, NULL, &(struct timespec){0}) > 0)
        continue; /* the child did not stop for these */
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &caller_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &caller_mask, NULL);
}
