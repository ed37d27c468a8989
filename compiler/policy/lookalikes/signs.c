#include "compiler/policy/lookalikes/signs.h"

/* The curly quotes are U+2018 to U+201F, which differ only in their last byte. */
enum { CURLY_LENGTH = 3, FIRST_CURLY = 0x98, LAST_CURLY = 0x9f };

struct lookalike lookalike_at(enum likeness likeness, const char *at)
{
    return at ? (struct lookalike){likeness, {at, 1}} : (struct lookalike){0};
}

size_t identifier_length(const char *at)
{
    size_t length = 0;
    while (at[length] == '_' || isalnum((unsigned char)at[length]))
        length++;
    return isdigit((unsigned char)at[0]) ? 0 : length;
}

/* `//host/share` and `//package:target` are words in their own right. */
static bool starts_slash_comment(const char *at, bool follows_gap)
{
    if (at[0] != '/' || !is_among(at[1], "/*"))
        return false;
    if (!follows_gap)
        return at[1] == '/' && is_gap(at[2]);
    char after = at[2 + identifier_length(at + 2)];
    return !after || is_gap(after);
}

struct lookalike comment_lookalike(struct str text)
{
    for (const char *at = text.ptr; (at = strpbrk(at, ";#/")); at++) {
        bool follows_gap = at > text.ptr && is_gap(at[-1]);
        if (*at == ';' ? follows_gap || is_gap(at[1]) : *at == '#' && follows_gap && is_gap(at[1]))
            return lookalike_at(LIKE_COMMENT, at);
        if (starts_slash_comment(at, follows_gap))
            return (struct lookalike){LIKE_COMMENT, {at, 2}};
    }
    return (struct lookalike){0};
}

static bool starts_curly_quote(const char *at)
{
    return at[0] == '\xe2' && at[1] == '\x80' && (unsigned char)at[2] >= FIRST_CURLY &&
           (unsigned char)at[2] <= LAST_CURLY;
}

bool starts_quote(const char *at)
{
    return is_among(*at, "\"'`") || starts_curly_quote(at);
}

struct lookalike quotation_lookalike(struct str text)
{
    if (text.len < 2 || !starts_quote(text.ptr))
        return (struct lookalike){0};
    bool is_closed =
        starts_curly_quote(text.ptr)
            ? text.len > CURLY_LENGTH && starts_curly_quote(text.ptr + text.len - CURLY_LENGTH)
            : text.ptr[text.len - 1] == text.ptr[0];
    return is_closed ? (struct lookalike){LIKE_QUOTATION, text} : (struct lookalike){0};
}

bool starts_variable(const char *at)
{
    if (*at == '$')
        return is_among(at[1], "{(") || identifier_length(at + 1);
    /* A shorter name is more likely part of a date's format, or of `%C3%A9`. */
    size_t length = *at == '%' ? identifier_length(at + 1) : 0;
    return length > 2 && at[1 + length] == '%';
}
