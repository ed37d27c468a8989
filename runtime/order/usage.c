#include "runtime/order/usage.h"

#include "runtime/base/text.h"
#include "runtime/order/match.h"

const char *compose_usage(const struct list *usages, size_t first)
{
    const char *opening = list_first(usages), *closing = list_next(opening);
    const struct list forms = {list_next(closing), usages->count - 2};
    const char *nearest = forms.text;
    while (first-- > 0)
        nearest = list_next(nearest);
    struct text line = {0};
    size_t left_out = 0;
    text_put(&line, nearest);
    FOR_EACH (form, forms) {
        if (form == nearest || !*form)
            continue;
        if (line.length >= USAGE_ROOM)
            left_out++;
        else
            text_format(&line, QUOTE_NOTHING, "%s%s", line.length ? "; or " : "", form);
    }
    if (left_out)
        text_format(&line, QUOTE_NOTHING, "; or %s more", decimal(left_out));
    return formatted("%s%s%s", opening, line.bytes, closing);
}
