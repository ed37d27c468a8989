/* [fs]. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"
#include "runtime/plan/repository.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GRANTS = 12 };

static bool is_in_user_cache(const struct draft *draft, const char *path)
{
    const char *caches = draft->layout.caches;
    return caches && path_within(path, caches) && !path_within(draft->layout.start, caches);
}

static bool is_spare_temporary(const struct draft *draft, const char *path)
{
    return uses_of(draft->notes, path) & USE_MADE && !is_output(draft, path) &&
           has_tmpfs(draft, file_directory(draft->arena, path));
}

static bool is_optional(const struct draft *draft, const char *path)
{
    return belongs_to_host(&draft->layout, path) || is_missing_file(path) ||
           is_spare_temporary(draft, path) ||
           (is_in_user_cache(draft, path) && !is_in_arguments(&draft->layout, path));
}

/* These hold a name that differs between users, or between one login and the next. */
static const char *spell_by_variable(struct arena *arena, const char *path)
{
    static const char *const names[] = {"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        const char *real = value && value[0] == '/' ? resolve_path(arena, value) : NULL;
        if (real && real[1] && path_within(path, real))
            return arena_printf(arena, "{env:%s}%s", names[i], path + strlen(real));
    }
    return NULL;
}

const char *spell_grant(const struct draft *draft, const char *path)
{
    if (draft->repository && strcmp(path, git_directory(draft)) == 0)
        return "{git}";
    if (draft->repository && strcmp(path, draft->repository->top) == 0 &&
        strcmp(path, draft->layout.start) != 0)
        return "{repository}";
    const char *spelled = spell_path(&draft->layout, path);
    const char *by_variable = is_in_arguments(&draft->layout, path) || spelled[0] != '/'
                                  ? NULL
                                  : spell_by_variable(draft->arena, path);
    return by_variable ? by_variable : spelled;
}

static void remark_on_writing(struct draft *draft, const char *path, const char *spelled)
{
    unsigned uses = uses_of(draft->notes, path);
    if (cache_with(draft, path))
        draft_caution(draft, "the program can plant code for your other builds in %s", spelled);
    else if (is_spare_temporary(draft, path))
        draft_comment(draft, "the run left this; once it is gone, each run has one of its own");
    else if (uses & USE_MADE && !is_in_user_cache(draft, path))
        draft_caution(draft,
                      "the command made %s, which must now exist at launch: making it again "
                      "would take a grant on all that lies beside it",
                      spelled);
}

static void put_grant(struct draft *draft, const char *key, const char *path)
{
    bool writes = strcmp(key, "read_write") == 0;
    const char *caution = caution_for(&draft->layout, path, writes);
    const char *spelled = spell_grant(draft, path);
    if (caution)
        draft_caution(draft, "%s", caution);
    if (writes)
        remark_on_writing(draft, path, spelled);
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
        set_add(draft->arena, &draft->waived, STR("carve_outs"));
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
                          spell_grant(draft, path.ptr));
            draft_setting(draft, "socket", spell_grant(draft, path.ptr));
        }
    }
    if (needs_any && !can_judge_sockets(draft)) {
        draft_caution(draft,
                      "this host cannot tell one Unix socket from another, so all are reachable");
        set_add(draft->arena, &draft->waived, STR("sockets"));
    }
}

/* A submodule's Git directory lies in another, which collapsing would take for the package. */
static struct strs grants_for(const struct draft *draft, struct strs needed, size_t most)
{
    const char *git = git_directory(draft);
    if (!git)
        return collapse_paths(&draft->layout, needed, most);
    struct strs own = {0};
    ARRAY_PUSH(draft->arena, &own, str_from(git));
    struct strs others = uncovered_paths(draft->arena, needed, own);
    struct strs grants = collapse_paths(&draft->layout, others, most);
    if (others.count < needed.count && uncovered_paths(draft->arena, own, grants).count)
        ARRAY_PUSH(draft->arena, &grants, own.items[0]);
    return grants;
}

static void remark_on_renames(struct draft *draft, struct strs written)
{
    for (size_t i = 0; i < written.count; i++) {
        if (uses_of(draft->notes, written.items[i].ptr) & USE_SAVED) {
            draft_comment(draft, "to save by renaming, RHEL 8 and WSL need the file's directory");
            break;
        }
    }
    if (draft->notes->renames_from_scratch)
        draft_comment(draft, "the command renamed a file out of TMPDIR; if that now fails as "
                             "\"cross-device\", set TMPDIR to a directory in the write grant");
}

static void remark_on_listings(struct draft *draft, struct strs read, struct strs written)
{
    struct strs left = uncovered_paths(draft->arena, draft->unlisted, read);
    left = uncovered_paths(draft->arena, left, written);
    strs_sort(&left);
    if (left.count)
        draft_comment(draft, "not granted: %s%s, which the command only seemed to search",
                      spell_path(&draft->layout, left.items[0].ptr),
                      left.count > 1 ? " and more" : "");
}

/* A read grant beneath a write grant would make that part read-only. */
void draft_files(struct draft *draft)
{
    struct arena *arena = draft->arena;
    size_t most = MOST_GRANTS;
    struct strs written = grants_for(draft, draft->written, most - most / 4);
    most = most > written.count ? most - written.count : 1;
    struct strs wanted = grants_for(draft, uncovered_paths(arena, draft->read, written), most);
    struct strs read = uncovered_paths(arena, wanted, written);

    begin_section(draft, "[fs]");
    draft_comment(draft, "besides these: the system's programs and libraries, and a fresh TMPDIR");
    remark_on_listings(draft, read, written);
    put_grants(draft, "read_only", read,
               "a directory can be read throughout; even listing one takes that much");
    put_grants(draft, "read_write", written,
               "making or removing a file takes a grant on its directory");
    remark_on_renames(draft, written);
    for (size_t i = 0; i < written.count; i++)
        protect_repository(draft, written.items[i].ptr);
    draft_temporaries(draft, written);
    put_sockets(draft);
    draft_sight(draft);
    hide_credentials(draft, read, written);
}
