/* Accepting and judging callers. In a network namespace the relay has a listener for each listed
 * port, and a raw socket that sees connections to the others fail. */
#include "runtime/linux/relay/relay.h"

enum { ACCEPTS_AT_ONCE = 64, SHORTAGE_PAUSE_US = 50000 };

void accept_callers(struct watcher *listener, void (*take)(int socket))
{
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int64_t socket = SYS(accept4, listener->socket, NULL, NULL, SOCK_NONBLOCK);
        if (socket == -EAGAIN)
            return;
        if (is_shortage(socket)) {
            wake_after(listener, SHORTAGE_PAUSE_US);
            return;
        }
        if (socket >= 0)
            take((int)socket);
    }
    watch_again(listener);
}

void turn_away(int socket)
{
    os_close(socket);
}

int64_t start_connection(struct ip_address address, uint16_t port, struct connection **connection)
{
    struct destination destination;
    TRY_CALL(admit_connection(address, port, &destination));
    return destination.is_stub ? 0 : open_connection(&destination, connection);
}

void let_in(struct connection *connection, int socket)
{
    if (connection)
        attach_client(connection, socket);
    else
        serve_queries(socket);
}

static void take_caller(int socket)
{
    struct connection *connection = NULL;
    struct socket_address wanted;
    read_name_of(socket, &wanted);
    if (start_connection(ip_address_in(&wanted), port_of(&wanted), &connection) == 0)
        let_in(connection, socket);
    else
        turn_away(socket);
}

static void take_callers(struct watcher *watcher, uint32_t events)
{
    (void)events;
    accept_callers(watcher, take_caller);
}

static void watch_for_good(int socket, void (*handle)(struct watcher *watcher, uint32_t events))
{
    struct watcher *watcher = allocate(sizeof *watcher);
    enlist_watcher(watcher, NULL, handle);
    watch_socket(watcher, socket, EPOLLIN | EPOLLET);
}

void serve_listener(int socket)
{
    watch_for_good(socket, take_callers);
}

/* The reset comes from where the program wanted to go. Only IPv4 shows its own header. */
static void note_refusals(struct watcher *watcher, uint32_t events)
{
    (void)events;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct socket_address sender = {.size = sizeof sender.bytes};
        if (SYS(recvfrom, watcher->socket, glance, GLANCE_SIZE, MSG_DONTWAIT, &sender,
                &sender.size) < 0)
            return;
        const uint8_t *segment = glance + (sender.family == AF_INET ? 4 * (glance[0] & 0xf) : 0);
        admit_connection(ip_address_in(&sender), (uint16_t)(segment[0] << 8 | segment[1]),
                         &(struct destination){0});
    }
    watch_again(watcher);
}

void watch_refusals(int socket)
{
    watch_for_good(socket, note_refusals);
}
