#include "compiler/automata/compile.h"
#include "compiler/policy/reading.h"

/* Each word of a form has tables of its own, with two bytes to a cell. */
enum { MOST_TABLE_CELLS = 1 << 24 };

/* Returns false if more should not be tried: each pattern that is too large takes a while. */
static bool report_pattern(struct reading *reading, const struct value *value,
                           const struct pattern_error *error)
{
    report(reading, error->too_large ? CODE_PAST_LIMIT : CODE_BAD_PATTERN,
           place_within(value, error->offset, error->length), error->help, "%s", error->cause);
    return !error->too_large && !is_swamped(reading);
}

/* Compiling stops at the first fault; this finds them all. Returns whether there was one. */
static bool report_malformed(struct reading *reading, const struct values *values)
{
    bool found = false;
    struct pattern_error error;
    for (size_t i = 0; i < values->count && !is_swamped(reading); i++)
        if (!parse_pattern(reading->arena, DIALECT_REGEX, values->items[i].text, &error)) {
            report_pattern(reading, &values->items[i], &error);
            found = true;
        }
    return found;
}

static void compile_union(struct reading *reading, struct budget *budget,
                          enum pattern_dialect dialect, const struct values *values,
                          struct automaton *automaton)
{
    struct strs texts = {0};
    const struct value *last = NULL;
    for (size_t i = 0; i < values->count; i++)
        if (dialect == DIALECT_REGEX || name_has_wildcard(values->items[i].text)) {
            last = &values->items[i];
            ARRAY_PUSH(reading->arena, &texts, last->text);
        }
    struct pattern_error error;
    if (!last || is_spent(budget) ||
        compile_within(reading->arena, budget, dialect, texts.items, texts.count, automaton,
                       &error))
        return;
    *automaton = (struct automaton){0};
    if (dialect != DIALECT_REGEX || !report_malformed(reading, values))
        report_pattern(reading, dialect == DIALECT_REGEX ? &values->items[error.index] : last,
                       &error);
    /* The keys that follow are skipped, and their patterns are then not known. */
    reading->is_partial |= is_spent(budget);
}

static size_t table_size(const struct form *form)
{
    size_t cells = 0;
    for (size_t i = 0; i < form->count; i++)
        cells += (size_t)form->words[i].pattern.state_count * form->words[i].pattern.class_count;
    return cells;
}

static struct forms compile_forms(struct reading *reading, struct budget *budget,
                                  enum words_use use, const struct values *values)
{
    if (!values->count || is_spent(budget))
        return (struct forms){0};
    struct form *forms = ARENA_NEW(reading->arena, struct form, values->count);
    bool is_whole = true;
    for (size_t i = 0, cells = 0; i < values->count; i++) {
        struct pattern_error error;
        if (!compile_form(reading->arena, budget, use, values->items[i].text, &forms[i], &error)) {
            is_whole = false;
            if (!report_pattern(reading, &values->items[i], &error))
                break;
        } else if ((cells += table_size(&forms[i])) > MOST_TABLE_CELLS) {
            report(reading, CODE_PAST_LIMIT, values->items[i].place, "use smaller counts",
                   "this key's patterns together need more than the limit of 32 MiB of tables");
            return (struct forms){0};
        }
    }
    return is_whole ? (struct forms){forms, (uint32_t)values->count} : (struct forms){0};
}

void compile_automata(struct reading *reading)
{
    struct policy *policy = reading->policy;
    struct policy_automata *automata = &policy->automata;
    /* A launcher's policy must open even if it was built before there was such a limit. */
    struct budget *budget = reading->request->is_canonical ? NULL : &POLICY_BUDGET;
    compile_union(reading, budget, DIALECT_REGEX, &policy->args.match, &automata->match);
    compile_union(reading, budget, DIALECT_REGEX, &policy->args.deny, &automata->deny);
    compile_union(reading, budget, DIALECT_REGEX, &policy->receipt.redact, &automata->redact);
    compile_union(reading, budget, DIALECT_NAME, &policy->env.pass, &automata->pass);
    compile_union(reading, budget, DIALECT_NAME, &policy->env.remove, &automata->remove);
    automata->options = compile_forms(reading, budget, WORDS_OF_OPTION, &policy->args.option);
    automata->forms = compile_forms(reading, budget, WORDS_OF_FORM, &policy->args.form);
    compile_path_patterns(reading, budget);
}
