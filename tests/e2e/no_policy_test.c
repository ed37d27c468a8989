/* `postern check` and `postern run` with no policy. */
#include "tests/support/support.h"

#include <string.h>
#include <sys/socket.h>

/* Returns the line of the host's report that starts with this guarantee. */
static const char *report_on(const char *guarantee)
{
    struct ran ran = POSTERN("check");
    assert_exit(ran, 0);
    for (char *line = strtok(textf("%s", ran.out), "\n"); line; line = strtok(NULL, "\n"))
        if (strncmp(line + strspn(line, " "), guarantee, strlen(guarantee)) == 0)
            return line;
    fail_test("nothing about %s in:\n%s", guarantee, ran.out);
}

static void check_names_the_means_of_each_guarantee(void)
{
    need_confinement();
    need_namespaces();
    for (const char *const *name = WORDS("tree", "network", "files", "metadata", "sockets",
                                         "signals", "syscalls", "carve_outs", "tmpfs", "processes");
         *name; name++)
        assert_contains(report_on(*name), " yes ");
    assert_contains(report_on("files"), "Landlock");
    assert_contains(report_on("net.host"), " yes ");
}

static void check_says_what_a_host_lacks(void)
{
    need_landlock(1);
    need_namespaces();
    imitate_host(HOST_RHEL_9);
    assert_contains(report_on("files"), " yes  a root of only the grants");
    assert_contains(report_on("route"), "namespaces");
    imitate_host(HOST_RHEL_8);
    assert_contains(report_on("net.bind"), " no ");
    assert_contains(report_on("patterns"), " no ");
    imitate_host(HOST_DOCKER);
    assert_contains(report_on("route"), "the broker");
    assert_contains(report_on("carve_outs"), " yes  the file broker");
    imitate_host(HOST_UBUNTU);
    assert_contains(report_on("processes"), " yes  the file broker");
    assert_contains(report_on("/tmp"), " yes  the file broker");
    assert_contains(report_on("in a gate"), " no ");
}

static void inspect_knows_the_hosts(void)
{
    const char *rules = sh_ok("postern inspect --platform linux --allow-host '*.Example.org' "
                              "--allow-host localhost:5432");
    assert_contains(rules, "  names beneath example.org:443\n  this host     localhost:5432\n");
    assert_contains(rules, "  host:        *.example.org:443\n");
    assert_contains(sh_ok("postern inspect --json --allow-host ssh://example.org"),
                    "\"net_host\": [\"example.org:22\"]");
}

static void a_bare_command_is_confined_with_no_grants(void)
{
    need_confinement();
    put_file("secret", "hunter2\n");
    struct ran ran = POSTERN("run", "--", "sh", "-c",
                             "cat secret || (: >file) || echo \"$1\"; exit 9", "sh", "--free");
    assert_exit(ran, 9);
    assert_string_equal(ran.out, "--free\n");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "\"network\",\"files\"");
    assert_prints(POSTERN("run", "--set", "fs.read_only=secret", "--", "cat", "secret"),
                  "hunter2\n");
    assert_refused(POSTERN("run", "--", "no-such-program"), 3, "no-such-program");
}

static void flags_open_and_close_the_network(void)
{
    need_confinement();
    struct listener tcp = listen_on_loopback(SOCK_STREAM);
    put_file("open.policy", FREE_POLICY("probe_network") "[net]\nmode = allow\n");
    sh_ok("postern run -- probe_network tcp %d", tcp.port);
    sh_ok("postern run --policy open.policy --no-network -- tcp %d", tcp.port);
    assert_false(was_reached(tcp));
    sh_ok("postern run --allow-network -- probe_network tcp %d", tcp.port);
    assert_true(was_reached(tcp));
}

static void without_excuses_a_missing_guarantee(void)
{
    imitate_host(HOST_DOCKER);
    need_confinement();
    assert_refused(sh("postern run --set fs.tmpfs=$HOME -- true"), 6, "tmpfs");
    struct ran ran = sh("postern run --set fs.tmpfs=$HOME --without tmpfs -- true");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "not_enforced", "[\"tmpfs\"]");
}

static void a_flag_carves_out_as_a_line_does(void)
{
    need_confinement();
    need_namespaces();
    put_file("hooks/old", "");
    const char *flags = "--set fs.read_write=. --set fs.read_only=hooks";
    const char *script = "-c 'touch beside && { touch hooks/new || echo denied; }'";
    assert_prints(sh("postern run %s -- sh %s", flags, script), "denied\n");
    put_file("p.policy", FREE_POLICY("sh"));
    sh_ok("postern build %s p.policy -o L", flags);
    assert_prints(sh("./L %s", script), "denied\n");
}

static void an_option_with_a_file_grants_only_that_file(void)
{
    need_confinement();
    put_file("in/a", "granted\n");
    put_file("secret", "hunter2\n");
    make_launcher("L", "[exec]\nprogram = cat\n[args]\noption = -u {read:in}\nallow = secret\n");
    assert_prints(RUN("./L", "-u", "in/a"), "granted\n");
    assert_contains(RUN("./L", "secret").err, "Permission denied");
}

TESTS(TEST(check_names_the_means_of_each_guarantee), TEST(check_says_what_a_host_lacks),
      TEST(inspect_knows_the_hosts), TEST(a_bare_command_is_confined_with_no_grants),
      TEST(flags_open_and_close_the_network), TEST(without_excuses_a_missing_guarantee),
      TEST(a_flag_carves_out_as_a_line_does),
      LAUNCH_TEST(an_option_with_a_file_grants_only_that_file))
