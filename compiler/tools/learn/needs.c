/* From what a run did to each file, to what the next run must be granted. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/trial/trial.h"

#include <string.h>
#include <unistd.h>

enum {
    READING = USE(ACTION_READ) | USE(ACTION_LIST) | USE(ACTION_RUN),
    WRITING = USE(ACTION_WRITE) | USE(ACTION_CHANGE)
};

/* Returns what must be writable for a change of this entry of a directory, or null. In a wide
 * directory, what the run made and kept is granted by itself, since it exists from now on. */
static const char *grant_for_entry(const struct draft *draft, const char *path, unsigned uses)
{
    const char *directory = file_directory(draft->arena, path);
    bool is_beside_many = is_wide(&draft->layout, directory);
    if (uses & (USES_THAT_UNMAKE | USE_REMOVE_IF_THERE) || !path_exists(path) ||
        link_target(draft->arena, path) || (uses & USE_MADE && !is_beside_many))
        return directory;
    if (uses & USE_SAVED)
        return has_tmpfs(draft, directory) || !host_has_file_broker(draft->arena) ? directory
                                                                                  : path;
    if (!is_beside_many)
        return directory;
    return is_wide(&draft->layout, path) ? NULL : path;
}

/* The launcher lets a program reopen its own terminal. */
static bool is_own_terminal(const char *path)
{
    for (int descriptor = 0; path_within(path, "/dev") && descriptor <= STDERR_FILENO;
         descriptor++) {
        const char *name = ttyname(descriptor);
        if (name && strcmp(name, path) == 0)
            return true;
    }
    return false;
}

/* A program that finds no ~/.cache makes it and sets its mode, and the next run will find it. */
static bool is_new_home_of_caches(const struct draft *draft, const char *path, unsigned uses)
{
    const char *caches = draft->layout.caches;
    return (uses & (USE_MADE | USES_THAT_UNMAKE)) == USE_MADE && caches &&
           strcmp(path, caches) == 0;
}

static void sort_file(struct draft *draft, struct str path, unsigned uses)
{
    bool may_write = !is_optional_write(path.ptr) && !is_new_home_of_caches(draft, path.ptr, uses);
    const char *changed = may_write && uses & (USE(ACTION_CREATE) | USE_SAVED | USES_THAT_UNMAKE)
                              ? grant_for_entry(draft, path.ptr, uses)
                              : NULL;
    if (changed)
        ARRAY_PUSH(draft->arena, &draft->written, str_from(changed));
    else if (may_write && uses & WRITING)
        ARRAY_PUSH(draft->arena, &draft->written, path);
    else if (is_needless_listing(draft, path.ptr, uses))
        ARRAY_PUSH(draft->arena, &draft->unlisted, path);
    else if (uses & READING && !(uses & USE_TO_START) &&
             (may_write || !(uses & USE_MADE || is_optional_read(path.ptr))))
        ARRAY_PUSH(draft->arena, &draft->read, path);
}

static bool names_terminal(struct strs paths)
{
    for (size_t i = 0; i < paths.count; i++)
        if (path_within(paths.items[i].ptr, "/dev/pts"))
            return true;
    return false;
}

/* A policy that names another's terminal gets the host's /dev/pts, and must ask for new ones. */
static void share_terminals(struct draft *draft)
{
    if (!names_terminal(draft->read) && !names_terminal(draft->written))
        return;
    ARRAY_PUSH(draft->arena, &draft->written, STR("/dev/ptmx"));
    ARRAY_PUSH(draft->arena, &draft->written, STR("/dev/pts"));
}

/* The grant for the file that it became serves for such a one too. */
static bool was_only_for_saving(const char *path, unsigned uses)
{
    return uses & USE_SAVED_AWAY && !(uses & (USE(ACTION_MOVE) | USE(ACTION_LINK))) &&
           !path_exists(path);
}

void sort_needs(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    bool makes_terminals = false;
    for (size_t i = 0; i < notes->uses.count; i++) {
        struct str path = notes->files.members.items[i];
        unsigned uses = notes->uses.items[i];
        if (str_is(path, "/dev/ptmx") || str_is(path, "/dev/pts/ptmx"))
            makes_terminals = true;
        else if (!outermost_over(&draft->transient, path.ptr) && !is_own_terminal(path.ptr) &&
                 !was_only_for_saving(path.ptr, uses) && !sort_cached_file(draft, path.ptr, uses))
            sort_file(draft, path, uses);
    }
    if (used_any(notes, "*/git", USE(ACTION_RUN)))
        read_whole_worktrees(draft);
    if (makes_terminals)
        share_terminals(draft);
    read_files_looked_for(draft);
}
