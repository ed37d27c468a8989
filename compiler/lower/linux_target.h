/* What the rows of the Linux targets share. */
#ifndef POSTERN_LOWER_LINUX_TARGET_H
#define POSTERN_LOWER_LINUX_TARGET_H

#include "compiler/lower/linux_rules.h"
#include "compiler/lower/seccomp.h"
#include "compiler/lower/target.h"

/* A launcher has no libc, so the stack protector's guard is a variable and not thread-local. */
#define LINUX_FLAGS                                                                    \
    "-std=c11 -Os -pipe -ffreestanding -fPIE -fvisibility=hidden -ffunction-sections " \
    "-fdata-sections -fno-common -fno-asynchronous-unwind-tables -fno-unwind-tables "  \
    "-fno-ident -fomit-frame-pointer -U_FORTIFY_SOURCE -fstack-protector "             \
    "--param=ssp-buffer-size=1 -mstack-protector-guard=global"

/* Each of these makes the runtime smaller. */
#define LINUX_GCC_FLAGS                                                            \
    "-fwhole-program -DWHOLE_PROGRAM -fno-move-loop-invariants -fno-thread-jumps " \
    "-fno-tree-dominator-opts -fno-tree-pre -fno-code-hoisting -fno-caller-saves -fno-forward-propagate -fno-tree-loop-im"

#define LINUX_LINK_FLAGS                                                             \
    "-nostdlib -static-pie -s -Wl,-T,launcher.ld -Wl,--gc-sections,--build-id=none " \
    "-Wl,--hash-style=gnu,-z,noexecstack,-z,relro,-z,now"

/* .make/library.mk reads these too, for the library's runner. */
#define FLAGS_FOR_x86_64 LINUX_FLAGS " -fcf-protection=none"
#define FLAGS_FOR_aarch64 LINUX_FLAGS " -mbranch-protection=standard -mno-outline-atomics"
#define LINK_FLAGS_FOR_x86_64 LINUX_LINK_FLAGS " -Wl,-z,max-page-size=4096"
#define LINK_FLAGS_FOR_aarch64 LINUX_LINK_FLAGS " -Wl,-z,max-page-size=65536"

/* zig will not link with the stack protector and no libc; order.c has no code to protect. */
#define LINK_FLAGS_FOR_ZIG "-static -pie -fno-stack-protector"

#define LINUX_TARGET                                                                           \
    .platform = "linux", .describe = describe_linux_rules, .guarantees = ALL_GUARANTEES,       \
    .runtime_folders = "posix linux", .linker_script = "templates/linux.ld.in",                \
    .family_link_flags = {                                                                     \
        [FAMILY_GCC] = "-fno-whole-program -fno-use-linker-plugin -Wl,--spare-dynamic-tags=1", \
        [FAMILY_CROSS_CLANG] = "-fuse-ld=lld",                                                 \
        [FAMILY_ZIG] = LINK_FLAGS_FOR_ZIG,                                                     \
    }

/* Gives an order its seccomp program; returns null, as a target's `lower` does. */
const char *lower_for_linux(struct arena *arena, struct order *order,
                            enum architecture architecture);

#endif
