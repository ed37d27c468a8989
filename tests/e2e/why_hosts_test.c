/* `why` offers the narrowest `host` line, and reaches nothing that the policy does not admit. */
#include "tests/support/asking.h"
#include "tests/support/network.h"

#include <string.h>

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

static const char *offered_in(const char *report)
{
    assert_contains(report, "\n[net]\n");
    const char *lines = strstr(report, "\n[net]\n") + strlen("\n[net]\n");
    return textf("%.*s", (int)(strstr(lines, "postern: wrote") - lines), lines);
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
    assert_contains(report, "ask again after the change, which shows if the guess is wrong");
    assert_string_equal(offered_in(report), "host = b.test # the port is a guess\n");
    assert_string_equal(offered_in(next_round(line)), "host = b.test:7\n");
    assert_lacks(get_file("amended.policy"), "guess");
    assert_runs(line);
}

static void the_command_line_improves_the_guess(void)
{
    const char *script = PYTHON "s.create_connection((\"b.test\", 7))'";
    for (const char *const *words = WORDS("b.test:7", "b.test 7", "-p 7", "--port=7"); *words;
         words++) {
        start_from("");
        assert_string_equal(offered_in(next_round(textf("%s %s", script, *words))),
                            "mode = hosts\nhost = b.test:7 # the port is a guess\n");
    }
    need_command("ssh");
    start_from("");
    assert_contains(offered_in(next_round("ssh -F none b.test")), "host = b.test:22 #");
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

static void a_name_is_offered_although_no_query_was_sent(void)
{
    const char *line = PYTHON "s.create_connection((\"a.test\", 443))'";
    for (const char *const *mode = WORDS("mode = none\n", "mode = loopback\n"); *mode; mode++) {
        start_from(*mode);
        take_arrivals();
        assert_string_equal(offered_in(next_round(line)),
                            "mode = hosts\nhost = a.test # the port is a guess\n");
        assert_string_equal(take_arrivals(), "");
        assert_runs(line);
    }
}

/* This resolver keeps its query on the heap, as those of Go and c-ares do. */
static void a_name_that_is_not_in_sight_takes_more_rounds_and_says_so(void)
{
    const char *line = PYTHON
        "import contextlib as c, select\nwith c.suppress(OSError): open(\"/etc/resolv.conf\")\n"
        "u = s.socket(type=s.SOCK_DGRAM | s.SOCK_NONBLOCK); u.connect((\"" NAME_SERVER "\", 53))\n"
        "u.send(b\"id\\1\\0\\0\\1\" + bytes(6) + b\"\\1a\\4test\\0\\0\\1\\0\\1\")\n"
        "select.select([u], [], []); assert u.recv(99)[7]'";
    static const char *const rounds[][2] = {
        {"mode = loopback\n", "ask again after the change to see the hosts"},
        {"mode = hosts\n", "ask again after the change to see the names"},
        {"host = a.test # the port is a guess\n", "ask again"}};
    start_from("");
    for (size_t i = 0; i < sizeof rounds / sizeof *rounds; i++) {
        const char *report = next_round(line);
        assert_string_equal(offered_in(report), rounds[i][0]);
        assert_contains(report, rounds[i][1]);
    }
    assert_lacks(get_file("amended.policy"), "loopback");
    assert_runs(line);
}

static void a_lookup_that_the_run_can_do_without_opens_nothing(void)
{
    start_from("");
    assert_contains(next_round(PYTHON "\ntry: s.gethostbyname(\"a.test\")\nexcept OSError: pass'"),
                    "the run succeeded without:\n");
    assert_string_equal(added_lines(), "");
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

TESTS(TEST(names_ports_and_addresses_are_offered),
      TEST_ON(HOST_DOCKER, names_ports_and_addresses_are_offered),
      TEST_ON(HOST_RHEL_8, names_ports_and_addresses_are_offered),
      TEST(a_port_that_is_guessed_wrong_shows_in_the_next_round),
      TEST(the_command_line_improves_the_guess), TEST(an_odd_name_is_shown_and_never_offered),
      TEST(a_url_is_cured_in_one_round), TEST_ON(HOST_DOCKER, a_url_is_cured_in_one_round),
      TEST(a_name_is_offered_although_no_query_was_sent),
      TEST_ON(HOST_DOCKER, a_name_is_offered_although_no_query_was_sent),
      TEST(a_name_that_is_not_in_sight_takes_more_rounds_and_says_so),
      TEST(a_lookup_that_the_run_can_do_without_opens_nothing),
      TEST(the_hosts_give_way_where_they_cannot_serve))
