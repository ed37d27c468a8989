/* What the receipt and standard error say of a run's connections. */
#include "tests/support/reaching.h"

#include <string.h>

enum { MOST_ENTRIES = 256, MORE = 20 };

static void connections_are_sorted_and_counted_exactly(void)
{
    make_reaching_launcher("host = *.example.test:7\nhost = *.example.test:21\n"
                           "host = *.example.test:25\nhost = [" PUBLIC_6 "]:7\n");
    const char *receipt = receipt_in(assert_steps("hear b.example.test 25 abc: abc\n"
                                                  "say 4/b.example.test 7 abc: abc\n"
                                                  "say 6/b.example.test 7 de: de\n"
                                                  "say a.example.test 21 abcdefghijkl: 12\n"
                                                  "say " PUBLIC_6 " 7 a: a\n"
                                                  "find unused.example.test 7: known\n"
                                                  "serve 127.0.0.1 0 own: own\n")
                                         .err);
    assert_field(receipt, "connections",
                 textf("[%s,%s,%s,%s]", connection_entry(PUBLIC_6, 7, 1, 1, 1),
                       connection_entry("a.example.test", 21, 1, 12, 3),
                       connection_entry("b.example.test", 7, 2, 5, 5),
                       connection_entry("b.example.test", 25, 1, 3, 13)));
    assert_field(receipt, "denied_hosts", "[]");
}

static void each_denial_is_counted_and_told_once(void)
{
    make_reaching_launcher("host = www.example.test:80\n");
    struct ran ran = assert_steps("ask " NAME_SERVER " 53 unlisted.test: unknown\n"
                                  "ask " NAME_SERVER " 53 Unlisted.Test: unknown\n"
                                  "say www.example.test 9 a: failed\n"
                                  "say www.example.test 9 a: failed\n"
                                  "say " PUBLIC_6 " 7 a: failed\n"
                                  "say " OTHER_4 " 80 a: failed\n"
                                  "get www.example.test 80 front.test: failed\n");
    assert_field(receipt_in(ran.err), "denied_hosts",
                 textf("[%s,%s,%s,%s,%s]", denial_entry(OTHER_4, "80", 1),
                       denial_entry(PUBLIC_6, "7", 1), denial_entry("front.test", "80", 1),
                       denial_entry("unlisted.test", "null", 2),
                       denial_entry("www.example.test", "9", 2)));
    assert_int_equal(count_in(ran.err, "postern: "), 5);
    assert_contains(ran.err, "postern: denied unlisted.test; to admit it, add to [net]: "
                             "host = unlisted.test\n");
    assert_contains(ran.err, "host = www.example.test:9\n");
    assert_contains(ran.err, "host = [" PUBLIC_6 "]:7\n");
}

static void the_line_that_is_offered_admits_the_host(void)
{
    make_reaching_launcher("host = www.example.test:80\n");
    put_file("told", assert_steps("say www.example.test 7 a: failed\n"
                                  "say " PUBLIC_6 " 80 a: failed\n")
                         .err);
    make_launcher("L", REACHING_CONFINED "%s", sh_ok("grep -o 'host = .*' told"));
    assert_steps("say www.example.test 7 a: a\nget " PUBLIC_6 " 80 a.test: hello\n");
}

static void a_name_with_odd_bytes_stays_text(void)
{
    make_reaching_launcher("host = www.example.test\n");
    struct ran ran = RUN("./L", "ask " NAME_SERVER " 53 a\033[2J\"\\\n\xff.test");
    assert_contains(field_of(receipt_in(ran.err), "denied_hosts"), "\"host\":\"a?");
    assert_int_equal(count_in(ran.err, "\n"), 2);
    assert_lacks(ran.err, "\033");
    assert_lacks(ran.err, "\xff");
}

static void both_lists_are_bounded(void)
{
    make_reaching_launcher("host = *.example.test:7\n");
    const char *steps = "";
    for (int i = 0; i < MOST_ENTRIES + MORE; i++)
        steps = textf("%ssay n%d.example.test 7 a: a\nask " NAME_SERVER " 53 n%d.test: unknown\n",
                      steps, i, i);
    struct ran ran = assert_steps(steps);
    const char *connections = field_of(receipt_in(ran.err), "connections");
    const char *denials = field_of(receipt_in(ran.err), "denied_hosts");
    assert_int_equal(count_in(connections, ".test"), MOST_ENTRIES);
    assert_int_equal(count_in(denials, ".test"), MOST_ENTRIES);
    assert_contains(connections, textf("{\"host\":\"*\",\"port\":null,\"count\":%d,"
                                       "\"bytes_sent\":%d,\"bytes_received\":%d}",
                                       MORE, MORE, MORE));
    assert_contains(denials, denial_entry("*", "null", MORE));
    assert_in_range(count_in(ran.err, "postern: "), MOST_ENTRIES, MOST_ENTRIES + 1);
}

static void hosts_that_were_never_reached_crowd_out_no_other(void)
{
    make_reaching_launcher("host = *.example.test:7\n");
    const char *steps = "";
    for (int i = 0; i < MOST_ENTRIES + MORE; i++)
        steps = textf("%ssay missing.n%d.example.test 7 a: failed\n", steps, i);
    struct ran ran = assert_steps(textf("%ssay www.example.test 7 a: a\n", steps));
    assert_field(receipt_in(ran.err), "connections",
                 textf("[%s]", connection_entry("www.example.test", 7, 1, 1, 1)));
}

static void only_this_mode_has_the_lists(void)
{
    make_reaching_launcher("host = www.example.test\n");
    assert_field(receipt_in(assert_steps("").err), "connections", "[]");
    make_launcher("L", REACHING_CONFINED "mode = loopback\n");
    assert_null(field_of(receipt_in(assert_steps("").err), "connections"));
}

static void a_log_with_connections_verifies(void)
{
    make_reaching_launcher("host = www.example.test:7\n[receipt]\nlog = ../runs.jsonl\n");
    assert_steps("say www.example.test 7 a: a\nsay unlisted.test 7 a: unknown\n");
    assert_exit(POSTERN("log", "verify", "../runs.jsonl"), 0);
    assert_contains(get_file("../runs.jsonl"), connection_entry("www.example.test", 7, 1, 1, 1));
}

TESTS(TEST_ON_BOTH_ROUTES(connections_are_sorted_and_counted_exactly),
      TEST_ON_BOTH_ROUTES(each_denial_is_counted_and_told_once),
      TEST_ON_BOTH_ROUTES(the_line_that_is_offered_admits_the_host),
      TEST(a_name_with_odd_bytes_stays_text), TEST_ON_BOTH_ROUTES(both_lists_are_bounded),
      TEST(hosts_that_were_never_reached_crowd_out_no_other), TEST(only_this_mode_has_the_lists),
      TEST(a_log_with_connections_verifies))
