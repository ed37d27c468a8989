#include "compiler/tools/why/remedy.h"

#include "compiler/policy/canonical.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/trial/trial.h"

#include <string.h>

enum { MOST_LINES = 16 };

/* One pass is made over the harmful denials, and one over the harmless. */
struct remedy_pass {
    struct inquiry *inquiry;
    const struct host_layout *layout;
    struct remedy *remedy;
    bool is_harmless;
    struct path_set read, written, seen; /* that the denied paths collapse into */
    const char *network_advice;          /* for the files that come with any network */
};

static const char *spell_line(struct arena *arena, struct new_line line)
{
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "[%s] ", line.section);
    append_setting(&text, line.key, str_from(line.value));
    return buffer_text(&text).ptr;
}

const char *add_new_line(struct arena *arena, struct remedy *remedy, struct new_line line)
{
    const char *text = spell_line(arena, line);
    if (set_add(arena, &remedy->known, str_from(text)))
        ARRAY_PUSH(arena, &remedy->additions, line);
    return text;
}

const char *describe_line(struct arena *arena, const struct value *line)
{
    const struct source *source = line->place.source;
    struct position position = {0};
    position_advance(&position, line->place);
    const char *where = source->kind == SOURCE_FLAG
                            ? source->name
                            : arena_printf(arena, "%s:%zu", source->name, position.lines + 1);
    return arena_printf(arena, "`%.*s` (%s)", STR_ARG(str_trim(place_line(line->place))), where);
}

static const char *add(struct remedy_pass *work, const char *section, const char *key,
                       const char *value)
{
    return add_new_line(work->inquiry->arena, work->remedy, (struct new_line){section, key, value});
}

/* A new write grant turns the read_only paths beneath it into carve-outs, which not every host has.
 */
static void warn_of_carve_outs(struct remedy_pass *work)
{
    struct arena *arena = work->inquiry->arena;
    const struct path_map *map = &work->inquiry->map;
    for (const struct path_rule *rule = map->first; rule; rule = rule->next) {
        const struct path_member *grant = outermost_over(&work->written, rule->path);
        if (rule->kind != PATH_READ_ONLY || !grant || strcmp(grant->path, rule->path) == 0 ||
            !rule->line || is_carved_out(path_map_ask(map, rule->path)) ||
            host_has_carve_outs(arena))
            continue;
        const char *caution = arena_printf(
            arena,
            "%s then lies beneath a write grant, which this host cannot enforce, so the launcher "
            "refuses; remove that line if the program may change what it names",
            describe_line(arena, rule->line));
        ARRAY_PUSH(arena, &work->remedy->cautions, str_from(caution));
    }
}

static const char *offer_grant(struct remedy_pass *work, const char *key, const char *path)
{
    struct remedy *remedy = work->remedy;
    size_t before = remedy->additions.count;
    const char *advice = add(work, "fs", key, spell_path(work->layout, path));
    bool writes = strcmp(key, "read_write") == 0;
    const char *caution =
        remedy->additions.count > before ? caution_for(work->layout, path, writes) : NULL;
    if (caution)
        ARRAY_PUSH(work->inquiry->arena, &remedy->cautions, str_from(caution));
    return advice;
}

/* Returns what the user would have to do about the rule in a denial's way. Changes nothing. */
static const char *advise_on_obstacle(const struct remedy_pass *work, const struct denial *denial)
{
    struct arena *arena = work->inquiry->arena;
    const struct path_rule *rule = denial->obstacle;
    if (!rule->line)
        return arena_printf(
            arena, "%s, which lets a run change its own policy or launcher",
            spell_line(arena, (struct new_line){"fs", "read_write",
                                                spell_path(work->layout, rule->path)}));
    const char *line = describe_line(arena, rule->line);
    if (denial->need == NEED_NO_COVER)
        return arena_printf(arena, "remove %s", line);
    const char *grant =
        spell_line(arena, (struct new_line){"fs",
                                            denial->need == NEED_WRITE    ? "read_write"
                                            : denial->need == NEED_SOCKET ? "socket"
                                                                          : "read_only",
                                            spell_path(work->layout, denial->target)});
    if (strcmp(rule->path, denial->target) != 0)
        return arena_printf(arena, "%s, an exception to %s", grant, line);
    return is_carved_out(path_map_ask(&work->inquiry->map, rule->path))
               ? arena_printf(arena, "remove %s", line)
               : arena_printf(arena, "%s, and remove %s", grant, line);
}

/* A read_only line with no write grant above it only grants. At the very same path it would outrank
 * the new line, so it is replaced. Beneath the new line it becomes a carve-out, and stays. */
static const char *add_write_grant(struct remedy_pass *work, struct denial *denial,
                                   const char *path)
{
    struct arena *arena = work->inquiry->arena;
    struct path_answer answer = path_map_ask(&work->inquiry->map, denial->target);
    if (!is_decided_by(answer, PATH_READ_ONLY) || !path_within(answer.rule->path, path))
        return offer_grant(work, "read_write", path);
    if (strcmp(answer.rule->path, path) != 0 || !answer.rule->line) {
        denial->obstacle = answer.rule;
        return advise_on_obstacle(work, denial);
    }
    const char *line = describe_line(arena, answer.rule->line);
    if (set_add(arena, &work->remedy->known, str_from(line)))
        ARRAY_PUSH(arena, &work->remedy->removals, answer.rule->line);
    return arena_printf(arena, "%s, and remove %s", offer_grant(work, "read_write", path), line);
}

static bool is_in_pass(const struct remedy_pass *work, const struct denial *denial)
{
    return denial->is_harmless == work->is_harmless && denial->need >= NEED_READ;
}

/* The resolver's files and the CA store come with any network. */
static void advise_network_for_its_files(struct remedy_pass *work)
{
    struct inquiry *inquiry = work->inquiry;
    if (!work->network_advice || !inquiry->policy->fs.base.number)
        return;
    struct path_map network = preset_map(inquiry->arena, "base-network", NULL, NULL);
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if ((denial->need == NEED_READ || denial->need == NEED_SIGHT) && !denial->obstacle &&
            path_map_ask(&network, denial->target).access != MAY_NOTHING)
            denial->advice = work->network_advice;
    }
}

static struct strs targets_of(const struct remedy_pass *work, enum need need)
{
    struct strs targets = {0};
    for (size_t i = 0; i < work->inquiry->denials.count; i++) {
        const struct denial *denial = &work->inquiry->denials.items[i];
        if (is_in_pass(work, denial) && denial->need == need && !denial->advice &&
            !denial->obstacle)
            ARRAY_PUSH(work->inquiry->arena, &targets, str_from(denial->target));
    }
    return targets;
}

/* Returns the grants that cover these paths. Neighbours are not joined into a tmpfs, where a grant
 * would show the host's files, nor above a read_only line, which would then outrank the grant. */
static struct strs grants_for(const struct remedy_pass *work, struct strs targets)
{
    const struct path_map *map = &work->inquiry->map;
    struct path_set joined = path_set_of(collapse_paths(work->layout, targets, MOST_LINES));
    struct strs grants = {0};
    for (size_t i = 0; i < targets.count; i++) {
        const char *target = targets.items[i].ptr;
        const struct path_member *grant = outermost_over(&joined, target);
        struct path_answer answer = path_map_ask(map, target);
        bool can_join =
            grant && !is_decided_by(path_map_ask(map, grant->path), PATH_TMPFS) &&
            (!is_decided_by(answer, PATH_READ_ONLY) || path_within(grant->path, answer.rule->path));
        ARRAY_PUSH(work->inquiry->arena, &grants, str_from(can_join ? grant->path : target));
    }
    return grants;
}

static const char *advise_on_denial(struct remedy_pass *work, struct denial *denial)
{
    if (denial->obstacle)
        return advise_on_obstacle(work, denial);
    if (denial->need == NEED_UNIX_SOCKETS)
        return "[sandbox] without = sockets, which opens every Unix socket on this host";
    if (denial->need == NEED_PROCESSES)
        return "[sandbox] hide_processes = false, on a host that has Landlock";
    if (denial->need == NEED_EXECUTION)
        return arena_printf(
            work->inquiry->arena, "remove %s",
            describe_line(work->inquiry->arena, &work->inquiry->policy->exec.noexec));
    if (denial->need == NEED_LINK)
        return offer_grant(work, "readable", denial->target);
    if (denial->need == NEED_SOCKET)
        return offer_grant(work, "socket", denial->target);
    const struct path_member *written = outermost_over(&work->written, denial->target);
    if (written && denial->need == NEED_WRITE)
        return add_write_grant(work, denial, written->path);
    if (written)
        return offer_grant(work, "read_write", written->path);
    const struct path_member *read = outermost_over(&work->read, denial->target);
    /* The program may go on to change what it has looked for, and read_only would then stand in the
     * way of a write grant above it. */
    return read ? offer_grant(work, "read_only", read->path)
                : offer_grant(work, "readable", outermost_over(&work->seen, denial->target)->path);
}

static void run_pass(struct remedy_pass *work)
{
    struct inquiry *inquiry = work->inquiry;
    work->network_advice = allow_network(inquiry, work->is_harmless, work->remedy);
    advise_network_for_its_files(work);
    struct strs written = grants_for(work, targets_of(work, NEED_WRITE));
    struct strs read = uncovered_paths(inquiry->arena, targets_of(work, NEED_READ), written);
    work->written = path_set_of(written);
    work->read = path_set_of(grants_for(work, read));
    work->seen = path_set_of(grants_for(work, targets_of(work, NEED_SIGHT)));
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (!is_in_pass(work, denial) || denial->advice)
            continue;
        denial->advice = advise_on_denial(work, denial);
        denial->is_protected = denial->obstacle || denial->need == NEED_UNIX_SOCKETS ||
                               denial->need == NEED_PROCESSES || denial->need == NEED_EXECUTION;
        work->remedy->is_partial |= denial->is_protected;
    }
    warn_of_carve_outs(work);
}

/* Runtimes open sockets just to see what the host has. That is no reason to open the whole
 * network, so such a denial counts only if nothing shows that its process went on. */
static void mark_idle_sockets_harmless(struct inquiry *inquiry, bool succeeded)
{
    struct set went_on = {0};
    for (size_t i = inquiry->denials.count; i-- > 0;) {
        struct denial *denial = &inquiry->denials.items[i];
        struct str process = str_from(denial->process);
        if (needs_network(denial) && !denial->ports.count)
            denial->is_harmless |= succeeded || set_find(&went_on, process) != SET_ABSENT;
        else if ((denial->need == NEED_READ || denial->need == NEED_WRITE) &&
                 !denial->is_harmless && !path_within(denial->target, "/etc"))
            set_add(inquiry->arena, &went_on, process);
    }
}

/* If nothing else explains a failure, the odd socket that was denied last may have mattered. */
static void blame_last_socket(struct inquiry *inquiry)
{
    struct denial *last = NULL;
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->need != NEED_NOTHING && !denial->is_harmless)
            return;
        if (denial->kind == ACTION_SOCKET && denial->need == NEED_NO_CONFINEMENT)
            last = denial;
    }
    if (last)
        last->is_harmless = false;
}

void find_remedy(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded,
                 struct remedy *remedy)
{
    struct remedy unused = {0};
    sift_denials(inquiry, layout, succeeded);
    mark_idle_sockets_harmless(inquiry, succeeded);
    if (!succeeded)
        blame_last_socket(inquiry);
    run_pass(&(struct remedy_pass){.inquiry = inquiry, .layout = layout, .remedy = remedy});
    run_pass(&(struct remedy_pass){
        .inquiry = inquiry, .layout = layout, .remedy = &unused, .is_harmless = true});
}
