/* A launch's paths as parameters of its profile, where each is a string and never code. The names
 * are those that templates/macos/confined.sb.in reads: KIND_0, KIND_1 and so on, with no gap. */
#include "runtime/macos/macos.h"

void add_parameter(struct strings *words, const char *kind, size_t index, const char *value)
{
    strings_add(words, "-D");
    strings_add(words, formatted("%s_%s=%s", kind, decimal(index), value));
}

static void add_series(struct strings *words, const char *kind, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        add_parameter(words, kind, i, paths->items[i]);
}

/* Returns the paths of the rules whose kinds are in a mask. */
static struct strings paths_of(const struct path_map *map, unsigned kinds)
{
    struct path_set paths = {0};
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (kinds >> rule->kind & 1)
            path_set_add(&paths, rule->path);
    return paths.members;
}

/* Of the rules that match, the last one counts; sorted, a path comes after those above it. */
static void add_layers(struct strings *words, const struct grants *grants)
{
    struct strings layers = {0};
    struct strings paths = paths_of(&grants->map, 1U << PATH_WRITABLE | 1U << PATH_READ_ONLY);
    for (size_t i = 0; i < paths.count; i++)
        if (path_map_ask(&grants->map, paths.items[i]).write_grant)
            strings_add(&layers, paths.items[i]);
    strings_sort(&layers, strcmp);
    add_series(words, "LAYER", &layers);
    for (size_t i = 0; i < layers.count; i++)
        if (may_change(grants, layers.items[i]))
            add_parameter(words, "WRITABLE", i, "yes");
}

/* A rule covers its own path too, so the program could put a link in the place of a write grant,
 * and the next run would follow it. */
static void add_pins(struct strings *words, const struct grants *grants)
{
    struct path_set pins = {0};
    struct strings above_carve_outs = list_pins(grants);
    struct strings writable = paths_of(&grants->map, 1U << PATH_WRITABLE);
    for (size_t i = 0; i < above_carve_outs.count; i++)
        path_set_add(&pins, above_carve_outs.items[i]);
    for (size_t i = 0; i < writable.count; i++) {
        const char *path = writable.items[i];
        if (!path[1] || !may_change(grants, path_parent(path)))
            path_set_add(&pins, path);
    }
    add_series(words, "PIN", &pins.members);
}

static void add_rules(struct strings *words, const char *name, const struct path_map *map,
                      unsigned kinds)
{
    struct strings paths = paths_of(map, kinds);
    add_series(words, name, &paths);
}

bool is_writable_directory(const struct grant *grant)
{
    struct os_status status;
    return grant->kind == PATH_WRITABLE && !is_base_device(grant) &&
           (os_status(OS_HERE, grant->path, false, &status) < 0 || status.kind == KIND_DIRECTORY);
}

/* Moving a directory into the scratch directory brings its sockets along, and Seatbelt cannot tell
 * that from making one. So a run that may write in any other directory gets none. */
static void add_own_sockets(struct strings *words, const struct plan *plan)
{
    if (!plan->scratch)
        return;
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->written && is_writable_directory(grant))
            return;
    add_parameter(words, "OWN_SOCKETS", 0, plan->scratch);
}

void add_parameters(struct strings *words, const struct plan *plan)
{
    const struct path_map *map = &plan->grants.map;
    add_rules(words, "READ", map, 1U << PATH_READABLE | 1U << PATH_READ_ONLY | 1U << PATH_WRITABLE);
    add_layers(words, &plan->grants);
    add_rules(words, "SOCKET", map, 1U << PATH_SOCKET);
    add_own_sockets(words, plan);
    add_rules(words, "HIDDEN", map, 1U << PATH_HIDDEN);
    add_pins(words, &plan->grants);
    add_name_parameters(words, plan);
}
