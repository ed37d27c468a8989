/* A launch's paths as parameters of its profile, where each is a string and never code. The names
 * are those that templates/macos/confined.sb.in reads: KIND_0, KIND_1 and so on, with no gap. */
#include "runtime/macos/macos.h"
#include "runtime/plan/grants.h"

static void add_parameter(struct strings *words, const char *kind, size_t index, const char *value)
{
    strings_add(words, "-D");
    strings_add(words, formatted("%s_%lld=%s", kind, (long long)index, value));
}

static void add_series(struct strings *words, const char *kind, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        add_parameter(words, kind, i, paths->items[i]);
}

static void add_all(struct path_set *set, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        path_set_add(set, paths->items[i]);
}

/* Of the rules that match, the last one counts; sorted, a path comes after those above it. */
static void add_layers(struct strings *words, const struct grants *grants)
{
    struct path_set layers = {0};
    add_all(&layers, &grants->writable.members);
    add_all(&layers, &grants->carved.members);
    strings_sort(&layers.members, strcmp);
    add_series(words, "LAYER", &layers.members);
    for (size_t i = 0; i < layers.members.count; i++)
        if (may_change(grants, layers.members.items[i]))
            add_parameter(words, "WRITABLE", i, "yes");
}

/* A rule covers its own path too, so the program could put a link in the place of a write grant,
 * and the next run would follow it. */
static void add_pins(struct strings *words, const struct grants *grants)
{
    struct path_set pins = {0}, pinned_grants = {0};
    struct strings above_carve_outs = list_pins(grants, &pinned_grants);
    add_all(&pins, &above_carve_outs);
    for (size_t i = 0; i < grants->writable.members.count; i++) {
        const char *path = grants->writable.members.items[i];
        if (!path[1] || !may_change(grants, path_parent(path)))
            path_set_add(&pins, path);
    }
    add_series(words, "PIN", &pins.members);
}

void add_parameters(struct strings *words, const struct launch *launch)
{
    struct grants *grants = launch->grants;
    struct path_set readable = {0}, sockets = {0};
    for (const struct grant *grant = grants->all; grant; grant = grant->next)
        path_set_add(grant->access == ACCESS_SOCKET ? &sockets : &readable, grant->path);
    if (launch->scratch) {
        path_set_add(&readable, launch->scratch);
        path_set_add(&grants->writable, launch->scratch);
    }
    add_series(words, "READ", &readable.members);
    add_layers(words, grants);
    add_series(words, "SOCKET", &sockets.members);
    add_series(words, "HIDDEN", &grants->hidden.members);
    add_pins(words, grants);
}
