#include "compiler/policy/reading.h"

/* Each flag is short for a line. One with no key adds its grants after the merge. */
static const struct {
    const char *name, *key, *value;
} flags[] = {
    [OVERLAY_SET] = {"--set", NULL, NULL},
    [OVERLAY_ADD] = {"--add", "preset", NULL},
    [OVERLAY_PYTHON] = {"--python", NULL, NULL},
    [OVERLAY_PYTHON_VENV] = {"--python-venv", NULL, NULL},
    [OVERLAY_RUBY] = {"--ruby", NULL, NULL},
    [OVERLAY_ALLOW_HOST] = {"--allow-host", "net.host", NULL},
    [OVERLAY_ALLOW_NETWORK] = {"--allow-network", "net.mode", "allow"},
    [OVERLAY_NO_NETWORK] = {"--no-network", "net.mode", "none"},
    [OVERLAY_WITHOUT] = {"--without", "sandbox.without", NULL},
    [OVERLAY_PROTECT] = {"--protect", "fs.read_only", NULL},
    [OVERLAY_VALUE] = {"postern_policy_set", NULL, NULL},
    [OVERLAY_PATH] = {"postern_policy_set_path", NULL, NULL},
};

/* Returns the place of the flag's whole value. */
static struct place add_flag(struct reading *reading, const char *name, const char *value)
{
    struct source source = {.kind = SOURCE_FLAG,
                            .name = name,
                            .relative_name = name,
                            .text = str_from(value ? value : "")};
    return place_of(add_source(reading, source), source.text);
}

static void add_line(struct reading *reading, struct layer *layer, const char *key,
                     const char *value, struct place place)
{
    add_value(reading, layer, key_find_dotted(str_from(key)), str_from(value), place);
}

static void read_overlay(struct reading *reading, struct layer *layer, struct overlay overlay)
{
    const char *key = flags[overlay.kind].key, *value = flags[overlay.kind].value;
    struct place place = add_flag(reading, flags[overlay.kind].name, overlay.value);
    if (overlay.kind == OVERLAY_SET) {
        read_lone_setting(reading, layer, place.source);
    } else if (overlay.kind == OVERLAY_VALUE || overlay.kind == OVERLAY_PATH) {
        read_exact_setting(reading, layer, place.source, overlay.kind);
    } else if (key) {
        add_line(reading, layer, key, value ? value : overlay.value, place);
    } else {
        ARRAY_PUSH(reading->arena, &reading->interpreter_flags,
                   (struct interpreter_flag){overlay.kind, place});
        layer->confines = true;
    }
}

static bool any_layer_sets(const struct reading *reading, const void *field)
{
    for (size_t i = 0; i < reading->layers.count; i++)
        if (last_value_in(reading, reading->layers.items[i], field))
            return true;
    return false;
}

static bool says_what_to_admit(const struct reading *reading)
{
    const struct policy *policy = reading->policy;
    const void *const fields[] = {&policy->args.allow_extra, &policy->args.allow,
                                  &policy->args.match,       &policy->args.option,
                                  &policy->args.under,       &policy->args.form};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (any_layer_sets(reading, fields[i]))
            return true;
    return false;
}

static void read_command(struct reading *reading, const char *command)
{
    struct layer *layer = ARENA_NEW(reading->arena, struct layer, 1);
    struct place place = add_flag(reading, "the command", command);
    add_line(reading, layer, "exec.program", command, place);
    if (!says_what_to_admit(reading))
        add_line(reading, layer, "args.allow_extra", "true",
                 (struct place){.source = place.source});
    stack_layer(reading, layer);
    reading->took_command = true;
}

bool names_no_program(const struct reading *reading)
{
    return !reading->main || reading->main->is_json;
}

static void read_added_files(struct reading *reading, const struct overlays *overlays)
{
    for (size_t i = 0; i < overlays->count; i++) {
        if (overlays->items[i].kind != OVERLAY_FILE)
            continue;
        const struct source *added = read_added_file(reading, overlays->items[i].value);
        if (!reading->main && any_layer_sets(reading, &reading->policy->exec.program))
            reading->main = added;
    }
}

void read_overlays(struct reading *reading)
{
    const struct policy_request *request = reading->request;
    read_added_files(reading, &request->overlays);
    if (request->overlays.count || !reading->layers.count) {
        struct layer *layer = ARENA_NEW(reading->arena, struct layer, 1);
        layer->confines = !reading->main;
        for (size_t i = 0; i < request->overlays.count; i++)
            if (request->overlays.items[i].kind != OVERLAY_FILE)
                read_overlay(reading, layer, request->overlays.items[i]);
        stack_layer(reading, layer);
        layer->outranks_from = 0;
    }
    if (request->command && names_no_program(reading) &&
        !any_layer_sets(reading, &reading->policy->exec.program))
        read_command(reading, request->command);
}
