/* How the program's connections come in with the broker: the relay connects the program's own
 * socket to its door on the host's loopback, and turns every other caller away. */
#include "runtime/linux/relay/relay.h"

enum { FIRST_CONNECT_US = 200000, WAITING_BUDGET_US = 500000 };

static struct {
    struct watcher watcher;
    uint16_t port;
    /* The connect that the broker is waiting for. */
    int socket;
    struct connection *connection;
    struct watcher clock;
    struct tallies awaited; /* hosts that have been waited for, and did not fail */
    int64_t waited_us;      /* for those */
} door;

static void guard_door(struct watcher *watcher, uint32_t events)
{
    (void)events;
    accept_callers(watcher, turn_away);
}

static int64_t open_door(void)
{
    struct ip_address loopback = loopback_address(true);
    struct socket_address name = socket_address_for(&loopback, 0);
    TRY_CALL(watch_socket(&door.watcher, SYS(socket, AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0),
                          ALL_EDGES));
    int socket = door.watcher.socket;
    suit_relay(socket);
    TRY_CALL(SYS(bind, socket, &name, name.size));
    TRY_CALL(SYS(listen, socket, MOST_CONNECTIONS));
    read_name_of(socket, &name);
    door.port = port_of(&name);
    return 0;
}

/* On the loopback the handshake is over by now, or in a moment. */
static int64_t accept_from(const struct socket_address *source)
{
    struct ip_address expected = ip_address_in(source);
    for (int64_t deadline = os_monotonic_us() + SECOND_US; os_monotonic_us() < deadline;) {
        struct socket_address caller = {.size = sizeof caller.bytes};
        int64_t socket = SYS(accept4, door.watcher.socket, &caller, &caller.size, SOCK_NONBLOCK);
        struct ip_address address = ip_address_in(&caller);
        if (socket >= 0 && port_of(&caller) == port_of(source) &&
            share_prefix(&address, &expected, ADDRESS_BITS))
            return socket;
        if (socket >= 0)
            turn_away((int)socket);
        else if (socket != -EAGAIN)
            return socket;
        else
            is_ready_within(door.watcher.socket, POLLIN, SECOND_US);
    }
    return -ETIMEDOUT;
}

/* A socket of IPv6 comes by IPv4 too, since many hosts have no ::1. A sealed socket takes only an
 * answer with its own time to live. Returns the relay's end, or an error. */
static int64_t lead_to_door(int socket)
{
    struct ip_address loopback = loopback_address(true);
    int family = socket_option(socket, SOL_SOCKET, SO_DOMAIN);
    struct socket_address address = socket_address_as(family, &loopback, door.port);
    if (!door.watcher.socket)
        return -ENETUNREACH;
    if (family == AF_INET6)
        set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, false);
    set_socket_option(door.watcher.socket, IPPROTO_IP, IP_TTL,
                      socket_option(socket, IPPROTO_IP, IP_TTL));
    int64_t result = connect_at_once(socket, &address);
    if (result < 0 && result != -EINPROGRESS && result != -EALREADY)
        return result;
    struct socket_address source;
    read_name_of(socket, &source);
    int64_t accepted = accept_from(&source);
    if (accepted < 0)
        address.family = AF_UNSPEC; /* which takes the connection apart */
    if (accepted < 0 || result < 0)
        connect_at_once(socket, &address);
    return accepted;
}

/* The socket is closed before the reply, or the program's own close might not end it. */
static void end_connect(int64_t result)
{
    struct connection *connection = door.connection;
    int64_t accepted = result < 0 ? result : lead_to_door(door.socket);
    if (accepted >= 0)
        let_in(connection, (int)accepted);
    else if (result == 0 && connection)
        close_connection(connection, NULL);
    os_close(door.socket);
    door.connection = NULL;
    door.clock.deadline = 0;
    reply_to_launcher(accepted < 0 ? accepted : 0);
}

static struct tally *tally_at_door(void)
{
    const struct destination *destination = &door.connection->destination;
    return tally_of(&door.awaited, host_of(destination), destination->port);
}

static void stop_waiting_for_host(struct watcher *clock, uint32_t events)
{
    (void)clock, (void)events;
    int64_t result = outcome_so_far(door.connection);
    if (result == 0) {
        tally_at_door()->count++;
        door.waited_us += os_monotonic_us() - door.connection->opened_at;
    }
    end_connect(result);
}

/* A network namespace needs no door, so it is no failure yet if the host's loopback is down. */
void try_opening_door(void)
{
    enlist_watcher(&door.watcher, NULL, guard_door);
    enlist_watcher(&door.clock, NULL, stop_waiting_for_host);
    if (open_door() < 0)
        stop_watching(&door.watcher);
}

void settle_connect(void)
{
    if (door.connection &&
        (door.connection->stage == STAGE_FREE || door.connection->stage == STAGE_OPEN))
        stop_waiting_for_host(&door.clock, 0);
}

/* A script that waits for a server must see its connect fail. But the call holds up the broker, so
 * it waits only for a host that has done nothing but fail, and not for long in all. */
void connect_program_socket(int socket, const struct relay_request *request)
{
    door.socket = socket;
    int64_t result =
        socket < 0 ? -ENFILE : start_connection(request->address, request->port, &door.connection);
    if (result < 0 || !door.connection || !request->may_wait || tally_at_door()->count ||
        door.waited_us > WAITING_BUDGET_US)
        end_connect(result);
    else
        wake_after(&door.clock, FIRST_CONNECT_US);
}
