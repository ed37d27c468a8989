/* Finding a C compiler for a target. templates/Makefile.in chooses in the same way. */
#ifndef POSTERN_EMIT_C_COMPILER_H
#define POSTERN_EMIT_C_COMPILER_H

#include "compiler/emit/posix/process.h"
#include "compiler/lower/target.h"

struct c_compiler {
    const struct target *target;
    enum family family;
    const char *name;     /* as the user or the target gave it */
    struct words command; /* its first word is an absolute path */
    struct str identity;  /* differs wherever two compilers could give different bytes */
};

/* Takes the compiler that is `named`; if that is null, the first that can build for the target of
 * $CC, cc and the target's own. Returns null, or one line with the cause and the cure. */
const char *find_c_compiler(struct arena *arena, const struct target *target, const char *named,
                            struct c_compiler *compiler);

/* The commands that make runtime.o, and then the launcher, in a directory with their sources. */
struct words runtime_command(struct arena *arena, const struct c_compiler *compiler);
struct words launcher_command(struct arena *arena, const struct c_compiler *compiler);

/* Returns the name of the file that the second of those makes. */
const char *launcher_name(struct arena *arena, const struct target *target);

#endif
