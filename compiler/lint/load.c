#include "compiler/lint/load.h"

#include "compiler/lint/rules.h"

#include <stdlib.h>
#include <string.h>

static size_t rank_of(const struct diagnostic *diagnostic)
{
    return diagnostic->place.source ? diagnostic->place.source->rank : 0;
}

static int compare_sizes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_diagnostics(const void *one, const void *other)
{
    const struct diagnostic *left = one, *right = other;
    int order = compare_sizes(rank_of(left), rank_of(right));
    order = order ? order : compare_sizes(left->place.offset, right->place.offset);
    order = order ? order : compare_sizes(left->code, right->code);
    return order ? order : strcmp(left->message, right->message);
}

static void locate_diagnostics(struct diagnostics *diagnostics)
{
    if (diagnostics->count > 1)
        qsort(diagnostics->items, diagnostics->count, sizeof *diagnostics->items,
              compare_diagnostics);
    struct position position = {0};
    const struct source *counted = NULL;
    for (size_t i = 0; i < diagnostics->count; i++) {
        struct diagnostic *diagnostic = &diagnostics->items[i];
        struct place place = diagnostic->place;
        if (!place.source || place.source->kind == SOURCE_FLAG || (!place.offset && !place.length))
            continue;
        if (place.source != counted)
            position = (struct position){0};
        counted = place.source;
        position_advance(&position, place);
        diagnostic->line = position.lines + 1;
        diagnostic->column = position.characters + 1;
    }
}

static void check_policy(struct reading *reading)
{
    check_conflicts(reading);
    check_choices(reading);
    check_placeholders(reading);
    refuse_lookalikes(reading);
    if (reading->request->errors_only)
        return;
    read_allowances(reading);
    check_lookalikes(reading);
    check_slips(reading);
    check_effects(reading);
    check_environment(reading);
    check_hazards(reading);
    check_hosts(reading);
    check_patterns(reading);
    check_grants(reading);
}

struct loaded_policy *load_policy(struct arena *arena, const struct policy_request *request)
{
    struct loaded_policy *loaded = ARENA_NEW(arena, struct loaded_policy, 1);
    struct reading reading = {.arena = arena,
                              .request = request,
                              .policy = &loaded->policy,
                              .sources = &loaded->sources,
                              .diagnostics = &loaded->diagnostics,
                              .advice_budget = POLICY_BUDGET};
    loaded->name = "the command line";
    if (request->path || request->text.ptr) {
        loaded->read_error = read_policy(&reading);
        loaded->name = loaded->sources.items[0]->name;
    }
    if (loaded->read_error) {
        loaded->status = LOAD_UNREADABLE;
        return loaded;
    }
    read_overlays(&reading);
    reading.is_partial |= is_swamped(&reading);
    merge_layers(&reading);
    compile_automata(&reading);
    grant_interpreters(&reading);
    check_policy(&reading);
    locate_diagnostics(&loaded->diagnostics);
    loaded->took_command = reading.took_command;
    loaded->status = loaded->diagnostics.totals[SEVERITY_ERROR] ? LOAD_INVALID : LOAD_OK;
    return loaded;
}

struct policy_outline outline_policy(struct arena *arena, const struct policy_request *request)
{
    struct policy_outline outline = {0};
    struct policy policy = {0};
    struct diagnostics diagnostics = {0};
    struct reading reading = {.arena = arena,
                              .request = request,
                              .policy = &policy,
                              .sources = &outline.sources,
                              .diagnostics = &diagnostics};
    read_policy(&reading);
    for (size_t i = 0; i < reading.layers.count; i++)
        if (last_value_in(&reading, reading.layers.items[i], &policy.exec.program))
            outline.names_program = true;
    return outline;
}
