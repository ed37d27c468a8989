/* [args]: the arguments as they were, less any secret, which the launcher's caller must give. */
#include "compiler/tools/learn/draft.h"

#include <string.h>

#define TOKEN_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._~+/=-"

struct wanted {
    ARRAY_OF(const struct secret *);
};

static size_t number_secret(struct arena *arena, struct wanted *wanted, const struct secret *secret)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->items[i] == secret)
            return i + 1;
    ARRAY_PUSH(arena, wanted, secret);
    return wanted->count;
}

static struct str with_placeholders(const struct draft *draft, struct wanted *wanted,
                                    const char *text)
{
    struct buffer out = {.arena = draft->arena};
    const char *at = NULL;
    for (const struct secret *secret; (secret = first_secret(&draft->secrets, text, &at));
         text = at + secret->value.len)
        buffer_printf(&out, "%.*s{%zu}", STR_ARG(str_between(text, at)),
                      number_secret(draft->arena, wanted, secret));
    buffer_puts(&out, text);
    return buffer_text(&out);
}

/* A secret may land inside a script, so the caller gets no more freedom than its like needs. */
static const char *pattern_for(const struct secret *secret)
{
    const char *value = secret->value.ptr;
    if (value[0] == '-')
        return ".+";
    return value[strspn(value, TOKEN_BYTES)] ? "[^-].*" : "[A-Za-z0-9._~+/=][A-Za-z0-9._~+/=-]*";
}

static void draft_template(struct draft *draft, struct strs words, const struct wanted *wanted)
{
    struct buffer form = {.arena = draft->arena}, names = {.arena = draft->arena};
    for (size_t i = 0; i < wanted->count; i++) {
        buffer_printf(&form, "%s%s", i ? " " : "", pattern_for(wanted->items[i]));
        buffer_printf(&names, "%s%s", i ? ", then " : "", wanted->items[i]->name);
    }
    draft_caution(draft, "secrets are not stored, so give the launcher as its argument%s %s",
                  wanted->count > 1 ? "s" : "", buffer_text(&names).ptr);
    draft_plain_setting(draft, "form", buffer_text(&form).ptr);
    for (size_t i = 0; i < words.count; i++)
        draft_plain_setting(draft, "template", words.items[i].ptr);
    begin_section(draft, "[receipt]");
    draft_plain_setting(draft, "redact", ".+");
}

void draft_arguments(struct draft *draft)
{
    struct wanted wanted = {0};
    struct strs words = {0};
    for (char *const *argument = draft->command + 1; *argument; argument++)
        ARRAY_PUSH(draft->arena, &words, with_placeholders(draft, &wanted, *argument));
    begin_section(draft, "[args]");
    if (wanted.count) {
        draft_template(draft, words, &wanted);
        return;
    }
    if (words.count)
        draft_comment(
            draft,
            "always these, and no others; `postern explain args.allow` shows how to admit more");
    for (size_t i = 0; i < words.count; i++)
        draft_plain_setting(draft, "fixed", words.items[i].ptr);
}
