/* Connecting to a destination or its proxy. An address that is slow to answer does not hold up the
 * next for long, and the first to answer wins (RFC 8305). */
#include "runtime/linux/relay/relay.h"

enum { ATTEMPT_DELAY_US = 250000, DIALING_PATIENCE_US = 60 * SECOND_US };

static void give_up_dialing(struct connection *connection, int64_t error, const char *cause)
{
    static struct text text;
    text.length = 0;
    text_format(&text, QUOTE_NOTHING, "%s%s", connection->proxy ? "the proxy: " : "", cause);
    connection->error = error;
    close_connection(connection, text.bytes);
}

static void take_attempt(struct connection *connection, struct watcher *attempt)
{
    for (uint32_t i = 0; i < connection->attempt_count; i++)
        if (&connection->attempts[i] != attempt)
            stop_watching(&connection->attempts[i]);
    if (connection->dialed_name)
        prefer_address(&connection->dialed_name->addresses,
                       &connection->addresses.items[attempt - connection->attempts]);
    connection->clock.deadline = 0;
    connection->server.watcher = attempt;
    if (connection->proxy)
        ask_for_tunnel(connection);
    else
        begin_copying(connection);
}

/* Returns 0 once it is connected, or EALREADY, or why it has failed. */
static int64_t connect_attempt(const struct connection *connection, struct watcher *attempt)
{
    struct socket_address address = socket_address_for(
        &connection->addresses.items[attempt - connection->attempts],
        connection->proxy ? connection->proxy->port : connection->destination.port);
    if (!attempt->socket) {
        int64_t socket = SYS(socket, address.family, SOCK_STREAM | SOCK_NONBLOCK, 0);
        if (socket < 0)
            return socket;
        suit_relay(socket);
        int64_t result = SYS(connect, socket, &address, address.size);
        if (watch_socket(attempt, socket, ALL_EDGES) < 0 || result != -EINPROGRESS)
            return attempt->socket ? result : -ENOMEM;
    }
    return SYS(connect, attempt->socket, &address, address.size);
}

static bool has_open_attempt(const struct connection *connection)
{
    for (uint32_t i = 0; i < connection->attempt_count; i++)
        if (connection->attempts[i].socket)
            return true;
    return false;
}

static const char *cause_of(int64_t error)
{
    return error == -ECONNREFUSED                            ? "it was refused"
           : error == -ENETUNREACH || error == -EHOSTUNREACH ? "there is no route"
           : error == -ETIMEDOUT                             ? "there was no answer"
           : error == -EMFILE                                ? "the relay has too many open files"
                                                             : "it could not be made";
}

void check_attempt(struct connection *connection, struct watcher *attempt)
{
    int64_t result = connect_attempt(connection, attempt);
    if (result == 0) {
        take_attempt(connection, attempt);
    } else if (result != -EALREADY) {
        stop_watching(attempt);
        connection->error = result;
        if (connection->attempt_count < connection->addresses.count)
            dial_next(connection);
        else if (!has_open_attempt(connection))
            give_up_dialing(connection, result, cause_of(result));
    }
}

void dial_next(struct connection *connection)
{
    if (connection->attempt_count == connection->addresses.count) {
        give_up_dialing(connection, -ETIMEDOUT, cause_of(-ETIMEDOUT));
        return;
    }
    struct watcher *attempt = &connection->attempts[connection->attempt_count++];
    bool is_last = connection->attempt_count == connection->addresses.count;
    wake_after(&connection->clock, is_last ? DIALING_PATIENCE_US : ATTEMPT_DELAY_US);
    check_attempt(connection, attempt);
}

static void deny_answer(struct connection *connection, const struct ip_address *address,
                        const char *fault)
{
    char text[ADDRESS_TEXT_SIZE];
    const struct destination *destination = &connection->destination;
    const struct tally *denial = count_denial(destination->name->text, destination->port);
    if (denial)
        report_denial(
            denial,
            formatted(": it resolves to %s, which is %s", write_ip_address(address, text), fault),
            text);
    connection->error = -EACCES;
    close_connection(connection, NULL);
}

static void dial_name(struct connection *connection)
{
    const struct address_list *known = &connection->dialed_name->addresses;
    const char *fault = NULL;
    for (uint32_t i = known->count; i-- > 0;) {
        fault =
            connection->proxy ? NULL : fault_of_answer(&connection->destination, &known->items[i]);
        if (!fault) {
            add_address(&connection->addresses, &known->items[i]);
            prefer_address(&connection->addresses, &known->items[i]);
        }
    }
    prefer_address(&connection->addresses, &connection->destination.address);
    connection->stage = STAGE_DIALING;
    if (connection->addresses.count)
        dial_next(connection);
    else if (fault)
        deny_answer(connection, &known->items[0], fault);
    else
        give_up_dialing(connection, -EHOSTUNREACH, "its name does not resolve");
}

void name_is_resolved(struct known_name *name)
{
    for (struct connection *connection = connections; connection; connection = connection->next)
        if (connection->stage == STAGE_RESOLVING && connection->dialed_name == name)
            dial_name(connection);
}

/* The program cannot try localhost's other address, since its own connection has succeeded. */
void dial(struct connection *connection)
{
    const struct proxy *proxy = connection->proxy;
    struct ip_address address = connection->destination.address;
    connection->attempt_count = connection->addresses.count = 0;
    connection->clock.deadline = 0;
    connection->dialed_name = proxy ? NULL : connection->destination.name;
    if (proxy && !read_ip_address(proxy->host, strlen(proxy->host), &address))
        connection->dialed_name = know_name(proxy->host);
    if (connection->dialed_name) {
        connection->stage = STAGE_RESOLVING;
        if (resolve_name(connection->dialed_name))
            dial_name(connection);
        return;
    }
    add_address(&connection->addresses, &address);
    address = loopback_address(!is_version_4_address(&address));
    if (connection->destination.is_local)
        add_address(&connection->addresses, &address);
    connection->stage = STAGE_DIALING;
    dial_next(connection);
}
