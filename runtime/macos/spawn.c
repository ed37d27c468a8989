/* From the launcher to the program. Until it executes, the child reports failure through a pipe:
 * one byte for the code, then the cause. */
#include "runtime/macos/macos.h"

static int report[2];

static void end_child(const struct error *error)
{
    char first = (char)error->code;
    os_write(report[1], &first, 1);
    os_write(report[1], error->reason, strlen(error->reason));
}

static _Noreturn void become_program(struct run *run, const struct strings *words)
{
    const struct order *order = run->plan->order;
    on_failure(end_child);
    must(order->new_session ? SYS0(setsid) : SYS(setpgid, 0, 0), "start a process group");
    report_to_keeper();
    adopt_identity(run->plan);
    enter_workdir(run);
    set_limits(order);
    restore_signals();
    exec_program(run, words);
}

int spawn_program(struct run *run, const struct strings *words)
{
    open_pipe(report);
    int child = (int)must(SYS0(fork), "start a process");
    if (child == 0)
        become_program(run, words);
    struct text failure = drain_pipe(report);
    if (failure.length > 0) {
        dismiss_keeper();
        waitpid(child, NULL, 0);
        fail_with(&(struct error){.code = (enum failure_code)failure.bytes[0],
                                  .reason = failure.bytes + 1});
    }
    return child;
}
