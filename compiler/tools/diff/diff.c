/* The ways of comparing a key, among which its row in the table of keys chooses. */
#include "compiler/automata/witness.h"
#include "compiler/tools/diff/comparison.h"
#include "runtime/base/memory.h"

/* One key's values on both sides. A scalar has one value or none. */
struct pair {
    const struct comparison *comparison;
    const struct key *key;
    const char *name; /* with its section */
    struct values from, to;
};

static uint64_t number_or(const struct values *values, uint64_t otherwise)
{
    return values->count ? values->items[0].number : otherwise;
}

static bool starts_with(const struct values *whole, const struct values *start)
{
    for (size_t i = 0; i < start->count; i++)
        if (i == whole->count || !str_equal(whole->items[i].text, start->items[i].text))
            return false;
    return true;
}

static bool differs(const struct pair *pair)
{
    return pair->from.count != pair->to.count || !starts_with(&pair->from, &pair->to);
}

static bool never(const struct pair *pair)
{
    (void)pair;
    return false;
}

/* Unset means no limit. */
static bool rises(const struct pair *pair)
{
    return number_or(&pair->to, UINT64_MAX) > number_or(&pair->from, UINT64_MAX);
}

static bool falls(const struct pair *pair)
{
    return number_or(&pair->to, 0) < number_or(&pair->from, 0);
}

/* Zero, which is no timeout, wraps round to the largest number. */
static bool timeout_rises(const struct pair *pair)
{
    return number_or(&pair->to, 0) - 1 > number_or(&pair->from, 0) - 1;
}

/* The caller's mask may be anything from none to 077. */
static bool umask_loosens(const struct pair *pair)
{
    return differs(pair) && number_or(&pair->from, 077) & ~number_or(&pair->to, 0);
}

static bool mentions_scratch(const struct values *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (str_find(values->items[i].text, "{scratch}"))
            return true;
    return false;
}

/* The directory is one more grant if confined, and otherwise keeps the program out of /tmp. The key
 * also decides whether {scratch} is expanded in the program's arguments and variables. */
static bool scratch_loosens(const struct pair *pair)
{
    const struct policy *from = pair->comparison->from, *to = pair->comparison->to;
    if (mentions_scratch(&to->args.fixed) || mentions_scratch(&to->args.template) ||
        mentions_scratch(&to->env.set))
        return differs(pair);
    return (from->confined && rises(pair)) || (!to->confined && falls(pair));
}

/* An empty list means any. */
static bool choice_grows(const struct pair *pair)
{
    return pair->from.count &&
           (!pair->to.count || !values_within(pair->comparison->arena, &pair->to, &pair->from));
}

/* Only dropping the last directories is safe. An empty list means the caller's PATH, which under
 * sudo or cron may well be stricter than any list. */
static bool search_may_find_another(const struct pair *pair)
{
    return differs(pair) && (!pair->to.count || !starts_with(&pair->from, &pair->to));
}

static bool network_opens(const struct pair *pair)
{
    uint64_t before = number_or(&pair->from, NET_NONE), after = number_or(&pair->to, NET_NONE);
    return differs(pair) && before != NET_ALLOW && after != NET_NONE &&
           !(before == NET_HOSTS && after == NET_LOOPBACK);
}

static bool namespaces_are_given_up(const struct pair *pair)
{
    return differs(pair) && (number_or(&pair->from, NAMESPACES_AUTO) == NAMESPACES_ALWAYS ||
                             number_or(&pair->to, NAMESPACES_AUTO) == NAMESPACES_NEVER);
}

/* Runs may go unrecorded, no longer reach syslog, or the launcher overwrites another file. If the
 * key is not set, the caller can name that file in POSTERN_RECEIPT. */
static bool receipt_loosens(const struct pair *pair)
{
    const struct policy *from = pair->comparison->from, *to = pair->comparison->to;
    uint64_t before = from->receipt.to.number, after = to->receipt.to.number;
    if (!differs(pair))
        return false;
    if (before == RECEIPT_FILE || after == RECEIPT_FILE || before == RECEIPT_SYSLOG)
        return true;
    if (after == RECEIPT_SYSLOG)
        return false;
    if (!pair->to.count && to->args.from.number != FROM_SSH)
        return true;
    _Static_assert(RECEIPT_STDERR < RECEIPT_FAILURE && RECEIPT_FAILURE < RECEIPT_NONE,
                   "a later outlet must record less");
    return after > before && !to->receipt.log.text.ptr;
}

static void note_entries(const struct pair *pair, const struct values *except)
{
    struct arena *arena = pair->comparison->arena;
    struct set known = set_of_values(arena, except);
    for (size_t i = 0; i < pair->to.count; i++)
        if (set_find(&known, pair->to.items[i].text) == SET_ABSENT)
            note_gain(pair->comparison, pair->name, "%s %s", pair->key->verb,
                      shown_word(arena, pair->to.items[i].text));
}

static void added_entries(const struct pair *pair)
{
    note_entries(pair, &pair->from);
}

/* What is found the other way round is a widening too. */
static void added_or_dropped_entries(const struct pair *pair)
{
    struct changes *changes = pair->comparison->changes;
    size_t first = changes->count;
    added_entries(pair);
    for (size_t i = first; i < changes->count; i++)
        changes->items[i].kind = CHANGE_WIDENED;
    if (pair->key->takes_arguments && pair->comparison->is_forward)
        compare_recorded_arguments(pair->comparison, pair->name, &pair->to);
}

static void added_ports(const struct pair *pair)
{
    uint64_t before = pair->comparison->from->net.mode.number;
    if (before != NET_ALLOW && pair->comparison->to->net.mode.number == NET_PORTS)
        note_entries(pair, before == NET_PORTS ? &pair->from : &(struct values){0});
}

static void unredacted(const struct pair *pair)
{
    const struct comparison *comparison = pair->comparison;
    const struct demand demands[] = {{&comparison->from->automata.redact, true},
                                     {&comparison->to->automata.redact, false}};
    struct str word;
    enum search result = find_witness(comparison->arena, demands, COUNT_OF(demands), &word);
    if (result == SEARCH_FOUND)
        note_gain(comparison, pair->name, "records in full: %s",
                  shown_word(comparison->arena, word));
    else if (result == SEARCH_GAVE_UP)
        note_doubt(comparison, pair->name, "records in full what it redacted");
}

/* Each rule has one of these. */
static const struct rule {
    bool (*loosens)(const struct pair *pair);              /* judges the value as a whole */
    void (*itemise)(const struct pair *pair);              /* notes each gain itself */
    void (*together)(const struct comparison *comparison); /* does so for several keys at once */
} rules[WIDENING_COUNT] = {
    [WIDENS_IF_CHANGED] = {.loosens = differs},
    [WIDENS_NEVER] = {.loosens = never},
    [WIDENS_IF_RAISED] = {.loosens = rises},
    [WIDENS_IF_LOWERED] = {.loosens = falls},
    [WIDENS_IF_ADDED] = {.itemise = added_entries},
    [WIDENS_IF_ADDED_OR_DROPPED] = {.itemise = added_or_dropped_entries},
    [WIDENS_IF_PORT_OPENED] = {.itemise = added_ports},
    [WIDENS_IF_CHOICE_GROWS] = {.loosens = choice_grows},
    [WIDENS_AS_TIMEOUT] = {.loosens = timeout_rises},
    [WIDENS_AS_SCRATCH] = {.loosens = scratch_loosens},
    [WIDENS_AS_UMASK] = {.loosens = umask_loosens},
    [WIDENS_AS_SEARCH] = {.loosens = search_may_find_another},
    [WIDENS_AS_NETWORK] = {.loosens = network_opens},
    [WIDENS_AS_NAMESPACES] = {.loosens = namespaces_are_given_up},
    [WIDENS_AS_RECEIPT] = {.loosens = receipt_loosens},
    [WIDENS_AS_REDACTION] = {.itemise = unredacted},
    [WIDENS_WITH_ARGUMENTS] = {.together = compare_arguments},
    [WIDENS_WITH_VARIABLES] = {.together = compare_variables},
    [WIDENS_WITH_PROGRAM_PLACES] = {.together = compare_program_places},
    [WIDENS_WITH_FILES] = {.together = compare_files},
    [WIDENS_WITH_HOSTS] = {.together = compare_hosts},
};

static const char *shown_values(struct arena *arena, const struct values *values)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < values->count; i++)
        buffer_printf(&text, "%s%s", i ? " " : "", shown_word(arena, values->items[i].text));
    return values->count ? buffer_text(&text).ptr : "(unset)";
}

/* Shows the values themselves, once. */
static void compare_whole(const struct rule *rule, const struct pair *forward,
                          const struct pair *backward)
{
    struct arena *arena = forward->comparison->arena;
    enum change_kind kind = rule->loosens(forward)    ? CHANGE_WIDENED
                            : rule->loosens(backward) ? CHANGE_NARROWED
                                                      : CHANGE_NEUTRAL;
    bool is_same = !differs(forward) || key_is_list(forward->key);
    if (kind == CHANGE_NEUTRAL && is_same)
        return;
    const char *text = arena_printf(arena, "%s -> %s", shown_values(arena, &forward->from),
                                    shown_values(arena, &forward->to));
    ARRAY_PUSH(arena, forward->comparison->changes, (struct change){kind, forward->name, text});
}

static void diff_policies(struct arena *arena, const struct policy *old, const struct policy *new,
                          struct changes *changes)
{
    const struct comparison ways[] = {{arena, old, new, true, changes},
                                      {arena, new, old, false, changes}};
    bool was_applied[WIDENING_COUNT] = {0};
    FOR_EACH_KEY (key) {
        const struct rule *rule = &rules[key->widens];
        const char *name = key_dotted(arena, key);
        const struct values before = key_values(key, old), after = key_values(key, new);
        const struct pair pairs[] = {{&ways[0], key, name, before, after},
                                     {&ways[1], key, name, after, before}};
        if (rule->loosens)
            compare_whole(rule, &pairs[0], &pairs[1]);
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            if (rule->itemise)
                rule->itemise(&pairs[way]);
            if (rule->together && !was_applied[key->widens])
                rule->together(&ways[way]);
        }
        was_applied[key->widens] = true;
    }
}

static void note_build_fact(struct arena *arena, struct changes *changes, struct change change,
                            struct str before, struct str after)
{
    if (str_equal(before, after))
        return;
    change.text =
        arena_printf(arena, "%s -> %s", before.len ? shown_word(arena, before) : "(unset)",
                     after.len ? shown_word(arena, after) : "(unset)");
    ARRAY_PUSH(arena, changes, change);
}

/* A piped policy is most often another version, whose includes were not the files now on disk. */
static void note_piped_includes(struct arena *arena, struct changes *changes,
                                const struct diff_side *side)
{
    for (size_t i = 0; side->is_piped && i < side->includes.members.count; i++) {
        const char *text =
            arena_printf(arena,
                         "perhaps %s changed too, but the piped policy read it as it is now; "
                         "compare two whole checkouts",
                         shown_word(arena, side->includes.members.items[i]));
        ARRAY_PUSH(arena, changes, (struct change){CHANGE_WIDENED, "include", text});
    }
}

static void compare_includes(struct arena *arena, struct changes *changes,
                             const struct diff_side *old, const struct diff_side *new)
{
    note_piped_includes(arena, changes, old);
    note_piped_includes(arena, changes, new);
    for (size_t i = 0; !old->is_piped && !new->is_piped &&i < old->includes.members.count; i++) {
        struct str path = old->includes.members.items[i];
        if (set_find(&new->includes, path) == SET_ABSENT)
            continue;
        const char *text = arena_printf(
            arena, "both sides read %s, so a change to it does not show", shown_word(arena, path));
        ARRAY_PUSH(arena, changes, (struct change){CHANGE_UNSEEN, "include", text});
    }
}

/* A launch refuses a choice that its pin lacks, so dropping a part of a pin allows nothing. */
static bool pin_widens(struct arena *arena, struct str before, struct str after)
{
    struct set known = {0};
    if (!before.len || !after.len)
        return before.len > 0;
    for (struct str entry; str_next_word(&before, &entry);)
        set_add(arena, &known, entry);
    for (struct str entry; str_next_word(&after, &entry);)
        if (set_find(&known, entry) == SET_ABSENT)
            return true;
    return false;
}

static void compare_pins(struct arena *arena, struct changes *changes, const struct diff_side *old,
                         const struct diff_side *new)
{
    enum change_kind kind = pin_widens(arena, old->pin, new->pin)   ? CHANGE_WIDENED
                            : pin_widens(arena, new->pin, old->pin) ? CHANGE_NARROWED
                                                                    : CHANGE_NEUTRAL;
    struct change pin = {.kind = kind, .key = "pin"};
    if (old->is_piped && new->pin.len)
        ARRAY_PUSH(arena, changes,
                   (struct change){CHANGE_WIDENED, "pin",
                                   "perhaps changed, but the piped policy has no lock; "
                                   "compare two whole checkouts"});
    else
        note_build_fact(arena, changes, pin, old->pin, new->pin);
}

struct changes diff_sides(struct arena *arena, const struct diff_side *old,
                          const struct diff_side *new)
{
    struct changes changes = {0};
    struct memory_mark mark = mark_memory();
    diff_policies(arena, old->policy, new->policy, &changes);
    release_memory(mark);
    compare_includes(arena, &changes, old, new);
    compare_pins(arena, &changes, old, new);
    /* Another target may lack a guarantee that the policy excuses. */
    bool has_excuses = new->policy->sandbox.without.count > 0;
    struct change target = {.kind = has_excuses ? CHANGE_WIDENED : CHANGE_NEUTRAL, .key = "target"};
    if (old->target.len && new->target.len)
        note_build_fact(arena, &changes, target, old->target, new->target);
    return changes;
}
