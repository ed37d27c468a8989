#include "compiler/tools/diff/comparison.h"

#include "compiler/automata/compile.h"

VPRINTF_LIKE(4)
static void note(const struct comparison *comparison, const char *key, const char *opening,
                 const char *format, va_list arguments)
{
    struct buffer text = {.arena = comparison->arena};
    buffer_puts(&text, opening);
    buffer_vprintf(&text, format, arguments);
    enum change_kind kind = comparison->is_forward ? CHANGE_WIDENED : CHANGE_NARROWED;
    ARRAY_PUSH(comparison->arena, comparison->changes,
               (struct change){kind, key, buffer_text(&text).ptr});
}

void note_gain(const struct comparison *comparison, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(comparison, key, comparison->is_forward ? "now " : "no longer ", format, arguments);
    va_end(arguments);
}

void note_doubt(const struct comparison *comparison, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(comparison, key, comparison->is_forward ? "perhaps " : "perhaps no longer ", format,
         arguments);
    va_end(arguments);
}

struct set set_of_values(struct arena *arena, const struct values *values)
{
    struct set set = {0};
    for (size_t i = 0; i < values->count; i++)
        set_add(arena, &set, values->items[i].text);
    return set;
}

bool values_within(struct arena *arena, const struct values *part, const struct values *whole)
{
    struct set members = set_of_values(arena, whole);
    for (size_t i = 0; i < part->count; i++)
        if (set_find(&members, part->items[i].text) == SET_ABSENT)
            return false;
    return true;
}

bool compile_values(struct arena *arena, enum pattern_dialect dialect, const struct values *values,
                    struct automaton *automaton)
{
    struct pattern_error error;
    struct strs texts = set_of_values(arena, values).members;
    return compile_patterns(arena, dialect, texts.items, texts.count, automaton, &error);
}

const struct automaton *automaton_of(struct arena *arena, enum pattern_dialect dialect,
                                     struct str pattern)
{
    struct pattern_error error;
    struct automaton *automaton = ARENA_NEW(arena, struct automaton, 1);
    if (compile_patterns(arena, dialect, &pattern, 1, automaton, &error))
        return automaton;
    return automaton_of(arena, DIALECT_REGEX, STR(".*"));
}
