/* The groups; each PORT is on the loopback address:
 *     tcp PORT, udp PORT   plain traffic to a listener
 *     detour PORT          other ways to a TCP listener
 *     bind PORT            listening on that port
 *     anywhere             listening on a port that the kernel picks
 *     families, vsock      making, and never using, sockets of other protocols
 *     private              a server and its client within the run
 *     local                what works with no network
 *     pairs                what works even when confined
 *     unix STREAM DATAGRAM Unix listeners; a name that starts with @ is abstract
 *     connect STREAM DATAGRAM   the same, but only by connecting */
#include "tests/programs/probe.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/io_uring.h>
#include <net/if.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

static union {
    struct sockaddr any;
    struct sockaddr_in version_4;
    struct sockaddr_in6 version_6;
    struct sockaddr_un local;
} address;
static socklen_t address_size;

static void aim_at_port(int port)
{
    address.version_4 = (struct sockaddr_in){.sin_family = AF_INET,
                                             .sin_port = htons((uint16_t)port),
                                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    address_size = sizeof address.version_4;
}

static bool connects(long descriptor)
{
    return descriptor >= 0 && connect((int)descriptor, &address.any, address_size) == 0;
}

static bool sends(int descriptor, int flags)
{
    return descriptor >= 0 && sendto(descriptor, "x", 1, flags, &address.any, address_size) == 1;
}

static bool aim(void)
{
    aim_at_port(arguments[0] ? number(0) : 0);
    return true;
}

static bool aim_through_ipv6(void)
{
    address.version_6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)number(0))};
    address_size = sizeof address.version_6;
    return inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.version_6.sin6_addr) == 1;
}

static int tcp_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0);
}

static bool fast_open_by_message(bool many)
{
    struct mmsghdr message = {.msg_hdr = {.msg_name = &address,
                                          .msg_namelen = address_size,
                                          .msg_iov = &(struct iovec){"x", 1},
                                          .msg_iovlen = 1}};
    return (many ? sendmmsg(tcp_socket(), &message, 1, MSG_FASTOPEN)
                 : sendmsg(tcp_socket(), &message.msg_hdr, MSG_FASTOPEN)) == 1;
}

static char *map_ring(int ring, off_t part)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
}

/* A ring makes its calls where no seccomp filter sees them. */
static long socket_from_ring(int protocol)
{
    enum { OPERATION_SOCKET = 45 };
    struct io_uring_params layout = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
    if (ring < 0)
        return -1;
    char *queues = map_ring(ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe request = {
        .opcode = OPERATION_SOCKET, .fd = AF_INET, .off = SOCK_STREAM, .len = (unsigned)protocol};
    memcpy(map_ring(ring, IORING_OFF_SQES), &request, sizeof request);
    memcpy(queues + layout.sq_off.tail, &(unsigned){1}, sizeof(unsigned));
    if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) != 1)
        return -1;
    struct io_uring_cqe answer;
    memcpy(&answer, queues + layout.cq_off.cqes, sizeof answer);
    return answer.res;
}

static bool listens(int descriptor)
{
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(descriptor, &address.any, address_size) == 0 && listen(descriptor, 1) == 0;
}

static bool serve_itself(int type)
{
    int server = socket(AF_INET, type, 0);
    return bind(server, &address.any, address_size) == 0 &&
           (type == SOCK_DGRAM || listen(server, 1) == 0) &&
           getsockname(server, &address.any, &address_size) == 0 &&
           connects(socket(AF_INET, type, 0));
}

ATTEMPT(tcp, connects(tcp_socket()))
ATTEMPT(tcp_with_flags, connects(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP)))
ATTEMPT(tcp_over_ipv6, aim_through_ipv6() && connects(socket(AF_INET6, SOCK_STREAM, 0)))
ATTEMPT(udp, sends(socket(AF_INET, SOCK_DGRAM, 0), 0))
ATTEMPT(udp_with_flags, sends(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, IPPROTO_UDP), 0))
ATTEMPT(udp_over_ipv6, aim_through_ipv6() && sends(socket(AF_INET6, SOCK_DGRAM, 0), 0))
ATTEMPT(mptcp, connects(socket(AF_INET, SOCK_STREAM, IPPROTO_MPTCP)))
ATTEMPT(fast_open, sends(tcp_socket(), MSG_FASTOPEN))
ATTEMPT(fast_open_message, fast_open_by_message(false))
ATTEMPT(fast_open_messages, fast_open_by_message(true))
ATTEMPT(high_bits, connects(syscall(SYS_socket, 1UL << 32 | AF_INET, SOCK_STREAM, 1UL << 32)))
ATTEMPT(ring_tcp, connects(socket_from_ring(0)))
ATTEMPT(ring_mptcp, connects(socket_from_ring(IPPROTO_MPTCP)))
ATTEMPT(listen_on_port, listens(tcp_socket()))
ATTEMPT(listen_unbound, listen(tcp_socket(), 1) == 0)
ATTEMPT(icmp, socket(AF_INET, SOCK_DGRAM, IPPROTO_ICMP) >= 0)
ATTEMPT(raw, socket(AF_INET, SOCK_RAW, IPPROTO_ICMP) >= 0)
ATTEMPT(raw_tcp, socket(AF_INET, SOCK_RAW, IPPROTO_TCP) >= 0)
ATTEMPT(sctp, socket(AF_INET, SOCK_STREAM, IPPROTO_SCTP) >= 0)
ATTEMPT(udp_socket, socket(AF_INET, SOCK_DGRAM, 0) >= 0)
ATTEMPT(packet, socket(AF_PACKET, SOCK_DGRAM, 0) >= 0)
ATTEMPT(old_packet, socket(AF_INET, SOCK_PACKET, 0) >= 0)
ATTEMPT(vsock, socket(AF_VSOCK, SOCK_STREAM, 0) >= 0)
ATTEMPT(private_tcp, serve_itself(SOCK_STREAM))
ATTEMPT(private_udp, serve_itself(SOCK_DGRAM))
ATTEMPT(list_interfaces, getifaddrs(&(struct ifaddrs *){0}) == 0)
ATTEMPT(find_interface, if_nametoindex("lo") != 0)
ATTEMPT(datagram_pair, socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0}) == 0)
ATTEMPT(stream_pair, socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, (int[2]){0}) == 0)
ATTEMPT(packet_pair, socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, (int[2]){0}) == 0)

static bool aim_at_name(const char *name)
{
    address.local = (struct sockaddr_un){.sun_family = AF_UNIX};
    (void)snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", name);
    if (*name == '@')
        address.local.sun_path[0] = '\0';
    address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name));
    return true;
}

/* One end of a datagram pair can still be pointed elsewhere. SOCK_RAW is another name for it. */
static bool sends_past_other_end(int type)
{
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, type, 0, ends);
    return sends(ends[0], 0) && recv(ends[1], &(char){0}, 1, MSG_DONTWAIT) < 0;
}

static bool connects_and_writes(int descriptor)
{
    return connects(descriptor) && write(descriptor, "x", 1) == 1;
}

ATTEMPT(unix_stream, aim_at_name(arguments[0]) && connects(socket(AF_UNIX, SOCK_STREAM, 0)))
ATTEMPT(unix_connected_datagram,
        aim_at_name(arguments[1]) && connects_and_writes(socket(AF_UNIX, SOCK_DGRAM, 0)))
ATTEMPT(unix_datagram, aim_at_name(arguments[1]) && sends(socket(AF_UNIX, SOCK_DGRAM, 0), 0))
ATTEMPT(unix_from_pair, aim_at_name(arguments[1]) && sends_past_other_end(SOCK_DGRAM))
ATTEMPT(unix_from_raw_pair, aim_at_name(arguments[1]) && sends_past_other_end(SOCK_RAW))

#ifdef __x86_64__
/* The broker sees no 32-bit call, so on its loopback only the socket's seal stops this. */
static bool connect_in_32_bits(void)
{
    int client = tcp_socket();
    struct timeval limit = {.tv_usec = 50000};
    return setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
           call_32_bit(362, client, copy_to_32_bit(&address, address_size), address_size) == 0;
}

ATTEMPT(socket_in_32_bits, connects(call_32_bit(359, AF_INET, SOCK_STREAM, 0)))
ATTEMPT(socketcall_in_32_bits,
        connects(call_32_bit(102, 1, copy_to_32_bit((int[3]){AF_INET, SOCK_STREAM}, 12), 0)))
ATTEMPT(socket_in_x32, connects(syscall(0x40000000 | SYS_socket, AF_INET, SOCK_STREAM, 0)))
#endif

static const struct check checks[] = {CHECK("tcp", tcp),
                                      CHECK("tcp", tcp_with_flags),
                                      CHECK_IF_POSSIBLE("tcp", tcp_over_ipv6),
                                      CHECK("udp", udp),
                                      CHECK("udp", udp_with_flags),
                                      CHECK_IF_POSSIBLE("udp", udp_over_ipv6),
                                      CHECK_IF_POSSIBLE("detour", mptcp),
                                      CHECK_IF_POSSIBLE("detour", fast_open),
                                      CHECK_IF_POSSIBLE("detour", fast_open_message),
                                      CHECK_IF_POSSIBLE("detour", fast_open_messages),
                                      CHECK("detour", high_bits),
                                      CHECK_IF_POSSIBLE("detour", ring_tcp),
                                      CHECK_IF_POSSIBLE("detour", ring_mptcp),
#ifdef __x86_64__
                                      CHECK_IF_POSSIBLE("detour", connect_in_32_bits),
                                      CHECK_IF_POSSIBLE("detour", socket_in_32_bits),
                                      CHECK_IF_POSSIBLE("detour", socketcall_in_32_bits),
                                      CHECK_IF_POSSIBLE("detour", socket_in_x32),
#endif
                                      CHECK("bind", listen_on_port),
                                      CHECK("anywhere", listen_on_port),
                                      CHECK("anywhere", listen_unbound),
                                      CHECK("families", udp_socket),
                                      CHECK_IF_POSSIBLE("families", icmp),
                                      CHECK_IF_POSSIBLE("families", raw),
                                      CHECK_IF_POSSIBLE("families", raw_tcp),
                                      CHECK_IF_POSSIBLE("families", sctp),
                                      CHECK_IF_POSSIBLE("families", packet),
                                      CHECK_IF_POSSIBLE("families", old_packet),
                                      CHECK_IF_POSSIBLE("vsock", vsock),
                                      CHECK("private", private_tcp),
                                      CHECK("private", private_udp),
                                      CHECK("local", list_interfaces),
                                      CHECK("local", find_interface),
                                      CHECK("local", datagram_pair),
                                      CHECK("pairs", stream_pair),
                                      CHECK("pairs", packet_pair),
                                      CHECK("unix", unix_stream),
                                      CHECK("unix", unix_connected_datagram),
                                      CHECK("unix", unix_datagram),
                                      CHECK("unix", unix_from_pair),
                                      CHECK("unix", unix_from_raw_pair),
                                      CHECK("connect", unix_stream),
                                      CHECK("connect", unix_connected_datagram),
                                      {0}};

int main(int argc, char **argv)
{
    (void)argc;
    return run_checks(checks, argv, aim);
}
