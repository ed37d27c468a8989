#include "compiler/base/platform.h"
#include "compiler/base/version.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/posix/jobs.h"
#include "compiler/emit/sources.h"
#include "compiler/emit/stamp.h"
#include "compiler/policy/canonical.h"

#include <string.h>

struct launcher_file {
    const char *path, *policy_path;
    struct str bytes;
    struct stamp stamp;
    const struct target *target;
};

static int examine(struct arena *arena, const struct invocation *invocation,
                   struct launcher_file *launcher)
{
    const char *path = launcher->path;
    int error = read_file(arena, path, LAUNCHER_FILE_LIMIT, &launcher->bytes);
    if (error)
        return complain(STATUS_UNREADABLE, "cannot read '%s': %s", path, strerror(error));
    const char *fault = read_stamp(launcher->bytes, &launcher->stamp);
    if (fault)
        return complain(STATUS_INVALID, "%s %s", path, fault);
    if (!str_is(launcher->stamp.version, POSTERN_VERSION))
        return complain(STATUS_INVALID,
                        "the Postern version differs: %s was built by %.*s, and this is %s", path,
                        STR_ARG(launcher->stamp.version), POSTERN_VERSION);
    launcher->target = find_target(str_copy(arena, launcher->stamp.target));
    if (!launcher->target ||
        (invocation->value[FLAG_TARGET] && launcher->target != chosen_target(invocation)))
        return complain(STATUS_INVALID, "the target differs: %s is for %.*s", path,
                        STR_ARG(launcher->stamp.target));
    return STATUS_OK;
}

static int compare_policies(struct arena *arena, const struct launcher_file *launcher,
                            const struct prepared *prepared)
{
    if (!str_equal(launcher->stamp.policy, policy_canonical(arena, &prepared->loaded->policy)))
        return complain(STATUS_INVALID, "the policy differs; see `postern diff %s %s`",
                        launcher->path, launcher->policy_path);
    const char *pin = prepared->order.locked_sha256;
    if (!str_is(launcher->stamp.pin, pin ? pin : ""))
        return complain(STATUS_INVALID, "the policy differs: %s and the lock of %s pin differently",
                        launcher->path, launcher->policy_path);
    return STATUS_OK;
}

static int compare_bytes(struct arena *arena, const struct launcher_file *launcher,
                         struct str rebuilt)
{
    const char *path = launcher->path;
    if (str_equal(launcher->bytes, rebuilt)) {
        printf("%s: ok (built from %s)\n", terminal_safe(arena, str_from(path)),
               terminal_safe(arena, str_from(launcher->policy_path)));
        return STATUS_OK;
    }
    struct stamp ours;
    if (!read_stamp(rebuilt, &ours) && !str_equal(ours.toolchain, launcher->stamp.toolchain))
        return complain(STATUS_INVALID,
                        "the toolchain differs: %s names %.*s, and this is %.*s; choose with --cc",
                        path, STR_ARG(launcher->stamp.toolchain), STR_ARG(ours.toolchain));
    return complain(STATUS_INVALID,
                    "the bytes differ: %s was changed after it was built, or was made with "
                    "another linker or another build of the tools",
                    path);
}

static int rebuild(struct arena *arena, const struct invocation *invocation,
                   const struct launcher_file *launcher, struct str members)
{
    struct c_compiler compiler;
    const char *fault =
        find_c_compiler(arena, launcher->target, invocation->value[FLAG_CC], &compiler);
    if (fault)
        return complain(STATUS_OUTPUT, "%s", fault);
    /* No cache: the proof must not rest on what an earlier build left behind. */
    struct builder builder = make_builder(arena, &compiler, (struct cache){0});
    struct build_result result = start_launcher(&builder, arena, members, NULL);
    if (!result.fault)
        result = finish_launcher(&builder, arena);
    close_builder(&builder);
    return result.fault ? report_fault(arena, NULL, &result)
                        : compare_bytes(arena, launcher, result.bytes);
}

static int run(const struct invocation *invocation)
{
    static struct arena arena;
    struct launcher_file launcher = {.path = invocation->operands[0],
                                     .policy_path = invocation->operands[1]};
    int status = examine(&arena, invocation, &launcher);
    if (status != STATUS_OK)
        return status;
    struct policy_request request = request_from(&arena, invocation, launcher.policy_path);
    request.needs_program = request.errors_only = true;
    struct prepared prepared;
    status = prepare_order(&arena, invocation, &request, launcher.target, &prepared);
    if (status == STATUS_OK)
        status = compare_policies(&arena, &launcher, &prepared);
    if (status != STATUS_OK)
        return status;
    return rebuild(
        &arena, invocation, &launcher,
        order_members(&arena, &prepared.loaded->policy, launcher.target, &prepared.order));
}

const struct command verify_command = {
    .name = "verify",
    .usage = "LAUNCHER POLICY",
    .summary = "Prove that a launcher was built from a policy.",
    .details = "Builds the policy again, without the cache, and compares every byte. Exits 0 if\n"
               "they are the same; else 2, saying whether the policy, the Postern version, the\n"
               "toolchain or only the bytes differ. The launcher is read, never run.",
    .flags = TAKES(TARGET) | TAKES(CC) | POLICY_FLAGS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
