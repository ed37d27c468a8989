/* exec.lock: one run at a time. It is held until the tree has ended and the records are written. */
#include "runtime/execute/run.h"

bool take_lock(struct run *run)
{
    const char *path = run->plan->records.lock;
    uint64_t wait_ms = run->plan->order->lock_wait_ms;
    unsigned flags = OPEN_READ | OPEN_WRITE | OPEN_NO_FOLLOW | OPEN_NO_WAIT;
    os_handle file = os_open(OS_HERE, path, run->is_rehearsal ? flags : flags | OPEN_CREATE);
    if (run->is_rehearsal && is_missing(file)) {
        must_on(os_may_write(path_parent(path)), "open the lock", path);
        return false;
    }
    int64_t result = os_lock(must_on(file, "open the lock", path), 0);
    bool waits = result < 0 && os_fault(result) == FAULT_LOCKED && wait_ms > 0;
    if (waits) {
        os_catch_interruptions();
        result = run->client ? run->client->lock(file, wait_ms) : os_lock(file, wait_ms);
        os_hold_signals();
    }
    if (result < 0 && os_fault(result) == FAULT_LOCKED)
        fail(FAIL_LOCKED, "another run holds the lock '%s' (exec.lock_wait_ms is %s)", path,
             decimal(wait_ms));
    must_on(result, "take the lock", path);
    run->lock = file;
    run->holds_lock = true;
    if (run->is_rehearsal)
        release_lock(run);
    return waits;
}

void release_lock(struct run *run)
{
    if (run->holds_lock)
        os_unlock(run->lock);
    run->holds_lock = false;
}
