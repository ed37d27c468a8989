/* How each key is compared. For a key that has no row here, any change counts as a widening. */
#include "compiler/automata/witness.h"
#include "compiler/tools/diff/comparison.h"

/* One key's values on both sides. A scalar has one value or none. */
struct pair {
    const struct comparison *comparison;
    const char *key;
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

static bool is_lost(const struct pair *pair)
{
    return pair->from.count && differs(pair);
}

/* The caller's mask may be anything from none to 077. */
static bool umask_loosens(const struct pair *pair)
{
    return differs(pair) && number_or(&pair->from, 077) & ~number_or(&pair->to, 0);
}

/* The directory is one more grant if confined, and otherwise keeps the program out of /tmp. */
static bool scratch_loosens(const struct pair *pair)
{
    return (pair->comparison->from->confined && rises(pair)) ||
           (!pair->comparison->to->confined && falls(pair));
}

/* An empty list means any. */
static bool choice_grows(const struct pair *pair)
{
    return pair->from.count &&
           (!pair->to.count || !values_within(pair->comparison->arena, &pair->to, &pair->from));
}

static bool search_may_find_another(const struct pair *pair)
{
    return pair->from.count && (!pair->to.count || !starts_with(&pair->from, &pair->to));
}

static bool network_opens(const struct pair *pair)
{
    return differs(pair) && number_or(&pair->from, NET_NONE) != NET_ALLOW &&
           number_or(&pair->to, NET_NONE) != NET_NONE;
}

static bool namespaces_are_given_up(const struct pair *pair)
{
    return differs(pair) && number_or(&pair->to, NAMESPACES_AUTO) == NAMESPACES_NEVER;
}

/* Runs that go unrecorded, or another file that the launcher overwrites. */
static bool receipt_loosens(const struct pair *pair)
{
    static const int silence[] = {[RECEIPT_FAILURE] = 1, [RECEIPT_NONE] = 2, [RECEIPT_FILE] = 0};
    uint64_t before = number_or(&pair->from, RECEIPT_STDERR);
    uint64_t after = number_or(&pair->to, RECEIPT_STDERR);
    if (before == RECEIPT_FILE && differs(pair))
        return true;
    return silence[after] > silence[before] && !pair->comparison->to->receipt.log.text.ptr;
}

static void note_entries(const struct pair *pair, const struct values *entries,
                         const struct values *except, const char *verb)
{
    struct arena *arena = pair->comparison->arena;
    struct set known = set_of_values(arena, except);
    for (size_t i = 0; i < entries->count; i++)
        if (set_find(&known, entries->items[i].text) == SET_ABSENT)
            note_gain(pair->comparison, pair->key, "%s %s", verb,
                      shown_word(arena, entries->items[i].text));
}

static void added_entries(const struct pair *pair, const char *verb)
{
    note_entries(pair, &pair->to, &pair->from, verb);
}

static void dropped_entries(const struct pair *pair, const char *verb)
{
    note_entries(pair, &pair->from, &pair->to, verb);
}

static void added_ports(const struct pair *pair, const char *verb)
{
    uint64_t before = pair->comparison->from->net.mode.number;
    if (before != NET_ALLOW && pair->comparison->to->net.mode.number == NET_PORTS)
        note_entries(pair, &pair->to, before == NET_PORTS ? &pair->from : &(struct values){0},
                     verb);
}

static void unredacted(const struct pair *pair, const char *verb)
{
    const struct comparison *comparison = pair->comparison;
    const struct demand demands[] = {{&comparison->from->automata.redact, true},
                                     {&comparison->to->automata.redact, false}};
    struct str word;
    enum search result = find_witness(comparison->arena, demands, COUNT_OF(demands), &word);
    if (result == SEARCH_FOUND)
        note_gain(comparison, pair->key, "%s: %s", verb, shown_word(comparison->arena, word));
    else if (result == SEARCH_GAVE_UP)
        note_doubt(comparison, pair->key, "%s what it redacted", verb);
}

#define FIELD(member) offsetof(struct policy, member)

/* A row with only a field is for a key that another row's `together` covers. */
static const struct rule {
    size_t field;
    bool (*loosens)(const struct pair *pair);
    void (*itemise)(const struct pair *pair, const char *verb);
    const char *verb;
    void (*together)(const struct comparison *comparison);
} rules[] = {
    {FIELD(name), .loosens = never},
    {FIELD(exec.timeout_ms), .loosens = timeout_rises},
    {FIELD(exec.grace_ms), .loosens = rises},
    {FIELD(exec.leftovers), .loosens = rises},
    {FIELD(exec.keep_fd), .itemise = added_entries, .verb = "keeps descriptor"},
    {FIELD(exec.scratch), .loosens = scratch_loosens},
    {FIELD(exec.sha256), .loosens = choice_grows},
    {FIELD(exec.lock), .loosens = is_lost},
    {FIELD(exec.lock_wait_ms), .loosens = never},
    {FIELD(exec.umask), .loosens = umask_loosens},
    {FIELD(exec.refusal_code), .loosens = never},
    {FIELD(args.allow), .together = compare_arguments},
    {.field = FIELD(args.allow_extra)},
    {.field = FIELD(args.match)},
    {.field = FIELD(args.option)},
    {.field = FIELD(args.under)},
    {.field = FIELD(args.form)},
    {.field = FIELD(args.deny)},
    {.field = FIELD(args.max)},
    {FIELD(env.mode), .together = compare_variables},
    {.field = FIELD(env.pass)},
    {.field = FIELD(env.remove)},
    {.field = FIELD(env.set)},
    {FIELD(path.root), .together = compare_program_places},
    {.field = FIELD(path.deny)},
    {FIELD(path.search), .loosens = search_may_find_another},
    {FIELD(net.mode), .loosens = network_opens},
    {FIELD(net.connect), .itemise = added_ports, .verb = "connects to port"},
    {FIELD(net.bind), .itemise = added_ports, .verb = "listens on port"},
    {FIELD(fs.read_only), .together = compare_files},
    {.field = FIELD(fs.readable)},
    {.field = FIELD(fs.read_write)},
    {.field = FIELD(fs.tmpfs)},
    {.field = FIELD(fs.hide)},
    {.field = FIELD(fs.socket)},
    {.field = FIELD(fs.base)},
    {FIELD(limits.memory), .loosens = rises},
    {FIELD(limits.file_size), .loosens = rises},
    {FIELD(limits.cpu_seconds), .loosens = rises},
    {FIELD(limits.open_files), .loosens = rises},
    {FIELD(sandbox.without), .itemise = added_entries, .verb = "may run without"},
    {FIELD(sandbox.namespaces), .loosens = namespaces_are_given_up},
    {FIELD(sandbox.hide_processes), .loosens = falls},
    {FIELD(sandbox.new_session), .loosens = falls},
    {FIELD(receipt.to), .loosens = receipt_loosens},
    {FIELD(receipt.log), .loosens = is_lost},
    {FIELD(receipt.sync), .loosens = falls},
    {FIELD(receipt.required), .loosens = falls},
    {FIELD(receipt.redact), .itemise = unredacted, .verb = "records in full"},
    {FIELD(receipt.record), .itemise = added_entries, .verb = "records the value of"},
    {FIELD(receipt.inputs), .itemise = dropped_entries, .verb = "takes no hash of"},
    {FIELD(receipt.outputs), .itemise = dropped_entries, .verb = "takes no hash of"},
};

static struct rule rule_for(const struct key *key)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].field == key->offset)
            return rules[i];
    return (struct rule){.loosens = differs};
}

static const char *shown_values(struct arena *arena, const struct values *values)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < values->count; i++)
        buffer_printf(&text, "%s%s", i ? " " : "", shown_word(arena, values->items[i].text));
    return values->count ? buffer_text(&text).ptr : "(unset)";
}

/* Shows the values themselves, once. */
static void compare_whole(const struct key *key, const struct rule *rule,
                          const struct pair *forward, const struct pair *backward)
{
    struct arena *arena = forward->comparison->arena;
    enum change_kind kind = rule->loosens(forward)    ? CHANGE_WIDENED
                            : rule->loosens(backward) ? CHANGE_NARROWED
                                                      : CHANGE_NEUTRAL;
    bool is_same = !differs(forward) || key_is_list(key);
    if (kind == CHANGE_NEUTRAL && is_same)
        return;
    const char *text = arena_printf(arena, "%s -> %s", shown_values(arena, &forward->from),
                                    shown_values(arena, &forward->to));
    ARRAY_PUSH(arena, forward->comparison->changes, (struct change){kind, forward->key, text});
}

static void diff_policies(struct arena *arena, const struct policy *old, const struct policy *new,
                          struct changes *changes)
{
    const struct comparison ways[] = {{arena, old, new, true, changes},
                                      {arena, new, old, false, changes}};
    FOR_EACH_KEY (key) {
        if (key->merge == MERGE_INCLUDE || key->merge == MERGE_PRESET)
            continue;
        const struct rule rule = rule_for(key);
        const char *name = key_dotted(arena, key);
        const struct values before = key_values(key, old), after = key_values(key, new);
        const struct pair pairs[] = {{&ways[0], name, before, after},
                                     {&ways[1], name, after, before}};
        if (rule.loosens)
            compare_whole(key, &rule, &pairs[0], &pairs[1]);
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            if (rule.itemise)
                rule.itemise(&pairs[way], rule.verb);
            if (rule.together)
                rule.together(&ways[way]);
        }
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

struct changes diff_sides(struct arena *arena, const struct diff_side *old,
                          const struct diff_side *new)
{
    struct changes changes = {0};
    diff_policies(arena, old->policy, new->policy, &changes);
    struct change pin = {.kind = old->pin.len ? CHANGE_WIDENED : CHANGE_NARROWED, .key = "pin"};
    note_build_fact(arena, &changes, pin, old->pin, new->pin);
    /* Another target may lack a guarantee that the policy excuses. */
    bool has_excuses = new->policy->sandbox.without.count > 0;
    struct change target = {.kind = has_excuses ? CHANGE_WIDENED : CHANGE_NEUTRAL, .key = "target"};
    if (old->target.len && new->target.len)
        note_build_fact(arena, &changes, target, old->target, new->target);
    return changes;
}
