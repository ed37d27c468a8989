#include "compiler/policy/keys.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/values.h"

#include <string.h>

/* Nearly every name is turned away by its first byte, without a call. */
static bool is_named(struct str text, const char *name)
{
    return (text.len ? lower_case(text.ptr[0]) : '\0') == name[0] && str_is_any_case(text, name);
}

const struct key *section_find(struct str section)
{
    FOR_EACH_KEY (key)
        if (is_named(section, key->section))
            return key;
    return NULL;
}

const struct key *key_find_in(const struct key *first, struct str name)
{
    for (const struct key *key = first; key < policy_keys + policy_key_count; key++)
        if (is_named(name, key->name) && strcmp(key->section, first->section) == 0)
            return key;
    return NULL;
}

static const struct key *key_find(struct str section, struct str name)
{
    const struct key *first = section_find(section);
    return first ? key_find_in(first, name) : NULL;
}

const struct key *key_find_dotted(struct str dotted)
{
    struct str section, name;
    return str_cut(dotted, '.', &section, &name) ? key_find(section, name)
                                                 : key_find(STR(""), dotted);
}

static bool has_field(const struct key *key)
{
    return key->merge != MERGE_INCLUDE && key->merge != MERGE_PRESET;
}

const struct key *field_key(const struct policy *policy, const void *field)
{
    const struct key *key = policy_keys;
    while (!has_field(key) || (const char *)policy + key->offset != field)
        key++;
    return key;
}

const char *key_dotted(struct arena *arena, const struct key *key)
{
    return *key->section ? arena_printf(arena, "%s.%s", key->section, key->name) : key->name;
}

bool key_is_list(const struct key *key)
{
    return key->merge >= MERGE_UNION;
}

void *key_field(const struct key *key, struct policy *policy)
{
    return (char *)policy + key->offset;
}

const struct value *key_scalar(const struct key *key, const struct policy *policy)
{
    return (const void *)((const char *)policy + key->offset);
}

struct values key_values(const struct key *key, const struct policy *policy)
{
    void *field = key_field(key, (struct policy *)policy);
    if (key_is_list(key))
        return has_field(key) ? *(struct values *)field : (struct values){0};
    return (struct values){.items = field, .count = key_scalar(key, policy)->text.ptr != NULL};
}

struct value key_default(const struct key *key, bool confined)
{
    const char *text = key->fallback;
    if (key->offset == offsetof(struct policy, exec.scratch))
        text = confined ? "true" : "false";
    if (key->offset == offsetof(struct policy, sandbox.hide_processes))
        text = confined ? "auto" : "false";
    return text ? normal_value(key, text) : (struct value){0};
}
