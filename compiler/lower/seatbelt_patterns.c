/* A Mac's file systems mostly ignore case and normalise Unicode, so no regular expression can be
 * exact. What a pattern covers is therefore written to match more, and its exceptions less. */
#include "compiler/lower/seatbelt_patterns.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/values.h"

#include <ctype.h>
#include <string.h>

enum leaning { MATCH_MORE, MATCH_LESS };

#define ANY_DIRECTORIES "(.*/)?"
#define BEYOND_ASCII "[^ -~]+"
#define ALL_BENEATH "(/|$)"

static void append_byte(struct buffer *out, uint8_t byte, enum leaning leaning)
{
    if (leaning == MATCH_MORE && isalpha(byte))
        buffer_printf(out, "[%c%c]", toupper(byte), tolower(byte));
    else
        buffer_printf(out, "%s%c", strchr(REGEX_SPECIALS, byte) ? "\\" : "", byte);
}

static bool admits(const struct piece *piece, int byte)
{
    return byte != '/' &&
           byte_set_has(&piece->members, (uint8_t)byte) == (piece->kind == PIECE_AMONG);
}

static void append_alternative(struct buffer *out, size_t start, const char *text)
{
    buffer_printf(out, "%s%s", out->length > start ? "|" : "", text);
}

/* Seatbelt's rules for punctuation in brackets are not documented, so that stays outside them. */
static void append_members(struct buffer *out, const struct piece *piece, enum leaning leaning)
{
    struct buffer plain = {.arena = out->arena};
    size_t start = out->length;
    for (int byte = ' '; byte <= '~'; byte++) {
        bool is_member =
            admits(piece, byte) || (leaning == MATCH_MORE &&
                                    (admits(piece, toupper(byte)) || admits(piece, tolower(byte))));
        if (is_member && isalnum(byte)) {
            buffer_byte(&plain, (char)byte);
        } else if (is_member) {
            append_alternative(out, start, "");
            append_byte(out, (uint8_t)byte, leaning);
        }
    }
    if (plain.length)
        append_alternative(out, start, arena_printf(out->arena, "[%s]", buffer_text(&plain).ptr));
    if (piece->kind == PIECE_OTHER && leaning == MATCH_MORE)
        append_alternative(out, start, BEYOND_ASCII);
    append_alternative(out, start, "");
    for (size_t i = 0; i < piece->brackets.len; i++)
        append_byte(out, (uint8_t)piece->brackets.ptr[i], leaning);
}

static void append_piece(struct buffer *out, const struct piece *piece, enum leaning leaning)
{
    if (piece->kind == PIECE_BYTE) {
        append_byte(out, piece->byte, leaning);
    } else if (piece->kind == PIECE_STAR) {
        buffer_puts(out, "[^/]*");
    } else if (!piece->brackets.len) {
        buffer_puts(out, leaning == MATCH_MORE ? "([^/]|" BEYOND_ASCII ")" : "[ -.0-~]");
    } else {
        buffer_byte(out, '(');
        append_members(out, piece, leaning);
        buffer_byte(out, ')');
    }
}

static const char *regex_of(struct arena *arena, const struct pieces *pieces, enum leaning leaning)
{
    struct buffer out = {.arena = arena};
    for (size_t i = 0; i < pieces->count; i++)
        append_piece(&out, &pieces->items[i], leaning);
    return buffer_text(&out).ptr;
}

static const char *name_regex(struct arena *arena, const struct glob_name *name)
{
    bool is_any = name->pieces.count == 1 && name->pieces.items[0].kind == PIECE_STAR;
    return is_any ? "[^/]+" : regex_of(arena, &name->pieces, MATCH_MORE);
}

/* Returns the regex of the first names, each with its slash. */
static const char *leading_regex(struct arena *arena, const struct glob *glob, size_t count)
{
    struct buffer out = {.arena = arena};
    for (const struct glob_name *name = glob->names.items; count--; name++)
        if (name->is_deep)
            buffer_puts(&out, ANY_DIRECTORIES);
        else
            buffer_printf(&out, "%s/", name_regex(arena, name));
    return buffer_text(&out).ptr;
}

static bool has_deep_parent(const struct glob *glob)
{
    for (size_t i = 0; i + 1 < glob->names.count; i++)
        if (glob->names.items[i].is_deep)
            return true;
    return false;
}

static void write_last_name(struct arena *arena, const struct glob *glob, struct buffer *regexes)
{
    const struct glob_name *last = &glob->names.items[glob->names.count - 1];
    const char *leading = leading_regex(arena, glob, glob->names.count - 1);
    const char *name = name_regex(arena, last);
    buffer_printf(&regexes[REGEX_MATCH], "%s%s" ALL_BENEATH, leading, name);
    for (size_t i = 0; i < last->exceptions.count; i++)
        append_alternative(&regexes[REGEX_EXCEPTION], 0,
                           arena_printf(arena, "%s%s" ALL_BENEATH, leading,
                                        regex_of(arena, &last->exceptions.items[i], MATCH_LESS)));
    if (last->exceptions.count && has_deep_parent(glob))
        buffer_printf(&regexes[REGEX_NESTED], "%s%s/" ANY_DIRECTORIES "%s" ALL_BENEATH, leading,
                      name, name);
}

static void write_parents(struct arena *arena, const struct glob *glob, bool floats,
                          struct buffer *regexes)
{
    for (size_t i = floats; i + 1 < glob->names.count; i++) {
        const struct glob_name *name = &glob->names.items[i];
        const char *regex = name->is_deep ? ".+" : name_regex(arena, name);
        bool is_named = !name->is_deep && strcmp(regex, "[^/]+") != 0;
        append_alternative(&regexes[is_named ? REGEX_PARENT : REGEX_DIRECTORY], 0,
                           arena_printf(arena, "%s%s$", leading_regex(arena, glob, i), regex));
    }
}

static void add_regexes(struct arena *arena, struct path_pattern *pattern)
{
    struct glob glob = glob_of(arena, pattern);
    struct buffer regexes[REGEX_COUNT], all = {.arena = arena};
    for (size_t i = 0; i < REGEX_COUNT; i++)
        regexes[i] = (struct buffer){.arena = arena};
    pattern->floats = glob.names.items[0].is_deep && glob.names.count > 1;
    write_last_name(arena, &glob, regexes);
    write_parents(arena, &glob, pattern->floats, regexes);
    for (size_t i = 0; i < REGEX_COUNT; i++) {
        buffer_append(&all, buffer_text(&regexes[i]));
        buffer_byte(&all, '\0');
    }
    pattern->regexes = (struct list){all.bytes, REGEX_COUNT};
}

struct path_patterns with_regexes(struct arena *arena, struct path_patterns patterns)
{
    if (!patterns.count)
        return patterns;
    struct path_pattern *items = ARENA_NEW(arena, struct path_pattern, patterns.count);
    for (uint32_t i = 0; i < patterns.count; i++) {
        items[i] = patterns.items[i];
        add_regexes(arena, &items[i]);
    }
    return (struct path_patterns){items, patterns.count};
}
