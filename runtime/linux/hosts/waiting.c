/* Many runs never use the network. So the sockets that listen in their namespace wait with the
 * delegate, and the relay starts when something arrives. The kernel queues that meanwhile. */
#include "runtime/linux/hosts/hosts.h"

/* So few fit into the channel, and the event loop never waits for the relay to take one. */
enum { MOST_KEPT_SOCKETS = 32 };

static struct {
    struct {
        enum request_kind kind;
        int socket;
    } items[MOST_KEPT_SOCKETS];
    int count;
    int events; /* an epoll instance, which is readable when one of them is */
    bool is_over;
} kept_sockets;

static void hand_to_relay(enum request_kind kind, int64_t socket)
{
    if (tell_relay(&(struct relay_request){.kind = kind}, socket) < 0)
        cut_off_relay();
    os_close(socket);
}

static void hand_over_kept_sockets(void)
{
    for (int i = 0; i < kept_sockets.count; i++)
        hand_to_relay(kept_sockets.items[i].kind, kept_sockets.items[i].socket);
    os_close(kept_sockets.events);
    kept_sockets.count = 0;
    kept_sockets.is_over = true;
}

void keep_for_relay(enum request_kind kind, int64_t socket)
{
    if (kept_sockets.count == MOST_KEPT_SOCKETS)
        hand_over_kept_sockets();
    if (kept_sockets.is_over) {
        hand_to_relay(kind, socket);
        return;
    }
    if (!kept_sockets.count)
        kept_sockets.events = (int)must(SYS(epoll_create1, O_CLOEXEC), SURROUNDING);
    struct epoll_event event = {EPOLLIN, NULL};
    must(SYS(epoll_ctl, kept_sockets.events, EPOLL_CTL_ADD, socket, &event), SURROUNDING);
    kept_sockets.items[kept_sockets.count].kind = kind;
    kept_sockets.items[kept_sockets.count++].socket = (int)socket;
}

static bool hear_first_arrival(int descriptor, int events)
{
    (void)descriptor, (void)events;
    hand_over_kept_sockets();
    return false;
}

void watch_kept_sockets(struct event_loop *loop)
{
    if (kept_sockets.count)
        watch_descriptor(loop, kept_sockets.events, hear_first_arrival);
}

/* A program can write and exit before the event loop has looked. If this look fails, the relay
 * finds out. */
void check_kept_sockets(void)
{
    struct epoll_event event;
    if (kept_sockets.count && SYS(epoll_pwait, kept_sockets.events, &event, 1, 0, NULL, 0) != 0)
        hand_over_kept_sockets();
}
