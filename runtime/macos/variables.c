/* Variables for the system's tools that do not go by TMPDIR. */
#include "runtime/macos/macos.h"

static void add_unless_set(struct strings *environment, const char *name, const char *value)
{
    if (!find_variable(environment->items, name))
        strings_add(environment, formatted("%s=%s", name, value));
}

void point_tools_at_scratch(struct plan *plan)
{
    struct strings *environment = &plan->environment;
    if (!plan->order->confined)
        return;
    /* confstr, and so mktemp and Foundation, then name this directory beneath the user's temporary
     * one. Either that is the scratch directory, or it cannot be made and they turn to TMPDIR. */
    add_unless_set(environment, "DIRHELPER_USER_DIR_SUFFIX",
                   plan->scratch ? path_name(plan->scratch) : unique_name("postern-"));
    if (plan->scratch) {
        /* xcrun starts whatever its cache names, so a run must not share one with anybody. */
        add_unless_set(environment, "xcrun_db", path_join(plan->scratch, "xcrun_db"));
    }
    strings_sort(environment, compare_names);
}
