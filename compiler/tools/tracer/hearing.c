/* What the bytes of a conversation tell. */
#include "compiler/tools/tracer/conversation.h"
#include "compiler/tools/tracer/endpoint.h"

#include <string.h>

enum { LENGTH_SIZE = 2, LONGEST_REQUEST_LINE = 8 << 10 };

static void drop_bytes(struct buffer *unread, size_t count)
{
    unread->length -= count;
    memmove(unread->bytes, unread->bytes + count, unread->length);
}

static void hear_dns_message(const struct tracee *tracee, struct str message)
{
    size_t room = message.len / SHORTEST_ADDRESS_RECORD;
    struct dns_survey survey = {.addresses = ARENA_NEW(tracee->arena, struct ip_address, room + 1)};
    if (survey_dns_message((const uint8_t *)message.ptr, message.len, &survey))
        tell(tracee, (struct action){.kind = ACTION_LOOK_UP, .lookup = &survey});
}

/* Over TCP, each message follows its length. */
static void hear_dns_stream(const struct tracee *tracee, struct buffer *unread, struct str bytes)
{
    buffer_append(unread, bytes);
    while (unread->length >= LENGTH_SIZE) {
        size_t size = (size_t)(uint8_t)unread->bytes[0] << 8 | (uint8_t)unread->bytes[1];
        if (unread->length < LENGTH_SIZE + size)
            return;
        hear_dns_message(tracee, (struct str){unread->bytes + LENGTH_SIZE, size});
        drop_bytes(unread, LENGTH_SIZE + size);
    }
}

static void report_greeting(const struct tracee *tracee, const struct conversation *conversation,
                            struct endpoint wanted)
{
    struct action action = conversation->opening;
    action.kind = ACTION_GREET;
    action.error = 0;
    action.wanted = wanted;
    tell(tracee, action);
}

/* A proxy is asked by "CONNECT HOST:PORT HTTP/1.1", or with a whole URL for the target. */
static bool hear_proxy_request(const struct tracee *tracee, struct conversation *conversation,
                               struct str bytes)
{
    struct str method, target;
    struct endpoint wanted;
    if (bytes.len > LONGEST_REQUEST_LINE)
        bytes.len = LONGEST_REQUEST_LINE;
    if (!str_cut(bytes, ' ', &method, &bytes) || !str_cut(bytes, ' ', &target, &bytes) ||
        !str_starts_with(bytes, "HTTP/1.") || memchr(method.ptr, '\n', method.len))
        return false;
    bool tunnels = str_is(method, "CONNECT");
    if (!(tunnels || str_starts_with(target, "http://")) ||
        !read_endpoint(tracee->arena, target, &wanted) || !wanted.port)
        return false;
    report_greeting(tracee, conversation, wanted);
    conversation->is_with_proxy = !tunnels;
    return true;
}

static bool take_server_name(struct screen *screen, const char *name)
{
    struct conversation *conversation = (struct conversation *)screen;
    if (!conversation->server_name)
        conversation->server_name = str_copy(&conversation->arena, str_from(name));
    return true;
}

/* The relay's own screen reads the name, so it is the one that a launcher would judge. */
static bool hear_greeting(const struct tracee *tracee, struct conversation *conversation,
                          struct str bytes)
{
    struct buffer *unread = &conversation->unread[SENT];
    struct screen *screen = &conversation->screen;
    buffer_append(unread, bytes);
    if (hear_proxy_request(tracee, conversation, buffer_text(unread)))
        return conversation->is_with_proxy;
    screen->admits = take_server_name;
    screen->is_on_web_port = conversation->opening.port == DEFAULT_HOST_PORT;
    drop_bytes(unread, screen_client(screen, (const uint8_t *)unread->bytes, unread->length));
    if (!conversation->server_name && !screen->refusal)
        return !screen->is_open;
    const char *name = conversation->server_name;
    report_greeting(tracee, conversation, (struct endpoint){.host = name ? name : ""});
    return false;
}

bool hear_bytes(const struct tracee *tracee, struct conversation *conversation,
                enum direction direction, struct str bytes)
{
    struct action action = conversation->opening;
    if (action.port == DNS_PORT) {
        if (action.protocol == PROTOCOL_TCP)
            hear_dns_stream(tracee, &conversation->unread[direction], bytes);
        else
            hear_dns_message(tracee, bytes);
        return true;
    }
    if (conversation->is_with_proxy)
        return !hear_proxy_request(tracee, conversation, bytes) || conversation->is_with_proxy;
    if (action.protocol == PROTOCOL_TCP)
        return direction == SENT && hear_greeting(tracee, conversation, bytes);
    action.kind = ACTION_SEND;
    tell(tracee, action);
    return false;
}
