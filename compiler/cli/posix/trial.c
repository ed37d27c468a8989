/* A check ends the process that makes it, so it is made in a child. */
#include "compiler/cli/host_report.h"
#include "runtime/order/call.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char trial_program[] = "/bin/sh";

bool try_order(const struct order *order, struct buffer *out)
{
    enum { PIECE = 4096 };
    int ends[2], status = -1;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        buffer_printf(out, "cannot start a process: %s", strerror(errno));
        return false;
    }
    if (child == 0) {
        char *nothing[] = {NULL};
        struct call call = {.arguments = nothing, .environment = nothing, .check = true};
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        launch_program(order, &call);
    }
    close(ends[1]);
    for (ssize_t length; (length = read(ends[0], buffer_reserve(out, PIECE), PIECE)) > 0;)
        out->length += (size_t)length;
    close(ends[0]);
    waitpid(child, &status, 0);
    return status == 0;
}
