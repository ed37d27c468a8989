/* What must hold of any policy that is loaded, from a file or from a launcher. */
#ifndef POSTERN_TESTS_FUZZ_POLICY_CHECKS_H
#define POSTERN_TESTS_FUZZ_POLICY_CHECKS_H

#include "compiler/lint/load.h"
#include "compiler/policy/canonical.h"
#include "compiler/tools/diff/diff.h"
#include "runtime/order/host_rule.h"
#include "tests/fuzz/fuzz.h"

static inline void check_diagnostics(struct arena *arena, const struct loaded_policy *loaded)
{
    print_problems(arena, loaded, stderr);
    for (size_t i = 0; i < loaded->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &loaded->diagnostics.items[i];
        REQUIRE(is_terminal_safe(arena, diagnostic->message));
        REQUIRE(!diagnostic->help || is_terminal_safe(arena, diagnostic->help));
    }
}

static inline size_t count_changes(struct arena *arena, const struct policy *old,
                                   const struct policy *new)
{
    struct changes changes =
        diff_sides(arena, &(struct diff_side){.policy = old}, &(struct diff_side){.policy = new});
    for (size_t i = 0; i < changes.count; i++)
        REQUIRE(is_terminal_safe(arena, changes.items[i].text));
    return changes.count;
}

/* The canonical form is a fixed point, and means what the policy meant. */
static inline void check_canonical_form(struct arena *arena, const struct policy *policy)
{
    struct policy_request request = {.path = "canonical",
                                     .text = policy_canonical(arena, policy),
                                     .is_canonical = true,
                                     .is_fragment = true,
                                     .errors_only = true};
    const struct loaded_policy *again = load_policy(arena, &request);
    REQUIRE(again->status == LOAD_OK);
    REQUIRE(str_equal(policy_canonical(arena, &again->policy), request.text));
    REQUIRE(count_changes(arena, policy, &again->policy) == 0);
    request.text = policy_canonical_file(arena, policy);
    request.is_canonical = false;
    again = load_policy(arena, &request);
    for (size_t i = 0; i < again->diagnostics.count; i++)
        REQUIRE(again->diagnostics.items[i].code != CODE_LOOKALIKE &&
                again->diagnostics.items[i].code != CODE_NOT_A_FILE);
}

/* Two policies differ either way round, or neither. */
static inline void check_diff(struct arena *arena, const struct policy *policy)
{
    static struct arena lasting;
    static const struct loaded_policy *other;
    if (!other)
        other = load_policy(
            &lasting,
            &(struct policy_request){
                .text = STR("[exec]\nprogram = a\n[args]\nform = a {path} ...\nunder = .\n"
                            "form = b ... -- {read:a/*.c}...\n"
                            "option = -n [0-9]+\ndeny = .*x\n[env]\npass = A*\n[fs]\nbase = false\n"
                            "read_write = .\nread_only = a\nhide = ~/b\n")});
    REQUIRE(other->status == LOAD_OK);
    REQUIRE(!count_changes(arena, policy, &other->policy) ==
            !count_changes(arena, &other->policy, policy));
}

static inline void check_policy(struct arena *arena, const struct policy_request *request)
{
    const struct loaded_policy *loaded = load_policy(arena, request);
    check_diagnostics(arena, loaded);
    if (loaded->status != LOAD_OK)
        return;
    struct host_rule rule;
    for (size_t i = 0; i < loaded->policy.net.host.count; i++)
        REQUIRE(read_host_rule(loaded->policy.net.host.items[i].text.ptr, &rule));
    check_canonical_form(arena, &loaded->policy);
    check_diff(arena, &loaded->policy);
}

#endif
