/* Putting back the launcher's own files, where nothing keeps the run from changing them. The run
 * may have left anything in the place of a file or of a parent, so no link is followed, and what
 * is in the way is moved aside and not looked into. */
#include "runtime/linux/sandbox.h"

struct original {
    const struct grant *grant;
    struct stat status;
    const char *content; /* of a file or a link; null if it cannot be read */
    const char *aside;   /* the name that what took its place has got, or null */
    struct original *next;
};

static struct original *originals;

/* A second name is not protected. The file broker lets an empty directory be removed, and no mount
 * can cover what is missing. */
static bool is_kept_by_means(const struct plan *plan, const struct grant *grant)
{
    if (grant->found.has_other_names && grant->own == OWN_FILE)
        return false;
    if (protects_by_name(plan))
        return grant->found.kind != KIND_DIRECTORY;
    return protects_by_mounts(plan) && !grant->is_missing;
}

/* Returns `size` bytes and a NUL, or null. */
static const char *read_content(os_handle directory, const char *name, const struct stat *status)
{
    size_t size = (size_t)status->st_size;
    char *bytes = allocate(size + 1);
    if ((status->st_mode & S_IFMT) == S_IFLNK)
        return SYS(readlinkat, directory, name, bytes, size) == status->st_size ? bytes : NULL;
    os_handle file = os_open(directory, name, OPEN_READ | OPEN_NO_FOLLOW | OPEN_NO_WAIT);
    if (file < 0)
        return NULL;
    int64_t length = os_read_at(file, bytes, size, 0);
    os_close(file);
    return length == status->st_size ? bytes : NULL;
}

static struct original *take_original(const struct grant *grant)
{
    struct original *original = allocate(sizeof *original);
    original->grant = grant;
    if (!grant->is_missing)
        must_on(SYS(fstatat, AT_FDCWD, grant->path, &original->status, AT_SYMLINK_NOFOLLOW),
                "examine", grant->path);
    if (!grant->is_missing && grant->found.kind != KIND_DIRECTORY)
        original->content = read_content(OS_HERE, grant->path, &original->status);
    return original;
}

void keep_originals(const struct run *run)
{
    struct original **end = &originals;
    struct path_set kept = {0};
    for (const struct grant *grant = run->plan->grants.first; grant; grant = grant->next) {
        if (!grant->own || run->is_rehearsal || is_kept_by_means(run->plan, grant))
            continue;
        struct path_member *member = path_set_add(&kept, grant->path);
        if (member->value)
            continue;
        member->value = *end = take_original(grant);
        end = &(*end)->next;
    }
}

/* Git may have written the same text afresh. */
static bool is_as_it_was(const struct original *original, os_handle directory, const char *name)
{
    const struct stat *before = &original->status;
    struct stat now = {0};
    int64_t result = SYS(fstatat, directory, name, &now, AT_SYMLINK_NOFOLLOW);
    if (result < 0 || original->grant->is_missing)
        return original->grant->is_missing && is_missing(result);
    if (original->grant->found.kind == KIND_DIRECTORY)
        return (now.st_mode & S_IFMT) == S_IFDIR;
    if (now.st_mode != before->st_mode || now.st_size != before->st_size)
        return false;
    if (!original->content)
        return now.st_ino == before->st_ino && now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
               now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
    const char *content = read_content(directory, name, &now);
    return content && memcmp(content, original->content, (size_t)now.st_size) == 0;
}

static int64_t move_aside(struct original *original, os_handle directory, const char *name)
{
    const char *suffix = unique_name(".changed-"), *aside = formatted("%s%s", name, suffix);
    int64_t result = os_rename(directory, name, directory, aside);
    if (result == -ENAMETOOLONG)
        result = os_rename(directory, name, directory, aside = suffix);
    if (result >= 0)
        original->aside = aside;
    return is_missing(result) ? 0 : result;
}

/* Only root can give a file away. Set-id bits are not brought back. */
static int64_t write_original(const struct original *original, os_handle directory,
                              const char *name)
{
    const struct stat *status = &original->status;
    const char *draft = unique_name(".postern-");
    os_handle file = os_open(directory, draft, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (file < 0)
        return file;
    SYS(fchown, file, status->st_uid, status->st_gid);
    int64_t result = os_write(file, original->content, (size_t)status->st_size);
    if (result >= 0)
        result = SYS(fchmod, file, status->st_mode & 0777);
    os_close(file);
    if (result >= 0)
        result = os_rename(directory, draft, directory, name);
    if (result < 0)
        os_remove(directory, draft);
    return result;
}

static int64_t remake_directory(const struct original *original, os_handle directory,
                                const char *name)
{
    int64_t result = SYS(mkdirat, directory, name, 0777);
    if (result >= 0 && !original->grant->is_missing)
        SYS(fchownat, directory, name, original->status.st_uid, original->status.st_gid,
            AT_SYMLINK_NOFOLLOW);
    return result;
}

/* This and the next three return 0 if nothing had changed, 1 if it was put back, or an error. */
static int64_t put_back(struct original *original, os_handle directory, const char *name)
{
    const struct grant *grant = original->grant;
    if (is_as_it_was(original, directory, name))
        return 0;
    int64_t result = move_aside(original, directory, name);
    if (result < 0 || grant->is_missing)
        return result < 0 ? result : 1;
    if (grant->found.kind == KIND_DIRECTORY)
        result = remake_directory(original, directory, name);
    else if (!original->content)
        result = -EACCES;
    else if (grant->found.kind == KIND_LINK)
        result = SYS(symlinkat, original->content, directory, name);
    else
        result = write_original(original, directory, name);
    return result < 0 ? result : 1;
}

static int64_t mend_from(const struct plan *plan, struct original *original, os_handle directory,
                         const char *rest);

/* The run may have closed a directory to its owner. It is opened for as long as this takes. */
static int64_t mend_inside(const struct plan *plan, struct original *original, os_handle directory,
                           const char *path)
{
    struct stat status = {0};
    const char *name = path_name(path);
    os_handle inner = os_open(directory, name, OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (inner < 0)
        return inner;
    bool is_closed = SYS(fstat, inner, &status) >= 0 && ~status.st_mode & 0300 &&
                     SYS0(geteuid) != 0 && may_change(&plan->grants, path) &&
                     SYS(fchmodat, directory, name, (status.st_mode & 07777) | 0300) >= 0;
    int64_t result = mend_from(plan, original, inner, original->grant->path + strlen(path) + 1);
    if (is_closed)
        SYS(fchmodat, directory, name, status.st_mode & 07777);
    os_close(inner);
    return result;
}

/* Above the write grants only the host can have moved anything, and that is left as it is. */
static int64_t mend_from(const struct plan *plan, struct original *original, os_handle directory,
                         const char *rest)
{
    const char *whole = original->grant->path, *slash = strchr(rest, '/');
    if (!slash)
        return put_back(original, directory, rest);
    const char *path = substring(whole, (size_t)(slash - whole)), *name = path_name(path);
    struct os_status status = {0};
    if (os_status(directory, name, false, &status) >= 0 && status.kind == KIND_DIRECTORY)
        return mend_inside(plan, original, directory, path);
    if (!may_change(&plan->grants, path_parent(path)))
        return 0;
    int64_t result = move_aside(original, directory, name);
    if (result >= 0)
        result = remake_directory(original, directory, name);
    if (result >= 0)
        result = mend_inside(plan, original, directory, path);
    return result < 0 ? result : 1;
}

static int64_t mend(const struct plan *plan, struct original *original)
{
    const char *path = original->grant->path;
    os_handle parent = os_open_exactly(path_parent(path));
    bool is_intact = parent >= 0 && is_as_it_was(original, parent, path_name(path));
    os_close(parent);
    os_handle root = is_intact ? 0 : os_open(OS_HERE, "/", OPEN_DIRECTORY);
    if (is_intact || root < 0)
        return root;
    int64_t result = mend_from(plan, original, root, path + 1);
    os_close(root);
    return result;
}

static const char *describe_mending(const struct original *original, int64_t result)
{
    const char *path = original->grant->path;
    const char *outcome = result < 0 ? formatted("it cannot be put back: %s", os_error_text(result))
                                     : "that was undone";
    return formatted(
        "'%s' says what a run may do, and changed during this one; %s%s", path, outcome,
        original->aside ? formatted(", and the change is kept as '%s'", original->aside) : "");
}

/* Only the host can replace a file under a mount, and its work is not undone. */
static void name_uncovered_files(const struct plan *plan)
{
    struct os_status now;
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->own == OWN_FILE && is_kept_by_means(plan, grant) &&
            os_status(OS_HERE, grant->path, false, &now) >= 0 && !is_same_file(&now, &grant->found))
            say("'%s' was replaced from outside, and from then on the run could change it",
                grant->path);
}

void restore_originals(struct run *run)
{
    struct result *result = run->result;
    if (!program_ran(result))
        return;
    if (protects_by_mounts(run->plan))
        name_uncovered_files(run->plan);
    for (struct original *original = originals; original; original = original->next) {
        int64_t outcome = mend(run->plan, original);
        if (outcome == 0)
            continue;
        const char *reason = describe_mending(original, outcome);
        say("%s", reason);
        if (!result->has_changed_policy)
            result->reason = result->reason ? formatted("%s; %s", result->reason, reason) : reason;
        result->has_changed_policy = true;
    }
}
