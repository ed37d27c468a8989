#include "compiler/tools/judge/lines.h"

#include "compiler/policy/canonical.h"
#include "compiler/policy/written_paths.h"

const struct value *line_of_grant(const struct policy *policy, const struct grant *grant)
{
    const struct values *lines = entries_of_kind(policy, grant->kind);
    for (size_t i = 0; grant->written && i < lines->count; i++)
        if (str_is(lines->items[i].text, grant->written) &&
            !lines->items[i].pattern == !grant->pattern)
            return &lines->items[i];
    return NULL;
}

const struct value *line_admitting(const struct policy *policy, const char *name,
                                   const struct ip_address *address, uint16_t port)
{
    const struct values *lines = &policy->net.host;
    const struct value *found = NULL;
    struct host_rule rule;
    for (size_t i = 0; i < lines->count; i++)
        if (read_host_rule(lines->items[i].text.ptr, &rule) && (!found || rule.kind == HOST_NAME) &&
            (address ? rule_admits_address(&rule, address, port)
                     : rule_admits_name(&rule, name, port)))
            found = &lines->items[i];
    return found;
}

const struct path_rule *pattern_protecting(const struct path_map *map, const char *path)
{
    struct path_map everywhere = {.patterns = map->patterns};
    if (!map->patterns)
        return NULL;
    struct memory_mark mark = mark_memory();
    path_map_add(&everywhere, PATH_WRITABLE, "/", NULL);
    const struct path_rule *rule = path_map_ask(&everywhere, path).rule;
    rule = rule->pattern ? rule : NULL;
    release_memory(mark);
    return rule;
}

const struct path_rule *pattern_with_parent(const struct path_map *map, const char *path)
{
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next) {
        struct path_rule alone = *rule;
        alone.next = NULL;
        if (path_within(rule->path, path) ||
            is_parent_in_pattern(&(struct path_map){.patterns = &alone}, path))
            return rule;
    }
    return NULL;
}

/* A line of JSON may be the whole file, so there the value stands alone. */
const char *quote_line(struct arena *arena, const struct value *line)
{
    const struct source *source = line->place.source;
    const char *name = terminal_safe(arena, str_from(source->name));
    const char *text =
        terminal_safe(arena, source->is_json ? line->text : str_trim(place_line(line->place)));
    struct position position = {0};
    position_advance(&position, line->place);
    if (source->kind == SOURCE_FLAG)
        return arena_printf(arena, "`%s%s%s`", name, *text ? " " : "", text);
    if (source->kind == SOURCE_PRESET)
        return arena_printf(arena, "`%s` (preset %s)", text, name);
    return arena_printf(arena, "`%s` (%s:%zu)", text, name, position.lines + 1);
}

const char *spell_addition(struct arena *arena, const char *section, const char *key,
                           const char *value)
{
    struct buffer text = {.arena = arena};
    if (*section)
        buffer_printf(&text, "[%s] ", section);
    append_setting(&text, key, str_from(value));
    return buffer_text(&text).ptr;
}
