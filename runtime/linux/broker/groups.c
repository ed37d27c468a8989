/* Job control. The terminal signals whole process groups, and no Landlock scope applies to what it
 * sends. So the run may use only its own groups, and the one that the program started in. */
#include "runtime/linux/broker/broker.h"

/* A group's id is that of the process that made it. That process may be gone, but no process of the
 * run can have got into a group that is not open to it. */
bool is_open_to_run(const struct request *request, int group)
{
    if (group == request->caller_group)
        return true;
    int64_t maker = check_in_run(group);
    if (maker != -ESRCH)
        return maker == 0;
    struct numbers processes = list_run();
    for (uint32_t i = 0; i < processes.count; i++)
        if (SYS(getpgid, processes.items[i]) == group)
            return true;
    return false;
}

static bool is_empty_group(int group)
{
    return SYS(getpriority, PRIO_PGRP, group) == -ESRCH;
}

int64_t answer_join_group(const struct request *request)
{
    int group = (int)request->arguments[1];
    return group < 0 ? -EINVAL : is_open_to_run(request, group) ? ANSWER_CONTINUE : -EPERM;
}

/* Returns the foreground group of the thread's terminal, or an error. */
static int64_t foreground_group(int thread)
{
    enum { FIELDS_AFTER_NAME = 6 }; /* state, parent, group, session, terminal, foreground group */
    char status[256] = "";
    const char *field = NULL;
    read_small_file(proc_path(thread, "stat", -1), status, sizeof status);
    for (const char *byte = status; *byte; byte++) /* the name may hold a bracket of its own */
        field = *byte == ')' ? byte : field;
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return -EPERM;
    field++;
    int64_t group = read_decimal(&field);
    return group < 0 ? -ENOTTY : group;
}

/* Taking the terminal from another job would stop that job at its next read, and giving it to one
 * would send that job the signals of the keyboard.
 *
 * Only a process in the terminal's session can make this call, so it has to continue, although the
 * new group lies in memory. A program that changes it in that instant gets past the second check.
 */
int64_t answer_set_foreground(const struct request *request)
{
    int wanted = 0;
    int64_t present = foreground_group(request->thread);
    if (present < 0)
        return present;
    if (present > 0 && !is_open_to_run(request, (int)present) && !is_empty_group((int)present))
        return -EPERM;
    int64_t result = read_memory(request, request->arguments[2], &wanted, sizeof wanted);
    if (result < 0 || wanted <= 0)
        return result < 0 ? result : wanted < 0 ? -EINVAL : -ESRCH;
    return is_open_to_run(request, wanted) ? ANSWER_CONTINUE
           : is_empty_group(wanted)        ? -ESRCH
                                           : -EPERM;
}
