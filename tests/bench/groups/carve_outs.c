#include "tests/bench/groups.h"

#include <err.h>
#include <math.h>
#include <unistd.h>

enum { OPENS = 10000, LINKS_IN_A_DIRECTORY = 1000, TEST_FILES = 20, TESTS_IN_A_FILE = 10 };

#define KEEPING "[fs]\nread_write = .\nread_only = **/.git/hooks\n"

/* Landlock cannot hold a pattern, so this makes landstrip broker every open. */
#define LANDSTRIP_POLICY \
    "{\"filesystem\": {\"allowWrite\": [\".\"], \"denyRead\": [\"**/.env\"]}}\n"

/* Finds the time of one open under each command, less that of starting it. */
static void time_opens(const char *const *commands, size_t count, const char *path, double *times)
{
    struct runner *runners = bench_memory(2 * count, sizeof *runners);
    for (size_t i = 0; i < 2 * count; i++)
        runners[i].line = phrase("%s %d %s", commands[i / 2], i % 2 ? OPENS : 0, path);
    race(runners, 2 * count, 7);
    for (size_t i = 0; i < count; i++)
        times[i] = (runners[2 * i + 1].time - runners[2 * i].time) / OPENS;
}

static void compare_opens(const char *what, const char *path)
{
    enum { BARE, HIDDEN, KEPT, UNCARVED, LANDSTRIP, COMMANDS };
    static const char *const commands[] = {"./opener", "./hiding", "./keeping", "./uncarved",
                                           "landstrip run -p landstrip.json -- ./opener"};
    double times[COMMANDS] = {[LANDSTRIP] = NAN};
    time_opens(commands, has_landstrip() ? COMMANDS : LANDSTRIP, path, times);
    const char *row = phrase("File broker: open, %s", what);
    compare(row, MICROSECONDS, times[HIDDEN], "landstrip", times[LANDSTRIP], 1. / 2);
    show_beside(row, MICROSECONDS, times[HIDDEN], "unconfined", times[BARE]);
    compare(phrase("read_only alone: open, %s", what), MICROSECONDS, times[KEPT], "no carve-out",
            times[UNCARVED], 1.2);
}

static void measure_opens(void)
{
    const char *opener = build_opener();
    build_launcher("hiding", FREE_PROGRAM HIDING BROKER_ROUTE, opener);
    build_launcher("keeping", FREE_PROGRAM KEEPING BROKER_ROUTE, opener);
    build_launcher("uncarved", FREE_PROGRAM "[fs]\nread_write = .\n" BROKER_ROUTE, opener);
    write_text("landstrip.json", LANDSTRIP_POLICY);
    compare_opens("relative", "src/part/file");
    compare_opens("absolute", in_workspace("carve_outs/src/part/file"));
}

static void write_python_tests(void)
{
    shell("mkdir checks");
    for (int part = 0; part < TEST_FILES; part++) {
        FILE *file = create_file(phrase("checks/test_%d.py", part));
        fputs("import json\n", file);
        for (int i = 0; i < TESTS_IN_A_FILE; i++)
            fprintf(file,
                    "def test_%d(tmp_path):\n    rows = [{'n': n} for n in range(500)]\n"
                    "    (tmp_path / 'f').write_text(json.dumps(rows))\n"
                    "    assert json.loads((tmp_path / 'f').read_text()) == rows\n",
                    i);
        finish_file(file);
    }
}

static void compare_in_shell(const char *what, const char *line)
{
    write_text("job", "%s\n", line);
    struct runner runners[] = {{.line = "./agent-shell job"}, {.line = "bash job"}};
    RACE(runners, 7);
    compare(phrase("Agent shell, no namespaces: %s", what), MICROSECONDS, runners[0].time,
            "unconfined", runners[1].time, 1.15);
}

static void measure_agent_shell(void)
{
    shell("git init -q && postern build %s --set sandbox.namespaces=never -o agent-shell",
          in_workspace("agent-shell.policy"));
    write_c_project("project");
    compare_in_shell("make -j",
                     phrase("make -s -B -C project -j%ld", sysconf(_SC_NPROCESSORS_ONLN)));
    write_python_tests();
    compare_in_shell("pytest", "pytest -q --basetemp=checks/tmp checks");
}

/* Hard links cost no inodes. */
static void write_large_tree(long files)
{
    for (long i = 0; i < files; i++) {
        char name[64];
        long directory = i / LINKS_IN_A_DIRECTORY;
        if (i % LINKS_IN_A_DIRECTORY == 0)
            shell("mkdir -p large/%ld && touch large/%ld/0 first && ln -f large/%ld/0 first",
                  directory, directory, directory);
        (void)snprintf(name, sizeof name, "large/%ld/%ld", directory, i % LINKS_IN_A_DIRECTORY);
        if (i % LINKS_IN_A_DIRECTORY != 0 && link("first", name) != 0)
            err(1, "cannot make %s", name);
    }
}

static void measure_launches(void)
{
    long files = scaled(1000000);
    shell("mkdir empty input output");
    write_large_tree(files);
    build_launcher("starter", TRUE_POLICY HIDING BROKER_ROUTE);
    struct runner runners[] = {{.line = "env -C large ../starter"},
                               {.line = "env -C empty ../starter"},
                               {.line = "./starter"},
                               {.line = BUBBLEWRAP " /usr/bin/true"},
                               {.line = "/usr/bin/true"}};
    RACE(runners, 200);
    compare(phrase("Launch: hide = **/.env, %ld files", files), MICROSECONDS, runners[0].time,
            "an empty tree", runners[1].time, 1.05);
    compare("Launch: with the file broker", MICROSECONDS, runners[2].time - runners[4].time,
            "bubblewrap", runners[3].time - runners[4].time, 1);
}

void measure_carve_outs(void)
{
    measure_opens();
    measure_agent_shell();
    measure_launches();
}
