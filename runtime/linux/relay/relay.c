/* The relay's life: it starts, takes the launcher's requests, and ends once the run has and all
 * that the run sent has been passed on. */
#include "runtime/linux/relay/relay.h"

struct relay_setup relay;

static bool run_has_ended;

/* The broker would wait for ever for a reply that was lost, but it sees the end of the relay. */
void reply_to_launcher(int64_t result)
{
    int64_t sent = send_bytes(RELAY_CHANNEL, &result, sizeof result);
    if (sent != -EPIPE)
        must(sent, "answer the launcher");
}

static void serve_request(const struct relay_request *request, int socket)
{
    if (request->kind == CONNECT_SOCKET)
        connect_program_socket(socket, request);
    else if (request->kind == SERVE_LISTENER)
        serve_listener(socket);
    else if (request->kind == WATCH_REFUSALS)
        watch_refusals(socket);
    else
        serve_datagrams(socket, request->kind == SERVE_STAND_IN);
}

static void take_request(struct watcher *watcher, uint32_t events)
{
    (void)events;
    struct relay_request request;
    int socket = -1;
    int64_t length = receive_request(RELAY_CHANNEL, &request, &socket);
    if (length == sizeof request) {
        serve_request(&request, socket);
    } else if (length != -EAGAIN) {
        run_has_ended = true;
        ignore_socket(watcher);
    }
}

/* The launcher's handler would write the run's records. */
void be_relay(const struct relay_setup *setup)
{
    static struct watcher channel;
    relay = *setup;
    on_failure(NULL);
    forget_abandoned_frames();
    leave_launcher();
    open_events();
    read_rules();
    read_resolver_files();
    open_kernel_sockets();
    try_opening_door();
    enlist_watcher(&channel, NULL, take_request);
    must(watch_socket(&channel, RELAY_CHANNEL, EPOLLIN), "start the relay");
    confine_relay();
    reply_to_launcher(0);
    for (; !run_has_ended; settle_connect())
        run_events(true);
    drain_connections();
}
