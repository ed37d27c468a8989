/* What made a run fail is named, and is never called harmless. A run that talks only to itself is
 * offered a loopback. */
#include "tests/support/asking.h"

#include <stdlib.h>
#include <sys/msg.h>
#include <sys/socket.h>
#include <unistd.h>

#define FORBIDDEN "only a policy with no [fs] allows it:\n"
#define ORDINARY "which no policy line would cure:\n"
#define TALKS_AT(address) \
    PYTHON "l = s.create_server((" address ")); s.create_connection(l.getsockname())'"

static void assert_blamed(const char *grants, const char *line, const char *part)
{
    const char *report = report_on(grants, line);
    assert_contains(report, part);
    assert_lacks(report, "harmless");
    assert_lacks(report, "leave no trace");
    assert_string_equal(added_lines(), "");
}

static void assert_gets_loopback(const char *grants, const char *line)
{
    need_command("/usr/bin/python3");
    assert_lacks(report_on(grants, line), "harmless");
    assert_string_equal(added_lines(), "mode = loopback\n");
    assert_contains(next_round(line), "the run succeeded");
    assert_string_equal(added_lines(), "");
}

static void talk_with_itself_gets_a_loopback(void)
{
    become_unprivileged();
    assert_gets_loopback("", TALKS_AT("\"127.0.0.1\", 0"));
    assert_gets_loopback("",
                         PYTHON "s.getaddrinfo(\"localhost\", 0)'; " TALKS_AT("\"localhost\", 0"));
}

static void pythons_search_for_modules_is_blamed_only_if_it_got_no_further(void)
{
    const char *python = "/usr/bin/python3 -B -S -c 'import socket as s;";
    assert_gets_loopback("", textf("%s s.create_server((\"127.0.0.1\", 0))'", python));
    assert_blamed("", textf("%s s.socket(s.AF_NETLINK, s.SOCK_RAW, 9)'", python), FORBIDDEN);
    put_file("own.py", "");
    assert_cured("", textf("%s import own'", python), "readable = .\n");
}

static void a_url_of_its_own_server_opens_no_service_of_the_host(void)
{
    int port = listen_on_loopback(SOCK_STREAM).port;
    assert_gets_loopback("",
                         textf(TALKS_AT("\"127.0.0.1\", %d") " http://localhost:%d/", port, port));
}

static void a_socket_that_is_only_tried_does_not_widen_the_loopback(void)
{
    assert_gets_loopback("",
                         PYTHON "s.socket(type=s.SOCK_DGRAM)' 2>&-; " TALKS_AT("\"127.0.0.1\", 0"));
}

static void datagrams_to_itself_get_a_loopback_where_that_has_them(void)
{
    need_namespaces();
    assert_gets_loopback("", PYTHON "u = s.socket(type=s.SOCK_DGRAM); u.bind((\"127.0.0.1\", 0)); "
                                    "u.sendto(b\"x\", u.getsockname()); u.recv(1)'");
}

static void a_port_that_the_kernel_picks_is_never_listed(void)
{
    const char *line = TALKS_AT("\"127.0.0.1\", 0");
    assert_gets_loopback("[net]\nmode = ports\n", line);
    assert_gets_loopback("[net]\nmode = ports\nbind = 0\n", line);
    assert_lacks(get_file("amended.policy"), "bind");
    assert_blamed("[net]\nmode = ports\nbind = 0\nconnect = 443\n", line,
                  "connect to its own listener\n      to allow: [net] mode = loopback, or `host`");
}

static void a_port_with_no_listener_is_not_offered(void)
{
    need_command("/usr/bin/python3");
    const char *line = textf(PYTHON "s.create_connection((\"127.0.0.1\", %d))'", reserve_port());
    assert_contains(report_on("[net]\nmode = loopback\n", line), "with nothing listening");
    assert_string_equal(added_lines(), "");
}

static void a_server_for_others_is_told_of_bind(void)
{
    need_command("/usr/bin/python3");
    int port = reserve_port();
    const char *line = textf(PYTHON "s.create_server((\"\", %d))'", port);
    assert_contains(report_on("[net]\nmode = loopback\n", line),
                    textf("from outside the run on TCP port %d\n"
                          "      to allow: [net] mode = ports, bind = %d\n",
                          port, port));
    assert_string_equal(added_lines(), "");
}

/* A test runner goes on after a test has failed, and meets other denials. */
static void a_listener_of_a_test_is_named_and_then_cured(void)
{
    need_command("/usr/bin/python3");
    put_file("data", "");
    const char *line = PYTHON "\ntry: l = s.create_server((\"127.0.0.1\", 0))\n"
                              "finally: open(\"data\")'";
    const char *report = report_on("", line);
    assert_contains(report, "may have mattered:\n  python3: open a TCP socket\n");
    assert_lacks(report, "harmless");
    next_round(line);
    assert_string_equal(added_lines(), "mode = loopback\n");
    assert_runs(line);
}

static void a_listener_is_cured_although_its_process_ended_well(void)
{
    assert_gets_loopback("", PYTHON "\ntry: s.create_server((\"127.0.0.1\", 0)); print(\"up\")\n"
                                    "except OSError: pass' | grep up");
}

static void an_audit_socket_is_named_among_other_denials(void)
{
    need_command("/usr/bin/python3");
    const char *line = PYTHON "s.socket(s.AF_NETLINK, s.SOCK_RAW, 9)'";
    sh_ok("touch closed; chmod 0 closed");
    become_unprivileged();
    assert_contains(report_on("", textf("cat closed; %s", line)),
                    FORBIDDEN "  python3: open an audit socket\n");
    assert_blamed("[net]\nmode = allow\n", line, FORBIDDEN "  python3: open an audit socket\n");
}

static void a_raw_socket_is_named_and_opens_no_network(void)
{
    need_command("/usr/bin/python3");
    const char *line = PYTHON "s.socket(s.AF_INET, s.SOCK_RAW, 1)'";
    if (geteuid() == 0) {
        assert_blamed("", line, FORBIDDEN "  python3: open a raw socket\n");
        assert_blamed("[net]\nmode = allow\n", line, FORBIDDEN "  python3: open a raw socket\n");
    }
    become_unprivileged();
    assert_contains(report_on("", line), ORDINARY "  python3: open a raw socket\n");
    assert_string_equal(added_lines(), "");
}

static void the_powers_of_root_are_named(void)
{
    need_root();
    need_command("setpriv");
    assert_blamed("", "setpriv --reuid=1 true", FORBIDDEN "  setpriv: a change of user\n");
    assert_blamed("read_write = .\n", "mknod null c 1 3", FORBIDDEN "  mknod: making a device\n");
}

static void a_system_v_object_of_another_process_is_named(void)
{
    need_command("ipcrm");
    int queue = msgget(IPC_PRIVATE, 0600);
    assert_true(queue >= 0);
    const char *report = report_on("", textf("ipcrm -q %d", queue));
    assert_int_equal(msgctl(queue, IPC_RMID, NULL), 0);
    assert_contains(report, FORBIDDEN "  ipcrm: a System V object of another process\n");
    assert_lacks(report_on("", "ipcrm -q $(ipcmk -Q | tr -dc 0-9)"), "System V");
}

static void a_hidden_file_is_named(void)
{
    sh_ok("mkdir __pycache__; echo secret | tee .env __pycache__/key >.lesshst");
    const char *grants = "read_write = .\nhide = .env\nhide = __pycache__\nhide = .lesshst\n";
    become_unprivileged();
    assert_blamed(grants, "test -f .env && cat .env",
                  " .env\n      to allow: remove `hide = .env`");
    assert_blamed(grants, "echo >>.less'h'st", "remove `hide = .lesshst`");
    assert_blamed(grants, "ls __py* | grep key", "remove `hide = __pycache__`");
}

static void files_that_a_tmpfs_covers_are_named(void)
{
    need_namespaces();
    put_file("private/file", "");
    assert_blamed("read_write = .\ntmpfs = private\n", "ls private | grep file",
                  "ls: list private\n      to allow: remove `tmpfs = private`");
    assert_contains(report_on("read_write = .\ntmpfs = private\n", "ls private"),
                    "the run succeeded\n");
}

static void what_most_do_without_is_cured_for_one_that_asks_for_it(void)
{
    put_file("__pycache__/old", "");
    assert_cured("", "touch __pycache__/new", "Denied by the policy:\n  touch: create");
}

/* A read-only mount says no, where Landlock would let the program try. */
static void a_program_that_asks_before_it_writes_is_cured(void)
{
    need_namespaces();
    sh_ok("touch file other");
    assert_cured("readable = .\n", "test -w file", "sh: ask whether it may write file\n");
    report_on("readable = .\n", "test -w other; :");
    assert_string_equal(added_lines(), "");
}

static void a_search_for_another_process_is_named(void)
{
    need_namespaces();
    need_landlock(1);
    assert_left_to_user("", textf("ls /proc | grep -x %d", START("sleep", "99")->pid),
                        "ls: list /proc\n      to allow: [sandbox] hide_processes = false",
                        "$a [sandbox]\\nhide_processes = false");
}

static void a_timeout_is_put_down_to_a_denial(void)
{
    put_file("ready", "");
    const char *report = report_on("[exec]\ntimeout_ms = 1000\n", "cat ready || exec sleep 99");
    if (!count_in(report, "cat: read ready"))
        skip_because("the machine is too busy for the run to get that far");
    assert_contains(report, "timed out, perhaps for what it was denied");
}

/* The launcher starts helpers while the program runs, and keeps their memory to itself. The broker
 * starts only at its first request, such as a chmod without namespaces. */
static void the_helpers_of_the_launcher_are_not_taken_for_the_program(void)
{
    const char *rounds = getenv("POSTERN_TEST_ALL") ? "1000" : "20";
    skip_in(current_test()->host == HOST_DOCKER ? SANITIZED_PASS : LATER_PASSES);
    need_confinement();
    keep_real_landlock();
    put_file("file", "");
    become_unprivileged();
    assert_prints(
        sh("for i in $(seq %s); do postern why -- true & "
           "postern why --set fs.read_write=. -- chmod 644 file; wait; done 2>&1 | sort -u",
           rounds),
        "postern: the run succeeded, and nothing was denied\n");
}

TESTS(ON_EACH_ROUTE(pythons_search_for_modules_is_blamed_only_if_it_got_no_further),
      ON_EACH_ROUTE(talk_with_itself_gets_a_loopback),
      TEST(a_url_of_its_own_server_opens_no_service_of_the_host),
      TEST_ON(HOST_DOCKER, a_url_of_its_own_server_opens_no_service_of_the_host),
      TEST(a_socket_that_is_only_tried_does_not_widen_the_loopback),
      TEST_ON(HOST_DOCKER, a_socket_that_is_only_tried_does_not_widen_the_loopback),
      TEST(datagrams_to_itself_get_a_loopback_where_that_has_them),
      TEST(a_port_that_the_kernel_picks_is_never_listed),
      TEST(a_port_with_no_listener_is_not_offered), TEST(a_server_for_others_is_told_of_bind),
      TEST(a_listener_of_a_test_is_named_and_then_cured),
      TEST(a_listener_is_cured_although_its_process_ended_well),
      TEST(an_audit_socket_is_named_among_other_denials),
      TEST(a_raw_socket_is_named_and_opens_no_network), TEST(the_powers_of_root_are_named),
      TEST(a_system_v_object_of_another_process_is_named),
      TEST_ON(HOST_DOCKER, a_system_v_object_of_another_process_is_named),
      ON_EACH_ROUTE(a_hidden_file_is_named), TEST(files_that_a_tmpfs_covers_are_named),
      TEST(what_most_do_without_is_cured_for_one_that_asks_for_it),
      TEST(a_program_that_asks_before_it_writes_is_cured),
      TEST(a_search_for_another_process_is_named), TEST(a_timeout_is_put_down_to_a_denial),
      ON_EACH_ROUTE(the_helpers_of_the_launcher_are_not_taken_for_the_program))
