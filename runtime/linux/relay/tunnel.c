/* Going through the caller's proxy (RFC 9110, section 9.3.6). Many proxies make tunnels only to the
 * port of HTTPS; those get plain requests as a client that knew of them would send them. */
#include "runtime/linux/relay/relay.h"

enum {
    LONGEST_PROXY_ANSWER = 16 << 10,
    TUNNEL_PATIENCE_US = 60 * SECOND_US,
    REQUEST_PATIENCE_US = 5 * SECOND_US
};

static const char *authority_of(const struct connection *connection)
{
    return host_and_port(host_of(&connection->destination), connection->destination.port);
}

/* A client that waits for the server to speak first would wait for ever. */
static void forward_requests(struct connection *connection)
{
    connection->origin.length = 0;
    text_format(&connection->origin, QUOTE_NOTHING, "http://%s", authority_of(connection));
    wake_after(&connection->clock, REQUEST_PATIENCE_US);
    begin_copying(connection);
}

void ask_for_tunnel(struct connection *connection)
{
    static struct text request;
    if (connection->screen.serves_proxy) {
        forward_requests(connection);
        return;
    }
    const char *authority = authority_of(connection);
    request.length = 0;
    text_format(&request, QUOTE_NOTHING, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority,
                authority, connection->proxy->credentials);
    connection->stage = STAGE_TUNNELLING;
    wake_after(&connection->clock, TUNNEL_PATIENCE_US);
    if (send_bytes(connection->server.watcher->socket, request.bytes, request.length) !=
        (int64_t)request.length)
        close_connection(connection, "the proxy did not take the request");
}

static void go_without_tunnel(struct connection *connection, int status)
{
    static struct text cause;
    bool is_about_method = status == 400 || status == 403 || status == 405 || status == 501;
    if (is_about_method && connection->destination.port != DEFAULT_HOST_PORT &&
        relay.proxies.plain.host) {
        stop_watching(connection->server.watcher);
        connection->server = (struct side){0};
        connection->screen.serves_proxy = true;
        connection->proxy = &relay.proxies.plain;
        dial(connection);
        return;
    }
    cause.length = 0;
    text_put(&cause, "the proxy answered with status ");
    text_number(&cause, (uint64_t)status, 1);
    close_connection(connection, status ? cause.bytes : "the proxy did not answer in HTTP");
}

void read_tunnel_answer(struct connection *connection)
{
    int socket = connection->server.watcher->socket, status = 0;
    int64_t length = glance_at(socket);
    size_t head = length > 0 ? read_response_head(glance, (size_t)length, &status) : 0;
    bool is_incomplete = length == -EAGAIN || (length > 0 && !head);
    if (is_incomplete && length < LONGEST_PROXY_ANSWER && !is_ready_within(socket, POLLRDHUP, 0))
        return;
    if (status / 100 != 2) {
        go_without_tunnel(connection, status);
        return;
    }
    discard_bytes(socket, head);
    connection->clock.deadline = 0;
    begin_copying(connection);
}

/* After one request a proxy may pass bytes on unread, as after an upgrade. The host would then get
 * the credentials of the next, and could show them to the program. */
static const char *fields_for_proxy(struct connection *connection)
{
    static const char *fields;
    if (!*connection->proxy->credentials || connection->has_sent_credentials)
        return NULL;
    connection->has_sent_credentials = true;
    if (!fields)
        fields = formatted("%sConnection: close\r\n", connection->proxy->credentials);
    return fields;
}

void add_for_proxy(struct connection *connection)
{
    connection->clock.deadline = 0;
    connection->addition = connection->screen.pause == PAUSE_AT_PATH ? connection->origin.bytes
                                                                     : fields_for_proxy(connection);
}
