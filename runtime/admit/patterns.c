/* Admitting arguments by pattern, option and form. */
#include "runtime/admit/path_argument.h"

/* With `keep`, a path word that fits takes effect. */
static bool word_fits(struct launch *launch, const struct word *word, size_t index, bool keep)
{
    const char *argument = launch->given.items[index];
    if (word->kind == WORD_PATTERN)
        return automaton_accepts(&word->pattern, argument, strlen(argument));
    return path_fits(launch, word, index, keep);
}

/* Returns how many of the first `count` words fit the arguments from `start` on. */
static size_t words_fitting(struct launch *launch, const struct word *words, size_t count,
                            size_t start, bool keep)
{
    size_t i = 0;
    while (i < count && start + i < launch->given.count &&
           word_fits(launch, &words[i], start + i, keep))
        i++;
    return i;
}

/* Paths are resolved anew, so this can refuse what has just been seen to fit. */
static void keep_words(struct launch *launch, const struct word *words, size_t count, size_t start)
{
    size_t fitting = words_fitting(launch, words, count, start, true);
    if (fitting < count)
        refuse_argument(launch, start + fitting, "changed while it was checked");
}

static const struct word any_path = {.kind = WORD_PATH};

/* How the arguments up to some position were admitted: the words of the last step. */
struct step {
    const struct word *words; /* null for a single argument that takes no path */
    size_t count;             /* 0 if there is no way to this position */
};

static void step_from(struct launch *launch, struct step *steps, size_t at)
{
    const struct order *order = launch->order;
    const char *argument = launch->given.items[at];
    for (uint32_t i = 0; i < order->options.count; i++) {
        const struct form *option = &order->options.items[i];
        if (option->count > 0 &&
            words_fitting(launch, option->words, option->count, at, false) == option->count)
            steps[at + option->count] = (struct step){option->words, option->count};
    }
    if (steps[at + 1].count > 0)
        return;
    if (admitted_literally(order, argument) ||
        automaton_accepts(&order->match, argument, strlen(argument)))
        steps[at + 1] = (struct step){NULL, 1};
    else if (path_fits(launch, &any_path, at, false))
        steps[at + 1] = (struct step){&any_path, 1};
}

/* Admits the arguments from `start` on by allow, match, option and under. Returns the index of the
 * first that none of them gets past, or the number of arguments. */
static size_t admit_freely(struct launch *launch, size_t start)
{
    size_t count = launch->given.count, reached = start;
    struct step *steps = allocate((count + 1) * sizeof *steps);
    for (size_t at = start; at <= count; at++) {
        if (at > start && steps[at].count == 0)
            continue;
        reached = at;
        if (at < count)
            step_from(launch, steps, at);
    }
    for (size_t at = count; reached == count && at > start; at -= steps[at].count)
        if (steps[at].words)
            keep_words(launch, steps[at].words, steps[at].count, at - steps[at].count);
    return reached;
}

/* Returns whether the form fits; if not, `furthest` is at least the index where it stopped. */
static bool admit_form(struct launch *launch, const struct form *form, size_t *furthest)
{
    bool has_rest = form->count > 0 && form->words[form->count - 1].kind == WORD_REST;
    size_t required = form->count - has_rest;
    size_t reached = words_fitting(launch, form->words, required, 0, false);
    if (reached == required && has_rest)
        reached = admit_freely(launch, required);
    if (reached > *furthest)
        *furthest = reached;
    if (reached < required || reached < launch->given.count)
        return false;
    keep_words(launch, form->words, required, 0);
    return true;
}

static void admit_by_form(struct launch *launch)
{
    const struct order *order = launch->order;
    size_t furthest = 0;
    for (uint32_t i = 0; i < order->forms.count; i++)
        if (admit_form(launch, &order->forms.items[i], &furthest))
            return;
    if (furthest < launch->given.count)
        refuse_argument(launch, furthest, "fits no form");
    fail(FAIL_ARGUMENT, "argument %d is missing; %s", (int)furthest + 1, order->admitted);
}

static void apply_deny(const struct launch *launch)
{
    for (size_t i = 0; i < launch->given.count; i++) {
        const char *argument = launch->given.items[i];
        if (automaton_accepts(&launch->order->deny, argument, strlen(argument)))
            refuse_argument(launch, i, "is denied by args.deny");
    }
}

void admit_patterns(struct launch *launch)
{
    const struct order *order = launch->order;
    if (order->max.set && launch->given.count > order->max.value)
        refuse_argument(launch, order->max.value, "is one more than args.max");
    apply_deny(launch);
    if (order->forms.count > 0) {
        admit_by_form(launch);
    } else {
        size_t reached = admit_freely(launch, 0);
        if (reached < launch->given.count)
            refuse_argument(launch, reached, "is not allowed");
    }
    if (launch->paths_rewritten)
        apply_deny(launch);
}
