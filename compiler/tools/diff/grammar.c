#include "compiler/tools/diff/grammar.h"

#include "compiler/syntax/pattern_words.h"

#include <stdlib.h>

/* What args.under never admits starts with - or @, or has a colon before its first slash. */
#define PATH_TEXT "(/.*|[^-@:/][^:/]*(/.*)?)"

static const struct word any_path = {.kind = WORD_PATH};

struct builder {
    struct arena *arena;
    struct grammar grammar;
};

static uint32_t add_slot(struct builder *builder, struct slot slot)
{
    ARRAY_PUSH(builder->arena, &builder->grammar.slots, slot);
    return (uint32_t)builder->grammar.slots.count - 1;
}

static const struct set *kept(struct arena *arena, struct set set)
{
    struct set *copy = ARENA_NEW(arena, struct set, 1);
    *copy = set;
    return copy;
}

static const struct path_set *directories_of(struct arena *arena, const struct policy *policy,
                                             const struct word *word)
{
    struct path_set *directories = ARENA_NEW(arena, struct path_set, 1);
    add_word_directories(arena, policy, word, directories);
    return directories;
}

struct slot slot_of_word(struct arena *arena, const struct grammar *grammar,
                         const struct word *word)
{
    if (word->kind == WORD_PATTERN)
        return (struct slot){.pattern = &word->pattern};
    struct slot slot = {.kind = word->kind,
                        .glob = word->glob ? word : NULL,
                        .repeats = word->repeats,
                        .prefix = str_from(word->prefix ? word->prefix : ""),
                        .directories = word->directory
                                           ? directories_of(arena, grammar->policy, word)
                                           : grammar->under};
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < slot.prefix.len; i++)
        buffer_printf(&text, "\\x%02x", (uint8_t)slot.prefix.ptr[i]);
    buffer_puts(&text, PATH_TEXT);
    slot.pattern = automaton_of(arena, DIALECT_REGEX, buffer_text(&text));
    return slot;
}

/* Returns the place where these words start. */
static uint64_t add_words(struct builder *builder, const struct form *form, uint64_t next,
                          const char *key, const struct value *entry)
{
    for (size_t i = form->count; i--;) {
        const struct word *word = &form->words[i];
        if (word->kind == WORD_REST) {
            next = next << PLACE_SHIFT | PLACE_FREE;
            continue;
        }
        struct slot slot = slot_of_word(builder->arena, &builder->grammar, word);
        slot.next = next;
        slot.key = key;
        slot.entry = entry;
        next = add_slot(builder, slot);
    }
    return next;
}

static void add_free(struct builder *builder, struct places *places, struct slot slot)
{
    slot.next = PLACE_FREE;
    uint32_t place = add_slot(builder, slot);
    ARRAY_PUSH(builder->arena, places, place);
}

/* These slots stand for a whole key already. */
static void add_shared_entries(struct builder *builder, struct places *places)
{
    const struct policy *policy = builder->grammar.policy;
    if (policy->args.allow_extra.number)
        add_free(builder, places,
                 (struct slot){.pattern = automaton_of(builder->arena, DIALECT_REGEX, STR(".*")),
                               .key = "args.allow_extra",
                               .entry = &policy->args.allow_extra});
    if (policy->args.under.count) {
        struct slot slot = slot_of_word(builder->arena, &builder->grammar, &any_path);
        slot.key = "args.under";
        slot.entry = policy->args.under.items;
        add_free(builder, places, slot);
    }
    for (size_t i = 0; i < policy->automata.options.count; i++) {
        uint64_t place = add_words(builder, &policy->automata.options.items[i], PLACE_FREE,
                                   "args.option", &policy->args.option.items[i]);
        ARRAY_PUSH(builder->arena, places, place);
    }
}

static void add_free_slots(struct builder *builder)
{
    struct arena *arena = builder->arena;
    struct grammar *grammar = &builder->grammar;
    const struct values *allow = &grammar->policy->args.allow,
                        *match = &grammar->policy->args.match;
    for (size_t i = 0; i < allow->count; i++)
        add_free(builder, &grammar->entries,
                 (struct slot){.key = "args.allow", .entry = &allow->items[i]});
    for (size_t i = 0; i < match->count; i++)
        add_free(builder, &grammar->entries,
                 (struct slot){.pattern = automaton_of(arena, DIALECT_REGEX, match->items[i].text),
                               .key = "args.match",
                               .entry = &match->items[i]});
    add_shared_entries(builder, &grammar->unions);
    for (size_t i = 0; i < grammar->unions.count; i++)
        ARRAY_PUSH(arena, &grammar->entries, grammar->unions.items[i]);

    struct automaton *allowed = ARENA_NEW(arena, struct automaton, 1);
    compile_values(arena, DIALECT_LITERAL, allow, allowed);
    add_free(
        builder, &grammar->unions,
        (struct slot){.pattern = allowed, .literals = kept(arena, set_of_values(arena, allow))});
    add_free(builder, &grammar->unions, (struct slot){.pattern = &grammar->policy->automata.match});
}

static void add_start(struct builder *builder, const struct form *form, const struct value *entry)
{
    struct grammar *grammar = &builder->grammar;
    uint64_t place = add_words(builder, form, PLACE_DONE, "args.form", entry);
    ARRAY_PUSH(builder->arena, &grammar->starts, place);
    uint64_t length = form->count;
    if (form_stretches(form))
        length = grammar->entries.count || form_stretches(form) > form_has_rest(form) ? UINT64_MAX
                                                                                      : length - 1;
    if (length > grammar->longest)
        grammar->longest = length;
}

struct grammar grammar_of(struct arena *arena, const struct policy *policy)
{
    struct builder builder = {
        .arena = arena,
        .grammar = {.policy = policy, .under = directories_of(arena, policy, &any_path)}};
    while (builder.grammar.slots.count < PLACE_FIRST_SLOT)
        add_slot(&builder, (struct slot){0});
    add_free_slots(&builder);
    for (size_t i = 0; i < policy->automata.forms.count; i++)
        add_start(&builder, &policy->automata.forms.items[i], &policy->args.form.items[i]);
    if (!policy->automata.forms.count)
        add_start(&builder, &(struct form){&(struct word){.kind = WORD_REST}, 1}, NULL);
    if (is_set(&policy->args.max) && policy->args.max.number < builder.grammar.longest)
        builder.grammar.longest = policy->args.max.number;
    sort_distinct(&builder.grammar.starts);
    return builder.grammar;
}

bool free_words_within(struct arena *arena, const struct policy *part, const struct policy *whole)
{
    return part->args.allow_extra.number <= whole->args.allow_extra.number &&
           values_within(arena, &part->args.allow, &whole->args.allow) &&
           values_within(arena, &part->args.match, &whole->args.match) &&
           values_within(arena, &part->args.option, &whole->args.option);
}

static int compare_places(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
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
        uint64_t place = places->items[i], following = place >> PLACE_SHIFT;
        if ((uint32_t)place >= PLACE_FIRST_SLOT)
            ARRAY_PUSH(arena, &slots, place);
        if ((uint32_t)place != PLACE_FREE)
            continue;
        if (following)
            ARRAY_PUSH(arena, &slots, following);
        for (size_t j = 0; j < at_free->count; j++)
            ARRAY_PUSH(arena, &slots, following << PLACE_SHIFT | at_free->items[j]);
    }
    return slots;
}

const struct slot *slot_at(const struct grammar *grammar, uint64_t place)
{
    return &grammar->slots.items[(uint32_t)place];
}

void add_places_after(struct arena *arena, const struct grammar *grammar, uint64_t place,
                      struct places *places)
{
    const struct slot *slot = slot_at(grammar, place);
    ARRAY_PUSH(arena, places, (place >> PLACE_SHIFT << PLACE_SHIFT) | slot->next);
    if (slot->repeats)
        ARRAY_PUSH(arena, places, place);
}
