#include "tests/library/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MISBEHAVED = 100, FAR_DESCRIPTOR = 200 };

struct postern_policy *policy;
char **command;
int output, errors;

void give_up(const char *file, int line, const char *condition)
{
    dprintf(errors, "%s:%d: not true: %s\n", file, line, condition);
    _exit(MISBEHAVED);
}

void require_output(const char *line, const char *expected)
{
    struct postern_result result;
    require(postern_run(policy, (char *[]){"sh", "-c", (char *)line, NULL}, NULL, &result) == 0);
    dprintf(errors, "%s", result.err);
    require(result.outcome == POSTERN_EXITED && result.exit_code == 0);
    require(strcmp(result.out, expected) == 0);
    require(strstr(result.receipt, "\"exit_code\":0,"));
    postern_result_free(&result);
}

static bool perform(const struct action *actions, const char *name)
{
    while (actions->name && strcmp(actions->name, name) != 0)
        actions++;
    if (actions->name)
        actions->perform();
    return actions->name;
}

static int run_once(void)
{
    struct postern_result result;
    int error = postern_run(
        policy, command, &(struct postern_options){.input = "input\n", .input_length = 6}, &result);
    if (error) {
        dprintf(errors, "postern_run: %s\n", strerror(error));
        return MISBEHAVED;
    }
    dprintf(output, "%s", result.out);
    dprintf(errors, "%s%s\n", result.err, result.receipt ? result.receipt : "");
    int code = result.exit_code;
    postern_result_free(&result);
    return code;
}

int main(int argc, char **argv)
{
    output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, FAR_DESCRIPTOR);
    errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, FAR_DESCRIPTOR);
    policy = postern_policy_new();
    int end = 1;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    command = argv + end + (end < argc);
    bool has_job = false;
    for (int i = 1; i < end && !has_job; i++) {
        char *value = argv[i], *key = strsep(&value, "=");
        if (value)
            require(postern_policy_set(policy, key, value) == 0);
        else if (!perform(quirks, key))
            require(has_job = perform(jobs, key));
    }
    int code = has_job ? 0 : run_once();
    postern_policy_free(policy);
    return code;
}
