#include "compiler/tools/diff/grammar.h"

#include <stdlib.h>

/* What args.under never admits starts with - or @, or has a colon before its first slash. */
#define PATH_TEXT "(/.*|[^-@:/][^:/]*(/.*)?)"

struct drafter {
    struct arena *arena;
    struct grammar grammar;
    const struct set *under;
};

static uint32_t add_slot(struct drafter *drafter, struct slot slot)
{
    ARRAY_PUSH(drafter->arena, &drafter->grammar.slots, slot);
    return (uint32_t)drafter->grammar.slots.count - 1;
}

static const struct set *kept(struct arena *arena, struct set set)
{
    struct set *copy = ARENA_NEW(arena, struct set, 1);
    *copy = set;
    return copy;
}

static struct slot path_slot(const struct drafter *drafter, const struct word *word)
{
    struct arena *arena = drafter->arena;
    struct slot slot = {.kind = word->kind,
                        .prefix = str_from(word->prefix ? word->prefix : ""),
                        .directories = drafter->under};
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < slot.prefix.len; i++)
        buffer_printf(&text, "\\x%02x", (uint8_t)slot.prefix.ptr[i]);
    buffer_puts(&text, PATH_TEXT);
    slot.pattern = automaton_of(arena, DIALECT_REGEX, buffer_text(&text));
    if (word->directory) {
        struct values one = {.items = &(struct value){.text = str_from(word->directory)},
                             .count = 1};
        slot.directories =
            kept(arena, set_of_paths(arena, drafter->grammar.policy->exec.workdir.text, &one));
    }
    return slot;
}

/* Returns the place where these words start. */
static uint32_t add_words(struct drafter *drafter, const struct form *form, uint32_t next,
                          const char *key, const struct value *entry)
{
    for (size_t i = form->count; i--;) {
        const struct word *word = &form->words[i];
        if (word->kind == WORD_REST) {
            next = PLACE_FREE;
            continue;
        }
        struct slot slot = word->kind == WORD_PATTERN ? (struct slot){.pattern = &word->pattern}
                                                      : path_slot(drafter, word);
        slot.next = next;
        slot.key = key;
        slot.entry = entry;
        next = add_slot(drafter, slot);
    }
    return next;
}

static void add_free(struct drafter *drafter, struct places *places, struct slot slot)
{
    slot.next = PLACE_FREE;
    uint32_t place = add_slot(drafter, slot);
    ARRAY_PUSH(drafter->arena, places, place);
}

/* These slots stand for a whole key already. */
static void add_shared_entries(struct drafter *drafter, struct places *places)
{
    const struct policy *policy = drafter->grammar.policy;
    if (policy->args.allow_extra.number)
        add_free(drafter, places,
                 (struct slot){.pattern = automaton_of(drafter->arena, DIALECT_REGEX, STR(".*")),
                               .key = "args.allow_extra",
                               .entry = &policy->args.allow_extra});
    if (policy->args.under.count) {
        struct slot slot = path_slot(drafter, &(struct word){.kind = WORD_PATH});
        slot.key = "args.under";
        slot.entry = policy->args.under.items;
        add_free(drafter, places, slot);
    }
    for (size_t i = 0; i < policy->automata.options.count; i++) {
        uint32_t place = add_words(drafter, &policy->automata.options.items[i], PLACE_FREE,
                                   "args.option", &policy->args.option.items[i]);
        ARRAY_PUSH(drafter->arena, places, place);
    }
}

static void add_free_slots(struct drafter *drafter)
{
    struct arena *arena = drafter->arena;
    struct grammar *grammar = &drafter->grammar;
    const struct values *allow = &grammar->policy->args.allow,
                        *match = &grammar->policy->args.match;
    for (size_t i = 0; i < allow->count; i++)
        add_free(drafter, &grammar->entries,
                 (struct slot){.key = "args.allow", .entry = &allow->items[i]});
    for (size_t i = 0; i < match->count; i++)
        add_free(drafter, &grammar->entries,
                 (struct slot){.pattern = automaton_of(arena, DIALECT_REGEX, match->items[i].text),
                               .key = "args.match",
                               .entry = &match->items[i]});
    add_shared_entries(drafter, &grammar->unions);
    for (size_t i = 0; i < grammar->unions.count; i++)
        ARRAY_PUSH(arena, &grammar->entries, grammar->unions.items[i]);

    struct automaton *allowed = ARENA_NEW(arena, struct automaton, 1);
    compile_values(arena, DIALECT_LITERAL, allow, allowed);
    add_free(
        drafter, &grammar->unions,
        (struct slot){.pattern = allowed, .literals = kept(arena, set_of_values(arena, allow))});
    add_free(drafter, &grammar->unions, (struct slot){.pattern = &grammar->policy->automata.match});
}

static void add_start(struct drafter *drafter, const struct form *form, const struct value *entry)
{
    struct grammar *grammar = &drafter->grammar;
    uint32_t place = add_words(drafter, form, PLACE_DONE, "args.form", entry);
    ARRAY_PUSH(drafter->arena, &grammar->starts, place);
    uint64_t length = form->count;
    if (length && form->words[length - 1].kind == WORD_REST)
        length = grammar->entries.count ? UINT64_MAX : length - 1;
    if (length > grammar->longest)
        grammar->longest = length;
}

struct grammar grammar_of(struct arena *arena, const struct policy *policy)
{
    struct drafter drafter = {
        .arena = arena,
        .grammar = {.policy = policy},
        .under = kept(arena, set_of_paths(arena, policy->exec.workdir.text, &policy->args.under))};
    while (drafter.grammar.slots.count < PLACE_FIRST_SLOT)
        add_slot(&drafter, (struct slot){0});
    add_free_slots(&drafter);
    for (size_t i = 0; i < policy->automata.forms.count; i++)
        add_start(&drafter, &policy->automata.forms.items[i], &policy->args.form.items[i]);
    if (!policy->automata.forms.count)
        add_start(&drafter, &(struct form){&(struct word){.kind = WORD_REST}, 1}, NULL);
    if (is_set(&policy->args.max) && policy->args.max.number < drafter.grammar.longest)
        drafter.grammar.longest = policy->args.max.number;
    sort_distinct(&drafter.grammar.starts);
    return drafter.grammar;
}

static int compare_places(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

void sort_distinct(struct places *places)
{
    if (places->count < 2)
        return;
    qsort(places->items, places->count, sizeof *places->items, compare_places);
    size_t kept_count = 1;
    for (size_t i = 1; i < places->count; i++)
        if (places->items[i] != places->items[kept_count - 1])
            places->items[kept_count++] = places->items[i];
    places->count = kept_count;
}

bool can_end(const struct places *places)
{
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i] < PLACE_FIRST_SLOT)
            return true;
    return false;
}

struct places slots_at(struct arena *arena, const struct places *places,
                       const struct places *at_free)
{
    struct places slots = {0};
    for (size_t i = 0; i < places->count; i++) {
        if (places->items[i] >= PLACE_FIRST_SLOT)
            ARRAY_PUSH(arena, &slots, places->items[i]);
        for (size_t j = 0; places->items[i] == PLACE_FREE && j < at_free->count; j++)
            ARRAY_PUSH(arena, &slots, at_free->items[j]);
    }
    return slots;
}
