#include "compiler/tools/tracer/tracee.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/lookup.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

bool read_tracee(const struct tracee *tracee, uint64_t address, void *bytes, size_t length)
{
    struct iovec here = {bytes, length}, there = {(void *)(uintptr_t)address, length};
    ssize_t count = process_vm_readv(tracee->thread, &here, 1, &there, 1, 0);
    *tracee->hid_memory |= count < 0 && errno == EPERM;
    return count == (ssize_t)length;
}

const char *tracee_string(const struct tracee *tracee, uint64_t address)
{
    enum { PIECE = 1024 }; /* aligned pieces never cross into a page that may be unmapped */
    char text[PATH_MAX + PIECE];
    for (size_t have = 0, size; address && have < PATH_MAX; have += size) {
        size = PIECE - (address + have) % PIECE;
        if (!read_tracee(tracee, address + have, text + have, size))
            break;
        if (memchr(text + have, '\0', size))
            return str_copy(tracee->arena, str_from(text));
    }
    return NULL;
}

pid_t process_of(const struct tracee *tracee)
{
    if (!*tracee->process)
        *tracee->process = related_process(tracee->arena, tracee->thread, "Tgid:");
    return *tracee->process;
}

const char *tracee_descriptor(const struct tracee *tracee, int descriptor)
{
    return arena_printf(tracee->arena, "/proc/%d/fd/%d", tracee->thread, descriptor);
}

const char *in_root_of(struct arena *arena, pid_t thread, const char *path)
{
    return arena_printf(arena, "/proc/%d/root%s", thread, path);
}

/* These lead to whichever process asks, and numbers are those of its PID namespace. */
static const char *as_seen_by(const struct tracee *tracee, const char *path)
{
    static const char *const own_names[][2] = {{"/proc/self", ""},       {"/proc/thread-self", ""},
                                               {"/dev/fd", "/fd"},       {"/dev/stdin", "/fd/0"},
                                               {"/dev/stdout", "/fd/1"}, {"/dev/stderr", "/fd/2"}};
    struct str rest = str_from(path), number;
    /* The tracer knows no thread by that number, and one's files need the same as another's. */
    if (str_take_prefix(&rest, "/proc/self/task/") && str_cut(rest, '/', &number, &rest))
        return arena_printf(tracee->arena, "/proc/%d/task/%d/%s", tracee->thread, tracee->thread,
                            rest.ptr);
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        if (path_within(path, own_names[i][0]))
            return arena_printf(tracee->arena, "/proc/%d%s%s", tracee->thread, own_names[i][1],
                                path + strlen(own_names[i][0]));
    bool has_number =
        str_starts_with(str_from(path), "/proc/") && isdigit((unsigned char)path[strlen("/proc/")]);
    return has_number ? in_root_of(tracee->arena, tracee->thread, path) : path;
}

const char *tracee_path(const struct tracee *tracee, int directory, const char *name)
{
    struct arena *arena = tracee->arena;
    if (!name || name[0] == '/')
        return name ? as_seen_by(tracee, name) : NULL;
    const char *start = link_target(arena, directory == AT_FDCWD
                                               ? arena_printf(arena, "/proc/%d/cwd", tracee->thread)
                                               : tracee_descriptor(tracee, directory));
    if (!start || start[0] != '/')
        return NULL;
    return as_seen_by(tracee, name[0] ? file_join(arena, start, name) : start);
}

pid_t process_named_by(const struct tracee *tracee, const char *path)
{
    struct str rest = str_from(path);
    if (!path_within(path, "/proc") ||
        !str_take_prefix(&rest, in_root_of(tracee->arena, tracee->thread, "/proc/")))
        return 0;
    long number = strtol(rest.ptr, NULL, 10);
    return number > 0 && number <= INT_MAX ? (pid_t)number : 0;
}

/* A new process is traced before its first stop makes it known. The tracer stands where the
 * launcher will, so it is no outsider either. */
bool is_outside_run(const struct tracee *tracee, pid_t process)
{
    if (process <= 0 || process == getpid() ||
        set_find(tracee->ids, str_from(arena_printf(tracee->arena, "%d", process))) != SET_ABSENT)
        return false;
    pid_t tracer = related_process(tracee->arena, process, "TracerPid:");
    return tracer >= 0 && tracer != getpid();
}

/* A PID namespace counts from 1, so a low number may mean a process of the run that has ended. */
bool is_hidden_from_run(const struct tracee *tracee, pid_t process)
{
    return is_outside_run(tracee, process) && (size_t)process > tracee->ids->members.count;
}

void tell(const struct tracee *tracee, struct action action)
{
    action.thread = tracee->thread;
    action.process = is_network_action(action.kind) ? process_of(tracee) : 0;
    tracee->observer->see(tracee->observer->context, &action);
}

struct str thread_file(struct arena *arena, pid_t thread, const char *name)
{
    struct str text = STR("");
    read_file(arena, arena_printf(arena, "/proc/%d/%s", thread, name), SIZE_MAX, &text);
    return text;
}

struct str status_field(struct str status, const char *label)
{
    for (struct str line; status.len;) {
        str_cut(status, '\n', &line, &status);
        if (str_take_prefix(&line, label))
            return str_trim(line);
    }
    return STR("");
}

pid_t related_process(struct arena *arena, pid_t thread, const char *label)
{
    uint64_t number = 0;
    struct str field = status_field(thread_file(arena, thread, "status"), label);
    return str_to_number(field, 10, &number) ? (pid_t)number : -1;
}

/* A thread may have a name of its own. */
const char *process_name(struct arena *arena, pid_t thread)
{
    pid_t leader = related_process(arena, thread, "Tgid:");
    return str_copy(arena, str_trim(thread_file(arena, leader, "comm")));
}
