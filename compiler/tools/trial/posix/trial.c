/* A rehearsal ends the process that makes it, so it is made in a child. */
#include "compiler/tools/trial/trial.h"

#include "runtime/launch.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char trial_program[] = "/bin/sh";

static struct {
    int pipe[2];
    uint32_t guarantee;
} trial;

static void send_result(const struct plan *plan, const struct error *error)
{
    struct trial_result result = judge_trial(plan, error, trial.guarantee);
    os_write(trial.pipe[1], &result, sizeof result);
}

struct trial_result try_order(const struct order *order, const struct call *call,
                              uint32_t guarantee)
{
    struct trial_result result = {.detail = "the trial gave no answer"};
    trial.guarantee = guarantee;
    pid_t child = pipe(trial.pipe) == 0 ? fork() : -1;
    if (child < 0) {
        snprintf(result.detail, sizeof result.detail, "cannot start a process: %s",
                 strerror(errno));
        return result;
    }
    if (child == 0) {
        char *nothing[] = {NULL};
        const struct call empty = {.arguments = nothing, .environment = nothing};
        launch_program(order, call ? call : &empty, send_result);
    }
    close(trial.pipe[1]);
    if (read(trial.pipe[0], &result, sizeof result) != sizeof result)
        result.passed = false;
    close(trial.pipe[0]);
    waitpid(child, NULL, 0);
    return result;
}
