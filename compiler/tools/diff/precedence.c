/* Where two forms or two options fit the same arguments, only one takes effect. So dropping or
 * moving one that grants less can let the other grant more, although no new call is admitted. */
#include "compiler/automata/witness.h"
#include "compiler/tools/diff/grammar.h"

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
    int64_t work_left;
};

static bool has_rest(const struct form *form)
{
    return form->count && form->words[form->count - 1].kind == WORD_REST;
}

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

static bool may_share_a_path(const struct path_set *one, const struct path_set *other)
{
    if (one->members.count != 1 || other->members.count != 1)
        return true;
    return may_cover(one->members.items[0], other->members.items[0]) ||
           may_cover(other->members.items[0], one->members.items[0]);
}

static bool may_share_an_argument(struct contest *contest, const struct word *old,
                                  const struct word *new)
{
    struct arena *arena = contest->comparison->arena;
    struct slot one = slot_of_word(arena, contest->from.grammar, old);
    struct slot other = slot_of_word(arena, contest->to.grammar, new);
    contest->work_left -= WORK_PER_SEARCH;
    if (one.directories && other.directories && str_equal(one.prefix, other.prefix))
        return may_share_a_path(one.directories, other.directories);
    const struct demand demands[] = {{one.pattern, true}, {other.pattern, true}};
    struct str witness;
    return find_witness(arena, demands, COUNT_OF(demands), &witness) != SEARCH_NONE;
}

/* Whether `rival` may fit where `entry` does, starting `shift` arguments later, and grant less. */
static bool may_displace_at(struct contest *contest, const struct form *rival,
                            const struct form *entry, int64_t shift)
{
    int64_t rival_count = rival->count - has_rest(rival);
    bool grants_less = has_rest(entry) && contest->options_grant;
    for (int64_t i = 0; i < entry->count - has_rest(entry); i++) {
        const struct word *word = &entry->words[i];
        bool is_aligned = i >= shift && i - shift < rival_count;
        const struct word *other = is_aligned ? &rival->words[i - shift] : NULL;
        if (other && !may_share_an_argument(contest, other, word))
            return false;
        grants_less |= is_granting(word->kind) && (!other || other->kind < word->kind);
    }
    return grants_less;
}

static bool may_displace(struct contest *contest, const struct form *rival,
                         const struct form *entry)
{
    if (!contest->is_of_options)
        return (rival->count == entry->count || has_rest(rival) || has_rest(entry)) &&
               may_displace_at(contest, rival, entry, 0);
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
    return !has_rest(form) || contest->keeps_rest;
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
        return true;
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
           still_fits(contest, &contest->from.forms.items[count]))
        count++;
    return contest->is_of_options && count < before->count ? 0 : count;
}

static void compare_entry(struct contest *contest, const char *key, size_t entry)
{
    struct arena *arena = contest->comparison->arena;
    const struct form *form = &contest->to.forms.items[entry];
    if (!grants(form) && !(has_rest(form) && contest->options_grant))
        return;
    for (size_t rival = 0; rival < contest->from.forms.count && --contest->work_left >= 0; rival++)
        if (!is_unchanged(contest, rival, entry) &&
            may_displace(contest, &contest->from.forms.items[rival], form)) {
            note_doubt(contest->comparison, key, "grants by %s where %s came first",
                       shown_word(arena, contest->to.values->items[entry].text),
                       shown_word(arena, contest->from.values->items[rival].text));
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
        .work_left = MOST_WORK};
    const struct forms *options = &to->policy->automata.options;
    for (uint32_t i = 0; i < options->count; i++)
        contest.options_grant |= grants(&options->items[i]);
    compare_key(contest, from, to, "args.form");
    contest.is_of_options = true;
    compare_key(contest, from, to, "args.option");
}
