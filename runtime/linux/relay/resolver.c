/* Looking up a name at the host's name servers, for both kinds of address at once. */
#include "runtime/linux/relay/relay.h"

enum {
    ROUNDS = 3, /* of all servers; each is more patient than the one before */
    FIRST_PATIENCE_US = 2 * SECOND_US,
    VERSION_6_PATIENCE_US = 50000, /* once IPv4 has addresses (RFC 8305), or no such name */
    MOST_ALIASES = 8,
    SHORTEST_CACHING_US = 100000, /* in which the stub comes back for the answer */
    LONGEST_CACHING_S = 300
};

struct query {
    struct watcher watcher;
    struct dns_question question;
    uint32_t tries, aliases;
    bool is_underway, is_over_tcp, is_sent;
    struct dns_reply reply;
};

struct lookup {
    struct lookup *next_free;
    struct known_name *name;
    struct query version_4, version_6;
    struct watcher clock;
    uint32_t domains_tried;
};

static struct lookup *free_lookups;

/* The kinds take turns, so that neither can keep a connection waiting for long. */
static void conclude_lookup(struct lookup *lookup)
{
    struct known_name *name = lookup->name;
    struct query *queries[] = {&lookup->version_4, &lookup->version_6};
    uint32_t seconds = LONGEST_CACHING_S;
    name->addresses.count = 0;
    for (size_t i = 0; i < (size_t)2 * MOST_DNS_ADDRESSES; i++) {
        struct query *query = queries[i % 2];
        if (!query->is_underway && i / 2 < query->reply.count) {
            add_address(&name->addresses, &query->reply.addresses[i / 2]);
            seconds = query->reply.seconds < seconds ? query->reply.seconds : seconds;
        }
    }
    name->expiry = os_monotonic_us() + SHORTEST_CACHING_US +
                   (name->addresses.count ? (int64_t)seconds * SECOND_US : 0);
    name->lookup = NULL;
    stop_watching(&lookup->version_4.watcher);
    stop_watching(&lookup->version_6.watcher);
    lookup->next_free = free_lookups;
    free_lookups = lookup;
    name_is_resolved(name);
}

/* A query that no server can be asked ends at its deadline, and so never within resolve_name. */
static void send_query(struct query *query)
{
    uint32_t count = resolver_settings.server_count;
    const struct socket_address *server = &resolver_settings.servers[query->tries % count];
    int type = query->is_over_tcp ? SOCK_STREAM : SOCK_DGRAM;
    stop_watching(&query->watcher);
    os_random(&query->question.id, sizeof query->question.id);
    query->is_sent = false;
    int64_t result = SYS(socket, server->family, type | SOCK_NONBLOCK, 0);
    result = watch_socket(&query->watcher, result, ALL_EDGES);
    if (result == 0)
        result = SYS(connect, query->watcher.socket, server, server->size);
    if (result < 0 && result != -EINPROGRESS)
        stop_watching(&query->watcher);
    wake_after(&query->watcher,
               query->watcher.socket ? FIRST_PATIENCE_US * (1 + query->tries / count) : 0);
}

static void ask_about(struct query *query, const char *name)
{
    memcpy(query->question.name, name, strlen(name) + 1);
    query->tries = 0;
    query->is_underway = true;
    query->is_over_tcp = resolver_settings.uses_tcp;
    send_query(query);
}

static void start_queries(struct lookup *lookup, const char *name)
{
    lookup->version_4 =
        (struct query){.watcher = lookup->version_4.watcher, .question.type = DNS_A};
    lookup->version_6 =
        (struct query){.watcher = lookup->version_6.watcher, .question.type = DNS_AAAA};
    ask_about(&lookup->version_4, name);
    ask_about(&lookup->version_6, name);
}

bool is_searched_for(const char *name)
{
    int64_t dots = 0;
    for (; *name; name++)
        dots += *name == '.';
    return dots < resolver_settings.dots;
}

/* The name as it is written comes first, and the kinds go on together. So a search domain can
 * neither take its place nor add the addresses of another host. */
static void search_or_conclude(struct watcher *clock, uint32_t events)
{
    (void)events;
    struct lookup *lookup = clock->owner;
    const char *name = lookup->name->text;
    clock->deadline = 0;
    while (!lookup->version_4.reply.count && !lookup->version_6.reply.count &&
           is_searched_for(name) && lookup->domains_tried < resolver_settings.search.count) {
        const char *whole = name_in_domain(name, lookup->domains_tried++);
        if (is_host_name(whole, strlen(whole))) {
            start_queries(lookup, whole);
            return;
        }
    }
    conclude_lookup(lookup);
}

static void end_query(struct query *query)
{
    struct lookup *lookup = query->watcher.owner;
    stop_watching(&query->watcher);
    query->is_underway = false;
    if (!lookup->version_4.is_underway && !lookup->version_6.is_underway)
        search_or_conclude(&lookup->clock, 0);
    else if (query == &lookup->version_4 &&
             (query->reply.count || query->reply.code == DNS_NO_SUCH_NAME))
        wake_after(&lookup->clock, VERSION_6_PATIENCE_US);
}

static void try_next_server(struct query *query)
{
    query->reply.count = 0;
    if (++query->tries < ROUNDS * resolver_settings.server_count)
        send_query(query);
    else
        end_query(query);
}

static void act_on_reply(struct query *query)
{
    const struct dns_reply *reply = &query->reply;
    bool has_alias =
        reply->code == DNS_NO_ERROR && is_host_name(reply->alias, strlen(reply->alias));
    if (reply->is_truncated && !query->is_over_tcp) {
        query->is_over_tcp = true;
        send_query(query);
    } else if (reply->is_truncated ||
               (reply->code != DNS_NO_ERROR && reply->code != DNS_NO_SUCH_NAME)) {
        try_next_server(query);
    } else if (!reply->count && has_alias && query->aliases++ < MOST_ALIASES) {
        ask_about(query, reply->alias);
    } else {
        end_query(query);
    }
}

static int64_t write_query(struct query *query)
{
    size_t length = write_dns_query(glance + 2, &query->question);
    size_t skipped = query->is_over_tcp ? 0 : 2;
    write_frame_length(glance, length);
    int64_t result = send_bytes(query->watcher.socket, glance + skipped, length + 2 - skipped);
    query->is_sent = result > 0;
    return result > 0 ? -EAGAIN : result;
}

/* Returns 0 once there is a reply, EAGAIN until then, or another error. */
static int64_t read_reply(struct query *query)
{
    int socket = query->watcher.socket;
    if (query->is_over_tcp) {
        int64_t length = glance_at_frame(socket);
        if (length < 0)
            return length;
        return read_dns_reply(glance + 2, (size_t)length, &query->question, &query->reply) ? 0
                                                                                           : -EIO;
    }
    int64_t length = SYS(recvfrom, socket, glance, GLANCE_SIZE, MSG_DONTWAIT, NULL, NULL);
    if (length < 0)
        return length;
    if (read_dns_reply(glance, (size_t)length, &query->question, &query->reply))
        return 0;
    query->reply.count = 0;
    watch_again(&query->watcher); /* the true reply may follow a forged one */
    return -EAGAIN;
}

static void continue_query(struct watcher *watcher, uint32_t events)
{
    struct query *query = (struct query *)watcher;
    if (events && !watcher->socket)
        return;
    int64_t result = !events ? -ETIMEDOUT : query->is_sent ? read_reply(query) : write_query(query);
    if (result == 0)
        act_on_reply(query);
    else if (result != -EAGAIN)
        try_next_server(query);
}

static struct lookup *new_lookup(void)
{
    struct lookup *lookup = free_lookups;
    if (lookup) {
        free_lookups = lookup->next_free;
        return lookup;
    }
    lookup = allocate(sizeof *lookup);
    enlist_watcher(&lookup->version_4.watcher, lookup, continue_query);
    enlist_watcher(&lookup->version_6.watcher, lookup, continue_query);
    enlist_watcher(&lookup->clock, lookup, search_or_conclude);
    return lookup;
}

bool resolve_name(struct known_name *name)
{
    if (name->is_static || os_monotonic_us() < name->expiry)
        return true;
    if (!name->lookup) {
        refresh_resolver_settings();
        name->lookup = new_lookup();
        name->lookup->name = name;
        name->lookup->domains_tried = 0;
        start_queries(name->lookup, name->text);
    }
    return false;
}
