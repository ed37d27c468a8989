/* Where two forms or two options fit the same arguments, only one takes effect. So dropping or
 * moving one that grants less can let the other grant more, although no new call is admitted. The
 * same holds where one form fits them in two ways. */
#include "compiler/syntax/pattern_words.h"
#include "compiler/tools/diff/path_words.h"

enum { MOST_WORK = 1 << 24, WORK_PER_SEARCH = 1000 };

/* One side's args.form or args.option. */
struct entries {
    const struct grammar *grammar;
    const struct values *values;
    struct forms forms;
    struct set texts; /* numbered in their order */
};

struct contest {
    const struct comparison *comparison;
    bool is_of_options;
    struct entries from, to;
    bool options_grant; /* in `to`, so that a `...` may too */
    bool keeps_paths;   /* {path} admits in `to` all that it did in `from` */
    bool keeps_rest;    /* and so does `...` */
    bool adds_nothing;  /* neither admits more in `to` */
    int64_t work_left;
};

static bool is_granting(enum word_kind kind)
{
    return kind == WORD_READ || kind == WORD_WRITE;
}

static bool grants(const struct form *form)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (is_granting(form->words[i].kind))
            return true;
    return false;
}

static bool slots_may_share(struct contest *contest, const struct slot *one,
                            const struct slot *other)
{
    struct arena *arena = contest->comparison->arena;
    contest->work_left -= WORK_PER_SEARCH;
    if (one->directories && other->directories && str_equal(one->prefix, other->prefix))
        return may_share_a_path(arena, one, other);
    const struct demand demands[] = {{one->pattern, true}, {other->pattern, true}};
    struct str witness;
    return find_witness(arena, demands, COUNT_OF(demands), &witness) != SEARCH_NONE;
}

/* Whether some argument that a `...` takes, perhaps as part of an option, may fit the slot. */
static bool rest_may_share(struct contest *contest, const struct grammar *grammar,
                           const struct slot *slot)
{
    for (size_t i = 0; i < grammar->unions.count; i++)
        for (uint64_t place = grammar->unions.items[i]; place != PLACE_FREE;) {
            const struct slot *free = slot_at(grammar, place);
            bool lacks_literals =
                free->literals && free->literals->members.count && !free->pattern->next;
            if (contest->work_left < 0 || lacks_literals || slots_may_share(contest, free, slot))
                return true;
            place = free->next;
        }
    return false;
}

static bool may_share_an_argument(struct contest *contest, const struct word *old,
                                  const struct word *new)
{
    struct arena *arena = contest->comparison->arena;
    const struct grammar *from = contest->from.grammar, *to = contest->to.grammar;
    if (old->kind == WORD_REST && new->kind == WORD_REST)
        return true;
    if (old->kind == WORD_REST || new->kind == WORD_REST) {
        struct slot slot =
            old->kind == WORD_REST ? slot_of_word(arena, to, new) : slot_of_word(arena, from, old);
        return rest_may_share(contest, old->kind == WORD_REST ? from : to, &slot);
    }
    struct slot one = slot_of_word(arena, from, old), other = slot_of_word(arena, to, new);
    return slots_may_share(contest, &one, &other);
}

/* `old` is null if nothing is known of what takes the argument. */
static bool may_grant_more(const struct contest *contest, const struct word *old,
                           const struct word *new)
{
    if (new->kind == WORD_REST)
        return contest->options_grant;
    return is_granting(new->kind) && (!old || old->kind == WORD_REST || old->kind < new->kind);
}

/* Whether the option `rival` may fit where `entry` does, starting `shift` arguments later, and
 * grant less. */
static bool may_displace_at(struct contest *contest, const struct form *rival,
                            const struct form *entry, int64_t shift)
{
    bool grants_less = false;
    for (int64_t i = 0; i < entry->count; i++) {
        const struct word *word = &entry->words[i];
        bool is_aligned = i >= shift && i - shift < rival->count;
        const struct word *other = is_aligned ? &rival->words[i - shift] : NULL;
        if (other && !may_share_an_argument(contest, other, word))
            return false;
        grants_less |= may_grant_more(contest, other, word);
    }
    return grants_less;
}

/* How far two forms have got on the same arguments: a word of each, and whether the second has
 * granted more on the way. */
struct alignment {
    uint32_t old, new, has_gained;
};

struct alignments {
    ARRAY_OF(struct alignment);
    struct set seen;
};

static void add_alignment(struct arena *arena, struct alignments *all, struct alignment next)
{
    const char *key = arena_printf(arena, "%u %u %u", next.old, next.new, next.has_gained);
    if (set_add(arena, &all->seen, str_from(key)))
        ARRAY_PUSH(arena, all, next);
}

/* Adds where both may be after skipping a `...`, or after one more argument. */
static void advance(struct contest *contest, struct arena *arena, struct alignments *all,
                    struct alignment at, const struct word *old, const struct word *new)
{
    if (old && old->kind == WORD_REST)
        add_alignment(arena, all, (struct alignment){at.old + 1, at.new, at.has_gained});
    if (new &&new->kind == WORD_REST)
        add_alignment(arena, all, (struct alignment){at.old, at.new + 1, at.has_gained});
    if (!old || !new || !may_share_an_argument(contest, old, new))
        return;
    at.has_gained |= may_grant_more(contest, old, new);
    for (uint32_t i = !word_stretches(old); i <= 1; i++)
        for (uint32_t j = !word_stretches(new); j <= 1; j++)
            add_alignment(arena, all, (struct alignment){at.old + i, at.new + j, at.has_gained});
}

/* Whether the form `rival` may fit a call that `entry` fits, and grant less. */
static bool form_may_displace(struct contest *contest, const struct form *rival,
                              const struct form *entry)
{
    if (rival->count != entry->count && !form_stretches(rival) && !form_stretches(entry))
        return false;
    struct arena scratch = {0};
    struct alignments all = {0};
    bool displaces = false;
    add_alignment(&scratch, &all, (struct alignment){0});
    for (size_t i = 0; i < all.count && !displaces && --contest->work_left >= 0; i++) {
        struct alignment at = all.items[i];
        const struct word *old = at.old < rival->count ? &rival->words[at.old] : NULL;
        const struct word *new = at.new < entry->count ? &entry->words[at.new] : NULL;
        displaces = !old && !new &&at.has_gained;
        advance(contest, &scratch, &all, at, old, new);
    }
    arena_free(&scratch);
    return displaces;
}

static bool may_displace(struct contest *contest, const struct form *rival,
                         const struct form *entry)
{
    if (!contest->is_of_options)
        return form_may_displace(contest, rival, entry);
    for (int64_t shift = 1 - (int64_t)rival->count; shift < entry->count; shift++)
        if (contest->work_left < 0 || may_displace_at(contest, rival, entry, shift))
            return true;
    return false;
}

static bool still_fits(const struct contest *contest, const struct form *form)
{
    for (uint32_t i = 0; i < form->count && !contest->keeps_paths; i++)
        if (form->words[i].kind != WORD_PATTERN && !form->words[i].directory)
            return false;
    return !form_has_rest(form) || contest->keeps_rest;
}

/* Whether each word of a form that both sides have takes the arguments that it took. */
static bool divides_alike(const struct contest *contest, const struct form *form)
{
    return form_stretches(form) < 2 ||
           (contest->keeps_paths && contest->keeps_rest && contest->adds_nothing);
}

/* Whether the rival, which is an entry of `from`, beats the entry of `to` as often as it did. The
 * first form that fits wins. Between options it depends on more than their order. */
static bool is_unchanged(const struct contest *contest, size_t rival, size_t entry)
{
    size_t entry_before = set_find(&contest->from.texts, contest->to.values->items[entry].text);
    size_t rival_now = set_find(&contest->to.texts, contest->from.values->items[rival].text);
    bool is_kept =
        rival_now != SET_ABSENT && still_fits(contest, &contest->from.forms.items[rival]);
    if (entry_before == rival)
        return divides_alike(contest, &contest->from.forms.items[rival]);
    if (!contest->is_of_options)
        return entry_before < rival || (is_kept && rival_now < entry);
    return is_kept && entry_before != SET_ABSENT && (rival < entry_before) == (rival_now < entry);
}

/* Returns how many of the first entries are the same on both sides, and so take effect as they did.
 * A later option can beat an earlier one, so of options it is all or none. */
static size_t count_settled(const struct contest *contest)
{
    const struct values *before = contest->from.values, *after = contest->to.values;
    size_t count = 0;
    while (count < before->count && count < after->count &&
           str_equal(before->items[count].text, after->items[count].text) &&
           still_fits(contest, &contest->from.forms.items[count]) &&
           divides_alike(contest, &contest->from.forms.items[count]))
        count++;
    return contest->is_of_options && count < before->count ? 0 : count;
}

static void note_displacement(const struct comparison *comparison, const char *key,
                              struct str rival, struct str entry)
{
    const char *shown = shown_word(comparison->arena, entry);
    if (str_equal(rival, entry))
        note_doubt(comparison, key, "grants by %s an argument that another of its words took",
                   shown);
    else
        note_doubt(comparison, key, "grants by %s where %s came first", shown,
                   shown_word(comparison->arena, rival));
}

static void compare_entry(struct contest *contest, const char *key, size_t entry)
{
    const struct form *form = &contest->to.forms.items[entry];
    if (!grants(form) && !(form_has_rest(form) && contest->options_grant))
        return;
    for (size_t rival = 0; rival < contest->from.forms.count && --contest->work_left >= 0; rival++)
        if (!is_unchanged(contest, rival, entry) &&
            may_displace(contest, &contest->from.forms.items[rival], form)) {
            note_displacement(contest->comparison, key, contest->from.values->items[rival].text,
                              contest->to.values->items[entry].text);
            return;
        }
}

static struct entries entries_of(struct arena *arena, const struct grammar *grammar,
                                 bool is_of_options)
{
    const struct policy *policy = grammar->policy;
    const struct values *values = is_of_options ? &policy->args.option : &policy->args.form;
    return (struct entries){grammar, values,
                            is_of_options ? policy->automata.options : policy->automata.forms,
                            set_of_values(arena, values)};
}

static void compare_key(struct contest contest, const struct grammar *from,
                        const struct grammar *to, const char *key)
{
    contest.from = entries_of(contest.comparison->arena, from, contest.is_of_options);
    contest.to = entries_of(contest.comparison->arena, to, contest.is_of_options);
    for (size_t entry = count_settled(&contest); entry < contest.to.forms.count; entry++)
        compare_entry(&contest, key, entry);
    if (contest.work_left < 0)
        note_doubt(contest.comparison, key, "grants more: there are too many entries to compare");
}

void compare_precedence(const struct comparison *comparison, const struct grammar *from,
                        const struct grammar *to)
{
    struct arena *arena = comparison->arena;
    struct contest contest = {
        .comparison = comparison,
        .keeps_paths = values_within(arena, &from->policy->args.under, &to->policy->args.under),
        .keeps_rest = free_words_within(arena, from->policy, to->policy),
        .adds_nothing = values_within(arena, &to->policy->args.under, &from->policy->args.under) &&
                        free_words_within(arena, to->policy, from->policy),
        .work_left = MOST_WORK};
    const struct forms *options = &to->policy->automata.options;
    for (uint32_t i = 0; i < options->count; i++)
        contest.options_grant |= grants(&options->items[i]);
    compare_key(contest, from, to, "args.form");
    contest.is_of_options = true;
    compare_key(contest, from, to, "args.option");
}
