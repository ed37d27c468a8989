#include "compiler/lower/linux_target.h"

static const char *lower(struct arena *arena, const struct policy *policy, struct order *order)
{
    (void)policy;
    return lower_for_linux(arena, order, ARCHITECTURE_AARCH64);
}

const struct target aarch64_linux_target = {
    LINUX_TARGET,
    .name = "aarch64-linux",
    .lower = lower,
    .machine = "aarch64 linux",
    .compilers = {"aarch64-linux-gnu-gcc", "zig cc", "clang"},
    .install = "gcc (on another processor gcc-aarch64-linux-gnu), clang with lld, or zig",
    .flags = FLAGS_FOR_aarch64,
    .family_flags =
        {
            [FAMILY_GCC] = LINUX_GCC_FLAGS,
            [FAMILY_CLANG] = "-Oz",
            [FAMILY_CROSS_CLANG] = "-Oz --target=aarch64-linux-gnu",
            [FAMILY_ZIG] = "-target aarch64-linux-musl -g0",
        },
    .link_flags = LINK_FLAGS_FOR_aarch64,
};
