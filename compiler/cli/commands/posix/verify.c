#include "compiler/base/version.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/posix/jobs.h"
#include "compiler/cli/posix/pairs.h"
#include "compiler/emit/sources.h"
#include "compiler/emit/stamp.h"
#include "compiler/policy/canonical.h"

struct launcher_file {
    const char *path, *policy_path;
    struct str bytes;
    struct stamp stamp;
    const struct target *target;
};

/* The runtime is compiled once for each target, however many launchers there are. */
struct toolchain {
    struct c_compiler compiler;
    struct builder builder;
};

struct verifying {
    const struct invocation *invocation;
    struct arena lasting, per_launcher;
    struct {
        ARRAY_OF(struct toolchain *);
    } toolchains;
};

static int examine(struct arena *arena, const struct invocation *invocation,
                   struct launcher_file *launcher)
{
    const char *path = launcher->path;
    int error = read_file(arena, path, LAUNCHER_FILE_LIMIT, &launcher->bytes);
    if (error)
        return report_read(path, error);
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

/* Returns null after saying why there is none. */
static struct builder *builder_for(struct verifying *work, const struct target *target)
{
    for (size_t i = 0; i < work->toolchains.count; i++)
        if (work->toolchains.items[i]->compiler.target == target)
            return &work->toolchains.items[i]->builder;
    struct arena *arena = &work->lasting;
    struct toolchain *toolchain = ARENA_NEW(arena, struct toolchain, 1);
    const char *fault =
        find_c_compiler(arena, target, work->invocation->value[FLAG_CC], &toolchain->compiler);
    if (fault) {
        complain(STATUS_OUTPUT, "%s", fault);
        return NULL;
    }
    /* No cache: the proof must not rest on what an earlier build left behind. */
    toolchain->builder = make_builder(arena, &toolchain->compiler, (struct cache){0});
    ARRAY_PUSH(arena, &work->toolchains, toolchain);
    return &toolchain->builder;
}

static int rebuild(struct verifying *work, const struct launcher_file *launcher, struct str members)
{
    struct arena *arena = &work->per_launcher;
    struct builder *builder = builder_for(work, launcher->target);
    if (!builder)
        return STATUS_OUTPUT;
    struct build_result result = start_launcher(builder, arena, members, NULL);
    if (!result.fault)
        result = finish_launcher(builder, arena);
    return result.fault ? report_fault(arena, NULL, &result)
                        : compare_bytes(arena, launcher, result.bytes);
}

static int verify_pair(struct verifying *work, struct launcher_pair pair)
{
    struct arena *arena = &work->per_launcher;
    const struct invocation *invocation = work->invocation;
    struct launcher_file launcher = {.path = pair.launcher, .policy_path = pair.policy};
    int status = examine(arena, invocation, &launcher);
    if (status != STATUS_OK)
        return status;
    struct policy_request request = request_from(arena, invocation, launcher.policy_path);
    request.needs_program = request.errors_only = true;
    struct prepared prepared;
    status = prepare_order(arena, invocation, &request, launcher.target, &prepared);
    if (status == STATUS_OK)
        status = compare_policies(arena, &launcher, &prepared);
    if (status != STATUS_OK)
        return status;
    return rebuild(
        work, &launcher,
        order_members(arena, &prepared.loaded->policy, launcher.target, &prepared.order));
}

static int run(const struct invocation *invocation)
{
    static struct verifying work;
    work.invocation = invocation;
    struct launcher_pairs pairs = pair_launchers(&work.lasting, invocation);
    int worst = pairs.status, last = STATUS_OK;
    /* A C compiler that is missing, failing or interrupted would be so for all the rest. */
    for (size_t i = 0; i < pairs.count && last != STATUS_OUTPUT; i++) {
        last = verify_pair(&work, pairs.items[i]);
        worst = worse_status(worst, last);
        arena_reset(&work.per_launcher);
    }
    for (size_t i = 0; i < work.toolchains.count; i++)
        close_builder(&work.toolchains.items[i]->builder);
    return worst;
}

const struct command verify_command = {
    .name = "verify",
    .usage = "LAUNCHER POLICY\nDIRECTORY POLICY...",
    .summary = "Prove that a launcher was built from a policy.",
    .details = "Builds the policy again, without the cache, and compares every byte. Exits 0 if\n"
               "they are the same; else 2, saying whether the policy, the Postern version, the\n"
               "toolchain or only the bytes differ. The launcher is read, never run. With a\n"
               "directory on either side, launchers and policies are paired by name. Where both\n"
               "are directories, a launcher that has no policy is a difference too.",
    .flags = TAKES(TARGET) | TAKES(CC) | POLICY_FLAGS,
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
