/* exec.choice and {choice}. */
#include "compiler/lint/rules.h"
#include "compiler/policy/programs.h"

#include <string.h>

static void check_name(struct reading *reading, const struct value *choice)
{
    const char *name = choice->text.ptr, *shown = quoted(reading->arena, choice->text);
    if (is_choice_name(choice->text))
        return;
    if (strpbrk(name, "/\\") || !name[strspn(name, ".~")])
        report(reading, CODE_BAD_VALUE, choice->place,
               "put the directory in the program, as in `program = /opt/gates/{choice}`",
               "a choice is a file's name, and %s is a path", shown);
    else if (strpbrk(name, " \t,;|"))
        report(reading, CODE_LOOKALIKE, choice->place,
               "give each choice its own line, and admit arguments under [args]",
               "this looks like a list or a command, but a choice is one name");
    else
        report(reading, CODE_BAD_VALUE, choice->place,
               "write the name out, with no quotes, brackets, wildcards, `$`, `:` or `=`, and do "
               "not start it with `--postern-`",
               "%s cannot be a choice", shown);
}

static void check_pairing(struct reading *reading)
{
    const struct values *choices = &reading->policy->exec.choice;
    const struct value *program = &reading->policy->exec.program;
    struct place place;
    if (!is_set(program) || !is_complete(reading))
        return;
    bool has_placeholder = find_in_value(program, CHOICE_PLACEHOLDER, &place);
    if (has_placeholder && !choices->count)
        report(reading, CODE_BAD_PLACEHOLDER, place,
               "add a `choice = NAME` for each name that the caller may give",
               "there is no `exec.choice` for `{choice}` to stand for");
    if (!has_placeholder && choices->count)
        report(reading, CODE_CONFLICT, choices->items->place,
               "write `program = {choice}` or `program = DIR/{choice}`; for one program's "
               "subcommands, use `args.form`",
               "`exec.choice` needs a `{choice}` in `exec.program`");
}

/* Without exec.choice the same text is just text. */
static void check_other_keys(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    struct place place;
    FOR_EACH_KEY (key) {
        if (key->offset == offsetof(struct policy, exec.program) ||
            key->offset == offsetof(struct policy, exec.choice))
            continue;
        struct values values = key_values(key, policy);
        for (size_t i = 0; i < values.count && !is_swamped(reading); i++)
            if (find_in_value(&values.items[i], CHOICE_PLACEHOLDER, &place))
                report(reading, CODE_BAD_PLACEHOLDER, place,
                       "where the choices need different settings, give each a launcher, and "
                       "choose among those",
                       "`{choice}` is expanded only in `exec.program`");
    }
}

void check_choices(struct reading *reading)
{
    const struct values *choices = &reading->policy->exec.choice;
    for (size_t i = 0; i < choices->count && !is_swamped(reading); i++)
        check_name(reading, &choices->items[i]);
    check_pairing(reading);
    if (choices->count)
        check_other_keys(reading);
}
