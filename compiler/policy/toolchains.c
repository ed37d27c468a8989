#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"

#include <stdlib.h>
#include <string.h>

enum { CONFIGURATION_LIMIT = 64 * 1024 };

/* One flag being applied. Every path here is one on this machine. */
struct granting {
    struct reading *reading;
    struct arena *arena;
    struct place place;
    const char *workdir;  /* the program's; real, or null if it does not exist */
    const char *home;     /* real; null if there is none */
    struct strs writable; /* real paths that a run may change */
    struct strs granted;  /* real paths that a run may read */
};

static const char *shown(const struct granting *granting, const char *path)
{
    return arena_printf(granting->arena, "`%s`", terminal_safe(granting->arena, str_from(path)));
}

static bool lies_within(const char *path, struct str directory)
{
    return strncmp(path, directory.ptr, directory.len) == 0 &&
           (!path[directory.len] || is_file_separator(path[directory.len]) ||
            is_file_separator(directory.ptr[directory.len - 1]));
}

static bool lies_within_any(const char *path, const struct strs *directories)
{
    for (size_t i = 0; path && i < directories->count; i++)
        if (lies_within(path, directories->items[i]))
            return true;
    return false;
}

static const char *real_beneath(const struct granting *granting, const char *directory,
                                const char *path)
{
    return resolve_path(granting->arena, file_join(granting->arena, directory, path));
}

/* Returns the real path that a policy's path has now, or null. */
static const char *locate(const struct granting *granting, const char *directory, const char *path)
{
    if (path[0] != '~' || (path[1] && path[1] != '/'))
        return directory || is_absolute_file(path)
                   ? real_beneath(granting, directory ? directory : ".", path)
                   : NULL;
    return granting->home ? real_beneath(granting, granting->home, path[1] ? path + 2 : ".") : NULL;
}

static void note_path(struct granting *granting, struct strs *list, const char *path)
{
    const char *real = locate(granting, granting->workdir, path);
    if (real)
        ARRAY_PUSH(granting->arena, list, str_from(real));
}

static void note_paths(struct granting *granting, struct strs *list, const struct values *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        note_path(granting, list, granted_path(paths->items[i].text).ptr);
}

static void survey_grants(struct granting *granting, const struct policy *policy)
{
    granting->workdir =
        locate(granting, ".", policy->exec.workdir.text.len ? policy->exec.workdir.text.ptr : ".");
    note_paths(granting, &granting->granted, &policy->fs.readable);
    note_paths(granting, &granting->granted, &policy->fs.read_only);
    note_paths(granting, &granting->granted, &policy->fs.read_write);
    note_paths(granting, &granting->writable, &policy->fs.read_write);
    const struct forms *lists[] = {&policy->automata.forms, &policy->automata.options};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            for (size_t k = 0; k < lists[i]->items[j].count; k++) {
                const struct word *word = &lists[i]->items[j].words[k];
                if (word->kind == WORD_WRITE && word->directory)
                    note_path(granting, &granting->writable, word->directory);
                else if (word->kind == WORD_WRITE)
                    note_paths(granting, &granting->writable, &policy->args.under);
            }
}

/* Whether an earlier run could have changed the file, or where its path leads. */
static bool is_steerable(const struct granting *granting, const char *path)
{
    for (;;) {
        if (lies_within_any(resolve_path(granting->arena, path), &granting->writable))
            return true;
        const char *parent = file_directory(granting->arena, path);
        if (strcmp(parent, path) == 0 || strcmp(file_base_name(path), "..") == 0)
            return false;
        path = parent;
    }
}

/* `base` grants /usr/bin and /usr/lib, but not all of /usr. */
static bool is_granted(const struct granting *granting, const char *tree)
{
    return lies_within_any(tree, &granting->granted) ||
           (lies_within_any(real_beneath(granting, tree, "bin"), &granting->granted) &&
            lies_within_any(real_beneath(granting, tree, "lib"), &granting->granted));
}

static bool is_too_wide(const struct granting *granting, const char *tree)
{
    const char *local = locate(granting, NULL, "~/.local");
    return !*file_base_name(tree) || (local && strcmp(tree, local) == 0) ||
           (granting->home && lies_within(granting->home, str_from(tree)));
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
        report(reading, CODE_BAD_TOOLCHAIN, granting->place,
               "grant the directories that it needs with `--set fs.readable=DIR`",
               "the installation would be %s, which is too much to grant", shown(granting, tree));
        return false;
    }
    if (is_steerable(granting, origin)) {
        if (is_granted(granting, tree))
            return true;
        report(
            reading, CODE_BAD_TOOLCHAIN, granting->place, cure,
            "%s leads to %s, but lies beneath a write grant, so an earlier run may have changed it",
            shown(granting, origin), shown(granting, tree));
        return false;
    }
    add_grant(granting, tree);
    ARRAY_PUSH(granting->arena, &granting->granted, str_from(tree));
    return true;
}

static const char *tree_above(struct arena *arena, const char *file)
{
    return file_directory(arena, file_directory(arena, file));
}

static bool is_regular(const char *path)
{
    struct file_facts facts;
    return path && file_facts(path, &facts) == 0 && facts.kind == FILE_REGULAR;
}

static void grant_interpreter(struct granting *granting, const char *name)
{
    struct arena *arena = granting->arena;
    const char *found = file_base_name(name) == name ? find_on_path(arena, name) : name;
    const char *real = found ? resolve_path(arena, found) : NULL;
    if (!is_regular(real)) {
        report(granting->reading, CODE_BAD_TOOLCHAIN, granting->place,
               "give the interpreter's path, or a name that is on PATH",
               "cannot find the interpreter %s", shown(granting, name));
        return;
    }
    const char *as_found = tree_above(arena, found);
    if (grant_tree(granting, tree_above(arena, real), found,
                   "name an interpreter that lies outside the write grants") &&
        is_regular(file_join(arena, as_found, "pyvenv.cfg")) &&
        (real = resolve_path(arena, as_found)))
        grant_tree(granting, real, as_found, "name the virtualenv by its real path");
}

/* Returns the value of a `name = value` line of pyvenv.cfg if it is an absolute path, or null. */
static const char *configured_path(struct arena *arena, struct str text, const char *name)
{
    for (struct str rest = skip_byte_order_mark(text), line, key, value; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        if (str_cut(line, '=', &key, &value) && str_is_any_case(str_trim(key), name)) {
            const char *path = str_copy(arena, str_trim(value));
            return is_absolute_file(path) ? path : NULL;
        }
    }
    return NULL;
}

/* `home` may hold only a link to the interpreter, as /usr/local/bin does for Homebrew. */
static const char *tree_from_home(const struct granting *granting, const char *home)
{
    static const char names[][8] = {"python3", "python"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *real = real_beneath(granting, home, names[i]);
        if (is_regular(real))
            return tree_above(granting->arena, real);
    }
    home = resolve_path(granting->arena, home);
    return home ? file_directory(granting->arena, home) : NULL;
}

/* With `venv --copies`, `executable` may be another virtualenv's; `home` is always the base's. */
static const char *base_tree(const struct granting *granting, struct str configuration)
{
    static const char keys[][16] = {"base-executable", "executable"};
    struct arena *arena = granting->arena;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *path = configured_path(arena, configuration, keys[i]);
        const char *real = path ? resolve_path(arena, path) : NULL;
        if (is_regular(real) &&
            !is_regular(file_join(arena, tree_above(arena, real), "pyvenv.cfg")))
            return tree_above(arena, real);
    }
    const char *home = configured_path(arena, configuration, "home");
    return home ? tree_from_home(granting, home) : NULL;
}

static void grant_virtualenv(struct granting *granting, const char *directory)
{
    struct arena *arena = granting->arena;
    const char *path = file_join(arena, directory, "pyvenv.cfg");
    const char *real = resolve_path(arena, directory);
    struct str configuration;
    if (!real || !is_regular(path) || read_file(arena, path, CONFIGURATION_LIMIT, &configuration)) {
        report(granting->reading, CODE_BAD_TOOLCHAIN, granting->place,
               "name the directory that `python -m venv` made", "cannot read %s",
               shown(granting, path));
        return;
    }
    const char *tree = base_tree(granting, configuration);
    if (!tree)
        report(granting->reading, CODE_BAD_TOOLCHAIN, granting->place, "make the virtualenv anew",
               "%s names no interpreter that exists", shown(granting, path));
    else if (grant_tree(granting, real, directory, "name the virtualenv by its real path"))
        grant_tree(granting, tree, path,
                   "if that is the right Python, add `--python EXE` with its real path");
}

/* Whether the command line itself runs the interpreter that a flag is about. */
static bool is_commanded(const struct reading *reading, enum overlay_kind kind)
{
    return reading->took_command &&
           str_starts_with(str_from(file_base_name(reading->request->command)),
                           kind == OVERLAY_RUBY ? "ruby" : "python");
}

/* `--python-venv DIR -- python3` means that virtualenv's Python, activated or not. */
static void search_virtualenv(struct granting *granting, const char *directory)
{
    struct values *search = &granting->reading->policy->path.search;
    const char *name = granting->reading->request->command;
    const char *bin = real_beneath(granting, directory, "bin");
    if (bin && !search->count && file_base_name(name) == name &&
        is_regular(file_join(granting->arena, bin, name)))
        ARRAY_PUSH(granting->arena, search,
                   (struct value){.text = str_from(bin), .place = granting->place});
}

/* The caller named the script, so it may be read. It is granted by that name, which lets the launch
 * refuse a link that an earlier run planted. */
static void grant_script(struct granting *granting)
{
    char *const *word = granting->reading->request->arguments;
    while (word && *word && (*word)[0] == '-')
        word++;
    if (!word || !*word || strchr(*word, '{'))
        return;
    const char *script =
        is_absolute_file(*word) ? *word : arena_printf(granting->arena, "./%s", *word);
    if (is_regular(locate(granting, granting->workdir, script)))
        add_grant(granting, script);
}

static void apply_flag(struct granting *granting, struct toolchain toolchain)
{
    const char *value = toolchain.place.source->text.ptr;
    granting->place = toolchain.place;
    if (toolchain.kind == OVERLAY_PYTHON_VENV)
        grant_virtualenv(granting, value);
    else
        grant_interpreter(granting, value);
    if (!is_commanded(granting->reading, toolchain.kind))
        return;
    if (toolchain.kind == OVERLAY_PYTHON_VENV)
        search_virtualenv(granting, value);
    grant_script(granting);
}

void grant_toolchains(struct reading *reading)
{
    if (!reading->toolchains.count)
        return;
    const char *home = getenv("HOME");
    struct granting granting = {.reading = reading, .arena = reading->arena};
    granting.home = home && is_absolute_file(home) ? resolve_path(reading->arena, home) : NULL;
    survey_grants(&granting, reading->policy);
    /* Virtualenvs go last, so that a --python anywhere on the line can vouch for their base. */
    for (int virtualenvs = 0; virtualenvs < 2; virtualenvs++)
        for (size_t i = 0; i < reading->toolchains.count; i++)
            if ((reading->toolchains.items[i].kind == OVERLAY_PYTHON_VENV) == virtualenvs)
                apply_flag(&granting, reading->toolchains.items[i]);
}
