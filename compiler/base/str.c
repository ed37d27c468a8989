#include "compiler/base/str.h"

#include <stdlib.h>
#include <string.h>

struct str str_from(const char *string)
{
    return (struct str){string, string ? strlen(string) : 0};
}

struct str str_between(const char *start, const char *end)
{
    return (struct str){start, (size_t)(end - start)};
}

char *str_copy(struct arena *arena, struct str text)
{
    char *copy = arena_take(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}

bool str_equal(struct str left, struct str right)
{
    return left.len == right.len && (!left.len || memcmp(left.ptr, right.ptr, left.len) == 0);
}

bool str_is(struct str text, const char *string)
{
    return str_equal(text, str_from(string));
}

bool str_is_any_case(struct str text, const char *string)
{
    for (size_t i = 0; i < text.len; i++)
        if (!string[i] || lower_case(text.ptr[i]) != lower_case(string[i]))
            return false;
    return !string[text.len];
}

bool str_is_listed(struct str text, const char *const *words)
{
    for (; *words; words++)
        if (str_is_any_case(text, *words))
            return true;
    return false;
}

int str_compare(struct str left, struct str right)
{
    size_t common = left.len < right.len ? left.len : right.len;
    int order = common ? memcmp(left.ptr, right.ptr, common) : 0;
    return order ? order : (left.len > right.len) - (left.len < right.len);
}

static int compare_slices(const void *left, const void *right)
{
    return str_compare(*(const struct str *)left, *(const struct str *)right);
}

void strs_sort(struct strs *slices)
{
    if (slices->count > 1)
        qsort(slices->items, slices->count, sizeof(struct str), compare_slices);
}

bool str_starts_with(struct str text, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.len || text.ptr[i] != prefix[i])
            return false;
    return true;
}

bool str_ends_with(struct str text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.len >= length && str_is(str_skip(text, text.len - length), suffix);
}

const char *str_find(struct str text, const char *part)
{
    while (text.len) {
        const char *at = memchr(text.ptr, part[0], text.len);
        if (!at || str_starts_with(str_between(at, text.ptr + text.len), part))
            return at;
        text = str_between(at + 1, text.ptr + text.len);
    }
    return NULL;
}

bool str_take_prefix(struct str *text, const char *prefix)
{
    if (!str_starts_with(*text, prefix))
        return false;
    *text = str_skip(*text, strlen(prefix));
    return true;
}

struct str str_skip(struct str text, size_t count)
{
    return count ? (struct str){text.ptr + count, text.len - count} : text;
}

static bool is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct str str_trim(struct str text)
{
    while (text.len && is_blank(text.ptr[0]))
        text = str_skip(text, 1);
    while (text.len && is_blank(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

bool str_cut(struct str text, char separator, struct str *before, struct str *after)
{
    const char *at = text.len ? memchr(text.ptr, separator, text.len) : NULL;
    *before = at ? str_between(text.ptr, at) : text;
    *after = str_skip(text, at ? before->len + 1 : text.len);
    return at != NULL;
}

bool str_next_word(struct str *rest, struct str *word)
{
    *rest = str_trim(*rest);
    *word = (struct str){rest->ptr, 0};
    while (word->len < rest->len && !is_blank(word->ptr[word->len]))
        word->len++;
    *rest = str_skip(*rest, word->len);
    return word->len > 0;
}

static unsigned digit_value(char byte)
{
    if (byte >= '0' && byte <= '9')
        return (unsigned)(byte - '0');
    return byte >= 'a' && byte <= 'f' ? (unsigned)(byte - 'a' + 10) : UINT8_MAX;
}

bool str_to_number(struct str text, unsigned base, uint64_t *number)
{
    uint64_t total = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned digit = digit_value(lower_case(text.ptr[i]));
        if (digit >= base || __builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit, &total))
            return false;
    }
    *number = total;
    return text.len > 0;
}
