/* The broker's work between requests, so that no socket holds up another call. */
#include "runtime/linux/broker/sockets.h"

static struct socket_wait *socket_waits;

struct socket_wait *start_wait(void (*resume)(struct socket_wait *wait, int events), int descriptor,
                               short events, int64_t wake_at)
{
    struct socket_wait *wait = next_wait(NULL, NULL);
    if (!wait) {
        wait = allocate(sizeof *wait);
        wait->next = socket_waits;
        socket_waits = wait;
    }
    wait->resume = resume;
    wait->awaited = (struct pollfd){.fd = descriptor, .events = events};
    wait->wake_at = wake_at;
    return wait;
}

bool has_waits(void)
{
    for (const struct socket_wait *wait = socket_waits; wait; wait = wait->next)
        if (wait->resume)
            return true;
    return false;
}

struct socket_wait *next_wait(void (*resume)(struct socket_wait *wait, int events),
                              struct socket_wait *after)
{
    struct socket_wait *wait = after ? after->next : socket_waits;
    while (wait && wait->resume != resume)
        wait = wait->next;
    return wait;
}

/* Sets the `revents` of each wait, and returns those of the listener. */
static int poll_waits(int listener)
{
    static struct text list;
    int64_t wake_at = NO_DEADLINE;
    list.length = 0;
    text_append(&list, (const char *)&(struct pollfd){listener, POLLIN, 0}, sizeof(struct pollfd));
    for (const struct socket_wait *wait = socket_waits; wait; wait = wait->next) {
        if (!wait->resume)
            continue;
        if (wait->awaited.fd >= 0)
            text_append(&list, (const char *)&wait->awaited, sizeof wait->awaited);
        wake_at = wait->wake_at < wake_at ? wait->wake_at : wake_at;
    }
    int64_t now = os_monotonic_us(), delay = wake_at > now ? wake_at - now : 0;
    struct timespec timeout = {delay / 1000000, delay % 1000000 * 1000};
    const struct pollfd *polled = (const void *)list.bytes, *next = polled + 1;
    SYS(ppoll, polled, list.length / sizeof *polled, &timeout, NULL, 0);
    for (struct socket_wait *wait = socket_waits; wait; wait = wait->next)
        wait->awaited.revents =
            (short)(wait->resume && wait->awaited.fd >= 0 ? next++->revents : 0);
    return polled->revents;
}

int resume_waits(int listener)
{
    int events = poll_waits(listener);
    int64_t now = os_monotonic_us();
    for (struct socket_wait *wait = socket_waits; wait; wait = wait->next)
        if (wait->resume && (wait->awaited.revents || wait->wake_at <= now))
            wait->resume(wait, wait->awaited.revents);
    return events;
}
