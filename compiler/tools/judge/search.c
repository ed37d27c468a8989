/* What a tool that walks a directory would meet, and a run could not. */
#include "compiler/base/platform.h"
#include "compiler/tools/judge/judging.h"

#include <errno.h>
#include <string.h>

/* A harness takes a hook that is late for one that allows, so time is bounded too. */
enum { MOST_ENTRIES = 1000000, MOST_WITHHELD = 1000, DEEPEST = 200, LONGEST_US = 3000000 };

struct walk {
    const struct judge *judge;
    unsigned flags;
    struct search *search;
    struct arena scratch;
    struct path_map hiding; /* the judge's, less the patterns that leave reading alone */
    bool checks_modes;      /* the program's user is not the one who searches */
    size_t entry_count;
    int64_t deadline;
    const char *failure; /* why it was given up, or null */
};

struct visit {
    const char *real;
    const char *name; /* in the directory above; null at the top */
    const struct visit *above;
    size_t depth;
};

static struct path_map hiding_rules(const struct judge *judge)
{
    struct path_map map = judge->grants.map;
    map.patterns = NULL;
    for (const struct path_rule *rule = judge->grants.map.patterns; rule; rule = rule->next)
        if (rule->kind == PATH_HIDDEN)
            path_map_add_pattern(&map, rule->kind, rule->path, rule->pattern, rule->line);
    return map;
}

static bool is_near_private_place(const char *path)
{
    for (const char *const *place = private_places; *place; place++)
        if (path_within(path, *place) || path_within(*place, path))
            return true;
    return false;
}

static bool may_withhold_beneath(const struct walk *walk, const char *directory)
{
    if (walk->flags & SEARCH_FOLLOWS_LINKS || walk->checks_modes || has_other_spellings())
        return true;
    for (const struct path_rule *rule = walk->hiding.patterns; rule; rule = rule->next)
        if (path_within(rule->path, directory) || may_match_beneath(rule, directory))
            return true;
    for (const struct path_rule *rule = walk->hiding.first; rule; rule = rule->next)
        if (rule->kind <= PATH_TMPFS && path_within(rule->path, directory))
            return true;
    return is_near_private_place(directory);
}

static void append_names(struct buffer *path, const struct visit *visit)
{
    if (visit->above->name) {
        append_names(path, visit->above);
        buffer_byte(path, '/');
    }
    buffer_puts(path, visit->name);
}

static void withhold(struct walk *walk, const struct visit *entry, bool is_directory,
                     const char *reason)
{
    struct arena *arena = walk->judge->arena;
    struct buffer path = {.arena = arena};
    append_names(&path, entry);
    if (walk->search->withheld.count == MOST_WITHHELD)
        walk->failure = "too many files beneath it are out of a run's reach";
    else
        ARRAY_PUSH(arena, &walk->search->withheld,
                   (struct withheld){buffer_text(&path).ptr, is_directory, reason});
}

/* Returns why a run could not read a file that is no link, or null. Most cost one look at the map.
 */
static const char *obstacle_at(const struct walk *walk, const char *real, bool is_near_private)
{
    const struct judge *judge = walk->judge;
    struct path_answer answer =
        has_other_spellings() ? ask_about(real) : path_map_ask(&walk->hiding, real);
    if (answer.access != MAY_NOTHING && !is_near_private &&
        !(walk->checks_modes && check_permission(&judge->plan.user, real, TO_READ) < 0))
        return NULL;
    struct verdict verdict = judge_read(judge, real);
    return verdict.could ? NULL : verdict.reason;
}

static bool opens(const struct walk *walk, bool is_directory)
{
    return !(walk->flags & (is_directory ? SEARCH_ONE_LEVEL : SEARCH_NAMES_ONLY));
}

static void walk_directory(struct walk *walk, const struct visit *directory);

static void follow_link(struct walk *walk, struct visit *link)
{
    struct os_status status;
    struct way way;
    if (os_status(OS_HERE, link->real, true, &status) < 0 ||
        !opens(walk, status.kind == KIND_DIRECTORY))
        return;
    struct verdict verdict = judge_path(walk->judge, link->real, false, &way);
    if (!verdict.could) {
        withhold(walk, link, status.kind == KIND_DIRECTORY, verdict.reason);
        return;
    }
    link->real = way.real;
    for (const struct visit *above = link->above; above; above = above->above)
        if (strcmp(above->real, link->real) == 0)
            return;
    if (way.is_directory)
        walk_directory(walk, link);
}

static void visit_entry(struct walk *walk, struct visit *entry, enum file_kind kind,
                        bool is_near_private)
{
    if (kind == FILE_LINK && walk->flags & SEARCH_FOLLOWS_LINKS)
        follow_link(walk, entry);
    if (kind == FILE_LINK || !opens(walk, kind == FILE_DIRECTORY))
        return;
    const char *obstacle = obstacle_at(walk, entry->real, is_near_private);
    if (obstacle)
        withhold(walk, entry, kind == FILE_DIRECTORY, obstacle);
    else if (kind == FILE_DIRECTORY)
        walk_directory(walk, entry);
}

/* What cannot be listed here cannot be listed by the tool. */
static bool list_within_limits(struct walk *walk, const struct visit *directory,
                               struct directory_entries *entries)
{
    int error = list_directory(&walk->scratch, directory->real, entries);
    walk->entry_count += entries->count;
    if (error && error != EACCES && error != ENOENT)
        walk->failure = arena_printf(walk->judge->arena, "'%s' cannot be listed: %s",
                                     shown(walk->judge, directory->real), strerror(error));
    else if (walk->entry_count > MOST_ENTRIES || directory->depth > DEEPEST ||
             os_monotonic_us() > walk->deadline)
        walk->failure = "it is too large to look through for hidden files";
    return !walk->failure;
}

static void walk_directory(struct walk *walk, const struct visit *directory)
{
    struct directory_entries entries = {0};
    if (!may_withhold_beneath(walk, directory->real) ||
        !list_within_limits(walk, directory, &entries))
        return;
    bool is_near_private = is_near_private_place(directory->real);
    struct buffer path = {.arena = &walk->scratch};
    buffer_puts(&path, directory->real);
    buffer_puts(&path, *path_name(directory->real) ? "/" : "");
    for (size_t i = 0, length = path.length; i < entries.count && !walk->failure; i++) {
        path.length = length;
        buffer_puts(&path, entries.items[i].name);
        struct visit entry = {buffer_text(&path).ptr, entries.items[i].name, directory,
                              directory->depth + 1};
        visit_entry(walk, &entry, entries.items[i].kind, is_near_private);
    }
}

static struct verdict denied_for_withheld(const struct judge *judge, const struct search *search)
{
    const struct withheld *first = search->withheld.items;
    size_t others = search->withheld.count - 1;
    return denied(judge, "'%s' lies beneath it, and %s%s", shown(judge, first->path), first->reason,
                  others ? arena_printf(judge->arena, "; %zu more cannot be read", others) : "");
}

struct search judge_search(const struct judge *judge, const char *path, unsigned flags)
{
    struct way way;
    struct search search = {.verdict = judge_path(judge, path, false, &way)};
    search.is_complete = search.verdict.could;
    if (!search.verdict.could || !way.is_directory || has_free_files(judge))
        return search;
    struct walk walk = {.judge = judge,
                        .flags = flags,
                        .search = &search,
                        .hiding = hiding_rules(judge),
                        .checks_modes = judge->plan.user.differs,
                        .deadline = os_monotonic_us() + LONGEST_US};
    walk_directory(&walk, &(struct visit){.real = way.real});
    arena_free(&walk.scratch);
    const char *subject = search.verdict.subject;
    search.is_complete = !walk.failure;
    if (walk.failure)
        search.verdict = denied(judge, "%s", walk.failure);
    else if (search.withheld.count)
        search.verdict = denied_for_withheld(judge, &search);
    search.verdict.subject = subject;
    return search;
}
