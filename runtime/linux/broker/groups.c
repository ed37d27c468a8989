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

static bool is_caller_in_foreground(void)
{
    char status[256] = "";
    os_read_at(outside_status(), status, sizeof status - 1, 0);
    int64_t group = stat_number(status, STAT_GROUP);
    return group >= 0 && group == stat_number(status, STAT_FOREGROUND);
}

/* In the front. */
static int64_t give_terminal_to_caller(void)
{
    int group = (int)SYS(getpgid, 0);
    os_handle terminal = os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT);
    int64_t result = terminal < 0 ? -ENOTTY : SYS(ioctl, terminal, TIOCSPGRP, &group);
    os_close(terminal);
    return result;
}

/* In the front. A shell that could not name the caller's group may not have tried to go back. */
static void recover_terminal(void)
{
    char status[256] = "";
    read_small_file("/proc/self/stat", status, sizeof status);
    int64_t present = stat_number(status, STAT_FOREGROUND);
    if (present > 0 && is_empty_group((int)present))
        give_terminal_to_caller();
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
    char status[256] = "";
    bool shares_terminal = outside_status() && SYS(getsid, request->thread) == 0;
    read_small_file(proc_path(request->thread, "stat", -1), status, sizeof status);
    int64_t present = stat_number(status, STAT_FOREGROUND);
    if (present < 0)
        return *status ? -ENOTTY : -EPERM;
    if (present > 0 ? !is_open_to_run(request, (int)present) && !is_empty_group((int)present)
                    : shares_terminal && !is_caller_in_foreground())
        return -EPERM;
    int64_t result = read_memory(request, request->arguments[2], &wanted, sizeof wanted);
    if (result < 0 || wanted < 0)
        return result < 0 ? result : -EINVAL;
    if (shares_terminal)
        shared.last_errands[LAST_FOR_TERMINAL] = recover_terminal;
    if (wanted == 0)
        return shares_terminal ? run_in_front(give_terminal_to_caller) : -ESRCH;
    return is_open_to_run(request, wanted) ? ANSWER_CONTINUE
           : is_empty_group(wanted)        ? -ESRCH
                                           : -EPERM;
}
