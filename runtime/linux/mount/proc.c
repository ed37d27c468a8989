/* The /proc of the run's PID namespace. Root owns the files in it that configure the kernel, and a
 * change to the mode of one shows in every /proc of the host. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/attach.h"

static void protect_entry(void *context, const char *name)
{
    (void)context;
    struct os_status status = {0};
    const char *path = path_join("/proc", name);
    if (os_status(OS_HERE, path, false, &status) >= 0 && status.kind != KIND_LINK)
        attach_tree(take_tree(path, 0, MOUNT_ATTR_RDONLY), path);
}

static void protect_entries(const char *directory)
{
    os_handle entries = must(os_open(OS_HERE, directory, OPEN_READ | OPEN_DIRECTORY), "list /proc");
    must(os_list(entries, protect_entry, NULL), "list /proc");
    os_close(entries);
}

/* With no broker to name its threads for it, the program has to write to its own files. Among them
 * are its session's scheduling and, for root, its network's files, so those must be the run's. */
static void open_to_processes(const struct plan *plan, int64_t root)
{
    bool is_root = !(plan->traits & TRAIT_UNPRIVILEGED);
    if (!has_own_group(plan) || (is_root && !uses(plan, HAS_OWN_NETWORK))) {
        must(restrict_mount(root, MOUNT_ATTR_RDONLY), "protect /proc");
        return;
    }
    if (is_root) { /* only the supervisor exists yet, and /proc does not list its threads */
        protect_entries("/proc/1/task");
        protect_entries("/proc");
    }
    if (path_map_ask(&plan->grants.map, "/proc").access != MAY_NOTHING)
        must(grant_existing_files(root), "grant /proc");
}

static void protect_proc(const struct plan *plan, int64_t root)
{
    bool has_landlock = plan->host.facilities & HAS_LANDLOCK;
    if (!has_read_only_mounts(plan) || may_change(&plan->grants, "/proc"))
        return;
    if (!(plan->host.facilities & HAS_BROKER)) {
        open_to_processes(plan, root);
    } else if (!has_landlock || !(plan->traits & TRAIT_UNPRIVILEGED)) {
        note_writable_proc(must(open_without_links("/proc", 0), "protect /proc"));
        attach_tree(take_tree("/proc", 0, MOUNT_ATTR_RDONLY), "/proc");
    }
}

/* The first two have the same numbers in statfs. */
unsigned time_flags_of_proc(void)
{
    struct statfs mount = {.f_flags = ST_RELATIME};
    SYS(statfs, "/proc", &mount);
    return (unsigned)(mount.f_flags & (MS_NOATIME | MS_NODIRATIME)) |
           (mount.f_flags & (MS_NOATIME | ST_RELATIME) ? 0U : MS_STRICTATIME);
}

void mount_own_proc(const struct plan *plan, unsigned time_flags)
{
    unsigned flags = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC | MOUNT_ATTR_NODEV | time_flags;
    bool shows_system = !uses(plan, HAS_OWN_ROOT) || plan->host.facilities & HAS_LANDLOCK;
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        shows_system |= has_file(grant) && (path_within(grant->path, "/proc") || !grant->path[1]);
    int64_t result = SYS(mount, "proc", "/proc", "proc", flags, shows_system ? NULL : "subset=pid");
    if (result == -EINVAL) /* that option came with Linux 5.8 */
        result = SYS(mount, "proc", "/proc", "proc", flags, NULL);
    must(result, "mount proc");
    int64_t root = must(open_without_links("/proc", 0), "mount proc");
    protect_proc(plan, root);
    os_close(root);
    /* Landlock's rules are on the files of the old one. */
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (gives_access(grant) && path_within(grant->path, "/proc"))
            grant_exactly(grant->path, grant->kind);
}
