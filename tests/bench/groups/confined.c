#include "tests/bench/groups.h"

enum { SMALL_FILES = 10000, FILES_IN_A_DIRECTORY = 100 };

/* The most that each route may take, as a multiple of the unconfined time. */
struct targets {
    double namespaces, broker;
};

static const struct targets everyday_work = {1.05, 1.05}, plain_transfer = {1.03, 1.03},
                            unpacking = {1.15, 1.6};

static void build_confined(const char *name, const char *program, const char *route)
{
    build_launcher(name,
                   "preset = cc\npreset = git\npreset = python\n[exec]\nprogram = %s\n"
                   "timeout_ms = 100000\n[args]\nallow_extra = true\n[env]\npass = PATH\n"
                   "pass = LC_ALL\n[fs]\nread_write = .\n%s",
                   program, route);
}

/* Runs a command bare, and by each route with leave to write only the current directory. */
static void compare_confined(const char *what, const char *program, const char *arguments,
                             const char *before, size_t rounds, struct targets targets)
{
    build_confined("namespaces", program, "");
    build_confined("broker", program, BROKER_ROUTE);
    struct runner runners[] = {{.line = phrase("./namespaces %s", arguments), .before = before},
                               {.line = phrase("./broker %s", arguments), .before = before},
                               {.line = phrase("%s %s", program, arguments), .before = before}};
    RACE(runners, rounds);
    compare(phrase("Namespaces: %s", what), MICROSECONDS, runners[0].time, "unconfined",
            runners[2].time, targets.namespaces);
    compare(phrase("Broker: %s", what), MICROSECONDS, runners[1].time, "unconfined",
            runners[2].time, targets.broker);
}

static void write_small_files(void)
{
    for (int i = 0; i < SMALL_FILES; i++) {
        int directory = i / FILES_IN_A_DIRECTORY;
        if (i % FILES_IN_A_DIRECTORY == 0)
            shell("mkdir -p tree/%d", directory);
        write_text(phrase("tree/%d/%d.txt", directory, i), "%01000d\n", 7);
    }
    shell("tar cf tree.tar tree && cd tree && git init -q && git add . && " GIT_COMMIT
          " && sleep 1 && git status");
}

void measure_confined(void)
{
    write_c_project("project");
    compare_confined("compiling", "make", "-s -B -C project", NULL, 5, everyday_work);

    write_small_files();
    compare_confined("git status, 10,000 files", "git", "-C tree status", NULL, 101, everyday_work);

    write_text("work.py",
               "import asyncio, json, re, sqlite3\n"
               "rows = [{'n': n, 'text': str(n) * 3} for n in range(100000)]\n"
               "print(len(re.findall('77', json.dumps(json.loads(json.dumps(rows))))))\n");
    compare_confined("Python", "python3", "work.py", NULL, 21, everyday_work);

    shell("head -c 64M /dev/urandom >large");
    compare_confined("copying 64 MiB in 4 KiB blocks", "dd", "if=large of=copy bs=4k", "rm -f copy",
                     21, plain_transfer);
    compare_confined("reading 10,000 small files", "grep", "-rc --exclude-dir=.git 7 tree", NULL,
                     21, plain_transfer);
    compare_confined("tar x of 10,000 small files", "tar", "xf tree.tar -C unpacked",
                     line_that_empties("unpacked"), 5, unpacking);
}
