/* SIGIO, where Landlock does not keep signals inside the run. A descriptor's owner gets it, and on
 * a terminal O_ASYNC alone makes the foreground group the owner. */
#include "runtime/linux/broker/broker.h"

static int64_t answer_set_owner(const struct request *request, int owner)
{
    if (owner > 0) {
        int64_t result = check_in_run(owner);
        return result < 0 ? result : ANSWER_CONTINUE;
    }
    return owner != INT32_MIN && -owner != request->caller_group && is_open_to_run(request, -owner)
               ? ANSWER_CONTINUE
               : -EPERM;
}

/* Whether nobody can put another file in a descriptor's place while the thread waits. The directory
 * has two links, and one for each thread. */
static bool has_descriptors_to_itself(int thread)
{
    struct stat tasks = {0};
    SYS(fstatat, AT_FDCWD, proc_path(thread, "task", -1), &tasks, 0);
    return tasks.st_nlink == 3 && !shared.processes_share_descriptors;
}

static bool is_socket_or_pipe(int64_t directory, const char *path)
{
    struct stat status = {0};
    SYS(fstatat, directory, path, &status, AT_EMPTY_PATH);
    return (status.st_mode & S_IFMT) == S_IFSOCK || (status.st_mode & S_IFMT) == S_IFIFO;
}

static int64_t set_async_on_copy(const struct request *request, int turns_on)
{
    int64_t copy = copy_descriptor(request, (int)request->arguments[0]);
    if (copy < 0)
        return copy == -EBADF ? copy : -EPERM;
    int64_t result = -EPERM;
    if (is_socket_or_pipe(copy, "") && is_still_waiting(request))
        result = request->number == CALL_ioctl ? SYS(ioctl, copy, FIOASYNC, &turns_on)
                                               : SYS(fcntl, copy, F_SETFL, request->arguments[2]);
    os_close(copy);
    return result;
}

static int64_t answer_async(const struct request *request)
{
    int turns_on = 1, descriptor = (int)request->arguments[0];
    bool is_alone = has_descriptors_to_itself(request->thread); /* before the descriptor is seen */
    if (descriptor < 0)
        return -EBADF;
    if (request->number == CALL_ioctl &&
        read_memory(request, request->arguments[2], &turns_on, sizeof turns_on) < 0)
        return -EFAULT;
    /* The run cannot have turned it on for any other file, so there is nothing to turn off. */
    if (!is_socket_or_pipe(AT_FDCWD, proc_path(request->thread, "fd", descriptor)))
        return turns_on ? -EPERM : 0;
    return is_alone ? ANSWER_CONTINUE : set_async_on_copy(request, turns_on);
}

int64_t answer_signal_owner_call(const struct request *request, const struct brokered_call *call)
{
    if (call->use == USE_CLONE) {
        shared.processes_share_descriptors = true;
        return ANSWER_CONTINUE;
    }
    if (call->use == USE_SET_FLAGS && (uint32_t)request->arguments[1] == F_SETOWN)
        return answer_set_owner(request, (int)request->arguments[2]);
    return answer_async(request);
}
