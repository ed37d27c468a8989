/* Arguments that are paths: args.under, {path}, {read} and {write}. */
#include "runtime/admit/admitting.h"

enum { LONGEST_PATH = 4095, MOST_STEPS_UP = 16 };

/* A path, its real form, where each link on the way lies and, for a restricted caller, which
 * directories a .. has left. */
struct resolved_path {
    const char *text;         /* of an argument */
    const char *given, *path; /* the latter is null if it cannot be resolved */
    struct strings links, left;
};

/* Programs read these as options, response files, home directories, URLs or remote hosts. */
const char *why_not_a_path(const char *text)
{
    if (!*text || strlen(text) > LONGEST_PATH)
        return *text ? "be so long" : "be empty";
    if (*text == '-' || *text == '@' || *text == '~')
        return "start with '-', '@' or '~' (put './' before such a name)";
    if (path_lacks_drive(text) || (os_is_windows && *text == '/'))
        return "lack a drive";
    for (const char *at = text; *at && !path_is_separator(*at); at++)
        if (*at == ':' && !(os_is_windows && path_is_absolute(text)))
            return "have a ':' before any '/' (put './' before such a name)";
    return NULL;
}

static bool holds_string(const struct strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], string) == 0)
            return true;
    return false;
}

/* Whether a link or a .. outside the directory decides where the path leads. The caller might
 * change such a step after the check, and /proc/self means another process to the program. A
 * pattern admits only part of its directory, so for it the steps inside count too. */
static bool takes_detour(const struct word *word, const struct resolved_path *file,
                         const struct resolved_path *directory)
{
    int steps_up = 0;
    for (size_t i = 0; i < file->links.count; i++)
        if ((word->glob || !path_within(file->links.items[i], directory->path)) &&
            !holds_string(&directory->links, file->links.items[i]))
            return true;
    for (const char *at = file->given; (at = find_step_up(at)); at++) {
        if (word->glob || ++steps_up > MOST_STEPS_UP)
            return true;
        const char *from = real_path(substring(file->given, (size_t)(at + 1 - file->given)));
        if (!from || !path_within(from, directory->path))
            return true;
    }
    return false;
}

static bool trace_path(const struct admitting *work, struct resolved_path *path)
{
    return os_trace_path(path->given, &path->path, &path->links,
                         work->is_restricted ? &path->left : NULL) >= 0;
}

/* Returns a directory of the policy as an absolute path, or null after noting why not. */
static const char *named_directory(struct admitting *work, const char *written)
{
    const char *path = NULL;
    const struct error *error = program_path(work->anchors, written, &path);
    if (error)
        work->error = error;
    return path;
}

/* A directory that cannot be resolved admits nothing. */
static void allow_directory(struct admitting *work, const char *written, struct path_set *set)
{
    struct resolved_path *directory = allocate(sizeof *directory);
    directory->given = named_directory(work, written);
    if (directory->given && trace_path(work, directory))
        path_set_add(set, directory->path)->value = directory;
}

/* Each directory is resolved once. */
static const struct path_set *directories_of_word(struct admitting *work, const struct word *word)
{
    if (word->directory) {
        struct path_member *member = path_set_add(&work->named, word->directory);
        if (!member->value)
            allow_directory(work, word->directory, member->value = allocate(sizeof work->named));
        return member->value;
    }
    if (!work->under) {
        work->under = allocate(sizeof *work->under);
        FOR_EACH (under, work->order->under)
            allow_directory(work, under, work->under);
    }
    return work->under;
}

bool fits_glob(const struct automaton *pattern, const char *rest)
{
    size_t state = *rest != '\0';
    for (rest += path_is_separator(*rest); *rest; rest++)
        state = automaton_run(pattern, state, path_is_separator(*rest) ? "/" : rest, 1);
    return pattern->accepting[state];
}

static bool fits_pattern(const struct word *word, const struct resolved_path *file,
                         const struct resolved_path *directory)
{
    return !word->glob || fits_glob(&word->pattern, file->path + strlen(directory->path));
}

static bool lies_on(struct admitting *work, const char *written, const char *share)
{
    const char *directory = named_directory(work, written);
    return directory && path_within(formatted("%s\\", directory), share);
}

/* Windows logs on to a share as soon as a path on it is looked at, so the caller may name only one
 * that the policy names. */
static bool is_on_named_share(struct admitting *work, const struct word *word, const char *path)
{
    const char *share = substring(path, root_length(path));
    if (word->directory)
        return lies_on(work, word->directory, share);
    FOR_EACH (under, work->order->under)
        if (lies_on(work, under, share))
            return true;
    return false;
}

static void request_file(struct admission *admission, const struct word *word, const char *label,
                         const struct resolved_path *file, const struct resolved_path *directory)
{
    struct file_request *request = allocate(sizeof *request);
    *request = (struct file_request){.writes = word->kind == WORD_WRITE,
                                     .label = label,
                                     .path = file->path,
                                     .directory = directory->path,
                                     .links = file->links,
                                     .next = admission->requests};
    strings_add_all(&request->links, &directory->links);
    admission->requests = request;
}

static void note_path(struct admission *admission, struct admitted_path path)
{
    path.next = admission->paths;
    admission->paths = allocate(sizeof path);
    *admission->paths = path;
}

static bool is_in_sight(const struct admitting *work, const char *path,
                        const struct resolved_path *directory)
{
    struct path_answer answer = path_map_ask(work->covers, path);
    return !is_decided_by(answer, PATH_HIDDEN) &&
           (!is_decided_by(answer, PATH_TMPFS) || path_within(directory->path, answer.rule->path));
}

bool is_over_any(const char *directory, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (path_within(paths->items[i], directory))
            return true;
    return false;
}

static bool is_on_way_to(const char *directory, const struct resolved_path *path)
{
    return path_within(path->path, directory) || is_over_any(directory, &path->links) ||
           is_over_any(directory, &path->left);
}

/* A .. resolves only if what it leaves exists, so /root/x/../../var/log/a would tell a caller about
 * /root/x, as would a link with that target. It may leave only what the caller knows of. */
static bool probes_for_name(const struct admitting *work, const struct word *word,
                            const struct resolved_path *file, const struct resolved_path *directory)
{
    struct resolved_path start = {.given = program_directory(work->anchors)};
    bool has_start = file->left.count && start.given && trace_path(work, &start);
    for (size_t i = 0; i < file->left.count; i++) {
        const char *left = file->left.items[i];
        bool is_admitted =
            !word->glob && path_within(left, directory->path) && is_in_sight(work, left, directory);
        if (!is_admitted && !is_on_way_to(left, directory) && !is_over_any(left, &file->links) &&
            !(has_start && is_on_way_to(left, &start)))
            return true;
    }
    return false;
}

/* Resolves a text into `file`, unless that holds it already. Returns the word's directory in which
 * it lies, or null. */
static const struct resolved_path *find_directory(struct admitting *work, const struct word *word,
                                                  const char *text, struct resolved_path *file)
{
    const char *start = program_directory(work->anchors);
    if (!word->directory && work->order->under.count == 0)
        return NULL;
    if (why_not_a_path(text) || (!start && !path_is_absolute(text)))
        return NULL;
    if (path_is_remote(text) && !is_on_named_share(work, word, text))
        return NULL;
    if (!file->text || strcmp(file->text, text) != 0) {
        *file = (struct resolved_path){.text = text, .given = path_join(start, text)};
        if (!trace_path(work, file))
            file->path = NULL;
    }
    if (!file->path)
        return NULL;
    const struct path_member *member = outermost_over(directories_of_word(work, word), file->path);
    return member && !probes_for_name(work, word, file, member->value) ? member->value : NULL;
}

bool may_list_directory(struct admitting *work, const struct word *word, const char *text)
{
    struct resolved_path file = {0};
    const struct resolved_path *directory = find_directory(work, word, text, &file);
    return directory && is_in_sight(work, file.path, directory);
}

bool may_show_path(struct admitting *work, const struct word *word, const char *text)
{
    struct resolved_path file = {0};
    const struct resolved_path *directory = find_directory(work, word, text, &file);
    return directory && is_in_sight(work, file.path, directory) &&
           fits_pattern(word, &file, directory);
}

/* rsync and scp send `a:b` and `@a` as they are, and mean the files of those names. */
const char *path_in_argument(const struct order *order, const struct word *word,
                             const char *argument)
{
    bool needs_dot = order->from_ssh && word_expands(word) && *argument &&
                     !strchr("-~/\\", *argument) && why_not_a_path(argument);
    return needs_dot ? formatted("./%s", argument)
                     : after_prefix(argument, word->prefix ? word->prefix : "");
}

bool path_fits(struct admitting *work, const struct word *word, size_t index, bool keep)
{
    const char *argument = work->given.items[index];
    const char *text = path_in_argument(work->order, word, argument);
    if (!work->resolved)
        work->resolved = allocate(work->given.count * sizeof *work->resolved);
    struct resolved_path *file = &work->resolved[index];
    if (keep) /* what takes effect is looked at afresh */
        file->text = NULL;
    const struct resolved_path *directory = text ? find_directory(work, word, text, file) : NULL;
    if (!directory || !fits_pattern(word, file, directory))
        return false;
    if (!keep)
        return true;

    const char *shown = shown_argument(work, index);
    bool has_detour = takes_detour(word, file, directory);
    if (has_detour || (!word->prefix && text != argument)) {
        if (shown != argument)
            return false; /* its new form might escape redaction */
        work->given.items[index] =
            formatted("%s%s", word->prefix ? word->prefix : "", has_detour ? file->path : text);
        work->paths_rewritten = true;
    }
    if (work->order->parts.argument_files)
        note_path(work->admission, (struct admitted_path){index, word, file->given, file->path,
                                                          directory->path, NULL});
    if (word->kind != WORD_PATH) {
        request_file(work->admission, word, shown, file, directory);
        work->admission->has_secret_path |= shown != argument;
    }
    return true;
}
