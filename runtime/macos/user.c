/* Looking up accounts, which on macOS are in Open Directory and not in /etc/passwd. */
#include "runtime/macos/macos.h"

#include <grp.h>
#include <pwd.h>

/* A process holds 16 groups, so a user with more gets the first of them. */
static void look_up_groups(const char *name, struct text *groups)
{
    enum { GROUP_LIMIT = 16 };
    int found[GROUP_LIMIT] = {0}, count = GROUP_LIMIT, primary;
    memcpy(&primary, groups->bytes, sizeof primary);
    found[0] = primary;
    if (getgrouplist(name, primary, found, &count) < 0 && count < GROUP_LIMIT)
        return;
    for (int i = 0; i < count && i < GROUP_LIMIT; i++)
        if (found[i] != primary && groups->length < sizeof found)
            text_append(groups, (const char *)&found[i], sizeof found[i]);
}

int64_t look_up_user(const char *name, struct identity *user, struct text *groups)
{
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        return 0;
    user->uid = entry->pw_uid;
    user->gid = entry->pw_gid;
    if (groups) {
        text_append(groups, (const char *)&user->gid, sizeof user->gid);
        look_up_groups(name, groups);
    }
    return 1;
}

const char *os_home_of(int64_t uid)
{
    const struct passwd *entry = getpwuid((uid_t)(uid < 0 ? SYS0(getuid) : uid));
    return entry && *entry->pw_dir == '/' ? formatted("%s", entry->pw_dir) : NULL;
}
