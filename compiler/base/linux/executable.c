#include "compiler/base/platform.h"

#include <sys/auxv.h>

const char *own_executable(struct arena *arena)
{
    (void)arena;
    return (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
}
