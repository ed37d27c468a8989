#include "runtime/linux/mount/attach.h"

bool has_new_mount_calls(void)
{
    static int64_t answer;
    if (!answer)
        answer = SYS(mount_setattr, -1, NULL, 0, NULL, 0);
    return answer != -ENOSYS;
}

const char *descriptor_path(int64_t descriptor)
{
    return formatted("/proc/self/fd/%s", decimal((uint64_t)descriptor));
}

static int64_t set_attributes(int64_t root, unsigned flags, unsigned attributes)
{
    struct mount_attr change = {.attr_set = attributes};
    return SYS(mount_setattr, root, "", AT_EMPTY_PATH | flags, &change, sizeof change);
}

int64_t remount(const char *path, unsigned flags)
{
    return SYS(mount, NULL, path, NULL, MS_REMOUNT | MS_BIND | flags, NULL);
}

/* `model` is on that mount, or on the one that it was copied from. */
static int64_t add_flags(const char *path, int64_t model, unsigned attributes)
{
    enum { KEPT = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC };
    struct statfs mount = {0};
    int64_t result = SYS(fstatfs, model, &mount);
    attributes |= mount.f_flags & ST_NOSYMFOLLOW ? MS_NOSYMFOLLOW : 0;
    return result < 0 ? result : remount(path, (unsigned)(mount.f_flags & KEPT) | attributes);
}

int64_t restrict_mount(int64_t root, unsigned attributes)
{
    return has_new_mount_calls() ? set_attributes(root, 0, attributes)
                                 : add_flags(descriptor_path(root), root, attributes);
}

struct tree take_tree_at(int64_t place, const char *path, unsigned attributes)
{
    must_on(place, "open", path);
    if (!has_new_mount_calls())
        return (struct tree){place, attributes};
    unsigned flags = AT_EMPTY_PATH | AT_RECURSIVE | OPEN_TREE_CLONE | O_CLOEXEC;
    int64_t copy = must_on(SYS(open_tree, place, "", flags), "bind", path);
    os_close(place);
    if (attributes)
        must_on(set_attributes(copy, AT_RECURSIVE, attributes), "protect", path);
    return (struct tree){copy, 0};
}

struct tree take_tree(const char *path, int open_flags, unsigned attributes)
{
    return take_tree_at(open_without_links(path, open_flags), path, attributes);
}

static int64_t move_onto(int64_t mount, int64_t directory, const char *name)
{
    return SYS(move_mount, mount, "", directory, name,
               MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}

void attach_tree_in(struct tree tree, int64_t directory, const char *name, const char *path)
{
    if (has_new_mount_calls()) {
        must_on(move_onto(tree.file, directory, name), "mount on", path);
    } else {
        const char *place = formatted("%s%s%s", descriptor_path(directory), *name ? "/" : "", name);
        must_on(SYS(mount, descriptor_path(tree.file), place, NULL, MS_BIND | MS_REC, NULL),
                "mount on", path);
        if (tree.attributes && *name)
            must_on(add_flags(place, tree.file, tree.attributes), "protect", path);
    }
    os_close(tree.file);
}

void attach_tree_to(struct tree tree, int64_t place, const char *path)
{
    attach_tree_in(tree, place, "", path);
    os_close(place);
}

/* A mount on the root shows only to a look-up that takes a step. */
static int64_t open_topmost(const char *path)
{
    return open_without_links(path[1] ? path : "/..", 0);
}

void attach_tree(struct tree tree, const char *path)
{
    attach_tree_to(tree, must_on(open_without_links(path, 0), "open", path), path);
    if (!tree.attributes)
        return;
    int64_t root = must_on(open_topmost(path), "open", path);
    must_on(restrict_mount(root, tree.attributes), "protect", path);
    os_close(root);
}

static int64_t new_file_system(const char *type, const char *key, const char *value,
                               unsigned attributes)
{
    int64_t context = must_on(SYS(fsopen, type, FSOPEN_CLOEXEC), "mount", type);
    int64_t result = SYS(fsconfig, context, FSCONFIG_SET_STRING, key, value, 0);
    if (result >= 0)
        result = SYS(fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
    if (result >= 0)
        result = SYS(fsmount, context, FSMOUNT_CLOEXEC, attributes);
    os_close(context);
    return result;
}

static int64_t attach_new(const char *type, const char *key, const char *value, unsigned attributes,
                          const char *path)
{
    int64_t place = must_on(open_without_links(path, 0), "open", path), root;
    attributes |= MOUNT_ATTR_NOSUID;
    if (has_new_mount_calls()) {
        root = new_file_system(type, key, value, attributes);
        if (root >= 0)
            must_on(move_onto(root, place, ""), "mount on", path);
    } else {
        root = SYS(mount, type, descriptor_path(place), type, attributes,
                   formatted("%s=%s", key, value));
        if (root >= 0)
            root = open_topmost(path);
    }
    os_close(place);
    return must_on(root, formatted("mount a %s on", type), path);
}

int64_t attach_tmpfs(const char *mode, unsigned attributes, const char *path)
{
    return attach_new("tmpfs", "mode", mode, attributes | MOUNT_ATTR_NODEV, path);
}

int64_t attach_store(const char *path)
{
    return attach_new("tmpfs", "mode", "700", 0, path);
}

int64_t attach_terminals(const char *path)
{
    return attach_new("devpts", "ptmxmode", "0666", MOUNT_ATTR_NOEXEC, path);
}

void cover_directory(const char *path)
{
    os_close(attach_tmpfs("0", MOUNT_ATTR_RDONLY, path));
}
