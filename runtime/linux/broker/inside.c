#include "runtime/linux/broker/broker.h"

static struct {
    struct text devices; /* of uint64_t */
    int64_t writable_proc, host_root, outside_status;
    bool has_user_namespace, has_unmapped_groups;
} inside;

void forget_namespaces(void)
{
    memset(&inside, 0, sizeof inside);
}

void note_own_tmpfs(uint64_t device)
{
    text_append(&inside.devices, (const char *)&device, sizeof device);
}

bool is_own_tmpfs(uint64_t device)
{
    for (size_t at = 0; at < inside.devices.length; at += sizeof device)
        if (memcmp(inside.devices.bytes + at, &device, sizeof device) == 0)
            return true;
    return false;
}

void note_writable_proc(int64_t proc)
{
    inside.writable_proc = proc;
}

int64_t open_in_proc(const char *path, int64_t flags)
{
    int64_t proc = inside.writable_proc;
    return open_beyond_grants(proc ? proc : AT_FDCWD, proc ? path + strlen("/proc/") : path, flags);
}

void note_host_root(int64_t root)
{
    inside.host_root = root;
}

int64_t host_root(void)
{
    return inside.host_root;
}

void note_user_namespace(bool is_used)
{
    uint32_t only_group = 0;
    int64_t count = is_used && SYS0(getuid) != 0 ? SYS(getgroups, 1, &only_group) : 0;
    inside.has_user_namespace = is_used;
    inside.has_unmapped_groups = count < 0 || (count == 1 && only_group != SYS0(getgid));
}

bool is_in_user_namespace(void)
{
    return inside.has_user_namespace;
}

bool has_unmapped_groups(void)
{
    return inside.has_unmapped_groups;
}

static struct {
    const char *path;
    struct os_status status;
    uint32_t group;
} regrouping;

static int64_t regroup(void)
{
    struct os_status found = {0};
    int64_t file = open_without_links(regrouping.path, O_NOFOLLOW);
    if (file < 0)
        return -EPERM;
    int64_t result = os_status_of(file, &found) >= 0 && is_same_file(&found, &regrouping.status)
                         ? SYS(fchownat, file, "", -1, regrouping.group, AT_EMPTY_PATH)
                         : -EPERM;
    os_close(file);
    return result;
}

int64_t change_group_outside(int64_t file, const char *path, uint32_t group)
{
    regrouping.path = path;
    regrouping.group = group;
    int64_t result = os_status_of(file, &regrouping.status);
    return result < 0 ? result : run_in_front(regroup);
}

void watch_terminal_from_outside(void)
{
    inside.outside_status = os_open(OS_HERE, "/proc/self/stat", OPEN_READ);
}

int64_t outside_status(void)
{
    return inside.outside_status;
}
