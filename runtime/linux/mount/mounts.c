/* Making the mounts. Each is attached to a descriptor, so no link can send it elsewhere. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/layers.h"

static int64_t new_file_system(const char *type, const char *mode, unsigned attributes)
{
    int64_t context = must_on(SYS(fsopen, type, FSOPEN_CLOEXEC), "mount", type);
    if (mode)
        must_on(SYS(fsconfig, context, FSCONFIG_SET_STRING, "mode", mode, 0), "mount", type);
    must_on(SYS(fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0), "mount", type);
    attributes |= MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;
    int64_t mount = must_on(SYS(fsmount, context, FSMOUNT_CLOEXEC, attributes), "mount", type);
    os_close(context);
    return mount;
}

int64_t copy_tree(const char *path, int open_flags, uint64_t attributes)
{
    const unsigned whole = AT_EMPTY_PATH | AT_RECURSIVE;
    struct mount_attr change = {.attr_set = attributes};
    int64_t place = must_on(open_without_links(path, open_flags), "open", path);
    int64_t copy =
        must_on(SYS(open_tree, place, "", whole | OPEN_TREE_CLONE | O_CLOEXEC), "bind", path);
    os_close(place);
    if (attributes)
        must_on(SYS(mount_setattr, copy, "", whole, &change, sizeof change), "protect", path);
    return copy;
}

static void attach(int64_t mount, const char *path, int open_flags)
{
    int64_t place = must_on(open_without_links(path, open_flags), "open", path);
    must_on(
        SYS(move_mount, mount, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH),
        "mount on", path);
    os_close(place);
    os_close(mount);
}

static bool is_directory(os_handle directory, const char *name)
{
    struct stat status = {0};
    must(SYS(fstatat, directory, name, &status, AT_EMPTY_PATH), "examine a mount");
    return (status.st_mode & S_IFMT) == S_IFDIR;
}

static int64_t new_tmpfs(void)
{
    struct os_status status = {0};
    int64_t mount = new_file_system("tmpfs", "1777", 0);
    must(os_status_of(mount, &status), "examine a mount");
    note_own_tmpfs(status.device);
    must(grant_descriptor(mount, PATH_WRITABLE), "grant a tmpfs");
    return mount;
}

/* A device on a mount that allows none cannot be opened, even by root. */
static int64_t new_cover(const char *path)
{
    return is_directory(OS_HERE, path)
               ? new_file_system("tmpfs", "0", MOUNT_ATTR_RDONLY)
               : copy_tree("/dev/null", 0, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV);
}

static void take_source(struct layer *layer)
{
    if (layer->kind == LAYER_LINK)
        must_on(read_link(layer->path, &layer->target), "read", layer->path);
    else if (layer->kind == LAYER_TMPFS)
        layer->source = new_tmpfs();
    else if (layer->kind == LAYER_HIDDEN)
        layer->source = layer->in_tmpfs ? 0 : new_cover(layer->path);
    else if (layer->kind != LAYER_DIRECTORY)
        layer->source =
            copy_tree(layer->path, 0, layer->kind == LAYER_WRITABLE ? 0 : MOUNT_ATTR_RDONLY);
}

static void make_directory(const struct identity *owner, const char *path)
{
    int64_t result = os_make_directory(path, owner);
    if (result != -EEXIST)
        must_on(result, "make", path);
}

/* This happens inside a tmpfs of the run's own, never on the host. */
static void make_mount_point(const struct identity *owner, const struct layer *layer)
{
    const char *path = layer->path;
    for (size_t end = strlen(layer->outer->path) + 1; path[end]; end++)
        if (path[end] == '/')
            make_directory(owner, substring(path, end));
    if (layer->kind == LAYER_LINK)
        must_on(SYS(symlinkat, layer->target, AT_FDCWD, path), "make", path);
    else if (layer->kind == LAYER_DIRECTORY || is_directory(layer->source, ""))
        make_directory(owner, path);
    else
        must_on(SYS(mknodat, AT_FDCWD, path, S_IFREG, 0), "make", path);
}

void arrange_mounts(const struct run *run)
{
    struct mount_plan plan = plan_mounts(run->plan);
    bool covers = !(run->plan->traits & TRAIT_NOTHING_TO_COVER);
    struct rlimit files = {0}, more_files;
    must(SYS(getrlimit, RLIMIT_NOFILE, &files), "read a limit");
    more_files = (struct rlimit){files.rlim_max, files.rlim_max};
    SYS(setrlimit, RLIMIT_NOFILE, &more_files); /* one descriptor for each layer */

    if (covers)
        protect_inherited_files(run);
    for (struct layer *layer = plan.layers; layer; layer = layer->next)
        take_source(layer); /* before any mount hides it */
    for (size_t i = 0; i < plan.pins.count; i++)
        attach(copy_tree(plan.pins.items[i], O_NOFOLLOW, 0), plan.pins.items[i], O_NOFOLLOW);
    for (const struct layer *layer = plan.layers; layer; layer = layer->next) {
        if (layer->in_tmpfs && layer->kind != LAYER_HIDDEN)
            make_mount_point(&run->plan->user, layer);
        if (layer->source)
            attach(layer->source, layer->path, 0);
    }
    if (covers)
        move_inherited_directories(run);
    must(SYS(setrlimit, RLIMIT_NOFILE, &files), "restore a limit");
}

void mount_own_proc(const struct plan *plan)
{
    attach(new_file_system("proc", NULL, MOUNT_ATTR_NOEXEC), "/proc", 0);
    /* Landlock's rules are on the files of the old one. */
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (gives_access(grant) && path_within(grant->path, "/proc"))
            grant_exactly(grant->path, grant->kind);
}
