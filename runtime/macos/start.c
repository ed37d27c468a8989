/* A launcher's entry point. */
#include "runtime/launch.h"
#include "runtime/macos/macos.h"

#include <mach-o/dyld.h>

int main(int count, char **arguments, char **environment)
{
    static char self[PATH_MAX];
    uint32_t size = sizeof self;
    int skipped = count > 0;
    struct call call = {.arguments = arguments + skipped,
                        .argument_count = (size_t)(count - skipped),
                        .environment = environment,
                        .self = _NSGetExecutablePath(self, &size) == 0 ? self : NULL};
    launcher_main(&postern_order, &call);
}
