/* A trapped call fails with EINTR if a handler without SA_RESTART runs before the broker has
 * received it. These programs have such a handler for SIGCHLD by themselves, and would take that
 * error for a missing file or an empty directory. They never count on it to interrupt a call, so it
 * gets the flag. Other programs may, and keep theirs. */
#include "runtime/linux/broker/broker.h"

static bool can_restart_after_child(int thread)
{
    const char *name = program_name_of(thread);
    return strcmp(name, "dash") == 0 || strcmp(name, "busybox") == 0 || after_prefix(name, "ruby");
}

/* What the kernel is given is the C library's own copy. */
int64_t answer_child_handler(const struct request *request)
{
    struct kernel_sigaction action = {0};
    uint64_t address = request->arguments[1];
    if (can_restart_after_child(request->thread) &&
        read_memory(request, address, &action, sizeof action) == 0 && action.handler > 1 &&
        !(action.flags & SA_RESTART)) {
        action.flags |= SA_RESTART;
        write_memory(request, address, &action, sizeof action);
    }
    return ANSWER_CONTINUE;
}
