#include "compiler/tools/diff/diff.h"

#include "compiler/base/color.h"
#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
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
static bool is_pipe(const char *path)
{
    struct file_facts facts;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           named_descriptor(path) >= 0 || file_facts(path, &facts) != 0 ||
           facts.kind != FILE_REGULAR;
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

static int open_side(struct arena *arena, const char *path, struct diff_side *side)
{
    struct opened_policy opened;
    struct policy_request request = {.path = path, .is_fragment = true, .errors_only = true};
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
                               .is_piped = !opened.is_launcher && is_pipe(path)};
    if (opened.is_launcher || side->is_piped)
        return STATUS_OK;
    struct lock lock = {0};
    const char *lock_path = lock_beside(arena, path);
    const char *fault = lock_read(arena, lock_path, &lock);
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

static int print_changes(const struct changes *changes)
{
    size_t widened = print_kind(changes, CHANGE_WIDENED);
    size_t narrowed = print_kind(changes, CHANGE_NARROWED);
    size_t neutral = print_kind(changes, CHANGE_NEUTRAL);
    print_kind(changes, CHANGE_UNSEEN);
    if (changes->count)
        printf("%zu widened, %zu narrowed, %zu changed\n", widened, narrowed, neutral);
    else
        puts("no change in what is allowed");
    return widened ? STATUS_INVALID : STATUS_OK;
}

static int run(const struct invocation *invocation)
{
    struct arena arena = {0};
    struct diff_side old = {0}, new = {0};
    if (strcmp(invocation->operands[0], "-") == 0 && strcmp(invocation->operands[1], "-") == 0)
        usage_error(invocation->command, "only one of OLD and NEW can be standard input");
    int old_status = open_side(&arena, invocation->operands[0], &old);
    int new_status = open_side(&arena, invocation->operands[1], &new);
    int status = old_status > new_status ? old_status : new_status;
    if (status == STATUS_OK) {
        struct changes changes = diff_sides(&arena, &old, &new);
        status = print_changes(&changes);
    }
    arena_free(&arena);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "OLD NEW",
    .summary = "Show what NEW allows that OLD did not, and the reverse.",
    .details = "Each is a policy or a launcher; - is standard input. They are compared by\n"
               "meaning, and what cannot be decided counts as widened. Exits 0 if nothing is\n"
               "widened, else 2.",
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
