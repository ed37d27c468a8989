/* Expanding the unquoted wildcards of an SSH command, which rsync and scp leave to the shell.
 *
 * Only the directories of repeated path words are listed, and only names that such a word admits
 * come out. The result is then judged as if the caller had typed it. */
#include "runtime/admit/admitting.h"
#include "runtime/admit/name_pattern.h"
#include "runtime/admit/ssh.h"

/* A step is about one test of a byte. No timeout runs yet, and links can make a tree endless. */
enum { MOST_STEPS = 1 << 28, STEPS_PER_ENTRY = 100, STEPS_PER_PATH = 1000, STEPS_PER_BYTE = 16 };

struct expansion {
    struct admitting *work;
    int64_t steps_left;
    const char *directory, *name_pattern; /* of the listing that is under way */
    struct strings found;
};

static const char *unescaped(const char *pattern)
{
    struct text text = {0};
    text_put(&text, "");
    for (; *pattern; pattern++) {
        pattern += *pattern == '\\' && pattern[1];
        text_append(&text, pattern, 1);
    }
    return text.bytes;
}

static const char *as_path_argument(const char *path)
{
    return why_not_a_path(path) && *path != '/' ? formatted("./%s", path) : path;
}

static bool any_word_takes(struct admitting *work, const char *path,
                           bool (*takes)(struct admitting *, const struct word *, const char *))
{
    const struct forms *forms = &work->order->forms;
    for (const struct form *form = forms->items; form < forms->items + forms->count; form++)
        for (uint32_t i = 0; i < form->count; i++)
            if (word_expands(&form->words[i]) && takes(work, &form->words[i], path))
                return true;
    return false;
}

static void add_found(struct expansion *expansion, const char *start, const char *name)
{
    expansion->steps_left -=
        STEPS_PER_PATH + STEPS_PER_BYTE * (int64_t)(strlen(start) + strlen(name));
    if (expansion->steps_left >= 0)
        strings_add(&expansion->found, formatted("%s%s", start, name));
}

static void match_entry(void *context, const char *name)
{
    struct expansion *expansion = context;
    expansion->steps_left -= STEPS_PER_ENTRY;
    if (name_fits(expansion->name_pattern, name, &expansion->steps_left))
        add_found(expansion, expansion->directory, name);
}

/* `directory` is empty or ends with a slash. */
static void add_matches(struct expansion *expansion, const char *directory)
{
    struct admitting *work = expansion->work;
    const char *path = as_path_argument(directory);
    if (!any_word_takes(work, path, may_list_directory))
        return;
    os_handle handle = os_open(OS_HERE, path_join(program_directory(work->anchors), path),
                               OPEN_READ | OPEN_DIRECTORY);
    if (handle < 0)
        return;
    expansion->directory = directory;
    os_list(handle, match_entry, expansion);
    os_close(handle);
}

/* Continues each path that has been found by one piece of the pattern: a name, or a slash. */
static void extend_paths(struct expansion *expansion, const char *piece)
{
    struct strings before = expansion->found;
    const char *literal = has_wildcard(piece) ? NULL : unescaped(piece);
    expansion->found = (struct strings){0};
    expansion->name_pattern = piece;
    for (size_t i = 0; i < before.count && expansion->steps_left >= 0; i++)
        if (literal)
            add_found(expansion, before.items[i], literal);
        else
            add_matches(expansion, before.items[i]);
}

static void find_paths(struct expansion *expansion, const char *pattern)
{
    expansion->found = (struct strings){0};
    strings_add(&expansion->found, "");
    for (size_t length; *pattern && expansion->found.count; pattern += length) {
        const char *slash = strchr(pattern, '/');
        length = !slash ? strlen(pattern) : slash == pattern ? 1 : (size_t)(slash - pattern);
        extend_paths(expansion, substring(pattern, length));
    }
}

static int compare_paths(const char *one, const char *other)
{
    return strcmp(one, other);
}

/* A name that args.deny refuses is left out, since the refusal would show it. */
static void add_admitted_paths(struct expansion *expansion, struct strings *arguments)
{
    struct admitting *work = expansion->work;
    struct os_status status;
    strings_sort(&expansion->found, compare_paths);
    for (size_t i = 0; i < expansion->found.count; i++) {
        const char *path = as_path_argument(expansion->found.items[i]);
        if (!is_denied(work->order, expansion->found.items[i]) && !is_denied(work->order, path) &&
            any_word_takes(work, path, may_show_path) &&
            os_status(OS_HERE, path_join(program_directory(work->anchors), path), false, &status) >=
                0)
            strings_add(arguments, path);
    }
}

/* Returns the last words of the command as patterns, one for each argument; or none. */
static const char *find_patterns(const struct admitting *work)
{
    const char *command = caller_variable(work->call, SSH_COMMAND_VARIABLE);
    char *patterns = command ? allocate(2 * strlen(command) + 1) : NULL;
    ptrdiff_t count = command ? split_command(command, QUOTED_ESCAPED, patterns) : -1;
    if (count < (ptrdiff_t)work->given.count)
        return NULL;
    return list_end(&(struct list){patterns, (uint32_t)((size_t)count - work->given.count)});
}

/* An outer launcher may have changed the arguments, and a secret's matches might escape redaction.
 */
static bool is_to_expand(const struct admitting *work, size_t index, const char *pattern)
{
    const char *argument = work->given.items[index];
    return has_wildcard(pattern) && *argument != '-' && strcmp(unescaped(pattern), argument) == 0 &&
           shown_argument(work, index) == argument;
}

/* As in a shell, a word that matches nothing stays as it is. */
static const struct error *expand_wildcards(struct admitting *work)
{
    struct expansion expansion = {.work = work, .steps_left = MOST_STEPS};
    struct strings arguments = {0};
    const char *pattern = find_patterns(work);
    if (!pattern)
        return NULL;
    for (size_t i = 0; i < work->given.count; i++, pattern = list_next(pattern)) {
        size_t count_before = arguments.count;
        if (is_to_expand(work, i, pattern)) {
            find_paths(&expansion, pattern);
            if (expansion.steps_left < 0)
                return refuse_argument(work, i, "matches too many names");
            add_admitted_paths(&expansion, &arguments);
        }
        if (arguments.count == count_before)
            strings_add(&arguments, work->given.items[i]);
    }
    work->given = arguments;
    return NULL;
}

SEPARATELY_LINKED(wildcard_part)
const struct wildcard_part wildcard_part = {expand_wildcards};
