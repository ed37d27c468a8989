/* Which calls on sockets the broker answers, and what becomes of the others. */
#include "runtime/linux/broker/socket_duty.h"
#include "runtime/linux/confine/confine.h"

static bool enforces_ports(const struct plan *plan)
{
    return plan->order->net_mode == NET_PORTS && !is_lacking(plan, GUARANTEE_NETWORK);
}

/* Where the broker cannot copy the program's sockets, it must make those that it is to act on.
 * Landlock takes a Unix socket that the broker has made for another process's. */
static uint32_t making_duties(const struct plan *plan, uint32_t duties)
{
    const struct order *order = plan->order;
    if (plan->host.facilities & HAS_PIDFD_GETFD)
        return 0;
    if (order->confined && duties & (DUTY_UNIX | DUTY_PORTS | DUTY_NAMES))
        return DUTY_MAKE_INTERNET | DUTY_MAKE_UNIX | DUTY_UNIX;
    bool acts_on_tcp = duties & DUTY_ALL_PORTS || (duties & DUTY_PORTS && order->bind_ports.count);
    return acts_on_tcp ? DUTY_MAKE_INTERNET : 0;
}

uint32_t socket_duties(const struct plan *plan)
{
    uint32_t duties = 0;
    if (plan->order->confined && !kernel_guards_sockets(plan))
        duties |= DUTY_UNIX;
    if (uses(plan, HAS_FILE_BROKER))
        duties |= DUTY_NAMES;
    if (duties & DUTY_NAMES && plan->grants.hides && !(plan->traits & TRAIT_NO_SOCKET_GRANT))
        duties |= DUTY_UNIX; /* a granted directory may hold a socket that is hidden */
    if (brokers_loopback(plan))
        duties |= DUTY_LOOPBACK | DUTY_MAKE_INTERNET;
    if (brokers_loopback(plan) && plan->order->parts.hosts) /* the relay's sockets have no seal */
        duties |= DUTY_PORTS;
    if (enforces_ports(plan))
        duties |= DUTY_PORTS | (plan->host.facilities & HAS_LANDLOCK_PORTS ? 0U : DUTY_ALL_PORTS);
    return duties | making_duties(plan, duties);
}

/* Returns the duties for which a verdict's calls go to the broker. */
static uint32_t duties_of_verdict(enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_UNIX_SOCKET:
    case VERDICT_NETLINK_SOCKET:
        return DUTY_MAKE_UNIX;
    case VERDICT_UNIX_DATAGRAMS:
        return DUTY_UNIX;
    case VERDICT_INTERNET_SOCKET:
        return DUTY_MAKE_INTERNET;
    case VERDICT_CONNECT:
        return DUTY_UNIX | DUTY_ALL_PORTS | DUTY_MAKE_INTERNET;
    case VERDICT_BIND:
        return DUTY_ALL_PORTS | DUTY_MAKE_INTERNET | DUTY_NAMES;
    case VERDICT_LISTEN:
        return DUTY_UNIX | DUTY_PORTS | DUTY_LOOPBACK;
    default:
        return DUTY_LOOPBACK;
    }
}

static uint32_t answer_without_broker(const struct plan *plan, enum verdict verdict)
{
    bool is_unix = verdict == VERDICT_UNIX_SOCKET || verdict == VERDICT_UNIX_DATAGRAMS;
    if (is_unix && !kernel_guards_sockets(plan))
        return SECCOMP_RET_ERRNO | EACCES;
    return verdict == VERDICT_LISTEN && enforces_ports(plan) ? SECCOMP_RET_ERRNO | EPERM
                                                             : SECCOMP_RET_ALLOW;
}

uint32_t answer_for_socket(const struct circumstances *given, enum verdict verdict)
{
    if (verdict == VERDICT_PLAIN_UDP)
        return given->has_broker ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ERRNO | EACCES;
    if (verdict == VERDICT_INTERFACE)
        return given->has_broker && !uses(given->plan, HAS_OWN_NETWORK) ? SECCOMP_RET_USER_NOTIF
                                                                        : SECCOMP_RET_ALLOW;
    if (!given->has_broker)
        return answer_without_broker(given->plan, verdict);
    if (!(socket_duties(given->plan) & duties_of_verdict(verdict)))
        return SECCOMP_RET_ALLOW;
    return verdict == VERDICT_LOOPBACK_DENIED    ? SECCOMP_RET_ERRNO | EACCES
           : verdict == VERDICT_LOOPBACK_IGNORED ? SECCOMP_RET_ERRNO
                                                 : SECCOMP_RET_USER_NOTIF;
}
