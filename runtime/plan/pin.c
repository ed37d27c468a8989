/* exec.sha256, and the pin of a lock. */
#include "runtime/base/digest.h"
#include "runtime/launch.h"

static bool pin_is_listed(const struct list *pins, const char *digest)
{
    FOR_EACH (pin, *pins)
        if (strcmp(pin, digest) == 0)
            return true;
    return pins->count == 0;
}

/* Looks by the path that will be run, so a link that was turned elsewhere counts as a change. */
static bool is_still_the_program(const struct launch *launch, const struct os_status *hashed)
{
    struct os_status now;
    return os_status(OS_HERE, launch->program, true, &now) >= 0 && is_same_file(&now, hashed) &&
           now.size == hashed->size && now.changed_ns == hashed->changed_ns;
}

void check_pin(struct launch *launch)
{
    const struct order *order = launch->order;
    const char *path = launch->real_program;
    char *digest = allocate(SHA256_DIGITS + 1);
    struct os_status hashed = {0};
    const char *cause = digest_file(OS_HERE, path, &hashed, digest);
    if (cause)
        fail(FAIL_PROGRAM, "cannot hash the pinned program '%s': %s", path, cause);
    if (!is_still_the_program(launch, &hashed))
        fail(FAIL_PROGRAM, "the pinned program '%s' changed while it was being hashed", path);
    launch->program_sha256 = digest;
    if (!pin_is_listed(&order->sha256, digest))
        fail(FAIL_PROGRAM, "the program '%s' has SHA-256 %s, but exec.sha256 admits %s%s", path,
             digest, order->sha256.text, order->sha256.count > 1 ? " and others" : "");
    if (order->locked_sha256 && strcmp(order->locked_sha256, digest) != 0)
        fail(FAIL_PROGRAM, "the program '%s' has SHA-256 %s, but the policy's lock pins %s", path,
             digest, order->locked_sha256);
}
