#include "runtime/base/text.h"

#include "runtime/base/escape.h"

/* Returns the end of the text, with room there for `length` bytes and a NUL. */
static char *text_reserve(struct text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * text->length + length + 48;
        char *bytes = allocate(text->capacity);
        if (text->length)
            memcpy(bytes, text->bytes, text->length);
        text->bytes = bytes;
    }
    return text->bytes + text->length;
}

static void text_extend(struct text *text, size_t length)
{
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    memcpy(text_reserve(text, length), bytes, length);
    text_extend(text, length);
}

void text_put(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_number(struct text *text, uint64_t number, int width)
{
    char digits[24];
    char *start = digits + sizeof digits;
    for (; number > 0 || width > 0; number /= 10, width--)
        *--start = (char)('0' + number % 10);
    text_append(text, start, (size_t)(digits + sizeof digits - start));
}

static void append_quoted(struct text *text, enum quoting quoting, const char *string)
{
    if (!string) {
        text_append(text, "null", 4);
        return;
    }
    size_t length = strlen(string);
    if (quoting == QUOTE_NOTHING) {
        text_append(text, string, length);
        return;
    }
    size_t quotes = quoting != QUOTE_TERMINAL;
    text_append(text, "\"", quotes);
    char *out = text_reserve(text, length * ESCAPE_GROWTH);
    text_extend(text, quoting == QUOTE_TERMINAL ? escape_terminal(out, string, length)
                      : quoting == QUOTE_JSON   ? escape_json(out, string, length)
                                                : escape_hex(out, string, length));
    text_append(text, "\"", quotes);
}

void text_fill(struct text *text, enum quoting quoting, const char *const *format)
{
    for (const char *at = *format;; at += 2) {
        const char *literal = at;
        while (*at && (at[0] != '%' || at[1] != 's'))
            at++;
        text_append(text, literal, (size_t)(at - literal));
        if (!*at)
            return;
        append_quoted(text, quoting, *++format);
    }
}

char *filled(enum quoting quoting, const char *const *format)
{
    struct text text = {0};
    text_fill(&text, quoting, format);
    return text.bytes;
}

char *decimal(uint64_t number)
{
    struct text text = {0};
    text_number(&text, number, 1);
    return text.bytes;
}

char *substring(const char *bytes, size_t length)
{
    return memcpy(allocate(length + 1), bytes, length);
}

const char *after_prefix(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix)
            return NULL;
    return string;
}

const char *replaced(const char *string, const char *placeholder, const char *value)
{
    if (!strchr(string, '{'))
        return string;
    struct text result = {0};
    while (*string) {
        const char *rest = after_prefix(string, placeholder);
        if (rest)
            text_put(&result, value);
        else
            text_append(&result, string, 1);
        string = rest ? rest : string + 1;
    }
    return result.bytes;
}

uint64_t read_hex(const char *digits)
{
    uint64_t value = 0;
    for (; (*digits >= '0' && *digits <= '9') || (*digits >= 'a' && *digits <= 'f'); digits++)
        value = value * 16 + (uint64_t)(*digits <= '9' ? *digits - '0' : *digits - 'a' + 10);
    return value;
}

int64_t read_decimal(const char **cursor)
{
    const char *start = *cursor;
    uint64_t number = 0;
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        number = number * 10 + (uint64_t)(**cursor - '0');
    return *cursor == start || *cursor - start > 18 ? -1 : (int64_t)number;
}
