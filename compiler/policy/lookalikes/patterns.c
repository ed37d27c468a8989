/* What a pattern for one argument can look like. */
#include "compiler/policy/lookalikes/signs.h"
#include "compiler/syntax/pattern_lexer.h"

/* Stands for each byte of a bracket expression, an escape or a count. */
#define MASK '\1'

/* Returns a copy of the pattern in which nothing is left of those, as they are surely meant. */
static struct str mask_pattern(struct arena *arena, struct str text)
{
    char *masked = str_copy(arena, text);
    struct pattern_token token;
    for (struct str rest = text; rest.len;) {
        next_pattern_token(&rest, &token);
        if (token.text.len > 1 && token.kind != LEXED_FAULT)
            memset(masked + (token.text.ptr - text.ptr), MASK, token.text.len);
    }
    return (struct str){masked, text.len};
}

/* What is known of a masked pattern as a whole. */
struct shape {
    const char *start;
    bool is_plain;      /* it has no repeat and no group */
    bool is_option;     /* it starts with a `-` */
    const char *equals; /* its first `=`, or null */
};

/* `Bearer .*`, `.* .*` and `--title=two words` are each one argument, but `-e .*` is two. */
static bool gap_separates(const struct shape *shape, const char *at)
{
    const char *next = at + strspn(at, " \t");
    if (at[-1] == ',' || (*next == '|' && is_gap(next[1])))
        return true;
    if (shape->is_option)
        return !shape->equals || shape->equals > at || *next == '-';
    bool joins_wildcards = strncmp(shape->start, ".*", 2) == 0 && at > shape->start + 2 &&
                           strncmp(next, ".*", 2) == 0 && next[2] && at[-1] != ':';
    return shape->is_plain || joins_wildcards;
}

/* A compiler's `-Wl,-rpath` is one argument, and so is `--keys=a,b`. */
static bool comma_separates(const struct shape *shape, const char *at)
{
    if (strncmp(shape->start, "-W", 2) == 0)
        return false;
    return (shape->is_option && at[1] == '-') ||
           (shape->is_plain && (!shape->equals || shape->equals > at));
}

/* `--token=*` repeats the `=`, and so does not match `--token=secret`. */
static bool is_shell_star(const char *at)
{
    return !is_among(at[-1], ".) \1") && (!at[1] || is_among(at[1], "|)./$") || at[-1] == '/');
}

static enum likeness likeness_at(const struct shape *shape, const char *at)
{
    if (*at == '$' && starts_variable(at))
        return LIKE_VARIABLE;
    if (at == shape->start)
        return LIKE_NOTHING;
    if (*at == '*' && is_shell_star(at))
        return LIKE_WILDCARD;
    bool separates = is_gap(*at) ? !is_gap(at[-1]) && gap_separates(shape, at)
                                 : is_among(*at, ",;") && comma_separates(shape, at);
    return separates ? LIKE_LIST : LIKE_NOTHING;
}

/* As a pattern, `["-a", "-b"]` is a bracket expression, and matches one byte. */
static bool is_bracketed_list(struct str text)
{
    const char *comma = str_find(text, ", ");
    if (text.ptr[0] != '[' || strchr(text.ptr, ']') != text.ptr + text.len - 1)
        return false;
    return (starts_quote(text.ptr + 1) && text.len > strlen("['']") &&
            text.ptr[text.len - 2] == text.ptr[1]) ||
           (comma && isalnum((unsigned char)comma[-1]) && comma[2] != ']');
}

/* A comment is made of words, so `.*; .*` has none. */
static bool starts_prose(const char *at)
{
    return !is_among(at[strspn(at, " \t")], ".|)\1");
}

static struct lookalike masked_lookalike(struct str masked)
{
    const struct shape shape = {.start = masked.ptr,
                                .is_plain = !strpbrk(masked.ptr, "*+?("),
                                .is_option = masked.ptr[masked.ptr[0] == '^'] == '-',
                                .equals = strchr(masked.ptr, '=')};
    struct lookalike found = comment_lookalike(masked);
    if (found.likeness && starts_prose(found.part.ptr + found.part.len))
        return found;
    if ((found = quotation_lookalike(masked)).likeness)
        return found;
    if (shape.equals &&
        (found = quotation_lookalike(str_between(shape.equals + 1, masked.ptr + masked.len)))
            .likeness)
        return found;
    for (const char *at = masked.ptr; *at; at++) {
        enum likeness likeness = likeness_at(&shape, at);
        if (likeness)
            return lookalike_at(likeness, at);
    }
    return (struct lookalike){0};
}

struct lookalike pattern_lookalike(struct arena *arena, struct str text)
{
    if (is_bracketed_list(text))
        return lookalike_at(LIKE_LIST, text.ptr);
    struct str masked = mask_pattern(arena, text);
    struct lookalike found = masked_lookalike(masked);
    if (found.likeness)
        found.part.ptr = text.ptr + (found.part.ptr - masked.ptr);
    return found;
}
