/* For seeded random policies, `check --connect` says what a real launch reaches in the private
 * network, and sends nothing itself. */
#include "tests/support/reaching.h"

#include <stdlib.h>
#include <string.h>

enum { QUESTIONS = 24 };

#define PICK(items) (items)[(size_t)random() % (sizeof(items) / sizeof *(items))]

/* Both echo what they are sent. */
static const int ports[] = {ECHO_PORT, GREETING_PORT};

static const char *const listed[] = {"www.example.test", "WWW.Example.Test.",
                                     "*.example.test",   "*.cdn.test",
                                     "cdn.test",         "pinned.test",
                                     "localhost",        "127.0.0.1",
                                     "127.0.0.0/8",      "[::1]",
                                     PUBLIC_4,           "198.51.100.0/28",
                                     "10.0.0.0/8",       "[fd12::]/16",
                                     ("[" PUBLIC_6 "]"), OWN_4};

/* Of these, DNS gives only public addresses, since `check` does not ask it. */
static const char *const asked[] = {"www.example.test",
                                    "WWW.EXAMPLE.test",
                                    "www.example.test.",
                                    "example.test",
                                    "a.b.example.test",
                                    "xexample.test",
                                    "cdn.test",
                                    "v4.cdn.test",
                                    "pinned.test",
                                    "twin.test",
                                    "client",
                                    "localhost",
                                    "LOCALHOST",
                                    "127.0.0.1",
                                    "127.1",
                                    "0x7f000001",
                                    "0177.0.0.1",
                                    "2130706433",
                                    "127.0.0.53",
                                    "0.0.0.0",
                                    "0",
                                    "::1",
                                    "0:0:0:0:0:0:0:1",
                                    "::",
                                    "::ffff:127.0.0.1",
                                    PUBLIC_4,
                                    OTHER_4,
                                    PRIVATE_4,
                                    "10.66051",
                                    PRIVATE_6,
                                    PUBLIC_6,
                                    ("::FFFF:" PUBLIC_4),
                                    OWN_4};

static const char *random_policy(void)
{
    static const char *const modes[] = {"",
                                        "mode = none\n",
                                        "mode = loopback\n",
                                        "mode = allow\n",
                                        "mode = ports\nconnect = 53\nconnect = 7\n",
                                        "mode = ports\nconnect = 53\nconnect = 25\nbind = 9000\n"};
    const char *text = random() % 3 ? REACHING_CONFINED : REACHING_GATE;
    long count = random() % 3 ? 1 + random() % 6 : 0;
    if (!count)
        text = textf("%s%s", text, PICK(modes));
    while (count-- > 0) {
        const char *host = PICK(listed);
        text = textf("%shost = %s:%d\n", text, host, PICK(ports));
    }
    return textf("%s[receipt]\nto = none\n%s", text,
                 random() % 5 ? "" : "[sandbox]\nwithout = network\n");
}

static int reached_count;
static long seeds_used; /* by this test, for another user */

/* A client tries both families. */
static void compare(const char *policy, char *verdicts, struct ran launch)
{
    char *results = textf("%s", launch.out);
    for (int i = 0; i < QUESTIONS; i++) {
        const char *verdict = strsep(&verdicts, "\n");
        const char *four = strsep(&results, "\n"), *six = strsep(&results, "\n");
        const char *result = six ? textf("%s; %s", four, six) : launch.err;
        assert_non_null(verdicts);
        if (*verdicts == ' ')
            strsep(&verdicts, "\n");
        bool has_reached = strstr(result, "echo: echo") != NULL;
        if (has_reached != (strncmp(verdict, "yes", 3) == 0))
            fail_test("%s\nthe program: %s\n\n%s", verdict, result, policy);
        reached_count += has_reached;
    }
}

static void try_case(long seed)
{
    srandom((unsigned)seed);
    const char *policy = textf("# seed %ld\n%s", seed, random_policy()), *flags = "", *steps = "";
    put_file("p.policy", policy);
    for (int i = 0; i < QUESTIONS; i++) {
        const char *host = PICK(asked);
        int port = PICK(ports);
        flags = textf(strchr(host, ':') ? "%s --connect '[%s]:%d'" : "%s --connect %s:%d", flags,
                      host, port);
        steps = textf("%1$s '%2$s 4/%3$s %4$d echo' '%2$s 6/%3$s %4$d echo'", steps,
                      port == ECHO_PORT ? "say" : "hear", host, port);
    }
    take_arrivals();
    struct ran check = sh("exec postern check -p p.policy %s", flags);
    assert_exit(check, count_in(textf("\n%s", check.out), "\nno: ") ? 4 : 0);
    assert_lacks(take_arrivals(), "dns ");
    compare(policy, textf("%s", check.out), sh("exec postern run -p p.policy -- %s", steps));
}

static void try_cases(void)
{
    long count = test_size("CASES", is_pass(LATER_PASSES) ? 3 : 5);
    long first = test_size("SEED", 1 + 100L * current_test()->host) + seeds_used;
    seeds_used += count;
    for (long seed = first; seed < first + count; seed++)
        try_case(seed);
}

static void check_agrees_with_a_launch(void)
{
    if (current_test()->is_repeat && current_test()->host != HOST_RHEL_8)
        skip_in(LATER_PASSES);
    use_private_network();
    need_confinement();
    put_file(in_network("/etc/hosts"),
             textf("%s" OTHER_4 " pinned.test twin.test\n", get_file(in_network("/etc/hosts"))));
    seeds_used = reached_count = 0;
    as_each_user(try_cases);
    print_message("%d connections were made\n", reached_count);
    assert_true(reached_count > 0);
}

TESTS(TEST_ON_EVERY_HOST(check_agrees_with_a_launch))
