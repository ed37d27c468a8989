/* Choosing between the two routes: namespaces where they are usable and do no harm, else Landlock
 * and the broker. */
#include "runtime/linux/mount/attach.h"
#include "runtime/linux/sandbox.h"

/* A refusal may name a missing facility for which namespaces were to stand in. */
static void add_cause(struct host_survey *host, uint32_t facility, const char *cause)
{
    struct absence *absence = &host->absences[__builtin_ctz(facility)];
    if (absence->cause)
        absence->cause = formatted("%s, and %s", absence->cause, cause);
}

void do_without_namespaces(struct plan *plan, struct namespace_failure failure)
{
    const char *cause = formatted("namespaces are unusable (%s)", failure.cause);
    add_cause(&plan->host, HAS_LANDLOCK, cause);
    add_cause(&plan->host, HAS_BROKER, cause);
    fail_on(do_without(plan, failure.facilities, cause, "use a host that allows user namespaces"));
    if (plan->order->namespaces == NAMESPACES_ALWAYS && failure.facilities == NAMESPACE_FACILITIES)
        fail(FAIL_GUARANTEE, "sandbox.namespaces is always, but they are unusable (%s); use auto",
             failure.cause);
}

static bool has_listener;

/* The broker hands over descriptors, which takes Linux 5.9. */
static void try_listener(void)
{
    static const struct instruction allow = {BPF_RET, 0, 0, SECCOMP_RET_ALLOW};
    struct seccomp_notif_addfd nothing = {0};
    int64_t listener = install_filter(&allow, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    nothing.srcfd = (uint32_t)listener;
    has_listener =
        is_shortage(listener) ||
        (listener > 0 && SYS(ioctl, listener, SECCOMP_IOCTL_NOTIF_ADDFD, &nothing) == -ENOENT);
}

/* The mounts depend on the answer, so it cannot wait for the program's own filter. */
static bool can_have_listener(const struct plan *plan, bool is_filtered)
{
    if (!is_filtered && (plan->host.facilities & HAS_LANDLOCK || has_new_mount_calls()))
        return true;
    reap_child(must(start_helper(CLONE_VFORK, try_listener), "start a process"));
    return has_listener;
}

/* Ubuntu 24.04 lets a user namespace be made, and then logs each attempt to use it. */
static bool restricts_user_namespaces(void)
{
    char setting[4];
    read_small_file("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", setting,
                    sizeof setting);
    return *setting == '1';
}

/* A user namespace maps one user and one group, and so takes away all power over the others. */
static bool is_better_without_namespaces(const struct plan *plan, bool has_automounter)
{
    const struct order *order = plan->order;
    if (order->namespaces == NAMESPACES_ALWAYS)
        return false;
    if (order->tmpfs.count || order->hide_processes == HIDING_ALWAYS) /* the broker's are poorer */
        return needs_user_namespace() && restricts_user_namespaces();
    if (has_automounter)
        return true;
    if (!needs_user_namespace())
        return false;
    return restricts_user_namespaces() ||
           (order->net_mode != NET_LOOPBACK && (SYS0(getuid) == 0 || grants_are_shared(plan)));
}

static bool can_do_without_namespaces(const struct plan *plan)
{
    struct host_survey host = plan->host;
    struct choice choice = plan->choice;
    host.facilities &= ~(uint32_t)NAMESPACE_FACILITIES;
    choose_means(&host, plan->traits, UINT32_MAX, &choice);
    return host.facilities & HAS_BROKER && choice.lacking == plan->choice.lacking;
}

/* Takes away the kinds of root under which the program's streams or grants would not be right. */
static void rule_out_mounts(const struct run *run)
{
    struct plan *plan = run->plan;
    if (survey_streams(run) || write_grants_can_link(plan) || write_grants_hold_devices(plan))
        fail_on(
            do_without(plan, HAS_READ_ONLY_TREE, "read-only mounts fall short", "use the broker"));
    if (stream_unfit_for_new_root())
        do_without_namespaces(
            plan, (struct namespace_failure){HAS_OWN_ROOT, stream_unfit_for_new_root()});
}

/* Whether the launch would prepare otherwise without one, and could still go on. */
static bool depends_on_listener(const struct plan *plan)
{
    const struct order *order = plan->order;
    return (order->parts.file_broker && order->without) ||
           (order->confined && uses(plan, NAMESPACE_FACILITIES)) ||
           (order->parts.hosts && plan->host.facilities & HAS_OWN_NETWORK);
}

/* Threads then name each other in a /proc that can be written, which shows the network's files. */
static void go_without_listener(struct plan *plan)
{
    if (!(plan->traits & TRAIT_UNPRIVILEGED) && uses(plan, HAS_OWN_PIDS) &&
        (plan->order->new_session || !reaches_terminal()))
        plan->traits |= TRAIT_ROOT_WRITES_PROC;
    fail_on(do_without_broker(plan));
}

void choose_route(struct run *run)
{
    struct plan *plan = run->plan;
    if (plan->order->confined)
        survey_terminals(run);
    bool has_automounter = mount_waiting_grants(plan);
    bool is_filtered = SYS(prctl, PR_GET_SECCOMP) != 0;
    int64_t result = is_filtered ? SYS(unshare, 0) : 0; /* Docker forbids even this */
    if (result == -EPERM && (uses(plan, NAMESPACE_FACILITIES) || plan->order->parts.hosts))
        do_without_namespaces(
            plan, (struct namespace_failure){NAMESPACE_FACILITIES, os_error_text(result)});
    if (depends_on_listener(plan) && plan->host.facilities & HAS_BROKER &&
        !can_have_listener(plan, is_filtered))
        go_without_listener(plan);
    if (!uses(plan, NAMESPACE_FACILITIES))
        return;
    if (is_better_without_namespaces(plan, has_automounter) && can_do_without_namespaces(plan))
        fail_on(do_without(plan, NAMESPACE_FACILITIES, "namespaces were passed over",
                           "set sandbox.namespaces = always"));
    else if (plan->order->confined)
        rule_out_mounts(run);
}
