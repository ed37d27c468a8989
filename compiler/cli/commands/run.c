#include "compiler/cli/prepare.h"

static int run(const struct invocation *invocation)
{
    return launch_invocation(invocation, false);
}

const struct command run_command = {
    .name = "run",
    .usage = "--policy POLICY [--receipt FILE] [-- ARG...]\n"
             "[--policy CORDON.json] -- PROGRAM [ARG...]",
    .summary = "Do what the policy's launcher would, with no C compiler.",
    .details = "With a Cordon JSON policy, or with none, the first word after -- is the program\n"
               "and its arguments are free. With none, the program is confined, with no grants\n"
               "and no network.",
    .flags =
        TAKES(POLICY) | TAKES(RECEIPT) | TAKES(ROOT) | TAKES(PROTECT) | TAKES(SHELL) | POLICY_FLAGS,
    .max_operands = ANY_NUMBER,
    .launches = true,
    .run = run,
};
