#include "compiler/lower/admitted.h"

#include "compiler/lower/tables.h"
#include "compiler/lower/word_prose.h"
#include "runtime/order/usage.h"

#include <string.h>

/* In bytes: the most that stands in the place of a form's `...`, and not at the line's end. */
enum { LONGEST_REST = 80 };

#define NOTHING_ADMITTED "no arguments are allowed"

struct usage {
    struct describing work;
    uint64_t most;       /* args.max */
    const char *options; /* what `...` admits, once that is needed; it may be empty */
    bool may_grow;       /* some call can be longer than it is shown */
};

static struct written_words words_of(struct usage *usage, enum words_use use, struct str value)
{
    struct written_words words = {0};
    struct pattern_error error;
    split_words(usage->work.arena, use, value, &words, &error);
    return words;
}

static const char *describe_rest(struct usage *usage);

/* Returns null if no call can fit. */
static const char *describe_words(struct usage *usage, enum words_use use, struct str value,
                                  const struct form *form)
{
    struct written_words written = words_of(usage, use, value);
    struct buffer text = {.arena = usage->work.arena};
    size_t required = form->count - form_has_rest(form), left_out = 0;
    size_t placed = use == WORDS_OF_FORM ? placed_words(form) : 0;
    if (required > usage->most)
        return NULL;
    for (size_t i = 0; i < form->count; i++) {
        const struct word *word = &form->words[i];
        const char *shown = word->kind == WORD_REST ? describe_rest(usage)
                                                    : describe_word(&usage->work, &written.items[i],
                                                                    word, i < placed ? i + 1 : 0);
        if (!shown)
            return NULL;
        if (text.length >= USAGE_ROOM)
            left_out++;
        else if (*shown)
            buffer_printf(&text, "%s%s", text.length ? " " : "", shown);
        usage->may_grow |= word_stretches(word) && *shown;
    }
    if (left_out)
        buffer_printf(&text, " <and %zu more>", left_out);
    return text.length ? buffer_text(&text).ptr : "no arguments";
}

/* Returns what allow, option, match and under admit; it is empty if that is nothing. */
static const char *describe_options(struct usage *usage)
{
    struct describing *work = &usage->work;
    const struct policy *policy = work->policy;
    struct listing listing = {.text.arena = work->arena, .separator = ", ", .room = USAGE_ROOM};
    if (policy->args.allow_extra.number) {
        work->needs_deny_note |= policy->automata.deny.next != NULL;
        return "<any argument>";
    }
    for (size_t i = 0; i < policy->args.allow.count; i++)
        list_entry(&listing, describe_literal(work, policy->args.allow.items[i].text));
    for (size_t i = 0; i < policy->automata.options.count; i++)
        list_entry(&listing,
                   describe_words(usage, WORDS_OF_OPTION, policy->args.option.items[i].text,
                                  &policy->automata.options.items[i]));
    for (size_t i = 0; i < policy->args.match.count; i++)
        if (is_full(&listing))
            listing.left_out++;
        else
            list_pattern(work, policy->args.match.items[i].text, &listing);
    if (policy->args.under.count)
        list_entry(&listing, describe_word(work, NULL, &(struct word){.kind = WORD_PATH}, 0));
    if (listing.left_out)
        buffer_printf(&listing.text, " and %zu more", listing.left_out);
    return buffer_text(&listing.text).ptr;
}

static const char *describe_rest(struct usage *usage)
{
    if (!usage->options)
        usage->options = describe_options(usage);
    return !*usage->options ? ""
           : strlen(usage->options) > LONGEST_REST
               ? "[OPTION]..."
               : arena_printf(usage->work.arena, "[%s]...", usage->options);
}

static const char *describe_exceptions(struct usage *usage)
{
    struct describing *work = &usage->work;
    const struct policy *policy = work->policy;
    struct buffer text = {.arena = work->arena};
    if (usage->options && strlen(usage->options) > LONGEST_REST)
        buffer_printf(&text, "; an OPTION is %s", usage->options);
    if (usage->may_grow && is_set(&policy->args.max))
        buffer_printf(&text, "; at most %s argument%s", policy->args.max.text.ptr,
                      usage->most == 1 ? "" : "s");
    if (work->needs_name_note)
        buffer_puts(&text, "; a recorded name has no '/', and is not all dots");
    if (work->needs_deny_note) {
        const char *denied = describe_denied(work);
        buffer_printf(&text, "; but not %s", denied ? denied : "what args.deny refuses");
    }
    return buffer_text(&text).ptr;
}

static void describe_forms(struct usage *usage, const char *opening, struct order *order)
{
    struct arena *arena = usage->work.arena;
    const struct policy *policy = usage->work.policy;
    struct values texts = {0};
    size_t possible = 0;
    ARRAY_PUSH(arena, &texts, (struct value){.text = str_from(opening)});
    ARRAY_PUSH(arena, &texts, (struct value){0});
    for (size_t i = 0; i < policy->automata.forms.count; i++) {
        const char *text = describe_words(usage, WORDS_OF_FORM, policy->args.form.items[i].text,
                                          &policy->automata.forms.items[i]);
        possible += text != NULL;
        ARRAY_PUSH(arena, &texts, (struct value){.text = str_from(text ? text : "")});
    }
    texts.items[1].text = str_from(describe_exceptions(usage));
    struct list usages = lower_list(arena, &texts);
    order->admitted =
        possible ? str_copy(arena, str_from(compose_usage(&usages, 0))) : "no call is allowed";
    if (possible > 1)
        order->usages = usages;
}

void describe_admitted(struct arena *arena, const struct policy *policy, struct order *order)
{
    struct usage usage = {.work = begin_describing(arena, policy),
                          .most = is_set(&policy->args.max) ? policy->args.max.number : UINT64_MAX};
    bool has_choice = policy->exec.choice.count > 0;
    const char *opening = has_choice ? "allowed after the choice: " : "allowed: ";
    if (policy->automata.forms.count) {
        describe_forms(&usage, opening, order);
        return;
    }
    const char *options = usage.most ? describe_options(&usage) : "";
    usage.may_grow = true;
    order->admitted =
        *options     ? arena_printf(arena, "%s%s%s", opening, options, describe_exceptions(&usage))
        : has_choice ? NOTHING_ADMITTED " after the choice"
                     : NOTHING_ADMITTED;
}
