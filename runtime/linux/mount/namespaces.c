/* Entering namespaces. The fork that does so supervises the program, so it sees what the program
 * sees; with hide_processes it is process 1, whose end is the end of all the others. */
#include "runtime/linux/sandbox.h"

static struct {
    uint32_t guarantees; /* that the namespaces are for */
    uint32_t at_stake;   /* those that the current step is for; 0 for all */
    int64_t flags, uid, gid;
    bool is_secret; /* a cause might show a redacted argument */
} entering;

static bool hides_anything(const struct grants *grants)
{
    struct path_set granted = {0};
    const struct strings *hidden = &grants->hidden.members;
    for (const struct grant *grant = grants->all; grant && hidden->count; grant = grant->next) {
        if (deepest_over(&grants->hidden, grant->path))
            return true;
        path_set_add(&granted, grant->path);
    }
    for (size_t i = 0; i < hidden->count; i++)
        if (deepest_over(&granted, hidden->items[i]))
            return true;
    return false;
}

uint32_t namespace_guarantees(const struct launch *launch)
{
    const struct grants *grants = launch->grants;
    uint32_t wanted = launch->order->hide_processes ? GUARANTEE_PROCESSES : 0;
    if (launch->order->net_mode == NET_LOOPBACK)
        wanted |= GUARANTEE_NETWORK;
    if (grants && grants->tmpfs.members.count > 0)
        wanted |= GUARANTEE_TMPFS;
    if (grants && (grants->has_carve_outs || hides_anything(grants)))
        wanted |= GUARANTEE_CARVE_OUTS;
    return wanted;
}

static void write_setting(const char *path, const char *text)
{
    os_handle file = must_on(os_open(OS_HERE, path, OPEN_WRITE), "write", path);
    must_on(os_write(file, text, strlen(text)), "write", path);
    os_close(file);
}

/* These files belong to root while a process is not dumpable. */
static void map_own_ids(void)
{
    long long uid = entering.uid, gid = entering.gid;
    must(SYS(prctl, PR_SET_DUMPABLE, 1), "map the user");
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", formatted("%lld %lld 1", uid, uid));
    write_setting("/proc/self/gid_map", formatted("%lld %lld 1", gid, gid));
    must(SYS(prctl, PR_SET_DUMPABLE, 0), "protect the launcher");
}

static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int64_t socket = must(SYS(socket, AF_INET, SOCK_DGRAM, 0), "raise the loopback interface");
    must(SYS(ioctl, socket, SIOCSIFFLAGS, &request), "raise the loopback interface");
    os_close(socket);
}

static void report_setback(enum failure_code code, const char *reason)
{
    (void)code;
    give_up_fork(entering.at_stake,
                 entering.is_secret && entering.at_stake ? "a mount failed" : reason);
}

/* Says whether the namespaces are for any of these guarantees, which a failure then costs. */
static bool step_for(uint32_t guarantees)
{
    entering.at_stake = guarantees & entering.guarantees;
    return entering.at_stake;
}

/* The directory that the fork came with may now lie beneath a mount. One that the caller cannot
 * reach by name is kept, if no mount can lie above it. */
static void reenter_directory(const struct launch *launch)
{
    const struct grants *grants = launch->grants;
    const char *directory = caller_path(launch, ".");
    int64_t result = SYS(chdir, directory);
    if (result != -EACCES || (grants && (deepest_over(&grants->writable, directory) ||
                                         deepest_over(&grants->hidden, directory) ||
                                         deepest_over(&grants->tmpfs, directory))))
        must_on(result, "enter", directory);
}

static void enter_namespaces(struct launch *launch)
{
    failure_handler *handler = on_failure(report_setback);
    if (entering.flags & CLONE_NEWUSER)
        map_own_ids();
    if (entering.flags & CLONE_NEWNS) /* so that no mount below reaches the host */
        must(SYS(mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make the mounts private");
    if (step_for(GUARANTEE_NETWORK))
        raise_loopback();
    if (step_for(GUARANTEE_PROCESSES))
        mount_own_proc(launch); /* first: fs.hide may name something in it */
    if (step_for(GUARANTEE_TMPFS | GUARANTEE_CARVE_OUTS))
        arrange_mounts(launch, entering.guarantees);
    on_failure(handler);
    if (!launch->workdir && (entering.guarantees & ~(uint32_t)GUARANTEE_NETWORK))
        reenter_directory(launch);
}

const struct setback *run_in_namespaces(struct launch *launch, uint32_t guarantees)
{
    const struct order *order = launch->order;
    bool always = order->namespaces == NAMESPACES_ALWAYS;
    entering.guarantees = guarantees;
    entering.is_secret = launch->has_secret_path;
    entering.uid = SYS0(getuid);
    entering.gid = SYS0(getgid);
    entering.flags =
        (own_capabilities().effective & CAPABILITY(CAP_SYS_ADMIN) ? 0 : CLONE_NEWUSER) |
        (always || guarantees != GUARANTEE_NETWORK ? CLONE_NEWNS : 0) |
        (guarantees & GUARANTEE_PROCESSES ? CLONE_NEWPID : 0) |
        (guarantees & GUARANTEE_NETWORK ? CLONE_NEWNET : 0) |
        (always ? CLONE_NEWIPC | CLONE_NEWUTS : 0) |
        (always && order->net_mode == NET_NONE ? CLONE_NEWNET : 0);
    return run_in_fork(launch, entering.flags, enter_namespaces);
}
