/* Plays a conversation through a screen as the relay would, for the unit tests and the fuzzers.
 *
 * A transcript is a row of turns, each after two bytes: the highest bit is set if the server
 * speaks, and the rest are the turn's length. */
#ifndef POSTERN_TESTS_SCREEN_PLAY_H
#define POSTERN_TESTS_SCREEN_PLAY_H

#include "runtime/linux/protocols/screen.h"

#include <stdlib.h>
#include <string.h>

#define LISTED_NAME "example.test"
#define LISTED_ADDRESS "fd00::1"

enum { SERVER_TURN = 0x8000 };

struct play {
    struct screen screen;
    size_t first_piece, piece; /* how the client's bytes arrive; zero is all at once */

    size_t arrived, passed, admitted_count, pause_count;
    size_t pauses[4];                   /* where the first were */
    char denied[LONGEST_HOST_NAME + 1]; /* the name that was not admitted */
    bool is_faulty;                     /* the screen broke a promise of its header */
};

static inline bool admits_listed_name(struct screen *screen, const char *name)
{
    struct play *play = (struct play *)screen;
    size_t length = strlen(name);
    play->is_faulty |= length == 0 || length > LONGEST_HOST_NAME ||
                       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.:?") != length;
    bool is_listed = strcmp(name, LISTED_NAME) == 0 || strcmp(name, LISTED_ADDRESS) == 0;
    if (is_listed)
        play->admitted_count++;
    else if (!play->is_faulty)
        memcpy(play->denied, name, length + 1);
    return is_listed;
}

/* Each offer is a copy, so that a sanitizer sees any reading outside it. */
static inline size_t offer_arrived(struct play *play, const uint8_t *stream)
{
    size_t length = play->arrived - play->passed;
    uint8_t *copy = malloc(length);
    if (!copy)
        abort();
    bool was_refused = play->screen.refusal, was_open = play->screen.is_open;
    size_t count =
        screen_client(&play->screen, memcpy(copy, stream + play->passed, length), length);
    free(copy);
    play->is_faulty |= count > length || (play->screen.refusal ? count > 0 : was_refused) ||
                       (was_open && count < length);
    return count;
}

static inline void pass_arrived(struct play *play, const uint8_t *stream)
{
    do {
        play->passed += offer_arrived(play, stream);
        if (play->screen.pause && play->pause_count < sizeof play->pauses / sizeof *play->pauses)
            play->pauses[play->pause_count] = play->passed;
        play->pause_count += play->screen.pause != PAUSE_NONE;
        play->is_faulty |= play->pause_count > play->arrived;
    } while (play->screen.pause && play->passed < play->arrived && !play->is_faulty);
    play->is_faulty |= !play->screen.refusal && play->arrived - play->passed >= MOST_HELD_BYTES;
}

/* Lets the client's stream arrive up to `end`. */
static inline void play_client(struct play *play, const void *stream, size_t end)
{
    play->screen.admits = admits_listed_name;
    while (play->arrived < end && !play->screen.refusal) {
        size_t piece =
            play->arrived < play->first_piece ? play->first_piece - play->arrived : play->piece;
        play->arrived = piece > 0 && piece < end - play->arrived ? play->arrived + piece : end;
        pass_arrived(play, stream);
    }
}

static inline void play_server(struct play *play, const uint8_t *bytes, size_t length)
{
    size_t piece = play->piece > 0 ? play->piece : length;
    for (size_t at = 0; at < length && play->screen.watches_server; at += piece)
        screen_server(&play->screen, bytes + at, piece < length - at ? piece : length - at);
}

static inline void play_transcript(struct play *play, const uint8_t *bytes, size_t length)
{
    uint8_t *stream = malloc(length + 1);
    if (!stream)
        abort();
    for (size_t at = 2, end = 0; at < length && !play->screen.refusal; at += 2) {
        size_t head = (size_t)bytes[at - 2] << 8 | bytes[at - 1], size = head % SERVER_TURN;
        size = size < length - at ? size : length - at;
        if (head & SERVER_TURN) {
            play_server(play, bytes + at, size);
        } else {
            memcpy(stream + end, bytes + at, size);
            play_client(play, stream, end += size);
        }
        at += size;
    }
    free(stream);
}

/* Whether two plays of the same bytes kept all promises, and came to the same end. */
static inline bool plays_agree(const struct play *one, const struct play *other)
{
    return !one->is_faulty && !other->is_faulty && one->screen.refusal == other->screen.refusal &&
           strcmp(one->denied, other->denied) == 0 &&
           one->screen.is_open == other->screen.is_open &&
           (one->screen.refusal ||
            (one->pause_count == other->pause_count &&
             memcmp(one->pauses, other->pauses, sizeof one->pauses) == 0 &&
             /* A record's header may go before it is known to be a hello's. */
             (one->passed == other->passed ||
              (one->passed < one->arrived && other->passed < other->arrived))));
}

#endif
