/* The name server that the program talks to, whichever it asks for. A query stays in its queue
 * until it is answered. */
#include "runtime/linux/relay/relay.h"

enum { STUB_ANSWERS_AT_ONCE = 16, LOOKUP_PAUSE_US = 1000 };

struct asker {
    struct watcher watcher;
    struct asker *next_free;
    enum { ASKS_BY_STAND_IN, ASKS_BY_DATAGRAM, ASKS_BY_STREAM } manner;
};

static struct {
    struct asker *free;
    uint32_t count;
} askers;

/* The control message says which address was asked, and so makes the reply come from there. That of
 * a stand-in could only hold descriptors. */
static int64_t answer_datagram(const struct asker *asker, uint32_t events)
{
    uint8_t reply[DNS_WRITTEN_SIZE];
    struct socket_address sender;
    uint64_t control[8];
    struct iovec content = {(uintptr_t)glance, GLANCE_SIZE};
    struct msghdr message = {.msg_iov = &content, .msg_iovlen = 1};
    if (asker->manner == ASKS_BY_DATAGRAM)
        message =
            (struct msghdr){&sender, sizeof sender.bytes, &content, 1, control, sizeof control, 0};
    int socket = asker->watcher.socket;
    int64_t length = SYS(recvmsg, socket, &message, MSG_PEEK | MSG_DONTWAIT);
    if (length < 0 || (length == 0 && events & EPOLLRDHUP))
        return length < 0 ? length : -EPIPE;
    int64_t size = answer_query(reply, glance, (size_t)length);
    if (size < 0)
        return size;
    discard_bytes(socket, 0);
    content = (struct iovec){(uintptr_t)reply, (size_t)size};
    if (size)
        SYS(sendmsg, socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    return 0;
}

/* A client that asks so much without reading that a reply does not fit is dropped. */
static int64_t answer_frame(int socket)
{
    uint8_t reply[2 + DNS_WRITTEN_SIZE];
    int64_t length = glance_at_frame(socket);
    int64_t size = length < 0 ? length : answer_query(reply + 2, glance + 2, (size_t)length);
    if (size < 0)
        return size;
    write_frame_length(reply, (size_t)size);
    discard_bytes(socket, 2 + (size_t)length);
    return size && send_bytes(socket, reply, 2 + (size_t)size) == 2 + size ? 0 : -EPIPE;
}

static void dismiss_asker(struct asker *asker)
{
    stop_watching(&asker->watcher);
    asker->next_free = askers.free;
    askers.free = asker;
}

static void answer_asker(struct watcher *watcher, uint32_t events)
{
    struct asker *asker = watcher->owner;
    int64_t result = 0;
    if (!watcher->socket)
        return;
    for (int i = 0; i < STUB_ANSWERS_AT_ONCE && result == 0; i++)
        result = asker->manner == ASKS_BY_STREAM ? answer_frame(watcher->socket)
                                                 : answer_datagram(asker, events);
    if (result == 0)
        watch_again(watcher);
    else if (result == -EINPROGRESS)
        wake_after(watcher, LOOKUP_PAUSE_US);
    else if (result != -EAGAIN && asker->manner != ASKS_BY_DATAGRAM)
        dismiss_asker(asker);
}

static struct asker *add_asker(int socket)
{
    struct asker *asker = askers.free;
    if (asker) {
        askers.free = asker->next_free;
    } else if (askers.count < MOST_CONNECTIONS) {
        askers.count++;
        asker = allocate(sizeof *asker);
        enlist_watcher(&asker->watcher, asker, answer_asker);
    }
    if (!asker)
        os_close(socket);
    else if (watch_socket(&asker->watcher, socket, EPOLLIN | EPOLLRDHUP | EPOLLET) < 0)
        dismiss_asker(asker);
    return asker;
}

void serve_datagrams(int socket, bool is_stand_in)
{
    struct asker *asker = add_asker(socket);
    if (asker)
        asker->manner = is_stand_in ? ASKS_BY_STAND_IN : ASKS_BY_DATAGRAM;
}

void serve_queries(int socket)
{
    reset_on_close(socket, false);
    struct asker *asker = add_asker(socket);
    if (asker)
        asker->manner = ASKS_BY_STREAM;
}
