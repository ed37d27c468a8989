/* What the fuzzers of the screen require of any input. */
#ifndef POSTERN_TESTS_FUZZ_SCREEN_CHECKS_H
#define POSTERN_TESTS_FUZZ_SCREEN_CHECKS_H

#include "tests/fuzz/fuzz.h"
#include "tests/support/screen_play.h"

typedef void player(struct play *play, const uint8_t *bytes, size_t length);

/* The end is the same whether the bytes come at once, one by one or in pieces. A denied name is a
 * refusal. Playing itself checks that held bytes are bounded, and that pauses come to an end. */
static inline struct play check_any_split(player *play_input, struct screen settings,
                                          struct str input)
{
    const uint8_t *bytes = (const uint8_t *)input.ptr;
    size_t sum = 0;
    for (size_t i = 0; i < input.len; i++)
        sum += bytes[i];
    struct play whole = {.screen = settings}, singly = {.screen = settings, .piece = 1};
    struct play pieces = {
        .screen = settings, .first_piece = sum % (input.len + 1), .piece = sum % 23};
    play_input(&whole, bytes, input.len);
    play_input(&singly, bytes, input.len);
    play_input(&pieces, bytes, input.len);
    REQUIRE(plays_agree(&whole, &singly) && plays_agree(&whole, &pieces));
    REQUIRE(!whole.denied[0] || whole.screen.refusal);
    REQUIRE(!whole.screen.is_open || whole.passed == whole.arrived);
    return whole;
}

#endif
