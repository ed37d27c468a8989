#include "compiler/lower/windows_rules.h"

/* GNU ld keeps each function that has an unwind table, and -fdata-sections would make gcc put
 * zeroed variables into the file. libgcc supplies the probe for a frame larger than a page. zig
 * turns a plain -Oz into -Os. */
const struct target x86_64_windows_target = {
    .name = "x86_64-windows",
    .platform = "windows",
    .suffix = ".exe",
    .guarantees = GUARANTEE_TREE,
    .folds_case = true,
    .lower = lower_for_windows,
    .describe = describe_windows_rules,
    .runtime_folders = "windows",
    .machine = "x86_64 w64",
    .compilers = {"x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-clang", "zig cc"},
    .install = "MinGW-w64 (gcc-mingw-w64-x86-64) or zig",
    .flags = "-std=c11 -Os -pipe -ffreestanding -ffunction-sections -fno-common -fno-ident "
             "-fno-asynchronous-unwind-tables -fno-unwind-tables -U_FORTIFY_SOURCE "
             "-fstack-protector-strong",
    .family_flags =
        {
            [FAMILY_GCC] = "",
            [FAMILY_CLANG] = "-Oz -fdata-sections",
            [FAMILY_CROSS_CLANG] = "--target=x86_64-w64-mingw32 -Oz -fdata-sections",
            [FAMILY_ZIG] =
                "-target x86_64-windows-gnu -g0 -fomit-frame-pointer -Xclang -Oz -fdata-sections",
        },
    .link_flags = "-nostdlib -s -Wl,--entry=start_launcher,--subsystem,console,--gc-sections "
                  "-Wl,--dynamicbase,--high-entropy-va,--nxcompat -lkernel32 -lntdll",
    .family_link_flags =
        {
            [FAMILY_GCC] = "-fno-use-linker-plugin -Wl,--no-insert-timestamp -lgcc",
            [FAMILY_CLANG] = "-Wl,--no-insert-timestamp",
            [FAMILY_CROSS_CLANG] = "-Wl,--no-insert-timestamp",
            [FAMILY_ZIG] = "-fno-stack-protector", /* for order.c, which has no code */
        },
};
