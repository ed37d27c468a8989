/* Seatbelt has patterns and missing carve-outs as regular expressions, which cover more than the
 * path map does. So those very expressions are asked too. */
#include "compiler/tools/judge/platform.h"

#include "runtime/macos/macos.h"

#include <regex.h>

/* The parameters KIND_0, KIND_1 and so on of the profile, compiled when first needed. */
struct series {
    const char *kind;
    bool is_compiled;
    size_t count;
    regex_t *regexes;
};

enum { HIDDEN_NAMES, HIDDEN_BUT, KEPT_NAMES, KEPT_BUT, PARENTS, UNMADE, SERIES_COUNT };

static struct {
    const struct path_map *map;
    struct strings parameters;
    struct series series[SERIES_COUNT];
    bool has_failed; /* then each expression is taken to match, and no exception */
} asking;

static const struct series *series_of(int index)
{
    struct series *series = &asking.series[index];
    const struct strings *words = &asking.parameters;
    if (series->is_compiled)
        return series;
    series->is_compiled = true;
    series->regexes = allocate(words->count * sizeof *series->regexes);
    for (size_t i = 0; i < words->count; i++)
        if (after_prefix(words->items[i], series->kind))
            asking.has_failed |=
                regcomp(&series->regexes[series->count++], strchr(words->items[i], '=') + 1,
                        REG_EXTENDED | REG_NOSUB) != 0;
    return series;
}

static bool matches(const struct series *series, size_t index, const char *path)
{
    return regexec(&series->regexes[index], path, 0, NULL, 0) == 0;
}

/* `but` may be null. */
static bool covers(const struct series *names, const struct series *but, const char *path)
{
    for (size_t i = 0; i < names->count; i++)
        if (asking.has_failed || (matches(names, i, path) && !(but && matches(but, i, path))))
            return true;
    return false;
}

const char *const private_places[] = {NULL};

void begin_asking(const struct plan *plan, const struct grants *grants)
{
    static const char *const kinds[] = {"HIDDEN_NAMES_", "HIDDEN_BUT_", "KEPT_NAMES_",
                                        "KEPT_BUT_",     "PARENTS_",    "UNMADE_"};
    memset(&asking, 0, sizeof asking);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        asking.series[i].kind = kinds[i];
    asking.map = &grants->map;
    add_name_parameters(&asking.parameters, plan);
}

struct path_answer ask_about(const char *path)
{
    static const struct grant line = {.label = "a carve-out, which covers more on macOS"};
    static const struct path_rule hidden = {.kind = PATH_HIDDEN, .path = "/", .line = &line},
                                  kept = {.kind = PATH_READ_ONLY, .path = "/", .line = &line};
    struct path_answer answer = path_map_ask(asking.map, path);
    if (answer.access != MAY_NOTHING &&
        covers(series_of(HIDDEN_NAMES), series_of(HIDDEN_BUT), path))
        return (struct path_answer){.rule = &hidden};
    if (answer.access == MAY_WRITE && covers(series_of(KEPT_NAMES), series_of(KEPT_BUT), path))
        return (struct path_answer){MAY_READ, &kept, answer.write_grant, true, false};
    return answer;
}

bool has_other_spellings(void)
{
    return series_of(HIDDEN_NAMES)->count > 0;
}

bool keeps_name(const struct plan *plan, const char *path)
{
    (void)plan;
    return covers(series_of(PARENTS), NULL, path);
}

bool keeps_directory_name(const struct plan *plan, const char *path)
{
    return keeps_name(plan, path) || covers(series_of(UNMADE), NULL, path);
}

bool holds_all_the_same(const struct plan *plan, const struct grant *grant)
{
    (void)plan;
    return grant->kind != PATH_TMPFS;
}

/* In place of a loopback of its own, a run gets the host's. */
bool limits_network_all_the_same(const struct plan *plan, bool is_loopback)
{
    return plan->order->net_mode != NET_LOOPBACK || !is_loopback;
}

bool is_private_place(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

bool is_barred_device(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

bool is_out_of_root(const struct plan *plan, const char *path, bool is_private)
{
    (void)plan;
    (void)path;
    (void)is_private;
    return false;
}

/* /dev/fd is all that there is of /proc, and no links lead out of it. */
const char *within_process(const char *path, bool *is_own)
{
    *is_own = true;
    return path_within(path, "/dev/fd") ? path + strlen("/dev") : NULL;
}

bool is_shown_of_others(const char *rest)
{
    (void)rest;
    return false;
}

void visit_static_names(void (*visit)(const char *name, const struct ip_address *address))
{
    (void)visit;
}
