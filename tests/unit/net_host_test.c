/* The key net.host: its spellings, its bearing on net.mode, and its lints. */
#include "compiler/lower/lower.h"
#include "runtime/order/host_rule.h"
#include "tests/unit/loading.h"

#define NET WHOLE "[net]\n"

static const struct loaded_policy *load_host(const char *text)
{
    return load(textf(NET "host = %s\n", text));
}

static void each_spelling_gives_the_same_policy_as_the_clean_one(void)
{
    static const struct example examples[] = {
        {"x.org", "x.org:443"},
        {"X.Org.", "x.org:443"},
        {"x.org.:0022", "x.org:22"},
        {"x.org/", "x.org:443"},
        {"x.org # the registry", "x.org:443"},
        {"HTTPS://x.org/", "x.org:443"},
        {"http://x.org", "x.org:80"},
        {"http://x.org:8080/", "x.org:8080"},
        {"ssh://x.org", "x.org:22"},
        {"git+ssh://x.org", "x.org:22"},
        {"tcp://x.org:9", "x.org:9"},
        {"https://*.X.org.", "*.x.org:443"},
        {"xn--bcher-kva.example", "xn--bcher-kva.example:443"},
        {"1password.com", "1password.com:443"},
        {"0x0.st", "0x0.st:443"},
        {"db_1:5432", "db_1:5432"},
        {"LocalHost:5432", "localhost:5432"},
        {"192.0.2.1", "192.0.2.1:443"},
        {"192.0.2.1/32:1", "192.0.2.1:1"},
        {"10.0.0.0/8", "10.0.0.0/8:443"},
        {"10.0.0.0/8:5432", "10.0.0.0/8:5432"},
        {"::1", "[::1]:443"},
        {"2001:DB8:0::1", "[2001:db8::1]:443"},
        {"http://[0:0::1]/", "[::1]:80"},
        {"[::1]/128:8080", "[::1]:8080"},
        {"fd00::/8", "[fd00::]/8:443"},
        {"fd00::/8:5432", "[fd00::]/8:5432"},
        {"[fd00::/8]:5432", "[fd00::]/8:5432"},
        {"fd00::1:0/112", "[fd00::1:0]/112:443"},
        {"[::ffff:192.0.2.1]:1", "192.0.2.1:1"},
        {"::ffff:10.0.0.0/104", "10.0.0.0/8:443"}};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const struct loaded_policy *loaded = load_host(examples[i].text);
        struct host_rule rule;
        assert_string_equal(joined(valid(loaded)->net.host), textf("%s|", examples[i].expected));
        assert_string_equal(codes_of(loaded, false), "");
        assert_true(read_host_rule(examples[i].expected, &rule));
        assert_string_equal(canonical(loaded), canonical(load(textf(NET "mode = hosts\nhost = %s",
                                                                    examples[i].expected))));
    }
}

static const struct example slips[] = {{"https://x.org/simple/", "paths: write `host = x.org`"},
                                       {"http://x.org?a=b", "paths: write `host = x.org:80`"},
                                       {"https://10.0.0.0/8", "paths: write `host = 10.0.0.0`"},
                                       {"https://me:secret@x.org", "users: write `host = x.org`"},
                                       {"https://x.org@y.org", "users: write `host = y.org`"},
                                       {"ssh://git@x.org:2222", "users: write `host = x.org:2222`"},
                                       {"git@x.org", "users: write `host = x.org:22`"},
                                       {"git@x.org:me/it.git", "paths: write `host = x.org:22`"},
                                       {"git@x.org:37/it.git", "paths: write `host = x.org:22`"},
                                       {"x.org:me/it.git", "paths: write `host = x.org:22`"},
                                       {"443", "follows its host"},
                                       {"udp://x.org:53", "only TCP"},
                                       {"gopher://x.org", "port is not known"},
                                       {"https://", "name the host"},
                                       {"::1:8080", "write `host = [::1]:8080`"},
                                       {"[fe80::1%eth0]:80", "no zone"},
                                       {"[::1", "IPv6"},
                                       {"[x.org]", "IPv6"},
                                       {"10.1.2.3/8:1", "whole range: write `host = 10.0.0.0/8:1`"},
                                       {"fd00::1/8", "whole range: write `host = [fd00::]/8`"},
                                       {"10.0.0.0:1/8", "comes last: write `host = 10.0.0.0/8:1`"},
                                       {"10.0.0.0/33", "up to 32"},
                                       {"10.0.0.0/255.0.0.0", "number of bits"},
                                       {"10.0/16", "four decimal numbers"},
                                       {"192.168.*", "write `host = 192.168.0.0/16`"},
                                       {"0.0.0.0:8080", "write `host = localhost:8080`"},
                                       {"app.localhost:8080", "write `host = localhost:8080`"},
                                       {"*.localhost:80", "write `host = localhost:80`"},
                                       {"127.1", "write `host = 127.0.0.1`"},
                                       {"010.0.0.1", "leading zeros: write `host = 10.0.0.1`"},
                                       {"2130706433", "four decimal numbers"},
                                       {"0x7f.0.0.1", "four decimal numbers"},
                                       {"1.2.3.256", "four decimal numbers"},
                                       {"b\xc3\xbc"
                                        "cher.example",
                                        "`xn--`"},
                                       {"x..org", "one dot"},
                                       {"*", "`mode = allow`"},
                                       {"*.*:443", "`mode = allow`"},
                                       {"a.*.org", "list each name"},
                                       {"x.*", "list each name"},
                                       {"*example.org", "write `host = *.example.org`"},
                                       {".example.org", "write `host = *.example.org`"},
                                       {"**.example.org", "write `host = *.example.org`"},
                                       {"api-*.example.org:1", "write `host = *.example.org:1`"},
                                       {"a.org, b.org", "give each its own"},
                                       {"a.org b.org", "give each its own"},
                                       {"a.org; b.org", "give each its own"},
                                       {"a.org:80,443", "give each its own"},
                                       {"a.org ; the registry", "starts with `#`"},
                                       {"a.org // the registry", "starts with `#`"},
                                       {"\"a.org\"", "remove the quotes"},
                                       {"$REGISTRY", "no variable"},
                                       {"-a.org", "optional"},
                                       {"http://-a.org", "optional"},
                                       {"a.org:https", "write `host = a.org`"},
                                       {"a.org:", "from 1 to 65535"},
                                       {"a.org:0", "from 1 to 65535"},
                                       {"a.org:65536", "from 1 to 65535"},
                                       {"a.org:*", "from 1 to 65535"},
                                       {"a.org:80-90", "from 1 to 65535"},
                                       {"", "give it a value"}};

static void each_slip_gets_its_cause_and_a_line_that_is_right(void)
{
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        const struct loaded_policy *loaded = load_host(slips[i].text);
        if (strcmp(codes_of(loaded, false), "P008") != 0)
            fail_test("%s gave \"%s\"", slips[i].text, codes_of(loaded, false));
        const char *help = loaded->diagnostics.items->help, *line = strstr(help, "`host = ");
        assert_contains(help, slips[i].expected);
        if (line)
            valid(load(textf(NET "%.*s", (int)strcspn(line + 1, "`"), line + 1)));
    }
    assert_contains(load(NET "mode = ports\nconnect = x.org:22")->diagnostics.items[1].help,
                    "`host = x.org:22`");
}

static void a_line_that_admits_strangers_gets_a_warning(void)
{
    for (const char *const *host =
             WORDS("*.com", "*.co.uk", "*.github.io", "*.workers.dev", "*.amazonaws.com",
                   "*.s3.amazonaws.com", "*.windows.net", "0.0.0.0/0", "128.0.0.0/1", "[::]/0",
                   "2000::/3", "169.254.0.0/16", "100.64.0.0/10:80", "fd00::/8:80");
         *host; host++)
        assert_string_equal(codes_of(load_host(*host), false), "P121");
    for (const char *const *host =
             WORDS("*.example.com", "*.example.co.uk", "*.me.github.io", "*.hub.io", "*.internal",
                   "s3.amazonaws.com", "10.0.0.0/8:80", "fc00::/7", "2001:db8::/32",
                   "*.com # postern: allow P121");
         *host; host++)
        assert_string_equal(codes_of(load_host(*host), false), "");
}

static void one_file_cannot_say_hosts_and_something_else(void)
{
    EXPECT_CODES(
        NET, {"mode = none\nhost = a.org", "P013"}, {"host = a.org\nmode = loopback", "P013"},
        {"host = a.org\nmode = allow", "P013 P200"},
        {"mode = ports\nconnect = 1\nhost = a.org", "P013"},
        {"host = a.org\n[exec]\nleftovers = keep", "P013"}, {"mode = hots\nhost = a.org", "P005"});
}

static void a_line_that_hosts_make_idle_gets_a_warning(void)
{
    EXPECT_CODES(NET, {"mode = hosts", "P109"}, {"host = a.org\nconnect = 1", "P109"},
                 {"host = a.org\nbind = 1", "P109"},
                 {"host = a.org\n[env]\npass = HTTPS_PROXY\npass = no_proxy", "P109 P109"},
                 {"host = a.org\n[env]\npass = HTTP*", ""}, {"[env]\npass = HTTPS_PROXY", ""},
                 {"host = a.org\n[sandbox]\nnamespaces = never", ""});
}

static const char *outcome(const char *includes, const char *lines, struct overlays flags)
{
    put_file("a.policy", "[net]\nhost = a.org\n");
    put_file("b.policy", "include = open.policy\n[net]\nhost = b.org\n");
    put_file("open.policy", "[net]\nmode = allow\n");
    put_file("none.policy", "[net]\nmode = none\n");
    const char *text = "";
    for (struct str rest = str_from(includes), name; str_next_word(&rest, &name);)
        text = textf("%sinclude = %.*s.policy\n", text, STR_ARG(name));
    const struct loaded_policy *loaded = load_with(textf("%s" NET "%s\n", text, lines), flags);
    if (loaded->status != LOAD_OK)
        return codes_of(loaded, false);
    return textf("%s %s%s", loaded->policy.net.mode.text.ptr, joined(loaded->policy.net.host),
                 codes_of(loaded, false));
}

static void a_file_overrules_its_includes_but_they_not_one_another(void)
{
    static const char *const cases[][3] = {
        {"a", "", "hosts a.org:443|"},
        {"a", "host = A.org\nhost = c.org:1", "hosts a.org:443|c.org:1|"},
        {"open", "host = c.org", "hosts c.org:443|"},
        {"none", "host = c.org", "hosts c.org:443|"},
        {"b a", "", "hosts b.org:443|a.org:443|"},
        {"a", "mode = none", "none P109"},
        {"a", "mode = allow", "allow P109 P200"},
        {"a open", "", "P013"},
        {"open a", "", "P013"},
        {"none a", "", "P013"},
        {"a open", "mode = hosts", "hosts a.org:443|"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcome(cases[i][0], cases[i][1], (struct overlays){0}), cases[i][2]);
}

static void flags_overrule_the_policy(void)
{
    const struct overlay host = {OVERLAY_ALLOW_HOST, "F.org"}, off = {OVERLAY_NO_NETWORK, NULL};
    assert_string_equal(outcome("a", "", FLAGS(host)), "hosts a.org:443|f.org:443|");
    assert_string_equal(outcome("", "mode = allow", FLAGS(host)), "hosts f.org:443|");
    assert_string_equal(outcome("", "mode = ports\nconnect = 1", FLAGS(host)),
                        "hosts f.org:443|P109");
    assert_string_equal(outcome("a", "mode = none", FLAGS(host)), "hosts f.org:443|P109");
    assert_string_equal(outcome("a", "host = c.org", FLAGS(off)), "none ");
    assert_string_equal(outcome("", "", FLAGS(host, off)), "P013");
}

static void the_order_has_the_lines_and_only_linux_takes_it(void)
{
    const struct policy *policy = valid(load(NET "host = http://A.org\nhost = ::1\n"
                                                 "[sandbox]\nwithout = network"));
    for (const struct target *const *target = targets; *target; target++) {
        struct order order;
        const char *refusal = lower_policy(&arena, policy, *target, &order);
        assert_int_equal(order.net_mode, NET_HOSTS);
        assert_int_equal(order.hosts.count, 2);
        assert_true(!order.profile || !strstr(order.profile, "localhost"));
        if (strcmp((*target)->platform, "linux") == 0)
            assert_null(refusal);
        else
            assert_contains(refusal, "cannot enforce net.host");
    }
}

TESTS(TEST(each_spelling_gives_the_same_policy_as_the_clean_one),
      TEST(each_slip_gets_its_cause_and_a_line_that_is_right),
      TEST(a_line_that_admits_strangers_gets_a_warning),
      TEST(one_file_cannot_say_hosts_and_something_else),
      TEST(a_line_that_hosts_make_idle_gets_a_warning),
      TEST(a_file_overrules_its_includes_but_they_not_one_another), TEST(flags_overrule_the_policy),
      TEST(the_order_has_the_lines_and_only_linux_takes_it))
