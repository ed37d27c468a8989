/* Pins, scratch, locks, receipts and the log on Windows. */
#include "tests/windows/wine.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char *sha256_of_file(const char *path)
{
    return textf("%.64s", sh_ok("sha256sum <%s", shell_word(path)));
}

static void a_pin_holds(void)
{
    put_actor("tool.exe");
    const char *digest = sha256_of_file("tool.exe");
    make_windows_launcher(ACTOR_POLICY "program = ./tool\nsha256 = %s\n", digest);
    struct ran ran = LAUNCH("exit", "0");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "program_sha256", digest);
    sh_ok("echo >>tool.exe");
    assert_refused(LAUNCH("exit", "0"), 3, "exec.sha256 admits");
}

/* Wine removes a name when its last handle closes, which its server sees after the exit. */
static void assert_gone(const char *path)
{
    sh_ok("while [ -e %s ]; do sleep 0.02; done", shell_word(path));
}

/* Wine turns an access list into a mode, in which the group always shares the user's rights. */
static void assert_private(const char *path)
{
    assert_contains(sh_ok("stat -c %%A %s", shell_word(path)), "---\n");
}

static const char *unix_path(const char *path)
{
    char *name =
        textf("%s/dosdevices/c:%.*s", getenv("WINEPREFIX"), (int)strcspn(path + 2, "\n"), path + 2);
    for (char *slash; (slash = strchr(name, '\\'));)
        *slash = '/';
    return name;
}

static void scratch_is_private_and_is_temp_and_home(void)
{
    make_windows_launcher(ACTOR_POLICY "scratch = true\nworkdir = {scratch}\n[env]\npass = PATH\n");
    struct job *job = START_LAUNCH("call", "cmd /c cd & actor env & actor wait");
    await_output(job, "waiting");
    const char *out = job->caught[0].text, *scratch = textf("%.*s", (int)strcspn(out, "\r"), out);
    for (const char *const *name = WORDS("TEMP", "TMP", "TMPDIR", "USERPROFILE"); *name; name++)
        assert_contains(out, textf("\n%s=%s\n", *name, scratch));
    assert_private(unix_path(scratch));
    assert_exit(finish_job(job), 0);
    assert_gone(unix_path(scratch));
}

static void scratch_is_removed_whatever_it_holds(void)
{
    make_windows_launcher(ACTOR_POLICY "scratch = true\n");
    struct ran ran = LAUNCH("litter");
    assert_exit(ran, 0);
    assert_lacks(ran.err, "postern:");
    assert_contains(ran.out, "\\postern-");
    assert_gone(unix_path(ran.out));
}

static void a_lock_admits_one_run_at_a_time(void)
{
    make_windows_launcher(ACTOR_POLICY "lock = löck\n");
    struct job *holder = START_LAUNCH("wait");
    await_output(holder, "waiting");
    assert_refused(LAUNCH("exit", "0"), 7, "another run holds the lock");
    send_signal(holder, SIGKILL);
    finish_job(holder);
    await_no_strays();
    assert_exit(LAUNCH("exit", "0"), 0);
}

static void a_run_waits_for_its_turn(void)
{
    make_windows_launcher(ACTOR_POLICY "lock = lock\nlock_wait_ms = 50000\n");
    struct job *holder = START_LAUNCH("wait");
    await_output(holder, "waiting");
    struct job *waiter = START_LAUNCH("write", "second");
    assert_exit(ACTOR("sleep", "1000"), 0);
    assert_false(is_present("second"));
    finish_job(holder);
    assert_exit(finish_job(waiter), 0);
    assert_true(is_present("second"));
}

static void a_receipt_has_the_same_fields_as_on_linux(void)
{
    make_windows_launcher(ACTOR_POLICY);
    const char *before = sh_ok("date -u +%%FT%%T");
    const char *receipt = receipt_in(LAUNCH("sleep", "300").err);
    const char *other =
        receipt_in(POSTERN("run", "-p", "L.policy", "--set", "exec.program=true").err);
    assert_string_equal(field_names(receipt), field_names(other));
    assert_field(receipt, "uid", "null");
    assert_contains(field_of(receipt, "resolved_path"), "\\\\windows\\\\actor.exe");
    assert_true(number_of(receipt, "duration_ms") >= 300);
    assert_true(strncmp(before, field_of(receipt, "started_at"), 19) <= 0);
    assert_true(strcmp(field_of(receipt, "started_at"), field_of(other, "started_at")) < 0);
}

static void a_receipt_file_is_private_and_replaced_whole(void)
{
    const char *path = textf("%s/%s/reçu.json", repeated("d", 200), repeated("e", 200));
    put_file(path, repeated("old\n", 1000));
    make_windows_launcher(ACTOR_POLICY "[receipt]\nto = %s\n", path);
    assert_exit(LAUNCH("exit", "0"), 0);
    assert_lacks(get_file(path), "old");
    assert_field(get_file(path), "outcome", "exited");
    assert_private(path);
    assert_prints(sh("find d* -type f -printf %%f"), "reçu.json");
}

static void a_receipt_can_go_to_a_device_or_a_stream(void)
{
    make_windows_launcher(ACTOR_POLICY);
    for (const char *const *device = WORDS("NUL", "/dev/null"); *device; device++) {
        setenv("POSTERN_RECEIPT", *device, 1);
        struct ran ran = LAUNCH("exit", "0");
        assert_prints(ran, "");
        assert_string_equal(ran.err, "");
    }
    setenv("POSTERN_RECEIPT", "/dev/stdout", 1);
    assert_field(receipt_in(LAUNCH("exit", "0").out), "outcome", "exited");
}

static void an_unwritable_record_stops_the_launch(void)
{
    make_windows_launcher(ACTOR_POLICY);
    for (const char *const *path = WORDS("missing\\r", ".", "Z:r", "r:stream", "r."); *path;
         path++) {
        setenv("POSTERN_RECEIPT", *path, 1);
        assert_refused(LAUNCH("write", "ran"), 5, "cannot write the receipt");
    }
    unsetenv("POSTERN_RECEIPT");
    make_windows_launcher(ACTOR_POLICY "[receipt]\nlog = missing/log\n");
    assert_refused(LAUNCH("write", "ran"), 5, "cannot write the log");
    assert_false(is_present("ran"));
}

static void launchers_share_one_log(void)
{
    enum { LAUNCHERS = 8 };
    make_windows_launcher(ACTOR_POLICY "[receipt]\nlog = 記録.log\n");
    struct job *jobs[LAUNCHERS];
    for (int i = 0; i < LAUNCHERS; i++)
        jobs[i] = START_LAUNCH("exit", "0");
    for (int i = 0; i < LAUNCHERS; i++)
        assert_exit(finish_job(jobs[i]), 0);
    assert_int_equal(count_in(get_file("記録.log"), "\n"), 2 * LAUNCHERS);
    assert_private("記録.log");
    struct ran verified = POSTERN("log", "verify", "記録.log");
    assert_exit(verified, 0);
    assert_prints(POSTERN_EXE("log", "verify", "記録.log"), verified.out);
}

/* Wine 8 cannot replace a file that is open. */
static void rotating_a_log_loses_nothing(void)
{
    make_windows_launcher(ACTOR_POLICY "[receipt]\nlog = log\n");
    assert_exit(LAUNCH("exit", "0"), 0);
    int rotated = POSTERN_EXE("log", "rotate", "log").status == 0;
    assert_exit(LAUNCH("exit", "0"), 0);
    struct ran own = LAUNCH("--postern-rotate");
    if (rotated)
        assert_contains(own.out, "moved to");
    else
        assert_refused(own, 5, "cannot rotate");
    assert_prints(sh("cat log* | wc -l"), textf("%d\n", 4 + 2 * rotated));
    assert_exit(sh("postern log verify log*"), 0);
}

static void inputs_and_outputs_are_hashed(void)
{
    put_file("source/deep/é", "input");
    put_file("../beside", "beside");
    make_windows_launcher(ACTOR_POLICY "[receipt]\ninputs = source\ninputs = ..\\beside\n"
                                       "outputs = %s\n",
                          windows_path("made"));
    const char *receipt = receipt_in(LAUNCH("write", "made").err);
    assert_field(receipt, "inputs",
                 textf("[{\"name\":\"..\\\\beside\",\"digest\":{\"sha256\":\"%s\"}},"
                       "{\"name\":\"source/deep/é\",\"digest\":{\"sha256\":\"%s\"}}]",
                       sha256_of_file("../beside"), sha256_of_file("source/deep/é")));
    assert_contains(field_of(receipt, "outputs"), sha256_of_file("made"));
}

TESTS(LAUNCH_TEST(a_pin_holds), TEST(scratch_is_private_and_is_temp_and_home),
      LAUNCH_TEST(scratch_is_removed_whatever_it_holds),
      LAUNCH_TEST(a_lock_admits_one_run_at_a_time), TEST(a_run_waits_for_its_turn),
      LAUNCH_TEST(a_receipt_has_the_same_fields_as_on_linux),
      LAUNCH_TEST(a_receipt_file_is_private_and_replaced_whole),
      TEST(a_receipt_can_go_to_a_device_or_a_stream), TEST(an_unwritable_record_stops_the_launch),
      LAUNCH_TEST(launchers_share_one_log), TEST(rotating_a_log_loses_nothing),
      LAUNCH_TEST(inputs_and_outputs_are_hashed))
