#include "runtime/linux/protocols/dns.h"
#include "tests/support/support.h"

#include <string.h>

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1
#define QUESTION "\3wWw\7example\3org\0\0\1\0\1"
#define QUERY(flags, count) "\x12\x34" flags "\0" count "\0\0\0\0\0\0"
#define REPLY(answers) "\x12\x34\x81\x80\0\1\0" answers "\0\0\0\0" QUESTION
#define ASKED "\xc0\x0c"
#define CDN "\3cdn\xc0\x10"
#define A(owner, seconds, last) owner "\0\1\0\1\0\0\0" seconds "\0\4\12\0\0" last
#define CNAME(owner, seconds, data) owner "\0\5\0\1\0\0\0" seconds "\0" data

static const struct dns_question asked = {0x1234, DNS_A, "www.example.org"};

static void assert_address(const struct ip_address *address, const char *expected)
{
    char text[ADDRESS_TEXT_SIZE];
    assert_string_equal(write_ip_address(address, text), expected);
}

static void reads_a_query_and_no_part_of_one(void)
{
    static const char query[] = QUERY("\1\0", "\1") QUESTION;
    struct dns_question question;
    assert_true(read_dns_query(BYTES(query), &question));
    assert_int_equal(question.id, 0x1234);
    assert_int_equal(question.type, DNS_A);
    assert_string_equal(question.name, "www.example.org");
    for (size_t length = 0; length < sizeof query - 1; length++)
        assert_false(read_dns_query((const uint8_t *)query, length, &question));
    assert_true(read_dns_query(BYTES(QUERY("\1\0", "\1") "\5x.\0\33y\1z\0\0\1\0\1"), &question));
    assert_string_equal(question.name, "x???y.z");
}

static void takes_only_plain_queries(void)
{
    struct dns_question question;
    assert_false(read_dns_query(BYTES(QUERY("\x81\0", "\1") QUESTION), &question));
    assert_false(read_dns_query(BYTES(QUERY("\x28\0", "\1") QUESTION), &question));
    assert_false(read_dns_query(BYTES(QUERY("\1\0", "\2") QUESTION QUESTION), &question));
    assert_false(read_dns_query(BYTES(QUERY("\1\0", "\1") "\1x\0\0\1\0\3"), &question));
    assert_false(read_dns_query(BYTES(QUERY("\1\0", "\1") "\xc0\4\0\1\0\1"), &question));
}

static void assert_written(const uint8_t *reply, size_t length, const uint8_t *expected,
                           size_t size)
{
    assert_int_equal(length, size);
    assert_memory_equal(reply, expected, size);
}

#define ASSERT_REPLY(query, answer, expected) \
    assert_written(reply, write_dns_reply(reply, BYTES(query), &(answer)), BYTES(expected))
#define ASSERT_REFUSAL(query, expected) \
    assert_written(reply, write_dns_refusal(reply, BYTES(query)), BYTES(expected))

static void answers_with_the_question_as_it_was_written(void)
{
    struct ip_address address = version_4_address((uint8_t[]){10, 0, 0, 7});
    struct dns_answer found = {.address = &address}, missing = {.code = DNS_NO_SUCH_NAME};
    uint8_t reply[DNS_WRITTEN_SIZE];
    ASSERT_REPLY(QUERY("\1\x20", "\1") QUESTION, found,
                 "\x12\x34\x85\x80\0\1\0\1\0\0\0\0" QUESTION A(ASKED, "\74", "\7"));
    ASSERT_REPLY(QUERY("\1\0", "\1") QUESTION, missing, QUERY("\x85\x83", "\1") QUESTION);
}

static void answers_edns_in_its_first_version(void)
{
#define EXTENDED(flags, answers) "\x12\x34" flags "\0\1\0" answers "\0\0\0\1" QUESTION
#define OPTIONS(fields) "\0\0\x29\2\x40" fields "\0\0"
    struct ip_address address = version_4_address((uint8_t[]){10, 0, 0, 7});
    struct dns_answer found = {.address = &address};
    uint8_t reply[DNS_WRITTEN_SIZE];
    ASSERT_REPLY(EXTENDED("\1\0", "\0") OPTIONS("\0\0\xff\xff"), found,
                 EXTENDED("\x85\x80", "\1") A(ASKED, "\74", "\7") OPTIONS("\0\0\x80\0"));
    ASSERT_REPLY(EXTENDED("\1\0", "\0") OPTIONS("\0\1\0\0"), found,
                 EXTENDED("\x85\x80", "\0") OPTIONS("\1\0\0\0"));
}

static void answers_other_queries_with_an_error(void)
{
    uint8_t reply[DNS_WRITTEN_SIZE];
    ASSERT_REFUSAL(QUERY("\x28\0", "\1") QUESTION, QUERY("\xa8\4", "\0"));
    ASSERT_REFUSAL(QUERY("\1\0", "\1") "\1x\0\0\1\0\3", QUERY("\x81\4", "\0"));
    ASSERT_REFUSAL(QUERY("\1\0", "\2") QUESTION QUESTION, QUERY("\x81\1", "\0"));
    ASSERT_REFUSAL(QUERY("\1\0", "\1") "\1x\0\0\1", QUERY("\x81\1", "\0"));
    assert_int_equal(write_dns_refusal(reply, BYTES(QUERY("\x81\0", "\1") QUESTION)), 0);
    assert_int_equal(write_dns_refusal(reply, BYTES("\x12\x34\1\0")), 0);
}

static void the_longest_names_fit(void)
{
    struct dns_question question = {.type = DNS_PTR}, again;
    for (size_t i = 0; i < LONGEST_HOST_NAME; i++)
        question.name[i] = i % 64 == 63 ? '.' : 'x';
    uint8_t query[DNS_WRITTEN_SIZE], reply[DNS_WRITTEN_SIZE];
    size_t length = write_dns_query(query, &question);
    assert_true(read_dns_query(query, length, &again));
    assert_string_equal(again.name, question.name);
    size_t written =
        write_dns_reply(reply, query, length, &(struct dns_answer){.name = question.name});
    assert_int_equal(written, length + 12 + 255);
    assert_memory_equal(reply + written - 255, query + 12, 255);
    query[12 + 3 * 64]++;
    memcpy(query + length - 5, ((uint8_t[]){'x', 0, 0, 1, 0, 1}), 6);
    assert_false(read_dns_query(query, length + 1, &again));
}

static void follows_aliases_in_any_order(void)
{
    static const char message[] = REPLY("\4") A(CDN, "\50", "\1") A("\1x\0", "\1", "\2")
        CNAME(ASKED, "\36", "\6" CDN) A(CDN, "\50", "\3");
    struct dns_reply reply;
    assert_true(read_dns_reply(BYTES(message), &asked, &reply));
    assert_int_equal(reply.count, 2);
    assert_address(&reply.addresses[0], "10.0.0.1");
    assert_address(&reply.addresses[1], "10.0.0.3");
    assert_int_equal(reply.seconds, 30);
    assert_string_equal(reply.alias, "");
    for (size_t length = 0; length < sizeof message - 1; length++)
        assert_false(read_dns_reply((const uint8_t *)message, length, &asked, &reply));
}

static void reports_what_comes_in_place_of_addresses(void)
{
    struct dns_reply reply;
    assert_true(read_dns_reply(BYTES(REPLY("\1") CNAME(ASKED, "\1", "\6" CDN)), &asked, &reply));
    assert_int_equal(reply.count, 0);
    assert_string_equal(reply.alias, "cdn.example.org");
    assert_true(read_dns_reply(BYTES(QUERY("\x81\x83", "\1") QUESTION), &asked, &reply));
    assert_int_equal(reply.code, DNS_NO_SUCH_NAME);
    assert_string_equal(reply.alias, "");
    assert_true(read_dns_reply(BYTES("\x12\x34\x83\x80\0\1\0\7\0\0\0\0" QUESTION), &asked, &reply));
    assert_true(reply.is_truncated);
    assert_true(read_dns_reply(BYTES(REPLY("\0")), &asked, &reply));
    assert_int_equal(reply.code, DNS_NO_ERROR);
    assert_true(read_dns_reply(BYTES(QUERY("\x81\0", "\1") QUESTION), &asked, &reply));
    assert_int_equal(reply.code, DNS_SERVER_FAILURE);
}

static void keeps_the_first_of_many_addresses(void)
{
#define THREE A(ASKED, "\1", "\1") A(ASKED, "\1", "\2") A(ASKED, "\1", "\3")
    struct dns_reply reply;
    assert_true(read_dns_reply(BYTES(REPLY("\11") THREE THREE THREE), &asked, &reply));
    assert_int_equal(reply.count, MOST_DNS_ADDRESSES);
    assert_address(&reply.addresses[MOST_DNS_ADDRESSES - 1], "10.0.0.2");
}

static void a_survey_has_the_question_and_every_address(void)
{
    static const char message[] = REPLY("\12") CNAME(ASKED, "\1", "\6" CDN) THREE THREE THREE;
    struct ip_address addresses[sizeof message / SHORTEST_ADDRESS_RECORD];
    struct dns_survey survey = {.addresses = addresses};
    assert_true(survey_dns_message(BYTES(message), &survey));
    assert_string_equal(survey.question.name, "www.example.org");
    assert_int_equal(survey.count, 9);
    assert_address(&addresses[8], "10.0.0.3");
    assert_true(survey_dns_message((const uint8_t *)message, sizeof message - 2, &survey));
    assert_int_equal(survey.count, 8);
    assert_true(survey_dns_message(BYTES(QUERY("\1\0", "\1") QUESTION), &survey));
    assert_false(survey.has_records);
    assert_false(survey_dns_message(BYTES(QUERY("\1\0", "\1")), &survey));
}

static void refuses_loops_and_replies_to_other_questions(void)
{
    static const struct dns_question others[] = {{0x1235, DNS_A, "www.example.org"},
                                                 {0x1234, DNS_AAAA, "www.example.org"},
                                                 {0x1234, DNS_A, "example.org"}};
    static const char circle[] =
        REPLY("\2") CNAME(ASKED, "\1", "\6" CDN) CNAME(CDN, "\1", "\2" ASKED);
    struct dns_reply reply;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_false(read_dns_reply(BYTES(REPLY("\0")), &others[i], &reply));
    assert_false(read_dns_reply(BYTES(QUERY("\1\0", "\1") QUESTION), &asked, &reply));
    assert_false(read_dns_reply(BYTES(circle), &asked, &reply));
    assert_false(read_dns_reply(BYTES(REPLY("\1") A("\xc0\x21", "\1", "\1")), &asked, &reply));
    assert_false(read_dns_reply(BYTES(REPLY("\1") ASKED "\0\1\0\1\0\0\0\1\0\1x"), &asked, &reply));
}

static void reads_reverse_names(void)
{
#define ZEROS "0.0.0.0.0.0.0.0.0.0.0.0.0.0."
    struct ip_address address;
    assert_true(read_reverse_name("4.3.2.1.in-addr.arpa", &address));
    assert_address(&address, "1.2.3.4");
    assert_true(read_reverse_name("b.1." ZEROS ZEROS "d.f.ip6.arpa", &address));
    assert_address(&address, "fd00::1b");
    assert_false(read_reverse_name("g.1." ZEROS ZEROS "d.f.ip6.arpa", &address));
    assert_false(read_reverse_name(ZEROS "ip6.arpa", &address));
    assert_false(read_reverse_name("3.2.1.in-addr.arpa", &address));
    assert_false(read_reverse_name("arpa", &address));
}

TESTS(TEST(reads_a_query_and_no_part_of_one), TEST(takes_only_plain_queries),
      TEST(answers_with_the_question_as_it_was_written), TEST(answers_edns_in_its_first_version),
      TEST(answers_other_queries_with_an_error), TEST(the_longest_names_fit),
      TEST(follows_aliases_in_any_order), TEST(reports_what_comes_in_place_of_addresses),
      TEST(keeps_the_first_of_many_addresses), TEST(refuses_loops_and_replies_to_other_questions),
      TEST(reads_reverse_names), TEST(a_survey_has_the_question_and_every_address))
