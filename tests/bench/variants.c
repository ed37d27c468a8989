#include "tests/bench/variants.h"

#include "tests/bench/calling.h"
#include "tests/bench/table.h"

#include <math.h>

enum route { GATE, NAMESPACES, BROKER, ROUTE_COUNT };
enum way { LAUNCHER, RUN, LIBRARY, WAY_COUNT };

/* A variant's runners are the bare program, and then each way of each route. */
enum { RUNNERS_OF_A_VARIANT = 1 + ROUTE_COUNT * WAY_COUNT };

static void enter_route(const struct variant *variant, const char *name, enum route route,
                        struct runner *runners)
{
    static const char *const endings[] = {
        [GATE] = "", [NAMESPACES] = GRANTS NAMESPACE_ROUTE, [BROKER] = GRANTS BROKER_ROUTE};
    const char *arguments = variant->arguments ? variant->arguments : "";
    const char *policy = phrase("%s.policy", name);
    write_text(policy, "%s" TRUE_POLICY "scratch = false\n%s%s", variant->head ? variant->head : "",
               variant->lines, endings[route]);
    if (variant->is_pinned)
        shell("postern lock --pin %s", policy);
    shell("postern build %s -o %s", policy, name);
    runners[LAUNCHER].line = phrase("./%s%s", name, arguments);
    runners[RUN].line = phrase("postern run --policy %s --%s", policy, arguments);
    runners[LIBRARY] = library_call(policy, arguments);
}

static const char *milliseconds(double microseconds)
{
    return isnan(microseconds) ? "-"
                               : phrase("%.*f", microseconds < 1e4 ? 2 : 0, microseconds / 1e3);
}

static void show_variant(const struct variant *variant, const struct runner *runners)
{
    const char *cells[ROUTE_COUNT + 2] = {variant->name, ""};
    for (size_t route = variant->confines ? NAMESPACES : GATE; route < ROUTE_COUNT; route++) {
        const struct runner *ways = runners + 1 + route * WAY_COUNT;
        cells[1 + route] = phrase("%s / %s / %s", milliseconds(ways[LAUNCHER].time - runners->time),
                                  milliseconds(ways[RUN].time - runners->time),
                                  milliseconds(ways[LIBRARY].time - runners->time));
    }
    show_cells(cells);
}

void time_variants(const struct variant *variants, size_t count, size_t rounds)
{
    struct runner *runners = bench_memory(count * RUNNERS_OF_A_VARIANT, sizeof *runners);
    for (size_t i = 0; i < count; i++) {
        struct runner *own = runners + i * RUNNERS_OF_A_VARIANT;
        own->line = phrase("/usr/bin/true%s", variants[i].arguments ? variants[i].arguments : "");
        for (size_t route = variants[i].confines ? NAMESPACES : GATE; route < ROUTE_COUNT; route++)
            enter_route(&variants[i], phrase("row%zu-route%zu", i + 1, route), (enum route)route,
                        own + 1 + route * WAY_COUNT);
    }
    race(runners, count * RUNNERS_OF_A_VARIANT, rounds);
    show_cells((const char *[]){"Added ms: launcher / `run` / library", "Gate", "Namespace route",
                                "Broker route", NULL});
    for (size_t i = 0; i < count; i++)
        show_variant(&variants[i], runners + i * RUNNERS_OF_A_VARIANT);
}
