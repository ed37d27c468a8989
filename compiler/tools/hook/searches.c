/* The tools that look through a directory. Like a run, they may see the name of a hidden file, but
 * nothing of what it holds, and no name within a hidden directory. */
#include "compiler/tools/hook/globs.h"
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

#define USE_THE_SHELL "or search with a shell command, which the policy confines"
#define GIVE_A_SUBDIRECTORY "give a subdirectory, " USE_THE_SHELL

enum { MOST_EXCLUSIONS = 1000 };

/* Both are absolute. The tool goes by the second, which may pass through links. */
struct directory {
    const char *real, *spelled;
};

/* Finds the one real directory that the tool is given. */
static bool find_directory(struct hearing *hearing, const char *written, struct directory *found)
{
    if (!may_read(hearing, written))
        return false;
    struct strs paths = readings_of(hearing, written);
    const char *real = real_path(paths.items[0].ptr);
    for (size_t i = 1; real && i < paths.count; i++) {
        struct os_status status;
        const char *other = real_path(paths.items[i].ptr);
        if (!other || strcmp(other, real) == 0 || os_status(OS_HERE, other, true, &status) < 0)
            continue;
        if (os_status(OS_HERE, real, true, &status) < 0)
            real = other;
        else
            real = NULL;
    }
    if (!real)
        deny_tool(hearing, "it is not clear what `%s` names; give a plain absolute path", written);
    *found = (struct directory){real, paths.items[0].ptr};
    return real != NULL;
}

/* Given none, Gemini would also search directories of which the event says nothing. */
static bool take_directory(struct hearing *hearing, struct directory *found)
{
    const struct event *event = hearing->event;
    const char *written;
    if (!take_subject(hearing, &written))
        return false;
    if (event->harness->kind == GEMINI && hearing->order->confined &&
        !json_string(json_member(event->input, event->tool->member)).len)
        set_string(hearing, event->tool->member, str_from(written ? written : "."));
    return find_directory(hearing, written ? written : ".", found);
}

static bool search_in(struct hearing *hearing, const char *directory, unsigned flags,
                      struct search *search)
{
    *search = judge_search(hearing->judge, directory, flags);
    hearing->ruling.may_lack_grant |= !search->is_complete && search->withheld.count;
    for (size_t i = 0; i < search->withheld.count; i++)
        note_obstacle(hearing, path_join(directory, search->withheld.items[i].path));
    if (search->verdict.could || (search->is_complete && search->withheld.count &&
                                  search->withheld.count <= MOST_EXCLUSIONS))
        return true;
    return deny_tool(hearing, "the policy does not let you search %s: %s; " GIVE_A_SUBDIRECTORY,
                     search->verdict.subject, search->verdict.reason);
}

static bool deny_reach(struct hearing *hearing, const struct withheld *withheld, const char *advice)
{
    return deny_tool(hearing, "this search could reach %s: %s; %s",
                     terminal_safe(hearing->arena, str_from(withheld->path)), withheld->reason,
                     advice);
}

static bool expand_glob(struct hearing *hearing, struct str glob, struct strs *globs)
{
    size_t first = globs->count;
    if (!expand_braces(hearing->arena, glob, globs))
        return deny_tool(hearing,
                         "the policy cannot judge this glob; write it with simpler braces");
    for (size_t i = first; i < globs->count; i++)
        if (may_climb(globs->items[i]))
            return deny_tool(hearing,
                             "the policy cannot judge a glob with `..`; give the directory");
    return true;
}

bool hear_list(struct hearing *hearing)
{
    const char *written;
    return take_subject(hearing, &written) && may_read(hearing, written ? written : ".");
}

/* Makes an absolute glob relative, if it starts with a directory. */
static bool starts_in(struct str *glob, const char *directory)
{
    return !str_starts_with(*glob, "/") || str_take_prefix(glob, formatted("%s/", directory));
}

/* Returns each text on which a glob may be tried for a path beneath the directory; the path is the
 * first. ripgrep starts at its own directory, which in some versions of Claude Code is the agent's
 * or the project's. It takes that off as bytes, so from /a/b it sees /a/bc as `c`. */
static struct strs views_of(const struct hearing *hearing, struct directory directory,
                            const char *path)
{
    const char *cwd = hearing->event->cwd, *project = hearing->project;
    const char *const starts[] = {strcmp(cwd, project) == 0 ? NULL : real_path(cwd), project};
    const char *whole = path_join(directory.spelled, path);
    struct strs views = {0};
    add_once(hearing->arena, &views, path);
    for (size_t i = 0; hearing->event->harness->kind == CLAUDE && i < COUNT_OF(starts); i++) {
        const char *start = starts[i], *rest = start ? after_prefix(whole, start) : NULL;
        if (start && path_within(start, whole))
            add_once(hearing->arena, &views, "");
        else if (rest)
            add_once(hearing->arena, &views, rest + (*rest == '/'));
    }
    return views;
}

/* Claude Code also tries a glob without those of its first names with which the directory ends. */
static void add_shortened(struct arena *arena, struct strs *globs, const char *directory)
{
    for (size_t i = 0, count = globs->count; i < count; i++) {
        const char *glob = globs->items[i].ptr;
        for (const char *slash = glob; (slash = strchr(slash, '/')); slash++)
            if (str_ends_with(str_from(directory),
                              arena_printf(arena, "/%.*s", STR_ARG(str_between(glob, slash)))))
                ARRAY_PUSH(arena, globs, str_from(slash + 1));
    }
}

/* Node.js enters a link for any part of a glob but its last name, and a `**` that comes first. */
static bool may_enter_links(const struct strs *globs)
{
    for (size_t i = 0; i < globs->count; i++) {
        struct str rest = globs->items[i];
        str_take_prefix(&rest, "**/");
        if (str_find(rest, "/"))
            return true;
    }
    return false;
}

static bool may_list(struct hearing *hearing, struct directory directory, struct strs *globs)
{
    bool is_ripgrep = hearing->event->harness->kind == CLAUDE;
    struct search search;
    if (!search_in(hearing, directory.real,
                   SEARCH_NAMES_ONLY |
                       (!is_ripgrep && may_enter_links(globs) ? SEARCH_FOLLOWS_LINKS : 0),
                   &search))
        return false;
    if (is_ripgrep)
        add_shortened(hearing->arena, globs, directory.spelled);
    for (size_t i = 0; i < search.withheld.count; i++) {
        struct strs views = views_of(hearing, directory, search.withheld.items[i].path);
        for (size_t j = 0; j < globs->count * views.count; j++)
            if (may_enter(globs->items[j / views.count], views.items[j % views.count].ptr))
                return deny_reach(hearing, &search.withheld.items[i], GIVE_A_SUBDIRECTORY);
    }
    return true;
}

/* Claude Code searches the directory that comes before the first wildcard, whatever `path` says. */
static bool may_list_absolute(struct hearing *hearing, const char *pattern)
{
    size_t length = strcspn(pattern, "*?[{");
    while (pattern[length] != '/')
        length--;
    struct directory directory;
    struct strs globs = {0};
    return find_directory(hearing, substring(pattern, length + 1), &directory) &&
           expand_glob(hearing, str_from(pattern + length + 1), &globs) &&
           may_list(hearing, directory, &globs);
}

bool hear_glob(struct hearing *hearing)
{
    const char *pattern;
    struct directory directory;
    struct strs globs = {0};
    if (!take_string(hearing, "pattern", &pattern))
        return false;
    if (pattern && pattern[0] == '/' && hearing->event->harness->kind == CLAUDE)
        return may_list_absolute(hearing, pattern);
    if (!take_directory(hearing, &directory) ||
        !expand_glob(hearing, str_from(pattern ? pattern : "*"), &globs))
        return false;
    for (size_t i = 0; i < globs.count; i++)
        if (!starts_in(&globs.items[i], directory.real) || str_starts_with(globs.items[i], "~"))
            return deny_tool(hearing,
                             "give the directory apart, and a pattern that is relative to it");
    return may_list(hearing, directory, &globs);
}

/* The first exclusion holds in any view that ends with the path. */
static bool append_exclusions(struct hearing *hearing, struct buffer *glob,
                              struct directory directory, const struct withheld *withheld)
{
    struct strs views = views_of(hearing, directory, withheld->path);
    for (size_t i = 0; i < views.count; i++) {
        if (!views.items[i].len)
            return deny_reach(hearing, withheld, GIVE_A_SUBDIRECTORY);
        if (str_ends_with(views.items[i], formatted("/%s", withheld->path)))
            continue;
        buffer_puts(glob, glob->length ? " !**/" : "!**/");
        append_covering_glob(glob, views.items[i].ptr);
    }
    return true;
}

/* Of ripgrep's globs the last that matches decides, so the exclusions follow the model's own. */
bool hear_grep(struct hearing *hearing)
{
    const char *given;
    struct directory directory;
    struct search search;
    if (!take_directory(hearing, &directory) || !take_string(hearing, "glob", &given) ||
        !search_in(hearing, directory.real, 0, &search))
        return false;
    if (!search.withheld.count)
        return true;
    struct strs globs = {0};
    for (struct str rest = str_from(given ? given : ""), word; next_token(&rest, &word);)
        if (!expand_glob(hearing, word, &globs))
            return false;
    if (given && str_ends_with(without_trailing_space(str_from(given), JAVASCRIPT), "\\"))
        return deny_tool(hearing, "the glob ends with a backslash");
    struct buffer glob = {.arena = hearing->arena};
    buffer_puts(&glob, given ? given : "");
    for (size_t i = 0; i < search.withheld.count; i++)
        if (!append_exclusions(hearing, &glob, directory, &search.withheld.items[i]))
            return false;
    set_string(hearing, "glob", buffer_text(&glob));
    return true;
}

/* Gemini gives its one glob to ripgrep, `git grep` or grep, whichever it finds. They have no
 * exclusion in common, and the last two would take a pattern with a dash for an option. */
bool hear_plain_grep(struct hearing *hearing)
{
    const char *pattern, *include;
    struct directory directory;
    const char *name =
        json_member(hearing->event->input, "include") ? "include" : "include_pattern";
    struct search search;
    struct strs globs = {0};
    if (!take_directory(hearing, &directory) || !take_string(hearing, "pattern", &pattern) ||
        !take_string(hearing, name, &include) ||
        !expand_glob(hearing, str_from(include ? include : "*"), &globs))
        return false;
    if (pattern && pattern[0] == '-')
        return deny_tool(hearing, "a pattern may not start with a dash; write `[-]` for it");
    if (include && strchr("/:", include[0]))
        return deny_tool(hearing, "give `%s` relative to the directory", name);
    if (!search_in(hearing, directory.real, 0, &search))
        return false;
    /* The version that does not know a member ignores it. */
    if (search.withheld.count && include && strcmp(name, "include") == 0)
        set_string(hearing, "include_pattern", str_from(include));
    for (size_t i = 0; i < search.withheld.count; i++) {
        const struct withheld *withheld = &search.withheld.items[i];
        for (size_t j = 0; j < globs.count; j++)
            if (withheld->is_directory)
                return deny_reach(hearing, withheld, GIVE_A_SUBDIRECTORY);
            else if (may_select(globs.items[j], withheld->path))
                return deny_reach(hearing, withheld,
                                  "give an include_pattern such as `*.c` or `*.{js,ts}`, "
                                  "or " GIVE_A_SUBDIRECTORY);
    }
    return true;
}

static bool may_include(struct hearing *hearing, const char *directory, const struct json *list)
{
    if (list && list->kind != JSON_ARRAY)
        return deny_tool(hearing, "the files must be given as a list");
    for (const struct json *item = list ? list->first : NULL; item; item = item->next) {
        const char *glob = c_string_of(hearing->arena, item);
        struct strs globs = {0};
        if (!glob || strchr(glob, '\\'))
            return deny_tool(hearing, "each of the files must be a string with no backslash");
        if (!expand_glob(hearing, str_from(glob), &globs))
            return false;
        for (size_t i = 0; i < globs.count; i++) {
            if (!may_match_several(globs.items[i]) && !may_read(hearing, globs.items[i].ptr))
                return false;
            if (!starts_in(&globs.items[i], directory))
                return deny_tool(hearing, "use read_file for what lies outside %s", directory);
        }
    }
    return true;
}

/* Its globs ignore case and follow links, so what is withheld is left out by name, anywhere. */
bool hear_read_many(struct hearing *hearing)
{
    const struct event *event = hearing->event;
    const struct json *given = json_member(event->input, "exclude");
    struct directory directory;
    struct search search;
    if (!find_directory(hearing, ".", &directory) ||
        !may_include(hearing, directory.real, json_member(event->input, event->tool->member)) ||
        !may_include(hearing, directory.real,
                     json_member(event->input, event->tool->older_member)) ||
        !search_in(hearing, directory.real, SEARCH_FOLLOWS_LINKS, &search))
        return false;
    if (!search.withheld.count)
        return true;
    struct buffer list = {.arena = hearing->arena};
    for (size_t i = 0; i < 2 * search.withheld.count; i++) {
        buffer_puts(&list, i ? ",\"**/" : "[\"**/");
        append_covering_glob(&list, path_name(search.withheld.items[i / 2].path));
        buffer_puts(&list, i % 2 ? "/**\"" : "\"");
    }
    for (const struct json *item = given ? given->first : NULL; item; item = item->next) {
        buffer_byte(&list, ',');
        buffer_append(&list, item->raw);
    }
    buffer_byte(&list, ']');
    set_member(hearing, "exclude", buffer_text(&list));
    return true;
}
