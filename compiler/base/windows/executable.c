#include "compiler/base/platform.h"

const char *own_executable(struct arena *arena)
{
    (void)arena;
    return NULL;
}
