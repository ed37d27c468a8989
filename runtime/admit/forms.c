/* Fitting the caller's arguments to forms, and to the keys that `...` stands for.
 *
 * From the left, a repeated word takes as many arguments as it can and `...` as few as it can, so
 * long as the remaining words fit. Each such word remembers where it has stopped in vain, so the
 * work is linear in the number of arguments. */
#include "runtime/admit/admitting.h"
#include "runtime/order/usage.h"

static const struct word any_path = {.kind = WORD_PATH};

/* How `...` got to some position: the words of its last step. */
struct step {
    const struct word *words; /* null for a single argument that takes no path */
    size_t count;             /* 0 if no step has led here */
};

/* What is known of one word of the form. */
struct span {
    size_t end;     /* of its arguments, in the attempt that is under way */
    bool *is_tried; /* for each position, whether it has stopped there; null until it is needed */
};

/* The arrays with an entry for each position serve all forms, and are cleared after each. */
struct fitting {
    struct admitting *work;
    const struct form *form;
    struct span *spans;
    struct step *steps;
    bool *tries;        /* room for each `is_tried` */
    size_t tries_taken; /* of its entries */
};

static bool word_fits(struct admitting *work, const struct word *word, size_t index)
{
    const char *argument = index < work->given.count ? work->given.items[index] : NULL;
    if (argument &&
        (word->kind == WORD_PATTERN ? automaton_accepts(&word->pattern, argument, strlen(argument))
                                    : path_fits(work, word, index, false)))
        return true;
    note_miss(work, index, word->kind == WORD_PATTERN ? NULL : word);
    return false;
}

static bool option_fits(struct admitting *work, const struct form *option, size_t start)
{
    for (size_t i = 0; i < option->count; i++)
        if (!word_fits(work, &option->words[i], start + i)) {
            work->miss.is_in_option |= i > 0 && work->miss.index == start + i;
            return false;
        }
    return true;
}

/* Takes each step that allow, match, option and under can take from an argument. Returns the
 * furthest position to which one leads. */
static size_t step_from(struct admitting *work, struct step *steps, size_t at)
{
    const struct order *order = work->order;
    const char *argument = work->given.items[at];
    size_t furthest = at + 1;
    for (uint32_t i = 0; i < order->options.count; i++) {
        const struct form *option = &order->options.items[i];
        if (!option_fits(work, option, at))
            continue;
        steps[at + option->count] = (struct step){option->words, option->count};
        furthest = at + option->count > furthest ? at + option->count : furthest;
    }
    if (steps[at + 1].count > 0)
        return furthest;
    if (admitted_literally(order, argument) ||
        automaton_accepts(&order->match, argument, strlen(argument)))
        steps[at + 1] = (struct step){NULL, 1};
    else if (order->under.count && word_fits(work, &any_path, at))
        steps[at + 1] = (struct step){&any_path, 1};
    else if (order->allow.count || order->match.next || !order->under.count)
        note_miss(work, at, NULL);
    return furthest;
}

static bool words_fit(struct fitting *fitting, size_t word, size_t at);

static bool words_fit_after(struct fitting *fitting, size_t word, size_t end)
{
    fitting->spans[word].end = end;
    fitting->spans[word].is_tried[end] = true;
    return words_fit(fitting, word + 1, end);
}

static bool rest_fits(struct fitting *fitting, size_t word, size_t start)
{
    struct admitting *work = fitting->work;
    for (size_t at = start, furthest = start; at <= furthest; at++) {
        if (fitting->spans[word].is_tried[at] || (at > start && fitting->steps[at].count == 0))
            continue;
        if (words_fit_after(fitting, word, at))
            return true;
        size_t reached = at < work->given.count ? step_from(work, fitting->steps, at) : at;
        furthest = reached > furthest ? reached : furthest;
    }
    return false;
}

static bool repeats_fit(struct fitting *fitting, size_t word, size_t start)
{
    struct admitting *work = fitting->work;
    size_t end = start;
    while (!(end < work->given.count && fitting->spans[word].is_tried[end + 1]) &&
           word_fits(work, &fitting->form->words[word], end))
        end++;
    for (; end > start; end--)
        if (words_fit_after(fitting, word, end))
            return true;
    return false;
}

/* Whether the form from this word on fits the arguments from `at` on. The compiler bounds the
 * number of words that stretch, and so the depth of the recursion. */
static bool words_fit(struct fitting *fitting, size_t word, size_t at)
{
    struct admitting *work = fitting->work;
    const struct form *form = fitting->form;
    for (; word < form->count && !word_stretches(&form->words[word]); word++) {
        if (!word_fits(work, &form->words[word], at))
            return false;
        fitting->spans[word].end = ++at;
    }
    if (word == form->count) {
        if (at < work->given.count && (word == 0 || !word_stretches(&form->words[word - 1])))
            note_miss(work, at, NULL);
        return at == work->given.count;
    }
    if (!fitting->spans[word].is_tried) {
        fitting->spans[word].is_tried = fitting->tries + fitting->tries_taken;
        fitting->tries_taken += work->given.count + 1;
    }
    return form->words[word].repeats ? repeats_fit(fitting, word, at)
                                     : rest_fits(fitting, word, at);
}

/* Paths are resolved anew, so this can refuse what has just been seen to fit. */
static const struct error *keep_word(struct admitting *work, const struct word *word, size_t index)
{
    if (word->kind == WORD_PATTERN || path_fits(work, word, index, true))
        return NULL;
    return refuse_argument(work, index, "changed while it was checked");
}

static const struct error *keep_rest(const struct fitting *fitting, size_t start, size_t end)
{
    for (const struct step *step; end > start; end -= step->count) {
        step = &fitting->steps[end];
        for (size_t i = 0; step->words && i < step->count; i++)
            TRY(keep_word(fitting->work, &step->words[i], end - step->count + i));
    }
    return NULL;
}

/* Lets each path word take effect. */
static const struct error *keep_form(const struct fitting *fitting)
{
    for (size_t i = 0, at = 0; i < fitting->form->count; at = fitting->spans[i++].end) {
        const struct word *word = &fitting->form->words[i];
        if (word->kind == WORD_REST)
            TRY(keep_rest(fitting, at, fitting->spans[i].end));
        for (; word->kind != WORD_REST && at < fitting->spans[i].end; at++)
            TRY(keep_word(fitting->work, word, at));
    }
    return NULL;
}

static bool form_fits(struct fitting *fitting, const struct form *form)
{
    if (fitting->tries_taken) {
        memset(fitting->tries, 0, fitting->tries_taken);
        memset(fitting->steps, 0, (fitting->work->given.count + 1) * sizeof *fitting->steps);
    }
    fitting->tries_taken = 0;
    fitting->form = form;
    fitting->spans = allocate(form->count * sizeof *fitting->spans);
    return words_fit(fitting, 0, 0);
}

const struct error *admit_by_forms(struct admitting *work)
{
    const struct forms *forms = &work->order->forms;
    const struct form only_rest = {&(struct word){.kind = WORD_REST}, 1};
    size_t nearest = 0, furthest = 0, positions = work->given.count + 1;
    struct fitting fitting = {.work = work,
                              .steps = allocate(positions * sizeof(struct step)),
                              .tries = allocate(positions * (MOST_REPEATED_WORDS + 1))};
    for (uint32_t i = 0; i == 0 || i < forms->count; i++) {
        if (form_fits(&fitting, forms->count ? &forms->items[i] : &only_rest))
            return keep_form(&fitting);
        nearest = work->miss.index > furthest ? i : nearest;
        furthest = work->miss.index;
    }
    if (work->order->usages.count)
        work->usage = compose_usage(&work->order->usages, nearest);
    return refuse_miss(work, forms->count ? "fits no form" : "is not allowed");
}
