/* The program's sockets that the broker knows: the one that a request is about, those of which it
 * keeps a copy, and the listeners. Nothing says when the program closes one, so it has to look. */
#include "runtime/linux/broker/sockets.h"

enum { FEWEST_TO_SWEEP = 16, SWEEP_DELAY_US = 250000 };

struct known_socket *known_sockets;

static struct {
    uint32_t count, count_after_sweep;
    struct socket_wait *next_sweep;
} socket_table;

void read_socket_name(struct known_socket *socket)
{
    if (socket->copy)
        read_name_of(socket->copy, &socket->name);
}

/* The inode 0 finds a free entry. */
static struct known_socket *find_socket(uint64_t inode)
{
    struct known_socket *socket = known_sockets;
    while (socket && socket->inode != inode)
        socket = socket->next;
    return socket;
}

static struct known_socket *add_socket(uint64_t inode)
{
    struct known_socket *socket = find_socket(0);
    if (!socket) {
        socket = allocate(sizeof *socket);
        socket->next = known_sockets;
        known_sockets = socket;
    }
    socket->inode = inode;
    socket_table.count++;
    return socket;
}

int64_t move_to_keep(int64_t descriptor)
{
    if (descriptor < 0)
        return descriptor;
    int64_t copy = copy_to_keep(descriptor);
    os_close(descriptor);
    return copy < 0 ? -ENFILE : copy;
}

static void close_if_open(int *descriptor)
{
    if (*descriptor)
        os_close(*descriptor);
    *descriptor = 0;
}

static void forget_socket(struct known_socket *socket)
{
    if (socket->connecting)
        socket->connecting->resume = NULL;
    close_if_open(&socket->copy);
    close_if_open(&socket->watch);
    close_if_open(&socket->file);
    *socket = (struct known_socket){.next = socket->next};
    socket_table.count--;
}

void release_socket(struct known_socket *socket)
{
    if (socket->is_kept)
        return;
    if (socket->watch)
        close_if_open(&socket->copy);
    else
        forget_socket(socket);
}

/* An epoll instance drops a file when its last descriptor is closed. */
int64_t watch_listener(struct known_socket *socket)
{
    uint64_t no_events[2] = {0};
    stop_keeping(socket);
    if (socket->watch)
        return 0;
    int64_t watch = move_to_keep(SYS(epoll_create1, O_CLOEXEC));
    if (watch < 0)
        return watch;
    socket->watch = (int)watch;
    return SYS(epoll_ctl, watch, EPOLL_CTL_ADD, socket->copy, no_events);
}

/* The only event that the watch can have is that the listener was shut down. */
bool is_live_listener(const struct known_socket *socket)
{
    uint64_t event[2];
    return socket->watch && SYS(epoll_pwait, socket->watch, event, 1, 0, NULL, 0) == 0 &&
           after_label(proc_path((int)SYS0(getpid), "fdinfo", socket->watch), "tfd:");
}

/* Returns the inode of the socket that a link in /proc leads to, or an error. */
static int64_t linked_socket(int64_t directory, const char *link)
{
    char text[32] = "";
    int64_t result = SYS(readlinkat, directory, link, text, sizeof text - 1);
    const char *digits = after_prefix(text, "socket:[");
    if (result < 0)
        return result == -ENOENT ? -EBADF : -EPERM;
    return digits ? read_decimal(&digits) : -ENOTSOCK;
}

int64_t socket_of_thread(int thread, int number)
{
    return number < 0 ? -EBADF : linked_socket(AT_FDCWD, proc_path(thread, "fd", number));
}

struct socket_listing {
    os_handle directory;
    void (*visit)(uint64_t inode);
};

static void visit_if_socket(void *context, const char *link)
{
    const struct socket_listing *listing = context;
    int64_t inode = linked_socket(listing->directory, link);
    if (inode > 0)
        listing->visit((uint64_t)inode);
}

void for_each_socket_of_run(void (*visit)(uint64_t inode))
{
    struct numbers processes = list_run();
    for (uint32_t i = 0; i < processes.count; i++) {
        const char *path = proc_path((int)processes.items[i], "fd", -1);
        struct socket_listing listing = {os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY), visit};
        if (listing.directory < 0)
            continue;
        os_list(listing.directory, visit_if_socket, &listing);
        os_close(listing.directory);
    }
}

static void mark_socket(uint64_t inode)
{
    struct known_socket *socket = find_socket(inode);
    if (socket)
        socket->is_in_run = true;
}

void sweep_sockets(void)
{
    bool has_moved = false;
    for (struct known_socket *socket = known_sockets; socket; socket = socket->next) {
        socket->is_in_run = socket->is_kept ? socket_of_thread(socket->thread, socket->number) ==
                                                  (int64_t)socket->inode
                                            : is_live_listener(socket);
        has_moved |= socket->is_kept && !socket->is_in_run;
    }
    if (has_moved)
        for_each_socket_of_run(mark_socket);
    for (struct known_socket *socket = known_sockets; socket; socket = socket->next)
        if (socket->inode && !socket->is_in_run)
            forget_socket(socket);
    socket_table.count_after_sweep = socket_table.count;
}

/* A copy of a closed socket holds its port against the host, and stays in the program's epoll
 * sets. Sweeping for that takes at most a hundredth of the time. */
static void sweep_in_time(struct socket_wait *wait, int events)
{
    (void)events;
    int64_t start = os_monotonic_us();
    sweep_sockets();
    wait->wake_at = start + SWEEP_DELAY_US + 100 * (os_monotonic_us() - start);
    for (const struct known_socket *socket = known_sockets; socket; socket = socket->next)
        if (socket->is_kept)
            return;
    wait->resume = NULL;
    socket_table.next_sweep = NULL;
}

void sweep_soon(void)
{
    enum { SOON_US = 1000 };
    if (socket_table.next_sweep)
        socket_table.next_sweep->wake_at = os_monotonic_us() + SOON_US;
}

static void sweep_if_doubled(void)
{
    if (socket_table.count >= FEWEST_TO_SWEEP + 2 * socket_table.count_after_sweep)
        sweep_sockets();
}

/* Only its family and type tell how a socket is to be judged. */
static int64_t read_kind(int64_t socket, int *family, int *type)
{
    *family = socket_option(socket, SOL_SOCKET, SO_DOMAIN);
    *type = socket_option(socket, SOL_SOCKET, SO_TYPE);
    return *family && *type ? 0 : -EACCES;
}

static void set_copy(struct known_socket *socket, int64_t copy, int family, int type)
{
    socket->copy = (int)copy;
    socket->family = family;
    socket->type = type;
}

int64_t give_socket(const struct request *request, int64_t descriptor)
{
    struct os_status status;
    int number = 0, family = 0, type = 0;
    sweep_if_doubled();
    descriptor = move_to_keep(descriptor);
    if (descriptor < 0) {
        sweep_sockets(); /* for the next call */
        return descriptor;
    }
    int64_t answer = os_status_of(descriptor, &status);
    if (answer == 0)
        answer = read_kind(descriptor, &family, &type);
    if (answer == 0)
        answer = send_descriptor(request, descriptor, (int64_t)request->arguments[1], &number);
    if (answer < 0) {
        os_close(descriptor);
        return answer;
    }
    struct known_socket *socket = add_socket(status.inode);
    set_copy(socket, descriptor, family, type);
    socket->is_kept = true;
    socket->thread = request->thread;
    socket->number = number;
    if (!socket_table.next_sweep)
        socket_table.next_sweep =
            start_wait(sweep_in_time, -1, 0, os_monotonic_us() + SWEEP_DELAY_US);
    return answer;
}

static int family_by_protocol(int thread, int number)
{
    char protocol[32] = "";
    SYS(getxattr, proc_path(thread, "fd", number), "system.sockprotoname", protocol,
        sizeof protocol - 1);
    return after_prefix(protocol, "TCP") ? AF_INET : after_prefix(protocol, "UNIX") ? AF_UNIX : 0;
}

/* The private loopback acts only on the sockets that it has sealed, and those are kept. */
static void borrow_copy(const struct request *request, struct known_socket *socket)
{
    int number = (int)request->arguments[0], family = 0, type = 0;
    struct os_status status = {0};
    int64_t copy = copy_descriptor(request, number);
    if (copy > 0 && os_status_of(copy, &status) == 0 && status.inode == socket->inode &&
        read_kind(copy, &family, &type) == 0)
        set_copy(socket, copy, family, type);
    else if (copy > 0) /* as when another thread has replaced the descriptor */
        os_close(copy);
    if (!socket->family)
        socket->family = family_by_protocol(request->thread, number);
    if (is_internet(socket->family) && request->socket_duties & DUTY_LOOPBACK)
        close_if_open(&socket->copy);
}

int64_t take_socket(const struct request *request, struct known_socket **socket)
{
    sweep_if_doubled();
    int64_t inode = socket_of_thread(request->thread, (int)request->arguments[0]);
    if (inode <= 0)
        return inode < 0 ? inode : -EBADF;
    *socket = find_socket((uint64_t)inode);
    if (!*socket)
        *socket = add_socket((uint64_t)inode);
    if (!(*socket)->copy)
        borrow_copy(request, *socket);
    return 0;
}
