#include "compiler/base/buffer.h"

#include "runtime/base/escape.h"

#include <string.h>

enum { FIRST_CAPACITY = 128, LONGEST_NUMBER = 20 };

char *buffer_reserve(struct buffer *out, size_t count)
{
    /* One byte always stays free for the NUL of buffer_text. */
    if (count >= out->capacity - out->length) {
        size_t capacity = out->capacity ? 2 * out->capacity : FIRST_CAPACITY;
        if (capacity <= out->length + count)
            capacity = out->length + count + 1;
        char *larger = arena_take(out->arena, capacity, 1);
        if (out->length)
            memcpy(larger, out->bytes, out->length);
        out->bytes = larger;
        out->capacity = capacity;
    }
    return out->bytes + out->length;
}

void buffer_append(struct buffer *out, struct str text)
{
    if (text.len)
        memcpy(buffer_reserve(out, text.len), text.ptr, text.len);
    out->length += text.len;
}

void buffer_puts(struct buffer *out, const char *string)
{
    buffer_append(out, str_from(string));
}

void buffer_byte(struct buffer *out, char byte)
{
    *buffer_reserve(out, 1) = byte;
    out->length++;
}

void buffer_repeat(struct buffer *out, char byte, size_t count)
{
    memset(buffer_reserve(out, count), byte, count);
    out->length += count;
}

void buffer_number(struct buffer *out, uint64_t number)
{
    char digits[LONGEST_NUMBER];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    buffer_append(out, str_between(first, digits + sizeof digits));
}

void buffer_vprintf(struct buffer *out, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = buffer_reserve(out, 0);
    size_t room = out->capacity - out->length;
    int length = vsnprintf(end, room, format, arguments);
    if (length > 0 && (size_t)length >= room)
        length = vsnprintf(buffer_reserve(out, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    if (length > 0)
        out->length += (size_t)length;
}

void buffer_printf(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
}

static void append_escaped(struct buffer *out, struct str text,
                           size_t (*escape)(char *, const char *, size_t))
{
    if (text.len)
        out->length += escape(buffer_reserve(out, text.len * ESCAPE_GROWTH), text.ptr, text.len);
}

void buffer_json(struct buffer *out, struct str text)
{
    buffer_byte(out, '"');
    append_escaped(out, text, escape_json);
    buffer_byte(out, '"');
}

void buffer_terminal(struct buffer *out, struct str text)
{
    append_escaped(out, text, escape_terminal);
}

void buffer_hex(struct buffer *out, struct str bytes)
{
    append_escaped(out, bytes, escape_hex);
}

struct str buffer_text(struct buffer *out)
{
    *buffer_reserve(out, 0) = '\0';
    return (struct str){out->bytes, out->length};
}

bool buffer_flush(struct buffer *out, FILE *stream)
{
    size_t length = out->length;
    out->length = 0;
    return !length || fwrite(out->bytes, 1, length, stream) == length;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buffer out = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&out, format, arguments);
    va_end(arguments);
    buffer_text(&out);
    return out.bytes;
}

const char *terminal_safe(struct arena *arena, struct str text)
{
    struct buffer out = {.arena = arena};
    buffer_terminal(&out, text);
    return buffer_text(&out).ptr;
}
