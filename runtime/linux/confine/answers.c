/* The answers of the seccomp program that depend on the host and on the means that were chosen. */
#include "runtime/linux/confine/confine.h"

bool reaches_terminal(void)
{
    int group = 0;
    return SYS(ioctl, 0, TIOCGPGRP, &group) == 0;
}

uint32_t answer_for(const struct circumstances *given, enum verdict verdict)
{
    const struct plan *plan = given->plan;
    bool brokered = given->has_broker;
    const uint32_t allow = SECCOMP_RET_ALLOW, deny = SECCOMP_RET_ERRNO;
    const uint32_t broker = brokered ? SECCOMP_RET_USER_NOTIF : deny | EPERM;
    bool truncation = plan->host.facilities & HAS_LANDLOCK_TRUNCATE;
    bool scoped = landlock_scopes_signals();
    bool reads_anywhere = is_lacking(plan, GUARANTEE_FILES);
    bool joins_any_group = plan->order->new_session || is_lacking(plan, GUARANTEE_SIGNALS);
    bool guards_async = !scoped && given->reaches_terminal;
    if (verdict >= FIRST_SOCKET_VERDICT)
        return answer_for_socket(given, verdict);
    switch (verdict) {
    case VERDICT_METADATA:
        return !brokered && is_lacking(plan, GUARANTEE_METADATA) ? allow : broker;
    case VERDICT_GET_ATTRIBUTE:
        return reads_anywhere ? allow : brokered ? broker : deny | ENODATA;
    case VERDICT_LIST_ATTRIBUTES: /* with no error number, the call returns 0 */
        return reads_anywhere ? allow : brokered ? broker : deny;
    case VERDICT_JOIN_GROUP:
        return joins_any_group ? allow : broker;
    case VERDICT_SET_FOREGROUND:
        return joins_any_group ? allow : brokered ? broker : deny | ENOTTY;
    case VERDICT_GET_FOREGROUND:
        return joins_any_group || brokered ? allow : deny | ENOTTY;
    case VERDICT_TRUNCATE:
        return truncation ? allow : broker;
    case VERDICT_TRUNCATING_READ:
        return truncation ? allow : deny | EACCES;
    case VERDICT_SIGNAL:
    case VERDICT_SET_OWNER:
        return scoped ? allow : broker;
    case VERDICT_OWNER_SIGNAL:
        return scoped ? allow : deny | EPERM;
    case VERDICT_PIDFD_SIGNAL:
        return scoped ? allow : deny | ENOSYS;
    case VERDICT_ASYNC:
        return guards_async ? broker : allow;
    case VERDICT_ASYNC_CONTROL:
        return !guards_async ? allow : brokered ? broker : deny;
    case VERDICT_SHARED_TABLE:
        return guards_async && brokered ? broker : allow;
    case VERDICT_UNDUMPABLE:
        return brokered ? deny : allow;
    case VERDICT_PRIVATE_FILE:
    case VERDICT_UNNAMED_FILE:
        return brokered ? broker : allow;
    case VERDICT_SYSTEM_V:
        return brokered ? broker : deny | ENOSYS;
    default:
        return broker;
    }
}
