#include "tests/fuzz/screen_checks.h"

/* The input is a transcript. Needing a name can only add refusals, and then the server is watched
 * only after a name was admitted. */
static void try_input(struct arena *arena, struct str input)
{
    (void)arena;
    struct play web =
        check_any_split(play_transcript, (struct screen){.is_on_web_port = true}, input);
    struct play elsewhere = check_any_split(play_transcript, (struct screen){0}, input);
    REQUIRE(web.screen.refusal || plays_agree(&web, &elsewhere));
    REQUIRE(web.screen.refusal || !web.screen.watches_server || web.admitted_count > 0);
}
