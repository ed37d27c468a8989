/* UDP without a network namespace. A real socket could send anywhere, by an address that no filter
 * sees. So the program gets one end of a pair of packet sockets, which ignores addresses, and the
 * stub has the other. The broker keeps up the appearance, for resolvers that check it. */
#include "runtime/linux/hosts/hosts.h"
#include "runtime/linux/protocols/dns.h"

static uint32_t size_of_name(int family)
{
    return family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
}

/* The stub's end gets a name as long as an Internet address: see forge_sender. */
static int64_t hand_out_pair(const struct request *request, int family, const int ends[2])
{
    struct os_status status;
    struct socket_address name = {.family = AF_UNIX, .size = size_of_name(family)};
    os_random(name.local.sun_path + 1, sizeof(struct sockaddr_in6));
    TRY_CALL(SYS(bind, ends[1], &name, name.size));
    TRY_CALL(os_status_of(ends[0], &status));
    TRY_CALL(tell_relay(&(struct relay_request){.kind = SERVE_STAND_IN}, ends[1]));
    struct disguise *disguise = add_disguise(status.inode, family);
    disguise->is_stand_in = true;
    disguise->peer = loopback_address(true);
    disguise->port = DNS_PORT;
    return answer_with_descriptor(request, ends[0], (int64_t)request->arguments[1]);
}

int64_t make_stand_in(const struct request *request)
{
    int ends[2] = {-1, -1};
    TRY_CALL(make_packet_pair((int64_t)request->arguments[1], ends));
    int64_t answer = hand_out_pair(request, (int)request->arguments[0], ends);
    os_close(ends[0]);
    os_close(ends[1]);
    return answer;
}

/* Many containers have no ::1, and a server for localhost must then not be given that first. */
static bool can_bind_to(const struct ip_address *address)
{
    struct socket_address name = socket_address_for(address, 0);
    int64_t socket = SYS(socket, name.family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    int64_t result = SYS(bind, socket, &name, name.size);
    os_close(socket);
    return result == 0;
}

/* Resolvers connect to the loopback to see which families there are, and to each address to rank
 * them. IPv4 is to rank first, since it works on every host. */
static bool ranks_as_usable(const struct ip_address *address)
{
    bool is_loopback = scope_of_address(address) == SCOPE_LOOPBACK;
    return is_version_4_address(address) ? is_loopback || made_up_number(address) >= 0
                                         : is_loopback && can_bind_to(address);
}

static int64_t aim_stand_in(const struct request *request, int index, struct disguise *disguise)
{
    struct socket_address address;
    TRY_CALL(read_address(request, index, &address));
    struct ip_address peer = ip_address_in(&address);
    bool is_version_4 = is_version_4_address(&peer), connects = request->number == CALL_connect;
    if (connects && address.family == AF_UNSPEC) {
        disguise->is_connected = false;
        return 0;
    }
    if (!is_internet(address.family) || (disguise->family == AF_INET && !is_version_4))
        return -EAFNOSUPPORT;
    if (port_of(&address) != DNS_PORT && !(connects && ranks_as_usable(&peer)))
        return -ENETUNREACH;
    disguise->peer = peer;
    disguise->port = port_of(&address);
    disguise->is_connected |= connects;
    return connects ? 0 : ANSWER_CONTINUE;
}

/* The call must go on, since it may have to wait. So the address is written now, and its room set
 * to none: the kernel then copies nothing of the real sender's name, and still gives its length. */
static int64_t forge_sender(const struct request *request, const struct disguise *disguise)
{
    struct socket_address sender =
        socket_address_as(disguise->family, &disguise->peer, disguise->port);
    uint64_t place = request->arguments[4], place_of_size = request->arguments[5];
    if (request->number == CALL_recvmsg) {
        place_of_size = request->arguments[1] + offsetof(struct msghdr, msg_namelen);
        TRY_CALL(read_memory(request, request->arguments[1], &place, sizeof place));
    }
    if (place)
        TRY_CALL(write_address(request, place, place_of_size, &sender, 0));
    return ANSWER_CONTINUE;
}

static int64_t answer_with_name(const struct request *request, const struct disguise *disguise)
{
    enum { SOME_PORT = 49152 };
    struct ip_address address = {0};
    if (disguise->is_connected)
        address = loopback_address(is_version_4_address(&disguise->peer));
    struct socket_address name = socket_address_as(disguise->family, &address, SOME_PORT);
    return write_address(request, request->arguments[1], request->arguments[2], &name, name.size);
}

int64_t answer_with_peer(const struct request *request, const struct disguise *disguise)
{
    struct socket_address peer =
        socket_address_as(disguise->family, &disguise->peer, disguise->port);
    if (!disguise->is_connected)
        return -ENOTCONN;
    return write_address(request, request->arguments[1], request->arguments[2], &peer, peer.size);
}

int64_t answer_for_stand_in(const struct request *request, struct disguise *disguise)
{
    switch (request->number) {
    case CALL_connect:
        return aim_stand_in(request, 1, disguise);
    case CALL_sendto:
        return aim_stand_in(request, 4, disguise);
    case CALL_recvfrom:
    case CALL_recvmsg:
        return forge_sender(request, disguise);
    case CALL_getsockname:
        return answer_with_name(request, disguise);
    case CALL_getpeername:
        return answer_with_peer(request, disguise);
    default: /* to bind, or to set an option of IP, changes nothing */
        return 0;
    }
}
