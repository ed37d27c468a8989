/* Telling how a stream starts, and following the protocols that go on to TLS after a few words.
 * Nothing is held here: a client of another protocol may be waiting for an answer. */
#include "runtime/linux/protocols/screening.h"

#define POSTGRES_ASKS_FOR_TLS 0x0000000804d2162f
#define POSTGRES_ASKS_FOR_GSS 0x0000000804d21630
#define MYSQL_ASKS_FOR_TLS 0x20000001
#define PROXY_HEADER_STARTS 0x0d0a0d0a00 /* version 2 of HAProxy's protocol */

enum {
    MYSQL_REQUEST_REST = 32,
    PROXY_HEADER_REST = 11,
    SSL_2_HELLO_SHOWN = 4,
    MOST_TEXT_LINES = 8,
    MOST_TEXT_BYTES = 1024
};

void screen_start(struct screen *screen, const struct wire *wire)
{
    struct screen_state *state = &screen->state;
    state->opening = (struct stream_opening){0};
    if (!must_be_http1(screen) && begin_tls(screen, wire->bytes[wire->at]))
        return;
    state->phase = SCREEN_REQUEST_LINE;
    state->line = (struct request_line){0};
    clear_screen_word(&state->word);
}

static void skip_preamble(struct screen_state *state, uint32_t length, bool ends_in_length)
{
    state->opening = (struct stream_opening){.preamble_left = length};
    state->opening.ends_in_length = ends_in_length;
    state->phase = length > 0 ? SCREEN_PREAMBLE : SCREEN_START;
}

void screen_preamble(struct screen *screen, struct wire *wire)
{
    struct stream_opening *opening = &screen->state.opening;
    opening->bytes = opening->bytes << 8 | read_wire(wire, 1);
    if (--opening->preamble_left == 0)
        skip_preamble(&screen->state, opening->ends_in_length ? (uint16_t)opening->bytes : 0,
                      false);
}

/* It has a length with the highest bit set, the type 1, and a version of up to 3. */
static bool starts_ssl_2_hello(const struct stream_opening *opening)
{
    return opening->length == SSL_2_HELLO_SHOWN && (opening->bytes & 0x8000fffc) == 0x80000100;
}

bool takes_opening(struct screen *screen, struct wire *wire)
{
    struct stream_opening *opening = &screen->state.opening;
    if (opening->length == sizeof opening->bytes || must_be_http1(screen))
        return false;
    uint64_t bytes = opening->bytes = opening->bytes << 8 | wire->bytes[wire->at];
    unsigned length = ++opening->length;
    if (starts_ssl_2_hello(opening) && screen->is_on_web_port)
        REFUSE_STREAM(screen, "a hello in the form of SSL 2 names no server");
    else if (length == 4 && bytes == MYSQL_ASKS_FOR_TLS)
        skip_preamble(&screen->state, MYSQL_REQUEST_REST, false);
    else if (length == 5 && bytes == PROXY_HEADER_STARTS)
        skip_preamble(&screen->state, PROXY_HEADER_REST, true);
    else if (length == 8 && (bytes == POSTGRES_ASKS_FOR_TLS || bytes == POSTGRES_ASKS_FOR_GSS))
        skip_preamble(&screen->state, 0, false);
    else
        return false;
    wire->at++;
    return true;
}

/* The commands are STARTTLS, STLS and AUTH TLS. */
static bool asks_for_tls(uint32_t tail)
{
    return (tail & 0xffffff) == PACKED_4(0, 't', 'l', 's');
}

void begin_text_lines(struct screen *screen, uint32_t tail)
{
    screen->state.phase = SCREEN_TEXT;
    screen->state.text = (struct text_lines){.offers_tls = asks_for_tls(tail)};
}

void screen_text(struct screen *screen, struct wire *wire)
{
    struct text_lines *text = &screen->state.text;
    uint8_t byte = wire->bytes[wire->at];
    if (text->offers_tls && begin_tls(screen, byte))
        return;
    wire->at++;
    text->offers_tls = byte == '\n' && asks_for_tls(text->tail);
    text->count = (uint8_t)(text->count + (byte == '\n'));
    if (byte != '\r' && !is_blank_byte(byte))
        text->tail = text->tail << 8 | folded_byte(byte);
    bool is_binary = byte < ' ' && byte != '\r' && byte != '\n' && byte != '\t';
    if (screen->state.opening.length >= SSL_2_HELLO_SHOWN)
        screen->is_open =
            is_binary || text->count > MOST_TEXT_LINES || ++text->length > MOST_TEXT_BYTES;
}
