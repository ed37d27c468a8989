/* What a receipt says, and where it goes. */
#include "tests/support/support.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define FIELDS                                                                                  \
    "policy_name program resolved_path args env_mode effective_env_keys net_declared "          \
    "timeout_ms duration_ms outcome exit_code signal reason started_at host uid login_uid cwd " \
    "policy_sha256 program_sha256 cpu_ms max_rss_kb leftovers_killed enforced not_enforced "    \
    "receipt_version "

static void describes_the_policy_and_the_run(void)
{
    make_launcher("L", "name = a \"name\"\n[exec]\nprogram = ./tool\ntimeout_ms = 90000\n[args]\n"
                       "fixed = first\nallow = second\n[env]\npass = PASSED\nset = SET=hunter2\n");
    put_program("tool", "#!/bin/sh\nexit 9\n");
    struct ran ran = sh("PASSED=hunter2 ./L second");
    assert_exit(ran, 9);
    const char *receipt = receipt_in(ran.err);
    assert_string_equal(ran.err, textf("%s\n", receipt));
    assert_string_equal(field_names(receipt), FIELDS);
    assert_lacks(receipt, "hunter2");
    const char *const *expected =
        WORDS("policy_name", "a \\\"name\\\"", "program", "./tool", "resolved_path",
              in_test("tool"), "args", "[\"first\",\"second\"]", "env_mode", "clean",
              "effective_env_keys", "[\"PASSED\",\"SET\"]", "net_declared", "none", "timeout_ms",
              "90000", "outcome", "exited", "exit_code", "9", "signal", "null", "reason", "null",
              "cwd", in_test(""), "program_sha256", "null", "leftovers_killed", "0", "enforced",
              "[\"tree\",\"network\"]", "not_enforced", "[]", "receipt_version", "1");
    for (; *expected; expected += 2)
        assert_field(receipt, expected[0], expected[1]);
}

static void describes_the_caller(void)
{
    make_launcher("L", FREE_POLICY("true"));
    time_t before = time(NULL);
    const char *receipt = receipt_in(sh("TZ=XYZ-9 ./L").err);
    assert_field(receipt, "policy_name", "unnamed");
    assert_int_equal(number_of(receipt, "uid"), getuid());
    struct utsname names;
    uname(&names);
    assert_field(receipt, "host", names.nodename);
    const char *login = is_present("/proc/self/loginuid") ? get_file("/proc/self/loginuid") : NULL;
    assert_field(receipt, "login_uid", login && strcmp(login, "4294967295") != 0 ? login : "null");
    struct tm parts = {0};
    const char *rest = strptime(field_of(receipt, "started_at"), "%Y-%m-%dT%H:%M:%S", &parts);
    assert_string_equal(rest ? rest + strspn(rest, ".0123456789") : "no time", "Z");
    assert_in_range(timegm(&parts), before, time(NULL) + 1);
}

static void measures_the_whole_tree(void)
{
    make_launcher("L", SHELL_POLICY);
    struct ran ran = RUN("./L", "act use-memory 40; act use-processor 60; true");
    const char *receipt = receipt_in(ran.err);
    assert_in_range(number_of(receipt, "max_rss_kb"), 39 * 1024, 400 * 1024);
    assert_in_range(number_of(receipt, "cpu_ms"), 55, 20000);
    assert_in_range(number_of(receipt, "duration_ms"), 55, 60000);
}

static void the_digest_ignores_comments_and_layout(void)
{
    make_launcher("a", "[exec]\nprogram = true\ntimeout_ms = 90000\n");
    make_launcher("b", "# why\n[EXEC]\n  timeout_ms=90000\r\n\n[exec]\nprogram=true # which\n");
    make_launcher("c", "[exec]\nprogram = true\ntimeout_ms = 90001\n");
    const char *digest = field_of(receipt_in(RUN("./a").err), "policy_sha256");
    assert_int_equal(strspn(digest, "0123456789abcdef"), 64);
    assert_field(receipt_in(RUN("./b").err), "policy_sha256", digest);
    assert_lacks(RUN("./c").err, digest);
}

static void a_refusal_gets_a_receipt(void)
{
    make_launcher("L", "[exec]\nprogram = true\n");
    struct ran ran = RUN("./L", "unwanted");
    assert_refused(ran, 4, "unwanted");
    const char *receipt = receipt_in(ran.err);
    assert_string_equal(field_names(receipt), FIELDS);
    assert_field(receipt, "outcome", "refused");
    assert_field(receipt, "exit_code", "null");
    assert_field(receipt, "args", "[\"unwanted\"]");
    assert_field(receipt, "enforced", "[]");
    assert_contains(field_of(receipt, "reason"), "unwanted");
}

static void bytes_that_are_not_utf8_are_recorded_in_hex(void)
{
    make_launcher("L", FREE_POLICY("true"));
    assert_null(field_of(receipt_in(RUN("./L", "\xc3\xa9\n\001\\").err), "args_hex"));
    const char *receipt = receipt_in(RUN("./L", "a\xff", "\xed\xa0\x80", "b").err);
    assert_field(receipt, "args_hex", "[\"61ff\",\"eda080\",\"62\"]");
    const char *arguments = field_of(receipt, "args");
    assert_true(strstr(arguments, "a\xef\xbf\xbd\"") || strcasestr(arguments, "a\\ufffd\""));
    assert_field(receipt_in(sh("mkdir '\xff\"'; cd '\xff\"'; ../L").err), "exit_code", "0");
}

static void to_failure_is_silent_on_success(void)
{
    make_launcher("L", SHELL_POLICY "[receipt]\nto = failure\n");
    assert_string_equal(RUN("./L", "exit 0").err, "");
    assert_field(receipt_in(RUN("./L", "exit 1").err), "exit_code", "1");
    assert_field(receipt_in(RUN("./L", "kill $$").err), "signal", "15");
}

static void a_receipt_file_is_private_and_replaced_whole(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nworkdir = /\n[receipt]\nto = out/receipt\n");
    put_file("out/receipt", repeated("old ", 1000));
    struct job *job = START("sh", "-c", "umask 0; exec ./L 'echo ready; cat'");
    await_output(job, "ready");
    assert_prints(sh("ls -A out"), ""); /* neither the old one, nor a part of the new */
    assert_string_equal(finish_job(job).err, "");
    assert_field(get_file("out/receipt"), "exit_code", "0");
    assert_prints(sh("ls -A out; stat -c %%a out/receipt"), "receipt\n600\n");
}

static void devices_and_pipes_are_written_in_place(void)
{
    make_launcher("L", FREE_POLICY("echo"));
    /* Root gets a device of its own, so that a fault cannot cost the machine its /dev/null. */
    const char *device = geteuid() != 0 ? "/dev/null" : "null";
    if (geteuid() != 0 || sh("mknod null c 1 3 && echo >null").status == 0)
        assert_prints(sh("POSTERN_RECEIPT=%s ./L hi 2>&1 && test -c %s", device, device), "hi\n");
    struct ran ran = sh("mkfifo fifo; cat fifo & POSTERN_RECEIPT=fifo ./L; wait; test -p fifo");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.out), "exit_code", "0");
}

static void a_receipt_to_standard_output_follows_the_programs_output(void)
{
    make_launcher("L", FREE_POLICY("echo"));
    sh_ok("ln -s /proc/self/fd/1 stdout");
    const char *link = geteuid() == 0 ? "stdout" : "/dev/stdout";
    for (const char *const *path = WORDS(link, "/dev/fd/1"); *path; path++)
        for (const char *const *sink = WORDS("| cat", ">file; cat file"); *sink; sink++) {
            const char *out = sh_ok("POSTERN_RECEIPT=%s ./L hi %s; test -L %s", *path, *sink, link);
            assert_string_equal(out, textf("hi\n%s\n", receipt_in(out)));
        }
}

static void the_program_does_not_start_without_a_place_for_the_receipt(void)
{
    make_launcher("L", FREE_POLICY("touch"));
    sh_ok("mkdir directory closed; chmod 555 closed");
    become_unprivileged();
    for (const char *const *path = WORDS("missing/r", "directory", "closed/r"); *path; path++)
        assert_refused(sh("POSTERN_RECEIPT=%s ./L ran", *path), 5, *path);
    assert_false(is_present("ran"));
}

static void a_lost_receipt_turns_success_into_exit_5(void)
{
    make_launcher("L", SHELL_POLICY "[receipt]\nto = out/receipt\n");
    assert_refused(sh("mkdir out; ./L 'rm -r out'"), 5, "receipt");
    assert_refused(sh("mkdir out; ./L 'rm -r out; exit 9'"), 9, "receipt");
    assert_refused(sh("mkdir out; ulimit -f 0; ./L true"), 5, "receipt");
    assert_prints(sh("ls -A out"), "");
}

static void a_disk_that_fills_during_the_run_loses_no_receipt_silently(void)
{
    if (sh("mkdir disk; unshare -rm mount -t tmpfs none disk").status != 0)
        skip_because("this host has no usable namespaces");
    make_launcher("L", SHELL_POLICY "[receipt]\nto = disk/receipt\n");
    put_file("script",
             "mount -t tmpfs -o size=64k none disk\n"
             "./L 'cat /dev/zero >disk/fill; true'; status=$?; ls -A disk; exit $status\n");
    struct ran ran = sh("unshare -rm sh -u script");
    assert_refused(ran, 5, "receipt");
    assert_string_equal(ran.out, "fill\n");
}

static void an_optional_receipt_is_only_a_warning(void)
{
    make_launcher("L", FREE_POLICY("echo") "[receipt]\nto = missing/r\nrequired = false\n");
    struct ran ran = RUN("./L", "ran");
    assert_refused(ran, 0, "missing/r");
    assert_prints(ran, "ran\n");
}

static void the_variable_names_a_file_and_is_never_passed_on(void)
{
    make_launcher("L", FREE_POLICY("env") "pass = POSTERN_*\n");
    struct ran ran = sh("POSTERN_RECEIPT=receipt ./L");
    assert_lacks(ran.out, "POSTERN_RECEIPT");
    assert_string_equal(ran.err, "");
    assert_field(get_file("receipt"), "exit_code", "0");
    assert_field(receipt_in(sh("POSTERN_RECEIPT= ./L").err), "exit_code", "0");
}

static void the_variable_is_ignored_where_the_caller_is_not_trusted(void)
{
    make_launcher("fixed", FREE_POLICY("true") "[receipt]\nto = stderr\n");
    make_launcher("ssh", FREE_POLICY("true") "[args]\nfrom = ssh\n");
    make_launcher("L", FREE_POLICY("true"));
    for (const char *const *call =
             WORDS("./fixed", "SSH_ORIGINAL_COMMAND=true ./ssh",
                   "SUDO_USER=u SUDO_UID=1000 SUDO_GID=1000 SUDO_COMMAND=L ./L");
         *call; call++)
        assert_field(receipt_in(sh("POSTERN_RECEIPT=receipt %s", *call).err), "exit_code", "0");
    assert_false(is_present("receipt"));
}

static void run_takes_the_file_from_its_flag(void)
{
    put_file("p.policy", FREE_POLICY("true"));
    assert_prints(sh("postern run --policy p.policy --receipt receipt 2>&1"), "");
    assert_field(get_file("receipt"), "exit_code", "0");
}

TESTS(LAUNCH_TEST(describes_the_policy_and_the_run),
      LAUNCH_TEST_ON(HOST_RHEL_8, describes_the_policy_and_the_run),
      LAUNCH_TEST(describes_the_caller), LAUNCH_TEST(measures_the_whole_tree),
      LAUNCH_TEST(the_digest_ignores_comments_and_layout), LAUNCH_TEST(a_refusal_gets_a_receipt),
      LAUNCH_TEST(bytes_that_are_not_utf8_are_recorded_in_hex),
      LAUNCH_TEST(to_failure_is_silent_on_success),
      LAUNCH_TEST(a_receipt_file_is_private_and_replaced_whole),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_receipt_file_is_private_and_replaced_whole),
      LAUNCH_TEST(devices_and_pipes_are_written_in_place),
      LAUNCH_TEST(a_receipt_to_standard_output_follows_the_programs_output),
      LAUNCH_TEST(the_program_does_not_start_without_a_place_for_the_receipt),
      LAUNCH_TEST(a_lost_receipt_turns_success_into_exit_5),
      LAUNCH_TEST(a_disk_that_fills_during_the_run_loses_no_receipt_silently),
      LAUNCH_TEST(an_optional_receipt_is_only_a_warning),
      LAUNCH_TEST(the_variable_names_a_file_and_is_never_passed_on),
      LAUNCH_TEST(the_variable_is_ignored_where_the_caller_is_not_trusted),
      TEST(run_takes_the_file_from_its_flag))
