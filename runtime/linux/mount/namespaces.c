/* Entering namespaces. The delegate that does so supervises the program, so it sees what the
 * program sees; with hide_processes it is process 1, whose end is the end of all the others. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/mount/mount.h"

static struct {
    uint32_t wanted;   /* facilities */
    uint32_t at_stake; /* those that a failure of the current step would cost */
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

static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int64_t socket = must(SYS(socket, AF_INET, SOCK_DGRAM, 0), "raise the loopback interface");
    must(SYS(ioctl, socket, SIOCSIFFLAGS, &request), "raise the loopback interface");
    os_close(socket);
}

/* Says whether a facility is wanted, which a failure then costs. */
static bool step_for(uint32_t facility)
{
    if (entering.wanted & facility)
        entering.at_stake = facility;
    return entering.wanted & facility;
}

/* The directory that the delegate came with may now lie beneath a mount. One that the caller cannot
 * reach by name is kept, if no mount can lie above it. */
static void reenter_directory(const struct plan *plan)
{
    const char *directory;
    fail_on(caller_path(&plan->anchors, ".", &directory));
    struct path_answer answer = path_map_ask(&plan->grants.map, directory);
    int64_t result = SYS(chdir, directory);
    if (result != -EACCES || answer.write_grant || is_decided_by(answer, PATH_HIDDEN) ||
        is_decided_by(answer, PATH_TMPFS))
        must_on(result, "enter", directory);
}

static void enter_namespaces(struct run *run)
{
    if (entering.flags & CLONE_NEWUSER)
        map_own_ids();
    if (entering.flags & CLONE_NEWNS) /* so that no mount below reaches the host */
        must(SYS(mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make the mounts private");
    if (step_for(HAS_OWN_NETWORK))
        raise_loopback();
    if (step_for(HAS_OWN_PIDS))
        mount_own_proc(run->plan); /* first: fs.hide may name something in it */
    if (step_for(HAS_MOUNTS))
        arrange_mounts(run);
    entering.at_stake = 0;
    if (!run->plan->anchors.workdir && entering.wanted & (HAS_MOUNTS | HAS_OWN_PIDS))
        reenter_directory(run->plan);
}

static int64_t clone_flags(const struct order *order, uint32_t wanted)
{
    bool always = order->namespaces == NAMESPACES_ALWAYS;
    return (own_capabilities().effective & CAPABILITY(CAP_SYS_ADMIN) ? 0 : CLONE_NEWUSER) |
           (always || wanted != HAS_OWN_NETWORK ? CLONE_NEWNS : 0) |
           (wanted & HAS_OWN_PIDS ? CLONE_NEWPID : 0) |
           (wanted & HAS_OWN_NETWORK ? CLONE_NEWNET : 0) |
           (always ? CLONE_NEWIPC | CLONE_NEWUTS : 0) |
           (always && order->net_mode == NET_NONE ? CLONE_NEWNET : 0);
}

struct namespace_failure run_in_namespaces(struct run *run)
{
    const struct plan *plan = run->plan;
    entering.wanted = plan->choice.facilities & NAMESPACE_FACILITIES;
    entering.at_stake = NAMESPACE_FACILITIES;
    entering.uid = SYS0(getuid);
    entering.gid = SYS0(getgid);
    entering.flags = clone_flags(plan->order, entering.wanted);
    const struct error *error =
        delegate_run(run, entering.flags, enter_namespaces, &confining_hooks);
    if (!error)
        return (struct namespace_failure){0};
    if (!entering.at_stake)
        fail_with(error);
    /* The delegate shares this memory, and may have failed while it was open to inspection. */
    must(protect_launcher(), "protect the launcher");
    forget_own_tmpfs();
    bool is_secret = plan->admission.has_secret_path && entering.at_stake == HAS_MOUNTS;
    return (struct namespace_failure){entering.at_stake,
                                      is_secret ? "a mount failed" : error->reason};
}
