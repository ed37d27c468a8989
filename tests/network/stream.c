/* Blocking reads and writes on a connection, with or without TLS. */
#include "tests/network/network.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

size_t receive_some(struct stream stream, void *bytes, size_t size)
{
    ssize_t count =
        stream.tls ? SSL_read(stream.tls, bytes, (int)size) : read(stream.socket, bytes, size);
    return count < 0 ? 0 : (size_t)count;
}

bool receive_all(struct stream stream, void *bytes, size_t size)
{
    for (size_t done = 0, count; done < size; done += count)
        if (!(count = receive_some(stream, (char *)bytes + done, size - done)))
            return false;
    return true;
}

bool send_all(struct stream stream, const void *bytes, size_t size)
{
    return size == 0 || (stream.tls ? SSL_write(stream.tls, bytes, (int)size)
                                    : write(stream.socket, bytes, size)) == (ssize_t)size;
}

bool send_text(struct stream stream, const char *format, ...)
{
    char text[12000];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return send_all(stream, text, strlen(text));
}

void copy_to_the_end(struct stream from, struct stream to)
{
    char bytes[16384];
    for (size_t count; (count = receive_some(from, bytes, sizeof bytes));)
        if (!send_all(to, bytes, count))
            break;
    shutdown(to.socket, SHUT_WR);
}

union endpoint endpoint_at(const char *address, int port)
{
    union endpoint endpoint = {.six = {.sin6_port = htons((uint16_t)port)}};
    if (inet_pton(AF_INET, address, &endpoint.four.sin_addr) == 1)
        endpoint.any.sa_family = AF_INET;
    else if (inet_pton(AF_INET6, address, &endpoint.six.sin6_addr) == 1)
        endpoint.any.sa_family = AF_INET6;
    return endpoint;
}
