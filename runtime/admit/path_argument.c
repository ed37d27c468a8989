#include "runtime/admit/path_argument.h"

#include "runtime/plan/grants.h"

enum { LONGEST_PATH = 4095, MOST_STEPS_UP = 16 };

/* A directory that arguments may lie under. */
struct allowed_directory {
    struct strings links; /* on the way to it */
    char path[];          /* real */
};

/* Programs read these as options, response files, URLs or remote hosts. */
static bool looks_like_path(const char *text)
{
    if (!*text || strlen(text) > LONGEST_PATH || *text == '-' || *text == '@' ||
        path_lacks_drive(text) || (os_is_windows && *text == '/'))
        return false;
    for (const char *at = text; *at && !path_is_separator(*at); at++)
        if (*at == ':')
            return os_is_windows && path_is_absolute(text);
    return true;
}

static bool holds_string(const struct strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], string) == 0)
            return true;
    return false;
}

/* Whether a link or a .. outside the directory decides where the path leads. The caller might
 * change such a step after the check, and /proc/self means another process to the program. */
static bool takes_detour(const struct grant *file, const struct allowed_directory *directory)
{
    int steps_up = 0;
    for (size_t i = 0; i < file->links.count; i++)
        if (!path_within(file->links.items[i], directory->path) &&
            !holds_string(&directory->links, file->links.items[i]))
            return true;
    for (const char *at = file->label; *at; at++) {
        const char *rest = path_is_separator(*at) ? after_prefix(at + 1, "..") : NULL;
        if (!rest || (*rest && !path_is_separator(*rest)))
            continue;
        if (++steps_up > MOST_STEPS_UP)
            return true;
        const char *from = real_path(substring(file->label, (size_t)(at + 1 - file->label)));
        if (!from || !path_within(from, directory->path))
            return true;
    }
    return false;
}

static void allow_directory(const struct launch *launch, const char *written, struct path_set *set)
{
    const char *path;
    struct strings links = {0};
    if (os_real_path(program_path(launch, written), &path, &links) < 0)
        return;
    struct allowed_directory *directory = allocate(sizeof *directory + strlen(path) + 1);
    directory->links = links;
    path_set_add(set, memcpy(directory->path, path, strlen(path)));
}

/* Returns the directory that admits a real path, or null. args.under is resolved once. */
static const struct allowed_directory *find_directory(struct launch *launch,
                                                      const struct word *word, const char *path)
{
    struct path_set own = {0};
    if (word->directory) {
        allow_directory(launch, word->directory, &own);
    } else if (!launch->under) {
        launch->under = allocate(sizeof *launch->under);
        FOR_EACH (under, launch->order->under)
            allow_directory(launch, under, launch->under);
    }
    const struct path_member *member = outermost_over(word->directory ? &own : launch->under, path);
    return member ? (const void *)(member->path - offsetof(struct allowed_directory, path)) : NULL;
}

static bool lies_on(const struct launch *launch, const char *written, const char *share)
{
    return path_within(formatted("%s\\", program_path(launch, written)), share);
}

/* Windows logs on to a share as soon as a path on it is looked at, so the caller may name only one
 * that the policy names. */
static bool is_on_named_share(const struct launch *launch, const struct word *word,
                              const char *path)
{
    const char *share = substring(path, root_length(path));
    if (word->directory)
        return lies_on(launch, word->directory, share);
    FOR_EACH (under, launch->order->under)
        if (lies_on(launch, under, share))
            return true;
    return false;
}

bool path_fits(struct launch *launch, const struct word *word, size_t index, bool keep)
{
    const char *prefix = word->prefix ? word->prefix : "";
    const char *argument = launch->given.items[index], *text = after_prefix(argument, prefix);
    const char *start = program_directory(launch);
    if (!word->directory && launch->order->under.count == 0)
        return false;
    if (!text || !looks_like_path(text) || (!start && !path_is_absolute(text)))
        return false;
    if (path_is_remote(text) && !is_on_named_share(launch, word, text))
        return false;
    struct grant file = {.label = path_join(start, text)};
    if (os_real_path(file.label, &file.path, &file.links) < 0)
        return false;
    const struct allowed_directory *directory = find_directory(launch, word, file.path);
    if (!directory)
        return false;
    if (!keep)
        return true;

    const char *shown = redacted(launch, argument);
    if (takes_detour(&file, directory)) {
        if (shown != argument)
            return false; /* its real form might escape redaction */
        launch->given.items[index] = formatted("%s%s", prefix, file.path);
        launch->paths_rewritten = true;
    }
    if (word->kind != WORD_PATH) {
        struct grant *request = allocate(sizeof *request);
        *request = (struct grant){.label = shown,
                                  .path = file.path,
                                  .access = word->kind == WORD_WRITE ? ACCESS_WRITE : ACCESS_READ,
                                  .links = directory->links,
                                  .next = launch->requested};
        launch->requested = request;
        launch->has_secret_path |= shown != argument;
    }
    return true;
}
