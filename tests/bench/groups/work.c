/* Everyday jobs on inputs that are made here. Each tool is told to ask no registry for anything,
 * and has no network. */
#include "tests/bench/groups.h"

#include <err.h>
#include <math.h>
#include <unistd.h>

enum { PACKAGES = 40, FILES_IN_A_PACKAGE = 20, GO_PACKAGES = 12, FUNCTIONS_IN_A_FILE = 12 };

/* A job runs in the project, and leaves what it makes in out/. The agent shell lets no repository
 * be made in the project, so all the clones go beside it. Without its `./`, npm would take a
 * package's path for a repository's name and ask Git for that, even offline. */
static const struct job {
    const char *name, *line, *check;
    size_t rounds;
} jobs[] = {
    {"`npm install` of 40 packages",
     "npm install --offline --no-audit --no-fund --no-update-notifier --git=false "
     "--cache out/cache --prefix out ./packs/*.tgz",
     "for p in $(ls npm); do diff -r npm/$p/package out/node_modules/$p || exit; done", 3},
    {"`pip install` of 40 wheels",
     "python3 -m pip install --isolated --no-index --disable-pip-version-check --no-cache-dir "
     "--target out/site ./wheels/*.whl",
     "diff -r -x __pycache__ -x '*.dist-info' python out/site", 3},
    {"`go build` of 12 packages",
     "cd go && GOPROXY=off GOSUMDB=off GOTOOLCHAIN=local CGO_ENABLED=0 GOCACHE=$TMPDIR/cache "
     "go build -buildvcs=false -o ../out/program",
     "test $(out/program 2>&1) = 12", 3},
    {"`git clone`, 1,800 files", "git clone -q --no-local origin.git ../beside/clone",
     "diff -r -x .git tree ../beside/clone", 5},
    {"`cp -a`, 1,800 files", "cp -a tree out", "diff -r tree out/tree", 5},
    {"`grep -r`, 1,800 files", "grep -rl 'sum_7(' tree >out/found",
     "test $(wc -l <out/found) = 1600", 15},
};

/* Each function is its number between these two. */
static void write_source(const char *path, const char *head, const char *before, const char *after)
{
    FILE *file = create_file(path);
    fputs(head, file);
    for (int i = 0; i < FUNCTIONS_IN_A_FILE; i++)
        fprintf(file, "%s%d%s\n", before, i, after);
    finish_file(file);
}

static void write_npm_package(int number)
{
    const char *directory = phrase("npm/part%d/package", number);
    shell("mkdir -p %s/lib packs", directory);
    write_text(phrase("%s/package.json", directory),
               "{\"name\": \"part%d\", \"version\": \"1.0.0\"}\n", number);
    for (int i = 0; i < FILES_IN_A_PACKAGE; i++)
        write_source(phrase("%s/lib/%d.js", directory, i), phrase("// %d.%d\n", number, i),
                     "function sum_", "(rows) { return rows.reduce((sum, row) => sum + row, 0); }");
    shell("tar czf packs/part%d.tgz -C %s/.. package", number, directory);
}

static void write_python_package(int number)
{
    const char *about = phrase("python/part%d-1.0.dist-info", number);
    shell("mkdir -p python/part%d %s wheels && touch %s/RECORD", number, about, about);
    write_text(phrase("%s/METADATA", about), "Metadata-Version: 2.1\nName: part%d\nVersion: 1.0\n",
               number);
    write_text(phrase("%s/WHEEL", about),
               "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    for (int i = 0; i < FILES_IN_A_PACKAGE; i++)
        write_source(phrase("python/part%d/module%d.py", number, i), phrase("# %d.%d\n", number, i),
                     "def sum_", "(rows):\n    return sum(row for row in rows if row)");
    shell("python3 -m zipfile -c wheels/part%d-1.0-py3-none-any.whl python/part%d %s", number,
          number, about);
}

/* It imports nothing of the standard library, which newer releases would first compile. */
static void write_go_module(void)
{
    const char *imports = "", *sum = "0";
    for (int i = 0; i < GO_PACKAGES; i++) {
        shell("mkdir -p go/part%d", i);
        write_source(phrase("go/part%d/part.go", i), phrase("package part%d\n", i), "func Sum",
                     "(rows ...int) (sum int) { for _, row := range rows { sum += row }; return }");
        imports = phrase("%simport \"program/part%d\"\n", imports, i);
        sum = phrase("%s + part%d.Sum0(1)", sum, i);
    }
    write_text("go/go.mod", "module program\ngo 1.18\n");
    write_text("go/main.go", "package main\n%sfunc main() { println(%s) }\n", imports, sum);
}

static void write_inputs(void)
{
    for (int i = 0; i < PACKAGES; i++) {
        write_npm_package(i);
        write_python_package(i);
    }
    write_go_module();
    shell(
        "git init -q && mkdir tree && cp -R npm python go tree && git init -q --bare origin.git && "
        "export GIT_DIR=origin.git GIT_WORK_TREE=tree && git add . && " GIT_COMMIT
        " && git repack -adq");
}

static void build_shells(void)
{
    static const char *const routes[][2] = {{"../namespaces", NAMESPACE_ROUTE},
                                            {"../broker", BROKER_ROUTE}};
    for (size_t i = 0; i < 2; i++)
        build_launcher(routes[i][0],
                       "preset = system\npreset = git\npreset = python\npreset = node\n"
                       "preset = go\n[exec]\nprogram = bash\ntimeout_ms = 600000\n[args]\n"
                       "allow = job\n[env]\npass = PATH\n[fs]\nread_write = .\n"
                       "read_write = ../beside\n%s",
                       routes[i][1]);
    shell("postern build %s --set fs.read_write=../beside -o ../agent-shell",
          in_workspace("agent-shell.policy"));
}

/* It may write what the launchers may, and read all else. */
static const char *bubblewrap_shell(void)
{
    const char *project = in_workspace("work/project"), *beside = in_workspace("work/beside");
    return phrase("bwrap --ro-bind / / --bind %s %s --bind %s %s --proc /proc --dev /dev "
                  "--unshare-net --unshare-pid --unshare-ipc bash",
                  project, project, beside, beside);
}

static void time_job(const struct job *job)
{
    enum { SHELLS = 5 };
    const char *const shells[SHELLS] = {"bash", bubblewrap_shell(), "../namespaces", "../broker",
                                        "../agent-shell"};
    struct runner runners[SHELLS];
    const char *clearing = phrase("%s && mkdir out/tmp", line_that_empties("out ../beside"));
    write_text("job", "export TMPDIR=$PWD/out/tmp\n%s\n", job->line);
    for (size_t i = 0; i < SHELLS; i++)
        runners[i] = (struct runner){
            .line = phrase("%s job", shells[i]), .before = clearing, .after = job->check};
    race_offline(runners, SHELLS, job->rounds);
    const char *cells[SHELLS + 2] = {job->name, figure(MICROSECONDS, runners[0].time)};
    for (size_t i = 1; i < SHELLS; i++) {
        double ratio = runners[i].time / runners[0].time;
        cells[1 + i] =
            isnan(ratio) ? "-" : phrase("%s (%.2f)", figure(MICROSECONDS, runners[i].time), ratio);
    }
    show_cells(cells);
}

void measure_work(void)
{
    if (!shell("mkdir project beside") || chdir("project") != 0)
        err(1, "cannot make a project");
    write_inputs();
    build_shells();
    show_cells((const char *[]){"Time (and its ratio)", "Unconfined", "bubblewrap",
                                "Namespace route", "Broker route", "Agent shell", NULL});
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        time_job(&jobs[i]);
}
