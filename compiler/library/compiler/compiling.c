/* From a policy's steps to its diagnostics, or its order. */
#include "compiler/emit/packed_order.h"
#include "compiler/library/compiler/snapshot.h"
#include "compiler/library/postern.h"
#include "compiler/lint/formats.h"
#include "compiler/lower/lower.h"
#include "compiler/tools/records/lock_file.h"

enum { INVALID_POLICY = 2 };

struct compilation {
    struct arena *arena;
    struct policy_request request;
    struct loaded_policy *loaded;
    const char *launcher, *pin;
    const char *objection; /* the first, which is safe on a terminal; or null */
};

static void object(struct compilation *compilation, const char *objection)
{
    if (!compilation->objection)
        compilation->objection = objection;
}

static void add_overlay(struct compilation *compilation, enum overlay_kind kind, const char *text)
{
    ARRAY_PUSH(compilation->arena, &compilation->request.overlays, (struct overlay){kind, text});
}

static void take_step(struct compilation *compilation, const struct message *step)
{
    struct policy_request *request = &compilation->request;
    const char *text = bytes_of(step);
    switch (step->kind) {
    case STEP_FILE:
        add_overlay(compilation, OVERLAY_FILE, text);
        break;
    case STEP_VALUE:
        add_overlay(compilation, OVERLAY_VALUE, text);
        break;
    case STEP_PATH:
        add_overlay(compilation, OVERLAY_PATH, text);
        break;
    case STEP_LAUNCHER:
        compilation->launcher = text;
        break;
    case STEP_CANONICAL:
        request->path = compilation->launcher;
        request->text = text_of(step);
        request->is_canonical = request->errors_only = true;
        break;
    case STEP_PIN:
        if (compilation->pin && strcmp(compilation->pin, text) != 0)
            object(compilation, "the locks of two files pin different programs");
        compilation->pin = text;
        break;
    case STEP_OBJECTION:
        object(compilation, text);
        break;
    case STEP_COMMAND:
        request->command = text;
        break;
    default:
        break;
    }
}

PRINTF_LIKE(2) static void add_error(struct compilation *compilation, const char *format, ...)
{
    const struct diagnostic error = {.code = CODE_BAD_INCLUDE,
                                     .help = "put that right, and make the policy again"};
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(compilation->arena, &compilation->loaded->diagnostics, error, format, arguments);
    va_end(arguments);
    compilation->loaded->status = LOAD_INVALID;
}

static void load_steps(struct compilation *compilation, struct messages steps)
{
    struct arena *arena = compilation->arena;
    const char *changed;
    compilation->request.view = view_snapshot(arena, steps, &changed);
    if (changed)
        object(compilation, arena_printf(arena, "'%s' changed between two files that use it",
                                         terminal_safe(arena, str_from(changed))));
    for (const struct message *step; (step = take_message(&steps));)
        take_step(compilation, step);
    compilation->loaded = load_policy(arena, &compilation->request);
    compilation->loaded->name = "the policy";
    if (compilation->objection)
        add_error(compilation, "%s", compilation->objection);
}

static void answer_ending(struct buffer *answer, enum postern_outcome outcome, int exit_code,
                          const char *reason)
{
    answer_number(answer, RESULT_OUTCOME, (int)outcome);
    answer_number(answer, RESULT_EXIT_CODE, exit_code);
    if (reason)
        answer_text(answer, RESULT_REASON, reason);
}

static const char *first_error(const struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < diagnostics->count; i++)
        if (diagnostics->items[i].severity == SEVERITY_ERROR)
            return diagnostics->items[i].message;
    return NULL;
}

static void answer_diagnostics(struct buffer *answer, const struct loaded_policy *loaded)
{
    struct buffer text = {.arena = answer->arena}, json = {.arena = answer->arena};
    if (loaded->status == LOAD_OK)
        answer_ending(answer, POSTERN_EXITED, 0, NULL);
    else
        answer_ending(answer, POSTERN_INVALID, INVALID_POLICY, first_error(&loaded->diagnostics));
    if (!loaded->diagnostics.count)
        return;
    append_diagnostics_text(&text, loaded, false);
    append_diagnostics_json(&json, loaded, 0);
    answer_with(answer, RESULT_DIAGNOSTICS, 0, buffer_text(&text));
    answer_with(answer, RESULT_DIAGNOSTICS_JSON, 0, buffer_text(&json));
}

void answer_lint(struct buffer *answer, struct messages steps)
{
    struct compilation compilation = {.arena = answer->arena};
    load_steps(&compilation, steps);
    answer_diagnostics(answer, compilation.loaded);
}

static void answer_own_files(struct buffer *answer, const struct compilation *compilation)
{
    const struct sources *sources = &compilation->loaded->sources;
    const struct overlays *overlays = &compilation->request.overlays;
    if (compilation->launcher) {
        answer_text(answer, COMPILED_SELF, compilation->launcher);
        return;
    }
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i]->kind == SOURCE_FILE)
            answer_text(answer, COMPILED_SOURCE, sources->items[i]->name);
    for (size_t i = 0; i < overlays->count; i++)
        if (overlays->items[i].kind == OVERLAY_FILE)
            answer_text(answer, COMPILED_LOCK,
                        lock_beside(answer->arena, overlays->items[i].value));
}

static void answer_order(struct buffer *answer, const struct compilation *compilation)
{
    const struct loaded_policy *loaded = compilation->loaded;
    struct order order;
    const char *refusal = lower_policy(answer->arena, &loaded->policy, host_target(), &order);
    if (refusal) {
        answer_ending(answer, POSTERN_REFUSED, (int)exit_code_of_refusal(&order, FAIL_GUARANTEE),
                      refusal);
        return;
    }
    if (compilation->pin)
        pin_order(&order, compilation->pin);
    struct packed_order packed = pack_order(answer->arena, &order);
    answer_with(answer, COMPILED_ORDER, loaded->took_command, packed.bytes);
    answer_with(answer, COMPILED_POINTERS, 0, packed.pointers);
    answer_own_files(answer, compilation);
}

void answer_compile(struct buffer *answer, struct messages steps)
{
    struct compilation compilation = {.arena = answer->arena,
                                      .request = {.needs_program = true, .errors_only = true}};
    load_steps(&compilation, steps);
    if (compilation.loaded->status == LOAD_OK)
        answer_order(answer, &compilation);
    else
        answer_diagnostics(answer, compilation.loaded);
}
