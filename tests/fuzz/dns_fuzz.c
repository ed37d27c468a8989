#include "runtime/linux/protocols/dns.h"
#include "tests/fuzz/fuzz.h"

static const struct ip_address given = {{[10] = 0xff, 0xff, 10, 0, 0, 7}};

/* The reply to any query reads back with the address that it was given, and the question of one
 * that is written again stays the same. */
static void check_query(const uint8_t *query, size_t size, const struct dns_question *question)
{
    uint8_t written[DNS_WRITTEN_SIZE];
    struct dns_reply reply;
    struct dns_question again;
    struct ip_address address;
    REQUIRE(strspn(question->name, "abcdefghijklmnopqrstuvwxyz0123456789-_.?") ==
            strlen(question->name));
    size_t length = write_dns_reply(written, query, size, &(struct dns_answer){.address = &given});
    REQUIRE(read_dns_reply(written, length, question, &reply));
    bool has_bad_version = written[11] && written[length - 6];
    REQUIRE(reply.count ==
            (!has_bad_version && (question->type == DNS_A || question->type == DNS_AAAA)));
    REQUIRE(reply.count == 0 || memcmp(reply.addresses, &given, sizeof given) == 0);
    REQUIRE(!read_reverse_name(question->name, &address) || strstr(question->name, ".arpa"));
    if (!is_host_name(question->name, strlen(question->name)))
        return;
    length = write_dns_reply(written, query, size, &(struct dns_answer){.name = question->name});
    REQUIRE(read_dns_reply(written, length, question, &reply) && reply.count == 0);
    REQUIRE(read_dns_query(written, write_dns_query(written, question), &again));
    REQUIRE(again.id == question->id && again.type == question->type &&
            strcmp(again.name, question->name) == 0);
}

/* No refusal is answered in its turn, so two servers cannot keep each other busy. */
static void check_refusal(const uint8_t *message, size_t size)
{
    uint8_t written[DNS_WRITTEN_SIZE], again[DNS_WRITTEN_SIZE];
    size_t length = write_dns_refusal(written, message, size);
    REQUIRE(length <= size && memcmp(written, message, length ? 2 : 0) == 0);
    REQUIRE(write_dns_refusal(again, written, length) == 0);
}

/* Each address was in the message. */
static void check_reply(struct str message, const struct dns_reply *reply, unsigned type)
{
    size_t offset = type == DNS_A ? VERSION_4_OFFSET : 0;
    REQUIRE(reply->count <= MOST_DNS_ADDRESSES && reply->seconds <= INT32_MAX);
    REQUIRE(!reply->is_truncated || (reply->count == 0 && !reply->alias[0]));
    REQUIRE(!reply->alias[0] ||
            (reply->count == 0 && is_host_name(reply->alias, strlen(reply->alias))));
    for (size_t i = 0; i < reply->count; i++)
        REQUIRE(memmem(message.ptr, message.len, reply->addresses[i].bytes + offset,
                       sizeof given - offset));
}

/* The room is just what the header asks for, so a sanitizer sees any excess. */
static void check_survey(struct str message)
{
    size_t room = message.len / SHORTEST_ADDRESS_RECORD;
    struct dns_survey survey = {.addresses = malloc(room * sizeof(struct ip_address))};
    survey_dns_message((const uint8_t *)message.ptr, message.len, &survey);
    REQUIRE(survey.count <= room);
    free(survey.addresses);
}

/* The input is tried as a query, and as the reply to its own question. */
static void try_input(struct arena *arena, struct str input)
{
    const uint8_t *message = (const uint8_t *)input.ptr;
    struct dns_question question;
    struct dns_reply reply;
    bool is_query = read_dns_query(message, input.len, &question);
    check_survey(input);
    if (is_query)
        check_query(message, input.len, &question);
    else
        check_refusal(message, input.len);
    if (input.len < 3)
        return;
    uint8_t *as_query = memcpy(arena_take(arena, input.len, 1), message, input.len);
    as_query[2] &= 0x7f;
    if (!read_dns_query(as_query, input.len, &question) ||
        !read_dns_reply(message, input.len, &question, &reply))
        return;
    REQUIRE(!is_query);
    check_reply(input, &reply, question.type);
    question.id++;
    REQUIRE(!read_dns_reply(message, input.len, &question, &reply));
}
