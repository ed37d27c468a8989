#include "runtime/linux/protocols/response.h"

#include "runtime/base/text.h"
#include "runtime/linux/protocols/wire.h"

static int status_in(const uint8_t *bytes, size_t length)
{
    char start[sizeof "HTTP/1.1 200 "] = "";
    memcpy(start, bytes, length < sizeof start ? length : sizeof start - 1);
    const char *version = after_prefix(start, "HTTP/1."), *digits = start + strlen("HTTP/1.1 ");
    if (!version || !is_digit_byte((uint8_t)version[0]) || version[1] != ' ' || *digits == '0')
        return 0;
    int64_t status = read_decimal(&digits);
    return status >= 100 && status <= 599 && (uint8_t)*digits <= ' ' ? (int)status : 0;
}

size_t read_response_head(const uint8_t *bytes, size_t length, int *status)
{
    enum { SWITCHING_PROTOCOLS = 101 };
    for (size_t start = 0, end = 2; end < length; end++) {
        if (bytes[end] != '\n' || bytes[end - 1 - (bytes[end - 1] == '\r')] != '\n')
            continue;
        int found = status_in(bytes + start, end - start);
        start = end + 1;
        if (found / 100 != 1 || found == SWITCHING_PROTOCOLS) {
            *status = found;
            return start;
        }
    }
    return 0;
}
