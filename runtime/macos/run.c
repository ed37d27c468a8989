/* Running the program under a supervisor, and keeping account of what macOS cannot give. */
#include "runtime/macos/macos.h"
#include "runtime/plan/grants.h"

static void close_stray_on_exec(void *kept, const char *name)
{
    int64_t descriptor = read_decimal(&name);
    if (descriptor > 2 && !numbers_hold(kept, (uint32_t)descriptor) &&
        SYS(fcntl, (int)descriptor, F_GETFD) == 0)
        must(SYS(fcntl, (int)descriptor, F_SETFD, FD_CLOEXEC), "close stray descriptors");
}

/* The launcher keeps them: one may hold a lock. */
static void close_strays_on_exec(struct numbers kept)
{
    os_handle directory =
        must(os_open(OS_HERE, "/dev/fd", OPEN_READ | OPEN_DIRECTORY), "list the descriptors");
    must(os_list(directory, close_stray_on_exec, &kept), "list the descriptors");
    os_close(directory);
}

/* Seatbelt matches paths when they are used, so a grant is only checked here. */
int64_t os_grant(struct launch *launch, const char *path, enum access access)
{
    (void)launch, (void)access;
    struct os_status status;
    const char *real;
    int64_t result = os_real_path(path, &real, NULL);
    if (result >= 0)
        result = strcmp(real, path) == 0 ? os_status(OS_HERE, path, false, &status) : -ELOOP;
    return result;
}

void os_plan_sandbox(struct launch *launch)
{
    const struct order *order = launch->order;
    if (order->net_mode == NET_LOOPBACK)
        lack_guarantees(launch, GUARANTEE_NETWORK, "macOS has no private loopback",
                        "use net.mode = ports");
    lack_guarantees(launch, GUARANTEE_PROCESSES, "macOS cannot hide processes",
                    "unset sandbox.hide_processes");
    if (order->confined && launch->grants->tmpfs.members.count > 0 && !let_scratch_stand_in(launch))
        lack_guarantees(launch, GUARANTEE_TMPFS,
                        "only /tmp has a stand-in, and only if no grant covers it",
                        "use {scratch} in its place");
    if ((launch->user.differs ? launch->user.uid : getuid()) == 0)
        lack_guarantees(launch, GUARANTEE_SYSCALLS, "macOS cannot take root's privileges away",
                        "set exec.user");
}

void os_run(struct launch *launch)
{
    if (list_group(getpgrp()).count == 0)
        lack_guarantees(launch, GUARANTEE_TREE, "the launcher may not list processes",
                        "run it outside other sandboxes");
    if (launch->scratch && !launch->remove_scratch) /* it stands in for /tmp */
        create_scratch(launch);
    close_strays_on_exec(kept_descriptors(launch));
    struct launch command = *launch;
    if (launch->order->profile)
        wrap_in_seatbelt(launch, &command);
    start_keeper();
    int program = spawn_program(&command);
    begin_job_control(launch, program);
    while_running(launch);
    supervise(launch, program);
    end_job_control();
    dismiss_keeper();
}

const char *os_means(const struct launch *launch, uint32_t guarantee)
{
    (void)launch;
    return guarantee == GUARANTEE_TREE    ? "a process group"
           : guarantee == GUARANTEE_TMPFS ? "the scratch directory stands in for /tmp"
                                          : "Seatbelt";
}
