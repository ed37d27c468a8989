#include "runtime/admit/admitting.h"

const char *redacted(const struct order *order, const char *word)
{
    return automaton_accepts(&order->redact, word, strlen(word)) ? REDACTED : word;
}

const char *shown_argument(const struct admitting *work, size_t index)
{
    const struct order *order = work->order;
    const struct pattern_part *patterns = order->parts.patterns;
    if (patterns && order->template.count && patterns->fills_in_secret(work, index))
        return REDACTED;
    return redacted(order, work->given.items[index]);
}

bool is_secret_argument(const struct order *order, const struct anchors *anchors,
                        const struct admission *admission, size_t index)
{
    struct admission copy = *admission;
    const struct admitting work = {
        .order = order, .anchors = anchors, .admission = &copy, .given = admission->given};
    return shown_argument(&work, index) != work.given.items[index];
}

const char *shortened(const char *text)
{
    enum { SHOWN = 200 };
    size_t length = SHOWN;
    if (strlen(text) <= SHOWN)
        return text;
    while ((text[length] & 0xc0) == 0x80 && length > SHOWN - 3) /* inside a character */
        length--;
    return formatted("%s...", substring(text, length));
}

const char *list_in_brief(const struct list *list)
{
    enum { ROOM = 1000 };
    struct text text = {0};
    size_t left = list->count;
    FOR_EACH (item, *list) {
        if (text.length > ROOM)
            return formatted("%s and %s more", text.bytes, decimal(left));
        text_format(&text, QUOTE_NOTHING, "%s%s", text.length ? ", " : "", item);
        left--;
    }
    return text.bytes;
}

const struct error *refuse_argument(const struct admitting *work, size_t index, const char *cause)
{
    return refusal(FAIL_ARGUMENT, "argument %s, '%s', %s; %s",
                   decimal(work->typed_before + index + 1), shortened(shown_argument(work, index)),
                   cause, work->usage);
}

const struct error *refuse_absence(const struct admitting *work, size_t index)
{
    return refusal(FAIL_ARGUMENT, "argument %s is missing; %s",
                   decimal(work->typed_before + index + 1), work->usage);
}

void drop_first_word(struct admitting *work)
{
    work->given.items++;
    work->given.count--;
    work->given.capacity--;
}

bool admitted_literally(const struct order *order, const char *argument)
{
    return order->allow_extra || table_holds(&order->allow, argument, strlen(argument));
}

bool is_denied(const struct order *order, const char *argument)
{
    return automaton_accepts(&order->deny, argument, strlen(argument));
}

void add_argument(struct admission *admission, const char *argument, const char *as_recorded)
{
    strings_add(&admission->arguments, argument);
    strings_add(&admission->recorded, as_recorded);
}

static const struct error *admit_given(struct admitting *work)
{
    const struct order *order = work->order;
    work->is_restricted = is_restricted_caller(work->call);
    if (order->from_ssh)
        TRY(order->parts.patterns->read_ssh_command(work));
    if (order->parts.choice)
        TRY(order->parts.choice->take(work));
    if (order->parts.wildcards)
        TRY(order->parts.wildcards->expand(work));
    if (order->parts.patterns)
        return order->parts.patterns->admit(work);
    for (size_t i = 0; i < work->given.count; i++)
        if (!admitted_literally(order, work->given.items[i]))
            return refuse_argument(work, i, "is not allowed");
    return NULL;
}

/* Makes the arguments those of args.fixed and then the caller's. */
static void compose_arguments(const struct admitting *work)
{
    struct admission *admission = work->admission;
    admission->arguments = admission->recorded = (struct strings){0};
    FOR_EACH (fixed, work->order->fixed) {
        const char *argument = expand_scratch(work->anchors, fixed);
        add_argument(admission, argument, redacted(work->order, argument));
    }
    for (size_t i = 0; i < work->given.count; i++)
        add_argument(admission, work->given.items[i], shown_argument(work, i));
}

static struct admitting begin_admitting(const struct order *order, const struct call *call,
                                        const struct anchors *anchors, struct admission *admission)
{
    struct admitting work = {.order = order,
                             .call = call,
                             .anchors = anchors,
                             .admission = admission,
                             .usage = order->admitted};
    *admission = (struct admission){.program = order->program};
    for (size_t i = 0; i < call->argument_count; i++)
        strings_add(&work.given, call->arguments[i]);
    return work;
}

const struct error *admit(const struct order *order, const struct call *call,
                          const struct anchors *anchors, const struct path_map *covers,
                          struct admission *admission)
{
    struct admitting work = begin_admitting(order, call, anchors, admission);
    work.covers = covers;
    const struct error *error = admit_given(&work);
    admission->given = work.given;
    if (work.error)
        error = work.error;
    if (!error && order->template.count)
        error = order->parts.patterns->fill_template(&work);
    if (error || !order->template.count)
        compose_arguments(&work);
    return error || !order->parts.choice ? error : order->parts.choice->guard(&work);
}

const struct error *confirm_claimed_path(const struct order *order,
                                         const struct admission *admission, const char *real)
{
    const char *claimed = admission->claimed_path;
    return claimed ? order->parts.patterns->confirm_path(order, claimed, real) : NULL;
}

void record_unadmitted(const struct order *order, const struct call *call,
                       const struct anchors *anchors, struct admission *admission)
{
    struct admitting work = begin_admitting(order, call, anchors, admission);
    compose_arguments(&work);
}
