/* The program's environment. */
#include "runtime/plan/resolving.h"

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

static const char *default_path(const struct plan *plan)
{
    const char *directory = path_parent(plan->program.path);
    return strchr(directory, ':') ? "PATH=" STANDARD_PATH
                                  : formatted("PATH=%s:" STANDARD_PATH, directory);
}

/* Of several values for one name, the one that is added first stands. */
static void gather_variables(const struct plan *plan, struct strings *all)
{
    const struct order *order = plan->order;
    const char *choice = plan->admission.choice;
    if (choice && order->from_ssh)
        strings_add(all, formatted(SSH_CHOICE_VARIABLE "=%s", choice));
    if (choice && is_under_sudo(plan->call)) /* not SUDO_UID, by which Git would trust the caller */
        strings_add(all, SUDO_VARIABLE "=1");
    FOR_EACH (setting, order->set)
        strings_add(all, expand_scratch(&plan->anchors, setting));
    if (plan->scratch) {
        strings_add(all, formatted("TMPDIR=%s", plan->scratch));
        if (order->confined) /* zsh ignores TMPDIR */
            strings_add(all, formatted("TMPPREFIX=%s/zsh", plan->scratch));
        if (os_is_windows) {
            strings_add(all, formatted("TEMP=%s", plan->scratch));
            strings_add(all, formatted("TMP=%s", plan->scratch));
        }
    }
    for (char **variable = plan->call->environment; *variable; variable++)
        if (passes(order, *variable))
            strings_add(all, *variable);
    if (order->scratch)
        strings_add(all, formatted("HOME=%s", plan->scratch));
    if (os_is_windows && plan->scratch)
        strings_add(all, formatted("USERPROFILE=%s", plan->scratch));
    if (order->confined)
        strings_add(all, default_path(plan));
}

struct strings build_environment(const struct plan *plan)
{
    struct strings all = {0};
    gather_variables(plan, &all);
    strings_sort(&all, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if ((kept == 0 || compare_names(all.items[kept - 1], all.items[i]) != 0) &&
            compare_names(all.items[i], RECEIPT_VARIABLE) != 0)
            all.items[kept++] = all.items[i];
    all.count = kept;
    strings_add(&all, NULL); /* an empty environment is an array too */
    all.count = kept;
    return all;
}
