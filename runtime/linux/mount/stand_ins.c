/* Files of the host that namespaces would spoil, replaced by ones of the run's own. They are made
 * in a tmpfs that a private place then covers. */
#include "runtime/linux/mount/attach.h"

#define SSH_INCLUDES "/etc/ssh/ssh_config.d"

struct stand_ins {
    const struct plan *plan;
    os_handle store;
    uint64_t count;
};

static void put_stand_in(const struct stand_ins *made, const char *path, enum path_rule_kind kind)
{
    int64_t file = SYS(openat, made->store, decimal(made->count), O_PATH | O_CLOEXEC, 0);
    must_on(grant_descriptor(must_on(file, "replace", path), kind), "grant", path);
    attach_tree(take_tree_at(file, path, kind == PATH_WRITABLE ? 0 : MOUNT_ATTR_RDONLY), path);
}

/* In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file. */
static void copy_for_ssh(struct stand_ins *made, const char *name)
{
    char *content = NULL;
    struct stat status = {0};
    const char *path = real_path(name);
    if (!path || path_map_ask(&made->plan->grants.map, path).access != MAY_READ ||
        SYS(fstatat, AT_FDCWD, path, &status, 0) < 0 || (status.st_mode & S_IFMT) != S_IFREG ||
        status.st_mode & 022)
        return;
    int64_t length = read_whole_file(path, &content);
    if (length < 0)
        return;
    os_handle copy = os_open(made->store, decimal(++made->count), OPEN_WRITE | OPEN_CREATE);
    must_on(os_write(must_on(copy, "copy", path), content, (size_t)length), "copy", path);
    os_close(copy);
    put_stand_in(made, path, PATH_READABLE);
}

static void copy_ssh_include(void *made, const char *name)
{
    copy_for_ssh(made, path_join(SSH_INCLUDES, name));
}

static void copy_ssh_includes(struct stand_ins *made)
{
    os_handle directory = os_open(OS_HERE, SSH_INCLUDES, OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0)
        return;
    os_list(directory, copy_ssh_include, made);
    os_close(directory);
    copy_for_ssh(made, "/etc/crypto-policies/back-ends/openssh.config");
}

/* Scripts touch /dev/null. On a mount that allowed it, root could change the host's mode too. */
static void make_own_null(const struct stand_ins *made)
{
    enum { NULL_DEVICE = 0x103 };
    const char *name = decimal(made->count);
    if (SYS(mknodat, made->store, name, S_IFCHR, NULL_DEVICE) < 0)
        return;
    must(SYS(fchmodat, made->store, name, 0666), "make /dev/null");
    /* A security module may forbid a device here. */
    os_handle trial = os_open(made->store, name, OPEN_WRITE);
    if (trial < 0)
        return;
    os_close(trial);
    put_stand_in(made, "/dev/null", PATH_WRITABLE);
}

bool needs_stand_ins(const struct plan *plan)
{
    if (needs_user_namespace())
        return path_map_ask(&plan->grants.map, SSH_INCLUDES).access != MAY_NOTHING;
    return !(plan->traits & TRAIT_UNPRIVILEGED) && has_read_only_mounts(plan) &&
           may_change(&plan->grants, "/dev/null");
}

void place_stand_ins(const struct plan *plan, os_handle store)
{
    struct stand_ins made = {plan, store, 0};
    if (needs_user_namespace())
        copy_ssh_includes(&made);
    else
        make_own_null(&made);
    os_close(store);
}
