/* Each toolchain works with its preset and one write grant, beside `git`, which passes a HOME that
 * it cannot write. */
#include "tests/support/chores.h"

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

static void java_lists_the_interfaces_without_udp(void)
{
    skip_in(LATER_PASSES);
    need_command("/usr/bin/javac");
    need_confinement();
    sh_ok("javac -J-XX:TieredStopAtLevel=1 -d . %s",
          in_source("tests/e2e/everyday/Interfaces.java"));
    for (const char *const *mode = WORDS("none", "loopback", "ports --set net.connect=1"); *mode;
         mode++)
        assert_prints(
            sh("postern run --add java --set fs.read_only=. --set net.mode=%s -- java Interfaces",
               *mode),
            "/127.0.0.1/8\nno UDP\n");
}

int main(int argc, char **argv)
{
    static const struct test others[] = {
        TEST(go_reads_the_users_modules_or_downloads_its_own),
        TEST(toolchains_are_found_where_their_variables_say),
        TEST_ON(HOST_DOCKER, java_lists_the_interfaces_without_udp)};
    return launch_chores(PRESET_CHORE, others, sizeof others / sizeof *others, argc, argv);
}
