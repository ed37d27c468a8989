/* All that a Linux launch has beyond a plain gate. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/mount.h"

static bool uses_broker(const struct order *order)
{
    return order->confined || order->net_mode == NET_PORTS || order->net_mode == NET_LOOPBACK;
}

static void survey_sandbox(const struct order *order, struct host_survey *host)
{
    survey_landlock(host);
    if (order->namespaces == NAMESPACES_NEVER)
        note_absence(host, NAMESPACE_FACILITIES, "sandbox.namespaces is never", "allow them");
    if (uses_broker(order) && SYS(pidfd_getfd, -1, 0, 0) != -EBADF)
        note_absence(host, HAS_PIDFD_GETFD, "net.bind needs pidfd_getfd, which is forbidden",
                     "allow that call (in Docker, add CAP_SYS_PTRACE)");
    /* With hide_processes the run gets a /proc of its own. */
    if (!uses_broker(order) || (!order->hide_processes && !proc_is_usable()))
        note_absence(host, HAS_BROKER, "the broker needs the /proc of this PID namespace",
                     "mount it");
}

/* The plan may have gained a scratch directory, to stand in for a tmpfs. */
static void grant_files(struct run *run)
{
    const struct temporary_part *temporaries = run->plan->order->parts.temporaries;
    if (temporaries)
        temporaries->make(run);
    apply_grants(run->plan);
}

/* Namespaces fail before the program starts, so trying again cannot run it twice. */
static void run_sandboxed(struct run *run)
{
    struct plan *plan = run->plan;
    bool always = plan->order->namespaces == NAMESPACES_ALWAYS;
    open_ruleset(run);
    for (grant_files(run); always || plan->choice.facilities & NAMESPACE_FACILITIES;
         grant_files(run)) {
        release_plan(plan);
        struct namespace_failure failure = run_in_namespaces(run);
        if (!failure.facilities)
            return;
        fail_on(do_without(plan, failure.facilities,
                           formatted("namespaces are unusable (%s)", failure.cause),
                           "use a host that allows user namespaces"));
        if (always && failure.facilities == NAMESPACE_FACILITIES)
            fail(FAIL_GUARANTEE,
                 "sandbox.namespaces is always, but they are unusable (%s); use auto",
                 failure.cause);
    }
    start_and_supervise(run, &(struct event_loop){0}, &confining_hooks);
}

static void tidy_sandbox(struct run *run)
{
    (void)run;
    remove_system_v_objects();
}

const struct sandbox_part sandbox_part = {survey_sandbox, run_sandboxed, tidy_sandbox};
