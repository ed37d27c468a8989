/* exec.lock: one run at a time. The launcher holds the lock until it ends. */
#include "runtime/launch.h"

void take_lock(struct launch *launch)
{
    bool check = launch->call->check;
    const char *path = caller_path(launch, launch->order->lock);
    unsigned flags = OPEN_READ | OPEN_WRITE | OPEN_NO_FOLLOW | OPEN_NO_WAIT;
    os_handle file = os_open(OS_HERE, path, check ? flags : flags | OPEN_CREATE);
    if (check && file < 0 && os_fault(file) == FAULT_MISSING) {
        must_on(os_may_write(path_parent(path)), "open the lock", path);
        return;
    }
    int64_t result = os_lock(must_on(file, "open the lock", path), launch->order->lock_wait_ms);
    if (result < 0 && os_fault(result) == FAULT_LOCKED)
        fail(FAIL_LOCKED, "another run holds the lock '%s' (exec.lock_wait_ms is %lld)", path,
             (long long)launch->order->lock_wait_ms);
    must_on(result, "take the lock", path);
    if (check)
        os_close(file);
}
