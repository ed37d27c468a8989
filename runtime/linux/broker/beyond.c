/* The few things that the broker opens outside the grants, such as a new terminal. Where Landlock
 * bounds its thread, a second one does that for it. */
#include "runtime/linux/broker/broker.h"

static struct {
    const struct plan *plan; /* null if there is no second thread */
    int64_t (*task)(const void *context);
    const void *context;
    int64_t result;
    uint32_t is_underway; /* the first thread sleeps that long */
} beyond;

static void set_underway(bool value)
{
    __atomic_store_n(&beyond.is_underway, value, __ATOMIC_SEQ_CST);
    wake_waiters(&beyond.is_underway);
}

static void be_unbounded_thread(void)
{
    await_change(&beyond.is_underway, false, NO_DEADLINE);
    for (bool has_rights = take_program_rights(beyond.plan);;) {
        beyond.result = has_rights ? beyond.task(beyond.context) : -EPERM;
        set_underway(false);
        await_change(&beyond.is_underway, false, NO_DEADLINE);
    }
}

int64_t start_unbounded_thread(const struct plan *plan)
{
    if (!(plan->host.facilities & HAS_LANDLOCK))
        return 0;
    beyond.plan = plan;
    return start_supervisor_thread(be_unbounded_thread);
}

int64_t run_beyond_grants(int64_t (*task)(const void *context), const void *context)
{
    if (!beyond.plan || __atomic_load_n(&beyond.is_underway, __ATOMIC_SEQ_CST))
        return task(context);
    beyond.task = task;
    beyond.context = context;
    set_underway(true);
    await_change(&beyond.is_underway, true, NO_DEADLINE);
    return beyond.result;
}

struct outside_file {
    int64_t directory;
    const char *path;
    int64_t flags;
};

static int64_t open_outside_file(const void *context)
{
    const struct outside_file *file = context;
    return SYS(openat, file->directory, file->path, file->flags | O_CLOEXEC, 0600);
}

int64_t open_beyond_grants(int64_t directory, const char *path, int64_t flags)
{
    return run_beyond_grants(open_outside_file, &(struct outside_file){directory, path, flags});
}
