/* Telling which of the run's private files a call is for. Any other call continues: Landlock then
 * judges its path, whatever that has become. */
#include "runtime/linux/broker/private_files.h"

static bool has_inner_sandbox;

int64_t note_inner_sandbox(void)
{
    has_inner_sandbox = true;
    return ANSWER_CONTINUE;
}

/* The broker would open files past a Landlock domain that the program has added, as a launcher
 * inside the run does. The kernel shows no domains, but such a launcher adds a filter as well. */
bool is_in_inner_sandbox(const struct request *request)
{
    static const char label[] = "Seccomp_filters:\t";
    if (!has_inner_sandbox)
        return false;
    int64_t own = status_number((int)SYS0(getpid), label);
    return own < 0 || status_number(request->thread, label) != own + 1;
}

/* Only a name of shared memory can be both long and private, so mostly the start is enough. */
static bool read_private_path(const struct request *request, int argument,
                              char path[LONGEST_PRIVATE_PATH])
{
    enum { START = 32 };
    int64_t result = read_string(request, request->arguments[argument], path, START);
    if (result == -ENAMETOOLONG && after_prefix(path, SHARED_MEMORY "/"))
        result = read_string(request, request->arguments[argument], path, LONGEST_PRIVATE_PATH);
    return result == 0;
}

/* Whether the policy has had its say: it lets the program write the host's file, or hides it. */
static bool is_left_to_grants(const struct request *request, const char *path)
{
    struct path_answer answer = path_map_ask(&request->plan->grants.map, path);
    return answer.access == MAY_WRITE || is_decided_by(answer, PATH_HIDDEN);
}

/* A line that names /dev/shm, or this file in it, means the host's, even if only for reading. */
static bool is_private_memory(const struct request *request, const char *path)
{
    const char *name = after_prefix(path, SHARED_MEMORY "/");
    if (!name || !*name || strlen(name) > NAME_MAX || strchr(name, '/') || strcmp(name, ".") == 0 ||
        strcmp(name, "..") == 0)
        return false;
    for (const struct path_rule *rule = request->plan->grants.map.first; rule; rule = rule->next)
        if (rule->kind != PATH_TMPFS &&
            (strcmp(rule->path, SHARED_MEMORY) == 0 || strcmp(rule->path, path) == 0))
            return false;
    return !is_left_to_grants(request, path);
}

/* musl makes a name for its file, and removes it at once without minding whether that fails. */
static bool asks_for_unnamed_file(const struct opening *opening)
{
    if (opening->flags & TMPFILE_BIT)
        return opening->flags & O_DIRECTORY &&
               (strcmp(opening->path, "/tmp") == 0 || strcmp(opening->path, "/tmp/") == 0);
    const char *letters = after_prefix(opening->path, "/tmp/tmpfile_");
    return letters && strlen(letters) == 6 && !strchr(letters, '/') &&
           opening->flags == (O_RDWR | O_CREAT | O_EXCL | LARGE_FILE_BIT);
}

static bool lacks_tmp(const struct request *request)
{
    const struct plan *plan = request->plan;
    struct path_answer answer = path_map_ask(&plan->grants.map, "/tmp");
    return answer.access != MAY_WRITE &&
           !(is_decided_by(answer, PATH_TMPFS) && uses(plan, HAS_MOUNTS));
}

/* The kernel looks for the thread only among those of the caller's process. */
static int64_t open_thread_name(const struct opening *opening, const char *rest)
{
    static struct text name;
    const char *after_thread = rest;
    if (read_decimal(&after_thread) < 0 || strcmp(after_thread, "/comm") != 0)
        return ANSWER_CONTINUE;
    name.length = 0;
    text_format(&name, QUOTE_NOTHING, "task/%s", rest);
    const char *path = proc_path(opening->request->thread, name.bytes, -1);
    return hand_over(opening, open_in_proc(path, opening->flags & O_ACCMODE));
}

int64_t answer_private_open(const struct opening *opening)
{
    const struct request *request = opening->request;
    const char *path = opening->path, *thread = after_prefix(path, "/proc/self/task/");
    if (asks_for_unnamed_file(opening))
        return lacks_tmp(request) ? open_unnamed_file(opening) : ANSWER_CONTINUE;
    if (opening->flags & (O_DIRECTORY | O_PATH))
        return ANSWER_CONTINUE;
    if (thread)
        return open_thread_name(opening, thread);
    if (uses(request->plan, HAS_MOUNTS))
        return ANSWER_CONTINUE;
    if (is_private_memory(request, path))
        return open_shared_memory(opening);
    if (strcmp(path, "/dev/ptmx") == 0 &&
        !is_decided_by(path_map_ask(&request->plan->grants.map, path), PATH_HIDDEN))
        return open_new_terminal(opening);
    if (after_prefix(path, "/dev/pts/") && !is_left_to_grants(request, path))
        return open_own_terminal(opening);
    return ANSWER_CONTINUE;
}

static int64_t answer_link(const struct request *request, const char *from, int argument)
{
    char to[LONGEST_PRIVATE_PATH];
    if (!read_private_path(request, argument, to) || !is_private_memory(request, to))
        return -EXDEV;
    return link_shared_memory(from, to);
}

int64_t answer_private_name(const struct request *request, const struct brokered_call *call,
                            const char *path)
{
    if ((call->use != USE_REMOVE && call->use != USE_LINK) || uses(request->plan, HAS_MOUNTS) ||
        !is_private_memory(request, path) || !is_still_waiting(request))
        return ANSWER_CONTINUE;
    int second = file_naming_from(call->arguments, 0).next;
    return call->use == USE_REMOVE
               ? unlink_shared_memory(path)
               : answer_link(request, path, file_naming_from(call->arguments, second).path);
}

int64_t answer_private_file_call(const struct request *request, const struct brokered_call *call)
{
    char path[LONGEST_PRIVATE_PATH];
    if (!read_private_path(request, file_naming_from(call->arguments, 0).path, path) ||
        is_in_inner_sandbox(request))
        return ANSWER_CONTINUE;
    if (call->use != USE_OPEN)
        return answer_private_name(request, call, path);
    struct opening opening = opening_of(request, call, path);
    return answer_private_open(&opening);
}
