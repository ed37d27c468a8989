#include "runtime/linux/protocols/screening.h"

static void take_screen_step(struct screen *screen, struct wire *wire)
{
    switch (screen->state.phase) {
    case SCREEN_START:
        screen_start(screen, wire);
        break;
    case SCREEN_PREAMBLE:
        screen_preamble(screen, wire);
        break;
    case SCREEN_TEXT:
        if (!takes_opening(screen, wire))
            screen_text(screen, wire);
        break;
    case SCREEN_TLS:
        screen_tls(screen, wire);
        break;
    case SCREEN_REQUEST_LINE:
        if (!takes_opening(screen, wire))
            screen_request_line(screen, wire);
        break;
    case SCREEN_FIELDS:
        screen_fields(screen, wire);
        break;
    case SCREEN_BODY:
        screen_body(screen, wire);
        break;
    case SCREEN_CHUNK_LINE:
        screen_chunk_line(screen, wire);
        break;
    case SCREEN_HTTP2:
        screen_http2(screen, wire);
        break;
    }
}

static uint64_t room_to_hold(const struct screen *screen, const struct wire *wire)
{
    const struct screen_state *state = &screen->state;
    return state->is_holding ? state->held_from + MOST_HELD_BYTES - offset_in_stream(screen, wire)
                             : UINT64_MAX;
}

/* The step sees no more than could be held, so that the limit is the same for bytes that come all
 * at once. */
static void take_bounded_step(struct screen *screen, struct wire *wire)
{
    struct wire part = part_of_wire(*wire, room_to_hold(screen, wire));
    take_screen_step(screen, &part);
    wire->at = part.at;
    if (room_to_hold(screen, wire) == 0)
        REFUSE_STREAM(screen, "the message that names the server is too long");
}

static bool can_screen_more(const struct screen *screen, const struct wire *wire)
{
    return wire->at < wire->length && !screen->refusal && !screen->is_open;
}

/* A pause would let the start of a request go although its refusal is already in sight. */
static void look_past_pause(struct screen *screen, struct wire wire)
{
    struct screen paused = *screen;
    while (can_screen_more(screen, &wire) &&
           (screen->state.phase == SCREEN_REQUEST_LINE || screen->state.phase == SCREEN_FIELDS))
        take_bounded_step(screen, &wire);
    if (!screen->refusal)
        *screen = paused;
}

size_t screen_client(struct screen *screen, const uint8_t *bytes, size_t length)
{
    struct screen_state *state = &screen->state;
    struct wire wire = {bytes, length, (size_t)(state->read - state->passed), false};
    screen->pause = PAUSE_NONE;
    while (can_screen_more(screen, &wire) && !screen->pause)
        take_bounded_step(screen, &wire);
    if (screen->pause)
        look_past_pause(screen, wire);
    if (screen->refusal) {
        screen->pause = PAUSE_NONE;
        return 0;
    }
    if (screen->is_open)
        return length;
    state->read = offset_in_stream(screen, &wire);
    uint64_t end = state->is_holding ? state->held_from : state->read;
    size_t count = end > state->passed ? (size_t)(end - state->passed) : 0;
    state->passed += count;
    return count;
}
