#include "compiler/cli/diff_report.h"

#include <string.h>

static int diff_two(const struct invocation *invocation)
{
    struct arena arena = {0};
    struct diff_side old = {0}, new = {0};
    if (invocation->operand_count < 2)
        usage_error(invocation->command, "usage: postern diff OLD NEW");
    if (invocation->operand_count > 2)
        usage_error(invocation->command, "unexpected argument '%s'", invocation->operands[2]);
    if (strcmp(invocation->operands[0], "-") == 0 && strcmp(invocation->operands[1], "-") == 0)
        usage_error(invocation->command, "only one of OLD and NEW can be standard input");
    int old_status = open_side(&arena, &present_files, invocation->operands[0], &old);
    int new_status = open_side(&arena, &present_files, invocation->operands[1], &new);
    int status = worse_status(old_status, new_status);
    if (status == STATUS_OK) {
        struct changes changes = diff_sides(&arena, &old, &new);
        struct change_counts counts = {0};
        print_changes(&changes, &counts);
        status = print_counts(&counts);
    }
    arena_free(&arena);
    return status;
}

static int run(const struct invocation *invocation)
{
    return invocation->value[FLAG_GIT] ? diff_with_revision(invocation) : diff_two(invocation);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "OLD NEW\n--git REV POLICY...",
    .summary = "Show what NEW allows that OLD did not, and the reverse.",
    .details = "Each is a policy or a launcher; - is standard input. They are compared by\n"
               "meaning, and what cannot be decided counts as widened. Exits 0 if nothing is\n"
               "widened, else 2. With --git, OLD is each policy as it was at that revision, with\n"
               "its includes and its lock, and a directory means the policies beneath it.",
    .flags = TAKES(GIT),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
