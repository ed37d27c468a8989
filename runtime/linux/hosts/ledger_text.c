/* The relay's ledger, as members of the receipt. */
#include "runtime/linux/hosts/hosts.h"
#include "runtime/record/json.h"

/* Each string that is sorted is the host of a tally, with which that starts. */
static int compare_tallies(const char *left, const char *right)
{
    int order = strcmp(left, right);
    return order ? order
                 : ((const struct tally *)(const void *)left)->port -
                       ((const struct tally *)(const void *)right)->port;
}

static void append_tally(struct text *text, const struct tally *tally, bool has_bytes)
{
    if (!tally->count)
        return;
    text_put(text, text->bytes[text->length - 1] == '[' ? "{" : ",{");
    json_text(text, "host", tally->host);
    json_integer(text, "port", tally->port == ANY_PORT ? -1 : tally->port);
    json_integer(text, "count", (int64_t)tally->count);
    if (has_bytes) {
        json_integer(text, "bytes_sent", (int64_t)tally->sent);
        json_integer(text, "bytes_received", (int64_t)tally->received);
    }
    text_put(text, "}");
}

/* The relay may still be writing, so each tally is copied before it is looked at. */
static void append_tallies(struct text *text, const struct tallies *tallies, bool has_bytes)
{
    struct strings hosts = {0};
    uint32_t count = __atomic_load_n(&tallies->count, __ATOMIC_ACQUIRE);
    for (uint32_t i = 0; i < count && i < MOST_TALLIES; i++) {
        struct tally *copy = memcpy(allocate(sizeof *copy), &tallies->items[i], sizeof *copy);
        copy->host[LONGEST_HOST_NAME] = '\0';
        strings_add(&hosts, copy->host);
    }
    const struct tally *rest = &tallies->rest;
    append_tally(text, &(struct tally){"*", ANY_PORT, rest->count, rest->sent, rest->received},
                 has_bytes);
    strings_sort(&hosts, compare_tallies);
    for (size_t i = 0; i < hosts.count; i++)
        append_tally(text, (const void *)hosts.items[i], has_bytes);
}

const char *describe_ledger(const struct ledger *ledger)
{
    struct text text = {0};
    text_put(&text, ",\"connections\":[");
    if (ledger)
        append_tallies(&text, &ledger->connections, true);
    text_put(&text, "],\"denied_hosts\":[");
    if (ledger)
        append_tallies(&text, &ledger->denials, false);
    text_put(&text, "]");
    return text.bytes;
}
