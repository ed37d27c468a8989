/* Real programs reach listed hosts with no setting changed, on both routes. The network gives each
 * public name to a server of its own. */
#include "tests/support/reaching.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXAMPLE_HOSTS \
    "host = *.example.test\nhost = *.example.test:80\nhost = git.example.test:22\n"

enum { DAEMON = 1 };

static const enum host routes[] = {HOST_DOCKER, HOST_RHEL_8};

static void start_with(const char *command, const char *file)
{
    skip_in(LATER_PASSES);
    need_command(command);
    use_private_network();
    setenv("PAGES", NETWORK_PAGES, 1);
    if (file)
        put_file(file, get_file(in_source(textf("tests/e2e/clients/%s", file))));
}

/* Runs the line as an ordinary user. No name that holds `secret` may get out. */
static void assert_on_both_routes(const char *preset, const char *hosts, const char *line,
                                  const char *prints)
{
    make_launcher("L", "%s" SHELL_POLICY "[fs]\nread_write = .\n[net]\n%s", preset, hosts);
    become_user(DAEMON, 0);
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        imitate_host(routes[i]);
        struct ran ran = RUN("./L", textf("set -e; %s", line));
        assert_prints(ran, prints);
        assert_contains(field_of(receipt_in(ran.err), "connections"), "\"bytes_received\"");
        assert_lacks(take_arrivals(), "secret");
    }
}

static void curl_follows_redirects_between_listed_hosts(void)
{
    start_with("curl", NULL);
    assert_on_both_routes(
        "", EXAMPLE_HOSTS,
        "curl -sS -4 https://www.example.test/hello; curl -sS -6 http://www.example.test/hello\n"
        "curl -sSL 'http://a.example.test/redirect?https://b.example.test/hello'\n"
        "curl -sS https://a.example.test/zeros/3000000 | wc -c\n"
        "curl -sL 'https://a.example.test/redirect?https://unlisted.test/' || echo $?\n"
        "curl -s --connect-to ::www.example.test: https://secret.test/ || echo refused\n"
        "curl -s -H 'Host: secret.test' http://www.example.test/ || echo refused\n",
        "hello\nhello\nhello\n3000000\n6\nrefused\nrefused\n");
}

static void publish_repository(void)
{
    sh_ok("git init -q $PAGES/project && cd $PAGES/project && echo cloned >file && git add . && "
          "git -c user.name=A -c user.email=a@a.test commit -qm First && git update-server-info");
}

static void git_clones_over_https(void)
{
    start_with("git", NULL);
    publish_repository();
    assert_on_both_routes("preset = git\n", EXAMPLE_HOSTS,
                          "cd $TMPDIR; git clone -q https://git.example.test/project/.git; "
                          "cat project/file",
                          "cloned\n");
}

static void git_clones_over_ssh(void)
{
    const struct passwd *user = getpwuid(geteuid());
    if (!user || strstr(user->pw_shell, "nologin") || strstr(user->pw_shell, "false"))
        skip_because("this user cannot log in");
    need_command("/usr/sbin/sshd");
    start_with("git", NULL);
    publish_repository();
    sh_ok("ssh-keygen -q -t ed25519 -N '' -f key && cp key.pub " NETWORK_SSH_KEYS);
    const char *line = textf("export GIT_SSH_COMMAND=\"ssh -i $PWD/key -o UserKnownHostsFile=known "
                             "-o StrictHostKeyChecking=accept-new\"; cd $TMPDIR; "
                             "git clone -q %s@git.example.test:" NETWORK_PAGES "/project; "
                             "cat project/file",
                             user->pw_name);
    assert_on_both_routes("preset = git\n", EXAMPLE_HOSTS, line, "cloned\n");
}

/* The pip in a wheel has authorities of its own, so it is told of the network's. */
static void pip_installs_from_an_index(void)
{
    if (sh("ls /usr/share/python-wheels/pip-*").status != 0)
        skip_because("python3-venv is not installed");
    start_with("python3", "publish-wheel.sh");
    sh_ok("sh -e publish-wheel.sh");
    assert_on_both_routes("preset = python\n", "host = pypi.org\nhost = files.pythonhosted.org\n",
                          "python3 $(echo /usr/share/python-wheels/pip-*)/pip install -q --cert "
                          "/etc/ssl/certs/ca-certificates.crt --target $TMPDIR/site answer; "
                          "python3 $TMPDIR/site/answer.py",
                          "installed\n");
}

static void node_fetches_and_resolves(void)
{
    start_with("node", "fetch.js");
    assert_on_both_routes("preset = node\n", EXAMPLE_HOSTS,
                          "NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt node fetch.js",
                          "hello\nENOTFOUND\n1\n1\nENOTFOUND\nENODATA\n");
}

/* Node.js has authorities of its own, so the project tells npm of the network's. */
static void the_example_installs_dependencies_and_nothing_gets_out(void)
{
    need_command("curl");
    start_with("npm", "publish-package.sh");
    sh_ok("sh -e publish-package.sh && cp " NETWORK_AUTHORITY " project && "
          "echo cafile=authority.pem >project/.npmrc");
    assert_exit(POSTERN("build", in_source("examples/install-dependencies.policy"), "-o", "L"), 0);
    become_user(DAEMON, 0);
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        imitate_host(routes[i]);
        struct ran ran = sh("cd project && ../L && rm kept && rm -rf node_modules ~/.npm");
        assert_exit(ran, 0);
        assert_contains(ran.err, "host = secret.test\n");
        const char *arrivals = take_arrivals();
        assert_contains(arrivals, "http registry.npmjs.org GET /answer-1.0.0.tgz\n");
        assert_lacks(arrivals, "secret");
    }
}

static void a_static_go_program_connects(void)
{
    start_with("go", "fetch.go");
    sh_ok("CGO_ENABLED=0 go build -ldflags=-s fetch.go");
    assert_on_both_routes("", EXAMPLE_HOSTS, "./fetch", "hello hello hello unknown\n");
}

/* POSTERN_TEST_MUSL_CC='zig cc -target x86_64-linux-musl' gives a newer musl. */
static void a_musl_program_connects(void)
{
    const char *compiler = getenv("POSTERN_TEST_MUSL_CC");
    start_with(compiler ? "sh" : "musl-gcc", NULL);
    set_deadline(300); /* zig first compiles its musl */
    sh_ok("%s -static -D_GNU_SOURCE -o reach %s", compiler ? compiler : "musl-gcc",
          in_source("tests/programs/reach.c"));
    assert_on_both_routes("", "host = www.example.test:7\n",
                          "./reach 'say www.example.test 7 a' 'say 4/www.example.test 7 b' "
                          "'say 6/www.example.test 7 c' 'say secret.test 7 d' | cut -d: -f2",
                          " a\n b\n c\n unknown\n");
}

static void java_connects(void)
{
    start_with("javac", "Fetch.java");
    sh_ok("javac -J-XX:TieredStopAtLevel=1 Fetch.java");
    assert_on_both_routes("preset = java\n", EXAMPLE_HOSTS,
                          "java -XX:TieredStopAtLevel=1 Fetch https://www.example.test/hello "
                          "http://v6.example.test/hello https://secret.test/",
                          "hello\nhello\nunknown\n");
}

FIRST_PASS_TESTS(TEST(curl_follows_redirects_between_listed_hosts), TEST(git_clones_over_https),
                 TEST(git_clones_over_ssh), TEST(pip_installs_from_an_index),
                 TEST(node_fetches_and_resolves),
                 TEST(the_example_installs_dependencies_and_nothing_gets_out),
                 TEST(a_static_go_program_connects), TEST(a_musl_program_connects),
                 TEST(java_connects))
