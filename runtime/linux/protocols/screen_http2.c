/* Following the frames of HTTP/2 without TLS (RFC 9113). Nothing is held: a server acts on a block
 * of fields only when it has all of it, and a wrong name is refused before its last byte passes. */
#include "runtime/linux/protocols/screening.h"

enum {
    HTTP2_HEADERS = 1,
    HTTP2_PUSH_PROMISE = 5,
    HTTP2_CONTINUATION = 9,
    HTTP2_ENDS_BLOCK = 4,
    HTTP2_IS_PADDED = 8,
    HTTP2_HAS_PRIORITY = 0x20,
    HTTP2_LENGTH_SIZE = 3,
    HTTP2_HEADER_SIZE = 9,
    HTTP2_PRIORITY_SIZE = 5
};

static bool carries_fields(const struct http2_state *http2)
{
    return http2->type == HTTP2_HEADERS || http2->type == HTTP2_CONTINUATION;
}

/* These return whether the frame is well formed so far. */
static bool begin_frame(struct http2_state *http2)
{
    bool is_headers = http2->type == HTTP2_HEADERS;
    http2->awaits_padding = is_headers && http2->flags & HTTP2_IS_PADDED;
    http2->priority_left =
        is_headers && http2->flags & HTTP2_HAS_PRIORITY ? HTTP2_PRIORITY_SIZE : 0;
    http2->padding = 0;
    return http2->type != HTTP2_PUSH_PROMISE &&
           http2->is_in_block == (http2->type == HTTP2_CONTINUATION);
}

static bool end_frame(struct http2_state *http2)
{
    http2->header_read = 0;
    http2->is_in_block = carries_fields(http2) && !(http2->flags & HTTP2_ENDS_BLOCK);
    return http2->is_in_block || http2->hpack.place == HPACK_AT_FIELD;
}

static bool read_frame_header_byte(struct http2_state *http2, uint8_t byte)
{
    unsigned index = http2->header_read++;
    if (index < HTTP2_LENGTH_SIZE)
        http2->frame_left = http2->frame_left << 8 | byte;
    else if (index == HTTP2_LENGTH_SIZE)
        http2->type = byte;
    else if (index == HTTP2_LENGTH_SIZE + 1)
        http2->flags = byte;
    return http2->header_read < HTTP2_HEADER_SIZE || begin_frame(http2);
}

static bool read_frame_payload(struct screen *screen, struct wire *wire)
{
    struct http2_state *http2 = &screen->state.http2;
    size_t start = wire->at;
    if (http2->awaits_padding) {
        http2->padding = (uint8_t)read_wire(wire, 1);
        http2->awaits_padding = false;
        return --http2->frame_left >= (uint32_t)http2->padding + http2->priority_left;
    }
    if (http2->priority_left > 0) {
        http2->priority_left--;
        wire->at++;
    } else if (carries_fields(http2) && http2->frame_left > http2->padding) {
        struct wire fields = part_of_wire(*wire, http2->frame_left - http2->padding);
        screen_hpack(screen, &fields);
        wire->at = fields.at;
    } else {
        skip_some_wire(wire, http2->frame_left);
    }
    http2->frame_left -= (uint32_t)(wire->at - start);
    return true;
}

void screen_http2(struct screen *screen, struct wire *wire)
{
    SCREEN_TABLE uint8_t rest_of_preface[] = "\r\nSM\r\n\r\n";
    struct http2_state *http2 = &screen->state.http2;
    bool is_sound;
    if (http2->preface_read < sizeof rest_of_preface - 1)
        is_sound = read_wire(wire, 1) == rest_of_preface[http2->preface_read++];
    else if (http2->header_read < HTTP2_HEADER_SIZE)
        is_sound = read_frame_header_byte(http2, (uint8_t)read_wire(wire, 1));
    else
        is_sound = read_frame_payload(screen, wire);
    if (is_sound && http2->header_read == HTTP2_HEADER_SIZE && http2->frame_left == 0)
        is_sound = !http2->awaits_padding && http2->priority_left == 0 && end_frame(http2);
    if (!is_sound)
        REFUSE_STREAM(screen, "an HTTP/2 frame is malformed");
}
