/* receipt.inputs and receipt.outputs. A hostile program may have made these files, so each step is
 * taken from an open directory and follows no link. */
#include "runtime/base/digest.h"
#include "runtime/plan/argument_files.h"
#include "runtime/record/json.h"
#include "runtime/record/records.h"

/* Bounds the open directories, the stack and the length of a name. */
#define SURVEY_DEEPEST 200

/* A sparse file of a petabyte is made in an instant, and would hold the launcher for days. So under
 * a timeout, outputs may come to this much and a MiB for each of its milliseconds. */
#define SURVEY_FREE_MIB 16384

struct survey {
    const struct plan *plan;
    const struct argument_file *chosen; /* the entry under way, if the caller had a say in it */
    const char *top;                    /* the name of the entry under way */
    struct strings files;               /* each a name, its NUL, then its digest */
    struct strings failures;            /* each a name, its NUL, then the cause */
    int depth;
    uint64_t bytes_left;
};

static void survey_note(struct strings *notes, const char *name, const char *detail)
{
    size_t name_size = strlen(name) + 1, detail_size = strlen(detail) + 1;
    char *note = allocate(name_size + detail_size);
    memcpy(note, name, name_size);
    memcpy(note + name_size, detail, detail_size);
    strings_add(notes, note);
}

static const char *survey_join(const char *directory, const char *entry)
{
    if (strcmp(directory, ".") == 0)
        return entry;
    bool separated = path_is_separator(directory[strlen(directory) - 1]);
    return formatted("%s%s%s", directory, separated ? "" : "/", entry);
}

static void survey_collect(void *entries, const char *entry)
{
    strings_add(entries, substring(entry, strlen(entry)));
}

static void survey_entry(struct survey *survey, os_handle parent, const char *entry,
                         const char *name);

static const char *survey_directory(struct survey *survey, os_handle parent, const char *entry,
                                    const char *name)
{
    if (survey->depth == SURVEY_DEEPEST)
        return formatted("it lies more than %s directories deep", decimal(SURVEY_DEEPEST));
    os_handle directory = os_open(parent, entry, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (directory < 0)
        return os_error_text(directory);
    struct strings entries = {0};
    int64_t result = os_list(directory, survey_collect, &entries);
    survey->depth++;
    for (size_t i = 0; i < entries.count; i++)
        survey_entry(survey, directory, entries.items[i], survey_join(name, entries.items[i]));
    survey->depth--;
    os_close(directory);
    return result < 0 ? os_error_text(result) : NULL;
}

static const char *survey_file(struct survey *survey, os_handle parent, const char *entry,
                               const char *name, struct os_status *status)
{
    if ((uint64_t)status->size > survey->bytes_left)
        return "the outputs are too large to hash in the time that exec.timeout_ms allows";
    survey->bytes_left -= (uint64_t)status->size;
    char digest[SHA256_DIGITS + 1];
    const char *cause = digest_file(parent, entry, status, digest);
    if (!cause)
        survey_note(&survey->files, name, digest);
    return cause;
}

/* What the policy keeps from the caller is not even named. The program cannot see a hidden file, so
 * leaving one out of a directory is no failure. */
static bool survey_admits(struct survey *survey, const char *name)
{
    if (!survey->chosen)
        return true;
    const char *rest =
        survey->depth && strcmp(survey->top, ".") == 0 ? name : name + strlen(survey->top);
    enum file_verdict verdict = survey->plan->order->parts.argument_files->judge(
        survey->plan, survey->chosen, rest + path_is_separator(*rest));
    if (verdict == FILE_NOT_ADMITTED)
        survey_note(&survey->failures, survey->top, "it holds files that [args] does not admit");
    else if (verdict == FILE_HIDDEN && survey->depth == 0)
        survey_note(&survey->failures, name, "it is hidden");
    return verdict == FILE_RECORDED;
}

/* Links, pipes and devices have no content of their own: those in a directory are left out. */
static void survey_entry(struct survey *survey, os_handle parent, const char *entry,
                         const char *name)
{
    struct os_status status;
    const char *cause = NULL;
    if (!survey_admits(survey, name))
        return;
    int64_t result = os_status(parent, entry, false, &status);
    if (result < 0)
        cause = os_error_text(result);
    else if (status.kind == KIND_DIRECTORY)
        cause = survey_directory(survey, parent, entry, name);
    else if (status.kind == KIND_FILE)
        cause = survey_file(survey, parent, entry, name, &status);
    else if (survey->depth == 0)
        cause = status.kind == KIND_LINK ? "it is a link" : "it is neither a file nor a directory";
    if (cause)
        survey_note(&survey->failures, name, cause);
}

/* Returns the part of a path in which links are the host's business, not the program's: the
 * caller's directory, `~`, {scratch}, or a directory of the root (/tmp and /bin are often links).
 * Moves `path` past it. */
static const char *survey_anchor(const struct anchors *anchors, const char **path)
{
    const char *written = *path;
    if (path_is_absolute(written)) {
        const char *top = written;
        for (const char *up = path_parent(top); strcmp(up, path_parent(up)); up = path_parent(up))
            top = up;
        *path += strlen(top);
        return top;
    }
    size_t length = 0;
    while (written[length] && !path_is_separator(written[length]))
        length++;
    const char *first = substring(written, length);
    if (strcmp(first, "~") != 0 && !after_prefix(first, "{scratch}"))
        return anchors->cwd;
    *path += length;
    fail_on(caller_path(anchors, first, &first));
    return first;
}

/* Returns the next component and moves past it, or returns null. */
static const char *survey_component(const char **path)
{
    while (path_is_separator(**path))
        ++*path;
    const char *start = *path;
    while (**path && !path_is_separator(**path))
        ++*path;
    return *path == start ? NULL : substring(start, (size_t)(*path - start));
}

static void survey_path(struct survey *survey, const char *path)
{
    const char *name = survey->top, *entry = survey_anchor(&survey->plan->anchors, &path);
    os_handle parent = OS_HERE;
    for (const char *next; (next = survey_component(&path)); entry = next) {
        bool anchor = parent == OS_HERE;
        os_handle directory =
            os_open(parent, entry, OPEN_DIRECTORY | (anchor ? 0 : OPEN_NO_FOLLOW));
        struct os_status status;
        bool link = directory < 0 && !anchor && os_status(parent, entry, false, &status) >= 0 &&
                    status.kind == KIND_LINK;
        if (!anchor)
            os_close(parent);
        if (directory < 0) {
            bool is_secret = survey->chosen && survey->chosen->is_secret;
            survey_note(&survey->failures, name,
                        link && !is_secret ? formatted("'%s' is a link", entry)
                                           : os_error_text(directory));
            return;
        }
        parent = directory;
    }
    survey_entry(survey, parent, entry, name);
    if (parent != OS_HERE)
        os_close(parent);
}

/* Drops a leading ./ unless the rest would pass for a path that starts elsewhere. */
static const char *survey_name(const char *name)
{
    const char *rest = after_prefix(name, "./");
    return rest && *rest && !path_is_absolute(rest) && !strchr("~{", *rest) ? rest : name;
}

static void survey_written(struct survey *survey, const char *written)
{
    const struct argument_file *chosen = survey->plan->argument_files;
    while (chosen && chosen->written != written)
        chosen = chosen->next;
    survey->chosen = chosen;
    survey->top = survey_name(chosen ? chosen->name : written);
    survey_path(survey, chosen ? chosen->path : written);
}

static void append_digest(struct text *out, const char *digest)
{
    text_format(out, QUOTE_JSON, ",\"digest\":{\"sha256\":%s}}", digest);
}

static void append_cause(struct text *out, const char *cause)
{
    text_format(out, QUOTE_JSON, ",\"reason\":%s}", cause);
}

/* Appends `,"MEMBER":[...]` with each name, followed by its detail, and no such pair twice running.
 * A name that the caller gives can be that of another file, which the policy names. */
static void survey_report(struct text *out, const char *member, struct strings *notes,
                          void (*append_detail)(struct text *out, const char *detail))
{
    strings_sort(notes, strcmp);
    json_name(out, member);
    text_put(out, "[");
    for (size_t i = 0; i < notes->count; i++) {
        const char *name = notes->items[i];
        if (i > 0 && strcmp(name, notes->items[i - 1]) == 0 &&
            strcmp(list_next(name), list_next(notes->items[i - 1])) == 0)
            continue;
        text_put(out, i > 0 ? ",{" : "{");
        json_text(out, "name", name);
        if (!is_utf8(name))
            text_format(out, QUOTE_HEX, ",\"name_hex\":%s", name);
        append_detail(out, list_next(name));
    }
    text_put(out, "]");
}

/* Sets `members` for the receipt, and returns what could not be hashed. */
static struct strings survey_list(const struct plan *plan, const char *member,
                                  const struct list *paths, uint64_t timeout_ms,
                                  const char **members)
{
    struct survey survey = {.plan = plan, .bytes_left = UINT64_MAX};
    struct text out = {0};
    if (timeout_ms > 0 && timeout_ms <= UINT32_MAX)
        survey.bytes_left = (SURVEY_FREE_MIB + timeout_ms) << 20;
    FOR_EACH (path, *paths)
        survey_written(&survey, path);
    survey_report(&out, member, &survey.files, append_digest);
    if (survey.failures.count > 0)
        survey_report(&out, formatted("%s_missing", member), &survey.failures, append_cause);
    *members = out.bytes;
    return survey.failures;
}

void hash_inputs(struct records *records)
{
    const struct plan *plan = records->plan;
    struct strings missing = survey_list(plan, "inputs", &plan->order->inputs, 0, &records->inputs);
    if (missing.count > 0)
        fail(FAIL_START, "cannot hash the input '%s': %s", missing.items[0],
             list_next(missing.items[0]));
}

void hash_outputs(struct records *records)
{
    const struct plan *plan = records->plan;
    struct strings missing = survey_list(plan, "outputs", &plan->order->outputs,
                                         plan->order->timeout_ms, &records->outputs);
    if (missing.count == 0)
        return;
    say("cannot hash the output '%s': %s%s", missing.items[0], list_next(missing.items[0]),
        missing.count > 1 ? formatted(" (and %s more)", decimal(missing.count - 1)) : "");
    records->is_lost = true;
}
