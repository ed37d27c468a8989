/* The name server that the program talks to, whichever it asks for. It sends no query on. */
#include "runtime/linux/relay/relay.h"

enum { STUB_ANSWERS_AT_ONCE = 16 };

struct asker {
    struct watcher watcher;
    struct asker *next_free;
    enum { ASKS_BY_STAND_IN, ASKS_BY_DATAGRAM, ASKS_BY_STREAM } manner;
};

static struct {
    struct asker *free;
    uint32_t count;
} askers;

static struct utsname own_names;

void read_own_name(void)
{
    SYS(uname, &own_names);
    plain_name(own_names.nodename);
}

/* Programs look the machine's name up to reach themselves, and all that they have is a loopback. */
static bool is_own_host_name(const char *name)
{
    return strcmp(name, "localhost") == 0 || length_before(name, "localhost") ||
           (strcmp(name, own_names.nodename) == 0 && !rule_for_name(name, ANY_PORT));
}

/* Resolvers try a name in each search domain too, which is no further denial. */
static bool is_search_for_known_name(const char *name)
{
    for (size_t i = 0; i < resolver_settings.search.count; i++) {
        char start[LONGEST_HOST_NAME + 1] = "";
        memcpy(start, name, length_before(name, resolver_settings.search.items[i]));
        if (*start &&
            (rule_for_name(start, ANY_PORT) || is_own_host_name(start) || was_denied_lookup(start)))
            return true;
    }
    return false;
}

/* One lookup asks for both kinds of address, and counts once. */
static void deny_lookup(const struct dns_question *question)
{
    if (*question->name && !is_search_for_known_name(question->name) &&
        !(question->type == DNS_AAAA && was_denied_lookup(question->name)))
        deny_host(question->name, ANY_PORT);
}

static size_t answer_query(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *query, size_t length)
{
    struct dns_question question;
    struct ip_address address;
    struct dns_answer answer = {.code = DNS_NO_SUCH_NAME};
    if (!read_dns_query(query, length, &question))
        return 0;
    bool wants_version_4 = question.type == DNS_A;
    if (read_reverse_name(question.name, &address)) {
        const struct known_name *name = name_at(&address);
        if (name && question.type == DNS_PTR && rule_for_name(name->text, ANY_PORT))
            answer = (struct dns_answer){.name = name->text};
    } else if (is_own_host_name(question.name)) {
        address = loopback_address(wants_version_4);
        answer = (struct dns_answer){.address = &address};
    } else if (rule_for_name(question.name, ANY_PORT)) {
        const struct known_name *name = know_name(question.name);
        address = made_up_address(name ? name->number : 0, wants_version_4);
        answer = (struct dns_answer){name ? DNS_NO_ERROR : DNS_SERVER_FAILURE, &address, NULL};
        if (!name)
            report_too_many_names();
    } else {
        deny_lookup(&question);
    }
    if (answer.code != DNS_NO_ERROR || (!wants_version_4 && question.type != DNS_AAAA))
        answer.address = NULL;
    return write_dns_reply(reply, query, &answer);
}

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
    int64_t length = SYS(recvmsg, asker->watcher.socket, &message, MSG_DONTWAIT);
    if (length < 0 || (length == 0 && events & EPOLLRDHUP))
        return length < 0 ? length : -EPIPE;
    content = (struct iovec){(uintptr_t)reply, answer_query(reply, glance, (size_t)length)};
    if (content.iov_len)
        SYS(sendmsg, asker->watcher.socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    return 0;
}

/* A client that asks so much without reading that a reply does not fit is dropped. */
static int64_t answer_frame(int socket)
{
    uint8_t reply[2 + DNS_WRITTEN_SIZE];
    int64_t length = glance_at_frame(socket);
    if (length < 0)
        return length;
    size_t size = answer_query(reply + 2, glance + 2, (size_t)length);
    write_frame_length(reply, size);
    discard_bytes(socket, 2 + (size_t)length);
    return size && send_bytes(socket, reply, 2 + size) == (int64_t)(2 + size) ? 0 : -EPIPE;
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
    struct asker *asker = add_asker(socket);
    if (asker)
        asker->manner = ASKS_BY_STREAM;
}
