/* Asking the kernel what it would say with no policy. */
#include "compiler/tools/judge/platform.h"
#include "runtime/order/match.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GROUPS = 65536 };

static int64_t check_as_real_user(const char *path, unsigned uses)
{
    struct stat status;
    int mode =
        (uses & TO_READ ? R_OK : 0) | (uses & TO_WRITE ? W_OK : 0) | (uses & TO_ENTER ? X_OK : 0);
    if (access(path, mode) != 0)
        return -errno;
    return mode && stat(path, &status) == 0 && S_ISSOCK(status.st_mode) ? -ENXIO : 0;
}

/* `access` goes by the real ids, and before Linux 5.8 by no others. The effective ones stay root's,
 * which alone can have another user in the plan. */
static int64_t check_as(const struct identity *user, const char *path, unsigned uses)
{
    static gid_t own_groups[MOST_GROUPS];
    int own_count = getgroups(MOST_GROUPS, own_groups);
    gid_t own_group = getgid();
    if (own_count < 0 || setgroups((uint16_t)user->group_count, user->groups) != 0)
        return -errno;
    bool is_user = setregid(user->gid, (gid_t)-1) == 0 && setreuid(user->uid, (uid_t)-1) == 0;
    int64_t result = is_user ? check_as_real_user(path, uses) : -errno;
    bool is_back = setreuid(0, (uid_t)-1) == 0 && setregid(own_group, (gid_t)-1) == 0 &&
                   setgroups((uint16_t)own_count, own_groups) == 0;
    return is_back ? result : -errno;
}

int64_t check_permission(const struct identity *user, const char *path, unsigned uses)
{
    return user->differs ? check_as(user, path, uses) : check_as_real_user(path, uses);
}

bool may_reopen(const struct plan *plan, int64_t descriptor, bool writes)
{
    struct stat status;
    if (descriptor > STDERR_FILENO && !numbers_hold(&plan->order->keep_fd, (uint32_t)descriptor))
        return false;
    int flags = fcntl((int)descriptor, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != (writes ? O_RDONLY : O_WRONLY) &&
           fstat((int)descriptor, &status) == 0 && !S_ISDIR(status.st_mode);
}
