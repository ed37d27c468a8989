#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/policy_files.h"
#include "compiler/cli/prepare.h"
#include "compiler/lower/lower.h"
#include "compiler/tools/records/lock_file.h"
#include "runtime/base/header.h"

#include <string.h>

static int hash_program(const struct loaded_policy *loaded, const struct order *order,
                        const char *choice, struct buffer *digests)
{
    struct plan plan;
    struct call call = {.environment = own_variables()};
    const struct error *error = plan_program(order, &call, choice, &plan);
    if (error || (error = check_pin(order, &plan.program)))
        return complain(STATUS_UNREADABLE, "%s: cannot pin: %s", loaded->name, error->reason);
    if (read_program_header(plan.program.real).is_script)
        complain(STATUS_OK, "warning: '%s' is a script, and the pin does not cover its interpreter",
                 plan.program.real);
    append_to_pin(digests, str_from(choice), plan.program.sha256);
    return STATUS_OK;
}

static int take_pin(struct arena *arena, const struct loaded_policy *loaded,
                    const struct target *target, struct lock_pin *pin)
{
    struct order order;
    const char *refusal = lower_policy(arena, &loaded->policy, target, &order);
    if (refusal)
        return complain(STATUS_TARGET, "%s: %s", loaded->name, refusal);
    struct buffer digests = {.arena = arena};
    int status = order.choices.count ? STATUS_OK : hash_program(loaded, &order, NULL, &digests);
    FOR_EACH (choice, order.choices)
        if (status == STATUS_OK)
            status = hash_program(loaded, &order, choice, &digests);
    *pin = (struct lock_pin){order.program, buffer_text(&digests).ptr, target->name};
    return status;
}

/* Leaves only the digests of the choices that the policy still has. */
static int keep_choices(struct arena *arena, const struct values *choices, const char *path,
                        struct lock_pin *pin)
{
    struct buffer digests = {.arena = arena};
    for (size_t i = 0; i < choices->count; i++) {
        struct str choice = choices->items[i].text;
        const char *digest = digest_in_pin(pin->sha256, choice.ptr);
        if (!digest)
            return complain(STATUS_INVALID,
                            "'%s' has no pin for the choice '%s'; give --pin, or remove it", path,
                            choice.ptr);
        append_to_pin(&digests, choice, digest);
    }
    pin->sha256 = buffer_text(&digests).ptr;
    return STATUS_OK;
}

/* Reviewing a policy again must neither drop its pin nor vouch for whatever is installed now. */
static int keep_pin(struct arena *arena, const struct loaded_policy *loaded, const char *path,
                    struct lock_pin *pin)
{
    struct lock old;
    const char *cause = lock_read(arena, &present_files, path, &old);
    if (cause)
        return complain(STATUS_INVALID,
                        "cannot tell whether '%s' holds a pin: %s; remove it, or give --pin", path,
                        cause);
    if (old.pin.sha256 && !str_is(loaded->policy.exec.program.text, old.pin.name))
        return complain(STATUS_INVALID,
                        "'%s' pins '%s', which is no longer the program; give --pin, or remove it",
                        path, old.pin.name);
    *pin = old.pin;
    const struct values *choices = &loaded->policy.exec.choice;
    return pin->sha256 && choices->count ? keep_choices(arena, choices, path, pin) : STATUS_OK;
}

static int lock_policy(struct arena *arena, const struct invocation *invocation, const char *policy)
{
    bool pinning = invocation->value[FLAG_PIN] != NULL;
    struct policy_request request = {.path = policy, .needs_program = pinning, .errors_only = true};
    const struct loaded_policy *loaded = load_policy(arena, &request);
    print_problems(arena, loaded, stderr);
    if (loaded->status != LOAD_OK)
        return loaded->status == LOAD_UNREADABLE ? STATUS_UNREADABLE : STATUS_INVALID;

    const char *path = lock_beside(arena, policy);
    struct lock lock = lock_of(arena, &loaded->sources);
    int status = pinning ? take_pin(arena, loaded, chosen_target(invocation), &lock.pin)
                         : keep_pin(arena, loaded, path, &lock.pin);
    if (status == STATUS_OK)
        status = report_write(path, write_file(arena, path, lock_text(arena, &lock), 0666));
    if (status != STATUS_OK)
        return status;
    printf("%s: written", terminal_safe(arena, str_from(path)));
    if (lock.pin.sha256)
        printf(", %s %s", pinning ? "pinning" : "keeping the pin", lock.pin.sha256);
    putchar('\n');
    return STATUS_OK;
}

static int run(const struct invocation *invocation)
{
    for (char **policy = invocation->operands; *policy; policy++)
        if (strcmp(*policy, "-") == 0)
            usage_error(invocation->command, "a lock lies beside a file, not standard input");
    struct arena lasting = {0}, arena = {0};
    struct policy_files files = find_policies(&lasting, invocation->operands);
    int worst = files.status;
    for (size_t i = 0; i < files.count; i++) {
        worst = worse_status(worst, lock_policy(&arena, invocation, files.items[i].path));
        arena_reset(&arena);
    }
    arena_free(&arena);
    arena_free(&lasting);
    return worst;
}

const struct command lock_command = {
    .name = "lock",
    .usage = "[--pin] POLICY...",
    .summary = "Write POLICY.lock, which holds a policy to what was reviewed.",
    .details = "The lock has the SHA-256 of the policy and of each include and preset. While it\n"
               "lies beside the policy, build, emit, run and check refuse any change to them.\n"
               "A pin that the lock already has is kept, unless --pin takes a new one.\n"
               "A directory means the policies beneath it, as for build.",
    .flags = TAKES(PIN),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
