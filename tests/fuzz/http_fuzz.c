#include "tests/fuzz/screen_checks.h"

static void play_stream(struct play *play, const uint8_t *bytes, size_t length)
{
    play_client(play, bytes, length);
}

/* Whatever leaves the screen waiting for a request, the next one is judged. */
static void check_next_request(struct arena *arena, struct play play, struct str input)
{
    static const char next[] = "GET / HTTP/1.1\r\nHost: evil.test\r\n\r\n";
    if (play.screen.refusal || play.screen.state.phase != SCREEN_START)
        return;
    char *stream = arena_take(arena, input.len + sizeof next, 1);
    memcpy(mempcpy(stream, input.ptr, input.len), next, sizeof next);
    play_client(&play, stream, input.len + strlen(next));
    REQUIRE(strcmp(play.denied, "evil.test") == 0 && play.passed == input.len);
}

/* The input is the client's stream. For a proxy nothing is ever open. */
static void try_input(struct arena *arena, struct str input)
{
    struct play direct = check_any_split(play_stream, (struct screen){0}, input);
    struct play proxied =
        check_any_split(play_stream, (struct screen){.serves_proxy = true}, input);
    REQUIRE(direct.pause_count == 0 && !proxied.screen.is_open);
    check_next_request(arena, direct, input);
    check_next_request(arena, proxied, input);
}
