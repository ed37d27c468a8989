#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/inputs.h"
#include "compiler/emit/sources.h"

#include <string.h>

struct emitted {
    const char *name;
    struct str text;
};

/* `--out-dir .` must not cost a project its own Makefile. */
static int refuse_foreign_file(struct arena *arena, const char *path, struct str text)
{
    struct str present = {0}, first_line, rest;
    int error = is_missing_file(path) ? 0 : read_file(arena, path, SIZE_MAX / 4, &present);
    if (error)
        return complain(STATUS_OUTPUT, "cannot read '%s', so it is not overwritten: %s", path,
                        strerror(error));
    if (!present.len)
        return STATUS_OK;
    str_cut(present, '\n', &first_line, &rest);
    if (present.ptr[0] == text.ptr[0] && str_find(first_line, " Postern "))
        return STATUS_OK;
    return complain(STATUS_OUTPUT,
                    "'%s' was not written by Postern; remove it, or use another --out-dir", path);
}

static int write_all(struct arena *arena, const char *directory, const struct inputs *inputs,
                     const struct emitted *files, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const char *path = file_join(arena, directory, files[index].name);
        if (refuse_to_overwrite(inputs, path) != STATUS_OK ||
            refuse_foreign_file(arena, path, files[index].text) != STATUS_OK)
            return STATUS_OUTPUT;
    }
    int status = report_write(directory, make_directories(arena, directory, 0777));
    for (size_t index = 0; index < count && status == STATUS_OK; index++) {
        const char *path = file_join(arena, directory, files[index].name);
        status = report_write(path, write_file(arena, path, files[index].text, 0666));
    }
    return status;
}

static int run(const struct invocation *invocation)
{
    static struct arena arena;
    const char *directory = invocation->value[FLAG_OUT_DIR];
    if (!directory)
        usage_error(invocation->command, "emit needs --out-dir DIR");
    const struct target *target = chosen_target(invocation);
    struct policy_request request = request_from(&arena, invocation, invocation->operands[0]);
    request.needs_program = true;
    struct prepared prepared;
    int status = prepare_order(&arena, invocation, &request, target, &prepared);
    if (status != STATUS_OK)
        return status;

    struct inputs inputs = {0};
    note_inputs(&arena, &inputs, files_read(&arena, &prepared));
    struct str members = order_members(&arena, &prepared.loaded->policy, target, &prepared.order);
    const struct emitted files[] = {
        {"runtime.c", runtime_source(&arena, target)},
        {"Makefile", makefile_source(&arena, target)},
        {"order.c", order_source(&arena, members)},
    };
    return write_all(&arena, directory, &inputs, files, COUNT_OF(files));
}

const struct command emit_command = {
    .name = "emit",
    .usage = "POLICY --out-dir DIR",
    .summary = "Write a launcher's C sources and a Makefile.",
    .details = "Writes order.c (the policy, as readable data), runtime.c and a Makefile. With the\n"
               "same C compiler, `make -C DIR` gives DIR/launcher, byte for byte what `build`\n"
               "gives, on a machine with no Postern.",
    .flags = TAKES(OUT_DIR) | TAKES(STRICT) | TAKES(TARGET) | POLICY_FLAGS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
