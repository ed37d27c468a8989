/* args.template: the program's arguments, with the caller's put in for {1}, {2}... */
#include "runtime/admit/template.h"

#include "runtime/admit/admitting.h"

struct piece next_piece(const struct anchors *anchors, const char **cursor)
{
    const char *start = *cursor, *at = start, *end = at;
    int64_t number = 0;
    for (; *at; at++) {
        end = at + 1;
        number = *at == '{' ? read_decimal(&end) : 0;
        if (number > 0 && *end == '}')
            break;
    }
    *cursor = *at ? end + 1 : at;
    return (struct piece){expand_scratch(anchors, substring(start, (size_t)(at - start))),
                          *at ? (size_t)number : 0};
}

static const struct error *fill_word(struct admitting *work, const char *word)
{
    struct text whole = {0}, recorded = {0};
    do {
        struct piece piece = next_piece(work->anchors, &word);
        if (piece.number > work->given.count)
            return refuse_absence(work, piece.number - 1);
        const char *argument = piece.number ? work->given.items[piece.number - 1] : "";
        text_format(&whole, QUOTE_NOTHING, "%s%s", piece.literal, argument);
        text_format(&recorded, QUOTE_NOTHING, "%s%s", piece.literal,
                    *argument ? redacted(work->order, argument) : "");
    } while (*word);
    const char *shown = redacted(work->order, whole.bytes);
    add_argument(work->admission, whole.bytes, shown == whole.bytes ? recorded.bytes : shown);
    return NULL;
}

const struct error *fill_template(struct admitting *work)
{
    FOR_EACH (word, work->order->template)
        TRY(fill_word(work, word));
    return NULL;
}

/* With as many arguments as some form takes, each is in the place that the caller meant. */
static bool are_in_place(const struct admitting *work)
{
    const struct forms *forms = &work->order->forms;
    if (work->order->choices.count && !work->admission->choice)
        return false;
    for (uint32_t i = 0; i < forms->count; i++)
        if (forms->items[i].count == work->given.count)
            return true;
    return false;
}

/* An argument that may be out of place is tried for every placeholder. */
static bool word_hides(const struct admitting *work, const char *word, size_t index, bool in_place)
{
    struct memory_mark mark = mark_memory();
    struct text whole = {0};
    bool is_used = false;
    do {
        struct piece piece = next_piece(work->anchors, &word);
        size_t taken = in_place && piece.number <= work->given.count ? piece.number - 1 : index;
        is_used |= piece.number && taken == index;
        text_format(&whole, QUOTE_NOTHING, "%s%s", piece.literal,
                    piece.number ? work->given.items[taken] : "");
    } while (*word);
    bool hides = is_used && redacted(work->order, whole.bytes) != whole.bytes;
    release_memory(mark);
    return hides;
}

bool fills_in_secret(const struct admitting *work, size_t index)
{
    if (!work->order->redact.next)
        return false;
    bool in_place = are_in_place(work);
    FOR_EACH (word, work->order->template)
        if (word_hides(work, word, index, in_place))
            return true;
    return false;
}
