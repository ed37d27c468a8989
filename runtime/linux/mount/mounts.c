/* Making the mounts of a plan. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/layers.h"

static bool is_directory(os_handle directory, const char *name)
{
    struct stat status = {0};
    must(SYS(fstatat, directory, name, &status, AT_EMPTY_PATH), "examine a mount");
    return (status.st_mode & S_IFMT) == S_IFDIR;
}

/* Without Landlock nothing but its own permissions keeps a device from being written. */
static void check_device(const struct plan *plan, const char *path)
{
    if (!(plan->host.facilities & HAS_LANDLOCK) && !may_change(&plan->grants, path) &&
        path != inherited_terminal() && strcmp(path, "/dev/random") != 0 &&
        strcmp(path, "/dev/urandom") != 0 && os_may_write(path) >= 0 &&
        !path_map_ask(&plan->grants.map, path).may_connect)
        fail(
            FAIL_GUARANTEE,
            "without Landlock the device '%s' cannot be kept from being written; grant it by read_write, or not at all",
            path);
}

/* Without Landlock the mount that shows a socket would show the files beside it. */
static void check_socket_grant(const struct plan *plan, const char *path)
{
    struct path_answer answer = path_map_ask(&plan->grants.map, path);
    if (!(plan->host.facilities & HAS_LANDLOCK) && answer.may_connect &&
        answer.access == MAY_NOTHING && is_directory(OS_HERE, path))
        fail(
            FAIL_GUARANTEE,
            "without Landlock, fs.socket must name a socket, or a directory that is readable too: '%s'",
            path);
}

/* A device on a mount that allows none cannot be opened, even by root. */
static void take_source(const struct plan *plan, struct layer *layer)
{
    if (layer->kind == LAYER_DEVICE)
        check_device(plan, layer->path);
    if (layer->kind == LAYER_READABLE)
        check_socket_grant(plan, layer->path);
    if (layer->kind <= LAYER_DEVICE)
        layer->source = take_tree(layer->path, 0, attributes_of(plan, layer));
    else if (layer->kind == LAYER_HIDDEN && !is_directory(OS_HERE, layer->path))
        layer->source = take_tree("/dev/null", 0, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV);
    else if (layer->kind == LAYER_LINK && !layer->target)
        must_on(read_link(layer->path, &layer->target), "read", layer->path);
}

static const char *name_in_outer(const struct layer *layer)
{
    const char *rest = layer->path + strlen(layer->outer->path);
    return rest + (*rest == '/');
}

/* As under Landlock, a directory on the way to a grant can be passed and not listed. */
static int64_t make_directory(const struct identity *owner, const struct layer *outer,
                              const char *name)
{
    bool is_skeleton = outer->kind == LAYER_SKELETON;
    int64_t result = SYS(mkdirat, outer->root, name, is_skeleton ? 0111 : 0700);
    return result < 0 || is_skeleton || !owner->differs
               ? result
               : SYS(fchownat, outer->root, name, owner->uid, owner->gid, AT_SYMLINK_NOFOLLOW);
}

static int64_t make_name(const struct identity *owner, const struct layer *layer, const char *name)
{
    if (layer->kind == LAYER_LINK)
        return SYS(symlinkat, layer->target, layer->outer->root, name);
    if (layer->source.file && !is_directory(layer->source.file, ""))
        return SYS(mknodat, layer->outer->root, name, S_IFREG, 0);
    return make_directory(owner, layer->outer, name);
}

/* This starts from the tmpfs itself, so nothing that is renamed above can lead it to the host. In
 * the layers' order, the parents that exist are those of the one before. */
static void make_mount_point(const struct identity *owner, const struct layer *layer,
                             const char *previous)
{
    const char *path = layer->path, *name = name_in_outer(layer);
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        if (!path_within(previous, substring(path, (size_t)(slash - path))))
            make_directory(owner, layer->outer, substring(name, (size_t)(slash - name)));
    int64_t result = make_name(owner, layer, name);
    if (result != -EEXIST)
        must_on(result, "make", path);
}

/* A terminal is the only file that can be made there, and each gets the lowest free number. The
 * last one stays open, so that its name does. */
static void make_terminal_point(const char *path)
{
    int64_t number = terminal_number(path);
    int *others = allocate((size_t)number * sizeof *others);
    for (int64_t i = 0; i <= number; i++) {
        os_handle master = must_on(os_open(OS_HERE, "/dev/pts/ptmx", OPEN_WRITE), "make", path);
        if (i < number)
            others[i] = (int)master;
    }
    while (number > 0)
        os_close(others[--number]);
}

/* The host's /dev/ptmx makes its terminals in the pts beside it, unless its mount bars devices. */
static void open_terminal_maker(const struct plan *plan, const struct layer *terminals)
{
    struct os_status status = {0};
    if (os_status(OS_HERE, "/dev/ptmx", false, &status) < 0 || status.kind != KIND_OTHER ||
        is_decided_by(path_map_ask(&plan->grants.map, "/dev/ptmx"), PATH_HIDDEN))
        return;
    if (attributes_of(plan, terminals->outer) & MOUNT_ATTR_NODEV)
        attach_tree(take_tree("/dev/pts/ptmx", 0, 0), "/dev/ptmx");
    else
        grant_exactly("/dev/ptmx", PATH_WRITABLE);
}

static void attach_private(struct layer *layer)
{
    struct os_status status = {0};
    int64_t root = layer->kind == LAYER_TERMINALS ? attach_terminals(layer->path)
                                                  : attach_tmpfs("1777", 0, layer->path);
    must(os_status_of(root, &status), "examine a mount");
    note_own_tmpfs(status.device);
    must_on(layer->kind == LAYER_UNNAMED ? grant_existing_files(root)
                                         : grant_descriptor(root, PATH_WRITABLE),
            "grant", layer->path);
    layer->root = root;
}

static void attach_layer(struct layer *layer)
{
    if (layer->source.file && layer->outer && is_empty_layer(layer->outer))
        attach_tree_in(layer->source, layer->outer->root, name_in_outer(layer), layer->path);
    else if (layer->source.file)
        attach_tree(layer->source, layer->path);
    else if (layer->kind == LAYER_SKELETON)
        layer->root = attach_tmpfs("111", 0, layer->path);
    else if (layer->kind == LAYER_HIDDEN)
        cover_directory(layer->path);
    else if (layer->kind < LAYER_PROC)
        attach_private(layer);
}

static void lay_root(const struct run *run, const struct mount_plan *mounts)
{
    struct layer *root = mounts->layers;
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
    if (!mounts->changes_root && root->kind == LAYER_READABLE)
        must(SYS(mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, &read_only, sizeof read_only),
             "make the mounts read-only");
    protect_inherited_files(run);
    if (!mounts->changes_root)
        return;
    if (uses(run->plan, HAS_OWN_ROOT) && write_grants_can_link(run->plan))
        note_host_root(must(os_open(OS_HERE, "/", OPEN_DIRECTORY), "open the root"));
    take_source(run->plan, root);
    attach_layer(root);
    must(SYS(chdir, "/.."), "enter the new root");
    must(SYS(chroot, "."), "enter the new root");
    if (is_empty_layer(root))
        must(os_make_directory("/proc", &run->plan->user), "make /proc");
}

/* A pin is a mount of a place on itself, in the tree as the host has it. */
struct pin {
    struct tree tree;
    int64_t place;
};

static struct pin *take_pins(const struct strings *paths)
{
    struct pin *pins = allocate(paths->count * sizeof *pins);
    for (size_t i = 0; i < paths->count; i++)
        pins[i] = (struct pin){
            take_tree(paths->items[i], O_NOFOLLOW, 0),
            must_on(open_without_links(paths->items[i], O_NOFOLLOW), "open", paths->items[i])};
    return pins;
}

static void attach_layers(const struct plan *plan, const struct mount_plan *mounts)
{
    os_handle store = 0;
    for (struct layer *last = mounts->layers, *layer; (layer = last->next); last = layer) {
        if (is_empty_layer(layer->outer))
            make_mount_point(&plan->user, layer, last->path);
        if (layer->outer->kind == LAYER_TERMINALS)
            make_terminal_point(layer->path);
        if (!store && (layer->kind == LAYER_TERMINALS || layer->kind == LAYER_TMPFS) &&
            needs_stand_ins(plan))
            store = attach_store(layer->path);
        if (layer->kind != LAYER_HIDDEN || !is_proc(layer))
            attach_layer(layer);
    }
    if (store)
        place_stand_ins(plan, store);
}

static void seal_layers(const struct plan *plan, const struct mount_plan *mounts)
{
    if (uses(plan, HAS_OWN_PIDS) && (!may_leave_procs(plan) || !has_new_mount_calls()))
        restrict_submounts(plan, mounts->layers);
    for (const struct layer *layer = mounts->layers; layer; layer = layer->next) {
        if (layer->kind == LAYER_TERMINALS)
            open_terminal_maker(plan, layer);
        if (layer->kind == LAYER_SKELETON)
            must_on(restrict_mount(layer->root, MOUNT_ATTR_RDONLY), "protect", layer->path);
        if (layer->kind == LAYER_UNNAMED)
            watch_unnamed_place(layer->path);
        if (layer->root)
            os_close(layer->root);
    }
}

bool arrange_mounts(const struct run *run, const struct strings *covered, uint32_t *at_stake)
{
    const struct plan *plan = run->plan;
    *at_stake = uses(plan, MOUNT_FACILITIES) ? MOUNT_FACILITIES : HAS_OWN_PIDS;
    uint32_t of_mounts = *at_stake;
    struct rlimit files = allow_most_descriptors(); /* one for each layer */

    struct mount_plan mounts = plan_mounts(plan, covered);
    for (struct layer *layer = mounts.layers->next; layer; layer = layer->next)
        take_source(plan, layer); /* before any mount hides it */
    const struct pin *pins = take_pins(&mounts.pins);
    unsigned time_flags = time_flags_of_proc();
    lay_root(run, &mounts);
    if (uses(plan, HAS_OWN_PIDS)) {
        *at_stake = HAS_OWN_PIDS;
        mount_own_proc(plan, time_flags); /* first: fs.hide may name something in it */
        *at_stake = of_mounts;
    }
    int64_t mask = SYS(umask, 0);
    attach_layers(plan, &mounts);
    SYS(umask, mask);
    seal_layers(plan, &mounts);
    for (size_t i = 0; i < mounts.pins.count; i++)
        attach_tree_to(pins[i].tree, pins[i].place, mounts.pins.items[i]);
    move_inherited_directories(run);
    for (struct layer *layer = mounts.layers; layer; layer = layer->next)
        if (layer->kind == LAYER_HIDDEN && is_proc(layer))
            attach_layer(layer);
    restore_descriptor_limit(files);
    return mounts.changes_root;
}
