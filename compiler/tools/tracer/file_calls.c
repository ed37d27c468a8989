/* The calls that name files. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif

enum { LINK_LIMIT = 40 };

/* How arguments name a file. Those after them give a second file, flags or a mode. */
enum naming { NO_FILE, PATH, LINK_PATH, DESCRIPTOR, AT_PATH };

struct file_call {
    enum action_kind kind; /* ACTION_READ stands for any way of opening */
    enum naming naming;
    uint8_t first;    /* the index of the first argument that names the file */
    uint8_t flags_at; /* of the AT_ flags, or 0 */
    uint8_t mode_at;  /* of the permission bits, or 0 */
};

static const struct file_call file_calls[CALL_NUMBERS] = {
    [SYS_openat] = {ACTION_READ, AT_PATH, 0, 0, 0},
    [SYS_openat2] = {ACTION_READ, AT_PATH, 0, 0, 0},
    [SYS_execve] = {ACTION_RUN, PATH, 0, 0, 0},
    [SYS_execveat] = {ACTION_RUN, AT_PATH, 0, 4, 0},
    [SYS_newfstatat] = {ACTION_LOOK, AT_PATH, 0, 3, 0},
    [SYS_statx] = {ACTION_LOOK, AT_PATH, 0, 2, 0},
    [SYS_faccessat] = {ACTION_LOOK, AT_PATH, 0, 0, 0},
    [SYS_faccessat2] = {ACTION_LOOK, AT_PATH, 0, 3, 0},
    [SYS_chdir] = {ACTION_LOOK, PATH, 0, 0, 0},
    [SYS_truncate] = {ACTION_WRITE, PATH, 0, 0, 0},
    [SYS_mkdirat] = {ACTION_CREATE, AT_PATH, 0, 0, 2},
    [SYS_mknodat] = {ACTION_CREATE, AT_PATH, 0, 0, 2},
    [SYS_symlinkat] = {ACTION_CREATE, AT_PATH, 1, 0, 0},
    [SYS_unlinkat] = {ACTION_REMOVE, AT_PATH, 0, 0, 0},
    [SYS_renameat] = {ACTION_MOVE, AT_PATH, 0, 0, 0},
    [SYS_renameat2] = {ACTION_MOVE, AT_PATH, 0, 0, 0},
    [SYS_linkat] = {ACTION_LINK, AT_PATH, 0, 0, 0},
    [SYS_fchmod] = {ACTION_CHANGE, DESCRIPTOR, 0, 0, 1},
    [SYS_fchmodat] = {ACTION_CHANGE, AT_PATH, 0, 0, 2},
    [SYS_fchmodat2] = {ACTION_CHANGE, AT_PATH, 0, 3, 2},
    [SYS_fchown] = {ACTION_CHANGE, DESCRIPTOR, 0, 0, 0},
    [SYS_fchownat] = {ACTION_CHANGE, AT_PATH, 0, 4, 0},
    [SYS_utimensat] = {ACTION_CHANGE, AT_PATH, 0, 3, 0},
    [SYS_setxattr] = {ACTION_CHANGE, PATH, 0, 0, 0},
    [SYS_lsetxattr] = {ACTION_CHANGE, LINK_PATH, 0, 0, 0},
    [SYS_fsetxattr] = {ACTION_CHANGE, DESCRIPTOR, 0, 0, 0},
    [SYS_removexattr] = {ACTION_CHANGE, PATH, 0, 0, 0},
    [SYS_lremovexattr] = {ACTION_CHANGE, LINK_PATH, 0, 0, 0},
    [SYS_fremovexattr] = {ACTION_CHANGE, DESCRIPTOR, 0, 0, 0},
#ifdef SYS_open
    [SYS_open] = {ACTION_READ, PATH, 0, 0, 0},
    [SYS_creat] = {ACTION_READ, PATH, 0, 0, 1},
    [SYS_stat] = {ACTION_LOOK, PATH, 0, 0, 0},
    [SYS_lstat] = {ACTION_LOOK, LINK_PATH, 0, 0, 0},
    [SYS_access] = {ACTION_LOOK, PATH, 0, 0, 0},
    [SYS_mkdir] = {ACTION_CREATE, PATH, 0, 0, 1},
    [SYS_mknod] = {ACTION_CREATE, PATH, 0, 0, 1},
    [SYS_symlink] = {ACTION_CREATE, PATH, 1, 0, 0},
    [SYS_unlink] = {ACTION_REMOVE, PATH, 0, 0, 0},
    [SYS_rmdir] = {ACTION_REMOVE, PATH, 0, 0, 0},
    [SYS_rename] = {ACTION_MOVE, PATH, 0, 0, 0},
    [SYS_link] = {ACTION_LINK, PATH, 0, 0, 0},
    [SYS_chmod] = {ACTION_CHANGE, PATH, 0, 0, 1},
    [SYS_chown] = {ACTION_CHANGE, PATH, 0, 0, 0},
    [SYS_lchown] = {ACTION_CHANGE, LINK_PATH, 0, 0, 0},
    [SYS_utime] = {ACTION_CHANGE, PATH, 0, 0, 0},
    [SYS_utimes] = {ACTION_CHANGE, PATH, 0, 0, 0},
    [SYS_futimesat] = {ACTION_CHANGE, AT_PATH, 0, 0, 0},
#endif
};

/* An exec that succeeds has a stop of its own, and a look needs no grant. */
bool is_file_call(unsigned number, bool with_failures)
{
    const struct file_call *row = &file_calls[number];
    return row->naming && (with_failures || (row->kind != ACTION_LOOK && row->kind != ACTION_RUN));
}

static size_t naming_length(const struct file_call *row)
{
    return row->naming == AT_PATH ? 2 : 1;
}

static const char *named_path(const struct tracee *tracee, const struct traced_call *call,
                              size_t which)
{
    const struct file_call *row = &file_calls[call->number];
    const uint64_t *arguments = call->arguments + row->first + which * naming_length(row);
    if (row->naming == PATH || row->naming == LINK_PATH)
        return tracee_path(tracee, AT_FDCWD, tracee_string(tracee, arguments[0]));
    bool has_name = row->naming == AT_PATH && arguments[1];
    return tracee_path(tracee, (int)arguments[0],
                       has_name ? tracee_string(tracee, arguments[1]) : "");
}

static int open_flags(const struct tracee *tracee, const struct traced_call *call)
{
    const struct file_call *row = &file_calls[call->number];
    uint64_t flags = call->arguments[naming_length(row)];
    if (row->mode_at) /* creat */
        return O_WRONLY | O_CREAT | O_TRUNC;
    if (call->number == SYS_openat2 && !read_tracee(tracee, flags, &flags, sizeof flags))
        return O_PATH;
    return (int)flags;
}

static bool is_open_call(const struct traced_call *call)
{
    return call->number < CALL_NUMBERS && file_calls[call->number].kind == ACTION_READ;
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
    if (!is_open_call(call) || open_flags(tracee, call) & (O_ACCMODE | O_CREAT | O_TRUNC))
        return false;
    *opening = opening_of(tracee, call);
    return true;
}

void begin_file_call(const struct tracee *tracee, struct traced_call *call)
{
    struct stat status;
    if (!is_open_call(call) || !(open_flags(tracee, call) & O_CREAT))
        return;
    const char *path = named_path(tracee, call, 0);
    call->is_creating = path && stat(path, &status) != 0;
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

static void report_open(const struct tracee *tracee, struct opening opening, struct action action)
{
    int flags = opening.flags;
    const char *path = opening.path;
    bool is_directory = false;
    if (!path)
        return;
    action.is_reopened = names_descriptor(path);
    action.is_exclusive = flags & O_EXCL;
    action.path = opening.is_creating
                      ? file_to_create(tracee->arena, path)
                      : real_file(tracee->arena, path, !(flags & O_NOFOLLOW), &is_directory);
    if (!action.path || (flags & O_DIRECTORY && !is_directory))
        return;
    if ((flags & O_TMPFILE) == O_TMPFILE) {
        action.path = file_join(tracee->arena, action.path, "(a file with no name)");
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
    report_open(tracee, opening, (struct action){.is_assumed = true});
}

static void report_entry(const struct tracee *tracee, const char *path, struct action action)
{
    action.path = path ? real_entry(tracee->arena, path) : NULL;
    if (action.path)
        tell(tracee, action);
}

static void report_entries(const struct tracee *tracee, const struct traced_call *call,
                           struct action action)
{
    const struct file_call *row = &file_calls[call->number];
    const char *path = named_path(tracee, call, 0);
    action.is_exclusive = row->mode_at && !(call->arguments[row->mode_at] & (S_IRWXG | S_IRWXO));
    if (row->kind == ACTION_LINK && path && names_descriptor(path))
        path = real_file(tracee->arena, path, true, NULL);
    report_entry(tracee, path, action);
    if (row->kind == ACTION_LINK)
        action.kind = ACTION_CREATE;
    if (row->kind == ACTION_LINK || row->kind == ACTION_MOVE)
        report_entry(tracee, named_path(tracee, call, 1), action);
}

static void report_file(const struct tracee *tracee, const struct traced_call *call,
                        struct action action)
{
    const struct file_call *row = &file_calls[call->number];
    const char *path = named_path(tracee, call, 0);
    bool follow = row->naming != LINK_PATH &&
                  !(row->flags_at && call->arguments[row->flags_at] & AT_SYMLINK_NOFOLLOW);
    bool is_directory = false;
    action.path = path ? real_file(tracee->arena, path, follow, &is_directory) : NULL;
    if (!action.path)
        return;
    if (row->mode_at && call->arguments[row->mode_at] & (S_ISUID | S_ISGID) && !is_directory)
        tell(tracee, (struct action){.kind = ACTION_CALL,
                                     .error = action.error,
                                     .call = "a set-uid or set-gid file"});
    tell(tracee, action);
}

void report_file_call(const struct tracee *tracee, const struct traced_call *call, int error)
{
    struct action action = {.kind = file_calls[call->number].kind, .error = error};
    if (action.kind == ACTION_LOOK && !error)
        return;
    if (action.kind == ACTION_READ)
        report_open(tracee, opening_of(tracee, call), action);
    else if (action.kind == ACTION_RUN)
        report_program(tracee, named_path(tracee, call, 0), error);
    else if (takes_directory(action.kind))
        report_entries(tracee, call, action);
    else
        report_file(tracee, call, action);
}
