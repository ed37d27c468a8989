/* Names in search domains, and the names under which a receipt lists what was denied. */
#include "tests/support/reaching.h"

static void start_with(const char *lines, const char *resolver_lines)
{
    skip_in(LATER_PASSES);
    make_reaching_launcher(lines);
    put_file(in_network("/etc/resolv.conf"),
             textf("nameserver " NAME_SERVER "\n%s", resolver_lines));
}

static void assert_denials(const char *steps, const char *entries)
{
    assert_field(receipt_in(assert_steps(steps).err), "denied_hosts", textf("[%s]", entries));
}

static void a_lookup_in_every_search_domain_is_one_entry(void)
{
    start_with("host = www.example.test\n", "search ns.svc.test svc.test\noptions ndots:5\n");
    struct ran ran = assert_steps("find secret.example 7: unknown\n");
    const char *denials = field_of(receipt_in(ran.err), "denied_hosts");
    assert_contains(denials, "{\"host\":\"secret.example\",");
    assert_int_equal(count_in(denials, "{"), 1);
    assert_int_equal(count_in(ran.err, "postern: denied "), 1);
}

static void an_unlisted_name_does_not_resolve_beneath_a_wildcard(void)
{
    start_with("host = *.corp.test:7\n", "search corp.test\n");
    assert_denials("find secret.example 7: unknown\n", denial_entry("secret.example", "null", 1));
    assert_string_equal(take_arrivals(), "");
}

/* Otherwise the resolver would stop at the first search domain, whichever has the name. */
static void in_a_search_domain_a_wildcard_admits_only_names_that_exist(void)
{
    start_with("host = *.corp.test:7\n", "search corp.test\n");
    assert_steps("find missing.corp.test. 7: unknown\nsay wiki 7 a: a\n");
}

static void a_short_name_may_be_the_host(void)
{
    start_with("host = wiki.corp.test:80\nhost = api.eu.corp.test:80\n",
               "search corp.test\noptions ndots:2\n");
    assert_denials("get wiki 80 wiki: hello\nget api.eu 80 api.eu: hello\n", "");
    assert_denials("get wiki 80 api.eu: failed\n", denial_entry("api.eu", "80", 1));
}

static void a_short_name_may_be_the_host_beneath_a_wildcard(void)
{
    start_with("host = *.lab.test:80\n", "search corp.test lab.test\n");
    assert_denials("get bench 80 bench: hello\n", "");
}

/* Otherwise any name at all would pass, once the search domain was added for the connection. */
static void a_dotted_short_name_is_refused_beneath_a_wildcard(void)
{
    start_with("host = *.corp.test:80\n", "search corp.test\n");
    assert_denials("get secret.example.corp.test 80 secret.example.corp.test: hello\n"
                   "get secret.example.corp.test 80 secret.example: failed\n",
                   denial_entry("secret.example", "80", 1));
    assert_lacks(take_arrivals(), "http secret.example ");
}

static void a_short_name_that_means_another_host_is_refused(void)
{
    start_with("host = *.lab.test:80\nhost = api.eu.corp.test:80\n", "search corp.test lab.test\n");
    assert_steps("get localhost.lab.test. 80 localhost: failed\n"
                 "get 2130706433.lab.test. 80 2130706433: failed\n"
                 "get api.eu.corp.test. 80 api.eu: failed\n");
    assert_lacks(take_arrivals(), "http ");
}

/* These names have no address of IPv6, which is no reason to look further. */
static void a_search_ends_at_the_first_name_with_any_address(void)
{
    start_with("host = v4.example.test:7\nhost = qualified:7\n",
               "search corp.test lab.test\noptions ndots:5\n");
    assert_steps("say v4.example.test. 7 a: a\nsay qualified. 7 b: b\n");
    const char *arrivals = take_arrivals();
    assert_contains(arrivals, "dns qualified.corp.test 1 udp\n");
    assert_lacks(arrivals, "dns v4.example.test.corp.test");
    assert_lacks(arrivals, "lab.test");
}

static void indented_and_empty_search_lines_are_ignored(void)
{
    start_with("host = wiki.corp.test:80\n", "search corp.test\n search lab.test\nsearch \n");
    assert_denials("get wiki 80 wiki: hello\n", "");
}

static void the_machines_own_domain_is_searched_by_default(void)
{
    start_with("host = wiki.corp.test:80\nhost = qualified:7\n", "");
    need_root();
    assert_prints(sh("unshare -u sh -c 'hostname box.corp.test && "
                     "./L \"get wiki 80 wiki\" \"say qualified 7 a\"'"),
                  "get wiki 80 wiki: hello\nsay qualified 7 a: a\n");
}

/* NetworkManager puts a new file in the place of the old. The mount is the private network's. */
static void a_replaced_resolver_file_is_followed(void)
{
    start_with("host = *.example.test:7\n", "");
    need_root();
    struct job *job = START("./L", "pause www.example.test 7 a", "say truncated.example.test 7 b");
    await_output(job, "paused");
    put_file("replacement", "nameserver " OTHER_4 "\n");
    sh_ok("mount --bind replacement /etc/resolv.conf");
    send_input(job, "\n");
    assert_contains(finish_job(job).out, "7 b: b\n");
    assert_contains(take_arrivals(), "tcp " OTHER_4 " 53\n");
}

/* As in many containers, /etc/hosts still has ::1. The setting is the private network's own. */
static void names_work_where_version_6_is_off(void)
{
    start_with("host = *.example.test:7\n", "");
    need_root();
    sh_ok("echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6");
    assert_steps("say www.example.test 7 a: a\nsay v6.example.test 7 b: failed\n"
                 "serve localhost 0 c: c\n");
}

static void a_brokered_loopback_has_localhost_without_ipv6(void)
{
    start_with("mode = loopback\n", "");
    need_root();
    sh_ok("echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6");
    assert_steps("serve localhost 0 a: a\nserve ::1 0 b: b\nserve ::1 7 c: c\n");
}

/* The host has a server on port 7, and none on port 1. */
static void assert_only_served_ports_are_denials(void)
{
    assert_denials("knock 127.0.0.1 1: failed\nknock ::1 1: failed\nknock 127.0.0.1 9100: failed\n"
                   "hold 127.0.0.1 0: failed\nhold ::1 0: failed\nhold 127.0.0.1 9101: failed\n",
                   "");
    assert_denials("say 127.0.0.1 7 a: failed\n", denial_entry("localhost", "7", 1));
}

static void a_closed_port_of_the_loopback_is_no_denial(void)
{
    start_with("host = www.example.test:7\n", "");
    as_each_user(assert_only_served_ports_are_denials);
}

static void a_hello_with_no_name_is_a_denial_on_port_443(void)
{
    start_with("host = www.example.test\nhost = www.example.test:9\n", "");
    assert_denials("hello www.example.test 9 200 : \nhello www.example.test 443 200 : failed\n",
                   denial_entry("www.example.test", "443", 1));
}

static void both_lists_of_a_run_are_attested(void)
{
    start_with("host = www.example.test:7\n[receipt]\nto = ../receipt.json\noutputs = out\n", "");
    put_file("out", "result");
    assert_steps("say www.example.test 7 a: a\nfind secret.test 7: unknown\n");
    const char *predicate = field_of(sh_ok("postern attest ../receipt.json"), "predicate");
    assert_contains(predicate, connection_entry("www.example.test", 7, 1, 1, 1));
    assert_contains(predicate, denial_entry("secret.test", "null", 1));
}

FIRST_PASS_TESTS(TEST_ON(HOST_DOCKER, a_brokered_loopback_has_localhost_without_ipv6),
                 TEST_ON_BOTH_ROUTES(a_lookup_in_every_search_domain_is_one_entry),
                 TEST_ON_BOTH_ROUTES(an_unlisted_name_does_not_resolve_beneath_a_wildcard),
                 TEST_ON_BOTH_ROUTES(in_a_search_domain_a_wildcard_admits_only_names_that_exist),
                 TEST_ON_BOTH_ROUTES(a_short_name_may_be_the_host),
                 TEST_ON_BOTH_ROUTES(a_short_name_may_be_the_host_beneath_a_wildcard),
                 TEST_ON_BOTH_ROUTES(a_dotted_short_name_is_refused_beneath_a_wildcard),
                 TEST(a_short_name_that_means_another_host_is_refused),
                 TEST(a_search_ends_at_the_first_name_with_any_address),
                 TEST(indented_and_empty_search_lines_are_ignored),
                 TEST(the_machines_own_domain_is_searched_by_default),
                 TEST_ON_BOTH_ROUTES(a_replaced_resolver_file_is_followed),
                 TEST_ON_BOTH_ROUTES(names_work_where_version_6_is_off),
                 TEST_ON_BOTH_ROUTES(a_closed_port_of_the_loopback_is_no_denial),
                 TEST_ON_BOTH_ROUTES(a_hello_with_no_name_is_a_denial_on_port_443),
                 TEST(both_lists_of_a_run_are_attested))
