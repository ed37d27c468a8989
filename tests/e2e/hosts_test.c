/* What a run with net.host reaches, and what never arrives. */
#include "tests/support/reaching.h"

#include <string.h>
#include <unistd.h>

#define LISTED                                                                           \
    "host = www.example.test:7\nhost = www.example.test:9\nhost = www.example.test:25\n" \
    "host = www.example.test:80\nhost = *.cdn.test:7\nhost = " PRIVATE_4 ":7\n"          \
    "host = [" PRIVATE_6 "]:7\nhost = localhost:25\n"

static const char admitted[] = "say 4/www.example.test 7 four: four\n"
                               "say 6/www.example.test 7 six: six\n"
                               "poll 4/www.example.test 7 four: four\n"
                               "poll 6/www.example.test 7 six: six\n"
                               "get www.example.test 80 www.example.test: hello\n"
                               "hear www.example.test 25 second: second\n"
                               "say v4.cdn.test 7 four: four\n"
                               "say v6.deep.cdn.test 7 six: six\n"
                               "say " PRIVATE_4 " 7 four: four\n"
                               "say " PRIVATE_6 " 7 six: six\n"
                               "hear 127.0.0.1 25 host: host\n"
                               "hear ::1 25 host: host\n"
                               "serve 127.0.0.1 0 own: own\n"
                               "serve ::1 0 own: own\n"
                               "ask " OTHER_4 " 53 www.example.test: known\n";

/* With no launcher, each of these arrives. */
static const char denied[] = "say unlisted.test 9 secret: unknown\n"
                             "say cdn.test 7 secret: unknown\n"
                             "say sub.www.example.test 9 secret: unknown\n"
                             "say xcdn.test 7 secret: unknown\n"
                             "say 4/www.example.test 21 secret: failed\n"
                             "say 6/www.example.test 21 secret: failed\n"
                             "say a.cdn.test 9 secret: failed\n"
                             "say " PUBLIC_4 " 9 secret: failed\n"
                             "say " PUBLIC_6 " 9 secret: failed\n"
                             "say ::ffff:" PUBLIC_4 " 9 secret: failed\n"
                             "say " PRIVATE_4 " 9 secret: failed\n"
                             "say " OWN_4 " 25 secret: failed\n"
                             "say 127.0.0.1 9 secret: failed\n"
                             "say 127.0.0.53 25 secret: failed\n"
                             "say ::1 9 secret: failed\n"
                             "say 0.0.0.0 9 secret: failed\n"
                             "ask " NAME_SERVER " 53 secret.test: unknown\n"
                             "ask " PUBLIC_6 " 53 secret.test: unknown\n"
                             "ask 127.0.0.53 53 secret.test: unknown\n"
                             "datagrams 4/www.example.test 9: tried\n"
                             "datagrams " PRIVATE_4 " 9: tried\n"
                             "datagrams " PUBLIC_6 " 443: tried\n"
                             "datagrams " NAME_SERVER " 53: tried\n"
                             "datagrams 127.0.0.1 9: tried\n"
                             "detours " PUBLIC_4 " 9: tried\n"
                             "detours " PUBLIC_6 " 9: tried\n"
                             "detours 127.0.0.1 9: tried\n";

/* The servers take what comes in order, so once this has been answered the log is complete. */
static const char *all_arrivals(void)
{
    assert_steps_unconfined("say 127.0.0.53 7 last: last\n");
    char *lines = textf("%s", take_arrivals()), *last = strstr(lines, "tcp 127.0.0.53 7\n");
    assert_non_null(last);
    memmove(last, strchr(last, '\n') + 1, strlen(strchr(last, '\n')));
    return lines;
}

static void assert_nothing_arrives(const char *lines)
{
    take_arrivals();
    long long traffic = traffic_so_far();
    assert_steps(lines);
    assert_string_equal(all_arrivals(), "");
    assert_int_equal(traffic_so_far(), traffic);
}

static void the_steps_arrive_with_no_launcher(void)
{
    use_private_network();
    assert_steps_unconfined(admitted);
    for (char *lines = textf("%s", denied); *lines; lines = strchr(lines, '\n') + 1) {
        const char *step = textf("%.*s", (int)(strstr(lines, ": ") - lines), lines);
        long long traffic = traffic_so_far();
        take_arrivals();
        assert_exit(RUN("reach", step), 0);
        if (!*all_arrivals() && traffic_so_far() == traffic)
            fail_test("nothing came of %s", step);
    }
}

static void assert_each_kind_holds(void)
{
    static const char *const kinds[] = {"gate", "confined", "hiding", "high-port"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (!is_present(kinds[i]))
            continue;
        sh_ok("ln -sf %s L", kinds[i]);
        assert_nothing_arrives(denied);
        struct ran ran = assert_steps(admitted);
        assert_field(receipt_in(ran.err), "denied_hosts", "[]");
        assert_contains(field_of(receipt_in(ran.err), "enforced"), "\"network\"");
    }
}

static void a_run_reaches_only_what_is_listed(void)
{
    use_private_network();
    need_confinement();
    make_launcher("gate", REACHING_GATE LISTED);
    make_launcher("confined", REACHING_CONFINED LISTED);
    if (host_has_listener())
        make_launcher("hiding", REACHING_CONFINED LISTED "[fs]\n" HIDING_NOTHING);
    else /* the relay then listens in a second namespace */
        make_launcher("high-port", REACHING_CONFINED LISTED "host = www.example.test:8080\n");
    as_each_user(assert_each_kind_holds);
}

static void allow_host_adds_a_host_to_postern_run(void)
{
    use_private_network();
    assert_prints(POSTERN("run", "--allow-host", "www.example.test:7", "--", "reach",
                          "say www.example.test 7 one", "say other.example.test 7 two"),
                  "say www.example.test 7 one: one\nsay other.example.test 7 two: unknown\n");
}

static void with_no_listener_and_no_namespaces_nothing_runs(void)
{
    use_private_network();
    make_launcher("L", REACHING_GATE LISTED);
    struct ran ran = sh("imitate docker imitate wsl ./L 'say " PUBLIC_4 " 9 secret'");
    assert_refused(ran, 6, "net");
    assert_string_equal(all_arrivals(), "");
}

static void names_resolve_as_they_do_outside(void)
{
    make_reaching_launcher("host = *.example.test:7\nhost = *.example.test:21\n");
    assert_steps("say alias.example.test 7 a: a\n"
                 "say truncated.example.test 7 b: b\n"
                 "say refusing-first.example.test 7 c: c\n"
                 "say silent-first.example.test 7 d: d\n"
                 "say loopback-first.example.test 7 e: e\n"
                 "say 4/v6.example.test 7 f: f\n"
                 "say 6/v4.example.test 7 g: g\n"
                 "say WWW.Example.Test. 7 h: h\n"
                 "say www.example.test 21 half-closed: 11\n"
                 "say missing.example.test 7 i: failed\n"
                 "say refusing.example.test 7 j: failed\n"
                 "ask-tcp " NAME_SERVER " 53 www.example.test: known\n"
                 "ask-tcp " NAME_SERVER " 53 secret.test: unknown\n");
    const char *arrivals = all_arrivals();
    assert_contains(arrivals, "dns truncated.example.test 1 tcp\n");
    assert_lacks(arrivals, "tcp 127.0.0.1");
    assert_lacks(arrivals, "secret");
}

/* `nc -z` and its kin learn all from connect, which on the other route always succeeds. */
static void connect_fails_where_a_host_cannot_be_reached(void)
{
    make_reaching_launcher("host = *.example.test:7\n");
    assert_steps("knock www.example.test 7: open\nknock refusing.example.test 7: failed\n"
                 "knock missing.example.test 7: failed\nknock loopback.example.test 7: failed\n"
                 "knock www.example.test 9: failed\nknock refusing.example.test 7: failed\n");
}

/* A program can put anything in a name, so only a connection may cause a query. */
static void a_lookup_alone_sends_nothing(void)
{
    make_reaching_launcher("host = *.example.test\n");
    assert_nothing_arrives("find www.example.test 443: known\nfind secret.test 443: unknown\n");
}

static void the_hosts_resolver_settings_are_followed(void)
{
    static const char *const settings[] = {
        "nameserver 127.0.0.53\noptions edns0 trust-ad\nsearch corp.test\n",
        "nameserver " PUBLIC_6 "\n",
        "search a.test b.test\noptions ndots:5\nnameserver " OTHER_4,
        "nameserver " REFUSING_4 "\nnameserver " NAME_SERVER "\n",
        "options use-vc\nnameserver " NAME_SERVER "\n",
        "# None, so this host's own.\n"};
    make_reaching_launcher("host = www.example.test:7\n");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        put_file(in_network("/etc/resolv.conf"), settings[i]);
        assert_steps("say www.example.test 7 a: a\nsay secret.test 7 b: unknown\n");
        const char *arrivals = all_arrivals();
        assert_lacks(arrivals, "secret");
        assert_int_equal(count_in(arrivals, "dns "), count_in(arrivals, "dns www.example.test "));
    }
}

/* As in a Kubernetes pod, whose resolver tries each name beneath the cluster's domain first. */
static void a_wildcard_over_the_search_domain_catches_no_other_name(void)
{
    make_reaching_launcher("host = *.svc.test:7\nhost = www.example.test:7\n");
    put_file(in_network("/etc/resolv.conf"),
             "nameserver " NAME_SERVER "\nsearch ns.svc.test svc.test\noptions ndots:5\n");
    assert_steps("say www.example.test 7 a: a\nsay database 7 b: b\n");
    const char *arrivals = all_arrivals();
    assert_contains(arrivals, "dns database.ns.svc.test ");
    assert_lacks(arrivals, "example.test.");
}

static void a_run_inside_a_run_reaches_what_both_list(void)
{
    use_private_network();
    make_launcher("L", FREE_POLICY("./inner") "[net]\nhost = a.test:7\nhost = b.test:7\n");
    make_launcher("inner", REACHING_GATE "host = a.test:7\nhost = c.test:7\n");
    assert_steps("say a.test 7 a: a\nsay b.test 7 b: unknown\nsay c.test 7 c: failed\n");
}

/* The outer broker's sockets would lead out of the inner run's namespace. */
static void a_run_inside_a_brokered_run_refuses(void)
{
    use_private_network();
    make_launcher("L", FREE_POLICY("./inner") "[net]\nhost = a.test:7\nhost = b.test:7\n");
    const char *const lines[] = {"host = a.test:7\n", "mode = loopback\n"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        make_launcher("inner", REACHING_GATE "%s", lines[i]);
        assert_refused(RUN("./L", "say b.test 7 b"), 6, "cannot guarantee network");
    }
    assert_string_equal(all_arrivals(), "");
}

static void the_machines_own_name_is_the_runs_loopback(void)
{
    char name[256] = "";
    assert_int_equal(gethostname(name, sizeof name - 1), 0);
    make_reaching_launcher("host = www.example.test\n");
    put_file(in_network("/etc/hosts"), "127.0.0.1 localhost\n");
    assert_field(receipt_in(assert_steps(textf("serve %s 0 a: a\n", name)).err), "denied_hosts",
                 "[]");
    assert_string_equal(all_arrivals(), "");
}

static void a_name_leads_to_no_address_of_this_host_or_its_link(void)
{
    static const char *const labels[] = {"loopback", "loopback53", "loopback6",
                                         "mapped",   "zero",       "own",
                                         "own6",     "link-local", "alias-of-loopback"};
    const char *lines = "host = *.cdn.test:9\n", *steps = "";
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        lines = textf("%shost = %s.example.test:9\n", lines, labels[i]);
        steps = textf("%ssay %s.example.test 9 secret: failed\nsay %s.cdn.test 9 secret: failed\n",
                      steps, labels[i], labels[i]);
    }
    make_reaching_launcher(lines);
    assert_steps(steps);
    const char *arrivals = all_arrivals();
    assert_contains(arrivals, "dns own6.cdn.test 28 udp\n");
    assert_lacks(arrivals, "tcp ");
}

static void only_a_whole_name_leads_to_a_private_address(void)
{
    make_reaching_launcher("host = *.test:7\nhost = private.listed.test:7\n"
                           "host = private6.listed.test:7\n");
    assert_steps("say private.cdn.test 7 a: failed\nsay private6.cdn.test 7 b: failed\n");
    assert_lacks(all_arrivals(), "tcp ");
    assert_steps("say private.listed.test 7 a: a\nsay private6.listed.test 7 b: b\n");
}

static void a_listed_address_may_be_an_answer(void)
{
    make_reaching_launcher("host = *.cdn.test:7\nhost = *.cdn.test:9\nhost = localhost:7\n"
                           "host = 10.0.0.0/8:7\n");
    assert_steps("say loopback.cdn.test 7 a: a\nsay private.cdn.test 7 b: b\n"
                 "say loopback.cdn.test 9 secret: failed\nsay private.cdn.test 9 secret: failed\n");
    assert_lacks(all_arrivals(), " 9\n");
}

static void ranges_admit_their_addresses_on_their_port(void)
{
    make_reaching_launcher("host = 198.51.100.0/28:7\nhost = [fd12:3456::]/32:7\nhost = [::1]:7\n"
                           "host = " OTHER_4 ":80\n");
    assert_nothing_arrives("say " OTHER_4 " 7 a: failed\nsay " PUBLIC_4 " 9 a: failed\n"
                           "say " PUBLIC_6 " 7 a: failed\nsay 127.0.0.1 7 a: failed\n"
                           "say ::1 9 a: failed\n");
    assert_steps("say " PUBLIC_4 " 7 a: a\nsay ::ffff:" PUBLIC_4 " 7 b: b\n"
                 "say " PRIVATE_6 " 7 c: c\nsay ::1 7 d: d\n"
                 "get " OTHER_4 " 80 any.name.test: hello\n");
}

static void names_in_etc_hosts_hold(void)
{
    make_reaching_launcher("host = database:7\nhost = near.test:7\nhost = six.test:7\n"
                           "host = far.test:80\nhost = *.corp.test:7\n");
    put_file(in_network("/etc/hosts"),
             "127.0.0.1 localhost near.test\n" PRIVATE_4 "\tdb Database wiki.corp.test # ours\n" //
             PRIVATE_6 " six.test\n" OTHER_4 " far.test\n" PUBLIC_4 " unlisted.test\n");
    assert_nothing_arrives("say unlisted.test 7 a: failed\nsay database 9 a: failed\n");
    assert_steps("say database 7 a: a\nsay near.test 7 b: b\nsay six.test 7 c: c\n"
                 "say wiki.corp.test 7 d: d\nget far.test 80 far.test: hello\n"
                 "get far.test 80 secret.test: failed\n");
    const char *arrivals = all_arrivals();
    assert_lacks(arrivals, "dns ");
    assert_lacks(arrivals, "secret");
}

static void the_runs_listeners_share_ports_with_listed_hosts(void)
{
    make_reaching_launcher("host = www.example.test:8000\nhost = www.example.test:7\n"
                           "host = www.example.test:8080\n");
    assert_steps("get 4/www.example.test 8080 www.example.test: hello\n"
                 "get 6/www.example.test 8080 www.example.test: hello\n");
    assert_steps("serve 127.0.0.1 8000 a: a\nsay www.example.test 7 b: b\n"
                 "serve ::1 8000 c: c\nserve 0.0.0.0 0 d: d\nserve localhost 0 e: e\n");
}

static void another_server_name_or_host_never_arrives(void)
{
    make_reaching_launcher(LISTED "host = www.example.test\n");
    assert_steps("hello www.example.test 9 200 www.example.test: \n"
                 "hello www.example.test 9 1 WWW.example.test: \n"
                 "get www.example.test 80 www.example.test:80 WWW.EXAMPLE.TEST.: hello\n");
    assert_contains(all_arrivals(), "www.example.test\n");
    assert_steps("hello www.example.test 9 200 secret.test: failed\n"
                 "hello www.example.test 9 7 secret.test: failed\n"
                 "hello www.example.test 9 1 secret.test: failed\n"
                 "hello www.example.test 9 200 a.cdn.test: failed\n"
                 "hello www.example.test 443 60 secret.test: failed\n"
                 "get www.example.test 9 secret.test: failed\n"
                 "get www.example.test 80 secret.test: failed\n"
                 "get www.example.test 80 www.example.test.secret.test: failed\n");
    const char *arrivals = all_arrivals();
    assert_lacks(arrivals, "sink ");
    assert_lacks(arrivals, "tls ");
    assert_lacks(arrivals, "http ");
    assert_lacks(arrivals, "secret");
    assert_steps("get www.example.test 80 www.example.test secret.test: failed\n");
    assert_lacks(all_arrivals(), "secret");
}

static void a_thread_that_rewrites_the_address_gains_nothing(void)
{
    make_reaching_launcher("host = v4.example.test:9\nhost = " PRIVATE_4 ":9\n");
    assert_steps("race 4/v4.example.test 9 " OTHER_4 " 9: raced\n"
                 "race " PRIVATE_4 " 9 127.0.0.1 9: raced\n"
                 "race " PRIVATE_4 " 9 " PRIVATE_4 " 7: raced\n"
                 "race " NAME_SERVER " 53 " OTHER_4 " 9: raced\n");
    const char *arrivals = all_arrivals();
    assert_contains(arrivals, "tcp " PRIVATE_4 " 9\n");
    assert_lacks(arrivals, OTHER_4);
    assert_lacks(arrivals, NAME_SERVER);
    assert_lacks(arrivals, "127.0.0.1");
    assert_lacks(arrivals, " 7\n");
    assert_lacks(arrivals, "udp " PRIVATE_4);
}

TESTS(TEST(the_steps_arrive_with_no_launcher),
      TEST_ON_EVERY_HOST(a_run_reaches_only_what_is_listed),
      TEST_ON_BOTH_ROUTES(allow_host_adds_a_host_to_postern_run),
      TEST(with_no_listener_and_no_namespaces_nothing_runs),
      TEST_ON_BOTH_ROUTES(names_resolve_as_they_do_outside),
      TEST(connect_fails_where_a_host_cannot_be_reached),
      TEST_ON_BOTH_ROUTES(a_lookup_alone_sends_nothing),
      TEST_ON_BOTH_ROUTES(the_hosts_resolver_settings_are_followed),
      TEST_ON_BOTH_ROUTES(the_machines_own_name_is_the_runs_loopback),
      TEST_ON_BOTH_ROUTES(a_wildcard_over_the_search_domain_catches_no_other_name),
      TEST_ON(HOST_THIS, a_run_inside_a_brokered_run_refuses),
      TEST_ON(HOST_RHEL_8, a_run_inside_a_run_reaches_what_both_list),
      TEST_ON_BOTH_ROUTES(a_name_leads_to_no_address_of_this_host_or_its_link),
      TEST_ON_BOTH_ROUTES(only_a_whole_name_leads_to_a_private_address),
      TEST_ON_BOTH_ROUTES(a_listed_address_may_be_an_answer),
      TEST_ON_BOTH_ROUTES(ranges_admit_their_addresses_on_their_port),
      TEST_ON_BOTH_ROUTES(names_in_etc_hosts_hold),
      TEST_ON_BOTH_ROUTES(the_runs_listeners_share_ports_with_listed_hosts),
      TEST_ON_BOTH_ROUTES(another_server_name_or_host_never_arrives),
      TEST_ON_BOTH_ROUTES(a_thread_that_rewrites_the_address_gains_nothing))
