/* UPDATE_GOLDEN=1 writes compiler/policy/preset_automata.c anew. */
#include "compiler/automata/glob_automaton.h"
#include "compiler/base/set.h"
#include "compiler/policy/preset_automata.h"
#include "compiler/policy/presets.h"
#include "compiler/policy/values.h"
#include "tests/unit/loading.h"

#include <stdlib.h>

static struct automaton built(const char *text)
{
    struct glob glob;
    struct pattern_error error;
    struct automaton automaton;
    assert_true(parse_glob(&arena, str_from(text), &glob, &error));
    assert_true(compile_glob(&arena, NULL, &glob, &automaton));
    return automaton;
}

static void append_array(struct buffer *out, const void *items, size_t size, size_t count)
{
    while (count > 1 && !(size == 1 ? ((const uint8_t *)items)[count - 1] : 1))
        count--;
    for (size_t i = 0, start = 0; i < count; i++) {
        if (!i || out->length - start > 92) {
            start = out->length;
            buffer_puts(out, "\n   ");
        }
        buffer_printf(out, "%d,",
                      size == 1 ? ((const uint8_t *)items)[i] : ((const uint16_t *)items)[i]);
    }
}

static void append_automaton(struct buffer *out, const char *glob)
{
    struct automaton automaton = built(glob);
    size_t cells = (size_t)automaton.state_count * automaton.class_count;
    buffer_printf(out, "{\"%s\",\n {(const uint8_t[256]){", glob);
    append_array(out, automaton.classes, 1, UINT8_MAX + 1);
    buffer_printf(out, "},\n  (const uint16_t[%zu]){", cells);
    append_array(out, automaton.next, 2, cells);
    buffer_printf(out, "},\n  (const uint8_t[%u]){", automaton.state_count);
    append_array(out, automaton.accepting, 1, automaton.state_count);
    buffer_printf(out, "},\n  %u, %u}},\n", automaton.class_count, automaton.state_count);
}

static const char *after_directory(const struct path_pattern *pattern)
{
    const char *path = granted_path(str_from(pattern->written)).ptr;
    return strcmp(pattern->directory, ".") == 0 ? path : path + strlen(pattern->directory) + 1;
}

static void the_ready_automata_are_current(void)
{
    struct buffer out = {.arena = &arena};
    struct set globs = {0};
    struct preset preset;
    buffer_puts(&out, "/* tests/unit/preset_automata_test.c writes this file. */\n"
                      "#include \"compiler/policy/preset_automata.h\"\n\n// clang-format off\n"
                      "const struct preset_automaton preset_automata[] = {\n");
    for (size_t i = 0; preset_at(&arena, i, &preset); i++) {
        const struct path_patterns *patterns =
            &load(textf("preset = %s\n" WHOLE, preset.name))->policy.automata.paths;
        for (size_t j = 0; j < patterns->count; j++)
            if (set_add(&arena, &globs, str_from(after_directory(&patterns->items[j]))))
                append_automaton(&out, after_directory(&patterns->items[j]));
    }
    buffer_puts(&out, "{0}};\n");
    const char *path = in_source("compiler/policy/preset_automata.c");
    if (strcmp(get_file(path), buffer_text(&out).ptr) == 0)
        return;
    if (!getenv("UPDATE_GOLDEN"))
        fail_test("%s is out of date: run this test with UPDATE_GOLDEN=1", path);
    put_file(path, buffer_text(&out).ptr);
}

static bool is_ready_made(const char *path)
{
    const struct policy *policy = valid(load(textf(WHOLE "[fs]\nhide = %s\n", path)));
    for (const struct preset_automaton *each = preset_automata; each->glob; each++)
        if (each->automaton.next == policy->automata.paths.items[0].rest.next)
            return true;
    return false;
}

static void only_the_same_pattern_gets_a_ready_one(void)
{
    assert_true(is_ready_made("config*"));
    assert_true(is_ready_made("-{git}/a/config*"));
    assert_false(is_ready_made("myconfig*"));
    assert_false(is_ready_made("x*/config*"));
    assert_false(is_ready_made("a?/b/config*"));
}

TESTS(TEST(the_ready_automata_are_current), TEST(only_the_same_pattern_gets_a_ready_one))
