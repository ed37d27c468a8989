/* Many launches at once, with signals, timeouts and rotations of the log at random moments.
 * `make stress` does more. */
#include "tests/support/breaking_out.h"
#include "tests/support/brokering.h"
#include "tests/support/network.h"

#include <stdlib.h>
#include <unistd.h>

#define LOGGED "[exec]\ngrace_ms = 20\n[receipt]\nlog = log\nsync = false\n"
#define LIMITS "[limits]\nprocesses = 3\ntotal_memory = 1G\n"

/* Returns the words for `stress`: a launcher, one with a timeout, and the library under the policy
 * of one of those. */
static const char *add_launchers(const char *name, const char *policy)
{
    static bool is_library_timed;
    policy = textf("%s" LOGGED, policy);
    make_launcher(name, "%s", policy);
    make_launcher(textf("%s-timed", name), "%s[exec]\ntimeout_ms = 4\n", policy);
    is_library_timed = !is_library_timed;
    put_program(textf("%s-library", name),
                textf("#!/bin/sh\nexec %s stand-in -- %s%s.policy \"$@\"\n",
                      in_build("tests/e2e/library_host"), name, is_library_timed ? "-timed" : ""));
    return textf(" ./%s ./%s-timed ./%s-library", name, name, name);
}

static const char *add_each_kind(void)
{
    const char *words = textf("%s%s", add_launchers("gate", GATE("")),
                              add_launchers("limited", GATE("forks") LIMITS));
    if (landlock_version())
        words = textf("%s%s%s", words,
                      add_launchers("brokered", CONFINED("loopback") NO_NAMESPACES LOOPBACK),
                      add_launchers("carved", CARVED("tmp") "tmpfs = /tmp\n" NO_NAMESPACES));
    if (landlock_version() && has_namespaces())
        words = textf("%s%s%s", words, add_launchers("mounted", MOUNTED("")),
                      add_launchers("all", CARVED("tmp forks") "tmpfs = /tmp\n" LIMITS));
    return words;
}

static void stress(const char *launchers)
{
    long count = test_size("LAUNCHES", 160);
    put_targets();
    make_launcher("rotator", FREE_POLICY("true") LOGGED);
    put_program("rotate", current_test()->through_run
                              ? "#!/bin/sh\ntest ! -e log || postern log rotate log >/dev/null\n"
                              : "#!/bin/sh\n./rotator --postern-rotate >/dev/null\n");
    set_deadline(120 + (int)(count / 10));
    long receipts =
        strtol(sh_ok("mkdir receipts; stress %ld %d%s", count, getpid(), launchers), NULL, 10);
    print_message("%ld launches, %ld receipts, %s", count, receipts,
                  sh_ok("echo $(ls log* | wc -l) files of the log"));
    assert_true(receipts >= count / 3);
    assert_int_equal(count_strays(), 0);
    const char *leaving = take_leavings();
    if (leaving)
        fail_test("%s", leaving);
    assert_prints(sh("ls -A receipts | grep -v '^[0-9]*$'; true"), "");
    assert_prints(sh("for e in start end; do cat log* | grep -c \"event.:.$e\"; done"),
                  textf("%ld\n%ld\n", receipts, receipts));
    assert_exit(sh("postern log verify log*"), 0);
}

static void nothing_hangs_strays_leaks_or_is_lost(void)
{
    stress(add_each_kind());
}

static void nor_with_the_relay(void)
{
    skip_in(LATER_PASSES);
    use_private_network();
    need_landlock(1);
    stress(textf("%s%s", add_launchers("relayed", CONFINED("hosts") HOSTS),
                 add_launchers("relayed-carved", CARVED("hosts") HOSTS NO_NAMESPACES)));
}

TESTS(LAUNCH_TEST(nothing_hangs_strays_leaks_or_is_lost), TEST(nor_with_the_relay))
