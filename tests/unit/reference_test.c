/* Each page of the reference ends with a part that is made from the tables. UPDATE_GOLDEN=1 writes
 * those parts anew. */
#include "compiler/lint/codes.h"
#include "compiler/lint/explain.h"
#include "compiler/policy/values.h"
#include "tests/unit/loading.h"

#include <stdlib.h>

#define MARKER "<!-- tests/unit/reference_test.c writes the rest of this page. -->\n"

static void check_page(const char *name, struct buffer *made)
{
    const char *path = in_source(name);
    char *page = get_file(path), *rest = strstr(page, MARKER);
    if (!rest)
        fail_test("%s has no marker", name);
    rest += strlen(MARKER);
    if (strcmp(rest, buffer_text(made).ptr) == 0)
        return;
    if (!getenv("UPDATE_GOLDEN"))
        fail_test("%s is out of date: run this test with UPDATE_GOLDEN=1", name);
    *rest = '\0';
    put_file(path, textf("%s%s", page, buffer_text(made).ptr));
}

static void the_keys_are_current(void)
{
    struct buffer out = {.arena = &arena};
    FOR_EACH_KEY (key) {
        const char *fallback = key_default_text(&arena, key);
        if (section_find(str_from(key->section)) == key)
            buffer_printf(&out,
                          "\n### %s\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n",
                          *key->section ? textf("[%s]", key->section) : "Before any section");
        buffer_printf(&out, "| `%s` | %s | %s | %s |\n", key->name, key_type(&arena, key),
                      fallback ? fallback : "", key->help);
    }
    check_page("docs/policy.md", &out);
}

static void the_diagnostics_are_current(void)
{
    struct buffer out = {.arena = &arena};
    buffer_puts(&out, "\n| Code | Severity | Cause |\n|---|---|---|\n");
    for (const struct code_row *row = code_rows; row < code_rows + code_row_count; row++)
        buffer_printf(&out, "| [P%03d](#p%03d) | %s | %s |\n", row->code, row->code,
                      severity_name(row->severity), row->title);
    for (const struct code_row *row = code_rows; row < code_rows + code_row_count; row++)
        buffer_printf(&out, "\n### P%03d\n\n%s\n\n```%s\n# Wrong\n%s\n\n# Right\n%s\n```\n",
                      row->code, row->help, row->example == EXAMPLE_COMMAND ? "sh" : "ini",
                      row->wrong, row->right);
    check_page("docs/diagnostics.md", &out);
}

static void append_entries(struct buffer *out, struct preset preset, const char *label,
                           struct values values)
{
    size_t shown = 0;
    for (const struct value *value = values.items; values.count--; value++)
        if (strcmp(value->place.source->name, preset.name) == 0)
            buffer_printf(out, "%s `%s`", shown++ ? "," : label, granted_path(value->text).ptr);
    buffer_puts(out, shown ? "\n" : "");
}

static void the_presets_are_current(void)
{
    struct buffer out = {.arena = &arena};
    struct preset preset;
    for (size_t i = 0; preset_at(&arena, i, &preset); i++) {
        const struct policy *policy =
            valid(load(textf("preset = %s\n" WHOLE "[fs]\nbase = false", preset.name)));
        buffer_printf(&out, "\n### %s\n\n%s\n\n", preset.name, preset_summary(&arena, preset));
        append_entries(&out, preset, "- Reads", policy->fs.readable);
        append_entries(&out, preset, "- Writes", policy->fs.read_write);
        append_entries(&out, preset, "- Keeps read-only", policy->fs.read_only);
        append_entries(&out, preset, "- Hides", policy->fs.hide);
        append_entries(&out, preset, "- Has a private", policy->fs.tmpfs);
        append_entries(&out, preset, "- Passes", policy->env.pass);
        append_entries(&out, preset, "- Sets", policy->env.set);
    }
    check_page("docs/presets.md", &out);
}

TESTS(TEST(the_keys_are_current), TEST(the_diagnostics_are_current), TEST(the_presets_are_current))
