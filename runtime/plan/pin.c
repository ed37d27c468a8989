/* exec.sha256, and the pin of a lock. */
#include "runtime/base/digest.h"
#include "runtime/plan/plan.h"

static bool pin_is_listed(const struct list *pins, const char *digest)
{
    FOR_EACH (pin, *pins)
        if (strcmp(pin, digest) == 0)
            return true;
    return pins->count == 0;
}

const char *digest_in_pin(const char *pin, const char *choice)
{
    if (!choice)
        return strchr(pin, '=') ? NULL : pin;
    const char *label = formatted("%s=", choice);
    for (const char *at = pin; at; at = strchr(at, ' ')) {
        at += *at == ' ';
        const char *digest = after_prefix(at, label);
        if (digest)
            return substring(digest, SHA256_DIGITS);
    }
    return NULL;
}

/* Looks by the path that will be run, so a link that was turned elsewhere counts as a change. */
static bool is_still_the_program(const struct program *program, const struct os_status *hashed)
{
    struct os_status now;
    return os_status(OS_HERE, program->path, true, &now) >= 0 && is_same_file(&now, hashed) &&
           now.size == hashed->size && now.changed_ns == hashed->changed_ns;
}

const struct error *check_pin(const struct order *order, struct program *program)
{
    const char *path = program->real;
    char *digest = allocate(SHA256_DIGITS + 1);
    struct os_status hashed = {0};
    const char *cause = digest_file(OS_HERE, path, &hashed, digest);
    if (cause)
        return refusal(FAIL_PROGRAM, "cannot hash the pinned program '%s': %s", path, cause);
    if (!is_still_the_program(program, &hashed))
        return refusal(FAIL_PROGRAM, "the pinned program '%s' changed while it was being hashed",
                       path);
    program->sha256 = digest;
    if (!pin_is_listed(&order->sha256, digest))
        return refusal(FAIL_PROGRAM, "the program '%s' has SHA-256 %s, but exec.sha256 admits %s%s",
                       path, digest, order->sha256.text,
                       order->sha256.count > 1 ? " and others" : "");
    if (!order->locked_sha256)
        return NULL;
    const char *pinned = digest_in_pin(order->locked_sha256, program->choice);
    if (!pinned || strcmp(pinned, digest) != 0)
        return refusal(FAIL_PROGRAM,
                       "the program '%s' has SHA-256 %s, but the policy's lock pins %s", path,
                       digest, pinned ? pinned : "only others");
    return NULL;
}
