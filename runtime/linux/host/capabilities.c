/* Capabilities. */
#include "runtime/linux/sandbox.h"

/* The kernel passes each set in two halves. */
struct capability_call {
    struct {
        uint32_t version, process;
    } header;
    struct {
        uint32_t effective, permitted, inheritable;
    } low, high;
};

struct capabilities own_capabilities(void)
{
    struct capability_call call = {.header.version = CAPABILITY_VERSION};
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

uint64_t program_capabilities(const struct launch *launch)
{
    enum { FIRST_UNPRIVILEGED_PORT = 1024 };
    if ((launch->user.differs ? launch->user.uid : SYS0(getuid)) != 0)
        return 0;
    uint64_t kept = CAPABILITY(CAP_CHOWN) | CAPABILITY(CAP_FOWNER) | CAPABILITY(CAP_DAC_OVERRIDE);
    for (uint32_t i = 0; i < launch->order->bind_ports.count; i++)
        if (launch->order->bind_ports.items[i] < FIRST_UNPRIVILEGED_PORT)
            kept |= CAPABILITY(CAP_NET_BIND_SERVICE);
    return kept;
}
