/* The answers of the seccomp program that depend on the host and on the means that were chosen. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/confine/confine.h"

#define ALLOWED SECCOMP_RET_ALLOW
#define DENIED(error) (SECCOMP_RET_ERRNO | (error))
#define DONE DENIED(0) /* the call returns 0, and does nothing */

static uint32_t by_broker_or(const struct circumstances *given, uint32_t otherwise)
{
    return given->has_broker ? SECCOMP_RET_USER_NOTIF : otherwise;
}

static uint32_t answer_for_file(const struct circumstances *given, enum verdict verdict)
{
    const struct plan *plan = given->plan;
    bool by_mounts = has_read_only_mounts(plan);
    bool is_free = (by_mounts && !(given->traps & TRAP_CHANGES)) ||
                   (!given->has_broker && is_lacking(plan, GUARANTEE_METADATA));
    bool sees_all = is_lacking(plan, GUARANTEE_FILES) || uses(plan, HAS_OWN_ROOT);
    bool may_truncate = by_mounts || plan->host.facilities & HAS_LANDLOCK_TRUNCATE;
    /* The kernel would answer EINVAL for an id that is not mapped, which programs do not expect. */
    if ((verdict == VERDICT_OTHER_USER || verdict == VERDICT_OTHER_GROUP) && is_in_user_namespace())
        return verdict == VERDICT_OTHER_GROUP && has_unmapped_groups()
                   ? by_broker_or(given, DENIED(EPERM))
                   : DENIED(EPERM);
    if (given->traps & TRAP_CONTENTS && verdict == VERDICT_GET_ATTRIBUTE)
        return SECCOMP_RET_USER_NOTIF;
    switch (verdict) {
    case VERDICT_METADATA:
    case VERDICT_OTHER_USER:
    case VERDICT_OTHER_GROUP:
        return is_free ? ALLOWED : by_broker_or(given, DENIED(EPERM));
    case VERDICT_GET_ATTRIBUTE:
        return sees_all ? ALLOWED : by_broker_or(given, DENIED(ENODATA));
    case VERDICT_LIST_ATTRIBUTES:
        return sees_all || by_mounts ? ALLOWED : by_broker_or(given, DONE);
    case VERDICT_TRUNCATE:
        return may_truncate ? ALLOWED : by_broker_or(given, DENIED(EPERM));
    default:
        return may_truncate ? ALLOWED : DENIED(EACCES);
    }
}

/* The kernel keeps job control inside a session, so a new one needs no guard. */
static uint32_t answer_for_job_control(const struct circumstances *given, enum verdict verdict)
{
    const struct plan *plan = given->plan;
    bool is_unguarded = has_own_group(plan) || is_lacking(plan, GUARANTEE_SIGNALS);
    /* A shell that could leave its group, and not take the terminal along, would lose its input. */
    bool joins_own = uses(plan, HAS_OWN_PIDS) && (given->has_broker || !reaches_terminal());
    if (verdict == VERDICT_JOIN_GROUP)
        return is_unguarded || joins_own ? ALLOWED : by_broker_or(given, DENIED(EPERM));
    if (is_unguarded || !reaches_terminal() ||
        (verdict == VERDICT_GET_FOREGROUND && given->has_broker))
        return ALLOWED;
    return by_broker_or(given, DENIED(ENOTTY));
}

static uint32_t answer_for_signal(const struct circumstances *given, enum verdict verdict)
{
    bool has_own_ids = uses(given->plan, HAS_OWN_PIDS), scoped = landlock_scopes_signals();
    bool guards_async = !scoped && reaches_terminal();
    uint32_t brokered = by_broker_or(given, DENIED(EPERM));
    switch (verdict) {
    case VERDICT_SCHEDULE: /* the supervisor has more capabilities, and so is out of reach */
        return has_own_ids ? ALLOWED : brokered;
    case VERDICT_LIMITS:
        return has_own_ids && !given->has_broker && !shared.has_thread ? ALLOWED : brokered;
    case VERDICT_GROUP_SIGNAL:
        return scoped || (has_own_ids && has_own_group(given->plan)) ? ALLOWED : brokered;
    case VERDICT_FIRST_SIGNAL:
        return scoped ? ALLOWED : brokered;
    case VERDICT_OWNER_SIGNAL:
        return scoped || has_own_ids ? ALLOWED : DENIED(EPERM);
    case VERDICT_PIDFD_SIGNAL:
        return scoped ? ALLOWED : DENIED(ENOSYS);
    case VERDICT_ASYNC:
        return guards_async ? brokered : ALLOWED;
    case VERDICT_ASYNC_CONTROL:
        return guards_async ? by_broker_or(given, DONE) : ALLOWED;
    case VERDICT_SHARED_TABLE: /* a call that the broker lets continue never reaches the tracer */
        return guards_async && !uses(given->plan, HAS_TRACER) ? by_broker_or(given, ALLOWED)
                                                              : ALLOWED;
    default:
        return scoped || has_own_ids ? ALLOWED : brokered;
    }
}

static bool is_broker_essential(const struct circumstances *given)
{
    return given->traps || socket_duties(given->plan) || !has_read_only_mounts(given->plan);
}

static uint32_t answer_for_private_place(const struct circumstances *given, enum verdict verdict)
{
    bool by_mounts = uses(given->plan, HAS_MOUNTS);
    switch (verdict) {
    case VERDICT_UNDUMPABLE:
        return given->has_broker && is_broker_essential(given) ? DONE : ALLOWED;
    case VERDICT_PRIVATE_FILE:
        return by_mounts ? ALLOWED : by_broker_or(given, ALLOWED);
    case VERDICT_MOVE:
        return host_root() ? by_broker_or(given, ALLOWED) : ALLOWED;
    case VERDICT_LINK:
        return by_mounts && !host_root() ? ALLOWED : by_broker_or(given, ALLOWED);
    case VERDICT_SYSTEM_V:
        return by_mounts ? ALLOWED : by_broker_or(given, DENIED(ENOSYS));
    default:
        return by_broker_or(given, ALLOWED);
    }
}

uint32_t answer_for(const struct circumstances *given, enum verdict verdict)
{
    return verdict >= FIRST_SOCKET_VERDICT ? answer_for_socket(given, verdict)
           : verdict >= VERDICT_UNDUMPABLE ? answer_for_private_place(given, verdict)
           : verdict >= VERDICT_SIGNAL     ? answer_for_signal(given, verdict)
           : verdict >= VERDICT_JOIN_GROUP ? answer_for_job_control(given, verdict)
           : verdict >= VERDICT_METADATA   ? answer_for_file(given, verdict)
                                           : by_broker_or(given, DENIED(EPERM));
}
