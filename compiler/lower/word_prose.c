#include "compiler/lower/word_prose.h"

#include "compiler/automata/compile.h"
#include "compiler/automata/witness.h"
#include "compiler/lower/pattern_prose.h"
#include "compiler/policy/argument_numbers.h"
#include "runtime/admit/template.h"

#include <string.h>

/* In bytes. */
enum { LONGEST_LITERAL = 100, WORD_ROOM = 100, NOTE_ROOM = 80 };

enum { WORK_OF_A_BYTE = 16 };

#define HIDDEN "<redacted>"
#define UNTOLD "<text that the policy admits>"

/* One argument, and what besides its own pattern decides whether it is admitted. */
struct slot {
    const struct automaton *pattern; /* null for a literal */
    size_t number;
    const struct automaton *not_names; /* with no tables, unless it must be a name */
};

static struct automaton compiled(struct describing *work, struct str pattern)
{
    struct automaton automaton = {0};
    struct pattern_error error;
    if (is_spent(&work->budget) ||
        !compile_within(work->arena, &work->budget, DIALECT_REGEX, &pattern, 1, &automaton, &error))
        return (struct automaton){0};
    return automaton;
}

struct describing begin_describing(struct arena *arena, const struct policy *policy)
{
    /* A small part of what the patterns themselves may take. */
    struct describing work = {.arena = arena, .policy = policy, .budget = {INT64_C(1) << 26}};
    if (records_arguments(policy))
        work.not_names = compiled(&work, STR(".*/.*|[. ]*"));
    return work;
}

bool is_full(const struct listing *listing)
{
    return listing->text.length >= listing->room;
}

void list_entry(struct listing *listing, const char *entry)
{
    if (!entry || set_find(&listing->shown, str_from(entry)) != SET_ABSENT)
        return;
    if (is_full(listing)) {
        listing->left_out++;
        return;
    }
    buffer_printf(&listing->text, "%s%s", listing->text.length ? listing->separator : "", entry);
    set_add(listing->text.arena, &listing->shown, str_from(entry));
}

static bool accepts(const struct automaton *automaton, struct str word)
{
    return automaton_accepts(automaton, word.ptr, word.len);
}

static enum search search_for(struct describing *work, const struct demand *demands, size_t count,
                              struct str *word)
{
    return is_spent(&work->budget)
               ? SEARCH_GAVE_UP
               : find_witness_within(work->arena, &work->budget, demands, count, word);
}

static bool may_overlap(struct describing *work, const struct automaton *one,
                        const struct automaton *other)
{
    const struct demand demands[] = {{one, true}, {other, true}};
    struct str word;
    return other->next && search_for(work, demands, COUNT_OF(demands), &word) != SEARCH_NONE;
}

/* Whether a word of args.template may be redacted once this argument is in it. A null `value` is
 * any. Where another argument is in it too, only the text before the first can rule that out. */
static bool may_fill_secret(const struct automaton *redact, const char *word, size_t number,
                            struct str value)
{
    size_t state = 1;
    bool is_used = false, is_open = false;
    do {
        struct piece piece = next_piece(&(struct anchors){0}, &word);
        if (!is_open)
            state = automaton_run(redact, state, piece.literal, strlen(piece.literal));
        is_used |= piece.number == number;
        is_open |= piece.number && (piece.number != number || !value.ptr);
        if (piece.number && !is_open)
            state = automaton_run(redact, state, value.ptr, value.len);
    } while (*word);
    return is_used && state != 0 && (is_open || redact->accepting[state]);
}

/* Once the budget is spent, the answer is the one that shows less. */
static bool may_be_secret_in_template(struct describing *work, size_t number, struct str value)
{
    const struct values *template = &work->policy->args.template;
    const struct automaton *redact = &work->policy->automata.redact;
    for (size_t i = 0; number && redact->next && i < template->count; i++) {
        spend(&work->budget, (int64_t) template->items[i].text.len * WORK_OF_A_BYTE);
        if (is_spent(&work->budget) ||
            may_fill_secret(redact, template->items[i].text.ptr, number, value))
            return true;
    }
    return false;
}

static const char *shown_value(struct describing *work, struct str value, size_t number)
{
    if (accepts(&work->policy->automata.redact, value) ||
        may_be_secret_in_template(work, number, value))
        return NULL;
    if (value.len <= LONGEST_LITERAL)
        return shown_literal(work->arena, value);
    value.len = LONGEST_LITERAL;
    while (value.len > 0 && is_continuation(value.ptr[value.len]))
        value.len--;
    return arena_printf(work->arena, "%s<and so on>", shown_literal(work->arena, value));
}

static struct slot slot_for(struct describing *work, const struct automaton *pattern, size_t number,
                            bool is_path)
{
    static const struct automaton nothing = {0};
    const struct policy *policy = work->policy;
    if (!number || !work->not_names.next)
        return (struct slot){pattern, number, &nothing};
    spend(&work->budget,
          (int64_t)(policy->receipt.inputs.count + policy->receipt.outputs.count) * WORK_OF_A_BYTE);
    bool is_name = is_spent(&work->budget) || records_as_name(policy, number, is_path);
    return (struct slot){pattern, number, is_name ? &work->not_names : &nothing};
}

static const char *literal_in(struct describing *work, struct slot slot, struct str literal)
{
    if ((slot.pattern && !accepts(slot.pattern, literal)) ||
        accepts(&work->policy->automata.deny, literal) || accepts(slot.not_names, literal))
        return NULL;
    const char *shown = shown_value(work, literal, slot.number);
    return shown ? shown : HIDDEN;
}

const char *describe_literal(struct describing *work, struct str literal)
{
    return literal_in(work, slot_for(work, NULL, 0, false), literal);
}

/* The shortest word may be empty, which would show nothing of the pattern. */
static const char *describe_by_example(struct describing *work, struct slot slot)
{
    const struct policy_automata *automata = &work->policy->automata;
    const struct automaton empty = compiled(work, STR("^$"));
    const struct demand demands[] = {{slot.pattern, true},
                                     {&automata->deny, false},
                                     {slot.not_names, false},
                                     {&automata->redact, false},
                                     {&empty, false}};
    struct str example;
    enum search result = search_for(work, demands, COUNT_OF(demands), &example);
    if (result == SEARCH_GAVE_UP || (result == SEARCH_FOUND && example.len > LONGEST_LITERAL))
        return UNTOLD;
    if (result == SEARCH_NONE && literal_in(work, slot, STR("")))
        return literal_in(work, slot, STR(""));
    const char *shown = result == SEARCH_FOUND ? shown_value(work, example, slot.number) : NULL;
    return shown ? arena_printf(work->arena, "<text such as %s>", shown) : HIDDEN;
}

static bool admits_nothing(struct describing *work, struct slot slot)
{
    const struct demand demands[] = {
        {slot.pattern, true}, {&work->policy->automata.deny, false}, {slot.not_names, false}};
    struct str word;
    return search_for(work, demands, COUNT_OF(demands), &word) == SEARCH_NONE;
}

static void note_exceptions(struct describing *work, struct slot slot)
{
    work->needs_deny_note =
        work->needs_deny_note || may_overlap(work, slot.pattern, &work->policy->automata.deny);
    if (may_overlap(work, slot.pattern, slot.not_names))
        work->needs_name_note = true;
}

static const char *describe_open_pattern(struct describing *work, struct slot slot,
                                         const struct pattern *alternative)
{
    struct prose prose = read_pattern(work->arena, alternative);
    const struct policy_automata *automata = &work->policy->automata;
    if (prose.text && !automata->deny.next && !automata->redact.next && !slot.not_names->next)
        return prose.text;
    struct automaton own;
    if (is_spent(&work->budget) || !compile_tree(work->arena, &work->budget, alternative, &own))
        return UNTOLD;
    slot.pattern = &own;
    if (admits_nothing(work, slot))
        return NULL;
    bool may_tell_secret =
        prose.has_values && (may_overlap(work, slot.pattern, &automata->redact) ||
                             may_be_secret_in_template(work, slot.number, (struct str){0}));
    if (!prose.text || may_tell_secret)
        return describe_by_example(work, slot);
    note_exceptions(work, slot);
    return prose.text;
}

static struct patterns alternatives_of(struct describing *work, struct str pattern)
{
    struct pattern_error error;
    struct patterns alternatives = {0};
    const struct pattern *tree = parse_pattern(work->arena, DIALECT_REGEX, pattern, &error);
    if (tree)
        split_alternatives(work->arena, tree, &alternatives);
    return alternatives;
}

static void list_alternatives(struct describing *work, struct slot slot, struct str pattern,
                              struct listing *listing)
{
    struct patterns alternatives = alternatives_of(work, pattern);
    for (size_t i = 0; i < alternatives.count; i++) {
        struct strs words;
        if (is_full(listing))
            listing->left_out++;
        else if (!list_words(work->arena, alternatives.items[i], &words))
            list_entry(listing, describe_open_pattern(work, slot, alternatives.items[i]));
        else
            for (size_t j = 0; j < words.count; j++)
                list_entry(listing, literal_in(work, slot, words.items[j]));
    }
}

void list_pattern(struct describing *work, struct str pattern, struct listing *listing)
{
    list_alternatives(work, slot_for(work, &work->policy->automata.match, 0, false), pattern,
                      listing);
}

static const char *shown_place(struct describing *work, const char *place)
{
    const char *shown = shown_value(work, str_from(place), 0);
    return shown ? shown : "a place that is redacted";
}

const char *describe_under(struct describing *work)
{
    const struct values *under = &work->policy->args.under;
    struct listing places = {.text.arena = work->arena, .separator = " or ", .room = NOTE_ROOM};
    for (size_t i = 0; i < under->count; i++)
        list_entry(&places, shown_place(work, under->items[i].text.ptr));
    if (places.left_out)
        buffer_printf(&places.text, " or %zu more", places.left_out);
    return buffer_text(&places.text).ptr;
}

/* A path's text is free, but for its prefix and the first bytes that no path may have. */
static struct automaton texts_of_path(struct describing *work, const char *prefix)
{
    struct buffer pattern = {.arena = work->arena};
    for (; prefix && *prefix; prefix++)
        buffer_printf(&pattern, "\\x%02x", (unsigned char)*prefix);
    buffer_puts(&pattern, "[^-@~].*");
    return compiled(work, buffer_text(&pattern));
}

static const char *describe_path(struct describing *work, const struct word *word, size_t number)
{
    static const char *const nouns[] = {
        [WORD_PATH] = "path", [WORD_READ] = "file", [WORD_WRITE] = "file to write"};
    if (work->policy->automata.deny.next) {
        const struct automaton texts = texts_of_path(work, word->prefix);
        const struct slot slot = slot_for(work, &texts, 0, true);
        if (texts.next && admits_nothing(work, slot))
            return NULL;
        work->needs_deny_note |= !texts.next;
        note_exceptions(work, slot);
    }
    if (slot_for(work, NULL, number, true).not_names->next)
        work->needs_name_note = true;
    const char *place = word->glob ? word->glob : word->directory;
    return arena_printf(work->arena, "%s<%s%s %s>%s",
                        word->prefix ? shown_literal(work->arena, str_from(word->prefix)) : "",
                        nouns[word->kind], word->glob ? ":" : " under",
                        place ? shown_place(work, place) : describe_under(work),
                        word->repeats ? "..." : "");
}

const char *describe_word(struct describing *work, const struct written_word *written,
                          const struct word *word, size_t number)
{
    if (word->kind != WORD_PATTERN)
        return describe_path(work, word, number);
    struct listing listing = {.text.arena = work->arena, .separator = "|", .room = WORD_ROOM};
    list_alternatives(work, slot_for(work, &word->pattern, number, false), written->text, &listing);
    if (listing.left_out)
        buffer_printf(&listing.text, "|<%zu more>", listing.left_out);
    const char *text = listing.text.length ? buffer_text(&listing.text).ptr : NULL;
    bool has_several = listing.shown.members.count + listing.left_out > 1;
    return has_several ? arena_printf(work->arena, "(%s)", text) : text;
}

const char *describe_denied(struct describing *work)
{
    const struct values *deny = &work->policy->args.deny;
    struct listing listing = {.text.arena = work->arena, .separator = ", ", .room = NOTE_ROOM};
    if (may_overlap(work, &work->policy->automata.deny, &work->policy->automata.redact))
        return NULL;
    for (size_t i = 0; i < deny->count && !listing.left_out; i++) {
        struct patterns alternatives = alternatives_of(work, deny->items[i].text);
        for (size_t j = 0; j < alternatives.count && !listing.left_out; j++) {
            struct prose prose = read_pattern(work->arena, alternatives.items[j]);
            if (!prose.text ||
                (work->policy->automata.redact.next && work->policy->args.template.count))
                return NULL;
            list_entry(&listing, *prose.text ? prose.text : "''");
        }
    }
    return listing.left_out ? NULL : buffer_text(&listing.text).ptr;
}
