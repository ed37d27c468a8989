/* The Git repository that the command was started in, and others that it wrote to. */
#include "runtime/plan/repository.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"

#include <string.h>

/* At the top of an ordinary repository, `.` and `.git` say the same more plainly. */
void find_own_repository(struct draft *draft)
{
    const struct repository *found = find_repositories(preview_text(draft->arena, "[fs]\n", NULL));
    if (found && found->are_directories_believed && !found->foreign &&
        (found->has_pointer || strcmp(found->top, draft->layout.start) != 0))
        draft->repository = found;
}

const char *git_directory(const struct draft *draft)
{
    const struct strings *all = draft->repository ? &draft->repository->directories : NULL;
    return all ? all->items[all->count - 1] : NULL;
}

/* Returns the worktree that an index belongs to, or null. */
static const char *worktree_of(const struct draft *draft, const char *path)
{
    if (strcmp(path_name(path), "index") != 0)
        return NULL;
    const char *directory = file_directory(draft->arena, path);
    if (draft->repository && strcmp(directory, draft->repository->directories.items[0]) == 0)
        return draft->repository->top;
    return strcmp(path_name(directory), ".git") == 0 ? file_directory(draft->arena, directory)
                                                     : NULL;
}

void read_whole_worktrees(struct draft *draft)
{
    const struct strs *files = &draft->notes->files.members;
    for (size_t i = 0; i < files->count; i++) {
        const char *worktree = worktree_of(draft, files->items[i].ptr);
        if (!worktree || is_wide(&draft->layout, worktree))
            continue;
        const char *marker = file_join(draft->arena, worktree, ".git");
        for (size_t j = 0; j < draft->read.count; j++)
            if (path_within(draft->read.items[j].ptr, worktree) &&
                !path_within(draft->read.items[j].ptr, marker))
                draft->read.items[j] = str_from(worktree);
    }
}

static void protect_file(struct draft *draft, const char *grant, const char *path,
                         const char *spelled)
{
    path = resolve_path(draft->arena, path);
    if (!path || !path_within(path, grant))
        return;
    if (!spelled)
        spelled = spell_path(&draft->layout, path);
    if (was_used(draft->notes, path, USES_THAT_WRITE) || !host_has_carve_outs(draft->arena)) {
        draft_caution(draft, "the program can change %s, which git obeys later", spelled);
    } else {
        draft_comment(draft, "git obeys this later, outside the launcher");
        draft_setting(draft, "read_only", arena_printf(draft->arena, "-%s", spelled));
    }
}

/* In a linked worktree, a line with {git} also names a path that is missing, and only the file
 * broker can protect that. */
void protect_repository(struct draft *draft, const char *grant)
{
    static const char *const names[] = {"hooks", "config"};
    struct arena *arena = draft->arena;
    const char *own = git_directory(draft);
    bool is_own = own && path_within(own, grant);
    bool is_linked = is_own && draft->repository->directories.count > 1;
    bool can_name = is_own && (!is_linked || host_has_file_broker(arena));
    const char *directory = is_own ? own
                            : strcmp(path_name(grant), ".git") == 0
                                ? grant
                                : file_join(arena, grant, ".git");
    if (is_linked && can_name)
        draft_comment(draft, "RHEL 8 and WSL need these paths written out, in place of {git}");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        protect_file(draft, grant, file_join(arena, directory, names[i]),
                     can_name ? arena_printf(arena, "{git}/%s", names[i]) : NULL);
    if (is_linked)
        protect_file(draft, grant,
                     file_join(arena, draft->repository->directories.items[0], "commondir"),
                     can_name ? "{git}/commondir" : NULL);
}
