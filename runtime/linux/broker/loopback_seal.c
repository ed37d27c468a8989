/* The run's TCP sockets lie on the host's loopback, where any process could connect to them. So
 * each is sealed: the kernel completes its handshake only with a socket that has the run's secret.
 *
 * A socket filter does that at no cost, since it examines only the handshake. Where attaching one
 * takes a privilege, each segment is signed instead (RFC 2385), which is slower. */
#include "runtime/linux/broker/sockets.h"

static struct {
    enum { SEAL_UNDECIDED, SEAL_BY_FILTER, SEAL_BY_SIGNATURE } manner;
    struct {
        uint8_t option[8]; /* of IPv4, which a listener does not echo */
        uint32_t flow;     /* the traffic class and the flow label of IPv6 */
        uint8_t hops;      /* this alone marks a listener's answer */
        uint8_t key[16];
    } secret;
} seal;

enum { FLOW_MASK = 0x0fcfffff, FLOW_LABEL_MASK = 0xfffff, FLOW_LABEL_BITS = 20 };

static int64_t choose_secret(void)
{
    if (SYS(getrandom, &seal.secret, sizeof seal.secret, 0) != (int64_t)sizeof seal.secret)
        return -EAGAIN;
    seal.secret.option[0] = IPOPT_RA;
    seal.secret.option[1] = sizeof seal.secret.option;
    seal.secret.flow = (seal.secret.flow & FLOW_MASK) | 1; /* the kernel replaces a label of 0 */
    seal.secret.hops = (uint8_t)(129 + seal.secret.hops % 126); /* no system's default */
    return 0;
}

static uint32_t word_of_option(size_t offset)
{
    uint32_t word = 0;
    memcpy(&word, seal.secret.option + offset, sizeof word);
    return __builtin_bswap32(word);
}

/* The filter sees the TCP header at 0. Each jump skips that many instructions. */
static int64_t attach_handshake_filter(int64_t socket)
{
    enum { BYTE = BPF_LD | BPF_B | BPF_ABS, WORD = BPF_LD | BPF_ABS };
    enum { IF_EQUAL = BPF_JMP | BPF_JEQ, IF_ANY = BPF_JMP | BPF_JSET };
    enum { TCP_FLAGS = 13, SYN = 0x02, ACK = 0x10, ONLY_IN_VERSION_6 = 0x20 };
    const uint32_t network = (uint32_t)SKF_NET_OFF;
    const struct instruction program[] = {{BYTE, 0, 0, TCP_FLAGS},
                                          {IF_ANY, 0, 17, SYN},
                                          {BYTE, 0, 0, network},
                                          {IF_ANY, 8, 0, ONLY_IN_VERSION_6},
                                          /* IPv4 */
                                          {BYTE, 0, 0, network + 8},
                                          {IF_EQUAL, 0, 14, seal.secret.hops},
                                          {BYTE, 0, 0, TCP_FLAGS},
                                          {IF_ANY, 11, 0, ACK},
                                          {WORD, 0, 0, network + 20},
                                          {IF_EQUAL, 0, 10, word_of_option(0)},
                                          {WORD, 0, 0, network + 24},
                                          {IF_EQUAL, 7, 8, word_of_option(4)},
                                          /* IPv6 */
                                          {BYTE, 0, 0, network + 7},
                                          {IF_EQUAL, 0, 6, seal.secret.hops},
                                          {BYTE, 0, 0, TCP_FLAGS},
                                          {IF_ANY, 3, 0, ACK},
                                          {WORD, 0, 0, network},
                                          {BPF_ALU | BPF_AND, 0, 0, FLOW_MASK},
                                          {IF_EQUAL, 0, 1, seal.secret.flow},
                                          /* Pass, or drop. */
                                          {BPF_RET, 0, 0, UINT32_MAX},
                                          {BPF_RET, 0, 0, 0}};
    struct sock_fprog filter = {sizeof program / sizeof *program, program};
    return SYS(setsockopt, socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

/* The broker has only the program's capabilities in effect, but the launcher may have more. */
static int64_t attach_with_own_rights(int64_t socket)
{
    int64_t result = attach_handshake_filter(socket);
    if (result != -EPERM)
        return result;
    struct capabilities usual = own_capabilities(), raised = usual;
    raised.effective |= usual.permitted & CAPABILITY(CAP_NET_ADMIN);
    set_capabilities(raised);
    result = attach_handshake_filter(socket);
    set_capabilities(usual);
    return result;
}

/* A socket of IPv6 speaks IPv4 too, so it needs both kinds of mark. */
static int64_t seal_by_filter(int64_t socket, int family)
{
    int64_t result = attach_with_own_rights(socket);
    if (result < 0)
        return result;
    result = set_socket_option(socket, SOL_SOCKET, SO_LOCK_FILTER, true) |
             set_socket_option(socket, IPPROTO_IP, IP_TTL, seal.secret.hops) |
             SYS(setsockopt, socket, IPPROTO_IP, IP_OPTIONS, seal.secret.option,
                 sizeof seal.secret.option);
    if (family == AF_INET6)
        result |= set_socket_option(socket, IPPROTO_IPV6, IPV6_UNICAST_HOPS, seal.secret.hops) |
                  set_socket_option(socket, IPPROTO_IPV6, IPV6_TCLASS,
                                    (int)(seal.secret.flow >> FLOW_LABEL_BITS));
    return result;
}

/* With a prefix of no bits, the key is for every peer of that address's kind. A key of no bytes
 * takes it away. */
static int64_t sign_segments(int64_t socket, int family, uint16_t key_length)
{
    struct tcp_md5sig key = {.tcpm_flags = TCP_MD5SIG_FLAG_PREFIX, .tcpm_keylen = key_length};
    struct sockaddr_in6 peer = {.sin6_family = (uint16_t)family};
    memcpy(key.tcpm_key, seal.secret.key, sizeof seal.secret.key);
    for (int kinds = family == AF_INET6 ? 2 : 1; kinds > 0; kinds--) {
        memcpy(key.tcpm_addr, &peer, sizeof peer);
        TRY_CALL(SYS(setsockopt, socket, IPPROTO_TCP, TCP_MD5SIG_EXT, &key, sizeof key));
        peer.sin6_addr[10] = peer.sin6_addr[11] = 0xff; /* IPv4, as IPv6 maps it */
    }
    return 0;
}

/* The filter can stay, since the relay answers as a listener of the run would. */
void unseal_socket(int64_t socket, int family)
{
    if (seal.manner == SEAL_BY_SIGNATURE)
        sign_segments(socket, family, 0);
}

int64_t seal_again(int64_t socket, int family)
{
    return seal.manner == SEAL_BY_FILTER ? 0 : seal_socket(socket, family);
}

/* Tied to the loopback interface, it sends no packet off the host even if the program gets a
 * connect past the broker. */
int64_t seal_socket(int64_t socket, int family)
{
    set_socket_option(socket, SOL_SOCKET, SO_BINDTOIFINDEX, LOOPBACK_INTERFACE);
    if (seal.manner == SEAL_UNDECIDED) {
        if (choose_secret() < 0)
            return -EAGAIN;
        seal.manner = attach_with_own_rights(socket) == 0 ? SEAL_BY_FILTER : SEAL_BY_SIGNATURE;
    }
    return seal.manner == SEAL_BY_FILTER ? seal_by_filter(socket, family)
                                         : sign_segments(socket, family, sizeof seal.secret.key);
}

/* The option is cleared again, or getpeername would show the label. */
int64_t connect_sealed(int64_t socket, struct socket_address *address)
{
    if (seal.manner != SEAL_BY_FILTER || address->family != AF_INET6)
        return connect_at_once(socket, address);
    address->version_6.sin6_flowinfo = __builtin_bswap32(seal.secret.flow & FLOW_LABEL_MASK);
    set_socket_option(socket, IPPROTO_IPV6, IPV6_FLOWINFO_SEND, true);
    int64_t result = connect_at_once(socket, address);
    set_socket_option(socket, IPPROTO_IPV6, IPV6_FLOWINFO_SEND, false);
    return result;
}
