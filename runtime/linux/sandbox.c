/* All that a Linux launch has beyond a plain gate. */
#include "runtime/linux/sandbox.h"
#include "runtime/linux/broker/broker.h"

static bool uses_broker(const struct order *order)
{
    return order->confined || judges_connections(order->net_mode);
}

/* Yama's second level leaves that to those who may trace anything, and its third to nobody. */
static bool may_read_children(void)
{
    char scope[4];
    read_small_file("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    return *scope < '2' ||
           (*scope == '2' && own_capabilities().effective & CAPABILITY(CAP_SYS_PTRACE));
}

static void survey_sandbox(const struct order *order, struct host_survey *host)
{
    host->table = sandbox_means;
    host->names = names_of_sandbox_means;
    survey_landlock(host);
    if (order->namespaces == NAMESPACES_NEVER)
        note_absence(host, NAMESPACE_FACILITIES, "sandbox.namespaces is never", "allow them");
    if (order->hide_processes == HIDING_NEVER)
        note_absence(host, HAS_OWN_PIDS, "sandbox.hide_processes is false", "use auto");
    if (order->keep_leftovers)
        note_absence(host, HAS_OWN_PIDS | HAS_BROKER, "this would end with the launcher",
                     "use exec.leftovers = kill");
    if (uses_broker(order) && SYS(pidfd_getfd, -1, 0, 0) != -EBADF)
        host->facilities &= ~(uint32_t)HAS_PIDFD_GETFD;
    /* A run that must hide processes gets a /proc of its own. */
    if (!uses_broker(order) || (order->hide_processes != HIDING_ALWAYS && !proc_is_usable()))
        note_absence(host, HAS_BROKER, "the broker needs the /proc of this PID namespace",
                     "mount it");
    else if (!may_read_children())
        note_absence(host, HAS_BROKER, "Yama keeps the broker from reading the program",
                     "set kernel.yama.ptrace_scope to 1");
    if (!order->parts.file_broker)
        host->facilities &= ~(uint32_t)HAS_FILE_BROKER;
}

/* The plan may have gained a scratch directory, to stand in for a tmpfs. */
static void grant_files(struct run *run)
{
    const struct temporary_part *temporaries = run->plan->order->parts.temporaries;
    if (temporaries)
        temporaries->make(run);
    apply_grants(run->plan);
    keep_originals(run);
}

/* Namespaces fail before the program starts, so trying again cannot run it twice. */
static void run_sandboxed(struct run *run)
{
    struct plan *plan = run->plan;
    bool always = plan->order->namespaces == NAMESPACES_ALWAYS;
    open_ruleset(run);
    choose_route(run);
    if (plan->order->parts.hosts)
        plan->order->parts.hosts->prepare(run);
    if (plan->order->parts.following && plan->host.facilities & HAS_BROKER)
        plan->order->parts.following->survey(plan);
    for (grant_files(run); always || uses(plan, NAMESPACE_FACILITIES); grant_files(run)) {
        release_plan(plan);
        struct namespace_failure failure = run_in_namespaces(run);
        if (!failure.facilities)
            return;
        do_without_namespaces(plan, failure);
    }
    start_and_supervise(run, &(struct event_loop){0}, &confining_hooks);
}

static void tidy_sandbox(struct run *run)
{
    if (run->plan->order->parts.hosts)
        run->plan->order->parts.hosts->finish(run);
    restore_originals(run);
    if (uses(run->plan, HAS_FILE_BROKER))
        run->plan->order->parts.file_broker->tidy();
    remove_system_v_objects();
}

static const char *name_route(const struct plan *plan)
{
    return uses(plan, NAMESPACE_FACILITIES)     ? "namespaces"
           : plan->host.facilities & HAS_BROKER ? "the broker"
                                                : "neither namespaces nor the broker";
}

const struct sandbox_part sandbox_part = {survey_sandbox, run_sandboxed, tidy_sandbox, name_route,
                                          point_to_why};
