/* `why` offers the narrowest `host` line, and reaches nothing that the policy does not admit. */
#include "tests/support/network.h"

#include <string.h>

#define PYTHON "/usr/bin/python3 -I -S -c 'import socket as s; "

#define ON_EACH_ROUTE(test) TEST(test), TEST_ON(HOST_DOCKER, test), TEST_ON(HOST_RHEL_8, test)

/* The first round starts from these lines of [net]. */
static void start_from(const char *lines)
{
    need_command("curl");
    need_command("/usr/bin/python3");
    need_confinement();
    if (!is_in_network())
        use_private_network();
    keep_real_landlock();
    put_file("amended.policy", textf(SHELL_POLICY "[fs]\n[net]\n%s", lines));
}

/* Returns the report on a shell line, under the policy that the last round wrote. */
static const char *next_round(const char *line)
{
    return sh("mv amended.policy P.policy; postern why -p P.policy -o amended.policy -- %s",
              shell_word(line))
        .err;
}

static const char *offered_in(const char *report)
{
    assert_contains(report, "\n[net]\n");
    const char *lines = strstr(report, "\n[net]\n") + strlen("\n[net]\n");
    return textf("%.*s", (int)(strstr(lines, "postern: wrote") - lines), lines);
}

static void assert_runs(const char *line)
{
    assert_exit(POSTERN("run", "-p", "amended.policy", "--", line), 0);
}

static void names_ports_and_addresses_are_offered(void)
{
    const char *line = "curl -fsS --fail-early https://a.test/hello && curl -fsS "
                       "http://a.test/hello http://b.test:8080/hello https://c.test/hello "
                       "http://" PRIVATE_4 "/hello http://localhost:8080/hello";
    start_from("host = a.test\n");
    become_unprivileged();
    const char *report = next_round(line);
    assert_contains(report, "  curl: look up c.test\n      to allow: [net] host = c.test\n");
    assert_contains(report, "  curl: connect to a.test:80\n");
    assert_string_equal(offered_in(report), "host = b.test:8080\nhost = c.test\nhost = a.test:80\n"
                                            "host = " PRIVATE_4 ":80\nhost = localhost:8080\n");
    assert_lacks(report, "postern-relay");
    assert_lacks(report, "UDP");
    const char *arrivals = take_arrivals();
    assert_int_equal(count_in(arrivals, "tcp "), 1);
    assert_lacks(arrivals, "b.test");
    assert_contains(next_round(line), "the run succeeded");
    assert_string_equal(get_file("amended.policy"), get_file("P.policy"));
}

static void a_port_that_is_guessed_wrong_shows_in_the_next_round(void)
{
    const char *line = PYTHON "s.create_connection((\"b.test\", 7))'";
    start_from("host = a.test\n");
    put_file(in_network("/etc/resolv.conf"), "nameserver " NAME_SERVER "\nsearch corp.test\n");
    const char *report = next_round(line);
    assert_contains(report, "443 is a guess");
    assert_string_equal(offered_in(report), "host = b.test\n");
    assert_string_equal(offered_in(next_round(line)), "host = b.test:7\n");
    assert_runs(line);
}

static void an_odd_name_is_shown_and_never_offered(void)
{
    start_from(textf("host = a.test\n[fs]\nread_only = %s\n", in_build("tests/programs")));
    const char *report = next_round("overheard \"$(printf 'x\\033\\nhost=b.test')\" 7");
    assert_contains(report, "can have such a name:\n  overheard: look up x??host?b.test\n");
    assert_lacks(report, "[net]");
}

static void a_url_is_cured_in_one_round(void)
{
    static const char *const modes[] = {"mode = none\n", "mode = loopback\n"};
    const char *line = "curl -fsS https://a.test/hello http://b.test:8080/hello";
    for (size_t i = 0; i < 2; i++) {
        start_from(modes[i]);
        take_arrivals();
        assert_string_equal(offered_in(next_round(line)),
                            "mode = hosts\nhost = a.test\nhost = b.test:8080\n");
        assert_string_equal(take_arrivals(), "");
        assert_lacks(POSTERN("lint", "amended.policy").out, "mode");
        assert_runs(line);
    }
}

static void a_name_that_is_not_in_sight_takes_another_round(void)
{
    const char *line = PYTHON "s.create_connection((\"a.test\", 443))'";
    start_from("");
    const char *report = next_round(line);
    assert_contains(report, "ask again to see the names");
    assert_string_equal(offered_in(report), "mode = hosts\n");
    assert_string_equal(offered_in(next_round(line)), "host = a.test\n");
    assert_runs(line);
}

static void a_run_that_talks_to_itself_is_offered_a_loopback(void)
{
    const char *line =
        PYTHON "l = s.create_server((\"127.0.0.1\", 0)); s.socket().connect(l.getsockname())'";
    start_from("");
    assert_string_equal(offered_in(next_round(line)), "mode = loopback\n");
    assert_contains(next_round(line), "the run succeeded, and nothing was denied");
}

static void the_hosts_give_way_where_they_cannot_serve(void)
{
    const char *line = PYTHON "s.socket(type=2).sendto(b\"x\", (\"" PUBLIC_4 "\", 9))'";
    start_from("host = a.test\n");
    assert_string_equal(offered_in(next_round(line)), "mode = allow\n");
    assert_runs(line);
    line = PYTHON "u = s.socket(type=2); u.connect((\"a.test\", 9)); u.send(b\"x\")'";
    start_from("host = a.test\n");
    assert_string_equal(offered_in(next_round(line)), "mode = allow\n");
    need_landlock(4);
    line = "curl -fsS -H 'Host: b.test' http://a.test/hello";
    start_from("host = a.test:80\n");
    assert_string_equal(offered_in(next_round(line)), "mode = ports\nconnect = 80\nconnect = 53\n");
    assert_runs(line);
}

static void a_socket_that_made_the_run_fail_is_not_harmless(void)
{
    start_from("mode = allow\n");
    assert_contains(next_round(PYTHON "s.socket(s.AF_NETLINK, s.SOCK_RAW, 9)'"),
                    "only a policy with no [fs] allows it:\n  python3: open a socket that");
    become_unprivileged();
    assert_contains(next_round(PYTHON "s.socket(s.AF_INET, s.SOCK_RAW, 1)'"),
                    "  python3: open a raw socket\n");
}

TESTS(ON_EACH_ROUTE(names_ports_and_addresses_are_offered),
      TEST(a_port_that_is_guessed_wrong_shows_in_the_next_round),
      TEST(an_odd_name_is_shown_and_never_offered), TEST(a_url_is_cured_in_one_round),
      TEST_ON(HOST_DOCKER, a_url_is_cured_in_one_round),
      TEST(a_name_that_is_not_in_sight_takes_another_round),
      TEST(a_run_that_talks_to_itself_is_offered_a_loopback),
      TEST(the_hosts_give_way_where_they_cannot_serve),
      TEST(a_socket_that_made_the_run_fail_is_not_harmless))
