/* What the keys of [fs] mean together. The path map answers, as it does for a launch. */
#include "compiler/lint/rules.h"
#include "compiler/policy/written_paths.h"
#include "runtime/order/match.h"

/* Stands for the caller's home, so that `~/..` has somewhere to lead. */
#define SOME_HOME "/home/~"

static bool covers_a_home(struct arena *arena, const char *pseudo)
{
    static const char *const homes[] = {SOME_HOME, "/root", "/Users"};
    struct str text = pseudo_path_text(arena, pseudo);
    if (str_take_prefix(&text, "~"))
        text = str_from(arena_printf(arena, SOME_HOME "%s", text.ptr));
    const char *path = path_normal(text.ptr, STEPS_TAKEN);
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (path_within(homes[i], path))
            return true;
    return false;
}

static void check_write_grant(struct reading *reading, struct arena *scratch,
                              const struct path_map *map, const struct value *grant)
{
    const struct policy *policy = reading->policy;
    const char *path = pseudo_grant_path(scratch, policy, grant);
    const struct path_rule *decider = path_map_ask(map, path).rule;
    if (decider->kind != PATH_WRITABLE)
        advise(reading, CODE_NO_EFFECT, grant->place, "remove one of the two lines",
               "this grant has no effect, because `%s` names %s, and wins",
               field_key(policy, entries_of_kind(policy, decider->kind))->name,
               decider->pattern                   ? "it by a pattern"
               : path_within(decider->path, path) ? "the same path"
                                                  : "a directory above it");
    else if (covers_a_home(scratch, path))
        advise(reading, CODE_WIDE_WRITE, grant->place,
               "grant only the directories that the program writes",
               "the program may write start-up files, and so get out of its confinement");
}

static void check_write_grants(struct reading *reading, const struct path_map *map)
{
    const struct values *grants = &reading->policy->fs.read_write;
    struct arena scratch = {0};
    for (size_t i = 0; i < grants->count; i++, arena_reset(&scratch))
        if (grants->items[i].place.source->kind != SOURCE_PRESET)
            check_write_grant(reading, &scratch, map, &grants->items[i]);
    arena_free(&scratch);
}

/* The write grants of presets are devices. */
static bool may_meet_a_write_grant(const struct path_map *map, const char *directory)
{
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (rule->kind == PATH_WRITABLE &&
            ((const struct value *)rule->line)->place.source->kind != SOURCE_PRESET &&
            (!has_same_start(rule->path, directory) || path_within(rule->path, directory) ||
             path_within(directory, rule->path)))
            return true;
    return pseudo_path_start(directory) == START_SCRATCH;
}

/* After an error a line may be a pattern only by a slip, and a write grant may have been lost. */
static void check_read_only_patterns(struct reading *reading, const struct path_map *map)
{
    const struct policy_automata *automata = &reading->policy->automata;
    if (!is_complete(reading) || reading->diagnostics->totals[SEVERITY_ERROR] ||
        has_write_word(&automata->forms, &automata->options))
        return;
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next) {
        const struct value *line = rule->line;
        if (rule->kind == PATH_READ_ONLY && !may_meet_a_write_grant(map, rule->path))
            advise(reading, CODE_NO_EFFECT, line->place,
                   "to grant reading, name the directory; for a path with no wildcards, write `%=` "
                   "in place of `=`",
                   "a pattern grants nothing, and this one lies beneath no write grant%s",
                   is_optional_grant(line) ? "" : ", so each launch would be refused");
    }
}

static void check_record(struct reading *reading, const struct path_map *map,
                         const struct value *record)
{
    if (record->text.len &&
        path_map_ask(map, pseudo_path(reading->arena, record->text)).access == MAY_WRITE)
        advise(reading, CODE_WRITABLE_RECORD, record->place, "move it out of the write grants",
               "the program could change this file, so each launch would be refused");
}

void check_grants(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    struct memory_mark mark = mark_memory();
    struct path_map map = written_path_map(reading->arena, policy);
    check_write_grants(reading, &map);
    check_read_only_patterns(reading, &map);
    check_record(reading, &map, &policy->receipt.log);
    check_record(reading, &map, &policy->exec.lock);
    check_namespaces(reading, &map);
    release_memory(mark);
}
