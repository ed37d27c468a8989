/* The policies that a command's operands stand for: a directory is every *.policy beneath it. */
#ifndef POSTERN_CLI_POLICY_FILES_H
#define POSTERN_CLI_POLICY_FILES_H

#include "compiler/base/file_view.h"
#include "compiler/base/set.h"

struct policy_file {
    const char *path;
    bool was_found; /* in a directory, and not named */
};

/* Start one with its `arena` and `view`. */
struct policy_files {
    ARRAY_OF(struct policy_file);
    struct arena *arena;
    const struct file_view *view;
    int status;          /* an exit status: whether all could be listed */
    struct set included; /* the real paths of what those that name a program include */
    bool knows_included;
};

/* Adds the policies beneath a directory, by name, and says what cannot be listed. Returns how many
 * there are. */
size_t add_directory(struct policy_files *files, const char *directory);

/* Says that a directory holds no policy, lest a wrong one pass for a clean one. Returns the exit
 * status. */
int refuse_empty_directory(const char *directory);

/* Returns the files of these operands, which end with a null. */
struct policy_files find_policy_files(struct arena *arena, char *const *operands);

/* Whether this is a shared part of the others: it was found in a directory, it names no program,
 * and one that does includes it. */
bool is_fragment(struct policy_files *files, struct policy_file file);

void drop_fragments(struct policy_files *files);

/* The same as find_policy_files, less the fragments. */
struct policy_files find_policies(struct arena *arena, char *const *operands);

#endif
