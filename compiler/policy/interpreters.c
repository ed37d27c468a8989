/* The grants of --python, --python-venv and --ruby, which come from a look at this machine. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/script_argument.h"
#include "compiler/policy/values.h"
#include "compiler/policy/written_paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CONFIGURATION_LIMIT = 64 * 1024 };

/* One flag being applied. Every path here is one on this machine. */
struct granting {
    struct reading *reading;
    struct arena *arena;
    struct place place;
    const char *workdir;       /* the program's; real, or null if it does not exist */
    const char *home;          /* real; null if there is none */
    struct path_map grants;    /* what [fs] and the flags so far say, in real paths */
    struct path_set requested; /* the real directories in which a {write} may be granted */
    bool has_failed;           /* some path could not be looked at, and that was reported */
};

static const char *shown(const struct granting *granting, const char *path)
{
    return arena_printf(granting->arena, "`%s`", terminal_safe(granting->arena, str_from(path)));
}

/* Only a path that is not there may be passed over. After any other error, what lies there and who
 * could have changed it are unknown. */
static void check_error(struct granting *granting, const char *path, int error)
{
    if (error == ENOENT || error == ENOTDIR || granting->has_failed)
        return;
    granting->has_failed = true;
    report(granting->reading, CODE_BAD_INTERPRETER, granting->place,
           "mend the path, or grant the installation with `--set fs.readable=DIR`",
           "cannot look at %s: %s", shown(granting, path), strerror(error));
}

/* Returns the real path, or null. */
static const char *resolve(struct granting *granting, const char *path)
{
    const char *real = path ? resolve_path(granting->arena, path) : NULL;
    if (path && !real)
        check_error(granting, path, errno);
    return real;
}

static bool is_regular(struct granting *granting, const char *path)
{
    struct file_facts facts;
    int error = path ? file_facts(path, &facts) : ENOENT;
    if (error)
        check_error(granting, path, error);
    return !error && facts.kind == FILE_REGULAR;
}

static const char *real_beneath(struct granting *granting, const char *directory, const char *path)
{
    return resolve(granting, file_join(granting->arena, directory, path));
}

/* Returns where a {git}, a {repository} or an {env:NAME} leads on this machine, or null. */
static const char *launch_place(const struct granting *granting, struct str name)
{
    struct arena *arena = granting->arena;
    if (str_take_prefix(&name, "{env:"))
        return getenv(str_copy(arena, (struct str){name.ptr, name.len - 1}));
    for (const char *top = granting->workdir; top;
         top = *path_name(top) ? file_directory(arena, top) : NULL)
        if (resolve_path(arena, file_join(arena, top, ".git")))
            return str_is(name, "{git}") ? file_join(arena, top, ".git") : top;
    return NULL;
}

/* Returns what a policy's path is called here, or null if it starts in a place that is missing. */
static const char *spell_out(const struct granting *granting, const char *directory,
                             const char *path)
{
    struct str start = {path, launch_place_length(str_from(path))};
    if (path[0] == '~' && (!path[1] || path[1] == '/')) {
        directory = granting->home;
        path += 1 + strspn(path + 1, "/");
    } else if (start.len) {
        directory = launch_place(granting, start);
        path += start.len + strspn(path + start.len, "/");
    }
    if (path_is_absolute(path))
        return path;
    return directory ? file_join(granting->arena, directory, path) : NULL;
}

/* Returns the real path that a policy's path has now, or null. */
static const char *locate(struct granting *granting, const char *directory, const char *path)
{
    return resolve(granting, spell_out(granting, directory, path));
}

/* To overlook a rule that only grants reading is to trust less, so its errors do not matter. */
static void note_rules(struct granting *granting, enum path_rule_kind kind)
{
    const struct values *entries = entries_of_kind(granting->reading->policy, kind);
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i].pattern)
            continue;
        const char *path =
            spell_out(granting, granting->workdir, granted_path(entries->items[i].text).ptr);
        const char *real = path && kind == PATH_READABLE ? resolve_path(granting->arena, path)
                                                         : resolve(granting, path);
        if (real)
            path_map_add(&granting->grants, kind, real, &entries->items[i]);
    }
}

static void note_request(struct granting *granting, const char *directory)
{
    const char *real = locate(granting, granting->workdir, directory);
    if (real)
        path_set_add(&granting->requested, real);
}

static void note_requests(struct granting *granting, const struct forms *forms)
{
    const struct values *under = &granting->reading->policy->args.under;
    bool uses_under = false;
    for (size_t i = 0; i < forms->count; i++)
        for (size_t j = 0; j < forms->items[i].count; j++) {
            const struct word *word = &forms->items[i].words[j];
            if (word->kind == WORD_WRITE && word->directory)
                note_request(granting, word->directory);
            uses_under |= word->kind == WORD_WRITE && !word->directory;
        }
    for (size_t i = 0; uses_under && i < under->count; i++)
        note_request(granting, under->items[i].text.ptr);
}

static void survey_grants(struct granting *granting, const struct policy *policy)
{
    const char *home = getenv("HOME");
    granting->home = home && path_is_absolute(home) ? resolve(granting, home) : NULL;
    granting->workdir =
        locate(granting, ".", policy->exec.workdir.text.len ? policy->exec.workdir.text.ptr : ".");
    for (enum path_rule_kind kind = PATH_HIDDEN; kind <= PATH_READABLE; kind++)
        note_rules(granting, kind);
    note_requests(granting, &policy->automata.forms);
    note_requests(granting, &policy->automata.options);
}

/* A carve-out does not count, since an earlier run may have gone without it. */
static bool could_be_written(const struct granting *granting, const char *real)
{
    return path_map_ask(&granting->grants, real).write_grant ||
           outermost_over(&granting->requested, real);
}

/* Whether an earlier run could have changed the file, or where its path leads. */
static bool is_steerable(struct granting *granting, const char *path)
{
    for (;;) {
        const char *real = resolve(granting, path);
        if (!real || could_be_written(granting, real))
            return true;
        const char *parent = file_directory(granting->arena, path);
        /* Steps up from the current directory pass through no link. */
        bool is_only_steps = !path[strspn(path, "./")] && strcmp(path_name(path), "..") == 0;
        if (strcmp(parent, path) == 0 || is_only_steps)
            return false;
        path = parent;
    }
}

static bool may_read(const struct granting *granting, const char *real)
{
    return real && path_map_ask(&granting->grants, real).access != MAY_NOTHING;
}

/* `base` grants /usr/bin and /usr/lib, but not all of /usr. */
static bool is_granted(struct granting *granting, const char *tree)
{
    return may_read(granting, tree) || (may_read(granting, real_beneath(granting, tree, "bin")) &&
                                        may_read(granting, real_beneath(granting, tree, "lib")));
}

static bool is_too_wide(struct granting *granting, const char *tree)
{
    const char *local = locate(granting, NULL, "~/.local");
    return !*path_name(tree) || (local && strcmp(tree, local) == 0) ||
           (granting->home && path_within(granting->home, tree));
}

static void add_grant(struct granting *granting, const char *path)
{
    struct values *readable = &granting->reading->policy->fs.readable;
    for (size_t i = 0; i < readable->count; i++)
        if (str_is(readable->items[i].text, path))
            return;
    ARRAY_PUSH(granting->arena, readable,
               (struct value){.text = str_from(path), .place = granting->place});
}

/* `origin` is the path whose content or target named the tree. Returns false after an error. */
static bool grant_tree(struct granting *granting, const char *tree, const char *origin,
                       const char *cure)
{
    struct reading *reading = granting->reading;
    if (is_too_wide(granting, tree)) {
        report(reading, CODE_BAD_INTERPRETER, granting->place,
               "grant the directories that it needs with `--set fs.readable=DIR`",
               "the installation would be %s, which is too much to grant", shown(granting, tree));
        return false;
    }
    if (is_steerable(granting, origin)) {
        if (is_granted(granting, tree))
            return true;
        report(
            reading, CODE_BAD_INTERPRETER, granting->place, cure,
            "%s leads to %s, but lies beneath a write grant, so an earlier run may have changed it",
            shown(granting, origin), shown(granting, tree));
        return false;
    }
    add_grant(granting, tree);
    path_map_add(&granting->grants, PATH_READABLE, tree, NULL);
    return true;
}

static const char *tree_above(struct arena *arena, const char *file)
{
    return file_directory(arena, file_directory(arena, file));
}

static void grant_interpreter(struct granting *granting, const char *name)
{
    struct arena *arena = granting->arena;
    const char *found = path_name(name) == name ? find_on_path(arena, name) : name;
    const char *real = resolve(granting, found);
    if (!is_regular(granting, real)) {
        if (!granting->has_failed)
            report(granting->reading, CODE_BAD_INTERPRETER, granting->place,
                   "give the interpreter's path, or a name that is on PATH",
                   "cannot find the interpreter %s", shown(granting, name));
        return;
    }
    const char *as_found = tree_above(arena, found);
    if (grant_tree(granting, tree_above(arena, real), found,
                   "name an interpreter that lies outside the write grants") &&
        is_regular(granting, file_join(arena, as_found, "pyvenv.cfg")) &&
        (real = resolve(granting, as_found)))
        grant_tree(granting, real, as_found, "name the virtualenv by its real path");
}

/* Returns the value of a `name = value` line of pyvenv.cfg if it is an absolute path, or null. */
static const char *configured_path(struct arena *arena, struct str text, const char *name)
{
    for (struct str rest = skip_byte_order_mark(text), line, key, value; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        if (str_cut(line, '=', &key, &value) && str_is_any_case(str_trim(key), name)) {
            const char *path = str_copy(arena, str_trim(value));
            return path_is_absolute(path) ? path : NULL;
        }
    }
    return NULL;
}

/* `home` may hold only a link to the interpreter, as /usr/local/bin does for Homebrew. */
static const char *tree_from_home(struct granting *granting, const char *home)
{
    static const char names[][8] = {"python3", "python"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *real = real_beneath(granting, home, names[i]);
        if (is_regular(granting, real))
            return tree_above(granting->arena, real);
    }
    home = resolve(granting, home);
    return home ? file_directory(granting->arena, home) : NULL;
}

/* With `venv --copies`, `executable` may be another virtualenv's; `home` is always the base's. */
static const char *base_tree(struct granting *granting, struct str configuration)
{
    static const char keys[][16] = {"base-executable", "executable"};
    struct arena *arena = granting->arena;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *path = configured_path(arena, configuration, keys[i]);
        const char *real = resolve(granting, path);
        if (is_regular(granting, real) &&
            !is_regular(granting, file_join(arena, tree_above(arena, real), "pyvenv.cfg")))
            return tree_above(arena, real);
    }
    const char *home = configured_path(arena, configuration, "home");
    return home ? tree_from_home(granting, home) : NULL;
}

static void grant_virtualenv(struct granting *granting, const char *directory)
{
    struct arena *arena = granting->arena;
    const char *path = file_join(arena, directory, "pyvenv.cfg");
    const char *real = resolve(granting, directory);
    struct str configuration;
    int error = real && is_regular(granting, path)
                    ? read_file(arena, path, CONFIGURATION_LIMIT, &configuration)
                    : ENOENT;
    if (error) {
        if (!granting->has_failed)
            report(granting->reading, CODE_BAD_INTERPRETER, granting->place,
                   "name the directory that `python -m venv` made", "cannot read %s: %s",
                   shown(granting, path), strerror(error));
        return;
    }
    const char *tree = base_tree(granting, configuration);
    if (!tree)
        report(granting->reading, CODE_BAD_INTERPRETER, granting->place, "make the virtualenv anew",
               "%s names no interpreter that exists", shown(granting, path));
    else if (grant_tree(granting, real, directory, "name the virtualenv by its real path"))
        grant_tree(granting, tree, path,
                   "if that is the right Python, add `--python EXE` with its real path");
}

/* Whether the command line itself runs the interpreter that a flag is about. */
static bool is_commanded(const struct reading *reading, enum overlay_kind kind)
{
    return reading->took_command && str_starts_with(str_from(path_name(reading->request->command)),
                                                    kind == OVERLAY_RUBY ? "ruby" : "python");
}

/* `--python-venv DIR -- python3` means that virtualenv's Python, activated or not. */
static void search_virtualenv(struct granting *granting, const char *directory)
{
    struct values *search = &granting->reading->policy->path.search;
    const char *name = granting->reading->request->command;
    const char *bin = real_beneath(granting, directory, "bin");
    if (bin && !search->count && path_name(name) == name &&
        is_regular(granting, file_join(granting->arena, bin, name)))
        ARRAY_PUSH(granting->arena, search,
                   (struct value){.text = str_from(bin), .place = granting->place});
}

/* The caller named the script, so it may be read. It is granted by that name, which lets the launch
 * refuse a link that an earlier run planted. */
static void grant_script(struct granting *granting, enum interpreter interpreter)
{
    char *const *words = granting->reading->request->arguments;
    const char *script = words ? script_argument(granting->arena, interpreter, words) : NULL;
    if (!script || strchr(script, '{'))
        return;
    if (!path_is_absolute(script))
        script = arena_printf(granting->arena, "./%s", script);
    if (is_regular(granting, locate(granting, granting->workdir, script)))
        add_grant(granting, script);
}

static void apply_flag(struct granting *granting, struct interpreter_flag flag)
{
    const char *value = flag.place.source->text.ptr;
    granting->place = flag.place;
    if (flag.kind == OVERLAY_PYTHON_VENV)
        grant_virtualenv(granting, value);
    else
        grant_interpreter(granting, value);
    if (!is_commanded(granting->reading, flag.kind))
        return;
    if (flag.kind == OVERLAY_PYTHON_VENV)
        search_virtualenv(granting, value);
    grant_script(granting, flag.kind == OVERLAY_RUBY ? INTERPRETER_RUBY : INTERPRETER_PYTHON);
}

void grant_interpreters(struct reading *reading)
{
    if (!reading->interpreter_flags.count)
        return;
    struct memory_mark mark = mark_memory();
    struct granting granting = {.reading = reading,
                                .arena = reading->arena,
                                .place = reading->interpreter_flags.items->place};
    survey_grants(&granting, reading->policy);
    /* Virtualenvs go last, so that a --python anywhere on the line can vouch for their base. */
    for (int virtualenvs = 0; virtualenvs < 2; virtualenvs++)
        for (size_t i = 0; i < reading->interpreter_flags.count; i++)
            if ((reading->interpreter_flags.items[i].kind == OVERLAY_PYTHON_VENV) == virtualenvs)
                apply_flag(&granting, reading->interpreter_flags.items[i]);
    release_memory(mark);
}
