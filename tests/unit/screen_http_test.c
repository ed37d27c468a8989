/* The screen on HTTP and on other protocols, with the bytes split in every way. */
#include "runtime/linux/protocols/response.h"
#include "tests/support/screen_play.h"
#include "tests/support/support.h"

#include <glob.h>

struct sample {
    const char *bytes;
    size_t length;
    const char *outcome; /* the name that is denied, or part of the refusal */
};

// clang-format off
#define SAMPLE(text, outcome) {text, sizeof(text) - 1, outcome}
#define PASSES(text) SAMPLE(text, NULL)
// clang-format on
#define CHECK_ALL(settings, samples) \
    check_all(settings, samples, sizeof(samples) / sizeof *(samples))

#define LINE "POST / HTTP/1.1\r\n"
#define HEAD LINE "Host: example.test\r\n"
#define GOOD HEAD "\r\n"
#define EVIL_HOST "Host: evil.test\r\n\r\n"
#define EVIL LINE EVIL_HOST
#define CHUNKED HEAD "Transfer-Encoding: chunked\r\n\r\n"
#define UPGRADE HEAD "Upgrade: websocket\r\n\r\n"
#define PREFACE "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
#define FRAME(length, type, flags) "\0\0" length type flags "\0\0\0\1"
#define FIELDS(length) FRAME(length, "\1", "\4")

static const struct screen direct = {0}, proxied = {.serves_proxy = true};

static struct play played(struct screen settings, struct sample sample, size_t first, size_t piece)
{
    struct play play = {.screen = settings, .first_piece = first, .piece = piece};
    play_client(&play, sample.bytes, sample.length);
    return play;
}

static bool ends_as_expected(const struct play *play, struct sample sample)
{
    if (!sample.outcome)
        return !play->screen.refusal && play->passed == sample.length;
    return play->screen.refusal && play->passed < sample.length &&
           (strcmp(play->denied, sample.outcome) == 0 ||
            strstr(play->screen.refusal, sample.outcome));
}

static struct play check(struct screen settings, struct sample sample)
{
    struct play whole = played(settings, sample, 0, 0);
    for (size_t split = 0; split < sample.length; split++) {
        struct play play = played(settings, sample, split, split == 0);
        if (!plays_agree(&whole, &play) || !ends_as_expected(&play, sample))
            fail_test("split at %zu, %zu passed, denied '%s' (%s): %s", split, play.passed,
                      play.denied, play.screen.refusal ? play.screen.refusal : "not refused",
                      sample.bytes);
    }
    assert_int_equal(whole.passed, sample.outcome ? 0 : sample.length);
    return whole;
}

static void check_all(struct screen settings, const struct sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check(settings, samples[i]);
}

static void passes_requests_for_the_listed_name(void)
{
    static const struct sample samples[] = {
        PASSES(GOOD GOOD "\r\n" GOOD),
        PASSES(LINE "hOST:\t Example.TEST.:8080 \r\n\r\n"),
        PASSES(LINE "Host:[FD00::1]:80\r\nX:\r\nY: \xc3\xa9\t\r\n\r\n"),
        PASSES("GET / HTTP/1.0\r\n\r\n"),
        PASSES("GET /\r\n"),
        PASSES("get /?q=\xc3\xa0 http/1.1\nhost: example.test\n\n"),
        PASSES("OPTIONS * HTTP/1.1\r\nHost: example.test\r\n\r\n"),
        PASSES("GET http://example.test:80?x HTTP/1.0\r\n\r\n"),
        PASSES("CONNECT example.test:22 HTTP/1.0\r\n\r\nSSH-2.0-x\r\n\0\0"),
        PASSES("CONNECT /_goRPC_ HTTP/1.0\n\n\x2f\xff\x81\3\1\1"),
        PASSES(HEAD "Expect: 100-continue\r\nContent-Length: 5\r\n\r\n"),
        PASSES(HEAD "Content-Length: 36\r\n\r\n" EVIL GOOD),
        PASSES(CHUNKED "24;a=b\r\n" EVIL "\r\n00A \r\n0123456789\r\n0\r\nSum: 1\r\n\r\n" GOOD),
        PASSES(UPGRADE "\x81\x85\1\3\n\0hello"),
        PASSES("OPTIONS rtsp://example.test/ RTSP/1.0\r\nCSeq: 1\r\n\r\n$\0\0\1x")};
    CHECK_ALL(direct, samples);
}

static void refuses_another_name_wherever_it_stands(void)
{
    static const char *const before_host[] = {LINE,
                                              GOOD LINE,
                                              UPGRADE LINE,
                                              HEAD,
                                              "\r\n\n \t" LINE,
                                              "get\t/\thttp/1.0\n",
                                              "M-SEARCH  *  HTTP/1.1 \r\n",
                                              "GET /\r\n",
                                              "\x85GET /\r\n",
                                              "GET x\r\nA: b\r\n",
                                              "OPTIONS */\r\n",
                                              "GET / RTSP/1.0\r\n",
                                              "GET /\r\n\r\n" LINE,
                                              "GET http://example.test/ HTTP/1.1\r\n",
                                              "PROXY UNKNOWN\r\n" LINE,
                                              HEAD "Content-Length: 1\r\n\r\nx" LINE,
                                              CHUNKED "0\r\n",
                                              CHUNKED "1\r\nx\r\n0\r\n\r\n" LINE,
                                              "CONNECT example.test:80 HTTP/1.0\r\n\r\n" LINE};
    static const struct sample samples[] = {
        SAMPLE("GET http://evil.test/ HTTP/1.1\r\nHost: example.test\r\n\r\n", "evil.test"),
        SAMPLE("GET HTTPS://evil.test\r\n", "evil.test"),
        SAMPLE("connect evil.test:443 HTTP/1.0\r\n\r\n", "evil.test"),
        SAMPLE("GET http://example.test:1@evil/ HTTP/1.0\r\n\r\n", "example.test:1?evil"),
        SAMPLE(LINE "Host: example.test, \33evil\r\n\r\n", "example.test???evil"),
        SAMPLE(LINE "Host: example.test..\r\n\r\n", "example.test."),
        SAMPLE(LINE "Host: [example.test]\r\n\r\n", "?example.test?"),
        SAMPLE("\r\n\r\n\0\r\nQUIT\n\x20\0\0\2xx" EVIL, "evil.test")};
    for (size_t i = 0; i < sizeof before_host / sizeof *before_host; i++) {
        const char *text = textf("%s" EVIL_HOST, before_host[i]);
        check(direct, (struct sample){text, strlen(text), "evil.test"});
    }
    CHECK_ALL(direct, samples);
}

static void holds_a_name_until_it_is_whole(void)
{
    assert_int_equal(played(direct, (struct sample)PASSES(LINE "Host: evil"), 0, 1).passed,
                     strlen(LINE "Host"));
    assert_int_equal(played(direct, (struct sample)PASSES("GET http://evil"), 0, 1).passed,
                     strlen("GET http://"));
}

static void refuses_what_servers_read_in_different_ways(void)
{
    static const struct sample samples[] = {
        SAMPLE(LINE "\r\n", "no Host"),
        SAMPLE(LINE "Host:\r\n\r\n", "empty name"),
        SAMPLE(LINE "Host: fd00::1:80\r\n\r\n", "malformed host"),
        SAMPLE(HEAD "Host: example.test\r\n\r\n", "more than one"),
        SAMPLE(HEAD " .evil.test\r\n\r\n", "folded"),
        SAMPLE(HEAD "Host : evil.test\r\n\r\n", "malformed"),
        SAMPLE(HEAD "Nothing\r\n\r\n", "malformed"),
        SAMPLE(HEAD "X: 1\r" EVIL_HOST, "bare CR"),
        SAMPLE(HEAD "X: \0\r\n\r\n", "NUL"),
        SAMPLE(HEAD "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "differ"),
        SAMPLE(HEAD "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "differ"),
        SAMPLE(HEAD "Content-Length: +1\r\n\r\n", "differ"),
        SAMPLE(HEAD "Content-Length: 18446744073709551617\r\n\r\n", "differ"),
        SAMPLE(HEAD "Content_Length: 1\r\n\r\n", "differ"),
        SAMPLE(HEAD "X: 1\nContent-Length: 36\r\n\r\n" EVIL, "differ"),
        SAMPLE(HEAD "Transfer-Encoding: chunked, identity\r\n\r\n", "differ"),
        SAMPLE("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "differ"),
        SAMPLE("CONNECT example.test:1 HTTP/1.0\r\nContent-Length: 1\r\n\r\n", "differ"),
        SAMPLE(CHUNKED "0\r\nContent-Length: 1\r\n\r\n", "differ"),
        SAMPLE(CHUNKED "1;\nx\r\n", "chunk"),
        SAMPLE(CHUNKED "0x1\r\n", "chunk"),
        SAMPLE(CHUNKED "\r\n", "chunk"),
        SAMPLE(CHUNKED "1\r\nxy\r\n", "chunk"),
        SAMPLE(CHUNKED "10000000000000001\r\n", "chunk"),
        SAMPLE(GOOD "junk\r\n" EVIL, "something else"),
        SAMPLE(GOOD "\x16\3\1", "something else"),
        SAMPLE("\0GET / HTTP/1.1\r\n" EVIL_HOST, "request line"),
        SAMPLE("get /a b HTTP/1.1\r\n" EVIL_HOST, "request line"),
        SAMPLE("get / HTTP/01.1\r\n" EVIL_HOST, "request line"),
        SAMPLE("get / HTTP/1.1\r" EVIL_HOST, "request line"),
        SAMPLE("GET\xa0/\xa0HTTP/1.1\r\n" EVIL_HOST, "request line"),
        SAMPLE("GET *@evil.test/ HTTP/1.0\r\n\r\n", "request line"),
        SAMPLE("GET @evil.test/ HTTP/1.0\r\n\r\n", "target")};
    CHECK_ALL(direct, samples);
}

static void other_protocols_are_never_held(void)
{
    static const struct sample samples[] = {
        PASSES("hello"),
        PASSES("see http://evil.test"),
        PASSES("SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n\0\0\5\xdc\6\x14"),
        PASSES("002dgit-upload-pack /a.git\0host=example.test\0000009done\n"),
        PASSES("*2\r\n$4\r\nECHO\r\n$36\r\n" EVIL "\r\n"),
        PASSES("GET key\r\nget /key\r\n"),
        PASSES("KEYS *\nPING\n"),
        PASSES("GET a\n\1\0"),
        PASSES("CONNECT {\"verbose\":false}\r\nPING\r\n"),
        PASSES("EHLO here\r\nMAIL FROM:<a@b>\r\nDATA\r\n" EVIL),
        PASSES("<14>web: \"GET / HTTP/1.1\" 200\n"),
        PASSES("\0\0\0\x08\x04\xd2\x16\x2f\0\0\0\x10\0\3\0\0user\0a\0\0"),
        PASSES("\x16\1\0\1\x85\xa6\xff\1\0\0\0\1\x21\0\0\0"),
        PASSES("\5\1\0\5\1\0\1\12\0\0\1\0\x50" EVIL)};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        struct play play = {0};
        for (size_t end = 1; end <= samples[i].length; end++) {
            play_client(&play, samples[i].bytes, end);
            assert_int_equal(play.passed, end);
        }
    }
    CHECK_ALL(direct, samples);
    assert_true(check(direct, samples[2]).screen.is_open);
}

static void streams_large_requests_and_bounds_what_it_holds(void)
{
    const char *much = repeated("x", 3 * MOST_HELD_BYTES);
    const char *large =
        textf("GET /%s HTTP/1.1\r\n%s: %s\r\nHost: example.test\r\n\r\n", much, much, much);
    const char *endless = textf(LINE "Host: %s\r\n\r\n", much);
    const char *padded = textf(LINE "Host: example.test%300s\r\n\r\n", "x");
    for (size_t piece = 0; piece <= 1000; piece += 1000) {
        struct play play = played(direct, (struct sample){large, strlen(large), NULL}, 0, piece);
        assert_int_equal(play.passed, strlen(large));
        play = played(direct, (struct sample){endless, strlen(endless), NULL}, 0, piece);
        assert_false(play.is_faulty);
        assert_contains(play.screen.refusal, "too long");
    }
    check(direct, (struct sample){padded, strlen(padded), "another name"});
    assert_in_range(sizeof(struct screen), 0, 700);
}

static void pauses_for_a_proxy_and_leads_it_nowhere_else(void)
{
    static const struct sample samples[] = {
        SAMPLE(EVIL, "evil.test"),
        SAMPLE("GET http://example.test/ HTTP/1.0\r\n\r\n", "for a path"),
        SAMPLE("GET h2://evil.test/", "for a path"),
        SAMPLE("CONNECT example.test:80 HTTP/1.0\r\n\r\n", "for a path"),
        SAMPLE("CONNECT / HTTP/1.0\r\n\r\n", "for a path"),
        SAMPLE("TRACE / HTTP/1.0\r\nMax-Forwards: 0\r\n\r\n", "for a path"),
        SAMPLE("hello\n", "something else"),
        SAMPLE("\x16\3\1", "something else"),
        SAMPLE(PREFACE, "for a path")};
    struct play play = check(proxied, (struct sample)PASSES(GOOD GOOD));
    size_t path = strlen("POST "), fields = strlen(LINE), next = strlen(GOOD);
    size_t pauses[] = {path, fields, next + path, next + fields};
    assert_int_equal(play.pause_count, 4);
    assert_memory_equal(play.pauses, pauses, sizeof pauses);
    CHECK_ALL(proxied, samples);
}

static void judges_the_fields_of_http_2(void)
{
    static const struct sample samples[] = {
        PASSES(PREFACE FIELDS("\17") "\x82\x41\14example.test" FIELDS("\4") "\x3f\xe1\x1f\xbe"),
        PASSES(PREFACE FRAME("\13", "\0", "\0") "\x41\11evil.test"),
        PASSES(PREFACE FIELDS("\36") "\x41\14example.test\x40\1x\0\x7e\11evil.test\x82"),
        /* From appendix C.4.1 of RFC 7541. */
        SAMPLE(PREFACE FIELDS(
                   "\21") "\x82\x86\x84\x41\x8c\xf1\xe3\xc2\xe5\xf2\x3a\x6b\xa0\xab\x90\xf4\xff",
               "www.example.com"),
        SAMPLE(UPGRADE PREFACE FIELDS("\14") "\x0f\x17\11evil.test", "evil.test"),
        SAMPLE(PREFACE FIELDS("\20") "\x10\4HOST\11evil.test", "evil.test"),
        SAMPLE(PREFACE FIELDS("\36") "\x41\14example.test\x40\1x\0\x7f\0\11evil.test", "evil.test"),
        SAMPLE(PREFACE FRAME("\15", "\1", "\x28") "\2\0\0\0\0\0\1\11evi\0\0" FRAME("\6", "\11",
                                                                                   "\4") "l.test",
               "evil.test"),
        SAMPLE(PREFACE FIELDS("\1") "\x81", "empty name"),
        SAMPLE(PREFACE FIELDS("\10") "\0\5host \0", "malformed name"),
        SAMPLE(PREFACE FIELDS("\3") "\x7f\xff\x7f", "too far back"),
        SAMPLE(PREFACE FIELDS("\6") "\x7f\x80\x80\x80\x80\0", "field is malformed"),
        SAMPLE(PREFACE FIELDS("\3") "\1\x81\0", "field is malformed"),
        SAMPLE(PREFACE FIELDS("\2") "\1\5", "frame"),
        SAMPLE(PREFACE FRAME("\1", "\1", "\x0c") "\1", "frame"),
        SAMPLE(PREFACE FRAME("\0", "\1", "\0") FRAME("\0", "\0", "\0"), "frame")};
    CHECK_ALL(direct, samples);
}

static void reads_the_final_answer_of_a_proxy(void)
{
    static const struct {
        const char *head;
        int status;
    } answers[] = {{"HTTP/1.0 200\n\n", 200},
                   {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 \r\n\r\nHTTP/1.1 204 \r\n\r\n", 204},
                   {"HTTP/1.1 100 Continue\r\n\r\n\r\n", 0},
                   {"HTTP/1.1 101 Switching\r\n\r\n", 101},
                   {"HTTP/1.x 200 OK\r\n\r\n", 0},
                   {"HTTP/1.1 200x\r\n\r\n", 0},
                   {"HTTP/1.1 0200\r\n\r\n", 0},
                   {"HTTP/1.1 2000\r\n\r\n", 0}};
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        const uint8_t *bytes = (const uint8_t *)textf("%sa\n\n", answers[i].head);
        size_t length = strlen(answers[i].head);
        int status = -1;
        assert_int_equal(read_response_head(bytes, length - 1, &status), 0);
        assert_int_equal(read_response_head(bytes, length + 3, &status), length);
        assert_int_equal(status, answers[i].status);
    }
}

/* Each file is what one client sent on one connection. */
static void passes_real_clients(void)
{
    glob_t found;
    assert_int_equal(glob(in_source("tests/fuzz/seeds/http/real-*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct sample sample = {0};
        sample.bytes = get_bytes(found.gl_pathv[i], &sample.length);
        struct play play = check(direct, sample);
        assert_true(play.admitted_count > 0);
        assert_false(play.screen.is_open);
    }
    globfree(&found);
}

TESTS(TEST(passes_requests_for_the_listed_name), TEST(refuses_another_name_wherever_it_stands),
      TEST(holds_a_name_until_it_is_whole), TEST(refuses_what_servers_read_in_different_ways),
      TEST(other_protocols_are_never_held), TEST(streams_large_requests_and_bounds_what_it_holds),
      TEST(pauses_for_a_proxy_and_leads_it_nowhere_else), TEST(judges_the_fields_of_http_2),
      TEST(reads_the_final_answer_of_a_proxy), TEST(passes_real_clients))
