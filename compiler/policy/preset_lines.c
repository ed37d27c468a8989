/* How a preset's lines differ from those of an include. */
#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"

static bool is_from_preset(const struct value *value)
{
    return value->place.source->kind == SOURCE_PRESET;
}

/* A preset carves out only within the project. Its other paths are a toolchain's, which a policy
 * may well want to write, and locks hold the digests of presets that call those `read_only`. */
static bool lies_outside_project(struct str path)
{
    return str_starts_with(path, "/") || str_starts_with(path, "~") ||
           str_starts_with(path, "{prefix}");
}

bool is_preset_grant(const struct value *value)
{
    return is_from_preset(value) && lies_outside_project(granted_path(value->text));
}

static bool is_omitted(struct omission *omission, struct str line)
{
    if (str_starts_with(line, "readable = -") || str_starts_with(line, "read_write = -/dev/"))
        return true;
    if (!str_take_prefix(&line, "read_only = -"))
        return false;
    if (lies_outside_project(line))
        return true;
    for (size_t i = 0; i < COUNT_OF(omission->kept); i++)
        if (omission->kept[i] && str_find(line, omission->kept[i]))
            return false;
    omission->has_omitted_carve_out |= omission->of_carve_outs;
    return omission->of_carve_outs;
}

struct str skip_omitted(const struct reading *reading, const struct source *source, struct str rest)
{
    struct omission *omission = source->kind == SOURCE_PRESET ? reading->request->omission : NULL;
    for (struct str line, after;
         omission && str_cut(rest, '\n', &line, &after) && is_omitted(omission, line);)
        rest = after;
    return rest;
}

static bool is_entry_of(const struct policy *policy, const struct entry *entry, const void *field)
{
    return (const char *)policy + entry->key->offset == field;
}

static bool takes_access_away(const struct policy *policy, const struct entry *entry)
{
    return is_entry_of(policy, entry, &policy->fs.tmpfs) ||
           is_entry_of(policy, entry, &policy->fs.read_only);
}

/* A preset names each path twice, and in the usual place both lines mean the same. */
static struct str path_in_project(struct str grant)
{
    struct str path = granted_path(grant);
    str_take_prefix(&path, "{repository}/");
    return path;
}

static bool overrules(const struct policy *policy, const struct entry *own,
                      const struct entry *preset)
{
    struct str own_text = own->value.text, text = preset->value.text;
    if (takes_access_away(policy, preset))
        return is_entry_of(policy, own, &policy->fs.read_write) &&
               str_equal(path_in_project(own_text), path_in_project(text));
    if (is_entry_of(policy, own, &policy->env.pass))
        return str_equal(own_text, assigned_name(text));
    return own->key == preset->key && str_equal(assigned_name(own_text), assigned_name(text));
}

bool gives_way(const struct reading *reading, const struct entry *entry)
{
    const struct policy *policy = reading->policy;
    bool sets_variable = is_entry_of(policy, entry, &policy->env.set);
    if (!is_from_preset(&entry->value) || !(sets_variable || takes_access_away(policy, entry)))
        return false;
    if (sets_variable && !policy->exec.scratch.number)
        return true; /* a preset's variables all point there */
    for (size_t i = 0; i < reading->written.count; i++)
        if (overrules(policy, reading->written.items[i], entry))
            return true;
    return false;
}
