/* The one place that chooses, from the order and the host, how each guarantee is enforced. */
#include "runtime/linux/sandbox.h"
#include "runtime/linux/sys/verdict.h"

static struct {
    const struct landlock *landlock;
    enum net_mode net_mode;
    int listener; /* 0 if there is no broker */
    bool listener_is_killable;
    bool scratch_stands_in; /* for tmpfs = /tmp */
} chosen;

static bool is_lacking(const struct launch *launch, enum guarantee guarantee)
{
    return launch->result.lacking & guarantee;
}

static uint32_t answer_for(const struct launch *launch, enum verdict verdict, bool brokered)
{
    const uint32_t allow = SECCOMP_RET_ALLOW, deny = SECCOMP_RET_ERRNO;
    const uint32_t broker = brokered ? SECCOMP_RET_USER_NOTIF : deny | EPERM;
    int version = chosen.landlock->version;
    bool truncation = version >= LANDLOCK_TRUNCATE, scoped = chosen.landlock->scopes_signals;
    bool reads_anywhere = is_lacking(launch, GUARANTEE_FILES);
    /* The kernel keeps job control inside a session, so a new one needs no guard. */
    bool joins_any_group = launch->order->new_session || is_lacking(launch, GUARANTEE_SIGNALS);
    switch (verdict) {
    case VERDICT_GET_ATTRIBUTE:
        return reads_anywhere ? allow : brokered ? broker : deny | ENODATA;
    case VERDICT_LIST_ATTRIBUTES: /* with no error number, the call returns 0 */
        return reads_anywhere ? allow : brokered ? broker : deny;
    case VERDICT_JOIN_GROUP:
        return joins_any_group ? allow : broker;
    case VERDICT_SET_FOREGROUND:
        return joins_any_group ? allow : brokered ? broker : deny | ENOTTY;
    case VERDICT_GET_FOREGROUND:
        return joins_any_group || brokered ? allow : deny | ENOTTY;
    case VERDICT_TRUNCATE:
        return truncation ? allow : broker;
    case VERDICT_TRUNCATING_READ:
        return truncation ? allow : deny | EACCES;
    case VERDICT_SIGNAL:
        return scoped ? allow : broker;
    case VERDICT_OWNER_SIGNAL:
        return scoped ? allow : deny | EPERM;
    case VERDICT_PIDFD_SIGNAL:
        return scoped ? allow : deny | ENOSYS;
    case VERDICT_UNIX_SOCKET:
        return version >= LANDLOCK_SOCKETS || is_lacking(launch, GUARANTEE_SOCKETS) ? allow
                                                                                    : deny | EACCES;
    case VERDICT_LISTEN:
        return is_lacking(launch, GUARANTEE_NETWORK) ? allow : broker;
    default:
        return broker;
    }
}

static int64_t install_answers(const struct launch *launch, unsigned flags)
{
    const struct filter *filter = &launch->order->filter;
    struct instruction *program = allocate(filter->count * sizeof *program);
    for (uint32_t i = 0; i < filter->count; i++) {
        program[i] = filter->instructions[i];
        if (program[i].code == BPF_RET && program[i].operand & VERDICT_MARK)
            program[i].operand =
                answer_for(launch, (enum verdict)(program[i].operand & ~VERDICT_MARK), flags != 0);
    }
    return install_filter(program, filter->count, flags);
}

/* A process can have one listener; under another, the broker's calls are denied outright. */
static bool install_with_broker(const struct launch *launch)
{
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    int64_t listener = install_answers(launch, flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
    chosen.listener_is_killable = listener > 0;
    if (listener == -EINVAL) /* before Linux 5.19 */
        listener = install_answers(launch, flags);
    chosen.listener = listener > 0 ? (int)listener : 0;
    return listener > 0;
}

static bool needs_broker(const struct order *order)
{
    return order->confined || order->net_mode == NET_PORTS;
}

static void install_seccomp(struct launch *launch)
{
    if (!launch->order->filter.count ||
        (needs_broker(launch->order) && install_with_broker(launch)))
        return;
    if (launch->order->bind_ports.count > 0)
        lack_guarantees(launch, GUARANTEE_NETWORK, "net.bind needs a seccomp listener of its own",
                        "run the launcher outside other sandboxes");
    int64_t result = install_answers(launch, 0);
    if (result < 0)
        lack_seccomp(launch,
                     GUARANTEE_NETWORK | GUARANTEE_METADATA | GUARANTEE_SOCKETS |
                         GUARANTEE_SIGNALS | GUARANTEE_SYSCALLS | GUARANTEE_CARVE_OUTS |
                         (chosen.landlock->version < LANDLOCK_DEVICES ? GUARANTEE_FILES : 0),
                     result);
}

/* With no new privileges, executing as root regains nothing that is dropped here. */
static void drop_capabilities(const struct launch *launch)
{
    uint64_t kept = program_capabilities(launch);
    if (kept)
        kept &= own_capabilities().permitted;
    must(set_capabilities((struct capabilities){kept, kept, 0}), "drop capabilities");
    must(SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
}

static void confine_child(struct launch *launch)
{
    if (launch->order->confined)
        drop_capabilities(launch);
    record_first_group();
    enforce_landlock();
    install_seccomp(launch); /* last: it would forbid the steps above */
}

static void serve_child(struct launch *launch)
{
    if (chosen.listener)
        start_broker(launch, chosen.listener, chosen.listener_is_killable);
}

static void stop_serving(struct launch *launch)
{
    (void)launch;
    stop_broker();
}

/* Without a namespace the scratch directory is made on the host, and it can stand in for /tmp. */
static uint32_t do_without_tmpfs(struct launch *launch)
{
    chosen.scratch_stands_in = let_scratch_stand_in(launch);
    launch->scratch_in_tmpfs = false;
    return chosen.scratch_stands_in ? 0 : GUARANTEE_TMPFS;
}

static void lack_namespaces(struct launch *launch, uint32_t lost, const char *cause)
{
    bool forbidden = launch->order->namespaces == NAMESPACES_NEVER;
    if (lost & GUARANTEE_TMPFS)
        lost = (lost & ~(uint32_t)GUARANTEE_TMPFS) | do_without_tmpfs(launch);
    lack_guarantees(launch, lost,
                    forbidden ? cause : formatted("namespaces are unusable (%s)", cause),
                    forbidden ? "allow them" : "use a host that allows user namespaces");
}

static void grant_scratch(struct launch *launch)
{
    if (!launch->scratch || launch->scratch_in_tmpfs)
        return;
    if (!launch->remove_scratch)
        create_scratch(launch);
    if (launch->grants && !launch->call->check)
        grant_path(launch, launch->scratch, launch->scratch, ACCESS_WRITE, false);
}

/* A setback comes before the program starts, so trying again cannot run it twice. */
static void run_sandboxed(struct launch *launch)
{
    static const struct setback forbidden = {0, "sandbox.namespaces is never"};
    enum namespace_use use = launch->order->namespaces;
    uint32_t wanted = namespace_guarantees(launch);
    if (launch->grants)
        grant_streams(launch);
    for (grant_scratch(launch); wanted || use == NAMESPACES_ALWAYS; grant_scratch(launch)) {
        const struct setback *setback =
            use == NAMESPACES_NEVER ? &forbidden : run_in_namespaces(launch, wanted);
        if (!setback)
            return;
        uint32_t lost = setback->guarantees ? setback->guarantees : wanted;
        lack_namespaces(launch, lost, setback->cause);
        if (use == NAMESPACES_ALWAYS && !setback->guarantees)
            fail(FAIL_GUARANTEE,
                 "sandbox.namespaces is always, but they are unusable (%s); use auto",
                 setback->cause);
        wanted &= ~lost;
    }
    run_supervised(launch);
}

static const char *name_means(uint32_t guarantee)
{
    int version = chosen.landlock->version;
    switch (guarantee) {
    case GUARANTEE_NETWORK:
        return chosen.net_mode == NET_PORTS      ? "Landlock, seccomp and the broker"
               : chosen.net_mode == NET_LOOPBACK ? "a network namespace and seccomp"
                                                 : "seccomp";
    case GUARANTEE_FILES:
        return formatted(version < LANDLOCK_TRUNCATE ? "Landlock %d and the broker" : "Landlock %d",
                         version);
    case GUARANTEE_METADATA:
        return chosen.listener ? "seccomp and the broker" : "seccomp; denied inside the grants too";
    case GUARANTEE_SOCKETS:
        return version < LANDLOCK_SOCKETS ? "seccomp; connected pairs only"
                                          : "Landlock and seccomp";
    case GUARANTEE_SIGNALS:
        return "Landlock, seccomp and the broker";
    case GUARANTEE_SYSCALLS:
        return "seccomp and dropped capabilities";
    case GUARANTEE_PROCESSES:
        return "a PID namespace";
    default:
        return guarantee == GUARANTEE_TMPFS && chosen.scratch_stands_in
                   ? "the scratch directory stands in for /tmp"
                   : "a mount namespace";
    }
}

static void plan_ports(struct launch *launch)
{
    if (chosen.landlock->version < LANDLOCK_PORTS) {
        lack_guarantees(launch, GUARANTEE_NETWORK, "net.mode = ports needs Landlock 4",
                        "use Linux 6.7 or later");
        return;
    }
    grant_ports(launch->order);
    /* Landlock misses a listen that picks its own port, so the broker must see the socket. */
    if (launch->order->bind_ports.count > 0 && SYS(pidfd_getfd, -1, 0, 0) != -EBADF)
        lack_guarantees(launch, GUARANTEE_NETWORK, "net.bind needs pidfd_getfd, which is forbidden",
                        "allow that call (in Docker, add CAP_SYS_PTRACE)");
}

static void plan_files(struct launch *launch)
{
    /* Without Landlock a file can be moved into a grant, and other processes can be traced. */
    if (chosen.landlock->version == 0)
        lack_guarantees(
            launch,
            GUARANTEE_FILES | GUARANTEE_METADATA | GUARANTEE_SIGNALS | GUARANTEE_CARVE_OUTS |
                (program_capabilities(launch) ? GUARANTEE_SYSCALLS : 0),
            "the kernel has no Landlock", "use Linux 5.13 or later with Landlock enabled");
    for (const struct grant *grant = launch->grants->all; grant; grant = grant->next)
        if (grant->access == ACCESS_SOCKET && chosen.landlock->version < LANDLOCK_SOCKETS)
            lack_guarantees(launch, GUARANTEE_SOCKETS, "fs.socket needs Landlock 9",
                            "use Linux 7.1 or later");
    /* receipt.outputs are read from outside the namespace. */
    size_t tmpfs = launch->scratch ? deepest_over(&launch->grants->tmpfs, launch->scratch) : 0;
    launch->scratch_in_tmpfs = tmpfs && launch->order->outputs.count == 0 &&
                               is_ungranted(launch->grants, launch->scratch, tmpfs);
}

void os_plan_sandbox(struct launch *launch)
{
    static const struct sandbox_steps steps = {run_sandboxed, confine_child, serve_child,
                                               stop_serving, name_means};
    sandbox_steps = &steps;
    chosen.landlock = open_landlock(launch);
    chosen.net_mode = launch->order->net_mode;
    if (launch->order->confined)
        plan_files(launch);
    if (chosen.net_mode == NET_PORTS)
        plan_ports(launch);
    if (needs_broker(launch->order))
        prepare_to_serve();
}
