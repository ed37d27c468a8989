#include "compiler/emit/sources.h"

#include "compiler/base/embedded.h"
#include "compiler/base/set.h"
#include "compiler/base/template.h"
#include "compiler/base/version.h"

struct joiner {
    struct buffer out;
    const char *platform;
    struct set joined; /* paths */
};

static const struct embedded_file *find_header(const struct joiner *joiner, struct str name)
{
    struct arena *arena = joiner->out.arena;
    const char *path = str_copy(arena, name);
    const struct embedded_file *file = find_embedded_file(path);
    return file ? file
                : find_embedded_file(
                      arena_printf(arena, "runtime/%s/sys/%s", joiner->platform, path));
}

static const struct embedded_file *included_by(const struct joiner *joiner, struct str line)
{
    struct str name;
    if (!str_take_prefix(&line, "#include \"") || !str_cut(line, '"', &name, &line))
        return NULL;
    return find_header(joiner, name);
}

/* Returns the number of #ifs that are open after a line, not counting a header's guard. */
static int nesting_after(struct str line, int nesting)
{
    if (str_starts_with(line, "#if") && !str_starts_with(line, "#ifndef POSTERN_"))
        return nesting + 1;
    return nesting > 0 && str_starts_with(line, "#endif") ? nesting - 1 : nesting;
}

/* A header beneath an #if may be left out by the C compiler, so it is joined again when next
 * included; its guard makes that harmless. */
static void join_file(struct joiner *joiner, const struct embedded_file *file, bool is_certain)
{
    if (set_find(&joiner->joined, str_from(file->path)) != SET_ABSENT)
        return;
    if (is_certain)
        set_add(joiner->out.arena, &joiner->joined, str_from(file->path));
    buffer_printf(&joiner->out, "\n/* %s */\n", file->path);
    struct str rest = {file->text, file->length}, line;
    for (int nesting = 0; rest.len; nesting = nesting_after(line, nesting)) {
        str_cut(rest, '\n', &line, &rest);
        const struct embedded_file *header = included_by(joiner, line);
        if (header) {
            join_file(joiner, header, is_certain && nesting == 0);
        } else {
            buffer_append(&joiner->out, line);
            buffer_byte(&joiner->out, '\n');
        }
    }
}

/* A folder that is named for a platform is only for the targets that list it. */
static bool serves_target(const struct target *target, const char *path)
{
    struct str rest = str_from(path), folder;
    if (!str_take_prefix(&rest, "runtime/") || !str_ends_with(rest, ".c"))
        return false;
    str_cut(rest, '/', &folder, &rest);
    bool is_platform = str_is(folder, "posix");
    for (const struct target *const *other = targets; *other; other++)
        is_platform |= str_is(folder, (*other)->platform);
    struct str listed = str_from(target->runtime_folders), name;
    while (str_next_word(&listed, &name))
        if (str_equal(name, folder))
            return true;
    return !is_platform;
}

struct str runtime_source(struct arena *arena, const struct target *target)
{
    struct joiner joiner = {.out = {.arena = arena}, .platform = target->platform};
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (serves_target(target, file->path))
            join_file(&joiner, file, true);
    const struct blank blanks[] = {{"VERSION", POSTERN_VERSION},
                                   {"TARGET", target->name},
                                   {"FILES", buffer_text(&joiner.out).ptr},
                                   {0}};
    return fill_blanks(arena, "templates/runtime.c.in", blanks);
}
