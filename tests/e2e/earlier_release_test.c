/* Files that release 0.1.0 wrote are still read whole. */
#include "tests/support/audit.h"
#include "tests/support/support.h"

#define OLD_HEAD "9c31b4f035bb0f39cf7a8e9da022f98df460d6c9f454d3fd9c79071b6641eb1a"
#define OLD_POLICY_DIGEST "77f5d289349591a94401f82416c5bef5631649abdf2b57b6b2302abda4d98806"

static void copy_old_files(void)
{
    sh_ok("cp -R %s/. . && chmod -R u+w . && mkdir out", in_source("tests/golden/release-0.1.0"));
}

static void a_lock_still_holds_its_include_presets_and_pin(void)
{
    copy_old_files();
    assert_exit(POSTERN("lint", "job.policy"), 0);
    const char *emit = "postern emit --locked job.policy --target x86_64-linux --out-dir source";
    sh_ok("%s && grep -q %s source/order.c", emit, digest_of("tool"));
    assert_refused(sh("echo >>common/defaults.policy; %s", emit), 2,
                   "defaults.policy' has changed");
}

static void a_launcher_built_from_the_lock_is_pinned_and_appends_to_the_log(void)
{
    need_landlock(2);
    if (count_in(sh_ok("uname -m"), "x86_64") == 0)
        skip_because("the pin is for x86-64");
    copy_old_files();
    sh_ok("cp job.policy.lock before && postern lock job.policy && cmp before job.policy.lock");
    sh_ok("postern build --locked job.policy && ./job");
    assert_field(line_of("audit.log", 4), "prev", OLD_HEAD);
    assert_refused(sh("echo >>tool; ./job"), 3, "tool");
    sh_ok("postern log rotate audit.log");
    const char *report = verified("--head " OLD_HEAD " audit.log*");
    assert_contains(report, "records: 10\nruns with no end: 0\n");
    assert_int_equal(count_in(report, "head:"), 1);
}

static void a_rotated_log_verifies_and_is_listed(void)
{
    copy_old_files();
    assert_contains(verified("audit.log*"),
                    "audit.log: ok\nrecords: 6\nruns with no end: 0\nhead: " OLD_HEAD "\n");
    const char *table = sh_ok("postern log show audit.log* | tr -s ' '");
    assert_int_equal(count_in(table, "Z job "), 3);
    assert_contains(table, " exited 0 5 ms ./tool\n");
    assert_contains(table, " refused - 0 ms ./tool --other # argument 1");
    assert_contains(table, " exited 1 5 ms ./tool --fail\n");
    assert_prints(sh("postern log show --json audit.log*"),
                  sh_ok("grep -h '\"event\":\"end\"' audit.log.* audit.log"));
}

static void a_receipt_and_an_end_record_are_attested(void)
{
    copy_old_files();
    const char *statement = sh_ok("postern attest receipt.json");
    assert_field(statement, "subject", field_of(get_file("receipt.json"), "outputs"));
    assert_contains(statement, line_of("receipt.json", 1));
    assert_contains(sh_ok("sed -n 2p audit.log.* | postern attest -"), "\"name\":\"out/result\"");
}

static void a_launcher_is_inspected_and_compared(void)
{
    copy_old_files();
    const char *text = sh_ok("postern inspect job.launcher");
    assert_contains(text, "# postern        0.1.0\n");
    assert_contains(text, OLD_POLICY_DIGEST);
    assert_contains(text, digest_of("tool"));
    assert_contains(text, "timeout_ms = 60000\n");
    assert_contains(text, "outputs = out\n");
    assert_contains(sh_ok("postern diff job.launcher job.policy"), "no change");
    struct ran ran =
        sh("sed -i s/--fail/--wider/ job.policy; postern diff job.launcher job.policy");
    assert_exit(ran, 2);
    assert_contains(ran.out, "--wider");
}

/* Only the release that built a launcher can give the same bytes again. */
static void verify_blames_the_release_and_not_the_policy(void)
{
    copy_old_files();
    bool is_later = count_in(sh_ok("postern version"), "0.1.0") == 0;
    struct ran ran = POSTERN("verify", "job.launcher", "job.policy");
    assert_refused(ran, 2, is_later ? "job.launcher was built by 0.1.0" : " differ");
    assert_lacks(ran.err, "policy differs");
}

static void a_launcher_with_values_that_are_now_refused_still_opens(void)
{
    static const char *const lines[] = {
        "lock %= true",         "deny %= \"--delete\"",      "set %= A=1, B=2", "to %= off",
        "hide %= -.env, -.key", "hide %= -.netrc ; secrets", "log %= false"};
    copy_old_files();
    const char *text = sh_ok("postern inspect slips.launcher");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_contains(text, lines[i]);
    assert_true(is_valid_json(sh_ok("postern inspect --json slips.launcher")));
    assert_contains(sh_ok("postern diff slips.launcher slips.launcher"), "no change");
    struct ran ran = POSTERN("diff", "slips.launcher", "job.policy");
    assert_exit(ran, 2);
    assert_contains(ran.out, "exec.program: echo -> ./tool");
}

TESTS(TEST(a_lock_still_holds_its_include_presets_and_pin),
      TEST(a_launcher_built_from_the_lock_is_pinned_and_appends_to_the_log),
      TEST(a_rotated_log_verifies_and_is_listed), TEST(a_receipt_and_an_end_record_are_attested),
      TEST(a_launcher_is_inspected_and_compared),
      TEST(verify_blames_the_release_and_not_the_policy),
      TEST(a_launcher_with_values_that_are_now_refused_still_opens))
