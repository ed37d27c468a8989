/* Offering lines of [fs], for the denials that nothing narrower or more lasting has answered. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/toolchains.h"
#include "compiler/tools/trial/trial.h"
#include "compiler/tools/why/remedy.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LINES = 16, SHORTEST_HASH = 16 };

static bool asks_for_grant(const struct denial *denial)
{
    return needs_file(denial) || denial->need == NEED_SOCKET;
}

static bool holds_hash(const char *name)
{
    size_t run = 0;
    for (; *name && run < SHORTEST_HASH; name++)
        run = isxdigit((unsigned char)*name) ? run + 1 : 0;
    return run == SHORTEST_HASH;
}

/* Such names change with the content. They are often spread over directories like `ab`. */
static const char *above_hashes(const struct remedy_pass *work, const char *path)
{
    const char *kept = path;
    for (const char *at = path;
         !path_within(work->layout->start, at) && !is_wide(work->layout, at);) {
        const char *name = path_name(at);
        bool spreads =
            at == kept && at != path && strlen(name) == 2 && strspn(name, "0123456789abcdef") == 2;
        at = file_directory(work->arena, at);
        if ((holds_hash(name) || spreads) && !is_wide(work->layout, at))
            kept = at;
    }
    return kept;
}

static bool is_source_file(const char *path)
{
    static const char *const endings[] = {".js",  ".cjs", ".mjs", ".ts",  ".py", ".rb", ".pm",
                                          ".lua", ".php", ".h",   ".hpp", ".rs", NULL};
    const char *dot = strrchr(path_name(path), '.');
    return dot && str_is_listed(str_from(dot), endings) && !is_directory_path(path);
}

/* A program that loads code stops at the first file that it lacks, so file by file would take a
 * round for each. Returns the package of a source file, or else its directory. */
static const char *home_of_source(const struct remedy_pass *work, const char *path)
{
    const char *directory = file_directory(work->arena, path);
    for (const char *at = directory; may_join_into(work->layout, at);
         at = file_directory(work->arena, at))
        if (path_exists(file_join(work->arena, at, "package.json")))
            return at;
    return may_join_into(work->layout, directory) ? directory : path;
}

/* Returns the repository's Git directory that holds the path, if it lies outside the start. */
static const char *git_directory_over(const struct remedy_pass *work, const char *path)
{
    const struct repository *repository = work->inquiry->repository;
    if (!repository || !repository->are_directories_believed || !repository->is_project ||
        path_within(path, work->layout->start))
        return NULL;
    for (size_t i = repository->directories.count; i-- > 0;)
        if (path_within(path, repository->directories.items[i]))
            return repository->directories.items[i];
    return NULL;
}

/* A grant on one file lets the program save it, where the broker has a listener. */
static bool can_save_alone(const struct remedy_pass *work, const struct denial *denial)
{
    return denial->saved && path_map_ask(&work->inquiry->map, denial->saved).access != MAY_WRITE &&
           host_has_file_broker(work->arena);
}

/* Moves a denial's target to what a lasting grant would name. */
static void settle_target(const struct remedy_pass *work, struct denial *denial)
{
    const char *git = git_directory_over(work, denial->target);
    const char *cache = cache_over(work, denial->target);
    if (denial->need == NEED_SOCKET || denial->need == NEED_LINK)
        return;
    if (git)
        denial->target = git;
    else if (is_git_reading_project(work->inquiry, denial))
        denial->target = work->inquiry->repository->top;
    else if (!denial->is_named && denial->need != NEED_WRITE && is_source_file(denial->target))
        denial->target = home_of_source(work, denial->target);
    else if (!denial->is_named && cache && !cache_holding(cache))
        denial->target = cache;
    else if (!denial->is_named)
        denial->target = above_hashes(work, denial->target);
}

static const char *spell_target(const struct remedy_pass *work, const char *path)
{
    const struct repository *repository = work->inquiry->repository;
    const char *git = git_directory_over(work, path);
    if (git && strcmp(git, path) == 0)
        return "{git}";
    if (repository && repository->is_top_believed && repository->is_project &&
        strcmp(path, repository->top) == 0 && strcmp(path, work->layout->start) != 0)
        return "{repository}";
    return arena_printf(work->arena, "%s%s", belongs_to_host(work->layout, path) ? "-" : "",
                        spell_path(work->layout, path));
}

static bool opens_hooks(const struct remedy_pass *work, const char *path)
{
    const struct repository *repository = work->inquiry->repository;
    const struct values *lines = &work->inquiry->policy->fs.read_only;
    for (size_t i = 0; i < lines->count; i++)
        if (str_ends_with(lines->items[i].text, "/hooks"))
            return false;
    for (size_t i = 0; repository && i < repository->directories.count; i++)
        if (path_within(repository->directories.items[i], path))
            return true;
    return false;
}

/* A line that an earlier round added may since have come to say nothing. */
static void drop_covered_lines(struct remedy_pass *work, const char *path, bool writes)
{
    for (const struct grant *grant = work->inquiry->plan->grants.first; grant;
         grant = grant->next) {
        bool is_weaker = grant->kind == PATH_READABLE || (writes && grant->kind == PATH_WRITABLE);
        if (!is_weaker || grant->links.count || !path_within(grant->path, path))
            continue;
        const struct path_rule *rule = path_map_ask(&work->inquiry->map, grant->path).rule;
        if (rule && rule->kind == grant->kind && strcmp(rule->path, grant->path) == 0 &&
            was_added(work->inquiry, rule->line))
            remove_line(work, rule->line);
    }
}

/* A new write grant turns the read_only paths beneath it into carve-outs, which not every host has.
 */
static void warn_of_carve_outs(struct remedy_pass *work, const char *path)
{
    const struct path_map *map = &work->inquiry->map;
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (rule->kind == PATH_READ_ONLY && rule->line && path_within(rule->path, path) &&
            strcmp(path, rule->path) != 0 && !is_carved_out(path_map_ask(map, rule->path)) &&
            !host_has_carve_outs(work->arena))
            add_caution(
                work,
                arena_printf(
                    work->arena,
                    "%s then lies beneath a write grant, which this host cannot enforce, so the launcher "
                    "refuses; remove that line if the program may change what it names",
                    quote_line(work->arena, rule->line)));
}

static void warn_of_credentials(struct remedy_pass *work, const char *path)
{
    struct strs found = credentials_beneath(work->layout, path);
    for (size_t i = 0; i < found.count; i++) {
        const char *spelled = spell_path(work->layout, found.items[i].ptr);
        if (!is_decided_by(path_map_ask(&work->inquiry->map, found.items[i].ptr), PATH_HIDDEN))
            add_caution(work, arena_printf(work->arena,
                                           "this also grants %s, where credentials are kept; "
                                           "`hide = -%s` prevents that",
                                           spelled, spelled));
    }
}

static const char *offer_grant(struct remedy_pass *work, const char *key, const char *path)
{
    size_t before = work->remedy->additions.count;
    const char *advice = offer_line(work, "fs", key, spell_target(work, path));
    bool writes = strcmp(key, "read_write") == 0;
    if (work->remedy->additions.count == before)
        return advice;
    if (strcmp(key, "socket") == 0) {
        add_caution(work, "through a socket the program can ask for whatever that service does");
        return advice;
    }
    drop_covered_lines(work, path, writes);
    warn_of_credentials(work, path);
    if (!writes)
        return advice;
    add_caution(work, caution_for(work->layout, path, true));
    warn_of_carve_outs(work, path);
    if (opens_hooks(work, path))
        add_caution(work, "this lets the program change Git's hooks and settings, which run later "
                          "outside the launcher; `preset = workspace` prevents that");
    return advice;
}

/* A read_only line with no write grant above it only grants. At the very same path it would outrank
 * the new line, so it is replaced. Beneath the new line it becomes a carve-out, and stays. */
static const char *add_write_grant(struct remedy_pass *work, struct denial *denial,
                                   const char *path)
{
    struct path_answer answer = path_map_ask(&work->inquiry->map, denial->target);
    if (!is_decided_by(answer, PATH_READ_ONLY) || !path_within(answer.rule->path, path))
        return offer_grant(work, "read_write", path);
    if (strcmp(answer.rule->path, path) != 0 || !answer.rule->line) {
        denial->obstacle = answer.rule;
        denial->hindrance = HINDERED_BY_PROTECTION;
        return advise_on_obstacle(work, denial);
    }
    remove_line(work, answer.rule->line);
    return arena_printf(work->arena, "%s, and remove %s", offer_grant(work, "read_write", path),
                        quote_line(work->arena, answer.rule->line));
}

static struct strs targets_of(const struct remedy_pass *work, bool writes)
{
    struct strs targets = {0};
    FOR_EACH_OPEN (denial, work)
        if (writes ? denial->need == NEED_WRITE
                   : denial->need == NEED_READ || denial->need == NEED_SIGHT)
            ARRAY_PUSH(work->arena, &targets, str_from(denial->target));
    return targets;
}

/* Neighbours are not joined into a tmpfs, where a grant would show the host's files, nor above a
 * read_only line, which would then outrank the grant. */
static bool can_join(const struct remedy_pass *work, const char *target, const char *joined)
{
    const struct path_map *map = &work->inquiry->map;
    struct path_answer answer = path_map_ask(map, target);
    return !is_decided_by(path_map_ask(map, joined), PATH_TMPFS) &&
           !git_directory_over(work, target) &&
           (!is_decided_by(answer, PATH_READ_ONLY) || path_within(joined, answer.rule->path));
}

/* Returns the grants that cover these paths. */
static struct strs grants_for(const struct remedy_pass *work, struct strs targets)
{
    struct path_set joined = path_set_of(collapse_paths(work->layout, targets, MOST_LINES));
    struct strs grants = {0};
    for (size_t i = 0; i < targets.count; i++) {
        const char *target = targets.items[i].ptr;
        const struct path_member *grant = outermost_over(&joined, target);
        ARRAY_PUSH(work->arena, &grants,
                   str_from(grant && can_join(work, target, grant->path) ? grant->path : target));
    }
    return grants;
}

static const char *grant_denial(struct remedy_pass *work, struct denial *denial,
                                const struct path_set *written, const struct path_set *read)
{
    if (denial->need == NEED_LINK || denial->need == NEED_SOCKET)
        return offer_grant(work, key_for(denial), denial->target);
    const struct path_member *grant = outermost_over(written, denial->target);
    if (!grant)
        return offer_grant(work, "readable", outermost_over(read, denial->target)->path);
    return denial->need == NEED_WRITE ? add_write_grant(work, denial, grant->path)
                                      : offer_grant(work, "read_write", grant->path);
}

void offer_grants(struct remedy_pass *work)
{
    FOR_EACH_OPEN (denial, work) {
        if (!asks_for_grant(denial))
            continue;
        if (can_save_alone(work, denial))
            denial->target = denial->saved;
        if (!(denial->advice = advise_on_breadth(work, denial)))
            settle_target(work, denial);
        else
            denial->hindrance = HINDERED_BY_BREADTH;
    }
    struct strs changed = grants_for(work, targets_of(work, true));
    struct path_set written = path_set_of(changed);
    struct path_set read = path_set_of(
        grants_for(work, uncovered_paths(work->arena, targets_of(work, false), changed)));
    FOR_EACH_OPEN (denial, work)
        if (asks_for_grant(denial))
            denial->advice = grant_denial(work, denial, &written, &read);
}
