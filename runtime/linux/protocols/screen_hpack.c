/* Finding `:authority` and `host` among fields that HPACK has compressed (RFC 7541).
 *
 * A wrong name ends the connection, so every value in the dynamic table has been admitted, and all
 * that is kept of an entry is whether it has one of those two names. Evictions need no following:
 * they change no index, and the server rejects the index of an entry that has gone. */
#include "runtime/linux/protocols/screening.h"

enum {
    HPACK_IS_INDEXED = 0x80,
    HPACK_IS_INSERTED = 0x40,
    HPACK_IS_RESIZING = 0x20,
    HPACK_IS_HUFFMAN = 0x80,
    HPACK_CONTINUES = 0x80,
    HPACK_AUTHORITY = 1,
    HPACK_HOST = 38,
    HPACK_FIRST_DYNAMIC = 62,
    HPACK_MOST_SHIFT = 21
};

/* Returns the character that this bit completes, or -1. The code of appendix B is canonical, so it
 * follows from how many codes there are of each length. Those of over 15 bits are of no name. */
static int decode_huffman_bit(struct huffman_code *code, bool bit)
{
    SCREEN_TABLE uint8_t counts[] = {0, 0, 0, 0, 10, 26, 32, 6,  0,  5, 3,  2,  6,  2, 3,
                                     0, 0, 0, 3, 8,  13, 26, 29, 12, 4, 15, 19, 29, 0, 4};
    SCREEN_TABLE char characters[] =
        "012aceiost %-./3456789=A_bdfghlmnpru:BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz"
        "&*,;XZ!\"()?'+|#>\0$@[]~^}<`{";
    unsigned rank = code->rank * 2u + bit, count = counts[code->length++];
    if (rank < count) {
        size_t index = code->shorter_count + rank;
        *code = (struct huffman_code){0};
        return index < sizeof characters - 1 ? characters[index] : '?';
    }
    code->rank = (uint16_t)(rank - count);
    code->shorter_count = (uint16_t)(code->shorter_count + count);
    code->has_zero |= !bit;
    return -1;
}

static void add_hpack_character(struct screen *screen, uint8_t byte)
{
    bool starts_pseudo_name = byte == ':' && screen->state.word.length == 0;
    if (!screen->state.http2.hpack.is_in_value && !is_token_byte(byte) && !starts_pseudo_name)
        REFUSE_STREAM(screen, "an HTTP/2 field has a malformed name");
    add_to_screen_word(&screen->state.word, byte);
}

static void read_hpack_string_byte(struct screen *screen, uint8_t byte)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    if (!hpack->is_huffman) {
        add_hpack_character(screen, byte);
        return;
    }
    for (unsigned mask = 0x80; mask > 0; mask >>= 1) {
        int character = decode_huffman_bit(&hpack->code, byte & mask);
        if (character >= 0)
            add_hpack_character(screen, (uint8_t)character);
    }
}

static void insert_hpack_entry(struct hpack_state *hpack)
{
    uint8_t *bits = &hpack->host_entries[hpack->next_entry / 8];
    unsigned mask = 1u << hpack->next_entry % 8;
    *bits = (uint8_t)(hpack->is_host ? *bits | mask : *bits & ~mask);
    hpack->next_entry = (uint16_t)((hpack->next_entry + 1) % HPACK_ENTRIES);
}

static bool indexes_host(const struct hpack_state *hpack, uint32_t index)
{
    if (index < HPACK_FIRST_DYNAMIC)
        return index == HPACK_AUTHORITY || index == HPACK_HOST;
    uint32_t entry = (hpack->next_entry - 1u - (index - HPACK_FIRST_DYNAMIC)) % HPACK_ENTRIES;
    return hpack->host_entries[entry / 8] >> entry % 8 & 1;
}

static void end_hpack_string(struct screen *screen)
{
    SCREEN_TABLE char authority[] = ":authority", host[] = "host";
    struct hpack_state *hpack = &screen->state.http2.hpack;
    const struct screen_word *word = &screen->state.word;
    if (hpack->code.has_zero || hpack->code.length >= 8)
        REFUSE_STREAM(screen, "an HTTP/2 field is malformed");
    if (!hpack->is_in_value)
        hpack->is_host = screen_word_is(word, authority) || screen_word_is(word, host);
    else if (hpack->is_host)
        judge_authority(screen);
    if (hpack->is_in_value && hpack->first_byte & HPACK_IS_INSERTED)
        insert_hpack_entry(hpack);
    hpack->place = hpack->is_in_value ? HPACK_AT_FIELD : HPACK_AT_STRING;
    hpack->is_in_value = true;
}

static void end_hpack_index(struct screen *screen)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    uint32_t index = hpack->number;
    bool is_whole = hpack->first_byte & HPACK_IS_INDEXED;
    bool is_resizing = hpack->first_byte >> 5 == HPACK_IS_RESIZING >> 5;
    hpack->place = is_whole || is_resizing ? HPACK_AT_FIELD : HPACK_AT_STRING;
    hpack->is_in_value = index > 0;
    hpack->is_host = indexes_host(hpack, index);
    if (!is_resizing && index >= HPACK_FIRST_DYNAMIC + HPACK_ENTRIES)
        REFUSE_STREAM(screen, "an HTTP/2 field refers too far back");
    if (is_whole && index < HPACK_FIRST_DYNAMIC && hpack->is_host)
        REFUSE_STREAM(screen, "the client gave an empty name for the server");
}

static void end_hpack_number(struct screen *screen)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    if (hpack->place == HPACK_IN_INDEX) {
        end_hpack_index(screen);
        return;
    }
    hpack->place = HPACK_IN_STRING;
    hpack->code = (struct huffman_code){0};
    clear_screen_word(&screen->state.word);
    if (hpack->number == 0)
        end_hpack_string(screen);
}

static void begin_hpack_number(struct screen *screen, uint8_t byte)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    unsigned mask = 0x7f;
    if (hpack->place == HPACK_AT_STRING) {
        hpack->place = HPACK_IN_LENGTH;
        hpack->is_huffman = byte & HPACK_IS_HUFFMAN;
    } else {
        hpack->place = HPACK_IN_INDEX;
        hpack->first_byte = byte;
        while (mask > 0xf && byte <= mask) /* the number starts after the first bit that is set */
            mask >>= 1;
    }
    hpack->number = byte & mask;
    hpack->shift = 0;
    if (hpack->number < mask)
        end_hpack_number(screen);
}

static void continue_hpack_number(struct screen *screen, uint8_t byte)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    hpack->number += (uint32_t)(byte & ~HPACK_CONTINUES) << hpack->shift;
    if (!(byte & HPACK_CONTINUES))
        end_hpack_number(screen);
    else if (hpack->shift == HPACK_MOST_SHIFT)
        REFUSE_STREAM(screen, "an HTTP/2 field is malformed");
    else
        hpack->shift = (uint8_t)(hpack->shift + 7);
}

static void read_hpack_string(struct screen *screen, struct wire *wire)
{
    struct hpack_state *hpack = &screen->state.http2.hpack;
    size_t start = wire->at;
    if (hpack->is_in_value && !hpack->is_host)
        skip_some_wire(wire, hpack->number);
    else
        read_hpack_string_byte(screen, (uint8_t)read_wire(wire, 1));
    hpack->number -= (uint32_t)(wire->at - start);
    if (hpack->number == 0)
        end_hpack_string(screen);
}

void screen_hpack(struct screen *screen, struct wire *wire)
{
    enum hpack_place place = screen->state.http2.hpack.place;
    if (place == HPACK_IN_STRING)
        read_hpack_string(screen, wire);
    else if (place == HPACK_AT_FIELD || place == HPACK_AT_STRING)
        begin_hpack_number(screen, (uint8_t)read_wire(wire, 1));
    else
        continue_hpack_number(screen, (uint8_t)read_wire(wire, 1));
}
