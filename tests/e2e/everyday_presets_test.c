/* Each toolchain works with its preset and one write grant, beside `git`, which passes a HOME that
 * it cannot write. A new root misses the most, so the slow ones run there. */
#include "tests/support/everyday.h"

#define BESIDE_GIT(preset) "preset = git\npreset = " preset "\n" SHELL_POLICY

static void assert_script(const char *top, const char *file, const char *prints)
{
    choose_host_for_slow_test(HOST_RHEL_9);
    assert_works(.top = top, .file = file, .line = textf(". ./%s", file), .prints = prints,
                 .is_slow = true);
}

static void pip_installs_a_wheel(void)
{
    if (sh("ls /usr/share/python-wheels/pip-*").status != 0)
        skip_because("python3-venv is not installed");
    assert_script(BESIDE_GIT("python"), "pip.sh", "installed\n");
}

static void npm_installs_and_tests(void)
{
    need_command("/usr/bin/npm");
    assert_script(BESIDE_GIT("node"), "npm.sh", "tested\nci.yml\n");
}

static void go_builds_and_tests(void)
{
    need_command("/usr/bin/go");
    assert_script(BESIDE_GIT("go"), "go.sh", "built\n");
}

static void cargo_builds_and_tests(void)
{
    need_command("/usr/bin/cargo");
    assert_script(BESIDE_GIT("rust"), "cargo.sh", "built\n");
}

static void java_builds_and_runs(void)
{
    need_command("/usr/bin/javac");
    assert_script(BESIDE_GIT("java"), "java.sh", "built\n");
}

static void man_shows_a_page(void)
{
    if (sh("test -e /etc/manpath.config").status != 0)
        skip_because("man-db is not installed");
    assert_works(.top = BESIDE_GIT("system"), .file = "man.sh", .line = ". ./man.sh",
                 .prints = "NAME\n answer - a manual page\n");
}

/* What bash cannot read, it complains of with its name and a colon. */
static void an_interactive_bash_starts_quietly(void)
{
    need_command("bash");
    need_command("script");
    assert_works(.top = BESIDE_GIT("system"),
                 .line = "SHELL=/bin/sh script -qec 'bash -ic \"echo started\"' record >&2; "
                         "grep -c ^started record; ! grep bash: record",
                 .prints = "1\n");
}

/* The cache is filled from a proxy that is only a directory, and that is then removed. */
static void go_reads_the_users_modules_or_downloads_its_own(void)
{
    need_command("/usr/bin/go");
    need_confinement();
    put_file("example.org/lib@v1.0.0/lib.go", "package lib\n");
    put_file("proxy/example.org/lib/@v/v1.0.0.mod", "module example.org/lib\n");
    put_file("proxy/example.org/lib/@v/v1.0.0.info", "{\"Version\": \"v1.0.0\"}");
    put_file("app/go.mod", "module app\n\ngo 1.19\n\nrequire example.org/lib v1.0.0\n");
    put_file("app/app.go", "package app\n\nimport _ \"example.org/lib\"\n");
    sh_ok("python3 -c 'import zipfile, sys; zipfile.ZipFile(sys.argv[1], \"w\").write(sys.argv[2])'"
          " proxy/example.org/lib/@v/v1.0.0.zip example.org/lib@v1.0.0/lib.go");
    const char *proxy = textf("env GOPROXY=file://%s GOSUMDB=off", in_test("proxy"));
    const char *run = "postern run --add go --set fs.read_write=. --set fs.readable=../proxy";
    sh_ok("cd app && %s --allow-network -- %s go build -mod=mod && test ! -e ~/go", run, proxy);
    sh_ok("cd app && %s go mod download && rm -r ../proxy/* && %s -- go build", proxy, run);
    sh_ok(
        "cd app && mkdir -p ~/.cache && env -u XDG_CACHE_HOME postern learn -o ../learned.policy -- go build && "
        "postern run -p ../learned.policy");
    assert_contains(get_file("learned.policy"), "preset = go\n");
    assert_contains(get_file("learned.policy"), "pass = GOMODCACHE\n");
    assert_lacks(get_file("learned.policy"), ".cache");
}

static void toolchains_are_found_where_their_variables_say(void)
{
    static const char *const places[][3] = {{"go", "GOROOT", "bin/go"},
                                            {"go", "GOPATH", "pkg/mod/module"},
                                            {"rust", "RUSTUP_HOME", "toolchains/stable"},
                                            {"rust", "CARGO_HOME", "registry/crate"},
                                            {"java", "JAVA_HOME", "lib/modules"}};
    need_confinement();
    put_file("tree/credentials.toml", "secret");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        put_file(textf("tree/%s", places[i][2]), "read");
        assert_prints(sh("%s=$PWD/tree postern run --add %s -- cat $PWD/tree/%s", places[i][1],
                         places[i][0], places[i][2]),
                      "read");
    }
    assert_contains(
        sh("CARGO_HOME=$PWD/tree postern run --add rust -- cat tree/credentials.toml").err,
        "denied");
}

FIRST_PASS_TESTS(SLOW_TEST(pip_installs_a_wheel), SLOW_TEST(npm_installs_and_tests),
                 SLOW_TEST(go_builds_and_tests), SLOW_TEST(cargo_builds_and_tests),
                 SLOW_TEST(java_builds_and_runs), TEST_ON_EVERY_HOST(man_shows_a_page),
                 TEST_ON_EVERY_HOST(an_interactive_bash_starts_quietly),
                 TEST(go_reads_the_users_modules_or_downloads_its_own),
                 TEST(toolchains_are_found_where_their_variables_say))
