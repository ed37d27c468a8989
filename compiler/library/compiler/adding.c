/* From a file to the steps that stand for it from then on. */
#include "compiler/emit/stamp.h"
#include "compiler/library/compiler/snapshot.h"
#include "compiler/lower/target.h"
#include "compiler/tools/records/lock.h"

#include <errno.h>

/* The lock itself is not asked about again, and so is left out of the snapshot. */
static void add_verdict_of_lock(struct buffer *answer, const char *path,
                                const struct loaded_policy *loaded)
{
    const char *lock, *pin;
    const char *objection = check_lock(answer->arena, &(struct policy_request){.path = path},
                                       loaded, false, host_target()->name, &lock, &pin);
    if (objection)
        answer_text(answer, STEP_OBJECTION, objection);
    if (pin)
        answer_text(answer, STEP_PIN, pin);
}

static int add_policy_file(struct buffer *answer, const char *path, struct str file, int error)
{
    const struct file_view *view = take_snapshot(answer, path, file, error);
    const struct policy_request request = {
        .path = path, .is_fragment = true, .errors_only = true, .view = view};
    view->resolve(view, answer->arena, path);
    const struct loaded_policy *loaded = load_policy(answer->arena, &request);
    if (loaded->status != LOAD_UNREADABLE)
        add_verdict_of_lock(answer, path, loaded);
    return loaded->read_error;
}

static void object_to(struct buffer *answer, const char *path, const char *fault)
{
    const char *line = arena_printf(answer->arena, "'%s' %s", path, fault);
    answer_text(answer, STEP_OBJECTION, terminal_safe(answer->arena, str_from(line)));
}

static int add_launcher(struct buffer *answer, const char *path, struct str file, int error)
{
    struct stamp stamp = {0};
    const char *fault = error ? arena_printf(answer->arena, "cannot be read: %s", strerror(error))
                        : is_executable_image(file) ? read_stamp(file, &stamp)
                                                    : "is not a launcher";
    if (!fault && !str_is(stamp.target, host_target()->name))
        fault = arena_printf(answer->arena, "is a launcher for %.*s", STR_ARG(stamp.target));
    if (fault) {
        object_to(answer, path, fault);
        return error ? error : ENOEXEC;
    }
    answer_with(answer, STEP_CANONICAL, 0, stamp.policy);
    if (stamp.pin.len)
        answer_with(answer, STEP_PIN, 0, stamp.pin);
    return 0;
}

int answer_read(struct buffer *answer, const struct message *step, int open_error)
{
    struct str file = {0};
    bool is_launcher = step->kind == STEP_LAUNCHER;
    size_t limit = is_launcher ? LAUNCHER_FILE_LIMIT : POLICY_FILE_LIMIT;
    int error = open_error ? open_error : read_file(answer->arena, NULL, limit, &file);
    answer_with(answer, step->kind, 0, text_of(step));
    return (is_launcher ? add_launcher : add_policy_file)(answer, bytes_of(step), file, error);
}
