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

static void append_number(struct text *text, uint64_t number, int width)
{
    char digits[24];
    char *start = digits + sizeof digits;
    do
        *--start = (char)('0' + number % 10);
    while ((number /= 10) | (--width > 0));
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

void text_vformat(struct text *text, enum quoting quoting, const char *format, va_list arguments)
{
    for (;; format++) {
        const char *literal = format;
        while (*format && *format != '%')
            format++;
        text_append(text, literal, (size_t)(format - literal));
        if (!*format++)
            return;
        int width = (int)read_decimal(&format);
        if (*format == 's') {
            append_quoted(text, quoting, va_arg(arguments, const char *));
            continue;
        }
        long long number = *format == 'd' ? va_arg(arguments, int) : va_arg(arguments, long long);
        format += *format == 'd' ? 0 : 2;
        if (number < 0)
            append_quoted(text, quoting, NULL);
        else
            append_number(text, (uint64_t)number, width);
    }
}

void text_format(struct text *text, enum quoting quoting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, quoting, format, arguments);
    va_end(arguments);
}

char *formatted(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, QUOTE_NOTHING, format, arguments);
    va_end(arguments);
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

int64_t read_decimal(const char **cursor)
{
    const char *start = *cursor;
    uint64_t number = 0;
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        number = number * 10 + (uint64_t)(**cursor - '0');
    return *cursor == start || *cursor - start > 18 ? -1 : (int64_t)number;
}
