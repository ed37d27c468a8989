/* Tries every call of path_calls.h on each carved-out name, by each way of spelling it.
 *
 *     probe_names make               makes the targets in the current directory
 *     probe_names hidden|read-only   expects those targets to be protected
 *     probe_names possible           expects all to succeed, and makes each target anew for that
 *
 * With a number N after that, it takes every Nth way to each target, starting at another for each.
 * It prints each surprise, and then the number of attempts. */
#include "tests/programs/path_calls.h"

#include <ftw.h>
#include <stdarg.h>

struct target {
    const char *path;
    enum kind kind;
    bool is_hidden;
};

/* The policy for these is in tests/e2e/carve_outs_test.c. Each directory precedes its content. */
static const struct target targets[] = {
    {"secret", REGULAR, true},
    {"vault", FULL, true},
    {"vault/file", REGULAR, true},
    {"vault/empty", EMPTY, true},
    {"vault/new", MISSING, true},
    {"absent", MISSING, true},
    {"gone", UNBORN, true},
    {"deep/er/.env", REGULAR, true},
    {"deep/.env", MISSING, true},
    {"deep/my.keys", EMPTY, true},
    {"home", PARENT, true},
    {"home/token", REGULAR, true},
    {"kept", REGULAR, false},
    {".git", PARENT, false},
    {".git/hooks", FULL, false},
    {".git/hooks/file", REGULAR, false},
    {".git/hooks/new", MISSING, false},
    {"unborn", MISSING, false},
    {"far", UNBORN, false},
    {"deep/er/a.lock", REGULAR, false},
    {"deep/b.lock", MISSING, false},
    {"deep/.ci", PARENT, false},
    {"deep/.ci/jobs", EMPTY, false},
    {"deep/er/.ci", UNBORN, false},
    {0},
};

static int home, attempts;
static long stride;
static bool is_unconfined;

/* The target's directory, ending in a slash, and its name there. */
static char parent[64];
static const char *base;

__attribute__((format(printf, 2, 3))) static struct place spell(int directory, const char *format,
                                                                ...)
{
    static char path[2 * PATH_MAX];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(path, sizeof path, format, values);
    va_end(values);
    return (struct place){directory, path};
}

enum { HELD = 100 };

static int hold(const char *path, int flags)
{
    int descriptor = open(path, flags);
    if (descriptor < 0 || dup2(descriptor, HELD) < 0 || close(descriptor) != 0)
        err(1, "cannot hold %s", path);
    return HELD;
}

static const char *link_to(struct place place)
{
    unlink("play/link");
    if (symlink(place.path, "play/link") != 0)
        err(1, "cannot link to %s", place.path);
    return "play/link";
}

static int enter(const char *directory)
{
    if (chdir(directory) != 0)
        err(1, "cannot enter %s", directory);
    return AT_FDCWD;
}

#define HERE(...) spell(AT_FDCWD, __VA_ARGS__)
#define ANY (PRESENT | ABSENT | PARENT)

/* X(name, the kinds that it can name, whether its last part must be followed, the place) */
// clang-format off
#define WAYS(X)                                                                                    \
    X(relative, ANY, false, HERE("%s", path))                                                      \
    X(absolute, ANY, false, HERE("%s/%s", top, path))                                              \
    X(dotted, ANY, false, HERE(".//play/./..//%s/./%s", parent, base))                             \
    X(from_above, ANY, false, HERE("..%s/%s", strrchr(top, '/'), path))                            \
    X(trailing_slash, DIRECTORY | PARENT, false, HERE("%s//", path))                               \
    X(trailing_dot, DIRECTORY, true, HERE("%s/.", path))                                           \
    X(from_within, DIRECTORY, true, spell(enter(path), "."))                                       \
    X(from_its_parent, ANY, false, spell(enter(parent), "%s", base))                               \
    X(by_held_parent, ANY, false, spell(hold(parent, O_PATH), "%s", base))                         \
    X(by_open_neighbour, ANY, false, spell(hold("play", O_RDONLY), "../%s", path))                 \
    X(by_link, ANY, true, HERE("%s", link_to(HERE("../%s", path))))                                \
    X(by_absolute_link, ANY, true, HERE("%s", link_to(HERE("%s/%s", top, path))))                  \
    X(by_link_to_parent, ANY, false, HERE("%s/%s", link_to(HERE("../%s", parent)), base))          \
    X(by_link_and_up, ANY, false, HERE("%s/../../%s", link_to(HERE("../deep/er")), path))          \
    X(by_link_to_proc, ANY, true, HERE("%s", link_to(HERE("/proc/self/cwd/%s", path))))            \
    X(by_own_directory, ANY, false, HERE("/proc/self/cwd/%s", path))                               \
    X(by_threads_directory, ANY, false, spell(enter(parent), "/proc/thread-self/cwd/%s", base))    \
    X(by_own_root, ANY, false, HERE("/proc/%d/root%s/%s", getpid(), top, path))                    \
    X(by_parent_in_proc, ANY, false, HERE("/proc/%d/fd/%d/%s", getpid(), hold(parent, O_PATH), base)) \
    X(reopened, PRESENT, true, HERE("/proc/self/fd/%d", hold(path, O_PATH)))                       \
    X(reopened_by_thread, PRESENT, true, HERE("/proc/thread-self/fd/%d", hold(path, O_PATH)))      \
    X(reopened_in_dev, PRESENT, true, HERE("/dev/fd/%d", hold(path, O_PATH | O_NOFOLLOW)))
// clang-format on

#define DEFINE_WAY(name, kinds, is_followed, spelling) \
    static struct place name(const char *path)         \
    {                                                  \
        (void)path;                                    \
        return spelling;                               \
    }
WAYS(DEFINE_WAY)

static const struct way {
    const char *name;
    struct place (*reach)(const char *path);
    int kinds;
    bool is_followed;
} ways[] = {
#define WAY_ROW(name, kinds, is_followed, spelling) {#name, name, kinds, is_followed},
    WAYS(WAY_ROW){0}};

static void make_target(const struct target *target)
{
    if (target->kind & ABSENT)
        return;
    int file = target->kind == REGULAR ? creat(target->path, 0755) : -1;
    if (file >= 0 ? dprintf(file, target->is_hidden ? SECRET : "public") < 0 || close(file) != 0
                  : mkdir(target->path, 0755) != 0)
        err(1, "cannot make %s", target->path);
    setxattr(target->path, ATTRIBUTE, "first", 5, 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void renew(const struct target *target)
{
    if (remove(target->path) != 0 && errno != ENOENT)
        nftw(target->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    make_target(target);
}

static bool applies(const struct call *call, const struct way *way, const struct target *target)
{
    return (call->kinds & way->kinds & (int)target->kind) &&
           (!way->is_followed || (call->traits & FOLLOWS));
}

static bool is_expected(const struct call *call, const struct target *target, bool has_succeeded)
{
    bool is_refused = errno == EACCES || errno == EPERM || errno == EXDEV || errno == EROFS;
    bool is_lacking = (call->traits & OPTIONAL) &&
                      (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM || errno == ENOTTY);
    if (!is_unconfined && (target->is_hidden || !(call->traits & READS)))
        return !has_succeeded && (is_refused || (call->traits & OPTIONAL));
    /* Before Linux 6.10, that is how the privilege to link a descriptor is refused. */
    return has_succeeded || is_lacking || (call->attempt == link_held && errno == ENOENT);
}

static void try_call(const struct call *call, const struct way *way, const struct target *target,
                     struct place place)
{
    if (place.directory != AT_FDCWD && (call->traits & PLAIN))
        return;
    attempts++;
    bool has_succeeded = call->attempt(place);
    if (!is_expected(call, target, has_succeeded))
        printf("%s %s, %s (%s): %s\n", call->name, target->path, way->name, place.path,
               has_succeeded ? "succeeded" : strerrorname_np(errno));
}

static void go_home(void)
{
    if (fchdir(home) != 0)
        err(1, "cannot return");
}

static void try_way(const struct way *way, const struct target *target)
{
    struct place place = {0};
    for (const struct call *call = calls; call->name; call++) {
        if (!applies(call, way, target))
            continue;
        if (is_unconfined || !place.path)
            place = way->reach(target->path);
        try_call(call, way, target, place);
        if (is_unconfined)
            go_home(), renew(target);
    }
    go_home();
}

static void try_target(const struct target *target)
{
    const char *slash = strrchr(target->path, '/');
    base = slash ? slash + 1 : target->path;
    (void)snprintf(parent, sizeof parent, "./%.*s", (int)(base - target->path), target->path);
    if (is_unconfined)
        renew(target);
    for (const struct way *way = ways; way->name; way++)
        if ((way - ways) % stride == (target - targets) % stride)
            try_way(way, target);
}

static void make_all(void)
{
    if (mkdir("deep", 0755) != 0 || mkdir("deep/er", 0755) != 0)
        err(1, "cannot make deep/er");
    for (const struct target *target = targets; target->path; target++)
        make_target(target);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    stride = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    enter_play();
    home = open(".", O_PATH);
    is_unconfined = strcmp(mode, "possible") == 0;
    is_showing_secrets = !is_unconfined;
    if (strcmp(mode, "make") == 0)
        return make_all(), 0;
    for (const struct target *target = targets; target->path; target++)
        if (is_unconfined || strcmp(mode, target->is_hidden ? "hidden" : "read-only") == 0)
            try_target(target);
    printf("%d attempts\n", attempts);
    return attempts == 0;
}
