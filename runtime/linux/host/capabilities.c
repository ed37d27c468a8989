/* Capabilities. */
#include "runtime/linux/host/host.h"

/* The kernel passes each set in two halves. */
struct capability_call {
    struct {
        uint32_t version, process;
    } header;
    struct {
        uint32_t effective, permitted, inheritable;
    } low, high;
};

struct capabilities capabilities_of(int thread)
{
    struct capability_call call = {.header = {CAPABILITY_VERSION, (uint32_t)thread}};
    SYS(capget, &call.header, &call.low); /* if it fails, there seem to be none */
    return (struct capabilities){call.low.effective | (uint64_t)call.high.effective << 32,
                                 call.low.permitted | (uint64_t)call.high.permitted << 32,
                                 call.low.inheritable | (uint64_t)call.high.inheritable << 32};
}

int64_t set_capabilities(struct capabilities sets)
{
    struct capability_call call = {
        .header.version = CAPABILITY_VERSION,
        .low = {(uint32_t)sets.effective, (uint32_t)sets.permitted, (uint32_t)sets.inheritable},
        .high = {(uint32_t)(sets.effective >> 32), (uint32_t)(sets.permitted >> 32),
                 (uint32_t)(sets.inheritable >> 32)}};
    return SYS(capset, &call.header, &call.low);
}

uint64_t program_capabilities(const struct plan *plan)
{
    enum { FIRST_UNPRIVILEGED_PORT = 1024 };
    if (!os_is_privileged(&plan->user))
        return 0;
    uint64_t kept = CAPABILITY(CAP_CHOWN) | CAPABILITY(CAP_FOWNER) | CAPABILITY(CAP_DAC_OVERRIDE);
    for (uint32_t i = 0; i < plan->order->bind_ports.count; i++)
        if (plan->order->bind_ports.items[i] < FIRST_UNPRIVILEGED_PORT)
            kept |= CAPABILITY(CAP_NET_BIND_SERVICE);
    return kept;
}
