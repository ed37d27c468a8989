/* The end of the relay. A program may write and exit, and leave its last bytes here. */
#include "runtime/linux/relay/relay.h"

enum { DRAINING_TICK_US = 20000, UNREACHED_PATIENCE_US = 2 * SECOND_US };

struct backlog {
    bool is_in_relay;  /* and so would be lost */
    bool is_in_kernel; /* which goes on sending by itself, unless the host writes */
    uint64_t progress;
};

/* The program's socket may still hold bytes, until its end has come. A program that has not had an
 * answer from a host would have failed to connect by itself, and has given up. */
static void add_backlog(struct backlog *backlog, struct connection *connection)
{
    if (connection->stage == STAGE_FREE || connection->server.is_broken)
        return;
    int64_t length = glance_at_side(&connection->client);
    bool has_bytes = length > 0 || length == -EAGAIN;
    if (connection->stage == STAGE_OPEN) {
        int socket = connection->server.watcher->socket, unsent = unsent_bytes(socket);
        reset_on_close(socket, has_bytes || connection->client.is_broken);
        backlog->is_in_relay |= has_bytes;
        backlog->is_in_kernel |= unsent > 0;
        backlog->progress += connection->tally->sent - (uint64_t)unsent;
    } else if (has_bytes && os_monotonic_us() - connection->opened_at < UNREACHED_PATIENCE_US) {
        backlog->is_in_relay = true;
    } else {
        close_connection(connection, has_bytes ? "there was no answer" : NULL);
    }
}

static void tick_while_draining(struct watcher *clock, uint32_t events)
{
    (void)events;
    wake_after(clock, DRAINING_TICK_US);
}

static bool has_backlog(void)
{
    struct backlog backlog = {0};
    for (struct connection *connection = connections; connection; connection = connection->next)
        add_backlog(&backlog, connection);
    relay.ledger->progress = backlog.progress;
    relay.ledger->is_idle = !backlog.is_in_relay;
    return backlog.is_in_relay || backlog.is_in_kernel;
}

/* In a network namespace, connections may still be waiting to be accepted. */
void drain_connections(void)
{
    enum { LAST_ROUNDS = 256 };
    static struct watcher clock;
    enlist_watcher(&clock, NULL, tick_while_draining);
    for (int round = 0; round < LAST_ROUNDS && run_events(false);)
        round++;
    for (tick_while_draining(&clock, 0); has_backlog();)
        run_events(true);
}
