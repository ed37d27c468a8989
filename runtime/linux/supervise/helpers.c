/* The processes that share the launcher's memory: starting them, and waiting for their end. */
#include "runtime/linux/supervise/supervise.h"

/* The stack grows by itself and has a guard page, as one that was allocated would not. */
void *unused_stack(void)
{
    enum { ROOM_FOR_CALLER = 16 << 10, STACK_ALIGNMENT = 16 };
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0) - ROOM_FOR_CALLER;
    return (void *)(stack - stack % STACK_ALIGNMENT);
}

int64_t start_helper(int64_t flags, void (*entry)(void))
{
    return clone_on_stack(CALL_clone, CALL_exit, flags | CLONE_VM, unused_stack(), NULL, entry);
}

int64_t start_supervisor_thread(void (*entry)(void))
{
    enum { STACK_SIZE = 256 << 10, GUARD_SIZE = 64 << 10 };
    static char *spare; /* from an attempt that failed */
    char *stack = spare ? spare : os_map(STACK_SIZE);
    if (!stack)
        return -ENOMEM;
    SYS(mprotect, stack, GUARD_SIZE, 0);
    int64_t thread =
        clone_on_stack(CALL_clone, CALL_exit, CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
                       stack + STACK_SIZE, NULL, entry);
    spare = thread < 0 ? stack : NULL;
    if (thread > 0)
        shared.has_thread = true;
    return thread;
}

void allow_start(void)
{
    if (__atomic_sub_fetch(&shared.steps_to_start, 1, __ATOMIC_SEQ_CST) == 0)
        wake_waiters(&shared.steps_to_start);
}

bool helper_has_ended(int helper, bool is_done, int64_t *deadline)
{
    enum { PATIENCE_US = 250000 };
    if (poll_child(helper, 0, NULL, NULL) != 0)
        return true;
    if (is_done && *deadline == NO_DEADLINE)
        *deadline = os_monotonic_us() + PATIENCE_US;
    return false;
}

void close_streams_of_thread(void)
{
    for (int stream = 0; stream < 3 && shared.has_thread; stream++)
        os_close(stream);
}
