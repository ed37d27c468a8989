/* What the directories that a policy grants ask of mounts and namespaces. */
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

/* Those of the presets are the system's. */
static bool is_named_by_policy(const struct grant *grant)
{
    return gives_access(grant) && grant->written && !is_base_device(grant) &&
           (grant->kind != PATH_READABLE || *grant->written != '-');
}

static bool has_access_list(const char *path)
{
    return SYS(getxattr, path, "system.posix_acl_access", NULL, 0) > 0 ||
           SYS(getxattr, path, "system.posix_acl_default", NULL, 0) > 0;
}

bool grants_are_shared(const struct plan *plan)
{
    int64_t count = SYS(getgroups, 0, NULL), own = SYS0(getgid);
    uint32_t *ids = allocate((count > 0 ? (size_t)count : 0) * sizeof *ids);
    struct numbers groups = {ids, count > 0 && SYS(getgroups, count, ids) == count ? (uint32_t)count
                                                                                   : 0};
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        struct stat status = {0};
        if (!is_named_by_policy(grant))
            continue;
        if (groups.count && SYS(fstatat, AT_FDCWD, grant->path, &status, 0) == 0 &&
            status.st_gid != own && numbers_hold(&groups, status.st_gid))
            return true;
        if (grant->kind == PATH_WRITABLE && has_access_list(grant->path))
            return true;
    }
    return false;
}

static bool waits_to_be_mounted(os_handle place)
{
    struct statx status = {0};
    struct statfs mount = {0};
    SYS(statx, place, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &status);
    SYS(fstatfs, place, &mount);
    return status.stx_attributes & STATX_ATTR_AUTOMOUNT || mount.f_type == AUTOFS_SUPER_MAGIC;
}

/* Asking by name mounts the file system. A handle from before then is for the directory beneath it,
 * and Landlock passes over a rule on that. */
bool mount_waiting_grants(struct plan *plan)
{
    bool has_automounter = false;
    for (struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        struct statfs mount = {0};
        if (!is_named_by_policy(grant) || (grant->handle && !waits_to_be_mounted(grant->handle)))
            continue;
        SYS(statfs, grant->path, &mount);
        has_automounter |= mount.f_type == AUTOFS_SUPER_MAGIC;
        if (grant->handle)
            os_close(grant->handle);
        grant->handle = 0;
    }
    return has_automounter;
}
