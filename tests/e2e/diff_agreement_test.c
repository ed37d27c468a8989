/* `diff` against the launcher's own judgement, on seeded random policies. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

/* The calls are all those of up to three arguments from a, b and c. */
enum { POLICIES = 20, CALLS = 1 + 3 + 9 + 27 };

static unsigned seed = 1;

static const char *random_policy(void)
{
    static const char *const lines[] = {
        "allow = a",     "allow = b",         "match = [bc]",   "match = a|c",     "match = .",
        "option = a b",  "option = [ab] c",   "option = c c .", "option = b a|b",  "deny = c",
        "deny = a",      "max = 2",           "max = 1",        "form = a ...",    "form =",
        "form = . [bc]", "form = ...",        "form = b a ...", "allow_extra = 1", "form = [ab]",
        "form = ... c",  "form = a ... [bc]", "form = ... b a"};
    const char *policy = "[exec]\nprogram = true\n[args]\n";
    for (int count = 2 + rand_r(&seed) % 3; count; count--)
        policy =
            textf("%s%s\n", policy, lines[(size_t)rand_r(&seed) % (sizeof lines / sizeof *lines)]);
    return policy;
}

static bool admits(int policy, const char *call)
{
    struct ran ran = sh("exec postern check -p %d.policy -- %s", policy, call);
    if (ran.status != 4)
        assert_exit(ran, 0);
    return ran.status == 0;
}

static uint64_t admitted_calls(int policy)
{
    uint64_t admitted = 0;
    for (int call = 0; call < CALLS; call++) {
        const char *words = "";
        for (int rest = call; rest; rest = (rest - 1) / 3)
            words = textf("%s %c", words, 'a' + (rest - 1) % 3);
        admitted |= (uint64_t)admits(policy, words) << call;
    }
    return admitted;
}

/* Returns how many examples it checked. */
static int check_examples(const char *report, int old, int new)
{
    static const char label[] = "now admits: ";
    int count = 0;
    for (const char *at = report; (at = strstr(at, label)); count++) {
        at += strlen(label);
        const char *call = textf("%.*s", (int)strcspn(at, "\n"), at);
        if (admits(old, call) || !admits(new, call))
            fail_test("%s is no example in\n%s", call, report);
    }
    return count;
}

static void no_widening_is_missed_and_each_example_is_true(void)
{
    uint64_t admitted[POLICIES];
    int examples = 0, not_widened = 0;
    for (int i = 0; i < POLICIES; i++) {
        put_file(textf("%d.policy", i), random_policy());
        admitted[i] = admitted_calls(i);
    }
    for (int pair = 0; pair < POLICIES * POLICIES; pair++) {
        int old = pair / POLICIES, new = pair % POLICIES;
        struct ran ran = POSTERN("diff", textf("%d.policy", old), textf("%d.policy", new));
        if (admitted[new] & ~admitted[old])
            assert_exit(ran, 2);
        not_widened += ran.status == 0;
        examples += check_examples(ran.out, old, new);
    }
    assert_true(examples > POLICIES && not_widened > POLICIES);
}

TESTS(TEST(no_widening_is_missed_and_each_example_is_true))
