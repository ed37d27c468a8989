/* What the program may do at a real path. Landlock has the last word, but its rules follow a
 * directory that is renamed or mounted elsewhere, where no carve-out would know it. So the path map
 * has to allow a call too. */
#include "runtime/linux/file_broker/file_broker.h"
#include "runtime/order/match.h"

struct inherited_file {
    struct inherited_file *next;
    struct stat status;
    int64_t mode;
};

/* The launcher keeps them open, so their numbers stay theirs. */
static struct inherited_file *inherited_files;

static void note_inherited_file(const struct run *run, int descriptor, int64_t flags)
{
    (void)run;
    struct inherited_file *stream = allocate(sizeof *stream);
    if (flags & O_PATH || SYS(fstat, descriptor, &stream->status) < 0 ||
        (stream->status.st_mode & S_IFMT) == S_IFDIR)
        return;
    stream->mode = flags & O_ACCMODE;
    stream->next = inherited_files;
    inherited_files = stream;
}

void prepare_judging(const struct run *run)
{
    prepare_carving(&run->plan->grants);
    for_each_stream(run, note_inherited_file);
}

enum path_access access_at(const struct request *request, const char *path, int64_t file)
{
    struct stat status = {0};
    struct path_answer answer = ask_carve_outs(path);
    if (answer.access == MAY_WRITE || is_carving(answer))
        return answer.access;
    if (tmp_path() && is_decided_by(answer, PATH_TMPFS))
        return is_in_own_tmp(path)             ? MAY_WRITE
               : strcmp(path, tmp_path()) == 0 ? MAY_READ
                                               : MAY_NOTHING;
    bool is_own = uses(request->plan, HAS_MOUNTS) && SYS(fstat, file, &status) == 0 &&
                  is_own_tmpfs(status.st_dev) &&
                  (answer.access == MAY_NOTHING || path_within(path, "/dev"));
    /* This makes terminals in the run's own /dev/pts. */
    bool makes_terminals = uses(request->plan, HAS_MOUNTS) && strcmp(path, "/dev/ptmx") == 0;
    return is_own || makes_terminals ? MAY_WRITE : answer.access;
}

bool is_public_in_process(const char *rest)
{
    static const struct list public_names = {
        "stat\0statm\0status\0cmdline\0comm\0cgroup\0wchan\0limits\0loginuid\0sessionid\0oom_score\0"
        "oom_score_adj\0oom_adj\0mounts\0mountinfo\0schedstat\0sched\0children\0task",
        19};
    const char *name = path_name(rest);
    FOR_EACH (public_name, public_names)
        if (strcmp(name, public_name) == 0)
            return true;
    return !*rest || after_prefix(rest, "/task/") == name;
}

/* Landlock keeps the program out of other processes, but the kernel lets the broker into all that
 * share its memory. So of a process outside the run, only what is no secret may be opened. */
static bool is_open_in_proc(const struct request *request, const char *path)
{
    const char *rest = after_prefix(path, "/proc/");
    int64_t process = rest ? read_decimal(&rest) : -1;
    if (process < 0 || check_in_run((int)process) == 0)
        return true;
    const struct means *hiding = means_of(&request->plan->choice, GUARANTEE_PROCESSES);
    return !(hiding && hiding->facilities & HAS_FILE_BROKER) && is_public_in_process(rest);
}

/* All the files of processes seem empty. */
bool is_in_other_proc(const char *path, int64_t file, const struct stat *status)
{
    struct statfs mount = {0};
    return (status->st_mode & S_IFMT) == S_IFREG && status->st_size == 0 &&
           !path_within(path, "/proc") &&
           (SYS(fstatfs, file, &mount) < 0 || mount.f_type == PROC_SUPER_MAGIC);
}

enum path_access access_by_last_name(const struct request *request, const char *path, int64_t file)
{
    static const char mark[] = " (deleted)";
    char former[PATH_MAX + NAME_MAX + 2];
    size_t length = strlen(path), kept = length - (sizeof mark - 1);
    enum path_access access = access_at(request, path, file);
    if (length < sizeof mark || strcmp(path + kept, mark) != 0)
        return access;
    memcpy(former, path, kept);
    former[kept] = '\0';
    struct path_answer answer = ask_carve_outs(former);
    return is_carving(answer) && answer.access < access ? answer.access : access;
}

/* Reading is the first bit, and writing the second. */
static int64_t directions_of(int64_t flags)
{
    return (flags & O_ACCMODE) + 1;
}

static bool is_stream(const struct stat *status, int64_t flags)
{
    int64_t missing = directions_of(flags) | (flags & O_TRUNC ? directions_of(O_WRONLY) : 0);
    for (const struct inherited_file *stream = inherited_files; stream; stream = stream->next)
        if (stream->status.st_dev == status->st_dev && stream->status.st_ino == status->st_ino)
            missing &= ~directions_of(stream->mode);
    return !missing;
}

bool may_open(const struct request *request, const char *path, int64_t file,
              const struct stat *status, int64_t flags)
{
    bool writes = flags & (O_ACCMODE | O_TRUNC | TMPFILE_BIT);
    if (*path != '/' || is_memfd(path, status))
        return true;
    if (!is_open_in_proc(request, path) || is_in_other_proc(path, file, status) ||
        (writes && (status->st_mode & S_IFMT) != S_IFDIR && is_pinned(path)))
        return false;
    return access_by_last_name(request, path, file) >= (writes ? MAY_WRITE : MAY_READ) ||
           (is_stream(status, flags) && !is_carved(path));
}

bool may_rebind(const struct request *request, const struct entry *entry, bool is_empty)
{
    if (!is_empty && is_pinned(entry->path))
        return false;
    if (tmp_path() && strcmp(entry->parent, tmp_path()) == 0)
        return is_decided_by(ask_carve_outs(entry->path), PATH_TMPFS);
    return access_at(request, entry->parent, entry->directory) == MAY_WRITE &&
           access_at(request, entry->path, entry->directory) == MAY_WRITE;
}
