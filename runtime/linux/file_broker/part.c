/* The file broker as a part of a launch: what it traps, and which of its files answers a call. */
#include "runtime/linux/file_broker/file_broker.h"

static bool guards_reads;

static bool is_brokered(const struct plan *plan, enum guarantee guarantee)
{
    const struct means *means = means_of(&plan->choice, guarantee);
    return means && means->facilities & HAS_FILE_BROKER;
}

/* The broker reads /proc, and makes files in /tmp. The program shares its ruleset, so where that
 * holds more than the grants, every open has to go to the broker. */
static uint32_t prepare_file_broker(const struct run *run)
{
    const struct plan *plan = run->plan;
    bool lacks_proc = path_map_ask(&plan->grants.map, "/proc").access == MAY_NOTHING;
    if (lacks_proc)
        must(grant_exactly("/proc", PATH_READABLE), "grant /proc");
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->kind == PATH_TMPFS && is_brokered(plan, GUARANTEE_TMPFS))
            prepare_own_tmp(grant->path);
    if (tmp_path())
        must(grant_exactly(tmp_path(), PATH_WRITABLE), "grant /tmp");
    guards_reads =
        plan->grants.hides || lacks_proc || tmp_path() || is_brokered(plan, GUARANTEE_PROCESSES);
    prepare_judging(run);
    prepare_terminal();
    return TRAP_CHANGES | TRAP_LANDLOCK | (guards_reads ? TRAP_READS | TRAP_CONTENTS : 0U) |
           (tmp_path() ? TRAP_LISTINGS : 0U);
}

/* Only the program can make this call, so it has to continue. One that changes the path in that
 * instant can start a file that it may not open. */
static int64_t answer_execution(const struct request *request, const struct brokered_call *call)
{
    char path[PATH_MAX];
    struct stat status = {0};
    struct target target = open_target(request, call);
    if (target.file < 0)
        return target.file;
    bool is_allowed = find_real_path(request, target.file, path) &&
                      SYS(fstat, target.file, &status) == 0 &&
                      may_open(request, path, target.file, &status, O_RDONLY);
    os_close(target.file);
    return is_allowed ? ANSWER_CONTINUE : -EACCES;
}

static int64_t change_name(const struct path_call *call)
{
    int64_t answer = answer_private_name(call->request, call->row, call->path);
    if (answer != ANSWER_CONTINUE)
        return answer;
    return call->row->use == USE_CREATE   ? answer_creation(call)
           : call->row->use == USE_REMOVE ? answer_removal(call)
           : call->row->use == USE_MOVE   ? answer_move(call)
                                          : answer_new_link(call);
}

static int64_t answer_call_on_path(const struct request *request, const struct brokered_call *row)
{
    static char path[PATH_MAX];
    if (row->use == USE_LIST)
        return answer_listing(request);
    if (row->use == USE_RUN)
        return answer_execution(request, row);
    struct file_naming naming = file_naming_from(row->arguments, 0);
    struct path_call call = {request, row, starting_directory(request, naming), path,
                             request->arguments + naming.next};
    int64_t result = read_string(request, request->arguments[naming.path], path, sizeof path);
    if (result < 0)
        return result == -EPERM ? -EACCES : result;
    return row->use == USE_OPEN ? answer_opening(&call, guards_reads) : change_name(&call);
}

static void remove_own_tmp(void)
{
    const struct statx *status;
    uint64_t position = 0;
    if (tmp_path())
        stop_broker();
    for (const char *path; (path = next_own_tmp_entry(&position, &status));) {
        int64_t result = remove_tree(path);
        if (result < 0 && !is_missing(result))
            say("cannot remove '%s': %s", path, os_error_text(result));
    }
}

static int64_t start_with_file_broker(struct run *run, child_starter *start_child)
{
    static const struct file_answers answers = {answer_call_on_path, bind_by_name,
                                                access_by_last_name};
    trap_file_calls(prepare_file_broker(run));
    return start_beneath_broker(run, &answers, start_child);
}

const struct file_broker_part file_broker_part = {start_with_file_broker, remove_own_tmp};
