/* Copying between a connection's sockets. Each direction ends by itself, and a reset is passed on
 * only after the bytes that came before it. */
#include "runtime/linux/relay/relay.h"

enum { GLANCES_AT_ONCE = 4, BROKEN_TICK_US = 50000, BROKEN_PATIENCE_US = 10 * SECOND_US };

/* Returns how many bytes the side has taken. */
static size_t give_bytes(struct side *sink, const void *bytes, size_t length)
{
    int64_t sent = length ? send_bytes(sink->watcher->socket, bytes, length) : 0;
    sink->is_full = sent < (int64_t)length;
    if (sent < 0 && sent != -EAGAIN) {
        sink->is_broken = true;
        SYS(shutdown, sink->watcher->socket, SHUT_RD); /* after ENOMEM no end would come */
    }
    return sent < 0 ? 0 : (size_t)sent;
}

/* Bytes that stayed would be passed on again. */
static void take_bytes(struct side *source, size_t length)
{
    if (length && !discard_bytes(source->watcher->socket, length))
        source->is_broken = source->is_drained = true;
}

/* The kernel reports a reset once, and after that an orderly end. */
int64_t glance_at_side(struct side *side)
{
    int64_t length = glance_at(side->watcher->socket);
    side->is_broken |= length < 0 && length != -EAGAIN;
    return length;
}

/* Returns how many bytes of the source are in `glance`, if the sink can take any. */
static size_t glance_for(struct side *source, struct side *sink)
{
    if (source->is_drained || sink->is_full || sink->is_broken)
        return 0;
    int64_t length = glance_at_side(source);
    if (length > 0 || length == -EAGAIN)
        return length > 0 ? (size_t)length : 0;
    source->is_drained = true;
    if (!source->is_broken) {
        reset_on_close(sink->watcher->socket, false);
        SYS(shutdown, sink->watcher->socket, SHUT_WR);
    }
    return 0;
}

/* These two return whether there may be more to do. */

static bool copy_from_server(struct connection *connection)
{
    size_t length = glance_for(&connection->server, &connection->client);
    size_t sent = give_bytes(&connection->client, glance, length);
    if (!sent)
        return false;
    if (connection->screen.watches_server)
        screen_server(&connection->screen, glance, sent);
    take_bytes(&connection->server, sent);
    connection->tally->received += sent;
    return true;
}

static void refuse_connection(struct connection *connection)
{
    const struct destination *destination = &connection->destination;
    if (!connection->is_denied)
        count_denial(host_of(destination), destination->port);
    close_connection(connection, connection->is_denied ? NULL : connection->screen.refusal);
}

/* What is held back for the rest of it must not wait for a client that has ended. */
static bool screen_bytes(struct connection *connection, size_t length)
{
    struct screen *screen = &connection->screen;
    connection->cleared = screen->is_open ? length : screen_client(screen, glance, length);
    if (screen->pause != PAUSE_NONE)
        add_for_proxy(connection);
    if (screen->refusal)
        refuse_connection(connection);
    else if (connection->cleared || screen->pause != PAUSE_NONE)
        return true;
    else if (is_ready_within(connection->entrance.socket, POLLRDHUP, 0) &&
             (!screen->watches_server || connection->server.is_drained) &&
             glance_at(connection->entrance.socket) == (int64_t)length)
        close_connection(connection, NULL);
    return false;
}

static bool copy_from_client(struct connection *connection)
{
    struct side *server = &connection->server;
    const char *addition = connection->addition;
    if (!connection->cleared && addition && *addition) {
        connection->addition += give_bytes(server, addition, strlen(addition));
        return !server->is_full;
    }
    size_t length = glance_for(&connection->client, server);
    if (!length || (!connection->cleared && !screen_bytes(connection, length)))
        return false;
    size_t sent =
        give_bytes(server, glance, connection->cleared < length ? connection->cleared : length);
    take_bytes(&connection->client, sent);
    connection->cleared -= sent;
    connection->tally->sent += sent;
    return !server->is_full;
}

/* No event says that a socket has sent all. An end that takes none of it may be stuck in writing to
 * the broken one, and would be for ever. */
static bool is_flushing(struct connection *connection, struct side *side)
{
    int64_t now = os_monotonic_us();
    int unsent = side->is_broken ? 0 : unsent_bytes(side->watcher->socket);
    if (unsent && (unsent != connection->unsent || glance_at_side(side) <= 0))
        connection->flushed_at = now;
    connection->unsent = unsent;
    return unsent && now - connection->flushed_at < BROKEN_PATIENCE_US;
}

void end_if_done(struct connection *connection)
{
    struct side *client = &connection->client, *server = &connection->server;
    if (!(client->is_drained || server->is_broken) || !(server->is_drained || client->is_broken))
        return;
    if (client->is_broken || server->is_broken) {
        if (is_flushing(connection, client->is_broken ? server : client)) {
            wake_after(&connection->clock, BROKEN_TICK_US);
            return;
        }
        reset_on_close(client->watcher->socket, true);
        reset_on_close(server->watcher->socket, true);
    }
    close_connection(connection, NULL);
}

void copy_bytes(struct connection *connection, struct side *side, uint32_t events)
{
    if (!connection->entrance.socket) /* the program's connect has yet to return */
        return;
    if (events & EPOLLERR &&
        is_ready_within(side->watcher->socket, 0, 0)) /* it may be a late one */
        side->is_broken = true;
    bool has_down = true, has_up = true;
    for (int i = 0; i < GLANCES_AT_ONCE && (has_down || has_up); i++) {
        has_up |= connection->screen.watches_server;
        has_down = has_down && copy_from_server(connection);
        has_up = has_up && copy_from_client(connection);
        if (connection->stage != STAGE_OPEN)
            return;
    }
    if (has_down || has_up)
        watch_again(has_up ? &connection->entrance : connection->server.watcher);
    end_if_done(connection);
}
