#include "runtime/base/escape.h"

#include <stdbool.h>
#include <stdint.h>

size_t utf8_sequence(const char *bytes, size_t length)
{
    const uint8_t *in = (const uint8_t *)bytes;
    if (in[0] < 0x80)
        return 1;
    size_t size = in[0] < 0xe0 ? 2 : in[0] < 0xf0 ? 3 : 4;
    if (in[0] < 0xc2 || in[0] > 0xf4 || size > length)
        return 0;
    /* The second byte's range excludes overlong forms, surrogates and all past U+10FFFF. */
    int low = in[0] == 0xe0 ? 0xa0 : in[0] == 0xf0 ? 0x90 : 0x80;
    int high = in[0] == 0xed ? 0x9f : in[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf)
        if (in[i] < low || in[i] > high)
            return 0;
    return size;
}

size_t escape_hex(char *out, const char *bytes, size_t length)
{
    for (size_t i = 0; i < 2 * length; i++)
        out[i] = "0123456789abcdef"[(uint8_t)bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return 2 * length;
}

static char *put_bytes(char *out, const char *bytes, size_t length)
{
    while (length--)
        *out++ = *bytes++;
    return out;
}

/* C0, DEL or C1. A receipt often goes to a terminal, so JSON escapes all of them too. */
static bool is_control(const uint8_t *in, size_t size)
{
    return in[0] < 0x20 || in[0] == 0x7f || (size == 2 && in[0] == 0xc2 && in[1] < 0xa0);
}

/* U+2028 to U+202E and U+2066 to U+2069: they break or reorder the line around them. */
static bool reorders_text(const uint8_t *in, size_t size)
{
    return size == 3 && in[0] == 0xe2 &&
           ((in[1] == 0x80 && in[2] >= 0xa8 && in[2] <= 0xae) ||
            (in[1] == 0x81 && in[2] >= 0xa6 && in[2] <= 0xa9));
}

size_t escape_json(char *out, const char *bytes, size_t length)
{
    char *at = out;
    for (const char *end = bytes + length; bytes < end;) {
        size_t size = utf8_sequence(bytes, (size_t)(end - bytes));
        if (size == 0) {
            at = put_bytes(at, "\xef\xbf\xbd", 3);
            size = 1;
        } else if (*bytes == '\n') {
            at = put_bytes(at, "\\n", 2);
        } else if (is_control((const uint8_t *)bytes, size)) {
            at = put_bytes(at, "\\u00", 4);
            at += escape_hex(at, bytes + size - 1, 1);
        } else if (reorders_text((const uint8_t *)bytes, size)) {
            char low_byte = (char)((bytes[1] & 3) << 6 | (bytes[2] & 0x3f));
            at = put_bytes(at, "\\u20", 4);
            at += escape_hex(at, &low_byte, 1);
        } else {
            if (*bytes == '"' || *bytes == '\\')
                *at++ = '\\';
            at = put_bytes(at, bytes, size);
        }
        bytes += size;
    }
    return (size_t)(at - out);
}

size_t escape_terminal(char *out, const char *bytes, size_t length)
{
    char *at = out;
    for (const char *end = bytes + length; bytes < end;) {
        const uint8_t *in = (const uint8_t *)bytes;
        size_t size = utf8_sequence(bytes, (size_t)(end - bytes));
        if (size == 0 || is_control(in, size) || reorders_text(in, size)) {
            at = put_bytes(at, "\\x", 2);
            at += escape_hex(at, bytes++, 1);
        } else {
            at = put_bytes(at, bytes, size);
            bytes += size;
        }
    }
    return (size_t)(at - out);
}
