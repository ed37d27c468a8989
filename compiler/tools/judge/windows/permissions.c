/* Asking Windows what it would say. A program runs as its caller there. */
#include "compiler/tools/judge/platform.h"

int64_t check_permission(const struct identity *user, const char *path, unsigned uses)
{
    (void)user;
    struct os_status status;
    int64_t result = os_status(OS_HERE, path, true, &status);
    if (result >= 0 && uses & TO_WRITE)
        return os_may_write(path);
    if (result < 0 || !(uses & TO_READ))
        return result;
    result =
        os_open(OS_HERE, path, OPEN_READ | (status.kind == KIND_DIRECTORY ? OPEN_DIRECTORY : 0));
    return result < 0 ? result : os_close(result);
}

bool may_reopen(const struct plan *plan, int64_t descriptor, bool writes)
{
    (void)plan;
    (void)descriptor;
    (void)writes;
    return false;
}
