/* Counting in the ledger, and the lines that the relay prints. */
#include "runtime/linux/relay/relay.h"

static struct tally *find_tally(struct tallies *tallies, const char *host, uint16_t port)
{
    for (struct tally *tally = tallies->items; tally < tallies->items + tallies->count; tally++)
        if (tally->port == port && strcmp(tally->host, host) == 0)
            return tally;
    return NULL;
}

struct tally *tally_of(struct tallies *tallies, const char *host, uint16_t port)
{
    struct tally *tally = find_tally(tallies, host, port);
    if (tally || tallies->count == MOST_TALLIES)
        return tally ? tally : &tallies->rest;
    size_t length = strlen(host);
    tally = &tallies->items[tallies->count];
    memcpy(tally->host, host, length < LONGEST_HOST_NAME ? length : LONGEST_HOST_NAME);
    tally->port = port;
    __atomic_store_n(&tallies->count, tallies->count + 1, __ATOMIC_RELEASE);
    return tally;
}

bool was_denied_lookup(const char *name)
{
    return find_tally(&relay.ledger->denials, name, ANY_PORT);
}

const char *host_and_port(const char *host, uint16_t port)
{
    static struct text text;
    text.length = 0;
    text_put(&text, strchr(host, ':') ? "[" : "");
    text_put(&text, host);
    text_put(&text, strchr(host, ':') ? "]" : "");
    if (port != ANY_PORT) {
        text_put(&text, ":");
        text_number(&text, port, 1);
    }
    return text.bytes;
}

/* A stream that is full goes without the line, since waiting would stall every connection. */
static void tell_caller(const char *const *format)
{
    const char *line = formatted("postern: %s\n", filled(QUOTE_TERMINAL, format));
    if (is_ready_within(2, POLLOUT, 0))
        SYS(write, 2, line, strlen(line));
}

struct tally *count_denial(const char *host, uint16_t port)
{
    struct tally *tally = tally_of(&relay.ledger->denials, host, port);
    if (tally->count++ > 0)
        return NULL;
    if (tally != &relay.ledger->denials.rest)
        return tally;
    tell_caller(FORMAT("denied more hosts than can be named; the receipt counts the rest"));
    return NULL;
}

void report_denial(const struct tally *denial, const char *detail, const char *cure)
{
    struct ip_address address;
    const char *denied = formatted("%s", host_and_port(denial->host, denial->port));
    if (!is_host_name(cure, strlen(cure)) && !read_ip_address(cure, strlen(cure), &address)) {
        tell_caller(FORMAT("denied %s%s; it is no name that a policy can list", denied, detail));
        return;
    }
    bool is_default = denial->port == DEFAULT_HOST_PORT && is_host_name(cure, strlen(cure));
    tell_caller(FORMAT("denied %s%s; to admit it, add to [net]: host = %s", denied, detail,
                       host_and_port(cure, is_default ? ANY_PORT : denial->port)));
}

void deny_host(const char *host, uint16_t port)
{
    const struct tally *denial = count_denial(host, port);
    if (denial)
        report_denial(denial, "", denial->host);
}

void report_failure(const struct destination *destination, const char *cause)
{
    static struct tallies failures;
    const char *host = host_of(destination);
    if (tally_of(&failures, host, destination->port)->count++ == 0)
        tell_caller(
            FORMAT("ended a connection to %s: %s", host_and_port(host, destination->port), cause));
}

void report_too_many_names(void)
{
    static bool is_reported;
    if (!is_reported)
        tell_caller(FORMAT("the run has looked up %s names, and no further one resolves",
                           decimal(MOST_NAMES - 1)));
    is_reported = true;
}
