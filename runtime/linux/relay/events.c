/* The relay's event loop. */
#include "runtime/linux/relay/relay.h"

enum { EVENTS_AT_ONCE = 64, TICK_US = 5000 };

uint8_t *glance;

static struct {
    int instance;
    struct watcher *watchers;
    int64_t next_deadline; /* none is earlier */
} relay_events;

void open_events(void)
{
    relay_events.instance = (int)must(SYS(epoll_create1, 0), "start the relay");
    relay_events.next_deadline = NO_DEADLINE;
    glance = allocate(GLANCE_SIZE);
}

void enlist_watcher(struct watcher *watcher, void *owner,
                    void (*handle)(struct watcher *watcher, uint32_t events))
{
    *watcher = (struct watcher){.next = relay_events.watchers, .handle = handle, .owner = owner};
    relay_events.watchers = watcher;
}

static int64_t control_events(int operation, struct watcher *watcher, uint32_t events)
{
    struct epoll_event event = {events, watcher};
    return SYS(epoll_ctl, relay_events.instance, operation, watcher->socket, &event);
}

int64_t watch_socket(struct watcher *watcher, int64_t socket, uint32_t events)
{
    if (socket < 0)
        return socket;
    watcher->socket = (int)socket;
    int64_t result = control_events(EPOLL_CTL_ADD, watcher, events);
    if (result < 0)
        stop_watching(watcher);
    return result;
}

void watch_again(struct watcher *watcher)
{
    control_events(EPOLL_CTL_MOD, watcher, ALL_EDGES);
}

void ignore_socket(struct watcher *watcher)
{
    control_events(EPOLL_CTL_DEL, watcher, 0);
}

static void note_deadline(int64_t deadline)
{
    if (deadline && deadline < relay_events.next_deadline)
        relay_events.next_deadline = deadline;
}

/* Deadlines fall on ticks, so that many are served by one look at all watchers. */
void wake_after(struct watcher *watcher, int64_t microseconds)
{
    watcher->deadline = (os_monotonic_us() + microseconds + TICK_US) / TICK_US * TICK_US;
    note_deadline(watcher->deadline);
}

void stop_watching(struct watcher *watcher)
{
    if (watcher->socket)
        os_close(watcher->socket);
    watcher->socket = 0;
    watcher->deadline = 0;
}

/* Returns how many milliseconds there are until the next, or -1. */
static int64_t serve_deadlines(void)
{
    if (relay_events.next_deadline == NO_DEADLINE)
        return -1;
    int64_t now = os_monotonic_us();
    if (now < relay_events.next_deadline)
        return (relay_events.next_deadline - now) / 1000 + 1;
    relay_events.next_deadline = NO_DEADLINE;
    for (struct watcher *watcher = relay_events.watchers; watcher; watcher = watcher->next) {
        if (watcher->deadline && watcher->deadline <= now) {
            watcher->deadline = 0;
            watcher->handle(watcher, 0);
        }
        note_deadline(watcher->deadline);
    }
    return 0;
}

bool run_events(bool may_sleep)
{
    static struct epoll_event ready[EVENTS_AT_ONCE];
    int64_t patience = serve_deadlines();
    int64_t count = SYS(epoll_pwait, relay_events.instance, ready, EVENTS_AT_ONCE,
                        may_sleep ? patience : 0, NULL, 0);
    for (int64_t i = 0; i < count; i++) {
        struct watcher *watcher = ready[i].data;
        watcher->handle(watcher, ready[i].events);
    }
    return count > 0;
}

int64_t glance_at(int socket)
{
    return SYS(recvfrom, socket, glance, GLANCE_SIZE, MSG_PEEK | MSG_DONTWAIT, NULL, NULL);
}

/* With this flag TCP copies nothing. */
bool discard_bytes(int socket, size_t length)
{
    return SYS(recvfrom, socket, glance, length, MSG_TRUNC | MSG_DONTWAIT, NULL, NULL) ==
           (int64_t)length;
}

int64_t send_bytes(int socket, const void *bytes, size_t length)
{
    return SYS(sendto, socket, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0);
}

int unsent_bytes(int socket)
{
    int count = 0;
    SYS(ioctl, socket, SIOCOUTQNSD, &count);
    return count;
}

int64_t glance_at_frame(int socket)
{
    int64_t length = glance_at(socket);
    if (length <= 0)
        return length < 0 ? length : -EPIPE;
    int64_t wanted = length < 2 ? 0 : glance[0] << 8 | glance[1];
    return length >= 2 + wanted ? wanted : is_ready_within(socket, POLLRDHUP, 0) ? -EPIPE : -EAGAIN;
}

void write_frame_length(uint8_t *frame, size_t length)
{
    frame[0] = (uint8_t)(length >> 8);
    frame[1] = (uint8_t)length;
}
