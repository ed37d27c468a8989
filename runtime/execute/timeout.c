/* What counts as a timeout, on every platform. */
#include "runtime/execute/run.h"

/* A total falls when a process leaves the tree, which is progress too. */
static bool has_moved(int64_t before, int64_t after, int64_t least)
{
    return after - before >= least || before - after >= least;
}

bool is_at_work(struct activity before, struct activity after)
{
    enum { LEAST_CPU_MS = 10 };
    return after.is_busy || has_moved(before.cpu_ms, after.cpu_ms, LEAST_CPU_MS) ||
           before.bytes_written != after.bytes_written;
}

void note_timeout(const struct run *run, bool leftovers)
{
    const struct order *order = run->plan->order;
    run->result->outcome = OUTCOME_TIMED_OUT;
    run->result->reason = formatted(
        "timed out after %s ms%s%s",
        decimal(order->timeout_ms ? order->timeout_ms : order->grace_ms),
        order->timeout_ms ? "" : " of exec.grace_ms",
        leftovers ? ": the program had ended, but processes that it started were still working"
                  : "");
    if (run->client)
        run->client->blame(run->result);
}
