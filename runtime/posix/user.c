/* exec.user. */
#include "runtime/posix/posix.h"
#include "sys.h"

/* The highest id means "no change" to the kernel, so it is none. */
bool read_id(const char *text, char end, uint32_t *id)
{
    int64_t number = read_decimal(&text);
    *id = (uint32_t)number;
    return number >= 0 && number < UINT32_MAX && *text == end;
}

const char *os_find_user(const char *name, struct identity *user)
{
    const char *colon = strchr(name, ':');
    bool is_root = SYS0(getuid) == 0;
    struct text groups = {0};
    int64_t found = colon ? read_id(name, ':', &user->uid) && read_id(colon + 1, '\0', &user->gid)
                          : look_up_user(name, user, is_root ? &groups : NULL);
    if (found < 0)
        return formatted("cannot be looked up: %s", os_error_text(found));
    if (!found)
        return "is no local user, and no uid:gid";
    if (!is_root) {
        bool is_caller = SYS0(getuid) == user->uid && (!colon || SYS0(getgid) == user->gid);
        return is_caller ? NULL : "is not the caller, and only that user or root may run this";
    }
    user->groups = colon ? memcpy(allocate(sizeof user->gid), &user->gid, sizeof user->gid)
                         : (void *)groups.bytes;
    user->group_count = colon ? 1 : groups.length / sizeof *user->groups;
    user->differs = true;
    return NULL;
}

bool os_is_privileged(const struct identity *user)
{
    return (user->differs ? user->uid : SYS0(getuid)) == 0;
}
