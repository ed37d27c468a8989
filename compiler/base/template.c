#include "compiler/base/template.h"

#include "compiler/base/embedded.h"

static const struct blank *take_blank(struct str *rest, const struct blank *blanks)
{
    for (; blanks->name; blanks++) {
        struct str after = *rest;
        if (str_take_prefix(&after, blanks->name) && str_take_prefix(&after, "@")) {
            *rest = after;
            return blanks;
        }
    }
    return NULL;
}

struct str fill_blanks(struct arena *arena, const char *path, const struct blank *blanks)
{
    struct buffer out = {.arena = arena};
    struct str rest = str_from(find_embedded_file(path)->text), plain;
    while (str_cut(rest, '@', &plain, &rest)) {
        buffer_append(&out, plain);
        const struct blank *blank = take_blank(&rest, blanks);
        if (!blank)
            buffer_byte(&out, '@');
        else if (blank->text)
            buffer_puts(&out, blank->text);
    }
    buffer_append(&out, plain);
    return buffer_text(&out);
}
