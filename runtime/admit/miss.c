/* Saying why arguments fit nothing. The reason is read from the argument's text and the policy
 * alone, since the launcher may see files that its caller may not. */
#include "runtime/admit/admitting.h"

static bool is_same_text(const char *one, const char *other)
{
    return strcmp(one ? one : "", other ? other : "") == 0;
}

static const char *place_of_word(const struct word *word)
{
    return word->glob ? word->glob : word->directory;
}

void note_miss(struct admitting *work, size_t index, const struct word *word)
{
    struct miss *miss = &work->miss;
    if (index < miss->index)
        return;
    if (index > miss->index)
        *miss = (struct miss){.index = index};
    if (!word || index == work->given.count ||
        !path_in_argument(work->order, word, work->given.items[index])) {
        miss->has_others = true;
        return;
    }
    /* A word whose prefix fits is the one that was meant. */
    if (miss->path_count > 0 && !is_same_text(miss->paths[0]->prefix, word->prefix)) {
        if (!word->prefix)
            return;
        miss->path_count = 0;
    }
    for (size_t i = 0; i < miss->path_count; i++)
        if (is_same_text(place_of_word(miss->paths[i]), place_of_word(word)))
            return;
    if (miss->path_count < MOST_MISSED_PATHS)
        miss->paths[miss->path_count++] = word;
}

static const char *describe_place(const struct order *order, const struct word *word)
{
    if (word->glob)
        return formatted("that fits '%s'", word->glob);
    if (word->directory || order->under.count == 1)
        return formatted("within '%s'", word->directory ? word->directory : order->under.text);
    return "within a directory of args.under";
}

/* Returns null if the argument was hardly meant as a path. */
static const char *blame_path(const struct admitting *work, bool has_rivals)
{
    const struct miss *miss = &work->miss;
    const char *argument = work->given.items[miss->index];
    const char *obstacle = why_not_a_path(path_in_argument(work->order, miss->paths[0], argument));
    if (obstacle && shown_argument(work, miss->index) == argument)
        return has_rivals && *argument == '-'
                   ? NULL
                   : formatted("is refused, since a path may not %s", obstacle);
    struct text places = {0};
    for (size_t i = 0; i < miss->path_count; i++)
        text_format(&places, QUOTE_NOTHING, "%s%s", i ? " or " : "",
                    describe_place(work->order, miss->paths[i]));
    bool has_detour = work->is_restricted && shown_argument(work, miss->index) == argument &&
                      find_step_up(argument);
    return formatted("does not resolve to a path %s%s", places.bytes,
                     has_detour ? ", or takes a detour by '..'" : "");
}

const struct error *refuse_miss(const struct admitting *work, const char *cause)
{
    const struct miss *miss = &work->miss;
    if (miss->index == work->given.count)
        return refuse_absence(work, miss->index);
    if (miss->is_in_option)
        cause = formatted("is not allowed after '%s'",
                          shortened(shown_argument(work, miss->index - 1)));
    bool has_rivals = miss->has_others && !(miss->path_count && miss->paths[0]->prefix);
    const char *blame = miss->path_count ? blame_path(work, has_rivals) : NULL;
    if (blame)
        cause = has_rivals ? formatted("%s, and %s", cause, blame) : blame;
    return refuse_argument(work, miss->index, cause);
}
