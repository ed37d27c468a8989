#include "runtime/order/call.h"

#include "runtime/base/path.h"

int compare_names(const char *left, const char *right)
{
    for (;; left++, right++) {
        int a = *left == '=' ? 0 : (uint8_t)fold_case(*left);
        int b = *right == '=' ? 0 : (uint8_t)fold_case(*right);
        if (a != b || a == 0)
            return a - b;
    }
}

size_t name_length(const char *variable)
{
    const char *equals = strchr(variable, '=');
    return equals ? (size_t)(equals - variable) : 0;
}

struct strings variable_names(const struct strings *variables)
{
    struct strings names = {0};
    for (size_t i = 0; i < variables->count; i++)
        strings_add(&names, substring(variables->items[i], name_length(variables->items[i])));
    return names;
}

const char *find_variable(const char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (compare_names(*environment, name) == 0 && name_length(*environment) > 0)
            return *environment + name_length(*environment) + 1;
    return NULL;
}

const char *caller_variable(const struct call *call, const char *name)
{
    return find_variable((const char *const *)call->environment, name);
}

const char *sudo_caller(const struct call *call)
{
    static const char names[][11] = {"SUDO_USER", "DOAS_USER", "SUDO_UID", "PKEXEC_UID"};
    const char *caller = NULL;
    for (size_t i = 0; !caller && i < sizeof names / sizeof *names; i++)
        caller = caller_variable(call, names[i]);
    return caller;
}

bool is_under_sudo(const struct call *call)
{
    return sudo_caller(call) || caller_variable(call, SUDO_VARIABLE);
}

bool is_restricted_caller(const struct call *call)
{
    return is_under_sudo(call) || caller_variable(call, SSH_COMMAND_VARIABLE) ||
           caller_variable(call, SSH_CHOICE_VARIABLE);
}
