#include "compiler/cli/diff_report.h"

#include "compiler/base/color.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/open_policy.h"
#include "compiler/tools/records/lock_file.h"
#include "runtime/base/path.h"

#include <string.h>

static const struct {
    const char *name;
    enum color color;
} kinds[CHANGE_KIND_COUNT] = {[CHANGE_WIDENED] = {"widened", COLOR_RED},
                              [CHANGE_NARROWED] = {"narrowed", COLOR_GREEN},
                              [CHANGE_NEUTRAL] = {"changed", COLOR_BLUE},
                              [CHANGE_UNSEEN] = {"shared", COLOR_BLUE}};

/* Whether a path is standard input, a shell's <(...), or anything else but a file in a directory.
 */
static bool is_pipe(const struct file_view *view, const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           named_descriptor(path) >= 0 || kind_in(view, path) != FILE_REGULAR;
}

static struct set includes_of(struct arena *arena, const struct sources *sources)
{
    struct set includes = {0};
    for (size_t i = 1; i < sources->count; i++) {
        const struct source *source = sources->items[i];
        if (source->kind != SOURCE_FILE)
            continue;
        const char *real = resolve_path(arena, source->name);
        set_add(arena, &includes, str_from(real ? real : source->name));
    }
    return includes;
}

int open_side(struct arena *arena, const struct file_view *view, const char *path,
              struct diff_side *side)
{
    struct opened_policy opened;
    struct policy_request request = {
        .path = path, .is_fragment = true, .errors_only = true, .view = view};
    int status = open_policy(arena, request, &opened);
    if (status != STATUS_OK)
        return status;
    if (opened.loaded->status != LOAD_OK) {
        print_problems(arena, opened.loaded, stderr);
        return STATUS_INVALID;
    }
    *side = (struct diff_side){.policy = &opened.loaded->policy,
                               .pin = opened.stamp.pin,
                               .target = opened.stamp.target,
                               .includes = includes_of(arena, &opened.loaded->sources),
                               .is_piped = !opened.is_launcher && is_pipe(view, path)};
    if (opened.is_launcher || side->is_piped)
        return STATUS_OK;
    struct lock lock = {0};
    const char *lock_path = lock_beside(arena, path);
    const char *fault = lock_read(arena, view, lock_path, &lock);
    side->pin = str_from(lock.pin.sha256);
    return fault ? complain(STATUS_INVALID, "%s: %s", lock_path, fault) : STATUS_OK;
}

/* Returns how many there were. */
static size_t print_kind(const struct changes *changes, enum change_kind kind)
{
    bool in_color = wants_color(stdout);
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (change->kind != kind)
            continue;
        printf("%s%-9s%s %s: %s\n", color_code(in_color, kinds[kind].color), kinds[kind].name,
               color_code(in_color, COLOR_PLAIN), change->key, change->text);
        count++;
    }
    return count;
}

void print_changes(const struct changes *changes, struct change_counts *counts)
{
    for (int kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        counts->of[kind] += print_kind(changes, (enum change_kind)kind);
}

int print_counts(const struct change_counts *counts)
{
    size_t widened = counts->of[CHANGE_WIDENED], narrowed = counts->of[CHANGE_NARROWED];
    size_t neutral = counts->of[CHANGE_NEUTRAL];
    if (widened || narrowed || neutral || counts->of[CHANGE_UNSEEN])
        printf("%zu widened, %zu narrowed, %zu changed\n", widened, narrowed, neutral);
    else
        puts("no change in what is allowed");
    return widened ? STATUS_INVALID : STATUS_OK;
}
