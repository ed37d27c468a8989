#include "compiler/cli/diff_report.h"

int diff_with_revision(const struct invocation *invocation)
{
    usage_error(invocation->command, "--git is not available on Windows; compare two checkouts");
}
