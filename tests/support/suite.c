#include "tests/support/support.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct test *running;

const struct test *current_test(void)
{
    return running;
}

static void call_test(void **state)
{
    running = *state;
    if (running->is_repeat) /* a built launcher is never sanitized */
        skip_in(SANITIZED_PASS);
    /* An ordinary user takes the same route there as on this host, in Docker and on RHEL 8. */
    enum host host = running->host;
    if (running->is_repeat && (host == HOST_DEBIAN || host == HOST_UBUNTU || host == HOST_WSL))
        skip_in(UNPRIVILEGED_PASS);
    imitate_host(running->host);
    running->function();
}

static int set_up(void **state)
{
    (void)state;
    enter_fixture();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    end_commands();
    close_listeners();
    reset_host();
    leave_fixture();
    return 0;
}

int run_suite(const struct test *tests, size_t count, int argc, char **argv)
{
    struct CMUnitTest *chosen = calloc(count, sizeof *chosen);
    size_t chosen_count = 0;
    if (!chosen)
        return 1;
    for (size_t i = 0; i < count; i++)
        if (argc < 2 || fnmatch(argv[1], tests[i].name, FNM_EXTMATCH) == 0)
            chosen[chosen_count++] =
                (struct CMUnitTest){tests[i].name, call_test, set_up, tear_down, (void *)&tests[i]};
    int failures = _cmocka_run_group_tests(argv[0], chosen, chosen_count, NULL, NULL);
    free(chosen);
    return failures != 0 || chosen_count == 0;
}

void skip_because(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void need_command(const char *name)
{
    if (sh("command -v %s", name).status != 0)
        skip_because(textf("%s is not installed", name));
}

void need_root(void)
{
    if (geteuid() != 0)
        skip_because("only root can set this up");
}

bool is_pass(enum pass passes)
{
    const char *pass = getenv("POSTERN_TEST_PASS");
    return pass && ((passes & UNPRIVILEGED_PASS && strcmp(pass, "unprivileged") == 0) ||
                    (passes & SANITIZED_PASS && strcmp(pass, "sanitized") == 0));
}

void skip_in(enum pass passes)
{
    if (is_pass(passes & UNPRIVILEGED_PASS))
        skip_because("it has run as root, and the user makes no difference to it");
    if (is_pass(passes & SANITIZED_PASS))
        skip_because("it has run without sanitizers, and reaches no more code that has them");
}
