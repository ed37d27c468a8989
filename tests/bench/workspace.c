#include "tests/bench/workspace.h"

#include <err.h>
#include <grp.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, PROJECT_FILES = 24, FUNCTIONS_IN_A_FILE = 6 };

#define LANDSTRIP \
    BUILD_DIRECTORY "/landstrip/node_modules/@landstrip/landstrip-linux-x64/bin/landstrip"

static char top[] = "/var/tmp/postern-bench-XXXXXX";

void *bench_memory(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(1, "cannot allocate");
    return memory;
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "cannot allocate");
    return memory;
}

__attribute__((format(printf, 1, 0))) static char *vphrase(const char *format, va_list values)
{
    char *text;
    if (vasprintf(&text, format, values) < 0)
        err(1, "cannot allocate");
    return text;
}

#define FORMAT_INTO(text, format)         \
    va_list values;                       \
    va_start(values, format);             \
    char *text = vphrase(format, values); \
    va_end(values)

char *phrase(const char *format, ...)
{
    FORMAT_INTO(text, format);
    return text;
}

bool shell(const char *format, ...)
{
    FORMAT_INTO(line, format);
    char *quiet = phrase("out=$( (%s) 2>&1 ) || { echo \"$out\" | tail -n 5 >&2; exit 1; }", line);
    bool succeeded = system(quiet) == 0; // NOLINT(cert-env33-c): the lines are this program's own
    free(quiet);
    free(line);
    return succeeded;
}

const char *in_workspace(const char *path)
{
    return phrase("%s/%s", top, path);
}

/* Returns in a child, so that the workspace goes however that ends, Ctrl-C included. */
static void remove_workspace_afterwards(void)
{
    int status = 1;
    pid_t child = fork();
    if (child == 0)
        return;
    signal(SIGINT, SIG_IGN);
    if (child > 0)
        waitpid(child, &status, 0);
    exit(chdir("/") != 0 || !shell("rm -rf %s", top) || status != 0);
}

/* Changing user makes a process undumpable, and an imitated host could then not trace it. */
static void become_nobody(void)
{
    if (!shell("chown -R %d:%d %s", NOBODY, NOBODY, top) || setgroups(0, NULL) != 0 ||
        setgid(NOBODY) != 0 || setuid(NOBODY) != 0 || prctl(PR_SET_DUMPABLE, 1) != 0)
        err(1, "cannot become an ordinary user");
}

static void copy_if_present(const char *path, const char *directory)
{
    if (access(path, F_OK) == 0)
        shell("cp -RH '%s' %s", path, directory);
}

void enter_workspace(void)
{
    if (!mkdtemp(top) || chdir(top) != 0)
        err(1, "cannot make %s", top);
    remove_workspace_afterwards();
    if (!shell("mkdir bin home && cp '%s/postern' bin && cd '%s' && "
               "cp -R runtime examples/git-status.policy examples/agent-shell.policy "
               "tests/bench/fetcher tests/bench/floor tests/bench/opener tests/bench/stream %s",
               BUILD_DIRECTORY, SOURCE_DIRECTORY, top))
        errx(1, "cannot fill %s", top);
    copy_if_present(LANDSTRIP, "bin");
    copy_if_present(BUILD_DIRECTORY "/sandbox-runtime", ".");
    copy_if_present(BUILD_DIRECTORY "/tests/programs/imitate", "bin");
    copy_if_present(BUILD_DIRECTORY "/tests/programs/in_network", "bin");
    copy_if_present(BUILD_DIRECTORY "/tests/programs/hog", "bin");
    copy_if_present(BUILD_DIRECTORY "/tests/programs/forks", "bin");
    if (geteuid() == 0)
        become_nobody();
    clearenv();
    setenv("PATH", in_workspace("bin:/usr/bin:/bin:/usr/local/bin"), 1);
    setenv("HOME", in_workspace("home"), 1);
    setenv("LC_ALL", "C", 1);
}

bool has_landstrip(void)
{
    bool is_there = access(in_workspace("bin/landstrip"), X_OK) == 0;
    if (!is_there)
        warnx("landstrip is left out, because it is not installed; `make landstrip` installs it");
    return is_there;
}

void enter_room(const char *name)
{
    static const char *current;
    if (chdir(top) != 0 || (current && !shell("rm -rf %s", current)) || mkdir(name, 0700) != 0 ||
        chdir(name) != 0)
        err(1, "cannot enter %s", name);
    current = name;
}

/* Removing the files now would slow the next round on ext4, which passes over the inodes that were
 * freed last. Keeping their content would make the clean-up slow, once that has reached the disk.
 */
const char *line_that_empties(const char *directories)
{
    return phrase(
        "set -- %s && spent=$(mktemp -d %s/spent-XXXXXX) && mkdir -p \"$@\" && chmod -R u+w \"$@\" && "
        "find \"$@\" -type f -exec truncate -s 0 {} + && mv \"$@\" $spent && mkdir \"$@\"",
        directories, top);
}

FILE *create_file(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        err(1, "cannot write %s", path);
    return file;
}

void finish_file(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        err(1, "cannot write a file");
}

void write_text(const char *path, const char *format, ...)
{
    FORMAT_INTO(text, format);
    FILE *file = create_file(path);
    fputs(text, file);
    finish_file(file);
    free(text);
}

void build_launcher(const char *name, const char *format, ...)
{
    FORMAT_INTO(policy, format);
    write_text(phrase("%s.policy", name), "%s", policy);
    shell("postern build %s.policy -o %s", name, name);
    free(policy);
}

const char *policy_of_options(int count)
{
    const char *path = phrase("options-%d.policy", count);
    FILE *policy = create_file(path);
    fputs(TRUE_POLICY "[args]\n", policy);
    for (int i = 0; i < count; i++)
        fprintf(policy, "allow = --option-%d\n", i);
    finish_file(policy);
    return path;
}

double size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : (double)NAN;
}

const char *build_opener(void)
{
    shell("cc -O2 %s -o opener && mkdir -p src/part && touch src/part/file .env",
          in_workspace("opener/opener.c"));
    return phrase("%s/opener", get_current_dir_name());
}

void write_c_project(const char *directory)
{
    shell("mkdir %s", directory);
    write_text(phrase("%s/Makefile", directory),
               "CFLAGS = -O2\nmain: main.o $(patsubst %%.c,%%.o,$(wildcard part*.c))\n");
    write_text(phrase("%s/main.c", directory), "int main(void) { return 0; }\n");
    for (int part = 0; part < PROJECT_FILES; part++) {
        FILE *file = create_file(phrase("%s/part%d.c", directory, part));
        fputs("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n", file);
        for (int i = 0; i < FUNCTIONS_IN_A_FILE; i++)
            fprintf(
                file,
                "long sum_%d_%d(char **words, int count)\n{\n    long sum = 0;\n"
                "    for (int i = 0; i < count; i++)\n        if (strlen(words[i]) > %d)\n"
                "            sum += printf(\"%%ld\", atol(words[i]) * %d);\n    return sum;\n}\n",
                part, i, i, part);
        finish_file(file);
    }
}
