/* The file broker works inside the program's Landlock ruleset, so that no mistake of its own can
 * pass the grants. Landlock lets it read only processes in domains beneath its own. So its thread
 * enforces the ruleset and starts the program, which enforces it once more. */
#include "runtime/linux/file_broker/file_broker.h"

static struct {
    struct run *run;
    const struct file_answers *answers;
    child_starter *start_child;
    int64_t child; /* or an error */
    uint32_t has_result;
} bounding;

static void be_bounded_broker(void)
{
    int64_t result = proc_is_usable() ? enter_ruleset() : -ENOENT;
    bounding.child = result < 0 ? result : bounding.start_child();
    __atomic_store_n(&bounding.has_result, true, __ATOMIC_SEQ_CST);
    wake_waiters(&bounding.has_result);
    if (bounding.child > 0)
        serve_from_start(bounding.run, bounding.answers);
}

int64_t start_beneath_broker(struct run *run, const struct file_answers *answers,
                             child_starter *start_child)
{
    bounding.run = run;
    bounding.answers = answers;
    bounding.start_child = start_child;
    int64_t result = start_unbounded_thread(run->plan);
    if (result < 0 || (result = start_supervisor_thread(be_bounded_broker)) < 0)
        return result;
    await_change(&bounding.has_result, false, NO_DEADLINE);
    return bounding.child;
}
