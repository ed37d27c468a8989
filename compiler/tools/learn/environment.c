/* [env]. Reading a variable is no system call, so its use is inferred. Only names are written. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/fits.h"
#include "compiler/tools/tracer/lookup.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { SCRIPT_LIMIT = 1 << 20, CODE_LIMIT = 1 << 28, FEW_VARIABLES = 3 };

/* A variable counts as used if the run read a file of the kind that it chooses. */
static const struct {
    const char *names, *files;
} telltales[] = {
    {"@(LANG|LANGUAGE|LC_*)", "*/locale/*"},
    {"TERM", "*/terminfo/*"},
    {"TZ", "*/zoneinfo/*"},
};

#define ANY_VERSION "@(|[0-9]@(|[0-9])@(|.[0-9]@(|[0-9])))"

/* A variable counts as used if the run executed a tool that it is a setting of. */
static const struct {
    const char *tools, *names;
} tool_settings[] = {
    {"*/bin/go", "@(CGO_*|GO@(111MODULE|AMD64|ARCH|ARM*|BIN|DEBUG|EXPERIMENT|FLAGS|INSECURE|NO*|OS|"
                 "PRIVATE|PROXY|SUMDB|TOOLCHAIN|VCS|WORK))"},
    {"*/bin/java@(|c)", "@(CLASSPATH|JAVA_@(TOOL_OPTIONS|OPTS)|JDK_JAVA_OPTIONS|MAVEN_ARGS)"},
    {"*/node@(|js)", "@(NODE_OPTIONS|npm_config_*|NPM_CONFIG_*)"},
    {"*/python" ANY_VERSION, "@(PYTHON*|VIRTUAL_ENV)"},
    {"*/@(pip|pip-*.whl|pip/__main__.py|pip/__pycache__/*)", "PIP_*"},
    {"*/ruby" ANY_VERSION, "@(RUBYOPT|BUNDLE_*)"},
    {"*/@(cargo|rustc|rustup)", "@(CARGO_*|RUSTFLAGS|RUSTDOCFLAGS)"},
    {"*/@(@(|c)make|bin/go|cargo)", "@(CC|CXX|@(C|CPP|CXX|LD)FLAGS|LDLIBS|PKG_CONFIG_PATH)"},
    {"*/libpq.so*", "PG@(HOST|PORT|USER|DATABASE|SSLMODE|OPTIONS)"},
};

/* Such a name is more often another program's, as PYTHONANYWHERE_SITE is. */
static const char lookalike_settings[] = "PYTHON*[!A-Z0-9]*";

/* The launcher or a shell sets these itself. */
static const char never_passed[] = "@(_|PWD|OLDPWD|SHLVL|TMPDIR|POSTERN_RECEIPT|*[!A-Za-z0-9_]*)";
static const char network_settings[] = "@(*_proxy|*_PROXY)";
static const char used_by_relay[] = "@(http@(|s)_proxy|no_proxy|HTTP@(|S)_PROXY|NO_PROXY)";
static const char scripts[] = "@(*.sh|*.py|*.js|*.mjs|*.cjs|*.ts|*.rb|*.pl|*.php|*.lua|*.awk)";
static const char libraries[] = "*.so@(|.*)";
static const char makefiles[] = "@([Mm]akefile|GNUmakefile|*.mk)";

static struct str regular_file(struct arena *arena, const char *path, size_t limit)
{
    struct file_facts facts;
    struct str text;
    bool is_regular = file_facts(path, &facts) == 0 && facts.kind == FILE_REGULAR;
    return is_regular && read_file(arena, path, limit, &text) == 0 ? text : STR("");
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* A variable is named after $, ${ or $(, in quotes, or as a member: process.env.NAME. */
static void add_mentions(struct arena *arena, struct set *names, struct str text)
{
    for (size_t at = 1; at < text.len; at++) {
        size_t end = at;
        if (!strchr("${(\"'.", text.ptr[at - 1]))
            continue;
        while (end < text.len && is_name_byte(text.ptr[end]))
            end++;
        if (end > at)
            set_add(arena, names, (struct str){text.ptr + at, end - at});
    }
}

/* Not any file that was read: an archiver also reads scripts. */
static bool is_script_of_run(const struct draft *draft, const char *path, unsigned uses)
{
    const char *name = path_name(path);
    if (!(uses & USE(ACTION_READ)) || uses & USE_MADE)
        return false;
    if (uses & USE(ACTION_RUN))
        return path_within(path, draft->layout.start) || uses & USE_TO_START;
    if (fits(makefiles, name))
        return used_any(draft->notes, "*/make", USE(ACTION_RUN));
    if (!fits(scripts, name))
        return false;
    for (char *const *argument = draft->command + 1; *argument; argument++)
        if (**argument != '-')
            return same_file(*argument, path);
    return false;
}

static struct set mentioned_names(const struct draft *draft)
{
    const struct notes *notes = draft->notes;
    struct set names = {0};
    for (char *const *argument = draft->command + 1; *argument; argument++)
        add_mentions(draft->arena, &names, str_from(*argument));
    for (size_t i = 0; i < notes->uses.count; i++) {
        const char *path = notes->files.members.items[i].ptr;
        if (!is_script_of_run(draft, path, notes->uses.items[i]))
            continue;
        struct str text = regular_file(draft->arena, path, SCRIPT_LIMIT);
        if (!str_starts_with(text, "\177ELF")) /* machine code is full of `$H` and its like */
            add_mentions(draft->arena, &names, text);
    }
    return names;
}

static bool holds_any(const char *directory, struct strs paths)
{
    for (size_t i = 0; i < paths.count; i++)
        if (path_within(paths.items[i].ptr, directory))
            return true;
    return false;
}

/* Whether the value, or an entry of it, names something that the run used. Only in a search path
 * does a relative entry count, or one that holds the whole project. */
static bool leads_to_a_use(const struct draft *draft, struct str name, struct str value)
{
    bool is_search_path = str_ends_with(name, "PATH") || str_ends_with(name, "LIB");
    for (struct str entry; value.len;) {
        str_cut(value, ':', &entry, &value);
        const char *path = is_search_path || str_starts_with(entry, "/")
                               ? resolve_path(draft->arena, str_copy(draft->arena, entry))
                               : NULL;
        if (path && (is_search_path || !path_within(draft->layout.start, path)) &&
            (holds_any(path, draft->notes->files.members) ||
             holds_any(path, draft->notes->other_sockets.members)))
            return true;
    }
    return false;
}

/* Many variables may name one file, such as a CA bundle, each for a different tool. Those that the
 * run can have read are spelled out in its programs and libraries. */
static void pass_those_in_code(const struct draft *draft, struct strs names, struct set *passed)
{
    const struct notes *notes = draft->notes;
    for (size_t i = 0; i < notes->uses.count; i++) {
        const char *path = notes->files.members.items[i].ptr;
        struct arena one_file = {0};
        struct str code = {0};
        if (notes->uses.items[i] & USE(ACTION_RUN) || fits(libraries, path))
            code = regular_file(&one_file, path, CODE_LIMIT);
        for (size_t j = 0; code.len && j < names.count; j++)
            if (memmem(code.ptr, code.len, names.items[j].ptr, names.items[j].len))
                set_add(draft->arena, passed, names.items[j]);
        arena_free(&one_file);
    }
}

static bool is_in_moved_cache(const struct draft *draft, const char *path)
{
    const struct used_cache *cache = cache_with(draft, path);
    return cache && cache->is_moved;
}

static bool used_home(const struct draft *draft)
{
    const struct host_layout *layout = &draft->layout;
    const struct strs *files = &draft->notes->files.members;
    bool works_below_home = layout->home && !path_within(layout->home, layout->start);
    for (size_t i = 0; layout->home && i < files->count; i++)
        if (path_within(files->items[i].ptr, layout->home) &&
            !(draft->notes->uses.items[i] & USE_TO_START) &&
            !is_in_moved_cache(draft, files->items[i].ptr) &&
            !(works_below_home && path_within(files->items[i].ptr, layout->start)))
            return true;
    return false;
}

static bool is_tool_setting(const struct draft *draft, const char *name)
{
    if (fits(lookalike_settings, name))
        return false;
    for (size_t i = 0; i < COUNT_OF(tool_settings); i++)
        if (fits(tool_settings[i].names, name) &&
            used_any(draft->notes, tool_settings[i].tools, USE(ACTION_RUN) | USE(ACTION_READ)))
            return true;
    return false;
}

/* Whether the value is the URL of a host and port to which the run connected. */
static bool names_a_destination(const struct draft *draft, struct str value)
{
    const struct destinations *all = &draft->notes->destinations;
    struct endpoint named;
    if (!str_find(value, "://") || !read_endpoint(draft->arena, value, &named))
        return false;
    const char *host = strcmp(named.host, "127.0.0.1") == 0 ? "localhost" : named.host;
    for (size_t i = 0; i < all->count; i++)
        for (size_t j = 0; j < all->items[i].hosts.count; j++)
            if (str_is(all->items[i].hosts.items[j], host) &&
                (!named.port || named.port == all->items[i].port))
                return true;
    return false;
}

static bool holds_secret(const struct draft *draft, struct str value)
{
    const char *at = NULL;
    return first_secret(&draft->secrets, value.ptr, &at) != NULL;
}

/* Passing one of these would undo what a preset does with the cache. */
static bool places_a_cache(const struct draft *draft, struct str name)
{
    for (size_t i = 0; i < moved_cache_count; i++)
        for (size_t j = 0; j < draft->presets.count; j++)
            if (str_is_any_case(name, moved_caches[i].variable) &&
                str_is(draft->presets.items[j], moved_caches[i].preset))
                return true;
    return false;
}

static bool is_settled(const struct draft *draft, struct str name)
{
    return fits(never_passed, name.ptr) || (draft->has_hosts && fits(used_by_relay, name.ptr)) ||
           set_find(&draft->preset_variables, name) != SET_ABSENT || places_a_cache(draft, name);
}

static bool seems_used(const struct draft *draft, const char *name)
{
    if (strcmp(name, "PATH") == 0)
        return draft->notes->programs_run > 1;
    if (strcmp(name, "HOME") == 0)
        return used_home(draft);
    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        if (fits(telltales[i].names, name))
            return used_any(draft->notes, telltales[i].files, USE(ACTION_READ));
    return draft->has_network && !draft->has_hosts && fits(network_settings, name);
}

static struct set variables_used(const struct draft *draft)
{
    struct set mentioned = mentioned_names(draft), passed = {0};
    struct strs leading = {0};
    for (char **variable = environ; *variable; variable++) {
        struct str name, value;
        if (!str_cut(str_from(*variable), '=', &name, &value) || !name.len)
            continue;
        name.ptr = str_copy(draft->arena, name);
        if (is_settled(draft, name))
            continue;
        bool is_secret = holds_secret(draft, value), is_reached = names_a_destination(draft, value);
        if (set_find(&mentioned, name) != SET_ABSENT || seems_used(draft, name.ptr) ||
            ((!is_secret || is_reached) && is_tool_setting(draft, name.ptr)))
            set_add(draft->arena, &passed, name);
        else if (!fits("@(PATH|HOME|SHELL)", name.ptr) &&
                 ((is_reached && !is_secret) || leads_to_a_use(draft, name, value)))
            ARRAY_PUSH(draft->arena, &leading, name);
    }
    if (leading.count > FEW_VARIABLES)
        pass_those_in_code(draft, leading, &passed);
    for (size_t i = 0; leading.count <= FEW_VARIABLES && i < leading.count; i++)
        set_add(draft->arena, &passed, leading.items[i]);
    return passed;
}

void draft_environment(struct draft *draft)
{
    struct set passed = variables_used(draft);
    for (size_t i = 0; i < draft->cache_variables.count; i++)
        set_add(draft->arena, &passed, draft->cache_variables.items[i]);
    strs_sort(&passed.members);
    begin_section(draft, "[env]");
    if (passed.members.count)
        draft_comment(draft, "those that the run seemed to use; it gets no others");
    for (size_t i = 0; i < passed.members.count; i++)
        draft_setting(draft, "pass", passed.members.items[i].ptr);
}
