/* [fs]. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"

#include <string.h>

enum { MOST_SETTINGS = 24, FEWEST_GRANTS = 4, MOST_GRANTS = 12 };

enum {
    USES_THAT_WRITE = USE(ACTION_WRITE) | USE(ACTION_CHANGE) | USE(ACTION_CREATE) |
                      USE(ACTION_REMOVE) | USE(ACTION_MOVE) | USE(ACTION_LINK)
};

static size_t lines_left(const struct draft *draft)
{
    size_t left = draft->settings < MOST_SETTINGS ? MOST_SETTINGS - draft->settings : 0;
    return left < FEWEST_GRANTS ? FEWEST_GRANTS : left < MOST_GRANTS ? left : MOST_GRANTS;
}

static bool is_optional(const struct draft *draft, const char *path)
{
    return belongs_to_host(&draft->layout, path) || is_missing_file(path);
}

static void put_grant(struct draft *draft, const char *key, const char *path)
{
    const char *caution = caution_for(&draft->layout, path, strcmp(key, "read_write") == 0);
    const char *spelled = spell_path(&draft->layout, path);
    if (caution)
        draft_caution(draft, "%s", caution);
    if (uses_of(draft->notes, path) & USE_MADE)
        draft_caution(draft,
                      "the command made %s, which must now exist at launch: making it again "
                      "would take a grant on all that lies beside it",
                      spelled);
    draft_setting(draft, key,
                  arena_printf(draft->arena, "%s%s", is_optional(draft, path) ? "-" : "", spelled));
}

static void put_grants(struct draft *draft, const char *key, struct strs paths, const char *about)
{
    for (size_t i = 0; i < paths.count; i++) {
        if (about && is_directory_path(paths.items[i].ptr)) {
            draft_comment(draft, "%s", about);
            about = NULL;
        }
        put_grant(draft, key, paths.items[i].ptr);
    }
}

/* Whether the run made one of these uses of the path, or of anything beneath it. */
static bool was_used(const struct notes *notes, const char *path, unsigned uses)
{
    for (size_t i = 0; i < notes->files.members.count; i++)
        if (notes->uses.items[i] & uses && path_within(notes->files.members.items[i].ptr, path))
            return true;
    return false;
}

static void find_exposed(const struct draft *draft, struct strs grants, struct set *exposed)
{
    for (size_t i = 0; i < grants.count; i++) {
        struct strs found = credentials_beneath(&draft->layout, grants.items[i].ptr);
        for (size_t j = 0; j < found.count; j++)
            if (!was_used(draft->notes, found.items[j].ptr, ~0U))
                set_add(draft->arena, exposed, found.items[j]);
    }
}

static void hide_credentials(struct draft *draft, struct strs read, struct strs written)
{
    struct set exposed = {0};
    find_exposed(draft, read, &exposed);
    find_exposed(draft, written, &exposed);
    if (!exposed.members.count)
        return;
    if (host_has_carve_outs(draft->arena))
        draft_comment(draft,
                      "credentials that lie beneath these grants, and that the run never opened");
    else
        draft_caution(draft,
                      "the grants cover credentials such as %s, which `hide` cannot protect on "
                      "this host",
                      spell_path(&draft->layout, exposed.members.items[0].ptr));
    for (size_t i = 0; i < exposed.members.count; i++)
        draft_setting(draft, "hide",
                      arena_printf(draft->arena, "-%s",
                                   spell_path(&draft->layout, exposed.members.items[i].ptr)));
    if (!host_has_carve_outs(draft->arena))
        ARRAY_PUSH(draft->arena, &draft->waived, STR("carve_outs"));
}

/* Git later runs a repository's hooks and obeys its config, outside any launcher. */
static void protect_repository(struct draft *draft, const char *grant)
{
    static const char *const names[] = {"hooks", "config"};
    struct arena *arena = draft->arena;
    const char *repository =
        strcmp(path_name(grant), ".git") == 0 ? grant : file_join(arena, grant, ".git");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = resolve_path(arena, file_join(arena, repository, names[i]));
        if (!path || !path_within(path, grant))
            continue;
        const char *spelled = spell_path(&draft->layout, path);
        if (was_used(draft->notes, path, USES_THAT_WRITE) || !host_has_carve_outs(arena)) {
            draft_caution(draft, "the program can change %s, which git obeys later", spelled);
        } else {
            draft_comment(draft, "git obeys this later, outside the launcher");
            draft_setting(draft, "read_only", arena_printf(arena, "-%s", spelled));
        }
    }
}

/* With neither Landlock 9 nor the broker, that takes a network namespace. */
static bool can_judge_sockets(const struct draft *draft)
{
    bool is_closed = strcmp(draft->net_mode, "ports") != 0 && strcmp(draft->net_mode, "allow") != 0;
    return host_enforces(draft->arena,
                         arena_printf(draft->arena, "[net]\nmode = %s\n[fs]\nsocket = /dev/null",
                                      is_closed ? draft->net_mode : "allow"));
}

static void put_sockets(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    bool needs_any = notes->own_sockets.members.count > 0;
    for (size_t i = 0; i < notes->other_sockets.members.count; i++) {
        struct str path = notes->other_sockets.members.items[i];
        if (set_find(&notes->own_sockets, path) != SET_ABSENT)
            continue;
        needs_any = true;
        if (path.ptr[0] == '@') {
            draft_caution(draft, "no confined policy reaches the abstract socket %s", path.ptr);
        } else {
            draft_caution(draft, "through %s the program can ask for whatever that service does",
                          spell_path(&draft->layout, path.ptr));
            draft_setting(draft, "socket", spell_path(&draft->layout, path.ptr));
        }
    }
    if (needs_any && !can_judge_sockets(draft)) {
        draft_caution(draft,
                      "this host cannot tell one Unix socket from another, so all are reachable");
        ARRAY_PUSH(draft->arena, &draft->waived, STR("sockets"));
    }
}

/* A read grant beneath a write grant would make that part read-only. */
void draft_files(struct draft *draft)
{
    struct arena *arena = draft->arena;
    size_t most = lines_left(draft);
    struct strs written = collapse_paths(&draft->layout, draft->written, most - most / 4);
    most = most > written.count ? most - written.count : 1;
    struct strs wanted =
        collapse_paths(&draft->layout, uncovered_paths(arena, draft->read, written), most);
    struct strs read = uncovered_paths(arena, wanted, written);
    struct strs tmpfs = uncovered_paths(arena, draft->tmpfs, written);

    begin_section(draft, "[fs]");
    draft_comment(draft, "besides these: the system's programs and libraries, and a fresh TMPDIR");
    put_grants(draft, "read_only", read,
               "a directory can be read throughout; even listing one takes that much");
    put_grants(draft, "read_write", written,
               "making or removing a file takes a grant on its directory");
    for (size_t i = 0; i < written.count; i++)
        protect_repository(draft, written.items[i].ptr);
    if (tmpfs.count)
        draft_comment(draft, "the command keeps temporary files here whatever TMPDIR says");
    for (size_t i = 0; i < tmpfs.count; i++)
        draft_plain_setting(draft, "tmpfs", tmpfs.items[i].ptr);
    if (draft->kept_memory)
        draft_caution(draft,
                      "the command left %s behind; under the launcher it ends with the run, "
                      "unless you add `read_write = /dev/shm`",
                      draft->kept_memory);
    put_sockets(draft);
    hide_credentials(draft, read, written);
}
