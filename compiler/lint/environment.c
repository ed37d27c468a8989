#include "compiler/automata/compile.h"
#include "compiler/lint/rules.h"
#include "compiler/lint/secret.h"
#include "compiler/policy/values.h"
#include "runtime/order/match.h"

#include <string.h>

/* Variables that make a loader, a shell or an interpreter run code that they name. */
static const char injectors[][24] = {"LD_PRELOAD",
                                     "LD_LIBRARY_PATH",
                                     "LD_AUDIT",
                                     "GCONV_PATH",
                                     "DYLD_INSERT_LIBRARIES",
                                     "DYLD_LIBRARY_PATH",
                                     "DYLD_FRAMEWORK_PATH",
                                     "BASH_ENV",
                                     "SHELLOPTS",
                                     "PYTHONPATH",
                                     "PYTHONHOME",
                                     "PYTHONSTARTUP",
                                     "PERL5LIB",
                                     "PERL5OPT",
                                     "PERLLIB",
                                     "RUBYOPT",
                                     "RUBYLIB",
                                     "NODE_OPTIONS",
                                     "NODE_PATH",
                                     "JAVA_TOOL_OPTIONS",
                                     "_JAVA_OPTIONS",
                                     "JDK_JAVA_OPTIONS",
                                     "GIT_SSH_COMMAND",
                                     "GIT_EXEC_PATH",
                                     "GIT_EXTERNAL_DIFF",
                                     "OPENSSL_CONF"};

static bool accepts(const struct automaton *automaton, const char *name)
{
    return automaton_accepts(automaton, name, strlen(name));
}

/* Marks the injectors that the caller cannot set after all. */
static void mark_overridden(const struct policy *policy, bool *overridden)
{
    for (size_t i = 0; i < COUNT_OF(injectors); i++) {
        overridden[i] = accepts(&policy->automata.remove, injectors[i]);
        for (size_t j = 0; j < policy->env.remove.count; j++)
            overridden[i] |= str_is(policy->env.remove.items[j].text, injectors[i]);
        for (size_t j = 0; j < policy->env.set.count; j++)
            overridden[i] |= str_is(assigned_name(policy->env.set.items[j].text), injectors[i]);
    }
}

/* Returns what a name with a wildcard matches; that is nothing if it takes too long to tell. */
static struct automaton automaton_of(struct reading *reading, struct str passed)
{
    struct automaton automaton;
    struct pattern_error error;
    bool is_known = !is_spent(&reading->advice_budget) &&
                    compile_within(reading->arena, &reading->advice_budget, DIALECT_NAME, &passed,
                                   1, &automaton, &error);
    return is_known ? automaton : (struct automaton){0};
}

static bool is_any_passed(const struct policy *policy)
{
    for (size_t i = 0; policy->automata.pass.next && i < COUNT_OF(injectors); i++)
        if (accepts(&policy->automata.pass, injectors[i]))
            return true;
    for (size_t i = 0; i < policy->env.pass.count; i++) {
        const char *name = policy->env.pass.items[i].text.ptr;
        for (size_t j = 0; j < COUNT_OF(injectors); j++)
            if (name[0] == injectors[j][0] && strcmp(name, injectors[j]) == 0)
                return true;
    }
    return false;
}

static void check_injectors(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    bool settled[COUNT_OF(injectors)];
    mark_overridden(policy, settled);
    for (size_t i = 0; i < policy->env.pass.count; i++) {
        const struct value *passed = &policy->env.pass.items[i];
        bool is_wild = name_has_wildcard(passed->text), was_told = false;
        struct automaton names =
            is_wild ? automaton_of(reading, passed->text) : (struct automaton){0};
        for (size_t j = 0; j < COUNT_OF(injectors); j++) {
            if (settled[j] ||
                !(is_wild ? accepts(&names, injectors[j]) : str_is(passed->text, injectors[j])))
                continue;
            if (!was_told)
                advise(reading, CODE_INJECTING_VARIABLE, passed->place,
                       is_wild ? "name the variables that are needed, or `remove` this one"
                               : "give it a fixed value with `set`, or leave it out",
                       "passing `%s` lets the caller run any code in the program", injectors[j]);
            settled[j] = was_told = true;
        }
    }
}

void check_environment(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (policy->env.mode.number == ENV_INHERIT)
        advise(reading, CODE_INHERITS, policy->env.mode.place,
               "set `mode = clean`, and name what the program needs with `pass`",
               "the program inherits every variable that is not removed, secrets included");
    if (is_any_passed(policy))
        check_injectors(reading);
    for (size_t i = 0; i < policy->env.set.count; i++) {
        const struct value *set = &policy->env.set.items[i];
        struct str name = assigned_name(set->text);
        if (looks_secret(set->text))
            advise(reading, CODE_BAKED_SECRET,
                   place_of(set->place.source, assigned_name(place_text(set->place))),
                   "have the caller supply it, with `pass`",
                   "%s looks like a secret, and would be stored in the launcher",
                   quoted(reading->arena, name));
    }
}
