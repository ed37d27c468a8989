/* Reading a line that may be the first of an HTTP request (RFC 9112). Only its end shows whether it
 * is one. What a lenient server could take for one is then judged or refused; the rest is another
 * protocol. */
#include "runtime/linux/protocols/screening.h"

#define VERSION_START PACKED_8(0, 0, 0, 'h', 't', 't', 'p', '/')
#define VERSION_1_0 PACKED_8('h', 't', 't', 'p', '/', '1', '.', '0')
#define VERSION_1_1 PACKED_8('h', 't', 't', 'p', '/', '1', '.', '1')
#define VERSION_2_0 PACKED_8('h', 't', 't', 'p', '/', '2', '.', '0')

enum {
    LONGEST_BINARY_METHOD = 8,
    LONGEST_UNKNOWN_LINE = 2 << 20 /* twice what Go's server takes, which is the most lenient */
};

/* Python splits a request line at all of these. In a target, the last two are parts of UTF-8. */
static bool separates_words(const struct request_line *line, uint8_t byte)
{
    return (byte >= '\t' && byte <= '\r') || (byte >= 0x1c && byte <= ' ') ||
           (line->word_count < 2 && (byte == 0x85 || byte == 0xa0));
}

static bool last_word_is(const struct request_line *line, uint64_t packed)
{
    return line->tail == packed && line->word_length <= sizeof line->tail;
}

static bool has_url(const struct request_line *line)
{
    return line->form == FORM_AUTHORITY || line->form == FORM_URL;
}

static bool has_resource(const struct request_line *line)
{
    return line->form == FORM_PATH || has_url(line);
}

static void read_method_byte(struct screen *screen, uint8_t byte)
{
    struct request_line *line = &screen->state.line;
    line->method_is_binary |= byte < ' ';
    line->method_is_odd |= !is_token_byte(byte);
    line->method_is_not_capitals |= (byte < 'A' || byte > 'Z') && byte != '-' && byte != '_';
    line->is_get = last_word_is(line, PACKED_4(0, 'g', 'e', 't'));
    line->is_connect = last_word_is(line, PACKED_8(0, 'c', 'o', 'n', 'n', 'e', 'c', 't'));
    line->is_trace = last_word_is(line, PACKED_8(0, 0, 0, 't', 'r', 'a', 'c', 'e'));
    line->is_preface = last_word_is(line, PACKED_4(0, 'p', 'r', 'i'));
    line->is_proxy_header = last_word_is(line, PACKED_8(0, 0, 0, 'p', 'r', 'o', 'x', 'y'));
    if (line->method_is_odd && must_be_http1(screen))
        REFUSE_STREAM(screen, "the client sent something else where an HTTP request belongs");
    else if (line->method_is_binary && line->word_length > LONGEST_BINARY_METHOD)
        screen->is_open = true;
}

static enum target_form first_target_form(const struct request_line *line, uint8_t byte)
{
    if (byte == '/')
        return FORM_PATH;
    if (line->is_connect)
        return FORM_TUNNEL;
    return byte == '*' ? FORM_STAR : is_letter_byte(byte) ? FORM_SCHEME : FORM_OTHER;
}

static enum target_form next_target_form(const struct request_line *line, uint8_t byte)
{
    switch (line->form) {
    case FORM_NONE:
        return first_target_form(line, byte);
    case FORM_SCHEME:
        return byte == ':' ? FORM_COLON : is_letter_byte(byte) ? FORM_SCHEME : FORM_OTHER;
    case FORM_COLON:
        return byte == '/' ? FORM_SLASH : FORM_OTHER;
    case FORM_SLASH:
        return byte == '/' ? FORM_AUTHORITY : FORM_OTHER;
    case FORM_AUTHORITY:
        return byte == '/' || byte == '?' ? FORM_URL : FORM_AUTHORITY;
    default:
        return line->form;
    }
}

/* A URL is held, because a server may take the end of the stream for the end of the line. A proxy
 * would go wherever one leads by its own lights, and may answer TRACE with its credentials. */
static void read_target_byte(struct screen *screen, const struct wire *wire, uint8_t byte)
{
    struct request_line *line = &screen->state.line;
    enum target_form before = line->form;
    line->form = next_target_form(line, byte);
    line->is_irregular |= before == FORM_STAR;
    if (screen->serves_proxy && (line->form != FORM_PATH || line->is_connect || line->is_trace))
        REFUSE_STREAM(screen, "the proxy made no tunnel, and gets only HTTP requests for a path");
    if (before == FORM_SLASH && line->form == FORM_AUTHORITY) {
        if (!line->method_is_not_capitals || must_be_http1(screen))
            hold_stream_from(screen, offset_in_stream(screen, wire));
    } else if (line->form == FORM_AUTHORITY || line->form == FORM_TUNNEL) {
        add_to_screen_word(&screen->state.word, byte);
    }
}

static void read_word_byte(struct screen *screen, const struct wire *wire, uint8_t byte)
{
    struct request_line *line = &screen->state.line;
    if (!line->is_in_word) {
        line->word_count = (uint8_t)(line->word_count + (line->word_count < UINT8_MAX));
        line->tail = line->word_length = 0;
        line->ends_in_version = false;
    }
    bool follows_start = (line->tail & 0xffffffffff) == VERSION_START;
    line->ends_in_version = is_digit_byte(byte) ? follows_start || line->ends_in_version
                                                : byte == '.' && line->ends_in_version;
    line->tail = line->tail << 8 | folded_byte(byte);
    line->word_length++;
    line->is_irregular |= byte < ' ';
    if (line->word_count == 1)
        read_method_byte(screen, byte);
    else if (line->word_count == 2)
        read_target_byte(screen, wire, byte);
    else if (line->word_count == 3)
        line->third_word_is_version |= last_word_is(line, VERSION_START);
}

static void judge_target(struct screen *screen)
{
    const struct request_line *line = &screen->state.line;
    if (has_url(line) || line->form == FORM_TUNNEL)
        judge_authority(screen);
    else if (line->form != FORM_PATH && line->form != FORM_STAR)
        REFUSE_STREAM(screen, "a request has a malformed target");
}

/* Some servers read fields after a line with no version, or with that of RTSP. What follows such a
 * request need not be another. */
static void begin_request(struct screen *screen, bool has_version)
{
    struct request_line line = screen->state.line;
    bool is_version_1 = last_word_is(&line, VERSION_1_0) || last_word_is(&line, VERSION_1_1);
    judge_target(screen);
    if (line.is_irregular || line.method_is_odd || line.word_count > 3 ||
        (has_version && (line.word_count != 3 || !is_version_1)))
        REFUSE_STREAM(screen, "a request line is malformed");
    screen->state.phase = SCREEN_FIELDS;
    screen->state.request =
        (struct http_request){.is_version_1_1 = last_word_is(&line, VERSION_1_1),
                              .is_connect = line.is_connect,
                              .may_switch = line.is_connect || !has_version,
                              .lines_have_returns = line.has_return};
    screen->pause = screen->serves_proxy ? PAUSE_AT_HEADERS : PAUSE_NONE;
}

/* `GET key` is a command of Redis, but some servers would read a Host after it. */
static bool is_doubtful_request(const struct request_line *line)
{
    return !line->method_is_not_capitals && (line->is_get || line->form == FORM_STAR);
}

static void end_request_line(struct screen *screen)
{
    struct screen_state *state = &screen->state;
    const struct request_line *line = &state->line;
    bool has_version = line->ends_in_version || line->third_word_is_version;
    state->is_holding = false;
    if (must_be_http1(screen) && !has_version) {
        REFUSE_STREAM(screen, "the client sent something else where an HTTP request belongs");
    } else if (!must_be_http1(screen) && line->is_preface && line->form == FORM_STAR &&
               line->word_count == 3 && last_word_is(line, VERSION_2_0)) {
        state->phase = SCREEN_HTTP2;
        state->http2 = (struct http2_state){0};
    } else if (has_version || (has_resource(line) && !line->method_is_not_capitals)) {
        begin_request(screen, has_version);
    } else if (is_doubtful_request(line)) {
        state->phase = SCREEN_FIELDS;
        state->request = (struct http_request){
            .is_doubtful = true, .may_switch = true, .lines_have_returns = line->has_return};
    } else if (line->is_proxy_header) {
        state->phase = SCREEN_START;
    } else {
        begin_text_lines(screen, (uint32_t)line->tail);
    }
}

static bool pauses_at_path(struct screen *screen, uint8_t byte)
{
    struct request_line *line = &screen->state.line;
    if (!screen->serves_proxy || byte != '/' || line->word_count != 1 || line->is_in_word ||
        line->has_paused)
        return false;
    screen->pause = PAUSE_AT_PATH;
    return line->has_paused = true;
}

void screen_request_line(struct screen *screen, struct wire *wire)
{
    struct request_line *line = &screen->state.line;
    uint8_t byte = wire->bytes[wire->at];
    if (pauses_at_path(screen, byte))
        return;
    wire->at++;
    bool separates = separates_words(line, byte);
    if (line->word_count == 0 && separates)
        return;
    if (byte == '\n') {
        end_request_line(screen);
        return;
    }
    line->is_irregular |= line->has_return;
    line->has_return = byte == '\r';
    if (separates)
        line->is_irregular |= !is_blank_byte(byte) && !line->has_return;
    else
        read_word_byte(screen, wire, byte);
    line->is_in_word = !separates;
    if (++line->length > LONGEST_UNKNOWN_LINE && !has_resource(line) && !must_be_http1(screen))
        screen->is_open = true;
}
