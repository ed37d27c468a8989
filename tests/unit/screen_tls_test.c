/* The screen on TLS, with the bytes split in every way. */
#include "tests/support/screen_play.h"
#include "tests/support/support.h"

#include <glob.h>

enum { CHANGE_CIPHER = 20, ALERT, HANDSHAKE, DATA };

struct bytes {
    uint8_t *at;
    size_t length;
};

#define BYTES(text) ((struct bytes){(uint8_t *)(text), sizeof(text) - 1})
#define JOIN(...) join_all((struct bytes[]){__VA_ARGS__, {0}})
#define NAME(text) JOIN(BYTES("\0"), sized(2, BYTES(text)))
#define HELLO_FOR(text) hello_with(server_name(NAME(text)))
#define GOOD record(HANDSHAKE, HELLO_FOR(LISTED_NAME))
#define EVIL record(HANDSHAKE, HELLO_FOR("evil.test"))
#define RANDOM "0123456789abcdef0123456789abcdef"
#define RETRY                                                          \
    "\xcf\x21\xad\x74\xe5\x9a\x61\x11\xbe\x1d\x8c\x02\x1e\x65\xb8\x91" \
    "\xc2\xa2\x11\x16\x7a\xbb\x8c\x5e\x07\x9e\x09\xe2\xc8\xa8\x33\x9c"
#define SERVER_HELLO(random) JOIN(BYTES("\2"), sized(3, BYTES("\3\3" random "\0\x13\1\0")))

static const struct screen web = {.is_on_web_port = true}, elsewhere = {0};

static struct bytes join_all(const struct bytes *parts)
{
    struct bytes all = {0};
    for (const struct bytes *part = parts; part->at; part++)
        all.length += part->length;
    uint8_t *end = all.at = test_memory(all.length + 1);
    for (const struct bytes *part = parts; part->at; part++)
        end = mempcpy(end, part->at, part->length);
    return all;
}

static struct bytes number(size_t size, size_t value)
{
    struct bytes bytes = {test_memory(size), size};
    for (; size-- > 0; value >>= 8)
        bytes.at[size] = (uint8_t)value;
    return bytes;
}

static struct bytes sized(size_t size, struct bytes body)
{
    return JOIN(number(size, body.length), body);
}

static struct bytes record(size_t type, struct bytes body)
{
    return JOIN(number(1, type), BYTES("\3\1"), sized(2, body));
}

static struct bytes in_records_of(size_t size, struct bytes message)
{
    struct bytes *records = test_memory((message.length / size + 2) * sizeof *records);
    for (size_t at = 0; at < message.length; at += size) {
        size_t left = message.length - at;
        records[at / size] =
            record(HANDSHAKE, (struct bytes){message.at + at, left < size ? left : size});
    }
    return join_all(records);
}

static struct bytes server_name(struct bytes names)
{
    return JOIN(number(2, 0), sized(2, sized(2, names)));
}

static struct bytes hello_ending_in(struct bytes end)
{
    return JOIN(BYTES("\1"), sized(3, JOIN(BYTES("\3\3" RANDOM "\1s\0\2\x13\1\1\0"), end)));
}

static struct bytes hello_with(struct bytes extensions)
{
    return hello_ending_in(sized(2, JOIN(BYTES("\x0a\x0a\0\1\0"), extensions)));
}

static struct bytes client(struct bytes turn)
{
    return sized(2, turn);
}

static struct bytes server(struct bytes turn)
{
    return JOIN(number(2, SERVER_TURN | turn.length), turn);
}

static struct play played(struct screen settings, struct bytes transcript, size_t first,
                          size_t piece)
{
    struct play play = {.screen = settings, .first_piece = first, .piece = piece};
    play_transcript(&play, transcript.at, transcript.length);
    return play;
}

/* The outcome is the name that is denied, or part of the refusal, or null if all must pass. */
static struct play check_turns(struct screen settings, struct bytes transcript, const char *outcome)
{
    struct play whole = played(settings, transcript, 0, 0);
    for (size_t split = 0; split < whole.arrived; split++) {
        struct play play = played(settings, transcript, split, split == 0);
        assert_true(plays_agree(&whole, &play));
    }
    const char *refusal = whole.screen.refusal ? whole.screen.refusal : "";
    if (!outcome) {
        assert_string_equal(refusal, "");
        assert_int_equal(whole.passed, whole.arrived);
    } else if (strcmp(whole.denied, outcome) != 0) {
        assert_contains(refusal, outcome);
    }
    assert_int_equal(*refusal != '\0', outcome != NULL);
    return whole;
}

static void check(struct screen settings, struct bytes stream, const char *outcome)
{
    assert_int_equal(check_turns(settings, client(stream), outcome).passed,
                     outcome ? 0 : stream.length);
}

static void check_hello(struct bytes hello, const char *outcome)
{
    static const size_t sizes[] = {1, 3, 50, 1000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        check(web, in_records_of(sizes[i], hello), outcome);
}

static void judges_the_name_over_any_records(void)
{
    check_hello(HELLO_FOR(LISTED_NAME), NULL);
    check_hello(HELLO_FOR("Example.TEST."), NULL);
    check_hello(HELLO_FOR("evil.test"), "evil.test");
    check_hello(HELLO_FOR("example.test\0.evil"), "example.test?.evil");
    check_hello(HELLO_FOR("example.test:443"), "example.test:443");
    check_hello(HELLO_FOR(""), "empty");
}

static void holds_all_of_a_hello(void)
{
    struct bytes stream = in_records_of(9, HELLO_FOR(LISTED_NAME));
    struct play play = {0};
    for (size_t end = 6; end <= stream.length; end++) {
        play_client(&play, stream.at, end);
        assert_int_equal(play.passed, end < stream.length ? 0 : end);
    }
    /* A record's header could start another protocol, and says nothing of the server. */
    struct play singly = {.piece = 1};
    play_client(&singly, stream.at, stream.length - 1);
    assert_int_equal(singly.passed, 5);
}

static void refuses_malformed_hellos(void)
{
    struct bytes name = NAME(LISTED_NAME), extension = server_name(name);
    check_hello(hello_with(JOIN(extension, extension)), "more than one");
    check_hello(hello_with(server_name(JOIN(name, NAME("evil.test")))), "evil.test");
    check_hello(hello_with(server_name(BYTES(""))), "malformed");
    check_hello(hello_with(server_name(BYTES("\1\0\14example.test"))), "malformed");
    check_hello(hello_with(JOIN(server_name(BYTES("\0\0\14example.")), BYTES("test"))),
                "malformed");
    check_hello(hello_with(JOIN(extension, BYTES("\0\1\0\2x"))), "malformed");
    check_hello(hello_ending_in(JOIN(sized(2, extension), extension)), "malformed");
    check_hello(BYTES("\1\0\0\0"), "malformed");
    check_hello(JOIN(BYTES("\0\0\0\0"), HELLO_FOR(LISTED_NAME)), "in place of");
}

static void needs_a_name_only_on_the_web(void)
{
    const struct bytes streams[] = {record(HANDSHAKE, hello_with(BYTES(""))),
                                    record(HANDSHAKE, hello_ending_in(BYTES(""))),
                                    BYTES("\x80\x1c\1\3\1\0\3\0\0\0\x10"), BYTES("\x81\n\1\3\1")};
    for (size_t i = 0; i < sizeof streams / sizeof *streams; i++) {
        check(web, streams[i], "names no server");
        check(elsewhere, streams[i], NULL);
    }
}

static void finds_a_hello_among_odd_records(void)
{
    struct bytes good = HELLO_FOR(LISTED_NAME), evil = HELLO_FOR("evil.test");
    struct bytes empty = record(HANDSHAKE, BYTES("")), alert = record(ALERT, BYTES("\1\x5a"));
    struct bytes start = record(HANDSHAKE, (struct bytes){good.at, 20});
    struct bytes rest = record(HANDSHAKE, (struct bytes){good.at + 20, good.length - 20});
    check(web, JOIN(alert, empty, start, empty, rest), NULL);
    check(web, JOIN(start, alert, rest), "malformed");
    check(web, JOIN(alert, empty, record(DATA, BYTES("x")), EVIL), "evil.test");
    check(web, JOIN(BYTES("\x16\0\0"), sized(2, evil)), "evil.test");
    check(web, record(HANDSHAKE, JOIN(good, evil)), "evil.test");
    check(web, JOIN(GOOD, BYTES("GET /")), "record is malformed");
}

static void judges_a_second_hello(void)
{
    struct bytes between = JOIN(record(CHANGE_CIPHER, BYTES("\1")), record(DATA, BYTES("early")));
    struct bytes retry = JOIN(client(GOOD), server(in_records_of(7, SERVER_HELLO(RETRY))));
    struct bytes agreement =
        server(JOIN(record(CHANGE_CIPHER, BYTES("\1")), in_records_of(7, SERVER_HELLO(RANDOM))));
    check(web, JOIN(GOOD, between, EVIL), "evil.test");
    check_turns(web, JOIN(retry, client(JOIN(between, EVIL))), "evil.test");
    check_turns(web, JOIN(client(GOOD), agreement, client(EVIL)), "evil.test");
    struct play play = check_turns(
        web, JOIN(retry, client(JOIN(between, GOOD)), agreement, client(between)), NULL);
    assert_true(play.screen.is_open);
    assert_false(play.screen.watches_server);
}

static void judges_tls_that_starts_later(void)
{
    const struct bytes preambles[] = {BYTES("\0\0\0\x08\x04\xd2\x16\x2f"),
                                      BYTES("\0\0\0\x08\x04\xd2\x16\x30\0\0\0\x08\x04\xd2\x16\x2f"),
                                      BYTES("\x20\0\0\1" RANDOM),
                                      BYTES("EHLO here\r\nSTARTTLS\r\n"),
                                      BYTES("a1 starttls\r\n"),
                                      BYTES("AUTH TLS\r\n"),
                                      BYTES("PROXY UNKNOWN\r\n"),
                                      BYTES("CONNECT example.test:443 HTTP/1.0\r\n\r\n")};
    for (size_t i = 0; i < sizeof preambles / sizeof *preambles; i++) {
        check_turns(elsewhere, client(preambles[i]), NULL);
        check(elsewhere, JOIN(preambles[i], GOOD), NULL);
        check(elsewhere, JOIN(preambles[i], EVIL), "evil.test");
    }
}

static void bounds_what_it_holds(void)
{
    for (size_t length = MOST_HELD_BYTES - 1; length <= MOST_HELD_BYTES + 1; length++) {
        struct bytes name = server_name(NAME(LISTED_NAME));
        size_t padding = length - record(HANDSHAKE, hello_with(name)).length - 4;
        struct bytes stream =
            record(HANDSHAKE, hello_with(JOIN(number(2, 21), sized(2, number(padding, 0)), name)));
        for (size_t piece = 0; piece <= 1000; piece += 1000) {
            struct play play = {.piece = piece};
            play_client(&play, stream.at, stream.length);
            assert_false(play.is_faulty);
            assert_int_equal(play.passed, length > MOST_HELD_BYTES ? 0 : length);
        }
    }
}

/* Each file is the start of a real conversation, with the server's turns cut short. */
static void passes_real_clients_and_judges_their_last_hello(void)
{
    glob_t found;
    assert_int_equal(glob(in_source("tests/fuzz/seeds/tls/real-*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t length;
        char *bytes = get_bytes(found.gl_pathv[i], &length), *name = NULL;
        struct bytes transcript = {(uint8_t *)bytes, length};
        struct play play = check_turns(web, transcript, NULL);
        assert_true(play.screen.is_open);
        assert_int_equal(play.admitted_count, strstr(found.gl_pathv[i], "retry") ? 2 : 1);
        for (size_t count = 0; count < play.admitted_count; count++) {
            char *from = name ? name + 1 : bytes;
            name = memmem(from, length - (size_t)(from - bytes), "\0\14" LISTED_NAME, 14);
        }
        if (!name)
            fail_test("%s lacks the name", found.gl_pathv[i]);
        name[2] = 'x';
        assert_string_equal(played(web, transcript, 0, 1).denied, "xxample.test");
    }
    globfree(&found);
}

TESTS(TEST(judges_the_name_over_any_records), TEST(holds_all_of_a_hello),
      TEST(refuses_malformed_hellos), TEST(needs_a_name_only_on_the_web),
      TEST(finds_a_hello_among_odd_records), TEST(judges_a_second_hello),
      TEST(judges_tls_that_starts_later), TEST(bounds_what_it_holds),
      TEST(passes_real_clients_and_judges_their_last_hello))
