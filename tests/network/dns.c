/* A name server (RFC 1035) for zone.c, over UDP and TCP. */
#include "tests/network/network.h"

#include <arpa/nameser.h>
#include <string.h>

enum { QUESTION = NS_HFIXEDSZ, LONGEST_QUERY = 512, POINTER = 0xc000 };
enum { IS_ANSWER = 0x81, IS_TRUNCATED = 0x02, RECURSES = 0x80, LIFETIME = 60 };

struct message {
    unsigned char bytes[2 * LONGEST_QUERY];
    size_t length;
};

static void add_bytes(struct message *message, const void *bytes, size_t length)
{
    memcpy(message->bytes + message->length, bytes, length);
    message->length += length;
}

static void add_number(struct message *message, size_t number)
{
    add_bytes(message, &(uint16_t){htons((uint16_t)number)}, 2);
}

/* `owner` is where in the message the record's name is. Returns where its data is. */
static size_t add_record(struct message *message, size_t owner, size_t type, const void *data,
                         size_t length)
{
    const size_t fields[] = {POINTER | owner, type, ns_c_in, 0, LIFETIME, length};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_number(message, fields[i]);
    add_bytes(message, data, length);
    message->bytes[7]++;
    return message->length - length;
}

static void add_records(struct message *message, const struct zone_entry *entry, size_t type)
{
    static const char first[] = "\4edge\3cdn\4test";
    size_t owner = QUESTION;
    if (entry->manner == ALIAS) {
        owner = add_record(message, owner, ns_t_cname, first, sizeof first);
        owner = add_record(message, owner, ns_t_cname, entry->target, strlen(entry->target) + 1);
    }
    for (const char *const *address = entry->addresses; *address; address++) {
        union endpoint endpoint = endpoint_at(*address, 0);
        if (type == ns_t_a && endpoint.any.sa_family == AF_INET)
            add_record(message, owner, type, &endpoint.four.sin_addr, NS_INADDRSZ);
        if (type == ns_t_aaaa && endpoint.any.sa_family == AF_INET6)
            add_record(message, owner, type, &endpoint.six.sin6_addr, NS_IN6ADDRSZ);
    }
}

/* Cuts the message off after its question. Returns the type that is asked for, or 0. */
static size_t read_question(struct message *message, char name[LONGEST_QUERY])
{
    size_t at = QUESTION, length = 0;
    for (size_t label; at < message->length && (label = message->bytes[at]); at += label + 1) {
        if (at + label >= message->length)
            return 0;
        memcpy(name + length, message->bytes + at + 1, label);
        length += label;
        name[length++] = '.';
    }
    name[length ? length - 1 : 0] = '\0';
    if (at + 1 + NS_QFIXEDSZ > message->length)
        return 0;
    message->length = at + 1 + NS_QFIXEDSZ;
    return (size_t)message->bytes[at + 1] << 8 | message->bytes[at + 2];
}

/* Turns a query into its answer; false if it gets none. */
static bool answer(struct message *message, bool is_datagram)
{
    char name[LONGEST_QUERY] = "";
    size_t type = read_question(message, name);
    note("dns %s %zu %s", name, type, is_datagram ? "udp" : "tcp");
    const struct zone_entry *entry = look_up(name);
    bool is_truncated = entry->manner == TRUNCATED && is_datagram;
    bool is_missing =
        entry->manner == MISSING || (entry->manner == QUALIFIED && !strchr(name, '.'));
    message->bytes[2] = IS_ANSWER | (is_truncated ? IS_TRUNCATED : 0);
    message->bytes[3] = RECURSES | (is_missing ? ns_r_nxdomain : ns_r_noerror);
    memset(message->bytes + 6, 0, 6);
    if (!is_truncated && !is_missing)
        add_records(message, entry, type);
    return type != 0 && entry->manner != MUTE;
}

void answer_dns_datagram(int socket)
{
    struct message message;
    union endpoint client;
    socklen_t size = sizeof client;
    ssize_t length = recvfrom(socket, message.bytes, LONGEST_QUERY, 0, &client.any, &size);
    message.length = length < 0 ? 0 : (size_t)length;
    if (length >= 0 && answer(&message, true))
        sendto(socket, message.bytes, message.length, 0, &client.any, size);
}

void serve_dns(struct stream client)
{
    struct message message;
    for (uint16_t length; receive_all(client, &length, sizeof length);) {
        message.length = ntohs(length);
        if (message.length > LONGEST_QUERY || !receive_all(client, message.bytes, message.length))
            return;
        if (!answer(&message, false))
            continue;
        length = htons((uint16_t)message.length);
        send_all(client, &length, sizeof length);
        send_all(client, message.bytes, message.length);
    }
}
