/* The host's mounts that come along with a layer. */
#include "runtime/linux/mount/layers.h"

/* A line of mountinfo. */
struct listed_mount {
    const char *id, *parent, *root, *path;
    unsigned flags;
    bool is_proc;
    struct listed_mount *next;
};

struct mount_table {
    int64_t length; /* of its text, or an error */
    struct listed_mount *first;
    struct path_set ids, places; /* these are filled when they are first needed */
};

/* \ooo stands for a space, a tab, a newline or a backslash. */
static const char *unescape_path(char *path)
{
    char *out = path;
    for (const char *in = path; (*out = *in); in++, out++) {
        if (*in == '\\') {
            *out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        }
    }
    return path;
}

static unsigned read_mount_flags(char *options)
{
    static const struct {
        char name[12];
        unsigned flag;
    } known[] = {{"ro", MOUNT_ATTR_RDONLY},
                 {"nosuid", MOUNT_ATTR_NOSUID},
                 {"nodev", MOUNT_ATTR_NODEV},
                 {"noexec", MOUNT_ATTR_NOEXEC},
                 {"nosymfollow", MS_NOSYMFOLLOW}};
    unsigned flags = 0;
    while (*options) {
        const char *option = cut_at(&options, ',');
        for (size_t i = 0; i < sizeof known / sizeof *known; i++)
            flags |= strcmp(option, known[i].name) == 0 ? known[i].flag : 0;
    }
    return flags;
}

static struct mount_table list_mounts(void)
{
    char *lines = NULL;
    struct mount_table table = {.length = read_whole_file("/proc/self/mountinfo", &lines)};
    for (struct listed_mount **last = &table.first; table.length > 0 && *lines;
         last = &(*last)->next) {
        char *line = cut_at(&lines, '\n');
        struct listed_mount *mount = *last = allocate(sizeof *mount);
        mount->id = cut_at(&line, ' ');
        mount->parent = cut_at(&line, ' ');
        cut_at(&line, ' ');
        mount->root = cut_at(&line, ' ');
        mount->path = unescape_path(cut_at(&line, ' '));
        mount->flags = read_mount_flags(cut_at(&line, ' '));
        cut_at(&line, '-');
        mount->is_proc = after_prefix(line, " proc ");
    }
    return table;
}

static const char *place_in_mount(const char *id, const char *path)
{
    return formatted("/%s%s", id, path);
}

/* No look-up meets a mount that lies on the root. */
static void index_mounts(struct mount_table *table)
{
    for (struct listed_mount *mount = table->first; mount; mount = mount->next) {
        if (!mount->path[1])
            continue;
        path_set_add(&table->ids, place_in_mount(mount->id, ""))->value = mount;
        path_set_add(&table->places, place_in_mount(mount->parent, mount->path));
    }
}

/* Whether another mount lies on this one, or on the way to it. The table tells that whatever is
 * renamed or closed meanwhile, and asks no file system, which might never answer. */
static bool is_buried(struct mount_table *table, const struct listed_mount *mount)
{
    if (!table->ids.members.count)
        index_mounts(table);
    if (outermost_over(&table->places, place_in_mount(mount->id, mount->path)))
        return true;
    for (size_t steps = table->ids.members.count; mount && steps > 0; steps--) {
        const char *place = place_in_mount(mount->parent, mount->path);
        if (outermost_over(&table->places, path_parent(place)))
            return true;
        const struct path_member *parent = outermost_over(&table->ids, place);
        mount = parent ? parent->value : NULL;
    }
    return false;
}

/* Through another /proc, as a build root has, the program would see the host's processes, and
 * without Landlock reach their files. */
static bool is_foreign_proc(const struct plan *plan, const struct listed_mount *mount)
{
    return mount->is_proc && !path_within(mount->path, "/proc") &&
           (!plan->order->confined ||
            path_map_ask(&plan->grants.map, mount->path).access != MAY_NOTHING ||
            is_named_within(plan, mount->path));
}

bool may_leave_procs(const struct plan *plan)
{
    return plan->choice.optional & GUARANTEE_PROCESSES && plan->host.facilities & HAS_LANDLOCK &&
           !is_decided_by(path_map_ask(&plan->grants.map, "/proc"), PATH_HIDDEN);
}

/* At the top of a /proc, only the names of processes start with a digit. */
bool shows_foreign_proc(const struct plan *plan)
{
    struct mount_table table = list_mounts();
    if (table.length < 0)
        return true;
    for (const struct listed_mount *mount = table.first; mount; mount = mount->next)
        if (is_foreign_proc(plan, mount) && mount->root[1] <= '9' && !is_buried(&table, mount))
            return true;
    return false;
}

/* One file of a /proc shows only what it was mounted for. */
static bool is_one_file(const struct listed_mount *mount)
{
    struct os_status status;
    return mount->root[1] && os_status(OS_HERE, mount->path, false, &status) >= 0 &&
           status.kind != KIND_DIRECTORY;
}

/* Remounts with these flags, or covers the mount if there are none. One that cannot be reached now
 * may be reached later, so the directory that bars the way is covered. */
static void mend_mount(const char *path, unsigned flags)
{
    int64_t root = open_without_links(path, 0);
    for (; root == -EACCES && path[1]; flags = 0) {
        path = path_parent(path);
        root = open_without_links(path, 0);
    }
    if (is_missing(root))
        return;
    must_on(root, "open", path);
    if (flags)
        must_on(remount(descriptor_path(root), flags), "protect", path);
    else
        cover_directory(path);
    os_close(root);
}

static unsigned attributes_around(const struct plan *plan, const struct path_set *layers,
                                  const char *path)
{
    const struct path_member *around = innermost_over(layers, path);
    return around && strcmp(around->path, path) != 0 ? attributes_of(plan, around->value) : 0;
}

/* Returns a mount that was not as it must be, or null. */
static const char *mend_mounts(const struct plan *plan, const struct path_set *layers)
{
    const char *mended = NULL;
    struct mount_table table = list_mounts();
    must(table.length, "list the mounts");
    for (const struct listed_mount *mount = table.first; mount; mount = mount->next) {
        bool is_proc = is_foreign_proc(plan, mount) && !is_one_file(mount);
        unsigned lacking = attributes_around(plan, layers, mount->path) & ~mount->flags;
        if ((!is_proc && !lacking) || is_buried(&table, mount))
            continue;
        mend_mount(mount->path, is_proc ? 0 : mount->flags | lacking);
        mended = mount->path;
    }
    return mended;
}

/* A path can lead elsewhere by the time that it is used, so only the table counts as proof. */
void restrict_submounts(const struct plan *plan, const struct layer *layers)
{
    enum { MOST_ROUNDS = 4 };
    struct path_set unrestricted = {0};
    for (const struct layer *layer = layers; layer && !has_new_mount_calls(); layer = layer->next)
        if (layer->kind < LAYER_LINK)
            path_set_add(&unrestricted, layer->path)->value = (void *)layer;
    int round = 0;
    for (const char *mended; (mended = mend_mounts(plan, &unrestricted));)
        must_on(++round < MOST_ROUNDS ? 0 : -EAGAIN, "protect", mended);
}
