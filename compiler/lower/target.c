#include "compiler/lower/target.h"

#include <string.h>

const struct target *const targets[] = {
#define ROW(name) &name##_target,
#include "targets.inc"
#undef ROW
    NULL};

const struct target *find_target(const char *name)
{
    for (const struct target *const *target = targets; *target; target++)
        if (strcmp((*target)->name, name) == 0)
            return *target;
    return NULL;
}

const struct target *host_target(void)
{
    return find_target(
#include "host.inc"
    );
}

bool is_host_platform(const char *platform)
{
    return host_target() && strcmp(host_target()->platform, platform) == 0;
}

const struct target *platform_target(const char *platform)
{
    const struct target *found = NULL;
    for (const struct target *const *target = targets; *target; target++)
        if (strcmp((*target)->platform, platform) == 0 && (!found || *target == host_target()))
            found = *target;
    return found;
}
