/* The tools that look through a directory. Like a run, they may see the name of a hidden file, but
 * nothing of what it holds, and no name within a hidden directory. */
#include "compiler/tools/hook/globs.h"
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

#define USE_THE_SHELL "or search with a shell command, which the policy confines"
#define GIVE_A_SUBDIRECTORY "give a subdirectory, " USE_THE_SHELL

enum { MOST_EXCLUSIONS = 1000 };

/* Returns the one real directory that the tool is given, or null once it has been denied. */
static const char *directory_named(struct hearing *hearing, const char *written)
{
    if (!may_read(hearing, written))
        return NULL;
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
        deny_tool(hearing, "it is not clear what `%.200s` names; give a plain absolute path",
                  written);
    return real;
}

/* Given none, Gemini would also search directories of which the event says nothing. */
static const char *searched_directory(struct hearing *hearing)
{
    const struct event *event = hearing->event;
    const char *written;
    if (!take_subject(hearing, &written))
        return NULL;
    if (event->harness->kind == GEMINI && hearing->order->confined &&
        !json_string(json_member(event->input, event->tool->member)).len)
        set_string(hearing, event->tool->member, str_from(written ? written : "."));
    return directory_named(hearing, written ? written : ".");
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

/* ripgrep anchors a glob at its own directory, which in some versions is the agent's. */
static bool may_anchor_deeper(const struct hearing *hearing, const char *directory)
{
    const char *cwd = real_path(hearing->event->cwd);
    return !cwd || (strcmp(cwd, directory) != 0 && path_within(cwd, directory));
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

static bool may_list(struct hearing *hearing, const char *directory, const struct strs *globs)
{
    bool is_ripgrep = hearing->event->harness->kind == CLAUDE;
    struct search search;
    if (!search_in(hearing, directory,
                   SEARCH_NAMES_ONLY |
                       (!is_ripgrep && may_enter_links(globs) ? SEARCH_FOLLOWS_LINKS : 0),
                   &search))
        return false;
    bool is_anchored =
        !is_ripgrep || !search.withheld.count || !may_anchor_deeper(hearing, directory);
    for (size_t i = 0; i < search.withheld.count; i++)
        for (size_t j = 0; j < globs->count; j++)
            if (!is_anchored || may_enter(globs->items[j], search.withheld.items[i].path))
                return deny_reach(hearing, &search.withheld.items[i], GIVE_A_SUBDIRECTORY);
    return true;
}

/* Claude Code searches the directory that comes before the first wildcard, whatever `path` says. */
static bool may_list_absolute(struct hearing *hearing, const char *pattern)
{
    size_t length = strcspn(pattern, "*?[{");
    while (pattern[length] != '/')
        length--;
    const char *directory = directory_named(hearing, substring(pattern, length + 1));
    struct strs globs = {0};
    return directory && expand_glob(hearing, str_from(pattern + length + 1), &globs) &&
           may_list(hearing, directory, &globs);
}

bool hear_glob(struct hearing *hearing)
{
    const char *pattern, *directory;
    struct strs globs = {0};
    if (!take_string(hearing, "pattern", &pattern))
        return false;
    if (pattern && pattern[0] == '/' && hearing->event->harness->kind == CLAUDE)
        return may_list_absolute(hearing, pattern);
    if (!(directory = searched_directory(hearing)) ||
        !expand_glob(hearing, str_from(pattern ? pattern : "*"), &globs))
        return false;
    for (size_t i = 0; i < globs.count; i++)
        if (!starts_in(&globs.items[i], directory) || str_starts_with(globs.items[i], "~"))
            return deny_tool(hearing,
                             "give the directory apart, and a pattern that is relative to it");
    return may_list(hearing, directory, &globs);
}

/* Of ripgrep's globs the last that matches decides, so the exclusions follow the model's own. */
bool hear_grep(struct hearing *hearing)
{
    const char *directory = searched_directory(hearing), *given;
    struct search search;
    if (!directory || !take_string(hearing, "glob", &given) ||
        !search_in(hearing, directory, 0, &search))
        return false;
    if (!search.withheld.count)
        return true;
    struct strs globs = {0};
    for (struct str rest = str_from(given ? given : ""), word; next_token(&rest, &word);)
        if (!expand_glob(hearing, word, &globs))
            return false;
    if (given && str_ends_with(without_trailing_space(str_from(given), JAVASCRIPT), "\\"))
        return deny_tool(hearing, "the glob ends with a backslash");
    bool goes_by_name = may_anchor_deeper(hearing, directory);
    struct buffer glob = {.arena = hearing->arena};
    buffer_puts(&glob, given ? given : "");
    for (size_t i = 0; i < search.withheld.count; i++) {
        const char *path = search.withheld.items[i].path;
        buffer_puts(&glob, glob.length ? " !**/" : "!**/");
        append_covering_glob(&glob, goes_by_name ? path_name(path) : path);
    }
    set_string(hearing, "glob", buffer_text(&glob));
    return true;
}

/* Gemini gives its one glob to ripgrep, `git grep` or grep, whichever it finds. They have no
 * exclusion in common, and the last two would take a pattern with a dash for an option. */
bool hear_plain_grep(struct hearing *hearing)
{
    const char *directory = searched_directory(hearing), *pattern, *include;
    const char *name =
        json_member(hearing->event->input, "include") ? "include" : "include_pattern";
    struct search search;
    struct strs globs = {0};
    if (!directory || !take_string(hearing, "pattern", &pattern) ||
        !take_string(hearing, name, &include) ||
        !expand_glob(hearing, str_from(include ? include : "*"), &globs))
        return false;
    if (pattern && pattern[0] == '-')
        return deny_tool(hearing, "a pattern may not start with a dash; write `[-]` for it");
    if (include && strchr("/:", include[0]))
        return deny_tool(hearing, "give `%s` relative to the directory", name);
    if (!search_in(hearing, directory, 0, &search))
        return false;
    /* The version that does not know a member ignores it. */
    if (search.withheld.count && include && strcmp(name, "include") == 0)
        set_string(hearing, "include_pattern", str_from(include));
    for (size_t i = 0; i < search.withheld.count; i++) {
        const struct withheld *withheld = &search.withheld.items[i];
        for (size_t j = 0; j < globs.count; j++)
            if (withheld->is_directory)
                return deny_reach(hearing, withheld, GIVE_A_SUBDIRECTORY);
            else if (may_select(globs.items[j], path_join(directory, withheld->path)))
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
    const char *directory = directory_named(hearing, ".");
    struct search search;
    if (!directory ||
        !may_include(hearing, directory, json_member(event->input, event->tool->member)) ||
        !may_include(hearing, directory, json_member(event->input, event->tool->older_member)) ||
        !search_in(hearing, directory, SEARCH_FOLLOWS_LINKS, &search))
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
