#include "compiler/base/platform.h"

#include <mach-o/dyld.h>

const char *own_executable(struct arena *arena)
{
    enum { PATH_ROOM = 4096 };
    uint32_t size = PATH_ROOM;
    char *path = arena_allocate(arena, size, 1);
    return _NSGetExecutablePath(path, &size) == 0 ? path : NULL;
}
