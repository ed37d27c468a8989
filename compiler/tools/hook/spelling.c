#include "compiler/tools/hook/spelling.h"

#include <string.h>

enum { LONGEST_SPACE = 3 };

static bool is_space(struct str character, enum language language)
{
    static const char *const wide[] = {
        "\xc2\xa0",     "\xe1\x9a\x80", "\xe2\x80\xa8", "\xe2\x80\xa9",
        "\xe2\x80\xaf", "\xe2\x81\x9f", "\xe3\x80\x80", NULL};
    static const char *const own[] = {[JAVASCRIPT] = "\xef\xbb\xbf", [RUST] = "\xc2\x85"};
    uint8_t first = (uint8_t)character.ptr[0], last = (uint8_t)character.ptr[character.len - 1];
    if (character.len == 1 || first < 0x80)
        return character.len == 1 && (first == ' ' || (first >= '\t' && first <= '\r'));
    return str_is_listed(character, wide) || str_is(character, own[language]) ||
           (character.len == 3 && str_starts_with(character, "\xe2\x80") && last <= 0x8a);
}

static size_t space_at(struct str text, bool at_end, enum language language)
{
    for (size_t length = 1; length <= LONGEST_SPACE && length <= text.len; length++)
        if (is_space((struct str){text.ptr + (at_end ? text.len - length : 0), length}, language))
            return length;
    return 0;
}

struct str without_leading_space(struct str text, enum language language)
{
    for (size_t length; (length = space_at(text, false, language));)
        text = str_skip(text, length);
    return text;
}

struct str without_trailing_space(struct str text, enum language language)
{
    for (size_t length; (length = space_at(text, true, language));)
        text.len -= length;
    return text;
}

bool next_token(struct str *rest, struct str *word)
{
    *word = *rest = without_leading_space(*rest, JAVASCRIPT);
    while (rest->len && !space_at(*rest, false, JAVASCRIPT))
        *rest = str_skip(*rest, 1);
    word->len -= rest->len;
    return word->len > 0;
}

const char *start_of(struct arena *arena, struct str text, size_t most)
{
    while (most && most < text.len && ((uint8_t)text.ptr[most] & 0xc0) == 0x80)
        most--;
    return str_copy(arena, (struct str){text.ptr, most < text.len ? most : text.len});
}

struct str percent_decoded(struct arena *arena, struct str text)
{
    char *decoded = ARENA_NEW(arena, char, text.len + 1), *out = decoded;
    for (size_t i = 0; i < text.len; i++) {
        uint64_t byte = (uint8_t)text.ptr[i], escaped;
        if (byte == '%' && i + 2 < text.len &&
            str_to_number((struct str){text.ptr + i + 1, 2}, 16, &escaped)) {
            byte = escaped;
            i += 2;
        }
        *out++ = (char)byte;
    }
    return str_between(decoded, out);
}
