/* A mount covers a file and not its name, so the host can undo it by replacing, removing or
 * renaming that file or a parent. A thread of the guardian watches for that, in the host's tree.
 * It uses dnotify, since closing an inotify descriptor takes milliseconds. */
#include "runtime/linux/mount/mount.h"

struct watched_name {
    const char *path, *cover;          /* the latter is what depends on this name */
    const struct watched_name *parent; /* null for a grant, whose own name does not matter */
    int64_t file;                      /* open, so that no new file gets its number */
    struct os_status status;
    uint32_t guarantees; /* that depend on it */
    bool is_parent;
    struct watched_name *next;
};

static struct {
    struct run *run;
    _Atomic uint32_t guarantees; /* that the current attempt at namespaces has from mounts */
    struct path_set by_path;
    struct watched_name *names;
} cover_watch;

static int64_t open_watched(const struct watched_name *parent, const char *path)
{
    os_handle start = parent ? parent->file : OS_HERE;
    const char *name = parent ? path_name(path) : path;
    int64_t file = os_open(start, name, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    return file >= 0 ? file : SYS(openat, start, name, O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
}

static struct watched_name *watch_name(struct watched_name *parent, const char *path,
                                       const char *cover)
{
    struct path_member *member = path_set_add(&cover_watch.by_path, path);
    if (member->value)
        return member->value;
    struct watched_name *name = member->value = allocate(sizeof *name);
    *name = (struct watched_name){
        .path = path, .cover = cover, .parent = parent, .next = cover_watch.names};
    name->file = must_on(open_watched(parent, path), "watch", cover);
    must_on(os_status_of(name->file, &name->status), "watch", cover);
    if (parent)
        parent->is_parent = true;
    return cover_watch.names = name;
}

/* A grant moves with its directory, and so do the mounts in it. */
static void watch_cover(const struct path_map *map, const char *cover, uint32_t guarantee)
{
    if (path_within(cover, "/proc")) /* the run has another */
        return;
    const char *top = outermost_over(&map->paths, cover)->path;
    struct watched_name *parent = watch_name(NULL, top, cover);
    for (size_t end = strlen(top) + 1, length = strlen(cover); end <= length; end++) {
        if (cover[end] != '/' && end < length)
            continue;
        parent = watch_name(parent, substring(cover, end), cover);
        parent->guarantees |= guarantee;
    }
}

/* In a directory that cannot be searched, the program can reach nothing either. */
static bool is_displaced(const struct watched_name *name)
{
    struct os_status now;
    int64_t result = os_status(name->parent->file, path_name(name->path), false, &now);
    return result < 0 ? is_missing(result) : !is_same_file(&now, &name->status);
}

bool note_lost_covers(void)
{
    struct result *result = cover_watch.run->result;
    for (const struct watched_name *name = cover_watch.names; name; name = name->next) {
        uint32_t at_stake = name->guarantees & cover_watch.guarantees & ~result->lost_guarantees;
        if (name->parent && at_stake && is_displaced(name)) {
            result->lost_cover = name->cover;
            result->lost_guarantees |= at_stake;
        }
    }
    return result->lost_guarantees & ~cover_watch.run->plan->order->without;
}

/* Returns whether each change of a name that matters now sends this thread a signal. */
static bool ask_for_notices(void)
{
    const int owner[2] = {F_OWNER_TID, (int)SYS0(gettid)};
    bool is_armed = true;
    for (const struct watched_name *name = cover_watch.names; name; name = name->next)
        if (name->is_parent)
            is_armed &= SYS(fcntl, name->file, F_SETOWN_EX, owner) >= 0 &&
                        SYS(fcntl, name->file, F_NOTIFY, DN_CREATE | DN_DELETE | DN_MULTISHOT) >= 0;
    return is_armed;
}

/* A kernel may lack dnotify, and a directory may be unreadable; then the thread has to poll. */
static void be_cover_watcher(void)
{
    static const struct timespec interval = {0, 50000000};
    const struct timespec *limit = ask_for_notices() ? NULL : &interval;
    const uint64_t notice = SIGNAL_BIT(SIGIO);
    while (!note_lost_covers())
        SYS(rt_sigtimedwait, &notice, NULL, limit, sizeof notice);
    shared.is_unprotected = true;
    ring(shared.guardian);
}

/* Outside the grants, the host's directory would be as closed to the program as any other. */
static struct strings list_tmpfs_in_grants(const struct grants *grants)
{
    struct strings paths = {0};
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (grant->kind == PATH_TMPFS && has_file(grant) &&
            path_map_ask(&grants->map, path_parent(grant->path)).access != MAY_NOTHING)
            strings_add(&paths, grant->path);
    return paths;
}

static void watch_each(const struct strings *covers, uint32_t guarantee)
{
    if (!covers->count)
        return;
    struct rlimit files = allow_most_descriptors();
    for (size_t i = 0; i < covers->count; i++)
        watch_cover(&cover_watch.run->plan->grants.map, covers->items[i], guarantee);
    restore_descriptor_limit(files);
}

void watch_covers(struct run *run, uint32_t guarantees)
{
    cover_watch.run = run;
    cover_watch.guarantees = guarantees;
    if (cover_watch.names) /* this is a further attempt at namespaces */
        return;
    struct strings carved = {0}, emptied = {0};
    if (guarantees & GUARANTEE_CARVE_OUTS)
        carved = list_covered_names(run->plan);
    if (guarantees & GUARANTEE_TMPFS)
        emptied = list_tmpfs_in_grants(&run->plan->grants);
    watch_each(&carved, GUARANTEE_CARVE_OUTS);
    watch_each(&emptied, GUARANTEE_TMPFS);
    if (cover_watch.names && !run->is_rehearsal)
        must(start_supervisor_thread(be_cover_watcher), "start a thread");
}
