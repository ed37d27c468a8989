/* Servers that a confined program starts for itself work on every host. */
#include "tests/support/everyday.h"

#define LOOPBACK "read_write = .\n[net]\nmode = loopback\n"

static void postgres_answers_on_a_unix_socket(void)
{
    if (sh("ls /usr/lib/postgresql/*/bin/initdb").status != 0)
        skip_because("PostgreSQL is not installed");
    assert_works(.file = "postgres.sh", .line = ". ./postgres.sh", .prints = "42\n",
                 .refuses_root = true);
}

static void an_nginx_worker_answers(void)
{
    need_command("/usr/sbin/nginx");
    need_command("curl");
    assert_works(.file = "nginx.sh", .line = ". ./nginx.sh", .prints = "from a worker\n");
}

static void go_tests_with_httptest(void)
{
    need_command("/usr/bin/go");
    assert_works(.policy = LOOPBACK, .file = "server_test.go",
                 .line = "GOCACHE=$PWD/cache go test -vet=off server_test.go >&2 && echo passed",
                 .prints = "passed\n");
}

static void pytest_tests_a_server(void)
{
    need_python_module("pytest");
    assert_works(.policy = LOOPBACK, .file = "test_server.py",
                 .line = "python3 -m pytest -q >&2 && echo passed", .prints = "passed\n");
}

static void node_serves_localhost_on_any_port(void)
{
    need_command("node");
    assert_works(.policy = LOOPBACK, .file = "server.js", .line = "node server.js",
                 .prints = "served\n");
}

FIRST_PASS_TESTS(TEST_ON_EVERY_HOST(postgres_answers_on_a_unix_socket),
                 TEST_ON_EVERY_HOST(an_nginx_worker_answers),
                 TEST_ON_EVERY_HOST(go_tests_with_httptest),
                 TEST_ON_EVERY_HOST(pytest_tests_a_server),
                 TEST_ON_EVERY_HOST(node_serves_localhost_on_any_port))
