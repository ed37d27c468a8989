#include "compiler/base/array.h"
#include "runtime/order/host_rule.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <string.h>

static struct ip_address address_of(const char *text)
{
    struct ip_address address;
    if (!read_ip_address(text, strlen(text), &address))
        fail_msg("%s is not read", text);
    return address;
}

static unsigned next_random(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % bound;
}

static bool assert_read_as_libc_does(const char *text)
{
    struct ip_address ours, theirs;
    uint8_t four[4];
    bool is_address = inet_pton(AF_INET6, text, theirs.bytes) == 1;
    if (inet_pton(AF_INET, text, four) == 1) {
        theirs = version_4_address(four);
        is_address = true;
    }
    if (read_ip_address(text, strlen(text), &ours) != is_address)
        fail_msg("`%s` is %s address", text, is_address ? "an" : "no");
    if (is_address)
        assert_memory_equal(ours.bytes, theirs.bytes, sizeof ours.bytes);
    return is_address;
}

static void reads_what_inet_pton_reads(void)
{
    static const char *const pieces[] = {
        ":",   "::",    "0:",  "1:",      "fFfF:",  "00a:",  "1:2:3:", "0", "9",  "1.", "255",
        "256", "10000", "01.", "1.2.3.4", "1.2.3.", "ffff:", ".",      "g", "%1", " ",  "\x10"};
    uint64_t state = 1;
    size_t addresses = 0;
    for (int round = 0; round < 200000; round++) {
        char text[128] = "", *end = text;
        for (unsigned count = next_random(&state, 9); count; count--)
            end = stpcpy(end, pieces[next_random(&state, round % 2 ? 9 : COUNT_OF(pieces))]);
        addresses += assert_read_as_libc_does(text);
    }
    assert_true(addresses > 2000);
    assert_true(assert_read_as_libc_does("1:2:3:4:5:6:1.2.3.4"));
    assert_false(assert_read_as_libc_does("1:2:3:4:5:6:7:1.2.3.4"));
    assert_false(assert_read_as_libc_does("1:2:3:4::5:6:7:8"));
}

static void writes_what_inet_ntop_writes(void)
{
    uint64_t state = 1;
    for (unsigned round = 0; round < 256 * 16; round++) {
        struct ip_address address = {{0}};
        for (unsigned i = 0; i < 16; i++)
            if (round >> i / 2 & 1)
                address.bytes[i] = (uint8_t)(next_random(&state, 256) >> next_random(&state, 9));
        char ours[ADDRESS_TEXT_SIZE], theirs[INET6_ADDRSTRLEN];
        struct ip_address again = address_of(write_ip_address(&address, ours));
        assert_memory_equal(again.bytes, address.bytes, sizeof address.bytes);
        /* glibc still writes ::/96 in the dotted form that RFC 4291 gave up. */
        if (!strchr(inet_ntop(AF_INET6, address.bytes, theirs, sizeof theirs), '.'))
            assert_string_equal(ours, theirs);
        address = version_4_address(address.bytes);
        assert_string_equal(write_ip_address(&address, ours),
                            inet_ntop(AF_INET, address.bytes + 12, theirs, sizeof theirs));
    }
}

static void knows_where_an_address_leads(void)
{
    static const char *const by_scope[][24] = {
        [SCOPE_PUBLIC] = {"9.255.255.255", "100.63.0.1", "100.128.0.1", "172.32.0.1", "223.0.0.1",
                          "2001:db8::1", "64:ff9b::192.0.2.1", "2002:c000:201::", "192.0.1.1",
                          "198.17.255.255", "198.20.0.0", "168.63.129.17", "2001:200::", "2000::1",
                          "64:ff9b:1::192.0.2.1"},
        [SCOPE_PRIVATE] = {"10.0.0.1", "100.127.0.1", "172.31.0.1", "192.168.0.1", "fd00::1",
                           "fc00::", "fec0::1", "::ffff:10.0.0.1", "2002:a00:1::", "198.18.0.0",
                           "198.19.255.255", "100.100.100.100", "64:ff9b:1:a00:0:100:c000:201"},
        [SCOPE_LOOPBACK] = {"127.9.9.9", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1",
                            "64:ff9b::127.0.0.1", "2002:7f00:1::"},
        [SCOPE_LINK] = {"169.254.1.1",
                        "0.0.0.1",
                        "224.0.0.1",
                        "255.255.255.255",
                        "fe80::1",
                        "febf::1",
                        "ff02::1",
                        "::2",
                        "64:ff9b:1::169.254.1.1",
                        "192.0.0.192",
                        "100.100.100.200",
                        "168.63.129.16",
                        "fd00:ec2::254",
                        "fd20:ce::254",
                        "fd00:c1::a9fe:a9fe",
                        "::ffff:0:127.0.0.1",
                        "100::1",
                        "2001::80ff:fffe",
                        "2001:1ff::",
                        "5f00::1",
                        "fe00::1"}};
    for (size_t scope = 0; scope < COUNT_OF(by_scope); scope++)
        for (const char *const *text = by_scope[scope]; *text; text++) {
            struct ip_address address = address_of(*text);
            if (scope_of_address(&address) != scope)
                fail_msg("%s has the scope %d", *text, scope_of_address(&address));
        }
}

static void a_rule_has_one_spelling(void)
{
    static const char *const others[] = {"",
                                         ":",
                                         "a.org",
                                         "a.org:",
                                         "a.org:0",
                                         "a.org:0443",
                                         "a.org:65536",
                                         "A.org:1",
                                         "a.org.:1",
                                         "a..org:1",
                                         "*:1",
                                         "*.:1",
                                         "*.*.org:1",
                                         "*a.org:1",
                                         "a.1:1",
                                         "a.0x1f:1",
                                         "127.1:1",
                                         "010.0.0.1:1",
                                         "10.0.0.1/8:1",
                                         "10.0.0.1/32:1",
                                         "10.0.0.0/:1",
                                         "::1:1",
                                         "[1.2.3.4]:1",
                                         "[::ffff:1.2.3.4]:1",
                                         "[0::1]:1",
                                         "[FD00::]:1",
                                         "[::1]/128:1",
                                         "[::/0]:1",
                                         "[]:1"};
    struct host_rule rule;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (read_host_rule(others[i], &rule))
            fail_msg("`%s` is read", others[i]);
}

static void a_name_has_the_limits_of_dns(void)
{
    char name[LONGEST_HOST_NAME + 1];
    memset(name, 'a', sizeof name);
    assert_true(is_host_name(name, 63));
    assert_false(is_host_name(name, 64));
    name[63] = name[127] = name[191] = '.';
    assert_true(is_host_name(name, LONGEST_HOST_NAME));
    assert_false(is_host_name(name, LONGEST_HOST_NAME + 1));
}

static void a_rule_admits_only_what_it_names(void)
{
    static const struct {
        const char *line, *host;
        uint16_t port;
        bool is_admitted;
    } cases[] = {{"a.org:443", "a.org", 443, true},
                 {"a.org:443", "a.org", ANY_PORT, true},
                 {"a.org:443", "a.org", 80, false},
                 {"a.org:443", "b.a.org", 443, false},
                 {"a.org:443", "a.or", 443, false},
                 {"*.a.org:22", "c.b.a.org", 22, true},
                 {"*.a.org:22", "a.org", 22, false},
                 {"*.a.org:22", "ba.org", 22, false},
                 {"*.a.org:22", ".a.org", 22, false},
                 {"*.a.org:22", "b/.a.org", 22, false},
                 {"localhost:1", "localhost", 1, false},
                 {"localhost:1", "127.0.0.1", 1, true},
                 {"localhost:1", "::1", 1, true},
                 {"localhost:1", "127.0.0.2", 1, false},
                 {"localhost:1", "::1", 2, false},
                 {"10.0.0.0/9:1", "10.127.0.1", 1, true},
                 {"10.0.0.0/9:1", "10.128.0.1", 1, false},
                 {"0.0.0.0/0:1", "192.0.2.1", 1, true},
                 {"0.0.0.0/0:1", "2001:db8::1", 1, false},
                 {"[::]/0:1", "2001:db8::1", 1, true},
                 {"[::]/0:1", "192.0.2.1", 1, false},
                 {"[fd00::1]:1", "fd00::1", ANY_PORT, true},
                 {"[fd00::1]:1", "fd00::", ANY_PORT, false},
                 {"a.org:1", "::", 1, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct host_rule rule;
        struct ip_address address;
        assert_true(read_host_rule(cases[i].line, &rule));
        bool is_admitted = read_ip_address(cases[i].host, strlen(cases[i].host), &address)
                               ? rule_admits_address(&rule, &address, cases[i].port)
                               : rule_admits_name(&rule, cases[i].host, cases[i].port);
        if (is_admitted != cases[i].is_admitted)
            fail_msg("%s is wrong about %s:%d", cases[i].line, cases[i].host, cases[i].port);
    }
}

TESTS(TEST(reads_what_inet_pton_reads), TEST(writes_what_inet_ntop_writes),
      TEST(knows_where_an_address_leads), TEST(a_rule_has_one_spelling),
      TEST(a_name_has_the_limits_of_dns), TEST(a_rule_admits_only_what_it_names))
