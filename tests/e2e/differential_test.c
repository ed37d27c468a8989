/* Away from its carve-outs, the file broker changes nothing: random sequences of calls give the
 * same results, and leave the same tree, under one policy with and without it. */
#include "tests/support/brokering.h"
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <string.h>

enum { STEPS = 120, MOST_SHOWN = 20 };

static void make_runner(const char *name, const char *carve_out)
{
    make_launcher(name, PROBE_POLICY "%sread_only = shown\nread_write = tree\n%s", probe_grants(),
                  carve_out);
}

static void make_arena(void)
{
    need_confinement();
    set_deadline(600);
    sh_ok("for d in shown outside; do mkdir -p $d/b; echo text >$d/a; ln -s a $d/d; done");
    make_runner("plain", "");
}

static char *transcript_of(const char *launcher)
{
    struct ran ran = sh("mkdir tree; %s random_calls %ld %ld %d && mv tree $(mktemp -u XXXXXX)",
                        launcher, test_size("SEED", 1), test_size("SEQUENCES", 16), STEPS);
    assert_exit(ran, 0);
    return textf("%s", ran.out);
}

/* Returns the next sequence's lines, or null. */
static char *next_sequence(char **rest)
{
    char *sequence = *rest, *end = sequence ? strstr(sequence, "\nseed ") : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return sequence;
}

/* Of a call with two faults, the broker may report another than the kernel does. */
static bool is_same(const char *wanted, const char *got)
{
    const char *error = strstr(wanted, " = E");
    if (!error || !strchr(error, '?') || test_size("EXACT", 0))
        return strcmp(wanted, got) == 0;
    return strncmp(wanted, got, (size_t)(error - wanted) + strlen(" = E")) == 0;
}

/* All that follows the first difference in a sequence may be its result, and so is left out. */
static const char *first_difference(char *plain, char *brokered)
{
    const char *seed = textf("%.*s", (int)strcspn(plain, "\n"), plain);
    for (int step = 0; plain || brokered; step++) {
        const char *wanted = plain ? strsep(&plain, "\n") : "(nothing)";
        const char *got = brokered ? strsep(&brokered, "\n") : "(nothing)";
        if (!is_same(wanted, got))
            return textf("\n%s, step %d\n  without: %s\n  with:    %s", seed, step, wanted, got);
    }
    return NULL;
}

static void assert_same(const char *launcher, const char *transcript)
{
    char *plain = textf("%s", transcript), *brokered = transcript_of(launcher);
    int count = 0;
    while (plain) {
        const char *difference = first_difference(next_sequence(&plain), next_sequence(&brokered));
        if (difference && count++ < test_size("SHOWN", MOST_SHOWN))
            print_error("%s", difference);
    }
    if (count > 0)
        fail_test("\n%s differs in %d sequences", launcher, count);
}

static void compare_launchers(void)
{
    const char *transcript = transcript_of("./plain");
    assert_true(count_in(transcript, " = 0\n") > count_in(transcript, "\n") / 10);
    assert_same("./hiding", transcript);
    assert_same("./keeping", transcript);
}

static void the_broker_changes_no_result(void)
{
    make_arena();
    make_runner("hiding", "hide = tree/**/*.unrelated\n");
    make_runner("keeping", "read_only = tree/**/*.unrelated\n");
    as_each_user(compare_launchers);
}

static void equal_seeds_give_equal_transcripts(void)
{
    make_arena();
    assert_same("./plain", transcript_of("./plain"));
}

TESTS(TEST(equal_seeds_give_equal_transcripts), TEST_ON_BROKER_HOSTS(the_broker_changes_no_result))
