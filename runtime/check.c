/* What `check` prints. */
#include "runtime/base/failure.h"
#include "runtime/execute/run.h"
#include "runtime/launch.h"
#include "runtime/record/json.h"

const char *name_route_of(const struct plan *plan)
{
    const struct sandbox_part *sandbox = plan->order->parts.sandbox;
    return sandbox && sandbox->name_route ? sandbox->name_route(plan) : NULL;
}

void append_means(struct text *text, const struct plan *plan)
{
    for (uint32_t guarantee = 1; guarantee <= plan->choice.needed; guarantee <<= 1) {
        if (!(plan->choice.needed & guarantee))
            continue;
        const struct means *means = means_of(&plan->choice, guarantee);
        text_put(text, "  guarantee:   ");
        append_guarantees(text, QUOTE_TERMINAL, "", guarantee);
        text_format(text, QUOTE_TERMINAL, " (%s)\n",
                    means ? name_means(&plan->host, means) : "not enforced");
    }
}

void print_plan(const struct plan *plan, const struct error *error)
{
    if (error) {
        say("%s", error->reason);
        return;
    }
    const struct order *order = plan->order;
    struct strings names = variable_names(&plan->environment);
    struct text text = {0};
    text_format(&text, QUOTE_TERMINAL,
                "policy '%s' is valid\n  program:     %s -> %s\n  arguments:   ", order->name,
                plan->program.path, plan->program.real);
    json_strings(&text, QUOTE_JSON, &plan->admission.recorded);
    text_put(&text, "\n  environment: ");
    json_strings(&text, QUOTE_JSON, &names);
    text_format(&text, QUOTE_TERMINAL, "\n  directory:   %s\n  timeout:     %s\n",
                program_directory(&plan->anchors),
                order->timeout_ms ? formatted("%s ms", decimal(order->timeout_ms)) : "none");
    if (!os_is_windows)
        FOR_EACH (host, order->hosts)
            text_format(&text, QUOTE_TERMINAL, "  host:        %s\n", host);
    const char *route = name_route_of(plan);
    if (route)
        text_format(&text, QUOTE_TERMINAL, "  route:       %s\n", route);
    append_means(&text, plan);
    must(os_write(os_inherited(1), text.bytes, text.length), "print the plan");
}
