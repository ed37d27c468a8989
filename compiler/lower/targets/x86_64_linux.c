#include "compiler/lower/linux_target.h"

static const char *lower(struct arena *arena, const struct policy *policy, struct order *order)
{
    (void)policy;
    return lower_for_linux(arena, order, ARCHITECTURE_X86_64);
}

const struct target x86_64_linux_target = {
    LINUX_TARGET,
    .name = "x86_64-linux",
    .lower = lower,
    .machine = "x86_64 linux",
    .compilers = {"x86_64-linux-gnu-gcc", "zig cc", "clang"},
    .install = "gcc (on another processor gcc-x86-64-linux-gnu), clang with lld, or zig",
    .flags = FLAGS_FOR_x86_64,
    .family_flags =
        {
            [FAMILY_GCC] = LINUX_GCC_FLAGS " -malign-data=abi",
            [FAMILY_CLANG] = "-Oz",
            [FAMILY_CROSS_CLANG] = "-Oz --target=x86_64-linux-gnu",
            [FAMILY_ZIG] = "-target x86_64-linux-musl -g0",
        },
    .link_flags = LINK_FLAGS_FOR_x86_64,
};
