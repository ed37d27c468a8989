#include "tests/support/everyday.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct built {
    char *policy, *bytes;
    size_t length;
    struct built *next;
} * launchers;

static void *lasting_copy(const void *bytes, size_t length)
{
    void *copy = malloc(length);
    if (!copy)
        abort();
    return memcpy(copy, bytes, length);
}

/* Makes ./L, and builds it only for the first test that has this policy. */
static void provide_launcher(const char *policy)
{
    for (const struct built *built = launchers; built; built = built->next) {
        if (strcmp(built->policy, policy) == 0) {
            put_bytes("L", built->bytes, built->length);
            assert_int_equal(chmod("L", 0755), 0);
            return;
        }
    }
    make_launcher("L", "%s", policy);
    struct built built = {.policy = lasting_copy(policy, strlen(policy) + 1), .next = launchers};
    const char *bytes = get_bytes("L", &built.length);
    built.bytes = lasting_copy(bytes, built.length);
    launchers = lasting_copy(&built, sizeof built);
}

void prepare_chore(const struct chore *chore, const char *directory)
{
    assert_int_equal(mkdir(directory, 0755), 0);
    if (chore->file)
        put_file(textf("%s/%s", directory, chore->file),
                 get_file(in_source(textf("tests/e2e/everyday/%s", chore->file))));
    if (chore->prepare)
        sh_ok("cd %s && %s", directory, chore->prepare);
}

const char *chore_word(const struct chore *chore)
{
    return shell_word(textf("set -e; %s", chore->line));
}

void assert_chore_done(const struct chore *chore, const char *directory, struct ran ran)
{
    assert_prints(ran, chore->prints);
    if (chore->check)
        sh_ok("cd %s && %s", directory, chore->check);
}

static void run_in(const struct chore *chore, const char *directory, const char *shell)
{
    assert_chore_done(chore, directory,
                      sh("cd %s && exec %s %s", directory, shell, chore_word(chore)));
}

void assert_chore(struct chore chore)
{
    bool runs_once = chore.is_slow && !getenv("POSTERN_TEST_HOST");
    bool as_root = geteuid() == 0 && !chore.refuses_root && !runs_once;
    bool runs_bare = current_test()->host == HOST_THIS && !chore.is_slow;
    skip_in(LATER_PASSES);
    need_confinement();
    provide_launcher(textf("%s[exec]\ntimeout_ms = 50000\n[fs]\n%s",
                           chore.top ? chore.top : SHELL_POLICY,
                           chore.policy ? chore.policy : "read_write = .\n"));
    if (as_root) {
        prepare_chore(&chore, "root");
        run_in(&chore, "root", "../L");
    }
    prepare_chore(&chore, "user");
    if (runs_bare)
        prepare_chore(&chore, "bare");
    become_user(DAEMON, SUPPLEMENTARY_GROUP);
    if (runs_bare)
        run_in(&chore, "bare", "sh -c");
    run_in(&chore, "user", "../L");
}

void choose_host_for_slow_test(enum host usual)
{
    const char *name = getenv("POSTERN_TEST_HOST");
    enum host host = name ? HOST_THIS : usual;
    while (name && strcmp(name, name_of_host(host)) != 0)
        if (++host == HOST_COUNT)
            fail_test("POSTERN_TEST_HOST is '%s', which is no host's name", name);
    imitate_host(host);
}

void need_python_module(const char *name)
{
    if (sh("python3 -c 'import importlib.util as u; exit(not u.find_spec(\"%s\"))'", name).status)
        skip_because(textf("the system's Python has no %s", name));
}
