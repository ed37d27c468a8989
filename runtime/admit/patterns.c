/* Admitting arguments by pattern, option and form. */
#include "runtime/admit/admitting.h"

/* With `keep`, a path word that fits takes effect. */
static bool word_fits(struct admitting *work, const struct word *word, size_t index, bool keep)
{
    const char *argument = work->given.items[index];
    if (word->kind == WORD_PATTERN)
        return automaton_accepts(&word->pattern, argument, strlen(argument));
    return path_fits(work, word, index, keep);
}

/* Returns how many of the first `count` words fit the arguments from `start` on. */
static size_t words_fitting(struct admitting *work, const struct word *words, size_t count,
                            size_t start, bool keep)
{
    size_t i = 0;
    while (i < count && start + i < work->given.count &&
           word_fits(work, &words[i], start + i, keep))
        i++;
    return i;
}

/* Paths are resolved anew, so this can refuse what has just been seen to fit. */
static const struct error *keep_words(struct admitting *work, const struct word *words,
                                      size_t count, size_t start)
{
    size_t fitting = words_fitting(work, words, count, start, true);
    if (fitting < count)
        return refuse_argument(work, start + fitting, "changed while it was checked");
    return NULL;
}

static const struct word any_path = {.kind = WORD_PATH};

/* How the arguments up to some position were admitted: the words of the last step. */
struct step {
    const struct word *words; /* null for a single argument that takes no path */
    size_t count;             /* 0 if there is no way to this position */
};

static void step_from(struct admitting *work, struct step *steps, size_t at)
{
    const struct order *order = work->order;
    const char *argument = work->given.items[at];
    for (uint32_t i = 0; i < order->options.count; i++) {
        const struct form *option = &order->options.items[i];
        if (option->count > 0 &&
            words_fitting(work, option->words, option->count, at, false) == option->count)
            steps[at + option->count] = (struct step){option->words, option->count};
    }
    if (steps[at + 1].count > 0)
        return;
    if (admitted_literally(order, argument) ||
        automaton_accepts(&order->match, argument, strlen(argument)))
        steps[at + 1] = (struct step){NULL, 1};
    else if (path_fits(work, &any_path, at, false))
        steps[at + 1] = (struct step){&any_path, 1};
}

/* Admits the arguments from `start` on by allow, match, option and under. Sets `reached` to the
 * index of the first that none of them gets past, or to the number of arguments. */
static const struct error *admit_freely(struct admitting *work, size_t start, size_t *reached)
{
    size_t count = work->given.count;
    struct step *steps = allocate((count + 1) * sizeof *steps);
    for (size_t at = start; at <= count; at++) {
        if (at > start && steps[at].count == 0)
            continue;
        *reached = at;
        if (at < count)
            step_from(work, steps, at);
    }
    for (size_t at = count; *reached == count && at > start; at -= steps[at].count)
        if (steps[at].words)
            TRY(keep_words(work, steps[at].words, steps[at].count, at - steps[at].count));
    return NULL;
}

static const struct error *admit_by_form(struct admitting *work)
{
    const struct forms *forms = &work->order->forms;
    size_t furthest = 0;
    for (const struct form *form = forms->items; form < forms->items + forms->count; form++) {
        bool has_rest = form->count > 0 && form->words[form->count - 1].kind == WORD_REST;
        size_t required = form->count - has_rest;
        size_t reached = words_fitting(work, form->words, required, 0, false);
        if (reached == required && has_rest)
            TRY(admit_freely(work, required, &reached));
        if (reached >= required && reached == work->given.count)
            return keep_words(work, form->words, required, 0);
        if (reached > furthest)
            furthest = reached;
    }
    return furthest < work->given.count ? refuse_argument(work, furthest, "fits no form")
                                        : refuse_absence(work, furthest);
}

static const struct error *admit_without_form(struct admitting *work)
{
    size_t reached = 0;
    TRY(admit_freely(work, 0, &reached));
    return reached < work->given.count ? refuse_argument(work, reached, "is not allowed") : NULL;
}

static const struct error *apply_deny(const struct admitting *work)
{
    for (size_t i = 0; i < work->given.count; i++) {
        const char *argument = work->given.items[i];
        if (automaton_accepts(&work->order->deny, argument, strlen(argument)))
            return refuse_argument(work, i, "is denied by args.deny");
    }
    return NULL;
}

static const struct error *admit_by_patterns(struct admitting *work)
{
    const struct order *order = work->order;
    if (order->max.set && work->given.count > order->max.value)
        return refuse_argument(work, order->max.value, "is one more than args.max");
    TRY(apply_deny(work));
    TRY(order->forms.count > 0 ? admit_by_form(work) : admit_without_form(work));
    return work->paths_rewritten ? apply_deny(work) : NULL;
}

SEPARATELY_LINKED(pattern_part)
const struct pattern_part pattern_part = {read_ssh_command, admit_by_patterns, fill_template,
                                          fills_in_secret};
