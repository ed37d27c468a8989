/* Looks for calls that only `to` admits. It walks `to`'s grammar breadth first, and keeps with each
 * place all the places where `from` could be after the same arguments. At each slot it tries one
 * argument for each way in which `from`'s slots there can answer. */
#include "compiler/syntax/pattern_words.h"
#include "compiler/tools/diff/path_words.h"
#include "runtime/order/match.h"

#include <inttypes.h>
#include <string.h>

enum { WORK_OF_A_WALK = 1 << 29, WORK_PER_SEARCH_SLOT = 1000, WORK_PER_TRY = 100 };

struct argument {
    uint64_t place;          /* of `to` */
    const struct slot *slot; /* that is there */
    struct str text;
    const char *path; /* the pseudo path that it stands for, if its slot takes paths */
};

struct visit {
    uint64_t place;
    struct places rivals; /* where `from` could be */
    const struct visit *before;
    struct visit *next_in_line;
    struct argument argument; /* that led here */
    uint64_t depth;
    bool was_denied;  /* by `from` */
    bool is_doubtful; /* depending on the files, `from` may have taken an argument as a path */
};

struct visits {
    struct visit *first, *last;
};

struct walk {
    const struct comparison *comparison;
    struct arena *arena;
    struct grammar from, to;
    const struct automaton *not_empty;
    struct set seen, blamed;
    struct set settled; /* entries that admit the same in both, by name_of_entry */
    struct visits queue, gains;
    int64_t work_left;
    struct budget path_budget;
};

static bool accepts(const struct automaton *automaton, struct str text)
{
    return automaton_accepts(automaton, text.ptr, text.len);
}

static const char *shown_argument(struct arena *arena, const struct argument *argument,
                                  bool by_example)
{
    static const char *const names[] = {
        [WORD_PATH] = "path", [WORD_READ] = "read", [WORD_WRITE] = "write"};
    if (!argument->path || by_example)
        return shown_word(arena, argument->text);
    return arena_printf(arena, "%s{%s:%s}", terminal_safe(arena, argument->slot->prefix),
                        names[argument->slot->kind],
                        terminal_safe(arena, pseudo_path_text(arena, argument->path)));
}

static const char *shown_call(struct arena *arena, const struct visit *last)
{
    const char **words = ARENA_NEW(arena, const char *, last->depth);
    for (const struct visit *visit = last; visit->before; visit = visit->before)
        words[visit->depth - 1] = shown_argument(arena, &visit->argument,
                                                 visit->was_denied && !visit->before->was_denied);
    struct buffer call = {.arena = arena};
    for (size_t i = 0; i < last->depth; i++)
        buffer_printf(&call, "%s%s", i ? " " : "", words[i]);
    return buffer_text(&call).ptr;
}

/* Shows one call for each entry, and for each directory of one. */
static void report(struct walk *walk, const struct visit *visit)
{
    const struct argument *last = &visit->argument;
    const char *name = arena_printf(walk->arena, "%p %s", (const void *)last->slot->entry,
                                    last->path && !last->slot->glob ? last->path : "");
    if (!set_add(walk->arena, &walk->blamed, str_from(name)))
        return;
    const char *key = visit->was_denied ? "args.deny" : last->slot->key;
    if (visit->is_doubtful)
        note_doubt(walk->comparison, key, "admits: %s", shown_call(walk->arena, visit));
    else
        note_gain(walk->comparison, key, "admits: %s", shown_call(walk->arena, visit));
}

static bool is_first_visit(struct walk *walk, const struct visit *visit)
{
    struct buffer key = {.arena = walk->arena};
    buffer_printf(&key, "%" PRIx64 " %d ", visit->place, visit->is_doubtful);
    for (size_t i = 0; i < visit->rivals.count; i++)
        buffer_printf(&key, "%" PRIx64 " ", visit->rivals.items[i]);
    return set_add(walk->arena, &walk->seen, buffer_text(&key));
}

static void arrive(struct walk *walk, const struct visit *visit)
{
    bool is_gain = visit->place < PLACE_FIRST_SLOT && !can_end(&visit->rivals);
    if (!is_gain && !is_first_visit(walk, visit))
        return;
    struct visit *copy = ARENA_NEW(walk->arena, struct visit, 1);
    *copy = *visit;
    struct visits *line = is_gain ? &walk->gains : &walk->queue;
    *(line->last ? &line->last->next_in_line : &line->first) = copy;
    line->last = copy;
}

/* A sure example is better than a shorter one that is in doubt. */
static void report_gains(struct walk *walk, bool doubtful)
{
    for (const struct visit *gain = walk->gains.first; gain; gain = gain->next_in_line)
        if (gain->is_doubtful == doubtful)
            report(walk, gain);
}

/* Whether a slot of `from` surely admits the argument, and grants at least as much for it. */
static bool covers(const struct walk *walk, const struct slot *rival,
                   const struct argument *argument)
{
    enum word_kind kind = argument->slot->kind;
    if (kind > WORD_PATH && kind > rival->kind && walk->from.policy->confined)
        return false;
    if (rival->kind != WORD_PATTERN)
        return argument->path && str_equal(rival->prefix, argument->slot->prefix) &&
               slot_admits_path(rival, argument->path);
    if (rival->literals && !argument->slot->pattern)
        return set_find(rival->literals, argument->text) != SET_ABSENT;
    return accepts(rival->pattern, argument->text);
}

static void try_argument(struct walk *walk, const struct visit *visit, const struct places *rivals,
                         struct argument argument)
{
    struct visit next = {.before = visit,
                         .argument = argument,
                         .depth = visit->depth + 1,
                         .was_denied = visit->was_denied,
                         .is_doubtful = visit->is_doubtful};
    bool is_denied = accepts(&walk->from.policy->automata.deny, argument.text);
    walk->work_left -= WORK_PER_TRY + (int64_t)rivals->count;
    for (size_t i = 0; i < rivals->count; i++) {
        const struct slot *rival = slot_at(&walk->from, rivals->items[i]);
        if (!covers(walk, rival, &argument))
            next.is_doubtful |= rival->kind != WORD_PATTERN && !argument.path && !is_denied &&
                                accepts(rival->pattern, argument.text);
        else if (is_denied)
            next.was_denied = true;
        else
            add_places_after(walk->arena, &walk->from, rivals->items[i], &next.rivals);
    }
    sort_distinct(&next.rivals);
    struct places places = {0};
    add_places_after(walk->arena, &walk->to, argument.place, &places);
    for (size_t i = 0; i < places.count; i++) {
        next.place = places.items[i];
        arrive(walk, &next);
    }
}

/* Returns arguments that fit a slot of `to`, the empty one last since it shows the least. */
static struct strs examples_for(struct walk *walk, const struct slot *slot,
                                const struct places *rivals)
{
    enum { BINDING = 2, FIXED = 4 };
    struct strs examples = {0};
    if (!slot->pattern) {
        if (!accepts(&walk->to.policy->automata.deny, slot->entry->text))
            ARRAY_PUSH(walk->arena, &examples, slot->entry->text);
        return examples;
    }
    size_t count = FIXED + rivals->count;
    struct arena scratch = {0};
    struct demand *demands = ARENA_NEW(&scratch, struct demand, count);
    demands[0] = (struct demand){slot->pattern, true};
    demands[1] = (struct demand){&walk->to.policy->automata.deny, false};
    demands[2].automaton = &walk->from.policy->automata.deny;
    demands[3].automaton = walk->not_empty;
    for (size_t i = 0; i < rivals->count; i++)
        demands[FIXED + i].automaton = slot_at(&walk->from, rivals->items[i])->pattern;
    walk->work_left -= (int64_t)count * WORK_PER_SEARCH_SLOT;
    if (find_examples(walk->arena, demands, count, BINDING, &examples) == SEARCH_GAVE_UP)
        walk->work_left = -1;
    arena_free(&scratch);
    if (examples.count > 1 && !examples.items[0].len) {
        memmove(examples.items, examples.items + 1, (examples.count - 1) * sizeof(struct str));
        examples.items[examples.count - 1] = STR("");
    }
    return examples;
}

static struct strs paths_for(struct walk *walk, const struct slot *slot,
                             const struct places *rivals)
{
    struct slot_list alike = {0};
    struct strs paths = {0};
    for (size_t i = 0; i < rivals->count; i++) {
        const struct slot *rival = slot_at(&walk->from, rivals->items[i]);
        if (rival->directories && str_equal(rival->prefix, slot->prefix))
            ARRAY_PUSH(walk->arena, &alike, rival);
    }
    if (!add_path_examples(walk->arena, &walk->path_budget, slot, &alike, &paths))
        walk->work_left = -1;
    return paths;
}

static void try_slot(struct walk *walk, const struct visit *visit, const struct places *rivals,
                     uint64_t place)
{
    const struct slot *slot = slot_at(&walk->to, place);
    struct strs examples = examples_for(walk, slot, rivals);
    struct strs paths = slot->directories ? paths_for(walk, slot, rivals) : (struct strs){0};
    for (size_t i = 0; i < examples.count; i++) {
        struct argument argument = {.place = place, .slot = slot, .text = examples.items[i]};
        if (slot->kind == WORD_PATTERN)
            try_argument(walk, visit, rivals, argument);
        for (size_t j = 0; j < paths.count; j++) {
            argument.path = paths.items[j].ptr;
            try_argument(walk, visit, rivals, argument);
        }
    }
}

static struct str name_of_entry(struct arena *arena, const char *key, const struct value *entry)
{
    return str_from(arena_printf(arena, "%s %s", key, entry->text.ptr));
}

/* Spares large policies most of the walk: an entry that `from` has too needs no look
 * where `from` could just as well start it. */
static bool is_settled(const struct walk *walk, const struct visit *visit, const struct slot *slot)
{
    bool is_free = visit->rivals.count == 1 && visit->rivals.items[0] == PLACE_FREE;
    bool could_start = strcmp(slot->key, "args.form") == 0
                           ? !visit->before
                           : is_free && visit->place < PLACE_FIRST_SLOT;
    return could_start && set_find(&walk->settled, name_of_entry(walk->arena, slot->key,
                                                                 slot->entry)) != SET_ABSENT;
}

static void go_on(struct walk *walk, const struct visit *visit, const struct places *places)
{
    if (visit->depth >= walk->to.longest)
        return;
    struct places rivals = slots_at(walk->arena, &visit->rivals, &walk->from.unions);
    struct places slots = slots_at(walk->arena, places, &walk->to.entries);
    for (size_t i = 0; i < slots.count && walk->work_left >= 0; i++)
        if (!is_settled(walk, visit, slot_at(&walk->to, slots.items[i])))
            try_slot(walk, visit, &rivals, slots.items[i]);
}

static void compare_grammars(struct walk *walk)
{
    if (can_end(&walk->to.starts) && !can_end(&walk->from.starts))
        note_gain(walk->comparison, "args.form", "admits a call with no arguments");
    const struct visit start = {.rivals = walk->from.starts};
    go_on(walk, &start, &walk->to.starts);
    for (const struct visit *visit = walk->queue.first; visit && walk->work_left >= 0;
         visit = visit->next_in_line) {
        go_on(walk, visit, &(struct places){.items = &(uint64_t){visit->place}, .count = 1});
    }
    report_gains(walk, false);
    report_gains(walk, true);
    if (walk->work_left < 0)
        note_doubt(walk->comparison, "args", "admits more: the patterns are too large to compare");
}

static void settle(struct walk *walk, const char *key, const struct value *entry)
{
    set_add(walk->arena, &walk->settled, name_of_entry(walk->arena, key, entry));
}

static void settle_all(struct walk *walk, const char *key, const struct values *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        settle(walk, key, &entries->items[i]);
}

/* The same text may admit more if `deny` or `under` changed, and a `...` if any other key did. */
static void settle_common_entries(struct walk *walk)
{
    struct arena *arena = walk->arena;
    const struct policy *from = walk->from.policy, *to = walk->to.policy;
    if (!values_within(arena, &from->args.deny, &to->args.deny) ||
        !values_within(arena, &to->args.under, &from->args.under))
        return;
    settle_all(walk, "args.allow", &from->args.allow);
    settle_all(walk, "args.match", &from->args.match);
    settle_all(walk, "args.option", &from->args.option);
    bool is_rest_settled = free_words_within(arena, to, from);
    for (size_t i = 0; i < from->automata.forms.count; i++)
        if (is_rest_settled || !form_has_rest(&from->automata.forms.items[i]))
            settle(walk, "args.form", &from->args.form.items[i]);
}

void compare_arguments(const struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    const struct value *most = &comparison->from->args.max;
    struct walk walk = {.comparison = comparison,
                        .arena = arena,
                        .from = grammar_of(arena, comparison->from),
                        .to = grammar_of(arena, comparison->to),
                        .not_empty = automaton_of(arena, DIALECT_REGEX, STR(".+")),
                        .work_left = WORK_OF_A_WALK,
                        .path_budget = POLICY_BUDGET};
    settle_common_entries(&walk);
    size_t changes_before = comparison->changes->count;
    compare_grammars(&walk);
    if (comparison->from->confined && comparison->changes->count == changes_before)
        compare_precedence(comparison, &walk.from, &walk.to);
    if (comparison->changes->count == changes_before)
        compare_wildcards(comparison, &walk.from, &walk.to);
    if (is_set(most) && walk.to.longest > most->number)
        note_gain(comparison, "args.max", "admits more than %s argument%s", most->text.ptr,
                  most->number == 1 ? "" : "s");
}
