#include "tests/bench/groups.h"

#include <string.h>

enum { ENTRIES = 10000, ARGUMENTS = 1000, VARIABLES = 2000, LONG_ARGUMENT = 100 * 1024 };

static void measure_matching(void)
{
    char *argument = bench_memory(LONG_ARGUMENT + 1, 1);
    memset(argument, 'a', LONG_ARGUMENT);
    argument[LONG_ARGUMENT - 1] = 'b';
    build_launcher("matching", TRUE_POLICY "[args]\nmatch = (a|aa)*b\n");
    build_launcher("free", TRUE_POLICY "[args]\nallow_extra = true\n");
    struct runner runners[] = {{.line = phrase("./matching %s", argument)},
                               {.line = phrase("./free %s", argument)}};
    RACE(runners, 300);
    bound("Matching a pattern against 100 KiB", MICROSECONDS, runners[0].time - runners[1].time,
          1000);
}

static void compare_with_timeout(const char *what, const char *launcher, const char *arguments,
                                 char **environment)
{
    struct runner runners[] = {
        {.line = phrase("%s%s", launcher, arguments), .environment = environment},
        {.line = phrase("timeout 10 /usr/bin/true%s", arguments), .environment = environment},
        {.line = phrase("/usr/bin/true%s", arguments), .environment = environment}};
    RACE(runners, 300);
    compare(what, MICROSECONDS, runners[0].time - runners[2].time, "timeout 10",
            runners[1].time - runners[2].time, 1);
}

static void measure_allowing(void)
{
    shell("postern build %s -o allowing", policy_of_options(ENTRIES));
    const char *arguments = "";
    for (int i = 0; i < ARGUMENTS; i++)
        arguments = phrase("%s --option-%d", arguments, i * 7919 % ENTRIES);
    compare_with_timeout("Launch: 1,000 arguments, 10,000 allowed", "./allowing", arguments, NULL);
}

static void measure_filtering(void)
{
    static const char *const families[] = {"APP", "BUILD", "SECRET", "OTHER"};
    char **environment = bench_memory(VARIABLES + 2, sizeof(char *));
    for (int i = 0; i < VARIABLES; i++)
        environment[i] = phrase("%s_%d=value-%d", families[i % 4], i * 7919 % VARIABLES, i);
    environment[VARIABLES] = phrase("LC_ALL=C");
    build_launcher("filtering", TRUE_POLICY "[env]\npass = APP_*\npass = BUILD_*\npass = LC_ALL\n"
                                            "remove = *_13\n");
    compare_with_timeout("Launch: 2,000 variables, half passed on", "./filtering", "", environment);
}

void measure_arguments(void)
{
    measure_matching();
    measure_allowing();
    measure_filtering();
}
