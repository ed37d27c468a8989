/* What the directories that a policy lets the program write ask of mounts and namespaces. */
#include "runtime/linux/mount/mount.h"
#include "runtime/order/match.h"

/* Returns the next grant after `grant` that lets the program write in a directory. */
static const struct grant *next_write_directory(const struct plan *plan, const struct grant *grant,
                                                struct stat *status)
{
    for (grant = grant ? grant->next : plan->grants.first; grant; grant = grant->next)
        if (grant->kind == PATH_WRITABLE && grant->written && !is_base_device(grant) &&
            SYS(fstatat, AT_FDCWD, grant->path, status, 0) == 0 &&
            (status->st_mode & S_IFMT) == S_IFDIR)
            return grant;
    return NULL;
}

bool write_grants_can_link(const struct plan *plan)
{
    struct path_set devices = {0};
    struct stat status = {0};
    for (const struct grant *grant = NULL; (grant = next_write_directory(plan, grant, &status));) {
        if (path_map_ask(&plan->grants.map, grant->path).write_grant->line != grant)
            continue;
        size_t count = devices.members.count;
        path_set_add(&devices, formatted("/%s", decimal(status.st_dev)));
        if (devices.members.count == count)
            return true;
    }
    return false;
}

bool write_grants_hold_devices(const struct plan *plan)
{
    struct stat status = {0};
    for (const struct grant *grant = NULL; (grant = next_write_directory(plan, grant, &status));)
        if (path_within("/dev", grant->path) ||
            (path_within(grant->path, "/dev") && !path_within(grant->path, "/dev/shm")))
            return true;
    return false;
}

bool writes_for_other_group(const struct plan *plan)
{
    struct stat status = {0};
    int64_t count = SYS(getgroups, 0, NULL), own = SYS0(getgid);
    if (count <= 0)
        return false;
    uint32_t *ids = allocate((size_t)count * sizeof *ids);
    struct numbers groups = {ids, SYS(getgroups, count, ids) == count ? (uint32_t)count : 0};
    for (const struct grant *grant = NULL; (grant = next_write_directory(plan, grant, &status));)
        if (status.st_gid != own && numbers_hold(&groups, status.st_gid))
            return true;
    return false;
}
