/* A connection's life: from the program's connect to the end of both of its sockets. */
#include "runtime/linux/relay/relay.h"

struct connection *connections;

static struct {
    struct connection *free;
    uint32_t count;
} connection_pool;

static void handle_side(struct connection *connection, struct side *side, uint32_t events)
{
    side->is_full &= !(events & EPOLLOUT);
    if (connection->stage == STAGE_OPEN)
        copy_bytes(connection, side, events);
}

static void handle_client(struct watcher *watcher, uint32_t events)
{
    struct connection *connection = watcher->owner;
    handle_side(connection, &connection->client, events);
}

static void handle_server(struct watcher *watcher, uint32_t events)
{
    struct connection *connection = watcher->owner;
    if (!watcher->socket)
        return;
    if (connection->stage == STAGE_DIALING)
        check_attempt(connection, watcher);
    else if (connection->stage == STAGE_TUNNELLING)
        read_tunnel_answer(connection);
    else
        handle_side(connection, &connection->server, events);
}

static void handle_clock(struct watcher *watcher, uint32_t events)
{
    (void)events;
    struct connection *connection = watcher->owner;
    if (connection->stage == STAGE_DIALING)
        dial_next(connection);
    else if (connection->client.is_broken || connection->server.is_broken)
        end_if_done(connection);
    else
        close_connection(connection, "the proxy made no tunnel");
}

static struct connection *new_connection(void)
{
    struct connection *connection = connection_pool.free;
    if (connection) {
        connection_pool.free = connection->next_free;
        memset(connection, 0, offsetof(struct connection, next));
        return connection;
    }
    if (connection_pool.count == MOST_CONNECTIONS)
        return NULL;
    connection_pool.count++;
    connection = allocate(sizeof *connection);
    connection->next = connections;
    enlist_watcher(&connection->entrance, connection, handle_client);
    enlist_watcher(&connection->clock, connection, handle_clock);
    for (int i = 0; i < MOST_DNS_ADDRESSES; i++)
        enlist_watcher(&connection->attempts[i], connection, handle_server);
    return connections = connection;
}

static void count_connection(struct connection *connection)
{
    const struct destination *destination = &connection->destination;
    connection->tally =
        tally_of(&relay.ledger->connections, host_of(destination), destination->port);
    connection->tally->count++;
}

/* A short name must mean nothing else to a server. A number is an address. One with a dot could be
 * a name of others, unless the policy has spelled it out and resolvers try the domains first. */
static bool is_short_for(const char *text, const struct destination *destination)
{
    if (!is_host_name(text, strlen(text)) || strcmp(text, "localhost") == 0 ||
        (strchr(text, '.') && (destination->is_wildcard || !is_searched_for(text))))
        return false;
    for (size_t i = 0; destination->name && i < resolver_settings.search.count; i++) {
        size_t length = length_before(destination->name->text, resolver_settings.search.items[i]);
        if (length == strlen(text) && memcmp(text, destination->name->text, length) == 0)
            return true;
    }
    return false;
}

/* An address of /etc/hosts does not tell which of its listed names the program has meant. */
static bool admits_server_name(struct screen *screen, const char *text)
{
    struct connection *connection = (struct connection *)screen;
    struct destination *destination = &connection->destination;
    if (strcmp(text, host_of(destination)) == 0 || is_short_for(text, destination))
        return true;
    struct known_name *meant = static_name_at(&destination->address, destination->port, text);
    if (meant && !screen->serves_proxy) {
        destination->name = meant;
        connection->tally->count--;
        count_connection(connection);
        return true;
    }
    const struct tally *denial = count_denial(text, destination->port);
    if (denial)
        report_denial(denial, formatted(" on a connection to %s", host_of(destination)), text);
    connection->is_denied = true;
    return false;
}

int64_t open_connection(const struct destination *destination, struct connection **opened)
{
    struct connection *connection = *opened = new_connection();
    if (!connection) {
        report_failure(destination, "the run has too many at once");
        return -ENOBUFS;
    }
    connection->destination = *destination;
    connection->opened_at = os_monotonic_us();
    connection->proxy = proxy_for(destination);
    connection->client.watcher = &connection->entrance;
    connection->screen.admits = admits_server_name;
    connection->screen.is_on_web_port = destination->port == DEFAULT_HOST_PORT;
    dial(connection);
    return outcome_so_far(connection);
}

int64_t outcome_so_far(const struct connection *connection)
{
    return connection->stage != STAGE_FREE ? 0
           : connection->error             ? connection->error
                                           : -ECONNREFUSED;
}

void attach_client(struct connection *connection, int socket)
{
    if (watch_socket(&connection->entrance, socket, ALL_EDGES) < 0)
        close_connection(connection, NULL);
}

/* What has come so far has had its event. */
void begin_copying(struct connection *connection)
{
    connection->stage = STAGE_OPEN;
    connection->screen.is_open = !connection->destination.name && !connection->screen.serves_proxy;
    count_connection(connection);
    if (connection->entrance.socket)
        watch_again(&connection->entrance);
}

void close_connection(struct connection *connection, const char *cause)
{
    if (cause)
        report_failure(&connection->destination, cause);
    stop_watching(&connection->entrance);
    stop_watching(&connection->clock);
    for (uint32_t i = 0; i < connection->attempt_count; i++)
        stop_watching(&connection->attempts[i]);
    connection->stage = STAGE_FREE;
    connection->next_free = connection_pool.free;
    connection_pool.free = connection;
}
