/* Which calls on sockets the broker answers, and what becomes of the others. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/confine/confine.h"

uint32_t socket_duties(const struct plan *plan)
{
    (void)plan;
    return 0;
}

uint32_t answer_for_socket(const struct circumstances *given, enum verdict verdict)
{
    const struct plan *plan = given->plan;
    const uint32_t allow = SECCOMP_RET_ALLOW, deny = SECCOMP_RET_ERRNO;
    if (verdict == VERDICT_UNIX_SOCKET)
        return kernel_guards_sockets(plan) ? allow : deny | EACCES;
    if (plan->order->net_mode != NET_PORTS || is_lacking(plan, GUARANTEE_NETWORK))
        return allow;
    return given->has_broker ? SECCOMP_RET_USER_NOTIF : deny | EPERM;
}
