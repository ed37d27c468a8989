/* What both forms of `diff` share: opening a side, and printing changes. */
#ifndef POSTERN_CLI_DIFF_REPORT_H
#define POSTERN_CLI_DIFF_REPORT_H

#include "compiler/base/file_view.h"
#include "compiler/cli/command.h"
#include "compiler/tools/diff/diff.h"

/* How many changes of each kind were printed. */
struct change_counts {
    size_t of[CHANGE_KIND_COUNT];
};

/* Opens a policy with its lock, or a launcher, or says why not. Returns an exit status. */
int open_side(struct arena *arena, const struct file_view *view, const char *path,
              struct diff_side *side);

void print_changes(const struct changes *changes, struct change_counts *counts);

/* Prints the last line, and returns the exit status. */
int print_counts(const struct change_counts *counts);

/* Does `diff --git`, and returns the exit status. */
int diff_with_revision(const struct invocation *invocation);

#endif
