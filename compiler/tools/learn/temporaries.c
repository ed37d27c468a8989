/* What a run put in /tmp, /var/tmp and /dev/shm, of which a launcher can give it its own. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/lookup.h"

#include <string.h>

#define SHARED_MEMORY "/dev/shm"

bool is_output(const struct draft *draft, const char *path)
{
    return is_in_arguments(&draft->layout, path) ||
           strcmp(file_directory(draft->arena, path), draft->layout.start) == 0;
}

/* A file that is left behind under a plain name is shared with the host for as long as the host has
 * it. Without namespaces the run could not make that name anyway. */
static void sort_temporary(struct draft *draft, const char *path, unsigned uses)
{
    const char *directory = file_directory(draft->arena, path);
    bool is_memory = strcmp(directory, SHARED_MEMORY) == 0 && !(uses & USE_AS_FILE);
    bool is_left = !is_missing_file(path);
    if (is_left && !is_memory && is_output(draft, path))
        return;
    if (!is_memory)
        set_add(draft->arena, &draft->tmpfs, str_from(directory));
    if (is_left && !is_memory && !(uses & (USE_MADE_EXCLUSIVELY | USES_THAT_UNMAKE)) &&
        !link_target(draft->arena, path))
        return;
    path_set_add(&draft->transient, path);
    if (is_left)
        ARRAY_PUSH(draft->arena, &draft->left_behind, str_from(path));
}

/* A command that is told to list the directory wants the host's. */
static bool can_be_private(const struct draft *draft, const char *directory)
{
    return is_shared_temporary(directory) &&
           !(uses_of(draft->notes, directory) & USE(ACTION_LIST) && is_typed(draft, directory));
}

void sort_temporaries(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    if (may_use_preset(notes, "java") && can_be_private(draft, "/tmp"))
        set_add(draft->arena, &draft->tmpfs, STR("/tmp"));
    for (size_t i = 0; i < notes->uses.count; i++) {
        const char *path = notes->files.members.items[i].ptr;
        unsigned uses = notes->uses.items[i];
        if (uses & (USE_MADE | USE_REMADE) && !(uses & USE_SAVED_AWAY) &&
            !is_optional_write(path) && !cache_with(draft, path) &&
            can_be_private(draft, file_directory(draft->arena, path)))
            sort_temporary(draft, path, uses);
    }
}

bool has_tmpfs(const struct draft *draft, const char *directory)
{
    return set_find(&draft->tmpfs, str_from(directory)) != SET_ABSENT;
}

/* Only /tmp can be private on every host. */
static void put_tmpfs(struct draft *draft, const char *directory)
{
    bool is_everywhere = strcmp(directory, "/tmp") == 0;
    if (is_everywhere && draft->preset_has_tmpfs)
        return;
    draft_comment(draft, "the command keeps temporary files here whatever TMPDIR says");
    draft_plain_setting(draft, "tmpfs", directory);
    if (is_everywhere)
        return;
    draft_caution(draft, "a host without namespaces has no private %s, and grants its own instead",
                  directory);
    draft_plain_setting(draft, "read_write", directory);
    set_add(draft->arena, &draft->waived, STR("tmpfs"));
}

void draft_temporaries(struct draft *draft, struct strs written)
{
    struct strs private = uncovered_paths(draft->arena, draft->tmpfs.members, written);
    struct strs lost = uncovered_paths(draft->arena, draft->left_behind, written);
    for (size_t i = 0; i < private.count; i++)
        put_tmpfs(draft, private.items[i].ptr);
    if (lost.count)
        draft_caution(draft,
                      "the command left %s%s behind; under the launcher that ends with the run, "
                      "unless you grant %s. Remove it, since without namespaces its name is taken",
                      lost.items[0].ptr, lost.count > 1 ? " and more" : "",
                      file_directory(draft->arena, lost.items[0].ptr));
}
