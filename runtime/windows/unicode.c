/* UTF-16 and UTF-8. The system's own conversions would replace lone surrogates. */
#include "runtime/base/escape.h"
#include "runtime/windows/win32.h"

size_t wide_length(const wchar_t *string)
{
    return (size_t)lstrlenW(string);
}

static char *encode_point(char *out, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int trailing = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[trailing] | point >> 6 * trailing);
    while (trailing--)
        *out++ = (char)(0x80 | (point >> 6 * trailing & 0x3f));
    return out;
}

char *narrow(const wchar_t *units, size_t count)
{
    char *bytes = allocate(3 * count + 1), *out = bytes;
    for (size_t i = 0; i < count; i++) {
        uint32_t point = units[i];
        if (i + 1 < count && IS_SURROGATE_PAIR(point, units[i + 1]))
            point = 0x10000 + ((point & 0x3ff) << 10 | (units[++i] & 0x3ffU));
        out = encode_point(out, point);
    }
    return bytes;
}

/* Returns the code point that starts these bytes, or U+FFFD, and sets how many it took. */
static uint32_t decode_point(const char *bytes, size_t length, size_t *size)
{
    const uint8_t *in = (const uint8_t *)bytes;
    bool is_surrogate = length >= 3 && in[0] == 0xed && in[1] >> 5 == 5 && in[2] >> 6 == 2;
    *size = is_surrogate ? 3 : utf8_sequence(bytes, length);
    if (*size <= 1) {
        *size = 1;
        return in[0] < 0x80 ? in[0] : 0xfffd;
    }
    uint32_t point = in[0] & (0x7fU >> *size);
    for (size_t i = 1; i < *size; i++)
        point = point << 6 | (in[i] & 0x3fU);
    return point;
}

wchar_t *widen_bytes(const char *bytes, size_t length, size_t *count)
{
    wchar_t *units = allocate((length + 1) * sizeof *units), *out = units;
    for (size_t size; length > 0; bytes += size, length -= size) {
        uint32_t point = decode_point(bytes, length, &size);
        if (point >= 0x10000) {
            *out++ = (wchar_t)(HIGH_SURROGATE_START + ((point - 0x10000) >> 10));
            point = LOW_SURROGATE_START + (point & 0x3ff);
        }
        *out++ = (wchar_t)point;
    }
    *count = (size_t)(out - units);
    return units;
}

wchar_t *widen(const char *string)
{
    size_t count;
    return widen_bytes(string, strlen(string), &count);
}
