/* Entering namespaces. The delegate that does so supervises the program, so it sees what the
 * program sees; in a PID namespace it is process 1, whose end is the end of all the others. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/mount.h"

static struct {
    uint32_t at_stake;      /* the facilities that a failure of the current step would cost */
    struct strings covered; /* files that no line hides */
    int64_t flags, uid, gid;
} entering;

static void write_setting(const char *path, const char *text)
{
    os_handle file = must_on(os_open(OS_HERE, path, OPEN_WRITE), "write", path);
    must_on(os_write(file, text, strlen(text)), "write", path);
    os_close(file);
}

/* These files belong to root while a process is not dumpable. */
static void map_own_ids(void)
{
    const char *uid = decimal((uint64_t)entering.uid), *gid = decimal((uint64_t)entering.gid);
    must(SYS(prctl, PR_SET_DUMPABLE, 1), "map the user");
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", formatted("%s %s 1", uid, uid));
    write_setting("/proc/self/gid_map", formatted("%s %s 1", gid, gid));
    must(protect_launcher(), "protect the launcher");
}

/* The directory that the delegate came with may now lie beneath a mount. One that the caller cannot
 * reach by name is kept, if no mount can lie above it. */
static void reenter_directory(const struct plan *plan, bool has_new_root)
{
    const char *directory;
    if (!(plan->host.facilities & HAS_LANDLOCK) && plan->order->confined)
        entering.at_stake = 0; /* there is no other route */
    fail_on(caller_path(&plan->anchors, ".", &directory));
    struct path_answer answer = path_map_ask(&plan->grants.map, directory);
    bool is_covered = is_decided_by(answer, PATH_HIDDEN) || is_decided_by(answer, PATH_TMPFS);
    int64_t result = SYS(chdir, directory);
    if (is_covered) /* no other means would do better */
        entering.at_stake = 0;
    if (result != -EACCES || is_covered || answer.write_grant || has_new_root)
        must_on(result, "enter", directory);
}

/* Scripts name files after their process id, so runs that share a directory must not all be
 * process 2. Distinct launchers get distinct numbers, far apart. The setting is the namespace's. */
static void scatter_process_ids(void)
{
    enum { STRIDE = 7919, LARGE_PRIME = 4194301, SMALL_PRIME = 32749 };
    os_handle last_id = os_open(OS_HERE, "/proc/sys/kernel/ns_last_pid", OPEN_WRITE);
    if (last_id < 0)
        return;
    uint64_t scattered = (uint64_t)shared.front * STRIDE;
    const char *large = decimal(scattered % LARGE_PRIME), *small = decimal(scattered % SMALL_PRIME);
    if (os_write(last_id, large, strlen(large)) < 0) /* it is above pid_max */
        os_write(last_id, small, strlen(small));
    os_close(last_id);
}

/* The relay needs its sockets before the mounts, and a thread that copies output would stay in the
 * host's network. With no PID namespace the helper could outlive an attempt that fails. */
static bool makes_network_aside(const struct plan *plan)
{
    return uses(plan, HAS_OWN_NETWORK) && uses(plan, HAS_OWN_ROOT) && uses(plan, HAS_OWN_PIDS) &&
           !plan->order->parts.hosts && !inherits_output_file();
}

static void enter_namespaces(struct run *run)
{
    const struct plan *plan = run->plan;
    if (makes_network_aside(plan))
        begin_network(plan->order->net_mode);
    if (entering.flags & CLONE_NEWUSER)
        map_own_ids();
    /* No mount below may reach the host, and one that came from there later would be writable. */
    int64_t propagation = plan->order->confined ? MS_PRIVATE : MS_SLAVE;
    if (entering.flags & CLONE_NEWNS)
        must(SYS(mount, NULL, "/", NULL, MS_REC | propagation, NULL), "make the mounts private");
    if (uses(plan, HAS_OWN_NETWORK) && !makes_network_aside(plan)) {
        entering.at_stake = HAS_OWN_NETWORK;
        set_up_network(plan->order->net_mode);
        if (plan->order->parts.hosts) {
            entering.at_stake = 0; /* there is no other route, and no second relay */
            plan->order->parts.hosts->surround(run);
        }
    }
    if (!uses(plan, MOUNT_FACILITIES | HAS_OWN_PIDS))
        return;
    if (uses(plan, HAS_OWN_PIDS) && reaches_terminal())
        watch_terminal_from_outside();
    if (uses(plan, HAS_OWN_PIDS))
        scatter_process_ids();
    bool has_new_root = arrange_mounts(run, &entering.covered, &entering.at_stake);
    if (!plan->anchors.workdir)
        reenter_directory(plan, has_new_root);
    if (makes_network_aside(plan)) {
        entering.at_stake = HAS_OWN_NETWORK;
        join_network();
    }
}

bool needs_user_namespace(void)
{
    static enum { UNKNOWN, NEEDED, NOT_NEEDED } answer; /* inside one it would seem otherwise */
    if (answer == UNKNOWN)
        answer = own_capabilities().effective & CAPABILITY(CAP_SYS_ADMIN) ? NOT_NEEDED : NEEDED;
    return answer == NEEDED;
}

static int64_t clone_flags(const struct plan *plan)
{
    bool always = plan->order->namespaces == NAMESPACES_ALWAYS;
    bool has_network = uses(plan, HAS_OWN_NETWORK) || (always && plan->order->net_mode == NET_NONE);
    return (needs_user_namespace() ? CLONE_NEWUSER : 0) |
           (always || uses(plan, MOUNT_FACILITIES | HAS_OWN_PIDS) ? CLONE_NEWNS : 0) |
           (always || uses(plan, HAS_MOUNTS) ? CLONE_NEWIPC : 0) |
           (uses(plan, HAS_OWN_PIDS) ? CLONE_NEWPID : 0) | (always ? CLONE_NEWUTS : 0) |
           (has_network && !makes_network_aside(plan) ? CLONE_NEWNET : 0);
}

static void serve_in_namespaces(struct run *run, struct event_loop *loop)
{
    confining_hooks.started(run, loop);
    if (uses(run->plan, HAS_OWN_PIDS) && may_leave_procs(run->plan) &&
        shows_foreign_proc(run->plan))
        run->plan->choice.needed &= ~(uint32_t)GUARANTEE_PROCESSES;
}

static void leave_namespaces(void)
{
    confining_hooks.ended();
    name_lost_files();
    settle_substitutes();
}

/* A policy that goes without carve-outs still gets those that a mount can give. */
static void decide_on_covers(struct run *run)
{
    struct plan *plan = run->plan;
    plan->grants.covers_are_mounts =
        protects_by_mounts(plan) && !(plan->traits & TRAIT_NOTHING_TO_COVER);
    bool carves = plan->grants.covers_are_mounts && means_of(&plan->choice, GUARANTEE_CARVE_OUTS);
    watch_covers(run, (carves ? GUARANTEE_CARVE_OUTS : 0U) |
                          (uses(plan, MOUNT_FACILITIES) ? GUARANTEE_TMPFS : 0U));
}

struct namespace_failure run_in_namespaces(struct run *run)
{
    const struct plan *plan = run->plan;
    entering.covered = (struct strings){0};
    if (uses(plan, HAS_SOCKET_SURVEY) && !find_foreign_sockets(plan, &entering.covered))
        return (struct namespace_failure){
            HAS_SOCKET_SURVEY,
            "the grants hold a shared directory, or too many files to search for sockets"};
    struct start_hooks hooks = confining_hooks;
    hooks.started = serve_in_namespaces;
    hooks.ended = leave_namespaces;
    entering.at_stake = NAMESPACE_FACILITIES;
    entering.uid = SYS0(getuid);
    entering.gid = SYS0(getgid);
    entering.flags = clone_flags(plan);
    if (uses(plan, HAS_OWN_ROOT))
        strings_add_all(&entering.covered, readable_outputs());
    decide_on_covers(run);
    note_user_namespace(entering.flags & CLONE_NEWUSER);
    const struct error *error = delegate_run(run, entering.flags, enter_namespaces, &hooks);
    if (!error) {
        note_lost_covers(); /* a network file system does not announce what other hosts do */
        return (struct namespace_failure){0};
    }
    if (!entering.at_stake || error->code == FAIL_GUARANTEE)
        fail_with(error);
    /* The delegate shares this memory, and may have failed while it was open to inspection. */
    must(protect_launcher(), "protect the launcher");
    run->plan->grants.covers_are_mounts = false;
    watch_covers(run, 0);
    forget_namespaces();
    forget_substitutes();
    watch_unnamed_place(NULL);
    bool is_secret = plan->admission.has_secret_path && entering.at_stake == MOUNT_FACILITIES;
    return (struct namespace_failure){entering.at_stake,
                                      is_secret ? "a mount failed" : error->reason};
}
