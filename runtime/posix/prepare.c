/* Making the process fit to launch from. */
#include "runtime/posix/posix.h"
#include "sys.h"

/* A closed standard descriptor would go to the first file opened, and messages with it. The
 * stand-ins close on exec, so the program finds things as the caller left them. */
static int64_t occupy_standard_descriptors(void)
{
    int64_t result = 0;
    for (int descriptor = 0; descriptor < 3 && result >= 0; descriptor++)
        if (SYS(fcntl, descriptor, F_GETFD) == -EBADF)
            result = os_open(OS_HERE, "/", OPEN_DIRECTORY);
    return result;
}

const struct error *os_prepare(void)
{
    TRY(error_of(take_over_signals(), "hold signals", NULL));
    if (SYS0(getuid) != SYS0(geteuid) || SYS0(getgid) != SYS0(getegid))
        return refusal(FAIL_START,
                       "a launcher must not be set-uid or set-gid; run it through sudo");
    TRY(error_of(protect_launcher(), "protect the launcher", NULL));
    return error_of(occupy_standard_descriptors(), "reserve a closed descriptor", NULL);
}

bool is_request_to_end(int signal)
{
    return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

/* This never returns into what it interrupted, and the allocator takes no lock. */
static void fail_by_signal(int signal)
{
    struct error error = *refusal(FAIL_START, "interrupted by signal %s before the program started",
                                  decimal((uint64_t)signal));
    error.signal = signal;
    fail_with(&error);
}

void os_catch_interruptions(void)
{
    for (int signal = SIGHUP; signal <= SIGTERM; signal++)
        if (is_request_to_end(signal))
            catch_signal(signal, fail_by_signal);
}
