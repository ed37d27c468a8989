/* From what a run did to each file, to what the next run must be granted. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"

#include <string.h>
#include <unistd.h>

enum {
    READING = USE(ACTION_READ) | USE(ACTION_LIST) | USE(ACTION_RUN),
    WRITING = USE(ACTION_WRITE) | USE(ACTION_CHANGE),
    UNMAKING = USE(ACTION_REMOVE) | USE(ACTION_MOVE) | USE(ACTION_LINK)
};

#define SHARED_MEMORY "/dev/shm"

struct sorting {
    struct draft *draft;
    struct path_set transient; /* made in a shared temporary directory, and not to be kept */
    struct set tmpfs;
    bool makes_terminals;
};

/* A private tmpfs would hide what the run reads or starts in, unless that lies deeper. */
static bool can_be_private(const struct draft *draft, const char *directory)
{
    return is_shared_temporary(directory) && !(uses_of(draft->notes, directory) & READING) &&
           strcmp(directory, draft->layout.start) != 0;
}

static void find_transient(struct sorting *work)
{
    const struct notes *notes = work->draft->notes;
    for (size_t i = 0; i < notes->uses.count; i++) {
        struct str path = notes->files.members.items[i];
        if (!(notes->uses.items[i] & USE_MADE) || is_optional_write(path.ptr))
            continue;
        const char *directory = file_directory(notes->arena, path.ptr);
        if (!can_be_private(work->draft, directory))
            continue;
        if (strcmp(directory, SHARED_MEMORY) == 0 && !(notes->uses.items[i] & USE_AS_FILE)) {
            path_set_add(&work->transient, path.ptr);
            if (path_exists(path.ptr))
                work->draft->kept_memory = path.ptr;
        } else if (is_missing_file(path.ptr)) {
            path_set_add(&work->transient, path.ptr);
            set_add(notes->arena, &work->tmpfs, str_from(directory));
        }
    }
}

/* Returns what must be writable for a change of this entry of a directory, or null. In a wide
 * directory, what the run made and kept is granted by itself, since it exists from now on. */
static const char *grant_for_entry(const struct draft *draft, const char *path, unsigned uses)
{
    const char *directory = file_directory(draft->arena, path);
    bool has_temporary_name = uses & USE_MADE_EXCLUSIVELY && is_shared_temporary(directory);
    if (!is_wide(&draft->layout, directory) || uses & (UNMAKING | USE_REMOVE_IF_THERE) ||
        has_temporary_name || !path_exists(path) || link_target(draft->arena, path))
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

static void sort_file(struct draft *draft, struct str path, unsigned uses)
{
    bool may_write = !is_optional_write(path.ptr);
    const char *changed = may_write && uses & (USE(ACTION_CREATE) | UNMAKING)
                              ? grant_for_entry(draft, path.ptr, uses)
                              : NULL;
    if (changed)
        ARRAY_PUSH(draft->arena, &draft->written, str_from(changed));
    else if (may_write && uses & WRITING)
        ARRAY_PUSH(draft->arena, &draft->written, path);
    else if (uses & READING && !(uses & USE_TO_START) &&
             (may_write || !(uses & USE_MADE || is_optional_read(path.ptr))))
        ARRAY_PUSH(draft->arena, &draft->read, path);
}

/* Git opens only the files that have changed, and the next time those are others. */
static void read_whole_worktrees(struct draft *draft)
{
    const struct strs *files = &draft->notes->files.members;
    for (size_t i = 0; i < files->count; i++) {
        if (!str_ends_with(files->items[i], "/.git/index"))
            continue;
        const char *repository = file_directory(draft->arena, files->items[i].ptr);
        const char *worktree = file_directory(draft->arena, repository);
        for (size_t j = 0; j < draft->read.count && !is_wide(&draft->layout, worktree); j++)
            if (path_within(draft->read.items[j].ptr, worktree) &&
                !path_within(draft->read.items[j].ptr, repository))
                draft->read.items[j] = str_from(worktree);
    }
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

/* With namespaces, /dev/shm is a tmpfs of the run's own without being asked for. */
static void place_temporaries(struct draft *draft, struct str directory)
{
    if (!host_has_namespaces(draft->arena) &&
        !(str_is(directory, "/tmp") && host_enforces(draft->arena, "[fs]\ntmpfs = /tmp")))
        ARRAY_PUSH(draft->arena, &draft->written, directory);
    else if (str_is(directory, SHARED_MEMORY))
        draft->needs_namespaces = true;
    else
        ARRAY_PUSH(draft->arena, &draft->tmpfs, directory);
}

void sort_needs(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    struct sorting work = {.draft = draft};
    find_transient(&work);
    for (size_t i = 0; i < notes->uses.count; i++) {
        struct str path = notes->files.members.items[i];
        if (str_is(path, "/dev/ptmx") || str_is(path, "/dev/pts/ptmx"))
            work.makes_terminals = true;
        else if (!outermost_over(&work.transient, path.ptr) && !is_own_terminal(path.ptr))
            sort_file(draft, path, notes->uses.items[i]);
    }
    if (used_any(notes, "*/git", USE(ACTION_RUN)))
        read_whole_worktrees(draft);
    if (work.makes_terminals)
        share_terminals(draft);
    for (size_t i = 0; i < work.tmpfs.members.count; i++)
        place_temporaries(draft, work.tmpfs.members.items[i]);
}
