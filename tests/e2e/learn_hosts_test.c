/* `learn` names the hosts that a command used, and its policy runs the command. */
#include "tests/support/network.h"

#include <stdlib.h>
#include <string.h>

#define PYTHON "/usr/bin/python3 -I -S "

static void enter(void)
{
    need_command("curl");
    need_command("/usr/bin/python3");
    need_confinement();
    use_private_network();
}

/* In a script, no name stands on a command line. */
static const char *python(const char *statements)
{
    put_file("client.py", textf("import socket as s\n"
                                "def reach(*where): s.create_connection(where).close()\n%s\n",
                                statements));
    return PYTHON "client.py";
}

/* Learns from a command, and runs it under its policy. Returns the settings of [net]. */
static const char *network_of(const char *command)
{
    const char *output = sh_ok("rm -f L.policy; postern learn -o L.policy -- %s 2>said", command);
    assert_prints(POSTERN("lint", "L.policy"), "L.policy: ok (no diagnostics)\n");
    assert_prints(POSTERN("run", "-p", "L.policy"), output);
    return sh_ok("grep -E '^(mode|host|connect|bind) ' L.policy | sed 's/ #.*//'");
}

static void assert_hosts(const char *command, const char *lines)
{
    assert_string_equal(network_of(command), textf("mode = hosts\n%s", lines));
}

static void add_to_file(const char *path, const char *lines)
{
    put_file(in_network(path), textf("%s%s", get_file(in_network(path)), lines));
}

static void each_connection_gets_the_name_that_was_asked_for(void)
{
    enter();
    become_unprivileged();
    assert_hosts(python("reach('alias.a.test', 7); reach('Truncated.b.test.', 25)\n"
                        "reach('v6.c.test', 443); reach('" PRIVATE_4 "', 443)\n"
                        "reach('" PRIVATE_6 "', 7); reach('127.0.0.1', 25)\n"
                        "own = s.create_server(('127.0.0.1', 0)); reach(*own.getsockname())"),
                 "host = " PRIVATE_4 ":443\nhost = [" PRIVATE_6 "]:7\nhost = alias.a.test:7\n"
                 "host = localhost:25\nhost = truncated.b.test:25\nhost = v6.c.test\n");
}

static void a_server_name_tells_the_names_of_one_address_apart(void)
{
    enter();
    put_file("urls", "url = https://a.test/hello\nurl = http://b.test/hello\n"
                     "url = http://a.test:8080/hello\nurl = http://[" PUBLIC_6 "]/hello\n");
    assert_hosts("curl -fsS -K urls", "host = [" PUBLIC_6 "]:80\nhost = a.test\n"
                                      "host = a.test:8080\nhost = b.test:80\n");
}

static void other_resolvers_are_overheard(void)
{
    enter();
    assert_hosts("overheard v4.go.test 7", "host = v4.go.test:7\n");
    need_command("musl-gcc");
    put_file("musl.c", "#include <netdb.h>\nint main(void) { struct addrinfo *a;\n"
                       "return getaddrinfo(\"musl.test\", \"7\", 0, &a) || connect(\n"
                       "socket(a->ai_family, SOCK_STREAM, 0), a->ai_addr, a->ai_addrlen); }\n");
    sh_ok("musl-gcc -static -o musl musl.c");
    assert_hosts("./musl", "host = musl.test:7\n");
}

static void search_domains_and_the_hosts_file_give_the_short_name(void)
{
    enter();
    add_to_file("/etc/resolv.conf", "search corp.test\n");
    add_to_file("/etc/hosts", PRIVATE_4 " db.internal Store # old\n");
    put_file("urls", "url = http://wiki/hello\nurl = http://store/hello\n"
                     "url = http://git.corp.test/hello\n");
    assert_hosts("curl -fsS -K urls", "host = git.corp.test:80\nhost = store:80\nhost = wiki:80\n");
    assert_hosts(PYTHON "-c 'from socket import create_connection as c; "
                        "c((\"mail\", 25)); c((\"db.internal\", 7))'",
                 "host = db.internal:7\nhost = mail:25\n");
}

static void a_name_of_this_host_gets_its_address_too(void)
{
    enter();
    assert_hosts("curl -fsS http://loopback.test/hello http://own.test:8080/hello",
                 "host = " OWN_4 ":8080\nhost = localhost:80\nhost = loopback.test:80\n"
                 "host = own.test:8080\n");
}

static void ranking_addresses_is_not_traffic(void)
{
    enter();
    assert_hosts(python("s.getaddrinfo('a.test', 5432); s.getaddrinfo('b.test', None)"),
                 "host = a.test:5432\nhost = b.test\n");
    assert_string_equal(network_of(python("s.getaddrinfo('localhost', 80)")), "mode = none\n");
    assert_string_equal(
        network_of(python("u = s.socket(type=2); u.connect(('a.test', 443)); u.send(b'x')")),
        "mode = allow\n");
}

static void the_hosts_behind_a_proxy_are_named(void)
{
    enter();
    setenv("HTTPS_PROXY", "http://user:p%40ss@other.proxy.test:3129", 1);
    setenv("http_proxy", OTHER_4 ":3128", 1);
    setenv("NO_PROXY", "direct.test", 1);
    assert_hosts("curl -fsS https://proxied.a.test/hello http://proxied.b.test/hello "
                 "http://proxied.c.test:8080/hello https://direct.test/hello",
                 "host = direct.test\nhost = proxied.a.test\nhost = proxied.b.test:80\n"
                 "host = proxied.c.test:8080\n");
    assert_int_equal(sh("grep -i '^pass.*proxy' L.policy").status, 1);
}

static void what_hosts_cannot_serve_gets_its_ports(void)
{
    enter();
    need_landlock(4);
    assert_string_equal(network_of("curl -fsS -H 'Host: b.test' http://a.test/hello"),
                        "mode = ports\nconnect = 53\nconnect = 80\n");
    assert_contains(get_file("said"), "connected to one host and asked it for another");
    assert_string_equal(network_of(python("reach('a.test', 7); s.create_server(('', 4000))")),
                        "mode = ports\nconnect = 7\nconnect = 53\nbind = 4000\n");
    setenv("ALL_PROXY", "http://" OTHER_4 ":3128", 1);
    assert_string_equal(network_of("curl -fsS https://proxied.test/hello"),
                        "mode = ports\nconnect = 3128\n");
    setenv("HTTPS_PROXY", "socks5://" OTHER_4, 1);
    assert_string_equal(network_of(python("reach('" PUBLIC_4 "', 7)")),
                        "mode = ports\nconnect = 7\n");
}

static void an_odd_name_never_becomes_a_line(void)
{
    enter();
    sh_ok("postern learn -o L.policy -- overheard \"$(printf 'v4.a\\nhost = b')\" 7");
    assert_prints(sh("grep -c '^host' L.policy; :"), "0\n");
    assert_contains(get_file("L.policy"), "a name that no line can have");
}

static void a_name_service_is_not_asked(void)
{
    enter();
    sh_ok("mkdir -p /run/nscd");
    put_file("cache.py", "import socket as s\nl = s.socket(s.AF_UNIX); l.bind('/run/nscd/socket')\n"
                         "l.listen(); print('ready', flush=True); input(); l.setblocking(False)\n"
                         "try: l.accept(); print('asked')\nexcept OSError: pass\n");
    struct job *cache = START("/usr/bin/python3", "-I", "-S", "cache.py");
    await_output(cache, "ready");
    assert_hosts("curl -fsS https://a.test/hello", "host = a.test\n");
    assert_lacks(get_file("L.policy"), "socket");
    send_input(cache, "\n");
    assert_prints(finish_job(cache), "ready\n");
}

TESTS(TEST(each_connection_gets_the_name_that_was_asked_for),
      TEST(a_server_name_tells_the_names_of_one_address_apart), TEST(other_resolvers_are_overheard),
      TEST(search_domains_and_the_hosts_file_give_the_short_name),
      TEST(a_name_of_this_host_gets_its_address_too), TEST(ranking_addresses_is_not_traffic),
      TEST(the_hosts_behind_a_proxy_are_named), TEST(what_hosts_cannot_serve_gets_its_ports),
      TEST(an_odd_name_never_becomes_a_line), TEST(a_name_service_is_not_asked))
