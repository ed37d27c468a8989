#include "compiler/tools/diff/diff.h"

#include "compiler/base/color.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/open_policy.h"
#include "compiler/tools/records/lock_file.h"

#include <string.h>

static const struct {
    const char *name;
    enum color color;
} kinds[CHANGE_KIND_COUNT] = {[CHANGE_WIDENED] = {"widened", COLOR_RED},
                              [CHANGE_NARROWED] = {"narrowed", COLOR_GREEN},
                              [CHANGE_NEUTRAL] = {"changed", COLOR_BLUE}};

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
    *side = (struct diff_side){&opened.loaded->policy, opened.stamp.pin, opened.stamp.target};
    if (opened.is_launcher || strcmp(path, "-") == 0)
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
