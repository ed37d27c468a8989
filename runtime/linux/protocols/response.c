#include "runtime/linux/protocols/response.h"

#include "runtime/base/text.h"

static int status_in(const uint8_t *bytes, size_t length)
{
    char start[sizeof "HTTP/1.1 200 "] = "";
    memcpy(start, bytes, length < sizeof start ? length : sizeof start - 1);
    const char *digits = start + strlen("HTTP/1.1 ");
    int64_t status =
        after_prefix(start, "HTTP/1.") && digits[-1] == ' ' ? read_decimal(&digits) : 0;
    return status >= 100 && status <= 599 ? (int)status : 0;
}

size_t read_response_head(const uint8_t *bytes, size_t length, int *status)
{
    for (size_t end = 2; end < length; end++) {
        if (bytes[end] == '\n' && bytes[end - 1 - (bytes[end - 1] == '\r')] == '\n') {
            *status = status_in(bytes, end);
            return end + 1;
        }
    }
    return 0;
}
