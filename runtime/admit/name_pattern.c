#include "runtime/admit/name_pattern.h"

#include <stddef.h>

bool has_wildcard(const char *pattern)
{
    for (; *pattern; pattern += *pattern == '\\' && pattern[1] ? 2 : 1)
        if (*pattern == '*' || *pattern == '?' || *pattern == '[')
            return true;
    return false;
}

/* Moves past one character of UTF-8. Returns its bytes as a number, which keeps their order. */
static uint32_t take_character(const char **cursor, bool has_escapes)
{
    uint32_t value = 0;
    for (int length = 0; length < 4; length++) {
        const char *at = *cursor + (has_escapes && **cursor == '\\' && (*cursor)[1]);
        if (length > 0 && (value < 0xc0 || (*at & 0xc0) != 0x80))
            break;
        value = value << 8 | (uint8_t)*at;
        *cursor = at + 1;
    }
    return value;
}

/* Reads what follows a `[`. Returns what follows its `]`, or null if there is none. */
static const char *read_class(const char *at, uint32_t character, bool *holds, int64_t *steps_left)
{
    bool is_negated = *at == '!' || *at == '^', is_member = false;
    at += is_negated;
    for (const char *first = at; *at && (*at != ']' || at == first); --*steps_left) {
        uint32_t low = take_character(&at, true), high = low;
        if (*at == '-' && at[1] && at[1] != ']') {
            at++;
            high = take_character(&at, true);
        }
        is_member |= low <= character && character <= high;
    }
    *holds = is_member != is_negated;
    return *at ? at + 1 : NULL;
}

/* Whether a character fits the next part of a pattern, which is no star; moves past that. */
static bool character_fits(const char **pattern, uint32_t character, int64_t *steps_left)
{
    bool holds = true;
    const char *after = **pattern == '?'   ? *pattern + 1
                        : **pattern == '[' ? read_class(*pattern + 1, character, &holds, steps_left)
                                           : NULL;
    if (!after)
        return **pattern && take_character(pattern, true) == character;
    *pattern = after;
    return holds;
}

/* Only the last star ever needs to take more. */
bool name_fits(const char *pattern, const char *name, int64_t *steps_left)
{
    const char *after_star = NULL, *star_end = NULL;
    if (*name == '.' && pattern[*pattern == '\\'] != '.')
        return false;
    while ((*name || *pattern == '*') && --*steps_left >= 0) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (!character_fits(&pattern, take_character(&name, false), steps_left)) {
            if (!after_star)
                return false;
            take_character(&star_end, false);
            pattern = after_star;
            name = star_end;
        }
    }
    return !*name && !*pattern;
}
