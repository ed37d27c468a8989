#include "compiler/policy/presets.h"

#include "compiler/base/embedded.h"

/* Returns the name of the preset in this file, or an empty slice. */
static struct str preset_name(const struct embedded_file *file)
{
    struct str name = str_from(file->path);
    name.len = str_take_prefix(&name, "templates/presets/") ? name.len - STR(".policy").len : 0;
    return name;
}

/* The runtime's several hundred files come first. */
static const struct embedded_file *first_preset(void)
{
    static const struct embedded_file *first = embedded_files;
    while (first->path && (first->path[0] != 't' || !preset_name(first).len))
        first++;
    return first;
}

static struct preset preset_in(struct arena *arena, const struct embedded_file *file)
{
    return (struct preset){str_copy(arena, preset_name(file)), {file->text, file->length}};
}

bool preset_at(struct arena *arena, size_t index, struct preset *preset)
{
    for (const struct embedded_file *file = first_preset(); file->path; file++)
        if (preset_name(file).len && index-- == 0) {
            *preset = preset_in(arena, file);
            return true;
        }
    return false;
}

bool preset_find(struct arena *arena, struct str name, struct preset *preset)
{
    for (const struct embedded_file *file = first_preset(); name.len && file->path; file++)
        if (preset_name(file).len == name.len) {
            *preset = preset_in(arena, file);
            if (str_is_any_case(name, preset->name))
                return true;
        }
    return false;
}
