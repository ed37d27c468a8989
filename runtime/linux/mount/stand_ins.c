/* Files of the host that namespaces would spoil, replaced by ones of the run's own. Each is made in
 * the run's /dev/shm, mounted in its place, and removed from there. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/attach.h"

#define DRAFT "/dev/shm/postern"

static bool can_draft(void)
{
    struct os_status status;
    return os_status(OS_HERE, "/dev/shm", false, &status) >= 0 && is_own_tmpfs(status.device);
}

static void put_draft_at(const char *path, enum path_rule_kind kind)
{
    attach_tree(take_tree(DRAFT, 0, kind == PATH_WRITABLE ? 0 : MOUNT_ATTR_RDONLY), path);
    must_on(grant_exactly(DRAFT, kind), "grant", path);
    must_on(os_remove(OS_HERE, DRAFT), "replace", path);
}

/* In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file. */
static void copy_for_ssh(const struct plan *plan, const char *name)
{
    char *content = NULL;
    struct stat status = {0};
    const char *path = real_path(name);
    if (!path || path_map_ask(&plan->grants.map, path).access != MAY_READ ||
        SYS(fstatat, AT_FDCWD, path, &status, 0) < 0 || (status.st_mode & S_IFMT) != S_IFREG ||
        status.st_mode & 022 || !can_draft())
        return;
    int64_t length = read_whole_file(path, &content);
    if (length < 0)
        return;
    os_handle copy = must_on(os_open(OS_HERE, DRAFT, OPEN_WRITE | OPEN_CREATE), "copy", path);
    must_on(os_write(copy, content, (size_t)length), "copy", path);
    os_close(copy);
    put_draft_at(path, PATH_READABLE);
}

#define SSH_INCLUDES "/etc/ssh/ssh_config.d"

static void copy_ssh_include(void *plan, const char *name)
{
    copy_for_ssh(plan, path_join(SSH_INCLUDES, name));
}

static void copy_ssh_includes(const struct plan *plan)
{
    if (path_map_ask(&plan->grants.map, "/etc/ssh/ssh_config").access == MAY_NOTHING &&
        path_map_ask(&plan->grants.map, SSH_INCLUDES).access == MAY_NOTHING)
        return;
    os_handle directory = os_open(OS_HERE, SSH_INCLUDES, OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0)
        return;
    os_list(directory, copy_ssh_include, (void *)plan);
    os_close(directory);
    copy_for_ssh(plan, "/etc/crypto-policies/back-ends/openssh.config");
}

/* Scripts touch /dev/null. On a mount that allowed it, root could change the host's mode too. */
static void make_own_null(const struct plan *plan)
{
    enum { NULL_DEVICE = 0x103 };
    if (!may_change(&plan->grants, "/dev/null") || !can_draft() ||
        SYS(mknodat, AT_FDCWD, DRAFT, S_IFCHR, NULL_DEVICE) < 0)
        return;
    must(SYS(fchmodat, AT_FDCWD, DRAFT, 0666), "make /dev/null");
    put_draft_at("/dev/null", PATH_WRITABLE);
    must(SYS(mount, NULL, "/dev/null", NULL, MS_REMOUNT | MS_BIND, NULL), "make /dev/null");
}

void place_stand_ins(const struct plan *plan)
{
    if (!uses(plan, MOUNT_FACILITIES))
        return;
    if (needs_user_namespace())
        copy_ssh_includes(plan);
    else if (!(plan->traits & TRAIT_UNPRIVILEGED) && uses(plan, HAS_OWN_ROOT | HAS_READ_ONLY_TREE))
        make_own_null(plan);
}
