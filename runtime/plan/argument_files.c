#include "runtime/plan/argument_files.h"

#include "runtime/admit/template.h"
#include "runtime/plan/resolving.h"

/* An entry while its placeholders are being filled. */
struct filling {
    const struct plan *plan;
    const char *written;
    struct text path, name;
    bool is_secret;
};

static const struct admitted_path *path_argument(const struct admission *admission, size_t number)
{
    const struct admitted_path *path = admission->paths;
    while (path && path->index + 1 != number)
        path = path->next;
    return path;
}

/* Windows drops the dots and spaces that end a name, and a colon starts a drive or a stream. */
static bool is_one_name(const char *text)
{
    bool has_substance = false;
    for (; *text; text++) {
        if (path_is_separator(*text) || (os_is_windows && *text == ':'))
            return false;
        has_substance |= *text != '.' && *text != ' ';
    }
    return has_substance;
}

/* Appends an argument to the name, and returns it less the prefix of its path word. Each secret one
 * has its number, or two such files would be taken for one. */
static const char *take_argument(struct filling *filling, size_t number)
{
    const struct plan *plan = filling->plan;
    const struct admitted_path *path = path_argument(&plan->admission, number);
    const char *text = plan->admission.given.items[number - 1];
    if (path && path->word->prefix)
        text += strlen(path->word->prefix);
    bool is_secret = is_secret_argument(plan->order, &plan->anchors, &plan->admission, number - 1);
    text_put(&filling->name, is_secret ? formatted("[redacted %s]", decimal(number)) : text);
    filling->is_secret |= is_secret;
    return text;
}

/* An argument that is not admitted as a path must not lead anywhere. */
static const struct error *fill_names(struct filling *filling, const char *rest)
{
    do {
        struct piece piece = next_piece(&(struct anchors){0}, &rest);
        text_put(&filling->name, piece.literal);
        const char *text = piece.number ? take_argument(filling, piece.number) : "";
        if (piece.number && !is_one_name(text))
            return refusal(
                FAIL_ARGUMENT,
                "the receipt records '%s', so {%s} must be one file name, with no '/'; %s",
                filling->written, decimal(piece.number), filling->plan->order->admitted);
        text_format(&filling->path, QUOTE_NOTHING, "%s%s", piece.literal, text);
    } while (*rest);
    return NULL;
}

/* A program adds `.gz` to the name as it was given, and the launcher to the real one. Beside the
 * directory that admits it, such a name would also lie outside. */
static bool may_lengthen(const struct admitted_path *path, const char *text)
{
    const char *parent = real_path(path_parent(path->given));
    return parent && *path_name(text) && strcmp(path_name(text), ".") != 0 &&
           strcmp(path->real, path->directory) != 0 &&
           strcmp(path_join(parent, path_name(path->given)), path->real) == 0;
}

/* The real path is the one that was admitted, and is not looked up again. */
static const struct error *fill_from_path(struct filling *filling, const struct admitted_path *path,
                                          const char *rest)
{
    const char *text = take_argument(filling, path->index + 1);
    text_put(&filling->path, path->real);
    if (*rest && !path_is_separator(*rest) && !may_lengthen(path, text))
        return refusal(FAIL_START,
                       "cannot record '%s': that argument must end in a file's own name, and not "
                       "be a link or the directory that admits it",
                       filling->written);
    return fill_names(filling, rest);
}

/* An entry that starts with an argument starts where the program would look for it. */
static const struct error *fill_from_policy(struct filling *filling, bool starts_with_argument)
{
    const struct plan *plan = filling->plan;
    const struct anchors *anchors = &plan->anchors;
    const char *start;
    if (starts_at_caller(plan, filling->written)) {
        if (is_under_sudo(plan->call))
            return refusal(FAIL_START,
                           "'%s' in [receipt] is relative, so under sudo the caller would choose "
                           "what is hashed; start it with a directory, or with a {path} argument",
                           filling->written);
        TRY(caller_path(anchors, filling->written, &start));
        start = starts_with_argument ? program_directory(anchors) : anchors->cwd;
        os_real_path(start, &start, NULL);
        text_format(&filling->path, QUOTE_NOTHING, "%s%s", start, *path_name(start) ? "/" : "");
    }
    return fill_names(filling, filling->written);
}

static const struct error *add_argument_file(struct plan *plan, const char *written)
{
    const char *rest = written, *absolute;
    struct piece first = next_piece(&(struct anchors){0}, &rest);
    if (!first.number)
        return locate_record(plan, "the hashed path", written, &absolute);
    const struct admitted_path *path =
        *first.literal ? NULL : path_argument(&plan->admission, first.number);
    struct filling filling = {.plan = plan, .written = written};
    TRY(path ? fill_from_path(&filling, path, rest) : fill_from_policy(&filling, !*first.literal));
    struct argument_file *file = allocate(sizeof *file);
    *file = (struct argument_file){.written = written,
                                   .name = filling.name.bytes,
                                   .path = filling.path.bytes,
                                   .real = path_normal(filling.path.bytes, STEPS_KEPT),
                                   .is_secret = filling.is_secret,
                                   .admitted = *rest ? NULL : path,
                                   .next = plan->argument_files};
    if (!path && !caller_path(&plan->anchors, file->path, &absolute))
        os_real_path(absolute, &file->real, NULL);
    plan->argument_files = file;
    return NULL;
}

/* A directory stands for its files only as far as each could have been named in its place. */
static bool admits_beneath(const struct plan *plan, const struct admitted_path *path,
                           const char *rest, const char *real)
{
    const char *argument = path_join(plan->admission.given.items[path->index], rest);
    return !is_denied(plan->order, argument) &&
           (!path->word->glob || fits_glob(&path->word->pattern, real + strlen(path->directory)));
}

static enum file_verdict judge_argument_file(const struct plan *plan,
                                             const struct argument_file *file, const char *rest)
{
    const char *real = *rest ? path_join(file->real, rest) : file->real;
    struct path_answer answer = path_map_ask(&plan->grants.map, real);
    if (is_decided_by(answer, PATH_HIDDEN) ||
        (is_decided_by(answer, PATH_TMPFS) && !is_in_scratch(&plan->anchors, real)))
        return FILE_HIDDEN;
    return *rest && file->admitted && !admits_beneath(plan, file->admitted, rest, real)
               ? FILE_NOT_ADMITTED
               : FILE_RECORDED;
}

SEPARATELY_LINKED(argument_file_part)
const struct argument_file_part argument_file_part = {add_argument_file, judge_argument_file};
