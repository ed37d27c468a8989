/* The files whose opening waits for another process, or depends on who opens them. */
#include "runtime/linux/file_broker/file_broker.h"

static struct {
    int64_t terminal; /* the caller's, or 0 */
    int64_t session;  /* the caller's */
} caller_terminal;

/* The supervisor is about to leave the caller's session. */
void prepare_terminal(void)
{
    int64_t terminal = reaches_terminal()
                           ? SYS(openat, AT_FDCWD, "/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC, 0)
                           : 0;
    caller_terminal.terminal = terminal > 0 ? terminal : 0;
    caller_terminal.session = SYS(getsid, 0);
}

static int64_t open_callers_terminal(const struct opening *opening)
{
    int64_t file =
        caller_terminal.terminal ? reopen_at_once(opening, caller_terminal.terminal) : -ENXIO;
    if (file < 0 && caller_terminal.terminal) {
        file = SYS(fcntl, caller_terminal.terminal, F_DUPFD_CLOEXEC, 0);
        SYS(fcntl, file, F_SETFL, O_NONBLOCK);
    }
    return deliver_file(opening, file);
}

int64_t open_controlling_terminal(const struct opening *opening)
{
    enum { TERMINALS_MAJOR = 136 };
    static struct text path;
    char status[256] = "";
    int thread = opening->request->thread;
    read_small_file(proc_path(thread, "stat", -1), status, sizeof status);
    int64_t device = stat_number(status, STAT_TERMINAL);
    if (device > 0 && SYS(getsid, thread) == caller_terminal.session)
        return open_callers_terminal(opening);
    if (device <= 0 || (device >> 8 & 0xfff) != TERMINALS_MAJOR)
        return -ENXIO;
    path.length = 0;
    text_put(&path, "/dev/pts/");
    text_number(&path, (uint64_t)((device & 0xff) | (device >> 12 & 0xfff00)), 1);
    struct opening terminal = {opening->request, path.bytes, opening->flags, 0};
    int64_t answer = answer_private_open(&terminal);
    return answer != ANSWER_CONTINUE
               ? answer
               : hand_over(opening, open_as_asked(opening, AT_FDCWD, path.bytes));
}

/* With no bytes to copy, tee gives 0 if there is no writer, and EAGAIN if there is one. The poll
 * finds one that has come and gone. */
static bool has_had_writer(int64_t fifo)
{
    int ends[2] = {-1, -1};
    if (SYS(pipe2, ends, O_CLOEXEC) < 0)
        return false;
    int64_t copied = SYS(tee, fifo, ends[1], 1, SPLICE_F_NONBLOCK);
    os_close(ends[0]);
    os_close(ends[1]);
    return copied != 0 || SYS(ppoll, &((struct pollfd){(int)fifo, POLLIN, 0}), 1,
                              &(struct timespec){0}, NULL, 0) > 0;
}

/* Returns the answer, or ANSWER_CONTINUE to go on waiting. */
static int64_t retry_opening(const struct opening *opening, int64_t file, bool is_open)
{
    const struct request *request = opening->request;
    int64_t opened = !is_open               ? reopen_at_once(opening, file)
                     : has_had_writer(file) ? SYS(fcntl, file, F_DUPFD_CLOEXEC, 0)
                                            : -EAGAIN;
    if (opened == -EAGAIN || opened == -ENXIO)
        return has_signal(request) ? -ERESTARTSYS : ANSWER_CONTINUE;
    if (opened < 0)
        return opened;
    SYS(fcntl, opened, F_SETFL, opening->flags);
    int64_t answer = answer_with_descriptor(request, opened, opening->flags);
    os_close(opened);
    return answer < 0 && !is_still_waiting(request) ? ANSWER_CONTINUE : answer;
}

/* A reader that a signal has interrupted is likely to come back, and a writer may have come and
 * gone by then. So its end of the FIFO is kept for a moment. */
static int64_t await_repeat(struct socket_wait *wait, int64_t now)
{
    enum { PATIENCE_US = 250000 };
    wait->awaited.fd = -1;
    if (!wait->opening.interrupted_at)
        wait->opening.interrupted_at = now;
    bool may_repeat = wait->opening.is_open && !wait->opening.request.is_killable;
    return may_repeat && now < wait->opening.interrupted_at + PATIENCE_US ? ANSWER_CONTINUE
                                                                          : ANSWER_SENT;
}

/* No event tells that a FIFO has been opened, so the broker looks, less and less often. */
static void resume_opening(struct socket_wait *wait, int events)
{
    enum { SHORTEST_US = 200, LONGEST_US = 20000 };
    (void)events;
    struct opening opening = {&wait->opening.request, NULL, wait->opening.flags, 0};
    int64_t now = os_monotonic_us(), delay = SHORTEST_US + (now - wait->opening.start) / 4;
    int64_t answer = is_still_waiting(opening.request)
                         ? retry_opening(&opening, wait->opening.file, wait->opening.is_open)
                         : await_repeat(wait, now);
    wait->wake_at = now + (delay < LONGEST_US ? delay : LONGEST_US);
    if (answer == ANSWER_CONTINUE)
        return;
    if (answer != ANSWER_SENT)
        send_answer(opening.request, answer);
    os_close(wait->opening.file);
    wait->resume = NULL;
}

static int64_t start_opening(const struct opening *opening, int64_t file, bool is_open)
{
    if (file < 0)
        return -ENFILE;
    struct socket_wait *wait = start_wait(resume_opening, is_open ? (int)file : -1, POLLIN, 0);
    wait->opening.request = *opening->request;
    wait->opening.flags = opening->flags;
    wait->opening.file = file;
    wait->opening.start = os_monotonic_us();
    wait->opening.interrupted_at = 0;
    wait->opening.is_open = is_open;
    return ANSWER_SENT;
}

/* Writers that wait go first, or a reader that does not wait would find the end of the file. */
int64_t await_writer(const struct opening *opening, int64_t file, const struct stat *status)
{
    for (struct socket_wait *wait = NULL; (wait = next_wait(resume_opening, wait));) {
        if (wait->opening.request.thread != opening->request->thread) {
            resume_opening(wait, 0);
        } else if (wait->opening.is_open && is_descriptor_of(wait->opening.file, status)) {
            os_close(file);
            file = wait->opening.file;
            wait->resume = NULL;
        }
    }
    return opening->flags & O_NONBLOCK ? deliver_file(opening, file)
                                       : start_opening(opening, move_to_keep(file), true);
}

int64_t await_reopening(const struct opening *opening, int64_t file)
{
    return start_opening(opening, file, false);
}
