/* Running the program under a supervisor. */
#include "runtime/macos/macos.h"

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

/* With the scratch directory in its place, /tmp is closed. That is safe, so the launch goes on, but
 * it is not what the policy asks for. */
static void disclaim_stand_in(struct choice *choice)
{
    const struct means *means = means_of(choice, GUARANTEE_TMPFS);
    if (!means || !(means->traits & TRAIT_ONLY_TMP))
        return;
    choice->means[__builtin_ctz(GUARANTEE_TMPFS)] = NULL;
    choice->lacking |= GUARANTEE_TMPFS;
}

void os_run(struct run *run)
{
    struct plan *plan = run->plan;
    run->kept = kept_descriptors(plan);
    run->caller_group = getpgrp();
    close_strays_on_exec(run->kept);
    struct strings words = plan->order->profile ? wrap_in_seatbelt(plan) : program_words(plan);
    disclaim_stand_in(&plan->choice);
    start_keeper(run);
    int program = spawn_program(run, &words);
    begin_job_control(plan->order, program);
    describe_caller(run->result);
    supervise(run, NULL, program);
    end_job_control();
    dismiss_keeper();
}

_Noreturn void os_end_launch(int64_t code, int signal)
{
    os_exit(code, signal);
}

/* Every launcher has the little that Seatbelt takes. */
const struct sandbox_part sandbox_part = {0};
const struct file_broker_part file_broker_part = {0};
const struct following_part following_part = {0};
const struct hosts_part hosts_part = {0};
const struct syslog_part syslog_part = {0};
const struct noexec_part noexec_part = {0};
const struct limits_part limits_part = {0};
