/* From the launcher to the program. The child shares the launcher's memory and descriptors until
 * it executes, and the launcher sleeps that long. */
#include "runtime/linux/linux.h"

static struct {
    struct launch *launch;
    int64_t parent;
    enum failure_code code;
    const char *reason; /* why the child did not execute, or null */
} spawning;

static void end_child(enum failure_code code, const char *reason)
{
    spawning.code = code;
    spawning.reason = reason;
}

static void die_with_parent(void)
{
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL), "tie the program to the launcher");
    must(SYS0(getppid) == spawning.parent ? 0 : -EPIPE, "tie the program to the launcher");
}

int64_t install_filter(const struct instruction *instructions, uint32_t count, unsigned flags)
{
    struct sock_fprog program = {(uint16_t)count, instructions};
    int64_t result = SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return result < 0 ? result : SYS(seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

void lack_seccomp(struct launch *launch, uint32_t guarantees, int64_t error)
{
    lack_guarantees(launch, guarantees, formatted("seccomp: %s", os_error_text(error)),
                    "use a host that allows seccomp filters");
}

static void deny_network(struct launch *launch)
{
    const struct filter *filter = &launch->order->filter;
    int64_t result = filter->count ? install_filter(filter->instructions, filter->count, 0) : 0;
    if (result < 0)
        lack_seccomp(launch, GUARANTEE_NETWORK, result);
}

static void become_program(void)
{
    struct launch *launch = spawning.launch;
    if (launch->order->new_session)
        must(SYS0(setsid), "start a session");
    run_stage(launch->adopt_identity, launch);
    if (launch->user
            .differs) /* changing ids has undone it, for memory that is the launcher's too */
        protect_launcher();
    die_with_parent(); /* after changing ids, which would undo it */
    enter_workdir(launch);
    (sandbox_steps ? sandbox_steps->confine : deny_network)(launch);
    run_stage(launch->set_limits, launch); /* after confining, which opens a descriptor */
    restore_signals();
    exec_program(launch);
}

int spawn_program(struct launch *launch)
{
    spawning.launch = launch;
    spawning.parent = SYS0(getpid);
    failure_handler *handler = on_failure(end_child);
    note_missed_signals();
    int64_t child = clone_on_this_stack(CALL_clone, CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD,
                                        become_program);
    on_failure(handler);
    must(child, "start a process");
    if (spawning.reason) {
        SYS(wait4, child, NULL, 0, NULL);
        fail_with(spawning.code, spawning.reason);
    }
    return (int)child;
}
