/* The calls that name files. */
#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

static bool uses_file(enum call_use use)
{
    return (use >= USE_LOOK && use <= USE_DROP_ATTRIBUTE) || use == USE_GET_ATTRIBUTE;
}

/* ACTION_READ stands for any way of opening. */
static enum action_kind action_of(const struct traced_call *call)
{
    static const enum action_kind kinds[] = {
        [USE_LOOK] = ACTION_LOOK,     [USE_OPEN] = ACTION_READ,       [USE_RUN] = ACTION_RUN,
        [USE_CREATE] = ACTION_CREATE, [USE_REMOVE] = ACTION_REMOVE,   [USE_MOVE] = ACTION_MOVE,
        [USE_LINK] = ACTION_LINK,     [USE_SET_LENGTH] = ACTION_WRITE};
    enum call_use use = row_of_call(call->number)->use;
    return use < COUNT_OF(kinds) ? kinds[use] : ACTION_CHANGE;
}

/* An exec that succeeds has a stop of its own, and a look needs no grant. */
bool is_file_call(unsigned number, bool with_failures)
{
    enum call_use use = row_of_call(number)->use;
    return uses_file(use) && (with_failures || (use != USE_LOOK && use != USE_RUN));
}

/* Returns the argument that has this letter in the call's row, or null. */
static const uint64_t *lettered(const struct traced_call *call, char letter)
{
    int index = argument_index(row_of_call(call->number)->arguments, letter);
    return index < 0 ? NULL : &call->arguments[index];
}

/* `which` is 0 for the first file that the call names, and 1 for the second. */
static const char *named_path(const struct tracee *tracee, const struct traced_call *call,
                              size_t which)
{
    const char *letters = row_of_call(call->number)->arguments;
    struct file_naming naming = file_naming_from(letters, 0);
    if (which == 1)
        naming = file_naming_from(letters, naming.next);
    uint64_t name = naming.path < 0 ? 0 : call->arguments[naming.path];
    if (naming.descriptor < 0)
        return tracee_path(tracee, AT_FDCWD, tracee_string(tracee, name));
    return tracee_path(tracee, (int)call->arguments[naming.descriptor],
                       name ? tracee_string(tracee, name) : "");
}

static int open_flags(const struct tracee *tracee, const struct traced_call *call)
{
    uint64_t flags = 0;
    if (call->number == SYS_openat2)
        return read_tracee(tracee, call->arguments[2], &flags, sizeof flags) ? (int)flags : O_PATH;
    const uint64_t *given = lettered(call, 'o');
    return given ? (int)*given : O_WRONLY | O_CREAT | O_TRUNC; /* as creat has them */
}

static bool is_open_call(const struct traced_call *call)
{
    return row_of_call(call->number)->use == USE_OPEN;
}

static struct opening opening_of(const struct tracee *tracee, const struct traced_call *call)
{
    int flags = open_flags(tracee, call);
    return (struct opening){flags & O_PATH ? NULL : named_path(tracee, call, 0), flags,
                            call->is_creating};
}

bool only_reads(const struct tracee *tracee, const struct traced_call *call,
                struct opening *opening)
{
    if (row_of_call(call->number)->use == USE_LOOK) {
        const uint64_t *flags = lettered(call, 'f');
        bool follows = !lettered(call, 'l') && !(flags && *flags & AT_SYMLINK_NOFOLLOW);
        *opening = (struct opening){named_path(tracee, call, 0),
                                    O_PATH | (follows ? 0 : O_NOFOLLOW), false};
        return true;
    }
    if (!is_open_call(call) || open_flags(tracee, call) & (O_ACCMODE | O_CREAT | O_TRUNC))
        return false;
    *opening = opening_of(tracee, call);
    return true;
}

void begin_file_call(const struct tracee *tracee, struct traced_call *call)
{
    struct stat status;
    bool moves = row_of_call(call->number)->use == USE_MOVE;
    if (!moves && (!is_open_call(call) || !(open_flags(tracee, call) & O_CREAT)))
        return;
    const char *path = named_path(tracee, call, moves ? 1 : 0);
    call->is_creating = path && (moves ? lstat(path, &status) != 0 || !S_ISREG(status.st_mode)
                                       : stat(path, &status) != 0);
}

static bool names_descriptor(const char *path)
{
    const char *slash = strrchr(path, '/');
    return path_within(path, "/proc") && str_ends_with(str_between(path, slash), "/fd");
}

/* Creating a file through a dangling link creates its target. */
static const char *file_to_create(struct arena *arena, const char *path)
{
    const char *target;
    for (int links = 0; links < LINK_LIMIT && (target = link_target(arena, path)); links++)
        path = file_join(arena, file_directory(arena, path), target);
    return real_entry(arena, path);
}

/* Programs read these to learn whether they are in a container. */
static bool is_container_probe(pid_t process, const char *name)
{
    return process == 1 && (strcmp(name, "cgroup") == 0 || strcmp(name, "environ") == 0 ||
                            strcmp(name, "sched") == 0 || strcmp(name, "mountinfo") == 0);
}

static void report_other_process(const struct tracee *tracee, const char *path, int error)
{
    pid_t process = path ? process_named_by(tracee, path) : 0;
    if (process && !is_container_probe(process, path_name(path)) &&
        (error == ENOENT
             ? is_hidden_from_run(tracee, process) &&
                   !path_exists(in_root_of(tracee->arena, tracee->thread,
                                           arena_printf(tracee->arena, "/proc/%d", process)))
             : is_outside_run(tracee, process)))
        tell(tracee, (struct action){.kind = ACTION_OBSERVE, .error = error});
}

/* Older versions of glibc open a semaphore without the flags of shm_open. */
static bool is_like_shm_open(struct opening opening)
{
    return (opening.flags & O_NOFOLLOW && opening.flags & O_CLOEXEC) ||
           (opening.flags & O_RDWR && str_starts_with(str_from(path_name(opening.path)), "sem."));
}

static void report_open(const struct tracee *tracee, struct opening opening, struct action action)
{
    int flags = opening.flags;
    const char *path = opening.path;
    bool is_directory = false;
    if (!path)
        return;
    report_other_process(tracee, path, action.error);
    action.name = path;
    action.is_like_shm_open = is_like_shm_open(opening);
    action.is_reopened = names_descriptor(path);
    action.is_opened = true;
    action.is_exclusive = flags & O_EXCL;
    action.open_flags = flags;
    action.path = opening.is_creating
                      ? file_to_create(tracee->arena, path)
                      : real_file(tracee->arena, path, !(flags & O_NOFOLLOW), &is_directory);
    if (!action.path || (flags & O_DIRECTORY && !is_directory))
        return;
    if ((flags & O_TMPFILE) == O_TMPFILE) {
        action.path = file_join(tracee->arena, action.path, UNNAMED_FILE);
        action.kind = ACTION_CREATE;
    } else if (opening.is_creating) {
        action.kind = ACTION_CREATE;
    } else if (flags & (O_ACCMODE | O_TRUNC)) {
        action.kind = ACTION_WRITE;
    } else {
        action.kind = is_directory ? ACTION_LIST : ACTION_READ;
    }
    tell(tracee, action);
}

void report_assumed(const struct tracee *tracee, struct opening opening)
{
    struct action action = {.kind = ACTION_LOOK, .is_assumed = true, .name = opening.path};
    if (!(opening.flags & O_PATH))
        report_open(tracee, opening, action);
    else if (opening.path && !path_within(opening.path, "/proc") &&
             (action.path =
                  real_file(tracee->arena, opening.path, !(opening.flags & O_NOFOLLOW), NULL)))
        tell(tracee, action);
}

static void report_entry(const struct tracee *tracee, const char *path, struct action action)
{
    action.name = path;
    action.path = path ? real_entry(tracee->arena, path) : NULL;
    if (action.path)
        tell(tracee, action);
}

static void report_entries(const struct tracee *tracee, const struct traced_call *call,
                           struct action action)
{
    enum action_kind kind = action.kind;
    const uint64_t *mode = lettered(call, 'm');
    const char *path = named_path(tracee, call, 0);
    action.is_exclusive = mode && !(*mode & (S_IRWXG | S_IRWXO));
    action.is_like_shm_open = kind == ACTION_LINK || kind == ACTION_REMOVE;
    bool has_source = kind == ACTION_LINK || kind == ACTION_MOVE;
    if (has_source && action.error == ENOENT && !(path && path_exists(path)))
        return;
    if (kind == ACTION_LINK && path && names_descriptor(path))
        path = real_file(tracee->arena, path, true, NULL);
    const char *second = has_source ? named_path(tracee, call, 1) : NULL;
    if (kind == ACTION_MOVE && path && second) {
        action.source = real_entry(tracee->arena, path);
        action.destination = real_entry(tracee->arena, second);
    }
    report_entry(tracee, path, action);
    if (kind == ACTION_LINK)
        action.kind = ACTION_CREATE;
    action.is_new = call->is_creating;
    report_entry(tracee, second, action);
}

static void report_file(const struct tracee *tracee, const struct traced_call *call,
                        struct action action)
{
    const uint64_t *mode = lettered(call, 'm'), *flags = lettered(call, 'f');
    const char *path = named_path(tracee, call, 0);
    bool follow = !lettered(call, 'l') && !(flags && *flags & AT_SYMLINK_NOFOLLOW);
    bool is_directory = false;
    report_other_process(tracee, path, action.error);
    action.name = path;
    action.path = path ? real_file(tracee->arena, path, follow, &is_directory) : NULL;
    if (!action.path)
        return;
    bool sets_id =
        action.kind == ACTION_CHANGE && mode && *mode & (S_ISUID | S_ISGID) && !is_directory;
    if (sets_id)
        tell(tracee, (struct action){.kind = ACTION_CALL,
                                     .error = action.error,
                                     .call = "a set-uid or set-gid file"});
    if (!sets_id || action.error != EPERM)
        tell(tracee, action);
}

/* Only a user's own attributes count as reading the file: `ls -l` asks every file for the system's,
 * and does well without them. The broker denies an attribute by saying that there is none. */
static void report_attribute(const struct tracee *tracee, const struct traced_call *call, int error)
{
    const char *name = tracee_string(tracee, call->arguments[1]);
    if (!name || !str_starts_with(str_from(name), "user.") || !*lettered(call, 'n') ||
        (error && error != ENODATA))
        return;
    bool is_directory = false;
    const char *path = named_path(tracee, call, 0);
    path = path ? real_file(tracee->arena, path, !lettered(call, 'l'), &is_directory) : NULL;
    if (path && lgetxattr(path, name, NULL, 0) >= 0)
        tell(tracee, (struct action){.kind = is_directory ? ACTION_LIST : ACTION_READ,
                                     .error = error ? EACCES : 0,
                                     .path = path});
}

void report_file_call(const struct tracee *tracee, const struct traced_call *call, int error)
{
    struct action action = {.kind = action_of(call), .error = error};
    if (action.kind == ACTION_READ && open_flags(tracee, call) & O_PATH)
        action.kind = ACTION_LOOK;
    if (action.kind == ACTION_LOOK && !error && !tracee->observer->sees_every_look)
        return;
    if (row_of_call(call->number)->use == USE_GET_ATTRIBUTE)
        report_attribute(tracee, call, error);
    else if (action.kind == ACTION_READ)
        report_open(tracee, opening_of(tracee, call), action);
    else if (action.kind == ACTION_RUN)
        report_program(tracee, named_path(tracee, call, 0), error);
    else if (takes_directory(action.kind))
        report_entries(tracee, call, action);
    else
        report_file(tracee, call, action);
}
