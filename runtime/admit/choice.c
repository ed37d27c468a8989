/* exec.choice: the caller's first word picks the program. */
#include "runtime/admit/admitting.h"

#define RESERVED_PREFIX "--postern-"

const char *find_choice(const struct order *order, const char *word)
{
    const char *name = path_name(word);
    FOR_EACH (choice, order->choices)
        if (strcmp(choice, name) == 0)
            return choice;
    return NULL;
}

const char *program_for_choice(const char *program, const char *choice)
{
    return replaced(program, CHOICE_PLACEHOLDER, choice);
}

static const struct error *refuse_choice(const struct admitting *work)
{
    const char *place = work->order->from_ssh ? "the SSH command" : "argument 1";
    const char *choices = list_in_brief(&work->order->choices);
    if (work->given.count == 0)
        return refusal(FAIL_ARGUMENT, "%s is missing; choose from: %s; %s", place, choices,
                       work->usage);
    return refusal(FAIL_ARGUMENT, "%s, '%s', is not a choice; choose from: %s; %s", place,
                   shortened(shown_argument(work, 0)), choices, work->usage);
}

static const struct error *take_choice(struct admitting *work)
{
    const struct order *order = work->order;
    const char *choice = work->given.count ? find_choice(order, work->given.items[0]) : NULL;
    if (!choice)
        return refuse_choice(work);
    work->admission->choice = choice;
    work->admission->program = program_for_choice(order->program, choice);
    work->typed_before = !order->from_ssh;
    drop_first_word(work);
    return NULL;
}

/* The program may be a launcher, which acts on such a first argument before it asks its policy. */
static const struct error *guard_inner_launcher(const struct admitting *work)
{
    const struct order *order = work->order;
    const struct strings *arguments = &work->admission->arguments;
    const struct list *own = order->template.count ? &order->template : &order->fixed;
    if (arguments->count == 0 || !after_prefix(arguments->items[0], RESERVED_PREFIX) ||
        (own->count && strcmp(list_first(own), arguments->items[0]) == 0))
        return NULL;
    return refusal(FAIL_ARGUMENT,
                   "'%s' may not follow the choice: launchers reserve what starts with "
                   "'" RESERVED_PREFIX "'",
                   shortened(work->admission->recorded.items[0]));
}

SEPARATELY_LINKED(choice_part)
const struct choice_part choice_part = {take_choice, guard_inner_launcher};
