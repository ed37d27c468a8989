/* An argument that a pattern admits is recorded as one name, and one that a path word admits as
 * whatever it leads to. So a form that admits fewer calls may yet have more files hashed. */
#include "compiler/policy/argument_numbers.h"
#include "compiler/tools/diff/comparison.h"

static bool has_word_at(const struct policy *policy, uint64_t number, bool is_path)
{
    const struct forms *forms = &policy->automata.forms;
    for (size_t i = 0; i < forms->count; i++)
        if (number && number <= forms->items[i].count &&
            (forms->items[i].words[number - 1].kind != WORD_PATTERN) == is_path)
            return true;
    return false;
}

static bool has_same_forms(const struct comparison *comparison)
{
    const struct values *before = &comparison->from->args.form, *after = &comparison->to->args.form;
    bool is_same = before->count == after->count;
    for (size_t i = 0; is_same && i < before->count; i++)
        is_same = str_equal(before->items[i].text, after->items[i].text);
    return is_same;
}

void compare_recorded_arguments(const struct comparison *comparison, const char *key,
                                const struct values *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        uint64_t number = 0;
        if (argument_placeholder(entries->items[i].text.ptr, &number) &&
            has_word_at(comparison->from, number, false) &&
            has_word_at(comparison->to, number, true) && !has_same_forms(comparison))
            note_doubt(comparison, key, "hashes a path for %s, where it took only a name",
                       shown_word(comparison->arena, entries->items[i].text));
    }
}
