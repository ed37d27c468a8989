/* Going through the caller's proxy. Only the proxies can resolve a name that starts `proxied`. */
#include "tests/support/reaching.h"

#include <stdlib.h>

#define LISTED                                                                      \
    "host = *.example.test:7\nhost = *.example.test:25\nhost = *.example.test:80\n" \
    "host = *.example.test\nhost = localhost:7\nhost = [" PUBLIC_6 "]:7\nhost = " PRIVATE_4 ":7\n"
#define OPEN_PROXY "http://" OTHER_4 ":3128"
#define GUARDED_PROXY(credentials) "http://" credentials "@private.proxy.test:3129/"

static void listed_hosts_are_reached_through_the_proxy(void)
{
    static const char *const proxies[][2] = {{"HTTPS_PROXY", OPEN_PROXY},
                                             {"https_proxy", "http://[" PUBLIC_6 "]:3128"},
                                             {"HTTP_PROXY", "http://localhost:3128"},
                                             {"http_proxy", GUARDED_PROXY("user:p%40ss")}};
    make_reaching_launcher(LISTED);
    for (size_t i = 0; i < sizeof proxies / sizeof *proxies; i++) {
        setenv(proxies[i][0], proxies[i][1], 1);
        struct ran ran = assert_steps("say proxied.example.test 7 abc: abc\n"
                                      "hear proxied.example.test 25 b: b\n"
                                      "say " PUBLIC_6 " 7 c: c\nsay 127.0.0.1 7 d: d\n"
                                      "say secret.test 7 e: unknown\n"
                                      "say " OTHER_4 " 3128 secret: failed\n");
        const char *arrivals = take_arrivals();
        assert_contains(arrivals, "proxy CONNECT proxied.example.test:7\n");
        assert_contains(arrivals, "proxy CONNECT [" PUBLIC_6 "]:7\n");
        assert_int_equal(count_in(arrivals, "proxy CONNECT"), 3);
        assert_lacks(arrivals, "dns proxied");
        assert_contains(ran.err, connection_entry("proxied.example.test", 7, 1, 3, 3));
        assert_lacks(ran.err, "p%40ss");
        unsetenv(proxies[i][0]);
    }
}

static void each_web_port_has_its_own_variable(void)
{
    make_reaching_launcher(LISTED);
    setenv("HTTP_PROXY", OPEN_PROXY, 1);
    setenv("HTTPS_PROXY", "http://" PRIVATE_4 ":3128", 1);
    assert_steps("get proxied.example.test 80 proxied.example.test: hello\n");
    assert_contains(take_arrivals(), "tcp " OTHER_4 " 3128\n");
    assert_exit(RUN("./L", "hello proxied.example.test 443 200 proxied.example.test"), 0);
    assert_contains(take_arrivals(), "tcp " PRIVATE_4 " 3128\n");
}

static void all_proxy_stands_in_for_an_unset_variable(void)
{
    make_reaching_launcher(LISTED);
    setenv("ALL_PROXY", OPEN_PROXY, 1);
    setenv("HTTPS_PROXY", "http://" PRIVATE_4 ":3128", 1);
    assert_steps("get proxied.example.test 80 proxied.example.test: hello\n");
    assert_contains(take_arrivals(), "tcp " OTHER_4 " 3128\n");
    assert_steps("say proxied.example.test 7 a: a\n");
    assert_contains(take_arrivals(), "tcp " PRIVATE_4 " 3128\n");
    unsetenv("HTTPS_PROXY");
    setenv("ALL_PROXY", "socks5://" OTHER_4 ":3128", 1);
    assert_refused(RUN("./L", "say www.example.test 7 a"), 6, "ALL_PROXY");
}

static void a_proxy_is_no_way_round_the_screen(void)
{
    make_reaching_launcher(LISTED);
    setenv("HTTPS_PROXY", OPEN_PROXY, 1);
    setenv("HTTP_PROXY", "http://" OTHER_4 ":3130", 1);
    assert_steps("hello proxied.example.test 443 9 secret.test: failed\n"
                 "get proxied.example.test 80 secret.test: failed\n"
                 "get proxied.example.test 80 proxied.example.test secret.test: failed\n");
    assert_exit(RUN("./L", "say proxied.example.test 80 CONNECT secret.test:443 HTTP/1.1\r\n\r\n",
                    "say proxied.example.test 80 GET http://secret.test/ HTTP/1.1\r\n"
                    "Host: proxied.example.test\r\n\r\n"),
                0);
    assert_lacks(take_arrivals(), "secret");
}

static void plain_http_is_forwarded_where_connect_is_refused(void)
{
    make_reaching_launcher(LISTED);
    setenv("HTTP_PROXY", "http://" OTHER_4 ":3130", 1);
    assert_steps("get proxied.example.test 80 proxied.example.test: hello\n"
                 "say proxied.example.test 7 \1binary: failed\n");
    const char *arrivals = take_arrivals();
    assert_contains(arrivals, "proxy GET http://proxied.example.test");
    assert_contains(arrivals, "http proxied.example.test GET /hello\n");
}

/* The sink stands for a proxy that passes all after the first request on unread. */
static void credentials_go_with_one_plain_request_only(void)
{
    make_reaching_launcher(LISTED);
    setenv("HTTPS_PROXY", "http://" OTHER_4 ":3130", 1);
    setenv("HTTP_PROXY", "http://user:p%40ss@" OTHER_4 ":9", 1);
    assert_steps("get www.example.test 7 www.example.test www.example.test: \n");
    const char *arrivals = take_arrivals();
    assert_int_equal(count_in(arrivals, "http://www.example.test:7"), 2);
    assert_int_equal(count_in(arrivals, "Proxy-Authorization"), 1);
    assert_contains(arrivals, "dXNlcjpwQHNz..Connection: close..");
}

static void a_proxy_that_fails_is_not_bypassed(void)
{
    static const char *const proxies[] = {GUARDED_PROXY("user:wrong"), "http://" REFUSING_4 ":3128",
                                          "http://missing.proxy.test:3128"};
    make_reaching_launcher(LISTED);
    for (size_t i = 0; i < sizeof proxies / sizeof *proxies; i++) {
        setenv("HTTPS_PROXY", proxies[i], 1);
        assert_lacks(assert_steps("say www.example.test 7 a: failed\n").err, "wrong");
        assert_lacks(take_arrivals(), " 7\n");
    }
    setenv("HTTPS_PROXY", "socks5://user:wrong@" OTHER_4 ":3128", 1);
    struct ran ran = RUN("./L", "say www.example.test 7 a");
    assert_refused(ran, 6, "HTTPS_PROXY");
    assert_lacks(ran.err, "wrong");
}

/* Of the 16,383 names, the proxy has one and the first step another. */
static void the_proxy_is_found_after_the_last_name_is_taken(void)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher(LISTED);
    setenv("HTTPS_PROXY", GUARDED_PROXY("user:p%40ss"), 1);
    struct ran ran = assert_steps("find www.example.test 7: known\n"
                                  "exhaust " NAME_SERVER " 53 example.test: 16381\n"
                                  "say www.example.test 7 a: a\n");
    assert_contains(ran.err, "no further one resolves");
    assert_contains(take_arrivals(), "tcp " PRIVATE_4 " 3129\n");
}

static void no_proxy_names_what_goes_directly(void)
{
    make_reaching_launcher(LISTED);
    setenv("HTTPS_PROXY", OPEN_PROXY, 1);
    setenv("no_proxy", "a.example.test, .b.example.test,10.0.0.0/8", 1);
    assert_steps("say a.example.test 7 a: a\nsay x.a.example.test 7 b: b\n"
                 "say x.b.example.test 7 c: c\nsay " PRIVATE_4 " 7 d: d\n");
    assert_lacks(take_arrivals(), "proxy");
    assert_steps("say xa.example.test 7 a: a\n");
    assert_contains(take_arrivals(), "proxy CONNECT xa.example.test:7\n");
    unsetenv("no_proxy");
    setenv("NO_PROXY", "*", 1);
    assert_steps("say xa.example.test 7 a: a\n");
    assert_lacks(take_arrivals(), "proxy");
}

static void the_program_never_sees_the_proxy(void)
{
    static const char *const passing[] = {"mode = inherit", "pass = HTTPS_PROXY\npass = no_proxy"};
    use_private_network();
    for (size_t i = 0; i < sizeof passing / sizeof *passing; i++) {
        make_launcher("L", SHELL_POLICY "%s\n[net]\n" LISTED, passing[i]);
        struct ran ran = sh("HTTPS_PROXY=%s http_proxy=%s no_proxy=a.test ./L env",
                            GUARDED_PROXY("user:p%40ss"), OPEN_PROXY);
        assert_contains(ran.out, "PATH=");
        assert_lacks(ran.out, "_PROXY=");
        assert_lacks(ran.out, "_proxy=");
    }
}

static void under_sudo_the_callers_proxy_is_ignored(void)
{
    need_root();
    need_command("sudo");
    use_private_network();
    make_launcher("L", "[exec]\nprogram = %s\n[args]\nallow_extra = true\n[net]\n" LISTED,
                  in_build("tests/programs/reach"));
    put_file("sudoers", textf("Defaults !fqdn, !syslog, !pam_session, !pam_acct_mgmt\n"
                              "Defaults env_keep += HTTPS_PROXY\nnobody ALL = NOPASSWD: %s\n",
                              in_test("L")));
    setenv("HTTPS_PROXY", OPEN_PROXY, 1);
    assert_prints(sh("chmod 440 sudoers && mount --bind sudoers /etc/sudoers && setpriv "
                     "--reuid 65534 --regid 65534 --clear-groups sudo -n $PWD/L "
                     "'say www.example.test 7 a'"),
                  "say www.example.test 7 a: a\n");
    assert_lacks(take_arrivals(), "proxy");
}

TESTS(TEST_ON_BOTH_ROUTES(listed_hosts_are_reached_through_the_proxy),
      TEST(each_web_port_has_its_own_variable), TEST(all_proxy_stands_in_for_an_unset_variable),
      TEST(a_proxy_is_no_way_round_the_screen),
      TEST_ON_BOTH_ROUTES(plain_http_is_forwarded_where_connect_is_refused),
      TEST(credentials_go_with_one_plain_request_only), TEST(a_proxy_that_fails_is_not_bypassed),
      TEST_ON(HOST_RHEL_8, the_proxy_is_found_after_the_last_name_is_taken),
      TEST(no_proxy_names_what_goes_directly), TEST(the_program_never_sees_the_proxy),
      TEST(under_sudo_the_callers_proxy_is_ignored))
