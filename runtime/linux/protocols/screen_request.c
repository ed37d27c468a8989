/* Following an HTTP/1 request from its fields to its end (RFC 9112). A server that found the end
 * elsewhere could find a request in a body, so whatever servers frame in more than one way is
 * refused. */
#include "runtime/linux/protocols/screening.h"

enum { MOST_LENGTH_DIGITS = 18, MOST_CHUNK_BITS = 56 };

static void end_request(struct screen_state *state)
{
    state->expects_request = !state->request.may_switch;
    state->phase = SCREEN_START;
}

static void end_request_head(struct screen *screen)
{
    struct http_request *request = &screen->state.request;
    bool has_body = request->is_chunked || request->body_left > 0;
    if (request->is_version_1_1 && !request->has_host)
        REFUSE_STREAM(screen, "a request has no Host");
    if ((request->is_chunked && (request->has_length || !request->is_version_1_1)) ||
        (has_body && (request->has_mixed_line_ends || request->is_connect)))
        REFUSE_STREAM(screen, "servers would differ on where a request ends");
    if (has_body)
        screen->state.phase = request->is_chunked ? SCREEN_CHUNK_LINE : SCREEN_BODY;
    else
        end_request(&screen->state);
}

static enum field_kind kind_of_field(const struct screen_word *name)
{
    SCREEN_TABLE char names[][sizeof "transfer-encoding"] = {[FIELD_HOST] = "host",
                                                             [FIELD_LENGTH] = "content-length",
                                                             [FIELD_CODING] = "transfer-encoding",
                                                             [FIELD_UPGRADE] = "upgrade"};
    enum field_kind kind = FIELD_UPGRADE;
    while (kind != FIELD_OTHER && !screen_word_is(name, names[kind]))
        kind--;
    return kind;
}

/* A Host is held, because a server may take the end of the stream for the end of the fields. */
static void end_field_name(struct screen *screen, const struct wire *wire)
{
    struct http_request *request = &screen->state.request;
    request->kind = kind_of_field(&screen->state.word);
    request->place = FIELD_IN_VALUE;
    clear_screen_word(&screen->state.word);
    if (request->kind == FIELD_HOST)
        hold_stream_from(screen, offset_in_stream(screen, wire) - 1);
    else if (request->kind != FIELD_OTHER && request->name_has_underscore)
        REFUSE_STREAM(screen, "servers would differ on where a request ends");
}

/* Some servers take `_` for `-`. A folded line fails here too, since it starts with a blank. */
static void read_field_name_byte(struct screen *screen, const struct wire *wire, uint8_t byte)
{
    struct http_request *request = &screen->state.request;
    if (byte == ':' && request->place == FIELD_IN_NAME) {
        end_field_name(screen, wire);
        return;
    }
    if (!is_token_byte(byte))
        REFUSE_STREAM(screen, "a request has a malformed or folded field");
    if (request->place == FIELD_AT_START) {
        clear_screen_word(&screen->state.word);
        request->name_has_underscore = false;
    }
    request->place = FIELD_IN_NAME;
    request->name_has_underscore |= byte == '_';
    add_to_screen_word(&screen->state.word, byte == '_' ? '-' : byte);
}

static void read_field_value_byte(struct screen *screen, struct wire *wire, uint8_t byte)
{
    struct screen_word *word = &screen->state.word;
    if (screen->state.request.kind == FIELD_OTHER) {
        while (wire->at < wire->length && wire->bytes[wire->at] >= ' ')
            wire->at++;
    } else if (!is_blank_byte(byte) || (word->length > 0 && word->length < sizeof word->text)) {
        add_to_screen_word(word, byte);
    }
}

static bool take_content_length(struct http_request *request, const struct screen_word *value)
{
    uint64_t length = 0;
    if (value->length == 0 || value->length > MOST_LENGTH_DIGITS)
        return false;
    for (size_t i = 0; i < value->length; i++) {
        if (!is_digit_byte((uint8_t)value->text[i]))
            return false;
        length = length * 10 + (uint64_t)(value->text[i] - '0');
    }
    bool agrees = !request->has_length || request->body_left == length;
    request->has_length = true;
    request->body_left = length;
    return agrees;
}

static bool take_transfer_coding(struct http_request *request, const struct screen_word *value)
{
    SCREEN_TABLE char chunked[] = "chunked";
    bool is_first = !request->is_chunked;
    request->is_chunked = true;
    return is_first && screen_word_is(value, chunked);
}

static void end_field(struct screen *screen)
{
    struct http_request *request = &screen->state.request;
    struct screen_word *value = &screen->state.word;
    while (value->length > 0 && is_blank_byte((uint8_t)value->text[value->length - 1]))
        value->length--;
    if (request->kind == FIELD_HOST) {
        judge_authority(screen);
        if (request->has_host)
            REFUSE_STREAM(screen, "a request has more than one Host");
        request->has_host = true;
        screen->state.is_holding = false;
    } else if (request->kind == FIELD_UPGRADE) {
        request->may_switch |= !request->is_in_trailers;
    } else if (request->kind != FIELD_OTHER &&
               (request->is_in_trailers || value->is_cut ||
                !(request->kind == FIELD_LENGTH ? take_content_length(request, value)
                                                : take_transfer_coding(request, value)))) {
        REFUSE_STREAM(screen, "servers would differ on where a request ends");
    }
    request->place = FIELD_AT_START;
}

static void end_field_line(struct screen *screen, bool has_return)
{
    struct http_request *request = &screen->state.request;
    request->has_mixed_line_ends |= has_return != request->lines_have_returns;
    if (request->place == FIELD_IN_NAME || (request->is_in_trailers && !has_return))
        REFUSE_STREAM(screen, "a request has a malformed or folded field");
    else if (request->place == FIELD_IN_VALUE)
        end_field(screen);
    else if (request->is_in_trailers)
        end_request(&screen->state);
    else
        end_request_head(screen);
}

/* Returns whether the byte before this one was a CR. */
static bool track_line_end(struct screen *screen, uint8_t byte)
{
    bool had_return = screen->state.request.has_return;
    screen->state.request.has_return = byte == '\r';
    if (byte == '\0' || (had_return && byte != '\n'))
        REFUSE_STREAM(screen, "a request has a NUL or a bare CR");
    return had_return;
}

static bool shows_other_protocol(struct http_request *request, uint8_t byte)
{
    request->is_doubtful &= byte != ':';
    bool is_space = is_blank_byte(byte) || byte == '\r' || byte == '\n';
    return request->is_doubtful && !is_token_byte(byte) &&
           (request->place == FIELD_IN_NAME || !is_space);
}

void screen_fields(struct screen *screen, struct wire *wire)
{
    uint8_t byte = wire->bytes[wire->at++];
    if (shows_other_protocol(&screen->state.request, byte)) {
        begin_text_lines(screen, 0);
        return;
    }
    bool had_return = track_line_end(screen, byte);
    if (byte == '\r')
        return;
    if (byte == '\n')
        end_field_line(screen, had_return);
    else if (screen->state.request.place == FIELD_IN_VALUE)
        read_field_value_byte(screen, wire, byte);
    else
        read_field_name_byte(screen, wire, byte);
}

void screen_body(struct screen *screen, struct wire *wire)
{
    struct http_request *request = &screen->state.request;
    request->body_left -= skip_some_wire(wire, request->body_left);
    if (request->body_left > 0)
        return;
    request->chunk_place = CHUNK_AT_END;
    if (request->is_chunked)
        screen->state.phase = SCREEN_CHUNK_LINE;
    else
        end_request(&screen->state);
}

static bool read_chunk_line_byte(struct http_request *request, uint8_t byte)
{
    enum chunk_place place = request->chunk_place;
    int digit = value_of_hex_byte(byte);
    if (place == CHUNK_IN_EXTENSION)
        return byte >= ' ' || byte == '\t';
    if (digit >= 0 && (place == CHUNK_AT_START || place == CHUNK_IN_SIZE)) {
        request->chunk_place = CHUNK_IN_SIZE;
        request->body_left = request->body_left << 4 | (unsigned)digit;
        return request->body_left >> MOST_CHUNK_BITS == 0;
    }
    request->chunk_place = byte == ';' ? CHUNK_IN_EXTENSION : CHUNK_AFTER_SIZE;
    return (place == CHUNK_IN_SIZE || place == CHUNK_AFTER_SIZE) &&
           (byte == ';' || is_blank_byte(byte));
}

static bool end_chunk_line(struct screen_state *state)
{
    struct http_request *request = &state->request;
    enum chunk_place place = request->chunk_place;
    request->chunk_place = CHUNK_AT_START;
    if (place != CHUNK_AT_END) {
        request->is_in_trailers = request->body_left == 0;
        state->phase = request->is_in_trailers ? SCREEN_FIELDS : SCREEN_BODY;
    }
    return place != CHUNK_AT_START;
}

/* Reads the line with a chunk's size, or the empty one after its data. */
void screen_chunk_line(struct screen *screen, struct wire *wire)
{
    uint8_t byte = wire->bytes[wire->at++];
    bool had_return = track_line_end(screen, byte);
    if (byte == '\n' ? !had_return || !end_chunk_line(&screen->state)
                     : byte != '\r' && !read_chunk_line_byte(&screen->state.request, byte))
        REFUSE_STREAM(screen, "a request has a malformed chunk");
}
