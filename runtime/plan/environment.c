/* The program's environment. */
#include "runtime/launch.h"

/* Compares NAME or NAME=VALUE strings by name. */
static int compare_names(const char *left, const char *right)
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

const char *find_variable(const char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (compare_names(*environment, name) == 0 && name_length(*environment) > 0)
            return *environment + name_length(*environment) + 1;
    return NULL;
}

const char *caller_variable(const struct launch *launch, const char *name)
{
    return find_variable((const char *const *)launch->call->environment, name);
}

static bool names_hold(const struct names *names, const char *name, size_t length)
{
    return table_holds(&names->exact, name, length) ||
           automaton_accepts(&names->wildcards, name, length);
}

static bool passes(const struct order *order, const char *variable)
{
    size_t length = name_length(variable);
    if (os_is_windows) {
        char *folded = substring(variable, length);
        for (size_t i = 0; i < length; i++)
            folded[i] = fold_case(folded[i]);
        variable = folded;
    }
    return length > 0 &&
           (order->inherit_environment || names_hold(&order->pass, variable, length)) &&
           !names_hold(&order->remove, variable, length);
}

static const char *default_path(const struct launch *launch)
{
    const char *directory = path_parent(launch->program);
    return strchr(directory, ':') ? "PATH=" STANDARD_PATH
                                  : formatted("PATH=%s:" STANDARD_PATH, directory);
}

/* Of several values for one name, the one that is added first stands. */
static void gather_variables(const struct launch *launch, struct strings *all)
{
    const struct order *order = launch->order;
    FOR_EACH (setting, order->set)
        strings_add(all, expand_scratch(launch, setting));
    if (launch->scratch) {
        strings_add(all, formatted("TMPDIR=%s", launch->scratch));
        if (os_is_windows) {
            strings_add(all, formatted("TEMP=%s", launch->scratch));
            strings_add(all, formatted("TMP=%s", launch->scratch));
        }
    }
    for (char **variable = launch->call->environment; *variable; variable++)
        if (passes(order, *variable))
            strings_add(all, *variable);
    if (order->stages.name_scratch)
        strings_add(all, formatted("HOME=%s", launch->scratch));
    if (os_is_windows && launch->scratch)
        strings_add(all, formatted("USERPROFILE=%s", launch->scratch));
    if (order->confined)
        strings_add(all, default_path(launch));
}

void build_environment(struct launch *launch)
{
    struct strings all = {0};
    gather_variables(launch, &all);
    strings_sort(&all, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if ((kept == 0 || compare_names(all.items[kept - 1], all.items[i]) != 0) &&
            compare_names(all.items[i], RECEIPT_VARIABLE) != 0)
            all.items[kept++] = all.items[i];
    all.count = kept;
    strings_add(&all, NULL); /* an empty environment is an array too */
    all.count = kept;
    launch->environment = all;
}
