#include "compiler/base/file_name.h"
#include "compiler/policy/presets.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/suggest.h"

#include <errno.h>
#include <string.h>

/* A file whose includes are being read, and those that led to it. */
struct includer {
    const struct includer *parent;
    const struct source *source; /* null for the flags */
    const char *real_path;       /* null until it is needed, or if there is none */
    const char *directory;       /* where its relative includes start; null until needed */
    struct position position;
    int depth;
};

static void report_too_large(struct reading *reading, struct place place)
{
    report(reading, CODE_PAST_LIMIT, place, "check that it is a policy, or split it with `include`",
           "the file is larger than the limit of 16 MiB");
    reading->is_partial = true;
}

static struct layer *parse_source(struct reading *reading, struct source *source)
{
    struct layer *layer = ARENA_NEW(reading->arena, struct layer, 1);
    source->is_json = str_starts_with(str_trim(skip_byte_order_mark(source->text)), "{");
    if (source->is_json)
        read_cordon(reading, layer, source);
    else
        read_lines(reading, layer, source);
    return layer;
}

/* Counts the errors before the first that shows a file not to be a policy at all. A file whose
 * reading stopped early may have such an error further on. */
static size_t count_ordinary_errors(const struct diagnostics *found, bool is_json)
{
    size_t count = 0;
    if (!is_json && found->totals[SEVERITY_ERROR] == found->count)
        while (count < found->count && found->items[count].code != CODE_SYNTAX)
            count++;
    return count;
}

/* Only a syntax error's message is known to quote nothing. */
static void withhold(struct reading *reading, struct source *source, const struct diagnostic *error)
{
    const char *help = arena_printf(
        reading->arena,
        "an include that does not parse is not shown; see `postern lint --fragment %s`",
        terminal_safe(reading->arena, str_from(source->name)));
    report(reading, error->code, error->place, help, "%s",
           error->code == CODE_SYNTAX ? error->message : "this is not a valid policy");
    source->is_withheld = reading->is_partial = true;
}

/* A policy that is not trusted can name any file, so nothing of one that is not a policy may be
 * quoted. Returns null for such a file. */
static struct layer *parse_include(struct reading *reading, struct source *source)
{
    struct diagnostics *all = reading->diagnostics, found = {0};
    size_t allowance_count = reading->allowances.count;
    reading->diagnostics = &found;
    struct layer *layer = parse_source(reading, source);
    reading->diagnostics = all;
    size_t ordinary = count_ordinary_errors(&found, source->is_json);
    if (ordinary < found.count) {
        withhold(reading, source, &found.items[ordinary]);
        reading->allowances.count = allowance_count;
        return NULL;
    }
    for (size_t i = 0; i < found.count; i++)
        report(reading, found.items[i].code, found.items[i].place, found.items[i].help, "%s",
               found.items[i].message);
    return layer;
}

static struct layer *parse_preset(struct reading *reading, struct preset preset, struct place place,
                                  size_t line)
{
    struct source source = {.kind = SOURCE_PRESET,
                            .name = preset.name,
                            .relative_name = preset.name,
                            .text = preset.text,
                            .included_at = place,
                            .included_line = line};
    return parse_source(reading, add_source(reading, source));
}

struct layer *implied_preset(struct reading *reading, const char *name)
{
    struct preset preset = {0};
    if (set_find(&reading->seen, str_from(name)) != SET_ABSENT)
        for (size_t i = 0; i < reading->layers.count; i++) {
            struct layer *layer = reading->layers.items[i];
            const struct source *source =
                layer->entries.count ? layer->entries.items[0].value.place.source : NULL;
            if (source && source->kind == SOURCE_PRESET && strcmp(source->name, name) == 0)
                return layer;
        }
    preset_find(reading->arena, str_from(name), &preset);
    return parse_preset(reading, preset, (struct place){0}, 0);
}

/* An include is relative to the file itself, also where that was reached through a link. */
static void locate_includer(struct reading *reading, struct includer *includer)
{
    struct arena *arena = reading->arena;
    const struct file_view *view = view_of(reading->request);
    includer->directory = ".";
    if (!includer->source)
        return;
    const char *name = includer->source->name;
    if (!includer->real_path && (includer->real_path = view->resolve(view, arena, name)))
        set_add(arena, &reading->seen, str_from(includer->real_path));
    const char *named = file_directory(arena, name);
    const char *real = includer->real_path ? file_directory(arena, includer->real_path) : named;
    includer->directory = same_file_in(view, named, real) ? named : real;
}

static bool is_ancestor(const struct includer *includer, const char *real_path)
{
    for (; includer; includer = includer->parent)
        if (includer->real_path && strcmp(includer->real_path, real_path) == 0)
            return true;
    return false;
}

static void refuse_include(struct reading *reading, const struct value *include, const char *cause,
                           const char *help)
{
    report(reading, CODE_BAD_INCLUDE, include->place, help, "cannot include %s: %s",
           quoted(reading->arena, include->text), cause);
    reading->is_partial = true;
}

/* Returns the real path of an include that may be read, or null. */
static const char *check_include(struct reading *reading, const struct includer *includer,
                                 const struct value *include, const char *name)
{
    const struct file_view *view = view_of(reading->request);
    const char *real = view->resolve(view, reading->arena, name);
    if (!real)
        refuse_include(reading, include, strerror(errno),
                       "the path starts at the directory of the file that names it; `~`, `$` and "
                       "`*` are not expanded");
    else if (!str_ends_with(str_from(real), ".policy") && !str_ends_with(str_from(real), ".json"))
        refuse_include(reading, include, "its real name does not end in `.policy` or `.json`",
                       "rename the file, or the file that the link leads to");
    else if (kind_in(view, real) != FILE_REGULAR)
        refuse_include(reading, include, "it is not a regular file", "name one policy file");
    else if (is_ancestor(includer, real))
        refuse_include(reading, include, "the includes form a cycle",
                       "move what the files share into one that includes neither");
    else
        return real;
    return NULL;
}

static void stack_beneath(struct reading *reading, struct layer *layer, struct includer *includer);

static void read_include(struct reading *reading, struct includer *includer,
                         const struct value *include)
{
    struct arena *arena = reading->arena;
    if (!includer->directory)
        locate_includer(reading, includer);
    const char *within = includer->source ? includer->source->relative_name : "";
    struct source source = {.name = file_join(arena, includer->directory, include->text.ptr),
                            .relative_name =
                                file_join(arena, file_directory(arena, within), include->text.ptr),
                            .included_at = include->place,
                            .included_line = includer->position.lines + 1};
    const char *real = check_include(reading, includer, include, source.name);
    if (!real || !set_add(arena, &reading->seen, str_from(real)))
        return;
    if (includer->depth == POLICY_DEPTH_LIMIT) {
        report(reading, CODE_PAST_LIMIT, include->place, "include the files side by side",
               "includes are nested deeper than the limit of 32");
        reading->is_partial = true;
        return;
    }
    const struct file_view *view = view_of(reading->request);
    int error = view->read(view, arena, real, POLICY_FILE_LIMIT, &source.text);
    if (error == EFBIG)
        report_too_large(reading, include->place);
    else if (error)
        refuse_include(reading, include, strerror(error), "make the file readable");
    if (error)
        return;
    struct source *added = add_source(reading, source);
    struct layer *layer = parse_include(reading, added);
    if (layer)
        stack_beneath(reading, layer,
                      &(struct includer){.parent = includer,
                                         .source = added,
                                         .real_path = real,
                                         .depth = includer->depth + 1});
}

static void read_preset(struct reading *reading, const struct value *name, size_t line)
{
    struct arena *arena = reading->arena;
    struct preset preset;
    if (!preset_find(arena, name->text, &preset))
        report(reading, CODE_UNKNOWN_PRESET, name->place, preset_help(arena, name->text),
               "unknown preset %s", quoted(arena, name->text));
    else if (set_add(arena, &reading->seen, str_from(preset.name)))
        stack_layer(reading, parse_preset(reading, preset, name->place, line));
}

static void stack_beneath(struct reading *reading, struct layer *layer, struct includer *includer)
{
    layer->outranks_from = reading->layers.count;
    for (size_t i = 0; i < layer->references.count && !is_swamped(reading); i++) {
        const struct entry *entry = &layer->references.items[i];
        if (includer->source)
            position_advance(&includer->position, entry->value.place);
        if (entry->key->merge == MERGE_PRESET)
            read_preset(reading, &entry->value, includer->position.lines + 1);
        else if (reading->request->is_canonical && includer->source)
            refuse_include(reading, &entry->value, "a launcher's policy is whole", "rebuild it");
        else
            read_include(reading, includer, &entry->value);
    }
    ARRAY_PUSH(reading->arena, &reading->layers, layer);
}

void stack_layer(struct reading *reading, struct layer *layer)
{
    stack_beneath(reading, layer, &(struct includer){0});
}

int read_policy(struct reading *reading)
{
    const struct policy_request *request = reading->request;
    const char *path = request->path ? request->path : "<text>";
    const struct file_view *view = view_of(request);
    bool is_input = strcmp(path, "-") == 0;
    struct source source = {.name = is_input ? "<stdin>" : path, .text = request->text};
    source.relative_name = path_name(source.name);
    int error = 0;
    if (!source.text.ptr)
        error = view->read(view, reading->arena, is_input ? NULL : path, POLICY_FILE_LIMIT,
                           &source.text);
    else if (source.text.len > POLICY_FILE_LIMIT && !request->is_canonical)
        error = EFBIG;
    else
        source.text.ptr = str_copy(reading->arena, source.text);
    if (error)
        source.text = STR("");
    struct source *added = add_source(reading, source);
    struct includer includer = {.source = added};
    reading->main = added;
    /* A flag may include this very file, which must then be known to have been read. */
    if (request->overlays.count)
        locate_includer(reading, &includer);
    if (error == EFBIG)
        report_too_large(reading, (struct place){.source = added});
    else if (!error)
        stack_beneath(reading, parse_source(reading, added), &includer);
    return error == EFBIG ? 0 : error;
}

const struct source *read_added_file(struct reading *reading, const char *path)
{
    const struct file_view *view = view_of(reading->request);
    const char *real = view->resolve(view, reading->arena, path);
    if (real && !set_add(reading->arena, &reading->seen, str_from(real)))
        return NULL;
    struct source source = {.name = path, .relative_name = path_name(path)};
    int error = view->read(view, reading->arena, path, POLICY_FILE_LIMIT, &source.text);
    if (error)
        source.text = STR("");
    struct source *added = add_source(reading, source);
    const struct value whole = {.text = str_from(path), .place.source = added};
    if (error == EFBIG)
        report_too_large(reading, whole.place);
    else if (error)
        refuse_include(reading, &whole, strerror(error), "name a policy file that can be read");
    else
        stack_beneath(reading, parse_source(reading, added),
                      &(struct includer){.source = added, .real_path = real});
    return added;
}
