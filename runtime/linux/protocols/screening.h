/* The parts of a screen. Each `screen_` function takes one step in its phase, with at least one
 * byte to read. All that a step learns is kept in the screen, and so no verdict can depend on how
 * the stream is split. */
#ifndef POSTERN_SCREENING_H
#define POSTERN_SCREENING_H

#include "runtime/base/bytes.h"
#include "runtime/linux/protocols/screen.h"
#include "runtime/linux/protocols/wire.h"

/* The first reason stands. Unlike a literal, an array is dropped from launchers that do not use it.
 */
#define REFUSE_STREAM(screen, reason)                                            \
    do {                                                                         \
        static const char reason_text[] = reason;                                \
        (screen)->refusal = (screen)->refusal ? (screen)->refusal : reason_text; \
    } while (0)

/* Clang would pool a small array with the constants of other code, which every launcher keeps. */
#define SCREEN_TABLE static const __attribute__((section(".rodata.screen")))

/* Up to eight characters as the number that they make when they are shifted in one by one. */
#define PACKED_4(a, b, c, d) ((uint64_t)(a) << 24 | (uint64_t)(b) << 16 | (uint64_t)(c) << 8 | (d))
#define PACKED_8(a, b, c, d, e, f, g, h) (PACKED_4(a, b, c, d) << 32 | PACKED_4(e, f, g, h))

static inline uint64_t offset_in_stream(const struct screen *screen, const struct wire *wire)
{
    return screen->state.passed + wire->at;
}

/* Nothing from this offset on passes until `is_holding` is cleared. */
static inline void hold_stream_from(struct screen *screen, uint64_t offset)
{
    screen->state.is_holding = true;
    screen->state.held_from = offset;
}

static inline bool must_be_http1(const struct screen *screen)
{
    return screen->serves_proxy || screen->state.expects_request;
}

/* screen_names.c. A word is kept in lower case. */
void clear_screen_word(struct screen_word *word);
void add_to_screen_word(struct screen_word *word, uint8_t byte);
bool screen_word_is(const struct screen_word *word, const char *text);
bool is_token_byte(uint8_t byte);

/* These judge the screen's word: as a name, and as a name with an optional port. */
void judge_server_name(struct screen *screen);
void judge_authority(struct screen *screen);

/* screen_openings.c */
void screen_start(struct screen *screen, const struct wire *wire);
void screen_preamble(struct screen *screen, struct wire *wire);
void begin_text_lines(struct screen *screen, uint32_t tail);
void screen_text(struct screen *screen, struct wire *wire);

/* Looks at the next byte of a first line; returns whether it took it, as the end of an opening. */
bool takes_opening(struct screen *screen, struct wire *wire);

/* screen_tls.c. Returns whether a record can start with this byte, and if so enters the phase. */
bool begin_tls(struct screen *screen, uint8_t byte);
void screen_tls(struct screen *screen, struct wire *wire);

/* screen_request_line.c and screen_request.c */
void screen_request_line(struct screen *screen, struct wire *wire);
void screen_fields(struct screen *screen, struct wire *wire);
void screen_body(struct screen *screen, struct wire *wire);
void screen_chunk_line(struct screen *screen, struct wire *wire);

/* screen_http2.c and screen_hpack.c */
void screen_http2(struct screen *screen, struct wire *wire);
void screen_hpack(struct screen *screen, struct wire *wire);

#endif
