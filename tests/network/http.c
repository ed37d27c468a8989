/* An HTTP/1.1 server that keeps connections open. */
#include "tests/network/network.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It reads no further than the head, so that a proxy can pass on what follows. */
bool receive_request(struct stream client, struct request *request)
{
    *request = (struct request){0};
    for (size_t length = 0; length < 4 || strcmp(request->head + length - 4, "\r\n\r\n") != 0;)
        if (length + 1 == sizeof request->head || !receive_all(client, request->head + length++, 1))
            return false;
    return sscanf(request->head, "%15s %2047s", request->method, request->target) == 2;
}

static const char *value_of(const struct request *request, const char *start)
{
    const char *found = strcasestr(request->head, start);
    return found ? found + strlen(start) + strspn(found + strlen(start), " \t") : "";
}

static void send_head(struct stream client, const char *status, const char *type, size_t length)
{
    send_text(client, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n\r\n", status,
              type, length);
}

static void send_zeros(struct stream client, size_t count)
{
    static char zeros[1 << 20];
    send_head(client, "200 OK", "application/octet-stream", count);
    for (size_t part; count > 0; count -= part)
        if (!send_all(client, zeros, part = count < sizeof zeros ? count : sizeof zeros))
            return;
}

static void send_page(struct stream client, const char *target)
{
    char path[4096], bytes[16384];
    int length = (int)strcspn(target, "?");
    bool is_index = length > 0 && target[length - 1] == '/';
    (void)snprintf(path, sizeof path, NETWORK_PAGES "%.*s%s", length, target,
                   is_index ? "index.html" : "");
    struct stat status;
    if (strstr(path, "..") || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        send_head(client, "404 Not Found", "text/plain", 0);
        return;
    }
    send_head(client, "200 OK", is_index ? "text/html" : "text/plain", (size_t)status.st_size);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t count; (count = read(file, bytes, sizeof bytes)) > 0;)
        send_all(client, bytes, (size_t)count);
    close(file);
}

static void skip_body(struct stream client, const struct request *request)
{
    char bytes[16384];
    size_t left = strtoul(value_of(request, "\nContent-Length:"), NULL, 10);
    for (size_t count = 1; left > 0 && count > 0; left -= count)
        count = receive_some(client, bytes, left < sizeof bytes ? left : sizeof bytes);
}

static void respond(struct stream client, const char *target)
{
    if (strcmp(target, "/hello") == 0)
        send_text(client, "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nhello\n");
    else if (strncmp(target, "/zeros/", 7) == 0)
        send_zeros(client, strtoul(target + 7, NULL, 10));
    else if (strncmp(target, "/redirect?", 10) == 0)
        send_text(client, "HTTP/1.1 302 Found\r\nLocation: %s\r\nContent-Length: 0\r\n\r\n",
                  target + 10);
    else
        send_page(client, target);
}

void serve_http(struct stream client)
{
    for (struct request request; receive_request(client, &request);) {
        const char *host = value_of(&request, "\nHost:");
        note("http %.*s %s %s", (int)strcspn(host, "\r"), host, request.method, request.target);
        skip_body(client, &request);
        respond(client, request.target);
        if (strcasestr(request.head, "\nConnection: close") || strstr(request.head, "HTTP/1.0\r"))
            return;
    }
}
