#include "compiler/tools/diff/paths.h"

static struct str first_component(struct str path)
{
    struct str first, rest;
    str_cut(path, '/', &first, &rest);
    return first;
}

static bool is_relative(struct str path)
{
    struct str first = first_component(path);
    return first.len && !str_is(first, "~") && !str_is(first, "{scratch}") &&
           !str_is(first, "{prefix}") && !(first.len >= 2 && first.ptr[1] == ':');
}

struct str plain_path(struct arena *arena, struct str base, struct str path)
{
    struct buffer plain = {.arena = arena};
    struct str component;
    if (is_relative(path)) {
        struct str start = base.ptr ? plain_path(arena, (struct str){0}, base) : STR(".");
        buffer_append(&plain, str_is(start, "/") ? STR("") : start);
    } else {
        str_cut(path, '/', &component, &path);
        buffer_append(&plain, component);
    }
    while (path.len) {
        str_cut(path, '/', &component, &path);
        if (component.len && !str_is(component, ".")) {
            buffer_byte(&plain, '/');
            buffer_append(&plain, component);
        }
    }
    return plain.length ? buffer_text(&plain) : STR("/");
}

bool leave_path(struct str *path)
{
    if (str_is(*path, "/"))
        return false;
    size_t length = str_ends_with(*path, "/..") ? 0 : path->len;
    while (length && path->ptr[length - 1] != '/')
        length--;
    *path = length > 1 ? (struct str){path->ptr, length - 1} : STR("/");
    return true;
}

struct set set_of_paths(struct arena *arena, struct str base, const struct values *paths)
{
    struct set set = {0};
    for (size_t i = 0; i < paths->count; i++)
        set_add(arena, &set, plain_path(arena, base, paths->items[i].text));
    return set;
}

bool paths_cover(const struct set *paths, struct str path)
{
    do {
        if (set_find(paths, path) != SET_ABSENT)
            return true;
    } while (leave_path(&path));
    return false;
}

static bool is_personal(struct str path)
{
    return path.ptr[0] == '.' || path.ptr[0] == '~' || str_starts_with(path, "/home") ||
           str_starts_with(path, "/root") || str_starts_with(path, "/Users");
}

bool may_lie_beneath(struct str path, struct str directory)
{
    if (str_starts_with(directory, "/dev/") && !str_starts_with(directory, "/dev/shm"))
        return false;
    if (str_find(path, "/..") || str_find(directory, "/.."))
        return path.ptr[0] == directory.ptr[0] || is_personal(path);
    if (path.ptr[0] == directory.ptr[0] || directory.ptr[0] == '{')
        return false;
    return path.ptr[0] == '.' || (is_personal(path) && is_personal(directory));
}

void compare_program_places(const struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    const struct policy *from = comparison->from, *to = comparison->to;
    const struct str here = {0};
    struct set old_roots = set_of_paths(arena, here, &from->path.root);
    struct strs roots = set_of_paths(arena, here, &to->path.root).members;
    if (!roots.count)
        ARRAY_PUSH(arena, &roots, STR("/"));
    for (size_t i = 0; i < roots.count && from->path.root.count; i++)
        if (!paths_cover(&old_roots, roots.items[i]))
            note_gain(comparison, "path.root", "runs a program anywhere beneath %s",
                      shown_word(arena, roots.items[i]));

    struct set denied = set_of_paths(arena, here, &to->path.deny);
    struct strs were_denied = set_of_paths(arena, here, &from->path.deny).members;
    for (size_t i = 0; i < were_denied.count; i++)
        if (!paths_cover(&denied, were_denied.items[i]))
            note_gain(comparison, "path.deny", "runs a program beneath %s",
                      shown_word(arena, were_denied.items[i]));
}
