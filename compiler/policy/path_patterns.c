/* The lines of fs.hide and fs.read_only that have wildcards. */
#include "compiler/automata/glob_automaton.h"
#include "compiler/policy/canonical.h"
#include "compiler/policy/lookalike.h"
#include "compiler/policy/preset_automata.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"

static void report_glob(struct reading *reading, const struct value *value,
                        const struct pattern_error *error)
{
    size_t sign = value->text.len - granted_path(value->text).len;
    report(reading, error->too_large ? CODE_PAST_LIMIT : CODE_BAD_PATTERN,
           place_within(value, sign + error->offset, error->length),
           arena_printf(reading->arena,
                        "%s; for a path with no wildcards, write `%%=` in place of `=`",
                        error->help),
           "%s", error->cause);
}

/* Without its escapes the path is exact, so a slip in it has to be seen first. */
static void unescape(struct arena *arena, struct entry *entry, struct str path)
{
    struct str text = entry->value.text;
    if (find_lookalike(arena, entry->key, text).likeness)
        return;
    entry->value.text =
        str_from(arena_printf(arena, "%s%s", str_starts_with(text, "-") ? "-" : "", path.ptr));
    entry->is_typed = false;
}

static void make_pattern(struct reading *reading, struct entry *entry, const struct glob *glob)
{
    struct value *value = &entry->value;
    if (!survives_a_line(value->text))
        report(reading, CODE_BAD_PATTERN, value->place, "write `?` in its place",
               "a pattern cannot hold a `#`, or a character that cannot be shown");
    value->pattern = ARENA_NEW(reading->arena, struct path_pattern, 1);
    *value->pattern =
        (struct path_pattern){.written = value->text.ptr,
                              .directory = glob->directory.ptr,
                              .hides = entry->key->offset == offsetof(struct policy, fs.hide)};
}

void read_wildcards(struct reading *reading, struct entry *entry)
{
    struct str path = granted_path(entry->value.text);
    if (!entry->key->takes_wildcards || !is_glob(path))
        return;
    struct arena scratch = {0};
    struct glob glob;
    struct pattern_error error;
    if (!parse_glob(&scratch, path, &glob, &error)) {
        report_glob(reading, &entry->value, &error);
        entry->is_typed = false;
    } else if (glob.names.count) {
        glob.directory.ptr = str_copy(reading->arena, glob.directory);
        make_pattern(reading, entry, &glob);
    } else {
        unescape(reading->arena, entry, glob.directory);
    }
    arena_free(&scratch);
}

static bool find_ready_automaton(struct path_pattern *pattern)
{
    struct str path = granted_path(str_from(pattern->written)), name, rest;
    while (str_cut(path, '/', &name, &rest) && !is_glob(name))
        path = rest;
    for (const struct preset_automaton *each = preset_automata; each->glob; each++) {
        if (str_is(path, each->glob)) {
            pattern->rest = each->automaton;
            return true;
        }
    }
    return false;
}

/* Returns false if more should not be tried. */
static bool compile_pattern(struct reading *reading, struct budget *budget,
                            const struct value *value)
{
    if (find_ready_automaton(value->pattern))
        return true;
    struct glob glob = glob_of(reading->arena, value->pattern);
    if (!compile_glob(reading->arena, budget, &glob, &value->pattern->rest) || is_spent(budget)) {
        report(reading, CODE_PAST_LIMIT, value->place,
               "use fewer wildcards, above all after a `*` or a `**`",
               is_spent(budget)
                   ? "the policy's patterns together take more than the limit of work to compile"
                   : "this pattern needs too large an automaton");
        return false;
    }
    if (!value->pattern->rest.next)
        report(reading, CODE_BAD_PATTERN, value->place, "take an alternative out of the `!(...)`",
               "this pattern matches nothing");
    return true;
}

static bool compile_list(struct reading *reading, struct budget *budget,
                         const struct values *values, struct path_pattern *compiled)
{
    struct path_patterns *patterns = &reading->policy->automata.paths;
    for (size_t i = 0; i < values->count; i++) {
        const struct value *value = &values->items[i];
        if (!value->pattern)
            continue;
        if (patterns->count == POLICY_PATH_PATTERN_LIMIT) {
            report(reading, CODE_PAST_LIMIT, value->place,
                   "cover several with one pattern, or name paths without wildcards",
                   "[fs] has more than the limit of 256 patterns");
            return false;
        }
        if (!compile_pattern(reading, budget, value))
            return false;
        compiled[patterns->count++] = *value->pattern;
    }
    return true;
}

void compile_path_patterns(struct reading *reading, struct budget *budget)
{
    struct policy *policy = reading->policy;
    size_t most = policy->fs.read_only.count + policy->fs.hide.count;
    if (!most || is_spent(budget))
        return;
    struct path_pattern *compiled =
        ARENA_NEW(reading->arena, struct path_pattern,
                  most < POLICY_PATH_PATTERN_LIMIT ? most : POLICY_PATH_PATTERN_LIMIT);
    if (compile_list(reading, budget, &policy->fs.read_only, compiled))
        compile_list(reading, budget, &policy->fs.hide, compiled);
    policy->automata.paths.items = policy->automata.paths.count ? compiled : NULL;
}
