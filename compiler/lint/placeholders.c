#include "compiler/lint/rules.h"
#include "compiler/policy/argument_numbers.h"
#include "compiler/policy/lookalikes/signs.h"
#include "compiler/policy/values.h"
#include "compiler/policy/written_paths.h"
#include "compiler/syntax/pattern_words.h"

#include <string.h>

bool word_uses_under(const struct word *word)
{
    return word->kind != WORD_PATTERN && word->kind != WORD_REST && !word->directory;
}

bool find_in_value(const struct value *value, const char *part, struct place *place)
{
    const char *at = str_find(value->text, part);
    if (at)
        *place = place_within(value, (size_t)(at - value->text.ptr), strlen(part));
    return at != NULL;
}

bool names_missing_scratch(const struct reading *reading, const struct value *value,
                           struct place *place)
{
    return !reading->policy->exec.scratch.number && is_complete(reading) &&
           find_in_value(value, "{scratch}", place);
}

static void check_scratch(struct reading *reading, const struct value *value)
{
    struct place place;
    if (names_missing_scratch(reading, value, &place))
        report(reading, CODE_BAD_PLACEHOLDER, place, "set `scratch = true` under [exec]",
               "there is no scratch directory for `{scratch}` to name");
}

static void check_variable(struct reading *reading, const struct value *value)
{
    struct str path = granted_path(value->text), name = {path.ptr, launch_place_length(path)};
    if (!str_take_prefix(&name, "{env:") || reading->request->is_canonical)
        return;
    if (name.len == 1 || identifier_length(name.ptr) != name.len - 1)
        report(
            reading, CODE_BAD_PLACEHOLDER,
            place_within(value, (size_t)(name.ptr - value->text.ptr), name.len),
            "a name is letters, digits and `_`, as in `{env:XDG_CACHE_HOME}`; there are no defaults",
            "`{env:NAME}` needs the name of one variable");
}

static void check_path(struct reading *reading, const struct key *key, const struct value *value)
{
    const struct policy *policy = reading->policy;
    struct place place;
    check_scratch(reading, value);
    if (key->kind == VALUE_GRANT)
        check_variable(reading, value);
    if (!find_in_value(value, "{prefix}", &place))
        return;
    struct str path = granted_path(value->text);
    if (value->pattern ||
        (key != field_key(policy, &policy->fs.readable) &&
         key != field_key(policy, &policy->fs.read_only)) ||
        !str_take_prefix(&path, "{prefix}") || (path.len && path.ptr[0] != '/'))
        report(reading, CODE_BAD_PLACEHOLDER, place, "write the path out",
               "`{prefix}` can only start a read grant");
}

static void check_forms(struct reading *reading, const struct forms *forms,
                        const struct values *written)
{
    for (size_t i = 0; i < forms->count; i++) {
        bool uses_under = false;
        for (size_t j = 0; j < forms->items[i].count; j++)
            uses_under |= word_uses_under(&forms->items[i].words[j]);
        check_scratch(reading, &written->items[i]);
        if (uses_under && !reading->policy->args.under.count && is_complete(reading))
            report(reading, CODE_BAD_PLACEHOLDER, written->items[i].place,
                   "add `under = DIR`, or name the directory, as in `{path:DIR}`",
                   "no path can fit this, because there is no `args.under`");
    }
}

static size_t fewest_arguments(const struct forms *forms)
{
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < forms->count; i++) {
        size_t count = placed_words(&forms->items[i]);
        fewest = count < fewest ? count : fewest;
    }
    return fewest;
}

static void check_numbers(struct reading *reading, const struct value *value, size_t fewest)
{
    for (const char *at = value->text.ptr; (at = strchr(at, '{')); at++) {
        uint64_t number = 0;
        size_t length = argument_placeholder(at, &number);
        if (!length || (number && number <= fewest))
            continue;
        report(
            reading, CODE_BAD_PLACEHOLDER,
            place_within(value, (size_t)(at - value->text.ptr), length),
            "arguments count from `{1}`, and each that is used must be in every form, before any `...`",
            "one form has %zu argument%s in a fixed place, so this one may not exist", fewest,
            fewest == 1 ? "" : "s");
        return;
    }
}

static void check_recorded_files(struct reading *reading, const struct values *paths, size_t fewest)
{
    for (size_t i = 0; i < paths->count; i++) {
        const struct value *path = &paths->items[i];
        if (!has_argument_placeholder(path) || reading->request->is_canonical)
            continue;
        if (reading->policy->automata.forms.count)
            check_numbers(reading, path, fewest);
        else if (!reading->policy->args.form.count && is_complete(reading))
            report(
                reading, CODE_BAD_PLACEHOLDER, path->place,
                "add a `form` that says which arguments the caller gives, as in `form = {path:DIR}`",
                "an argument's number needs an `args.form`");
        if (length_of_steps_up(str_from(strchr(path->text.ptr, '{'))))
            report(reading, CODE_BAD_PLACEHOLDER, path->place,
                   "have the caller name the directory itself",
                   "a `..` after an argument could lead out of what the form admits");
    }
}

void check_placeholders(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    FOR_EACH_KEY (key) {
        struct values values = key_takes_paths(key) ? key_values(key, policy) : (struct values){0};
        for (size_t i = 0; i < values.count; i++)
            if (values.items[i].place.source->kind != SOURCE_PRESET)
                check_path(reading, key, &values.items[i]);
    }
    check_forms(reading, &policy->automata.forms, &policy->args.form);
    check_forms(reading, &policy->automata.options, &policy->args.option);
    size_t fewest = fewest_arguments(&policy->automata.forms);
    for (size_t i = 0; policy->automata.forms.count && i < policy->args.template.count; i++)
        check_numbers(reading, &policy->args.template.items[i], fewest);
    check_recorded_files(reading, &policy->receipt.inputs, fewest);
    check_recorded_files(reading, &policy->receipt.outputs, fewest);
}
