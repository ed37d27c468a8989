#include "compiler/syntax/pattern.h"

#include "compiler/syntax/pattern_lexer.h"

#include <string.h>

struct parser {
    struct arena *arena;
    const char *start;
    struct str rest;
    struct pattern_token token;
    struct pattern_error *error;
};

static void advance(struct parser *parser)
{
    next_pattern_token(&parser->rest, &parser->token);
}

static struct pattern *reject(struct parser *parser, struct str fault, const char *cause,
                              const char *help)
{
    *parser->error = fault_in_pattern(parser->start, fault, cause, help);
    return NULL;
}

static struct pattern *new_node(struct arena *arena, struct pattern shape)
{
    struct pattern *node = arena_take(arena, 1, sizeof *node);
    *node = shape;
    node->size = 1;
    return node;
}

static struct pattern *new_byte(struct arena *arena, uint8_t byte)
{
    return new_node(arena, (struct pattern){.kind = PATTERN_BYTE, .byte = byte});
}

static void add_part(struct pattern *whole, struct pattern *part, uint64_t part_size)
{
    uint64_t size = whole->size + part_size;
    whole->size = size > PATTERN_MAX_SIZE ? PATTERN_MAX_SIZE + 1 : (uint32_t)size;
    part->previous = whole->last_part;
    whole->last_part = part;
}

static struct pattern *new_repeat(struct arena *arena, struct pattern *part, uint32_t least,
                                  uint32_t most)
{
    struct pattern *repeat =
        new_node(arena, (struct pattern){.kind = PATTERN_REPEAT, .least = least, .most = most});
    uint64_t copies = most != PATTERN_UNBOUNDED ? most : least;
    add_part(repeat, part, (copies ? copies : 1) * (part->size + 1));
    return repeat;
}

static struct pattern *parse_choice(struct parser *parser, unsigned depth);

static struct pattern *too_deep(struct parser *parser)
{
    return reject(parser, parser->token.text, "groups and repeats are nested more than 100 deep",
                  "simplify the pattern");
}

static struct pattern *parse_group(struct parser *parser, unsigned depth)
{
    struct str opening = parser->token.text;
    if (depth >= PATTERN_MAX_DEPTH)
        return too_deep(parser);
    advance(parser);
    struct pattern *group = parse_choice(parser, depth + 1);
    if (group && parser->token.kind != LEXED_CLOSE)
        return reject(parser, opening, "this `(` is never closed",
                      "add a `)`, or write `\\(` for a plain one; `#` is `\\x23`, and in a form "
                      "or an option a space is `\\x20`");
    return group;
}

/* Leaves the atom's last token current. */
static struct pattern *parse_atom(struct parser *parser, unsigned depth)
{
    const struct pattern_token *token = &parser->token;
    switch (token->kind) {
    case LEXED_BYTE:
        return new_byte(parser->arena, token->byte);
    case LEXED_SET: {
        struct byte_set *set = arena_take(parser->arena, 1, sizeof *set);
        *set = token->set;
        return new_node(parser->arena, (struct pattern){.kind = PATTERN_SET, .set = set});
    }
    case LEXED_START:
        return new_node(parser->arena, (struct pattern){.kind = PATTERN_START});
    case LEXED_END:
        return new_node(parser->arena, (struct pattern){.kind = PATTERN_END});
    case LEXED_OPEN:
        return parse_group(parser, depth);
    case LEXED_REPEAT:
        return reject(parser, token->text, "there is nothing here to repeat",
                      "a pattern is a regular expression, so any text is `.*`, as in `.*\\.log`; "
                      "put `\\` before a plain `*`, `+` or `?`");
    default:
        return reject(parser, token->text, token->cause, token->help);
    }
}

static struct pattern *parse_repeats(struct parser *parser, unsigned depth)
{
    bool is_anchor = parser->token.kind == LEXED_START || parser->token.kind == LEXED_END;
    struct pattern *part = parse_atom(parser, depth);
    if (!part)
        return NULL;
    for (advance(parser); !is_anchor && parser->token.kind == LEXED_REPEAT; advance(parser)) {
        if (depth++ > PATTERN_MAX_DEPTH)
            return too_deep(parser);
        part = new_repeat(parser->arena, part, parser->token.least, parser->token.most);
    }
    return part;
}

static bool ends_sequence(enum pattern_token_kind kind)
{
    return kind == LEXED_NOTHING_MORE || kind == LEXED_BAR || kind == LEXED_CLOSE;
}

static struct pattern *parse_sequence(struct parser *parser, unsigned depth)
{
    struct pattern *sequence = new_node(parser->arena, (struct pattern){.kind = PATTERN_SEQUENCE});
    struct pattern *part = NULL;
    while (!ends_sequence(parser->token.kind)) {
        part = parse_repeats(parser, depth);
        if (!part)
            return NULL;
        add_part(sequence, part, part->size);
    }
    return part && !part->previous ? part : sequence;
}

static struct pattern *parse_choice(struct parser *parser, unsigned depth)
{
    struct pattern *part = parse_sequence(parser, depth);
    if (!part || parser->token.kind != LEXED_BAR)
        return part;
    struct pattern *choice = new_node(parser->arena, (struct pattern){.kind = PATTERN_CHOICE});
    for (; part; part = parse_sequence(parser, depth)) {
        add_part(choice, part, part->size + 1);
        if (parser->token.kind != LEXED_BAR)
            return choice;
        advance(parser);
    }
    return NULL;
}

static struct pattern *new_wildcard(struct arena *arena)
{
    static const struct byte_set any = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    struct pattern *byte = new_node(arena, (struct pattern){.kind = PATTERN_SET, .set = &any});
    return new_repeat(arena, byte, 0, PATTERN_UNBOUNDED);
}

static const struct pattern *parse_name(struct arena *arena, enum pattern_dialect dialect,
                                        struct str text)
{
    struct pattern *name = new_node(arena, (struct pattern){.kind = PATTERN_SEQUENCE});
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        if (dialect == DIALECT_UPPER_NAME && byte >= 'a' && byte <= 'z')
            byte -= 'a' - 'A';
        bool is_wild = byte == '*' && dialect != DIALECT_LITERAL;
        struct pattern *part = is_wild ? new_wildcard(arena) : new_byte(arena, byte);
        add_part(name, part, part->size);
    }
    return name;
}

const struct pattern *parse_pattern(struct arena *arena, enum pattern_dialect dialect,
                                    struct str text, struct pattern_error *error)
{
    if (dialect != DIALECT_REGEX)
        return parse_name(arena, dialect, text);
    struct parser parser = {.arena = arena, .start = text.ptr, .rest = text, .error = error};
    advance(&parser);
    const struct pattern *pattern = parse_choice(&parser, 0);
    if (pattern && parser.token.kind == LEXED_CLOSE)
        return reject(&parser, parser.token.text, "this `)` closes nothing",
                      "write `\\)` for a plain one");
    return pattern;
}

bool name_has_wildcard(struct str name)
{
    return name.len && memchr(name.ptr, '*', name.len);
}
