/* The systems that a launcher can be built for. Each file compiler/lower/targets/NAME.c defines
 * `const struct target NAME_target`; the Makefile lists them. */
#ifndef POSTERN_LOWER_TARGET_H
#define POSTERN_LOWER_TARGET_H

#include "compiler/base/buffer.h"
#include "compiler/policy/policy.h"

#define ALL_GUARANTEES ((1U << GUARANTEE_COUNT) - 1)

/* The kinds of C compiler, which take different flags. */
enum family {
    FAMILY_GCC,         /* one that is made for the target */
    FAMILY_CLANG,       /* likewise */
    FAMILY_CROSS_CLANG, /* one that is made for another system */
    FAMILY_ZIG,
    FAMILY_COUNT
};

/* Flags and lists are words with spaces between, which need no quoting in a shell or a Makefile. */
struct target {
    const char *name;     /* ARCHITECTURE-PLATFORM */
    const char *platform; /* as --platform and the runtime's folder have it */
    const char *suffix;   /* of an executable's name, or null */
    uint32_t guarantees;  /* those that it can give, on some host */
    bool folds_case;      /* in the names of variables */
    bool only_judges;     /* nothing is launched, so only a log needs the policy's digest */

    /* Finishes an order. Returns null, or one line that says what the target cannot do, and the
     * cure. May be null. */
    const char *(*lower)(struct arena *arena, const struct policy *policy, struct order *order);

    /* Appends the native rules that an order becomes. */
    void (*describe)(struct buffer *out, const struct order *order);

    const char *runtime_folders; /* beneath runtime/, besides its own files */

    const char *machine;      /* words that are all in a native compiler's `Target:` line */
    const char *compilers[4]; /* commands to try after $CC and cc; ends with a null */
    const char *install;      /* what to install if none of them is there */
    const char *flags;        /* to compile and to link */
    const char *family_flags[FAMILY_COUNT]; /* more of those; null if the family cannot serve */
    const char *link_flags;                 /* they follow the objects */
    const char *family_link_flags[FAMILY_COUNT]; /* more of those, or null */
    const char *linker_script; /* an embedded file, there as launcher.ld; or null */
};

/* By name; ends with a null. */
extern const struct target *const targets[];

/* Returns the target with this name, or null. */
const struct target *find_target(const char *name);

/* Returns the target that postern itself runs on, or null if that is none. */
const struct target *host_target(void);
bool is_host_platform(const char *platform);

/* Returns a target of this platform, the host's if it is one; or null. */
const struct target *platform_target(const char *platform);

#define ROW(name) extern const struct target name##_target;
#include "targets.inc"
#undef ROW

#endif
