/* What `check` prints. */
#include "runtime/launch.h"

void print_plan(const struct launch *launch)
{
    const struct order *order = launch->order;
    struct text plan = {0};
    text_format(&plan, QUOTE_TERMINAL,
                "policy '%s' is valid\n  program:     %s -> %s\n  arguments:   [", order->name,
                launch->program, launch->real_program);
    append_arguments(&plan, QUOTE_JSON, launch);
    text_format(&plan, QUOTE_TERMINAL, "]\n  environment: [");
    append_variable_names(&plan, launch);
    text_format(&plan, QUOTE_TERMINAL,
                "]\n  directory:   %s\n  timeout:     ", program_directory(launch));
    text_format(&plan, QUOTE_TERMINAL, order->timeout_ms ? "%lld ms\n" : "none\n",
                (long long)order->timeout_ms);
    if (launch->plan_lines.bytes)
        text_append(&plan, launch->plan_lines.bytes, launch->plan_lines.length);
    for (uint32_t guarantee = 1; guarantee <= launch->result.needed; guarantee <<= 1) {
        if (!(launch->result.needed & guarantee))
            continue;
        text_format(&plan, QUOTE_TERMINAL, "  guarantee:   ");
        append_guarantees(&plan, QUOTE_TERMINAL, guarantee);
        text_format(&plan, QUOTE_TERMINAL, " (%s)\n",
                    launch->result.lacking & guarantee ? "not enforced"
                                                       : os_means(launch, guarantee));
    }
    must(os_write(os_inherited(1), plan.bytes, plan.length), "print the plan");
}
