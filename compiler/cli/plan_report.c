#include "compiler/cli/plan_report.h"

#include "runtime/launch.h"

static const char *effect_of(struct path_answer answer)
{
    if (is_decided_by(answer, PATH_HIDDEN))
        return "hidden:";
    if (is_decided_by(answer, PATH_TMPFS))
        return "private:";
    if (is_carved_out(answer))
        return "carved out:";
    return answer.access == MAY_WRITE ? "writable:" : "readable:";
}

static void append_effect(struct text *text, const char *effect)
{
    text_format(text, QUOTE_NOTHING, "  %s%s", effect,
                substring("             ", strlen("guarantee:   ") - strlen(effect)));
}

/* A rule that another overrides, or that adds nothing to it, is left out. */
static void append_paths(struct text *text, const struct path_map *map)
{
    for (const struct path_rule *rule = map->first; rule; rule = rule->next) {
        struct path_answer answer = path_map_ask(map, rule->path);
        bool connects = rule->kind == PATH_SOCKET && answer.may_connect;
        if (answer.rule != rule && !connects)
            continue;
        append_effect(text, connects ? "socket:" : effect_of(answer));
        text_format(text, QUOTE_TERMINAL, "%s\n", rule->path);
    }
}

static void append_patterns(struct text *text, const struct grants *grants)
{
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (!grant->pattern)
            continue;
        append_effect(text, grant->pattern->hides ? "hidden:" : "carved out:");
        text_format(text, QUOTE_TERMINAL, "what %s matches beneath %s\n", grant->label,
                    grant->path);
    }
}

static void append_hosts(struct text *text, const struct order *order)
{
    FOR_EACH (line, order->hosts) {
        append_effect(text, "host:");
        text_format(text, QUOTE_TERMINAL, "%s\n", line);
    }
}

static const char *describe_plan(const struct order *order, const struct call *call,
                                 const char *choice)
{
    struct text text = {0};
    struct plan plan;
    const char *program =
        order->program && !plan_program(order, call, choice, &plan) ? plan.program.path : NULL;
    const struct error *error = preview_plan(order, call, program, &plan);
    append_paths(&text, &plan.grants.map);
    append_patterns(&text, &plan.grants);
    append_hosts(&text, order);
    append_means(&text, &plan);
    if (error)
        text_format(&text, QUOTE_NOTHING, "  refused:     %s\n", error->reason);
    return text.bytes;
}

/* Only {prefix} can make the plans of two choices differ. */
static bool choices_have_one_plan(const struct order *order, const struct call *call,
                                  const char *first)
{
    FOR_EACH (choice, order->choices)
        if (strcmp(describe_plan(order, call, choice), first) != 0)
            return false;
    return true;
}

void append_plan(struct buffer *out, const struct order *order, char **environment)
{
    struct call call = {.environment = environment};
    const char *first = describe_plan(order, &call, list_first(&order->choices));
    if (choices_have_one_plan(order, &call, first)) {
        buffer_printf(out, "On this host, from this directory:\n%s", first);
        return;
    }
    FOR_EACH (choice, order->choices)
        buffer_printf(out, "On this host, from this directory, for %s:\n%s",
                      terminal_safe(out->arena, str_from(choice)),
                      describe_plan(order, &call, choice));
}
