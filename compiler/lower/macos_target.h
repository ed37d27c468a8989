/* What the rows of the macOS targets share. */
#ifndef POSTERN_LOWER_MACOS_TARGET_H
#define POSTERN_LOWER_MACOS_TARGET_H

#include "compiler/lower/seatbelt.h"
#include "compiler/lower/target.h"

/* macOS 13 is the first that can open a directory only to start from it. `apple` is Apple's name
 * for the architecture: Apple's clang builds for either, and no other clang has the SDK. */
#define MACOS_TARGET(architecture, apple)                                                        \
    .name = architecture "-macos", .platform = "macos",                                          \
    .guarantees =                                                                                \
        ALL_GUARANTEES & ~(uint32_t)(GUARANTEE_PROCESSES | GUARANTEE_NOEXEC | GUARANTEE_LIMITS), \
    .lower = lower_for_macos, .describe = describe_profile, .runtime_folders = "posix macos",    \
    .machine = "apple darwin", .compilers = {"zig cc"},                                          \
    .install = "zig (on a Mac, Apple's command line tools)",                                     \
    .flags = "-std=c11 -Os -g0 -D_DARWIN_C_SOURCE -fvisibility=hidden -fno-common "              \
             "-fstack-protector-strong",                                                         \
    .family_flags = {[FAMILY_CLANG] = "-arch " apple " -mmacosx-version-min=13.0",               \
                     [FAMILY_ZIG] = "-target " architecture "-macos.13.0"},                      \
    .link_flags = "-Wl,-dead_strip",                                                             \
    .family_link_flags = {[FAMILY_CLANG] = "-Wl,-x", [FAMILY_ZIG] = "-s"}

/* Gives an order its profile and the system's paths; returns as a target's `lower` does. */
const char *lower_for_macos(struct arena *arena, const struct policy *policy, struct order *order);

#endif
