#include "compiler/lower/pattern_prose.h"

#include "compiler/base/buffer.h"
#include "compiler/base/shown_word.h"

#include <string.h>

/* Past these a pattern is better shown in some other way. */
enum {
    MOST_WORDS = 12,
    MOST_LISTED_BYTES = 3, /* of a bracket expression */
    MOST_LISTED_REPEATS = 4,
    LARGEST_LISTED = 2000, /* in nodes, for a pattern that is not plain text */
    MOST_BLANKS = 3,       /* the parts in angle brackets */
    LONGEST_PROSE = 110
};

struct reader {
    struct buffer text, literal; /* the second has yet to be quoted and appended */
    size_t blanks;
    bool has_values;
};

static struct patterns parts_of(struct arena *arena, const struct pattern *whole)
{
    struct patterns parts = {0};
    for (const struct pattern *part = whole->last_part; part; part = part->previous)
        ARRAY_PUSH(arena, &parts, part);
    for (size_t i = 0; i < parts.count / 2; i++) {
        const struct pattern *early = parts.items[i];
        parts.items[i] = parts.items[parts.count - 1 - i];
        parts.items[parts.count - 1 - i] = early;
    }
    return parts;
}

/* A pattern matches whole words, so a `^` or a `$` at its very edge says nothing. */
static struct patterns parts_between_anchors(struct arena *arena, const struct pattern *sequence)
{
    struct patterns parts = parts_of(arena, sequence);
    for (; parts.count && parts.items[0]->kind == PATTERN_START; parts.count--)
        parts.items++;
    while (parts.count && parts.items[parts.count - 1]->kind == PATTERN_END)
        parts.count--;
    return parts;
}

void split_alternatives(struct arena *arena, const struct pattern *pattern,
                        struct patterns *alternatives)
{
    struct patterns parts = pattern->kind == PATTERN_SEQUENCE
                                ? parts_between_anchors(arena, pattern)
                                : parts_of(arena, pattern);
    if (pattern->kind == PATTERN_CHOICE || (pattern->kind == PATTERN_SEQUENCE && parts.count == 1))
        for (size_t i = 0; i < parts.count; i++)
            split_alternatives(arena, parts.items[i], alternatives);
    else
        ARRAY_PUSH(arena, alternatives, pattern);
}

/* No argument holds a NUL, so it is never a member. */
static struct str members_of(struct arena *arena, const struct byte_set *set, bool are_in)
{
    struct buffer members = {.arena = arena};
    for (unsigned byte = 1; byte <= UINT8_MAX; byte++)
        if (byte_set_has(set, (uint8_t)byte) == are_in)
            buffer_byte(&members, (char)byte);
    return buffer_text(&members);
}

static bool add_words(struct arena *arena, struct strs *words, struct strs more)
{
    for (size_t i = 0; i < more.count; i++)
        ARRAY_PUSH(arena, words, more.items[i]);
    return words->count <= MOST_WORDS;
}

/* Makes `words` each of them followed by each of `tails`. */
static bool extend_words(struct arena *arena, struct strs *words, struct strs tails)
{
    struct strs longer = {0};
    for (size_t i = 0; i < words->count; i++)
        for (size_t j = 0; j < tails.count; j++)
            ARRAY_PUSH(arena, &longer,
                       str_from(arena_printf(arena, "%.*s%.*s", STR_ARG(words->items[i]),
                                             STR_ARG(tails.items[j]))));
    *words = longer;
    return longer.count <= MOST_WORDS;
}

static struct strs only_word(struct arena *arena, struct str word)
{
    struct strs words = {0};
    ARRAY_PUSH(arena, &words, word);
    return words;
}

static bool list_repeats(struct arena *arena, const struct pattern *repeat, struct strs *words)
{
    struct strs once, so_far = only_word(arena, STR(""));
    if (repeat->most > MOST_LISTED_REPEATS || !list_words(arena, repeat->last_part, &once))
        return false;
    for (uint32_t count = 0; count <= repeat->most; count++)
        if ((count > 0 && !extend_words(arena, &so_far, once)) ||
            (count >= repeat->least && !add_words(arena, words, so_far)))
            return false;
    return true;
}

static bool list_sequence(struct arena *arena, const struct pattern *sequence, struct strs *words)
{
    struct patterns parts = parts_of(arena, sequence);
    *words = only_word(arena, STR(""));
    for (size_t i = 0; i < parts.count;) {
        struct buffer run = {.arena = arena};
        for (; i < parts.count && parts.items[i]->kind == PATTERN_BYTE && parts.items[i]->byte; i++)
            buffer_byte(&run, (char)parts.items[i]->byte);
        struct strs tails = only_word(arena, buffer_text(&run));
        if (!run.length &&
            (sequence->size > LARGEST_LISTED || !list_words(arena, parts.items[i++], &tails)))
            return false;
        if (!extend_words(arena, words, tails))
            return false;
    }
    return true;
}

static bool list_choice(struct arena *arena, const struct pattern *choice, struct strs *words)
{
    struct patterns parts = parts_of(arena, choice);
    struct strs some;
    for (size_t i = 0; i < parts.count; i++)
        if (!list_words(arena, parts.items[i], &some) || !add_words(arena, words, some))
            return false;
    return true;
}

static bool list_set(struct arena *arena, const struct byte_set *set, struct strs *words)
{
    struct str members = members_of(arena, set, true);
    for (size_t i = 0; members.len <= MOST_LISTED_BYTES && i < members.len; i++)
        ARRAY_PUSH(arena, words, (struct str){members.ptr + i, 1});
    return members.len <= MOST_LISTED_BYTES;
}

bool list_words(struct arena *arena, const struct pattern *pattern, struct strs *words)
{
    *words = (struct strs){0};
    switch (pattern->kind) {
    case PATTERN_BYTE:
        if (pattern->byte)
            *words = only_word(arena, (struct str){(const char *)&pattern->byte, 1});
        return true;
    case PATTERN_SET:
        return list_set(arena, pattern->set, words);
    case PATTERN_SEQUENCE:
        return list_sequence(arena, pattern, words);
    case PATTERN_CHOICE:
        return list_choice(arena, pattern, words);
    case PATTERN_REPEAT:
        return list_repeats(arena, pattern, words);
    default:
        *words = only_word(arena, STR(""));
        return true;
    }
}

const char *shown_literal(struct arena *arena, struct str text)
{
    const char *shown = shown_word(arena, text);
    bool is_ambiguous = strpbrk(shown, "[]") || strcmp(shown, "...") == 0;
    return shown[0] != '\'' && is_ambiguous ? arena_printf(arena, "'%s'", shown) : shown;
}

/* Removes `some` from `members`, if they are all there. */
static bool take_members(struct arena *arena, struct str *members, const char *some)
{
    struct buffer others = {.arena = arena};
    for (size_t i = 0; i < members->len; i++)
        if (!strchr(some, members->ptr[i]))
            buffer_byte(&others, members->ptr[i]);
    bool has_all = members->len - others.length == strlen(some);
    if (has_all)
        *members = buffer_text(&others);
    return has_all;
}

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define PUNCTUATION "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

/* Returns a phrase such as "letters, digits or '-_'". */
static const char *name_members(struct arena *arena, struct str members, bool is_plural)
{
    static const struct {
        const char *members, *name;
    } classes[] = {{LOWER_CASE UPPER_CASE DIGITS PUNCTUATION, "visible ASCII character"},
                   {LOWER_CASE UPPER_CASE, "letter"},
                   {LOWER_CASE, "lower-case letter"},
                   {UPPER_CASE, "upper-case letter"},
                   {DIGITS "abcdefABCDEF", "hex digit"},
                   {DIGITS "abcdef", "lower-case hex digit"},
                   {DIGITS, "digit"}};
    struct strs names = {0};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (take_members(arena, &members, classes[i].members))
            ARRAY_PUSH(
                arena, &names,
                str_from(arena_printf(arena, "%s%s", classes[i].name, is_plural ? "s" : "")));
    if (members.len > MOST_LISTED_BYTES && strstr(DIGITS, members.ptr)) {
        ARRAY_PUSH(arena, &names,
                   str_from(arena_printf(arena, "digit%s from %c to %c", is_plural ? "s" : "",
                                         members.ptr[0], members.ptr[members.len - 1])));
    } else if (members.len) {
        const char *others = shown_word(arena, members);
        ARRAY_PUSH(arena, &names,
                   str_from(arena_printf(arena, *others == '\'' ? "%s%s" : "%s'%s'",
                                         names.count || members.len == 1 ? "" : "of ", others)));
    }
    struct buffer phrase = {.arena = arena};
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&phrase, "%s%s",
                      i == 0                ? ""
                      : i + 1 < names.count ? ", "
                                            : " or ",
                      names.items[i].ptr);
    return buffer_text(&phrase).ptr;
}

static const char *name_count(struct arena *arena, uint32_t least, uint32_t most)
{
    return least == most               ? arena_printf(arena, "%u", least)
           : most == PATTERN_UNBOUNDED ? arena_printf(arena, "%u or more", least)
                                       : arena_printf(arena, "%u to %u", least, most);
}

/* For a set that holds most bytes, and so is better told by those that it lacks. */
static const char *name_text(struct arena *arena, struct str lacking, uint32_t least, uint32_t most)
{
    const char *text = most != PATTERN_UNBOUNDED || least > 1
                           ? arena_printf(arena, "text of %s byte%s",
                                          name_count(arena, least, most), most == 1 ? "" : "s")
                       : least ? "non-empty text"
                               : "any text";
    if (!lacking.len)
        return text;
    const char *names = name_members(arena, lacking, true);
    return arena_printf(arena, "%s without %s%s", text,
                        str_starts_with(str_from(names), "of ") ? "any " : "", names);
}

static void flush_literal(struct reader *reader)
{
    struct str literal = buffer_text(&reader->literal);
    if (!literal.len)
        return;
    const char *equals = strchr(literal.ptr, '=');
    reader->has_values |= reader->text.length || literal.ptr[0] != '-' ||
                          (equals ? equals[1] != '\0' : literal.len > strlen("-x"));
    buffer_puts(&reader->text, shown_literal(reader->text.arena, literal));
    reader->literal.length = 0;
}

static void put_sign(struct reader *reader, const char *sign)
{
    flush_literal(reader);
    buffer_puts(&reader->text, sign);
}

static const char *name_run(struct arena *arena, const struct byte_set *set, uint32_t least,
                            uint32_t most)
{
    struct str members = members_of(arena, set, true);
    const char *count = name_count(arena, least, most);
    if (members.len > UINT8_MAX / 2)
        return name_text(arena, members_of(arena, set, false), least, most);
    if (!str_is(members, DIGITS) || least == 0 || most == 1)
        return arena_printf(arena, "%s %s", count, name_members(arena, members, most != 1));
    return least == 1 && most == PATTERN_UNBOUNDED
               ? "number"
               : arena_printf(arena, "number, %s digits", count);
}

static bool put_blank(struct reader *reader, const char *blank)
{
    put_sign(reader, arena_printf(reader->text.arena, "<%s>", blank));
    return ++reader->blanks <= MOST_BLANKS;
}

static bool read_run(struct reader *reader, const struct byte_set *set, uint32_t least,
                     uint32_t most)
{
    struct arena *arena = reader->text.arena;
    return members_of(arena, set, true).len && put_blank(reader, name_run(arena, set, least, most));
}

/* `[a-z][a-z0-9]*` is one run, whose first byte is held to less. Returns null for any other pair.
 */
static const char *name_led_run(struct arena *arena, const struct pattern *first,
                                const struct pattern *rest)
{
    if (first->kind != PATTERN_SET || rest->kind != PATTERN_REPEAT ||
        rest->last_part->kind != PATTERN_SET || rest->most < 2)
        return NULL;
    struct str leading = members_of(arena, first->set, true);
    struct str others = members_of(arena, rest->last_part->set, true);
    if (!leading.len || !take_members(arena, &others, leading.ptr))
        return NULL;
    const char *run = name_run(arena, rest->last_part->set, rest->least + 1,
                               rest->most + (rest->most != PATTERN_UNBOUNDED));
    if (!others.len)
        return run;
    bool names_others = others.len < leading.len;
    const char *names = name_members(arena, names_others ? others : leading, false);
    return arena_printf(arena, "%s, %sstarting with %s%s", run, names_others ? "not " : "",
                        *names == '\'' ? "" : "any ", names);
}

static bool read_node(struct reader *reader, const struct pattern *node);

static bool read_parts(struct reader *reader, struct patterns parts, const char *between)
{
    for (size_t i = 0; i < parts.count; i++) {
        if (i > 0 && between)
            put_sign(reader, between);
        const char *run =
            between || i + 1 == parts.count
                ? NULL
                : name_led_run(reader->text.arena, parts.items[i], parts.items[i + 1]);
        if (!(run ? put_blank(reader, run) : read_node(reader, parts.items[i])) ||
            reader->text.length + reader->literal.length > LONGEST_PROSE)
            return false;
        i += run != NULL;
    }
    return true;
}

/* Returns the one node that a group holds, or the node itself. */
static const struct pattern *ungrouped(const struct pattern *node)
{
    while ((node->kind == PATTERN_SEQUENCE || node->kind == PATTERN_CHOICE) && node->last_part &&
           !node->last_part->previous)
        node = node->last_part;
    return node;
}

static bool read_enclosed(struct reader *reader, const struct pattern *node, const char *opening,
                          const char *closing)
{
    put_sign(reader, opening);
    bool is_simple = node->kind == PATTERN_CHOICE
                         ? read_parts(reader, parts_of(reader->text.arena, node), "|")
                         : read_node(reader, node);
    put_sign(reader, closing);
    return is_simple;
}

static bool read_repeat(struct reader *reader, const struct pattern *repeat)
{
    const struct pattern *part = ungrouped(repeat->last_part);
    struct byte_set one = {{0}};
    if (repeat->least == 0 && repeat->most == 1)
        return read_enclosed(reader, part, "[", "]");
    if (part->kind == PATTERN_BYTE)
        byte_set_add(&one, part->byte);
    return (part->kind == PATTERN_BYTE || part->kind == PATTERN_SET) &&
           read_run(reader, part->kind == PATTERN_SET ? part->set : &one, repeat->least,
                    repeat->most);
}

static bool read_node(struct reader *reader, const struct pattern *node)
{
    node = ungrouped(node);
    switch (node->kind) {
    case PATTERN_BYTE:
        buffer_byte(&reader->literal, (char)node->byte);
        return node->byte != 0;
    case PATTERN_SET:
        return read_run(reader, node->set, 1, 1);
    case PATTERN_SEQUENCE:
        return read_parts(reader, parts_of(reader->text.arena, node), NULL);
    case PATTERN_CHOICE:
        return read_enclosed(reader, node, "(", ")");
    case PATTERN_REPEAT:
        return read_repeat(reader, node);
    default:
        return false;
    }
}

struct prose read_pattern(struct arena *arena, const struct pattern *pattern)
{
    struct reader reader = {.text.arena = arena, .literal.arena = arena};
    bool is_simple = pattern->kind == PATTERN_SEQUENCE
                         ? read_parts(&reader, parts_between_anchors(arena, pattern), NULL)
                         : read_node(&reader, pattern);
    flush_literal(&reader);
    is_simple &= reader.text.length <= LONGEST_PROSE;
    return (struct prose){is_simple ? buffer_text(&reader.text).ptr : NULL, reader.has_values};
}
