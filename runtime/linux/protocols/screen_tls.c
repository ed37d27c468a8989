/* Judging each ClientHello of TLS (RFC 8446) by its server_name (RFC 6066).
 *
 * Until the server has sent a ServerHello that is no HelloRetryRequest, there are no keys for
 * handshake records, so each of the client's is read as plain text. After that, the stream is open
 * from the client's first record of another type. */
#include "runtime/linux/protocols/screening.h"

enum {
    TLS_CHANGE_CIPHER = 20,
    TLS_HANDSHAKE = 22,
    TLS_HEARTBEAT = 24,
    TLS_CLIENT_HELLO = 1,
    TLS_SERVER_HELLO = 2,
    TLS_MAJOR_VERSION = 3,
    TLS_SERVER_NAME = 0,
    TLS_HOST_NAME = 0,
    TLS_RECORD_HEADER_SIZE = 5,
    TLS_MESSAGE_HEADER_SIZE = 4,
    TLS_VERSION_SIZE = 2,
    TLS_RANDOM_SIZE = 32
};

/* What a step has read: the type of a record or of a message, or some of a message's body. */
enum tls_event { TLS_NOTHING, TLS_RECORD, TLS_MESSAGE, TLS_BODY };

/* Reads a hello's body out of the records that it is spread over. */
struct hello_reader {
    struct tls_stream stream;
    struct wire wire;
    size_t left;
    unsigned name_count;
    bool is_malformed;
};

static bool is_record_type(uint8_t byte)
{
    return byte >= TLS_CHANGE_CIPHER && byte <= TLS_HEARTBEAT;
}

static enum tls_event read_record_header(struct tls_stream *stream, uint8_t byte)
{
    unsigned index = stream->record_header_read++;
    if (index == 0)
        stream->record_type = byte;
    if (index == 1)
        stream->major_version = byte;
    stream->record_size = (uint16_t)(stream->record_size << 8 | byte);
    if (stream->record_header_read == TLS_RECORD_HEADER_SIZE) {
        stream->record_header_read = 0;
        stream->record_left = stream->record_size;
    }
    return index == 0 ? TLS_RECORD : TLS_NOTHING;
}

static enum tls_event read_message_header(struct tls_stream *stream, uint8_t byte)
{
    bool is_first = stream->message_header_read++ == 0;
    if (is_first)
        stream->message_type = byte;
    stream->message_left = stream->message_size = is_first ? 0 : stream->message_size << 8 | byte;
    return is_first ? TLS_MESSAGE : TLS_NOTHING;
}

/* Takes at least one byte, and no more than `most` of a body. */
static enum tls_event advance_tls(struct tls_stream *stream, struct wire *wire, size_t most)
{
    if (stream->record_left == 0)
        return read_record_header(stream, (uint8_t)read_wire(wire, 1));
    enum tls_event event = TLS_NOTHING;
    size_t start = wire->at;
    if (stream->record_type != TLS_HANDSHAKE) {
        skip_some_wire(wire, stream->record_left);
    } else if (stream->message_header_read < TLS_MESSAGE_HEADER_SIZE) {
        event = read_message_header(stream, (uint8_t)read_wire(wire, 1));
    } else {
        most = most < stream->record_left ? most : stream->record_left;
        most = most < stream->message_left ? most : stream->message_left;
        stream->message_left -= (uint32_t)skip_some_wire(wire, most);
        event = TLS_BODY;
    }
    stream->record_left = (uint16_t)(stream->record_left - (wire->at - start));
    if (stream->message_header_read == TLS_MESSAGE_HEADER_SIZE && stream->message_left == 0)
        stream->message_header_read = 0;
    return event;
}

static void skip_hello(struct hello_reader *hello, size_t count)
{
    hello->is_malformed |= count > hello->left;
    while (count > 0 && !hello->is_malformed) {
        size_t start = hello->wire.at;
        hello->is_malformed = start == hello->wire.length;
        if (advance_tls(&hello->stream, &hello->wire, count) == TLS_BODY) {
            count -= hello->wire.at - start;
            hello->left -= hello->wire.at - start;
        }
    }
}

static size_t read_hello(struct hello_reader *hello, size_t size)
{
    size_t number = 0;
    while (size-- > 0) {
        skip_hello(hello, 1);
        if (hello->is_malformed)
            return 0;
        number = number << 8 | hello->wire.bytes[hello->wire.at - 1];
    }
    return number;
}

static void judge_hello_name(struct screen *screen, struct hello_reader *hello)
{
    size_t type = read_hello(hello, 1), length = read_hello(hello, 2);
    clear_screen_word(&screen->state.word);
    while (length-- > 0 && !hello->is_malformed)
        add_to_screen_word(&screen->state.word, (uint8_t)read_hello(hello, 1));
    if (!hello->is_malformed)
        judge_server_name(screen);
    hello->name_count++;
    hello->is_malformed |= type != TLS_HOST_NAME;
}

static void judge_hello_extension(struct screen *screen, struct hello_reader *hello)
{
    size_t type = read_hello(hello, 2), length = read_hello(hello, 2);
    if (type != TLS_SERVER_NAME || length > hello->left) {
        skip_hello(hello, length);
        return;
    }
    size_t left_after = hello->left - length, list_length = read_hello(hello, 2);
    hello->is_malformed |= list_length == 0 || list_length + 2 != length;
    while (hello->left > left_after && !hello->is_malformed && !screen->refusal)
        judge_hello_name(screen, hello);
    hello->is_malformed |= hello->left != left_after;
}

static void judge_hello_body(struct screen *screen, struct hello_reader *hello)
{
    skip_hello(hello, TLS_VERSION_SIZE + TLS_RANDOM_SIZE);
    skip_hello(hello, read_hello(hello, 1)); /* the session */
    skip_hello(hello, read_hello(hello, 2)); /* the cipher suites */
    skip_hello(hello, read_hello(hello, 1)); /* the compression methods */
    if (hello->left > 0) {
        size_t length = read_hello(hello, 2);
        hello->is_malformed |= length != hello->left;
    }
    while (hello->left > 0 && !hello->is_malformed && !screen->refusal)
        judge_hello_extension(screen, hello);
}

static void judge_client_hello(struct screen *screen, const struct wire *wire)
{
    struct tls_state *tls = &screen->state.tls;
    size_t start = (size_t)(tls->hello_offset - screen->state.passed);
    struct hello_reader hello = {.stream = tls->at_hello,
                                 .wire = {wire->bytes, wire->at, start, false},
                                 .left = tls->client.message_size};
    judge_hello_body(screen, &hello);
    /* A server that forgot the first part at another record would read the second as a hello. */
    if (hello.is_malformed || tls->is_interleaved)
        REFUSE_STREAM(screen, "the TLS hello is malformed");
    if (hello.name_count > 1)
        REFUSE_STREAM(screen, "the TLS hello names more than one server");
    if (hello.name_count == 0 && screen->is_on_web_port)
        REFUSE_STREAM(screen, "the TLS hello names no server");
    screen->watches_server |= !tls->has_hello;
    tls->has_hello = true;
    screen->state.is_holding = false;
}

static void meet_client_record(struct screen *screen)
{
    struct tls_state *tls = &screen->state.tls;
    if (tls->client.record_type == TLS_HANDSHAKE)
        return;
    bool is_known = is_record_type(tls->client.record_type), is_holding = screen->state.is_holding;
    tls->is_interleaved |= is_holding;
    if (!is_holding && (tls->server_has_agreed || (!is_known && !tls->has_hello)))
        screen->is_open = true;
    else if (!is_known)
        REFUSE_STREAM(screen, "a TLS record is malformed");
}

/* Some servers take any version in a record, but other protocols can start like such a record: a
 * MySQL packet of 278 bytes does. Those are followed until they stop looking like TLS. */
static void meet_client_message(struct screen *screen, const struct wire *wire)
{
    struct tls_state *tls = &screen->state.tls;
    const struct tls_stream *stream = &tls->client;
    if (stream->message_type == TLS_CLIENT_HELLO) {
        bool starts_record = stream->record_left + 1 == stream->record_size;
        tls->at_hello = *stream;
        tls->hello_offset = offset_in_stream(screen, wire);
        hold_stream_from(screen,
                         tls->hello_offset - 1 - (starts_record ? TLS_RECORD_HEADER_SIZE : 0));
    } else if (!tls->server_has_agreed &&
               (tls->has_hello || stream->major_version == TLS_MAJOR_VERSION)) {
        REFUSE_STREAM(screen, "another TLS message came in place of a hello");
    }
}

bool begin_tls(struct screen *screen, uint8_t byte)
{
    if (!is_record_type(byte))
        return false;
    screen->state.phase = SCREEN_TLS;
    screen->state.tls = (struct tls_state){0};
    return true;
}

void screen_tls(struct screen *screen, struct wire *wire)
{
    struct tls_stream *stream = &screen->state.tls.client;
    enum tls_event event = advance_tls(stream, wire, SIZE_MAX);
    if (event == TLS_RECORD)
        meet_client_record(screen);
    else if (event == TLS_MESSAGE)
        meet_client_message(screen, wire);
    else if (screen->state.is_holding && stream->message_header_read == 0)
        judge_client_hello(screen, wire);
}

/* Whether this byte of a ServerHello shows that it is no HelloRetryRequest, which has the SHA-256
 * of that word where others have random bytes. */
static bool shows_agreement(const struct tls_stream *stream, uint8_t byte)
{
    SCREEN_TABLE uint8_t retry[TLS_RANDOM_SIZE] = {0xcf, 0x21, 0xad, 0x74, 0xe5, 0x9a, 0x61, 0x11,
                                                   0xbe, 0x1d, 0x8c, 0x02, 0x1e, 0x65, 0xb8, 0x91,
                                                   0xc2, 0xa2, 0x11, 0x16, 0x7a, 0xbb, 0x8c, 0x5e,
                                                   0x07, 0x9e, 0x09, 0xe2, 0xc8, 0xa8, 0x33, 0x9c};
    uint32_t index = stream->message_size - stream->message_left - 1 - TLS_VERSION_SIZE;
    return stream->message_type == TLS_SERVER_HELLO && index < TLS_RANDOM_SIZE &&
           byte != retry[index];
}

void screen_server(struct screen *screen, const uint8_t *bytes, size_t length)
{
    struct tls_state *tls = &screen->state.tls;
    struct wire wire = {.bytes = bytes, .length = length};
    while (screen->watches_server && wire.at < length) {
        enum tls_event event = advance_tls(&tls->server, &wire, 1);
        tls->server_has_agreed =
            event == TLS_BODY && shows_agreement(&tls->server, bytes[wire.at - 1]);
        screen->watches_server = !tls->server_has_agreed && is_record_type(tls->server.record_type);
    }
}
