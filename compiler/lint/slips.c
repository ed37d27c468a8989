#include "compiler/lint/rules.h"

#include <string.h>

static void check_scratch(struct reading *reading, const struct value *value)
{
    struct place place;
    if (names_missing_scratch(reading, value, &place))
        advise(reading, CODE_NOT_EXPANDED, place, "set `scratch = true` under [exec]",
               "there is no scratch directory, so `{scratch}` is not expanded");
}

static bool is_option(struct str word)
{
    if (!str_take_prefix(&word, "-"))
        return false;
    str_take_prefix(&word, "-");
    return word.len && lower_case(word.ptr[0]) >= 'a' && lower_case(word.ptr[0]) <= 'z';
}

/* `--name=two words` is one argument, and so is the value of an option, such as a script. */
static bool looks_joined(struct str text, bool follows_option)
{
    struct str first, word;
    if (!memchr(text.ptr, ' ', text.len) || !str_next_word(&text, &first))
        return false;
    if (is_option(first) && !str_find(first, "="))
        return true;
    while ((is_option(first) || !follows_option) && str_next_word(&text, &word))
        if (is_option(word))
            return true;
    return false;
}

static void advise_joined(struct reading *reading, const struct value *value, const char *what,
                          const char *help)
{
    advise(reading, CODE_JOINED_ARGUMENTS, value->place, help, "%s is one %s",
           quoted(reading->arena, value->text), what);
}

static bool is_typed(const struct value *value)
{
    return value->place.length && !value->place.source->is_json;
}

static void check_arguments(struct reading *reading, const struct values *values, bool in_order)
{
    for (size_t i = 0; i < values->count; i++)
        if (is_typed(&values->items[i]) &&
            looks_joined(values->items[i].text,
                         in_order && i && str_starts_with(values->items[i - 1].text, "-")))
            advise_joined(reading, &values->items[i], "argument, spaces and all",
                          in_order ? "give each argument its own line, with `+=`"
                                   : "give each argument its own line, or use `option` for an "
                                     "option and its value");
}

static void check_program(struct reading *reading, const struct value *program)
{
    struct str first, rest;
    if (is_typed(program) && !reading->took_command && str_cut(program->text, ' ', &first, &rest) &&
        (is_option(rest) || (!str_find(program->text, "/") && !str_find(program->text, "\\"))))
        advise_joined(reading, program, "program's name",
                      "name the program alone, and give each argument as `fixed` under [args]");
}

static void check_entry(struct reading *reading, const struct key *key, const struct value *value)
{
    if (key->kind == VALUE_ASSIGNMENT || (key->kind == VALUE_ARGUMENT && key->merge != MERGE_UNION))
        check_scratch(reading, value);
}

void check_slips(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    for (size_t i = 0; i < reading->written.count; i++)
        check_entry(reading, reading->written.items[i]->key, &reading->written.items[i]->value);
    check_program(reading, &policy->exec.program);
    check_arguments(reading, &policy->args.fixed, true);
    check_arguments(reading, &policy->args.template, true);
    check_arguments(reading, &policy->args.allow, false);
}
