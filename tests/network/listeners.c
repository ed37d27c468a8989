/* One thread waits on every listener, and gives each connection a thread of its own. */
#include "tests/network/network.h"

#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { MOST_LISTENERS = 256, STACK_SIZE = 256 * 1024, BACKLOG = 4096 };

static const struct service {
    int port, type;
    void (*serve)(struct stream client);
} services[] = {
    {ECHO_PORT, SOCK_STREAM, serve_echo},
    {SINK_PORT, SOCK_STREAM, serve_sink},
    {GREETING_PORT, SOCK_STREAM, serve_greeting},
    {FLOOD_PORT, SOCK_STREAM, serve_flood},
    {STALL_PORT, SOCK_STREAM, serve_stall},
    {COUNT_PORT, SOCK_STREAM, serve_count},
    {SSH_PORT, SOCK_STREAM, serve_ssh},
    {DNS_PORT, SOCK_STREAM, serve_dns},
    {HTTP_PORT, SOCK_STREAM, serve_http},
    {SECOND_HTTP_PORT, SOCK_STREAM, serve_http},
    {HTTPS_PORT, SOCK_STREAM, serve_https},
    {PROXY_PORT, SOCK_STREAM, serve_proxy},
    {GUARDED_PROXY_PORT, SOCK_STREAM, serve_guarded_proxy},
    {STRICT_PROXY_PORT, SOCK_STREAM, serve_strict_proxy},
    {DNS_PORT, SOCK_DGRAM, NULL},
    {SINK_PORT, SOCK_DGRAM, NULL},
    {HTTPS_PORT, SOCK_DGRAM, NULL},
};

struct post {
    int socket;
    const char *address;
    const struct service *service;
};

static struct post listeners[MOST_LISTENERS];
static size_t listener_count;

void listen_at(const char *address)
{
    for (const struct service *service = services; service < services + COUNT_OF(services);
         service++) {
        union endpoint endpoint = endpoint_at(address, service->port);
        int one = socket(endpoint.any.sa_family, service->type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        setsockopt(one, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        /* A new IPv6 address is tentative for a moment, even with no trial. */
        setsockopt(one, IPPROTO_IP, IP_FREEBIND, &(int){1}, sizeof(int));
        require(listener_count < MOST_LISTENERS && bind(one, &endpoint.any, sizeof endpoint) == 0 &&
                    (service->type == SOCK_DGRAM || listen(one, BACKLOG) == 0),
                "listen");
        listeners[listener_count++] = (struct post){one, address, service};
    }
}

static void start_thread(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    require(pthread_create(&thread, &attributes, run, argument) == 0, "start a thread");
}

static void *serve_connection(void *argument)
{
    struct post *connection = argument;
    connection->service->serve((struct stream){.socket = connection->socket});
    close(connection->socket);
    free(connection);
    return NULL;
}

static void take_connection(const struct post *listener)
{
    int client = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0)
        return;
    note("tcp %s %d", listener->address, listener->service->port);
    struct post *connection = malloc(sizeof *connection);
    if (!connection)
        abort();
    *connection = (struct post){client, listener->address, listener->service};
    start_thread(serve_connection, connection);
}

static void take_datagram(const struct post *listener)
{
    char text[200];
    ssize_t length = read(listener->socket, text, sizeof text);
    if (length >= 0)
        note("udp %s %d %.*s", listener->address, listener->service->port, (int)length, text);
}

static void *serve_all(void *unused)
{
    int waiting = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < listener_count; i++)
        epoll_ctl(waiting, EPOLL_CTL_ADD, listeners[i].socket,
                  &(struct epoll_event){EPOLLIN, {.ptr = &listeners[i]}});
    for (struct epoll_event event;;) {
        if (epoll_wait(waiting, &event, 1, -1) != 1)
            continue;
        const struct post *listener = event.data.ptr;
        if (listener->service->type == SOCK_STREAM)
            take_connection(listener);
        else if (listener->service->port == DNS_PORT)
            answer_dns_datagram(listener->socket);
        else
            take_datagram(listener);
    }
    return unused;
}

void start_serving(void)
{
    start_thread(serve_all, NULL);
}
