/* Upstream proxies, which take CONNECT and requests in absolute form. */
#include "tests/network/network.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CREDENTIALS "Basic dXNlcjpwQHNz\r\n" /* user:p@ss */

/* Connects to what starts with NAME, NAME:PORT or [ADDRESS]:PORT; -1 if that fails. */
static int connect_to(const char *authority)
{
    char host[256] = "";
    bool has_brackets = *authority == '[';
    size_t length = strcspn(authority + has_brackets, has_brackets ? "]" : ":/");
    strncat(host, authority + has_brackets, length < sizeof host ? length : 0);
    const char *rest = authority + length + (has_brackets ? 2 : 0);
    int port = *rest == ':' ? (int)strtol(rest + 1, NULL, 10) : HTTP_PORT;
    union endpoint endpoint = endpoint_at(host, port);
    const char *address = look_up(host)->addresses[0];
    if (endpoint.any.sa_family == AF_UNSPEC && address)
        endpoint = endpoint_at(address, port);
    int server = socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server < 0 || connect(server, &endpoint.any, sizeof endpoint) == 0)
        return server;
    close(server);
    return -1;
}

static void *copy_back(void *argument)
{
    const struct stream *ends = argument;
    copy_to_the_end(ends[1], ends[0]);
    return NULL;
}

static void tunnel(struct stream client, struct stream server)
{
    struct stream ends[] = {client, server};
    pthread_t thread;
    send_text(client, "HTTP/1.1 200 Connection established\r\nVia: 1.1 test\r\n\r\n");
    require(pthread_create(&thread, NULL, copy_back, ends) == 0, "start a thread");
    copy_to_the_end(client, server);
    pthread_join(thread, NULL);
}

/* Serves one request that has no body, and says that it will then close. */
static void forward(struct stream client, struct stream server, const struct request *request)
{
    const char *authority = request->target + strlen("http://");
    send_text(server, "%s %s HTTP/1.1\r\nConnection: close%s", request->method,
              authority + strcspn(authority, "/"), strstr(request->head, "\r\n"));
    struct request response;
    if (!receive_request(server, &response))
        return;
    send_text(client, "%.*sConnection: close\r\n\r\n", (int)strlen(response.head) - 2,
              response.head);
    copy_to_the_end(server, client);
}

static const char *refusal_of(const struct request *request, enum service_port kind)
{
    const char *port = strrchr(request->target, ':');
    if (kind == GUARDED_PROXY_PORT && !strstr(request->head, CREDENTIALS))
        return "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"test\"";
    if (strcmp(request->method, "CONNECT") != 0)
        return strncmp(request->target, "http://", 7) == 0 ? NULL : "400 Bad Request";
    if (!port || (kind == STRICT_PROXY_PORT && strcmp(port, ":443") != 0))
        return "403 Forbidden";
    return NULL;
}

static void serve_as(struct stream client, enum service_port kind)
{
    struct request request;
    if (!receive_request(client, &request))
        return;
    note("proxy %s %s", request.method, request.target);
    const char *refusal = refusal_of(&request, kind);
    bool is_tunnel = strcmp(request.method, "CONNECT") == 0;
    const char *authority = request.target + (is_tunnel ? 0 : strlen("http://"));
    struct stream server = {.socket = refusal ? -1 : connect_to(authority)};
    if (server.socket < 0) {
        send_text(client, "HTTP/1.1 %s\r\nContent-Length: 8\r\n\r\nrefused\n",
                  refusal ? refusal : "502 Bad Gateway");
        return;
    }
    if (is_tunnel)
        tunnel(client, server);
    else
        forward(client, server, &request);
    close(server.socket);
}

void serve_proxy(struct stream client)
{
    serve_as(client, PROXY_PORT);
}

void serve_guarded_proxy(struct stream client)
{
    serve_as(client, GUARDED_PROXY_PORT);
}

void serve_strict_proxy(struct stream client)
{
    serve_as(client, STRICT_PROXY_PORT);
}
