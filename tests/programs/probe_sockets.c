/* Sockets among a program's own processes. The current directory must be writable. A KIND is one of
 * path, abstract, ipv4, ipv6 and dual, which is a client of IPv4 and a server of IPv6.
 *     streams KIND         what any connection can do
 *     waiting KIND         connecting to a listener whose queue is full
 *     many KIND            10,000 sockets, of which some are never connected
 *     names                what is peculiar to Unix sockets
 *     ports KIND PORT      binding a port twice
 *     picked KIND          serving itself on a port that the kernel picks
 *     fixed KIND PORT      serving itself on that port
 *     limits KIND          what a private loopback refuses
 *     serve KIND PORT      prints the port, and waits for the end of its input; nobody must connect
 *     log PATH             sends 500 datagrams, and exits at once
 *     reconnect PORT       points one UDP socket at a loopback port twice
 *     race PATH            tries to reach that listener, which lies in the current directory
 *     claim PATH           the same for a datagram socket, which it renames
 *     race_tcp PORT [OWN]  the same on the loopback, beside a listener on the port OWN */
#include "tests/programs/probe.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in version_4;
        struct sockaddr_in6 version_6;
        struct sockaddr_un local;
    };
    socklen_t size;
};

static struct address server_address, client_address;
static int server;

static bool is_kind(const char *kind)
{
    return strcmp(arguments[0], kind) == 0;
}

static struct address unix_address(const char *name)
{
    struct address address = {.local.sun_family = AF_UNIX};
    (void)snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", name);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name));
    if (*name == '@')
        address.local.sun_path[0] = '\0';
    return address;
}

static struct address fresh_unix_address(const char *prefix)
{
    char name[64];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    (void)snprintf(name, sizeof name, "%sown-%d-%ld", prefix, getpid(), now.tv_nsec);
    return unix_address(name);
}

static struct address tcp_address(const char *host, int port)
{
    struct address address = {
        .version_4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)},
        .size = sizeof address.version_4};
    if (inet_pton(AF_INET, host, &address.version_4.sin_addr) == 1)
        return address;
    address.any.sa_family = AF_INET6;
    address.size = sizeof address.version_6;
    inet_pton(AF_INET6, host, &address.version_6.sin6_addr);
    return address;
}

static struct address address_of_kind(int port, bool is_server)
{
    if (is_kind("path") || is_kind("abstract"))
        return fresh_unix_address(is_kind("path") ? "" : "@");
    return tcp_address(is_kind("ipv6")                ? "::1"
                       : is_kind("dual") && is_server ? "::"
                                                      : "127.0.0.1",
                       port);
}

static int socket_for(const struct address *address, int flags)
{
    return socket(address->any.sa_family, SOCK_STREAM | flags, 0);
}

static bool binds(int descriptor, const struct address *address)
{
    return bind(descriptor, &address->any, address->size) == 0;
}

static bool connects_to(int descriptor, const struct address *address)
{
    return connect(descriptor, &address->any, address->size) == 0;
}

static bool connects(int descriptor)
{
    return connects_to(descriptor, &client_address);
}

static int new_client(int flags)
{
    return socket_for(&client_address, flags);
}

static int port_of(int descriptor)
{
    struct address name = {.size = sizeof name.local};
    return getsockname(descriptor, &name.any, &name.size) == 0 ? ntohs(name.version_4.sin_port)
                                                               : -1;
}

static bool start_server(int port, int backlog)
{
    client_address = server_address = address_of_kind(port, true);
    server = socket_for(&server_address, 0);
    setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (!binds(server, &server_address) || listen(server, backlog) != 0)
        return false;
    if (server_address.any.sa_family != AF_UNIX)
        client_address = address_of_kind(port_of(server), false);
    return true;
}

static bool serves(void)
{
    return start_server(0, 16);
}

static bool is_ready(int descriptor, short events, int milliseconds)
{
    return poll(&(struct pollfd){descriptor, events, 0}, 1, milliseconds) == 1;
}

static bool carries(int from, int to)
{
    char byte = 0;
    return write(from, "x", 1) == 1 && read(to, &byte, 1) == 1 && byte == 'x';
}

static bool is_served(int client)
{
    int accepted = accept(server, NULL, NULL);
    return carries(client, accepted) && close(accepted) == 0;
}

static bool talks(int client)
{
    return connects(client) && is_served(client);
}

static bool fails_with(bool success, int error)
{
    return !success && errno == error;
}

static bool without_blocking(void)
{
    int client = serves() ? new_client(SOCK_NONBLOCK) : -1;
    return (connects(client) || errno == EINPROGRESS) && is_ready(client, POLLOUT, 5000) &&
           (connects(client) || errno == EISCONN) && fcntl(client, F_GETFL) & O_NONBLOCK &&
           is_served(client);
}

static bool keeps_its_flags(void)
{
    int plain = serves() ? new_client(0) : -1, closing = new_client(SOCK_CLOEXEC);
    return talks(plain) && !(fcntl(plain, F_GETFL) & O_NONBLOCK) && fcntl(plain, F_GETFD) == 0 &&
           fcntl(closing, F_GETFD) == FD_CLOEXEC;
}

static bool in_epoll_before(void)
{
    int client = serves() ? new_client(0) : -1, set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    return epoll_ctl(set, EPOLL_CTL_ADD, client, &event) == 0 && connects(client) &&
           write(accept(server, NULL, NULL), "x", 1) == 1 &&
           epoll_wait(set, &event, 1, 5000) == 1 && event.events == EPOLLIN;
}

/* The broker's sweep comes in between, and must find the socket under its new number. */
static bool duplicated_before(void)
{
    int first = serves() ? new_client(0) : -1, second = dup(first), third = dup(first);
    close(first);
    for (int i = 0; i < 100; i++)
        close(new_client(0));
    return connects(second) && is_served(third);
}

static bool connected_by_child(void)
{
    int client = serves() ? new_client(0) : -1;
    pid_t child = fork();
    if (child == 0)
        _exit(!connects(client));
    return succeeds(child) && is_served(client);
}

static bool closing_is_seen(void)
{
    int client = serves() ? new_client(0) : -1;
    return connects(client) && close(client) == 0 &&
           is_ready(accept(server, NULL, NULL), POLLIN, 100);
}

static bool connects_only_once(void)
{
    int client = serves() ? new_client(0) : -1;
    return connects(client) && fails_with(connects(client), EISCONN);
}

ATTEMPT(plainly, serves() && talks(new_client(0)))
ATTEMPT(listens_twice, serves() && listen(server, 8) == 0 && talks(new_client(0)))
ATTEMPT(refused_once_closed,
        serves() && close(server) == 0 && fails_with(connects(new_client(0)), ECONNREFUSED))

static bool has_full_queue(void)
{
    return start_server(0, 0) && connects(new_client(0)) && is_ready(server, POLLIN, 5000);
}

static void *make_room_soon(void *unused)
{
    usleep(60000);
    close(new_client(0)); /* the broker must answer this while the other call waits */
    accept(server, NULL, NULL);
    return unused;
}

static void ignore_signal(int number)
{
    (void)number;
}

static bool rings_soon(int flags)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal, .sa_flags = flags}, NULL);
    return setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL) == 0;
}

static bool waits_through_a_signal(void)
{
    pthread_t thread;
    return has_full_queue() && pthread_create(&thread, NULL, make_room_soon, NULL) == 0 &&
           rings_soon(SA_RESTART) && talks(new_client(0));
}

static bool gives_up_in_time(void)
{
    int client = has_full_queue() ? new_client(0) : -1;
    struct timeval limit = {.tv_usec = 30000};
    return setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
           fails_with(connects(client),
                      client_address.any.sa_family == AF_UNIX ? EAGAIN : EINPROGRESS);
}

static bool says_that_it_is_busy(void)
{
    int client = has_full_queue() ? new_client(SOCK_NONBLOCK) : -1;
    if (client_address.any.sa_family == AF_UNIX)
        return fails_with(connects(client), EAGAIN);
    return fails_with(connects(client), EINPROGRESS) && fails_with(connects(client), EALREADY);
}

ATTEMPT(is_interrupted,
        has_full_queue() && rings_soon(0) && fails_with(connects(new_client(0)), EINTR))

/* The test allows the launcher so few descriptors that a leak would stop this. */
static bool ten_thousand(void)
{
    for (int round = 0; round < 500; round++) {
        int client = serves() ? new_client(0) : -1;
        if (!talks(client) || close(client) != 0 || close(server) != 0)
            return false;
        for (int unused = 0; unused < 18; unused++)
            if (close(new_client(0)) != 0)
                return false;
    }
    return true;
}

static bool serves_at(const char *name, int type)
{
    client_address = unix_address(name);
    server = socket(AF_UNIX, type, 0);
    unlink(name);
    return binds(server, &client_address) && listen(server, 16) == 0;
}

static bool reaches(const char *name)
{
    client_address = unix_address(name);
    return talks(new_client(0));
}

static bool passes_a_descriptor(void)
{
    int client = serves_at("passing", SOCK_STREAM) ? new_client(0) : -1, passed = new_client(0);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof passed)] = "";
    struct msghdr message = {.msg_iov = &(struct iovec){(char[1]){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof passed), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &passed, sizeof passed);
    if (!connects(client) || sendmsg(client, &message, 0) != 1 ||
        recvmsg(accept(server, NULL, NULL), &message, 0) != 1)
        return false;
    memcpy(&passed, CMSG_DATA(header), sizeof passed);
    return talks(passed);
}

static bool shows_its_user(void)
{
    struct ucred peer = {0};
    return serves_at("user", SOCK_STREAM) && connects(new_client(0)) &&
           getsockopt(accept(server, NULL, NULL), SOL_SOCKET, SO_PEERCRED, &peer,
                      &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == getuid() && peer.gid == getgid();
}

static bool datagram_pair(void)
{
    int ends[2] = {-1, -1};
    char bytes[8];
    return socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends) == 0 &&
           write(ends[0], "ab", 2) == 2 && write(ends[0], "c", 1) == 1 &&
           read(ends[1], bytes, sizeof bytes) == 2 && read(ends[1], bytes, sizeof bytes) == 1 &&
           carries(ends[1], ends[0]) && fcntl(ends[1], F_GETFD) == FD_CLOEXEC;
}

static bool sends_datagrams_to(const char *prefix)
{
    struct address name = fresh_unix_address(prefix), other = fresh_unix_address(prefix);
    int receiver = socket(AF_UNIX, SOCK_DGRAM, 0);
    bool works = binds(receiver, &name) && binds(socket(AF_UNIX, SOCK_DGRAM, 0), &other);
    for (int i = 0; i < 2 && works; i++) {
        int sender = socket(AF_UNIX, SOCK_DGRAM, 0);
        works = connects_to(sender, &name) && carries(sender, receiver);
    }
    return works;
}

ATTEMPT(named_datagrams, sends_datagrams_to("") && sends_datagrams_to("@"))

static bool frees_an_abstract_name(void)
{
    struct address name = fresh_unix_address("@");
    int first = socket_for(&name, 0);
    return binds(first, &name) && close(first) == 0 && binds(socket_for(&name, 0), &name);
}

static bool connects_to_netlink(void)
{
    struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    int routes = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
    return bind(routes, (struct sockaddr *)&kernel, sizeof kernel) == 0 &&
           connect(routes, (struct sockaddr *)&kernel, sizeof kernel) == 0;
}

ATTEMPT(packets, serves_at("packets", SOCK_SEQPACKET) && talks(socket(AF_UNIX, SOCK_SEQPACKET, 0)))
ATTEMPT(after_renaming, serves_at("old", SOCK_STREAM) && !rename("old", "new") && reaches("new"))
ATTEMPT(through_a_link, serves_at("real", SOCK_STREAM) &&
                            (unlink("link"), !symlink("real", "link")) && reaches("link"))
ATTEMPT(missing,
        (client_address = unix_address("missing"), fails_with(connects(new_client(0)), ENOENT)))

static int bound_socket(int port, int option)
{
    server_address = address_of_kind(port, true);
    client_address = address_of_kind(port, false);
    int descriptor = socket_for(&server_address, 0);
    if (option && setsockopt(descriptor, SOL_SOCKET, option, &(int){1}, sizeof(int)) != 0)
        return -1;
    return binds(descriptor, &server_address) ? descriptor : -1;
}

static bool takes_a_port_that_it_found(void)
{
    int finder = bound_socket(0, 0), port = port_of(finder);
    return close(finder) == 0 && start_server(port, 1) && talks(new_client(0));
}

static bool shares_a_port(void)
{
    int first = bound_socket(number(1), SO_REUSEPORT);
    server = listen(first, 1) == 0 ? bound_socket(number(1), SO_REUSEPORT) : -1;
    return listen(server, 1) == 0 && close(first) == 0 && talks(new_client(0));
}

static bool listens_unbound(void)
{
    server_address = address_of_kind(0, true);
    server = socket_for(&server_address, 0);
    if (listen(server, 1) != 0)
        return false;
    client_address = address_of_kind(port_of(server), false);
    return talks(new_client(0));
}

ATTEMPT(takes_the_port,
        start_server(number(1), 1) && port_of(server) == number(1) && talks(new_client(0)))
ATTEMPT(takes_it_only_once, start_server(number(1), 1) &&
                                fails_with(bound_socket(number(1), SO_REUSEADDR) >= 0, EADDRINUSE))

/* These addresses are reserved for documentation, and binding sends nothing. */
static bool has_no_other_address(void)
{
    struct address other = tcp_address(is_kind("ipv6") ? "2001:db8::1" : "192.0.2.1", 0);
    return fails_with(binds(socket_for(&other, 0), &other), EADDRNOTAVAIL);
}

static bool keeps_its_seal(void)
{
    int client = serves() ? new_client(0) : -1, value = 1;
    for (int option = SO_ATTACH_FILTER; option <= SO_DETACH_FILTER; option++)
        if (setsockopt(server, SOL_SOCKET, option, &value, sizeof value) == 0)
            return false;
    setsockopt(server, IPPROTO_IP, IP_TTL, &value, sizeof value);
    setsockopt(client, IPPROTO_IPV6, IPV6_TCLASS, &value, sizeof value);
    return talks(client);
}

static bool hears_nobody(void)
{
    char byte;
    return start_server(number(1), 16) && dprintf(1, "port %d.\n", port_of(server)) > 0 &&
           read(0, &byte, 1) == 0 && !is_ready(server, POLLIN, 0) && talks(new_client(0));
}

static bool logs(void)
{
    struct address log = unix_address(arguments[0]);
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool has_sent = connects_to(sender, &log) && fcntl(sender, F_GETFD) == FD_CLOEXEC;
    for (int i = 0; i < 500 && has_sent; i++)
        has_sent = dprintf(sender, "%d", i) > 0;
    return has_sent;
}

static bool reconnects(void)
{
    struct address target = tcp_address("127.0.0.1", number(0)), nowhere = {.size = target.size};
    int sender = socket(AF_INET, SOCK_DGRAM, 0);
    return connects_to(sender, &target) && connects_to(sender, &nowhere) &&
           connects_to(sender, &target) && write(sender, "x", 1) == 1;
}

enum { RACED = 100, ROUNDS = 400 };
static _Atomic int rivals[2];
static struct address foreign;

static _Noreturn void *keep_calling(void *step)
{
    for (unsigned turn = 0;; turn++)
        (*(void (**)(unsigned))step)(turn % 2);
}

static bool start_racing(void (*step)(unsigned turn))
{
    static void (*kept)(unsigned);
    pthread_t thread;
    kept = step;
    return pthread_create(&thread, NULL, keep_calling, &kept) == 0;
}

/* Each attempt reaches the program's own listener or nobody; the test looks at the foreign one. */
static bool connect_often(void)
{
    fcntl(server, F_SETFL, O_NONBLOCK);
    for (int round = 0; round < ROUNDS; round++) {
        int client = new_client(SOCK_NONBLOCK);
        if (client < 0)
            return false;
        (void)connects(client);
        close(client);
        close(accept(server, NULL, NULL));
    }
    return true;
}

/* Only a byte or a port changes, so that no address comes about that is neither of the two. */
static void flip_address(unsigned turn)
{
    const struct address *next = turn ? &foreign : &server_address;
    if (foreign.any.sa_family == AF_UNIX)
        *(volatile char *)client_address.local.sun_path = *next->local.sun_path;
    else
        *(volatile uint16_t *)&client_address.version_4.sin_port = next->version_4.sin_port;
}

static bool serves_beside_foreign(void)
{
    server_address = foreign = unix_address(arguments[0]);
    server_address.local.sun_path[0] = '_';
    return serves_at(server_address.local.sun_path, SOCK_STREAM);
}

static void flip_link(unsigned turn)
{
    if (symlink((turn ? foreign : server_address).local.sun_path, "next") == 0)
        (void)rename("next", "flipping");
    unlink("next");
}

static bool swapping_links(void)
{
    if (!serves_beside_foreign())
        return false;
    client_address = unix_address("flipping");
    return start_racing(flip_link) && connect_often();
}

static void flip_descriptor(unsigned turn)
{
    dup2(rivals[turn], RACED);
}

/* A call that is let through for a harmless socket must not be used for another. */
static bool swap_descriptors_for(int harmless)
{
    rivals[0] = harmless;
    rivals[1] = socket_for(&foreign, SOCK_NONBLOCK);
    if (rivals[0] < 0 || rivals[1] < 0 || !start_racing(flip_descriptor))
        return false;
    for (int round = 0; round < ROUNDS; round++)
        (void)connects_to(RACED, &foreign);
    return true;
}

/* The name under which it listens leads to the foreign socket by then. */
static bool claiming_the_name(void)
{
    struct address claimed = unix_address("claimed");
    server = socket_for(&claimed, 0);
    unlink("claimed");
    if (!binds(server, &claimed) || unlink("claimed") != 0)
        return false;
    return (link(arguments[0], "claimed") == 0 || symlink(arguments[0], "claimed") == 0) &&
           listen(server, 1) == 0 && !connects_to(socket_for(&claimed, SOCK_NONBLOCK), &claimed);
}

/* A socket of its own has had the name that now leads to the foreign one. */
static bool claiming_for_datagrams(void)
{
    struct address claimed = unix_address("claimed");
    unlink("claimed");
    return binds(socket(AF_UNIX, SOCK_DGRAM, 0), &claimed) &&
           rename(arguments[0], "claimed") == 0 &&
           fails_with(connects_to(socket(AF_UNIX, SOCK_DGRAM, 0), &claimed), EACCES);
}

static bool rewriting_the_port(void)
{
    foreign = tcp_address("127.0.0.1", number(0));
    if (!start_server(arguments[1] ? number(1) : 0, 16))
        return false;
    server_address = client_address;
    return start_racing(flip_address) && connect_often();
}

ATTEMPT(rewriting_the_path,
        serves_beside_foreign() && start_racing(flip_address) && connect_often())
ATTEMPT(swapping_with_netlink, (foreign = unix_address(arguments[0]),
                                swap_descriptors_for(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE))))
ATTEMPT(swapping_with_unix, (foreign = tcp_address("127.0.0.1", number(0)),
                             swap_descriptors_for(socket(AF_UNIX, SOCK_STREAM, 0))))

static const struct check checks[] = {CHECK("streams", plainly),
                                      CHECK("streams", without_blocking),
                                      CHECK("streams", keeps_its_flags),
                                      CHECK("streams", in_epoll_before),
                                      CHECK("streams", duplicated_before),
                                      CHECK("streams", connected_by_child),
                                      CHECK("streams", closing_is_seen),
                                      CHECK("streams", connects_only_once),
                                      CHECK("streams", listens_twice),
                                      CHECK("streams", refused_once_closed),
                                      CHECK("waiting", waits_through_a_signal),
                                      CHECK("waiting", gives_up_in_time),
                                      CHECK("waiting", says_that_it_is_busy),
                                      CHECK("waiting", is_interrupted),
                                      CHECK("many", ten_thousand),
                                      CHECK("names", packets),
                                      CHECK("names", after_renaming),
                                      CHECK("names", through_a_link),
                                      CHECK("names", missing),
                                      CHECK("names", passes_a_descriptor),
                                      CHECK("names", shows_its_user),
                                      CHECK("names", datagram_pair),
                                      CHECK("names", named_datagrams),
                                      CHECK("names", frees_an_abstract_name),
                                      CHECK("names", connects_to_netlink),
                                      CHECK("ports", takes_it_only_once),
                                      CHECK("ports", shares_a_port),
                                      CHECK("picked", takes_a_port_that_it_found),
                                      CHECK("picked", listens_unbound),
                                      CHECK("fixed", takes_the_port),
                                      CHECK("limits", has_no_other_address),
                                      CHECK("limits", keeps_its_seal),
                                      CHECK("serve", hears_nobody),
                                      CHECK("log", logs),
                                      CHECK("reconnect", reconnects),
                                      CHECK("race", rewriting_the_path),
                                      CHECK("race", swapping_links),
                                      CHECK("race", swapping_with_netlink),
                                      CHECK("race", claiming_the_name),
                                      CHECK("claim", claiming_for_datagrams),
                                      CHECK("race_tcp", rewriting_the_port),
                                      CHECK("race_tcp", swapping_with_unix),
                                      {0}};

int main(int argc, char **argv)
{
    (void)argc;
    return run_checks(checks, argv, NULL);
}
