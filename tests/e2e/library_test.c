/* The library's interface, called from this process. */
#include "compiler/library/postern.h"
#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define ARGV(...) ((char *const *)WORDS(__VA_ARGS__))
#define OPTIONS(...) (&(const struct postern_options){__VA_ARGS__})
#define SHELL(line) ARGV("sh", "-c", line)

/* Programs that were built against the first release rely on these. */
_Static_assert(sizeof(struct postern_options) == 128 && sizeof(struct postern_result) == 160 &&
                   offsetof(struct postern_options, descriptor_count) == 48 &&
                   offsetof(struct postern_result, receipt) == 40 &&
                   offsetof(struct postern_result, diagnostics_json) == 88,
               "the layout is a part of the soname");

/* Each lasts until the next takes its place. */
static struct postern_policy *policy;
static struct postern_process *process;
static struct postern_result result;

static void set(const char *key, const char *value)
{
    assert_int_equal(postern_policy_set(policy, key, value), 0);
}

/* No call of the library has a deadline, so the alarm ends a test that hangs. */
static void new_policy(void)
{
    alarm(300);
    need_confinement();
    postern_policy_free(policy);
    policy = postern_policy_new();
}

static void add_file(const char *path, const char *text)
{
    put_file(path, text);
    assert_int_equal(postern_policy_add_file(policy, path), 0);
}

static void run(char *const *argv, const struct postern_options *options)
{
    postern_result_free(&result);
    assert_int_equal(postern_run(policy, argv, options, &result), 0);
}

static void lint(void)
{
    postern_result_free(&result);
    assert_int_equal(postern_lint(policy, &result), 0);
}

static void start(char *const *argv, const struct postern_options *options)
{
    postern_process_free(process);
    assert_int_equal(postern_start(policy, argv, options, &process), 0);
}

static int wait_at_most(int timeout_ms)
{
    postern_result_free(&result);
    return postern_wait(process, timeout_ms, &result);
}

#define assert_ended(wanted_outcome, wanted_code)                                               \
    if (result.outcome != (wanted_outcome) || result.exit_code != (wanted_code))                \
    fail_test("the outcome is %d, with %d: %s%s", result.outcome, result.exit_code, result.err, \
              result.diagnostics ? result.diagnostics : "")

#define assert_output(expected)      \
    assert_ended(POSTERN_EXITED, 0); \
    assert_string_equal(result.out, expected)

#define assert_invalid(part)                   \
    assert_ended(POSTERN_INVALID, 2);          \
    assert_contains(result.diagnostics, part); \
    assert_null(result.receipt)

static const char *digest(void)
{
    return field_of(result.receipt, "policy_sha256");
}

static const char *digest_of(struct ran ran)
{
    return field_of(receipt_in(ran.err), "policy_sha256");
}

static void gives_status_output_and_receipt_apart(void)
{
    new_policy();
    run(SHELL("cat; printf 'a\\0b' >&2; exit 4"), OPTIONS(.input = "x\0y", .input_length = 3));
    assert_ended(POSTERN_EXITED, 4);
    assert_int_equal(result.out_length, 3);
    assert_memory_equal(result.out, "x\0y", 4);
    assert_int_equal(result.err_length, 3);
    assert_memory_equal(result.err, "a\0b", 4);
    assert_true(is_valid_json(result.receipt));
    assert_field(result.receipt, "exit_code", "4");
    assert_null(result.reason);
    assert_null(result.diagnostics);
    assert_string_equal(digest(), digest_of(POSTERN("run", "--", "sh", "-c", ":")));
}

static void tells_every_ending_apart(void)
{
    new_policy();
    run(SHELL("kill -TERM $$"), NULL);
    assert_ended(POSTERN_EXITED, 128 + SIGTERM);
    assert_int_equal(result.signal, SIGTERM);

    run(ARGV("no-such-program"), NULL);
    assert_ended(POSTERN_REFUSED, 3);
    assert_contains(result.reason, "not found");
    assert_field(result.receipt, "outcome", "refused");

    set("exec.timeout_ms", "50");
    run(ARGV("sleep", "100"), NULL);
    assert_ended(POSTERN_TIMED_OUT, 124);
    assert_int_equal(result.signal, SIGTERM);

    set("fs.read_write", "missing");
    set("exec.refusal_code", "99");
    run(ARGV("true"), NULL);
    assert_ended(POSTERN_FAILED, 99);

    run(NULL, NULL);
    assert_invalid("no program is named");
}

static void output_past_the_cap_is_counted_and_dropped(void)
{
    new_policy();
    run(SHELL("echo first; head -c 3000000 /dev/zero; echo errors >&2"), OPTIONS(.max_output = 7));
    assert_ended(POSTERN_EXITED, 0);
    assert_memory_equal(result.out, "first\n\0", 8);
    assert_int_equal(result.out_length, 7);
    assert_int_equal(result.out_dropped, 3000000 - 1);
    assert_string_equal(result.err, "errors\n");
    assert_int_equal(result.err_dropped, 0);
}

static void options_say_where_and_with_what_it_is_called(void)
{
    new_policy();
    set("fs.read_write", ".");
    set("env.pass", "KEPT");
    sh_ok("mkdir inner");
    run(SHELL("pwd; echo $KEPT$DROPPED; test -c /dev/stdin; touch ../escaped 2>/dev/null || :"),
        OPTIONS(.directory = "inner", .environment = ARGV("KEPT=yes", "DROPPED=no")));
    assert_output(textf("%s\nyes\n", in_test("inner")));
    assert_false(is_present("escaped"));
}

static void no_input_is_dev_null_and_input_cannot_be_changed(void)
{
    new_policy();
    run(ARGV("test", "-c", "/dev/stdin"), NULL);
    assert_output("");
    run(SHELL("echo more >&0; echo more >>/dev/stdin; cat"),
        OPTIONS(.input = "a", .input_length = 1));
    assert_output("a");
}

static void given_descriptors_take_their_numbers(void)
{
    new_policy();
    set("exec.keep_fd", "4");
    put_file("kept", "kept\n");
    int kept = open("kept", O_RDONLY | O_CLOEXEC), ends[2];
    char text[16] = "";
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    run(SHELL("cat <&4; ls /proc/$$/fd >&2; :"),
        OPTIONS(.descriptors = (int[]){-1, ends[1], -1, kept, kept}, .descriptor_count = 5));
    assert_output("");
    assert_contains(result.err, "0\n1\n");
    assert_lacks(result.err, "3\n");
    assert_int_equal(read(ends[0], text, sizeof text), 5);
    assert_string_equal(text, "kept\n");
    close(kept);
    close(ends[0]);
    close(ends[1]);
}

static void a_bad_call_is_an_error_and_leaves_the_result_empty(void)
{
    new_policy();
    postern_result_free(&result);
    result.out = "stale";
    assert_int_equal(postern_run(NULL, ARGV("true"), NULL, &result), EINVAL);
    assert_null(result.out);
    assert_int_equal(postern_run(policy, ARGV("true"), NULL, NULL), EINVAL);
    assert_int_equal(postern_run(policy, ARGV("true"), OPTIONS(.reserved[8] = 1), &result), EINVAL);
    assert_int_equal(postern_run(policy, ARGV("true"), OPTIONS(.input_length = 1), &result),
                     EINVAL);
    assert_int_equal(postern_run(policy, ARGV("true"), OPTIONS(.directory = "no"), &result),
                     ENOENT);
    assert_int_equal(postern_run(policy, ARGV("true"),
                                 OPTIONS(.descriptors = (int[]){900}, .descriptor_count = 1),
                                 &result),
                     EBADF);
    assert_int_equal(postern_run(policy, ARGV("true", repeated("x", 1 << 22)), NULL, &result),
                     E2BIG);
    postern_result_free(NULL);
    postern_policy_free(NULL);
    postern_process_free(NULL);
}

static void nothing_runs_once_a_change_has_failed(void)
{
    new_policy();
    assert_int_equal(postern_policy_set(policy, "fs.hide", NULL), EINVAL);
    assert_int_equal(postern_run(policy, ARGV("true"), NULL, &(struct postern_result){0}), EINVAL);
    new_policy();
    assert_int_equal(postern_policy_set_path(policy, "fs.read_write", ""), ENOENT);
    assert_int_equal(postern_lint(policy, &(struct postern_result){0}), ENOENT);
    new_policy();
    assert_int_equal(postern_policy_set(policy, "env.set=A", "b"), EINVAL);
    new_policy();
    assert_int_equal(postern_policy_add_file(policy, "missing.policy"), ENOENT);
    run(ARGV("true"), NULL);
    assert_invalid("missing.policy");
    new_policy();
    assert_int_equal(postern_policy_add_file(policy, "."), EISDIR);
}

static void a_bad_policy_comes_back_as_diagnostics(void)
{
    new_policy();
    add_file("p.policy", "[exec]\nprogram = touch\ntimeuot_ms = 5\nnot a line\n");
    run(ARGV("made"), NULL);
    assert_invalid("p.policy:3:1: error P105");
    assert_contains(result.diagnostics, "not a line");
    assert_string_equal(result.err, result.diagnostics);
    assert_contains(result.reason, "timeuot_ms");
    assert_true(is_valid_json(result.diagnostics_json));
    assert_contains(result.diagnostics_json, "\"line\": 3");
    lint();
    assert_invalid("P105");

    new_policy();
    set("net.mode", "of");
    lint();
    assert_invalid("postern_policy_set: error P005");
}

static void lint_says_what_the_command_does(void)
{
    new_policy();
    lint();
    assert_ended(POSTERN_EXITED, 0);
    assert_null(result.diagnostics);
    add_file("p.policy", "[exec]\nprogram = env\n[env]\nmode = inherit\n");
    lint();
    assert_ended(POSTERN_EXITED, 0);
    assert_contains(result.diagnostics, "warning P100");
    assert_string_equal(result.diagnostics, POSTERN("lint", in_test("p.policy")).out);
}

static void check_gives_the_plan_and_starts_nothing(void)
{
    new_policy();
    add_file("p.policy",
             "[exec]\nprogram = touch\n[args]\nallow = made\n[receipt]\nto = receipt\n");
    postern_result_free(&result);
    assert_int_equal(postern_check(policy, ARGV("made"), NULL, &result), 0);
    assert_output(POSTERN("check", "--policy", "p.policy", "--", "made").out);
    assert_false(is_present("made") || is_present("receipt") || result.receipt);
    postern_result_free(&result);
    assert_int_equal(postern_check(policy, ARGV("other"), NULL, &result), 0);
    assert_ended(POSTERN_REFUSED, 4);
    assert_contains(result.reason, "'other', is not allowed");
}

static void a_file_means_what_it_does_to_run(void)
{
    new_policy();
    add_file("gate", "[exec]\nprogram = echo\n[args]\nmatch = [a-z]+\n");
    run(ARGV("word"), NULL);
    assert_output("word\n");
    assert_string_equal(digest(), digest_of(POSTERN("run", "--policy", "gate")));
    run(ARGV("-n"), NULL);
    assert_ended(POSTERN_REFUSED, 4);

    new_policy();
    add_file("cordon.json", "{\"read_write_paths\": [\".\"], \"env\": {\"A\": \"b\"}}");
    run(SHELL("echo $A"), NULL);
    assert_output("b\n");
    assert_string_equal(digest(), digest_of(POSTERN("run", "--policy", "cordon.json", "--", "sh")));
    run(ARGV("printenv", "A"), NULL);
    assert_output("b\n");
}

static void files_merge_as_includes_beneath_the_settings(void)
{
    new_policy();
    put_file("parts/common.policy", "[args]\nfixed = once\n");
    set("env.set", "A=setting");
    add_file("parts/one.policy",
             "include = common.policy\n[net]\nmode = allow\n[env]\nset = A=1\n");
    add_file("two.policy", "include = parts/common.policy\nname = two\n[net]\nmode = none\n");
    set("Include", "two.policy");
    run(ARGV("echo", "word"), NULL);
    assert_output("once word\n");
    assert_contains(field_of(result.receipt, "enforced"), "files");
    assert_string_equal(digest(), digest_of(POSTERN("run", "--set", "include=parts/one.policy",
                                                    "--set", "include=two.policy", "--set",
                                                    "env.set=A=setting", "--", "echo")));
}

static void files_are_read_when_they_are_added(void)
{
    new_policy();
    put_file("common.policy", "[env]\nset = A=first\n");
    add_file("p.policy", "include = common.policy\n");
    put_file("elsewhere/p.policy", "[env]\nset = A=elsewhere\n");
    sh_ok("rm p.policy; echo nonsense >common.policy");
    assert_int_equal(chdir("elsewhere"), 0);
    run(ARGV("printenv", "A"), NULL);
    assert_output("first\n");

    add_file("../p.policy", "include = common.policy\n");
    add_file(in_test("p.policy"), "[fs]\nhide = secret\n");
    lint();
    assert_invalid("changed between two files");
}

static void a_file_may_be_one_of_the_callers_descriptors(void)
{
    int ends[2];
    new_policy();
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_int_equal(write(ends[1], "name = piped\n", 13), 13);
    close(ends[1]);
    assert_int_equal(postern_policy_add_file(policy, textf("/dev/fd/%d", ends[0])), 0);
    close(ends[0]);
    run(ARGV("true"), NULL);
    assert_field(result.receipt, "policy_name", "piped");
}

static void each_files_lock_is_checked_and_its_pin_holds(void)
{
    put_program("tool", "#!/bin/sh\necho tool\n");
    put_file("p.policy", "[exec]\nprogram = ./tool\n");
    put_file("second.policy", "name = second\n");
    sh_ok("postern lock --pin p.policy && cp p.policy copy.policy && postern lock copy.policy && "
          "echo '# edited' >>copy.policy");
    new_policy();
    set("include", "second.policy");
    set("include", "p.policy");
    run(NULL, NULL);
    assert_output("tool\n");
    put_program("tool", "#!/bin/sh\necho other\n");
    run(NULL, NULL);
    assert_ended(POSTERN_REFUSED, 3);

    set("include", "copy.policy");
    run(NULL, NULL);
    assert_invalid("copy.policy.lock' is out of date");
    assert_true(is_valid_json(result.diagnostics_json));
}

static void the_policys_files_are_read_only_to_the_run(void)
{
    const char *const files[] = {"one.policy", "two.policy", "common.policy", "one.policy.lock",
                                 "two.policy.lock"};
    new_policy();
    put_file("common.policy", "[fs]\nread_write = .\n");
    add_file("one.policy", "include = common.policy\n");
    add_file("two.policy", "name = two\n");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        run(ARGV("sh", "-c", "echo '# changed' >>$0", files[i]), NULL);
        assert_int_not_equal(result.exit_code, 0);
        assert_lacks(is_present(files[i]) ? get_file(files[i]) : "", "changed");
    }
    run(SHELL("echo free >other"), NULL);
    assert_output("");
}

static void a_value_stays_one_value(void)
{
    char every_byte[256] = "";
    for (int i = 1; i < 256; i++)
        every_byte[i - 1] = (char)i;
    const char *const values[] = {"  a # b ",    "\"q\"",      "x\n[net]\nmode = allow",
                                  "%41 $PATH ~", "a, b=c d=e", every_byte};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        new_policy();
        set("env.set", textf("A=%s", values[i]));
        set("args.fixed", "-c");
        set("args.fixed", "printf '%s|%s' \"$A\" \"$0\"");
        set("args.fixed", values[i]);
        run(ARGV("sh"), NULL);
        assert_output(textf("%s|%s", values[i], values[i]));
        assert_field(result.receipt, "net_declared", "none");
    }
}

static void a_value_keeps_its_patterns(void)
{
    new_policy();
    put_file("deep/.env", "secret\n");
    put_file(" a, #b", "odd\n");
    set("fs.read_write", ".");
    set("fs.hide", "-**/.env");
    set("fs.hide", " a, #b");
    run(SHELL("cat deep/.env ' a, #b'"), NULL);
    assert_ended(POSTERN_EXITED, 1);
    assert_string_equal(result.out, "");
    set("fs.hide", "*.{pem,key}");
    lint();
    assert_invalid("P016");
}

static void an_untrusted_path_names_just_that_file(void)
{
    const char *const names[] = {"*",         "**",           "-other", "~",      "{git}",
                                 "{env:PWD}", "{repository}", " x\n#",  "[o]ther"};
    sh_ok("mkdir elsewhere .git; echo secret >other");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        new_policy();
        put_file(names[i], "own\n");
        assert_int_equal(postern_policy_set_path(policy, "fs.read_only", names[i]), 0);
        run(ARGV("cat", in_test(names[i]), in_test("other")), OPTIONS(.directory = "/usr"));
        assert_ended(POSTERN_EXITED, 1);
        assert_string_equal(result.out, "own\n");
    }
    assert_int_equal(postern_policy_set_path(policy, "fs.hide", "-a{scratch}"), 0);
    assert_int_equal(postern_policy_set_path(policy, "args.form", "a"), 0);
    lint();
    assert_invalid("taken for a placeholder");
    assert_contains(result.diagnostics, "`args.form` does not take a path");
}

static void the_receipt_also_goes_where_the_policy_sends_it(void)
{
    new_policy();
    run(ARGV("true"), OPTIONS(.environment = ARGV("POSTERN_RECEIPT=unasked")));
    assert_false(is_present("unasked"));
    set("receipt.to", "receipt.json");
    set("receipt.log", "log");
    run(ARGV("true"), NULL);
    assert_string_equal(get_file("receipt.json"), textf("%s\n", result.receipt));
    assert_exit(POSTERN("log", "verify", "log"), 0);

    set("receipt.to", "stderr");
    run(ARGV("true"), NULL);
    assert_string_equal(result.err, "");
    int errors = open("errors", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    run(ARGV("true"), OPTIONS(.descriptors = (int[]){-1, -1, errors}, .descriptor_count = 3));
    close(errors);
    assert_string_equal(get_file("errors"), textf("%s\n", result.receipt));

    set("receipt.to", "/dev/fd/3");
    run(ARGV("true"), NULL);
    assert_ended(POSTERN_FAILED, 5);
    assert_contains(result.reason, "'/dev/fd/3': Bad file descriptor");
}

static void an_exit_code_that_is_not_the_programs_has_a_reason(void)
{
    static const char *const losses[][2] = {{"receipt.to", "/dev/full"},
                                            {"receipt.outputs", "missing"}};
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
        new_policy();
        set(losses[i][0], losses[i][1]);
        run(ARGV("true"), NULL);
        assert_ended(POSTERN_EXITED, 5);
        assert_contains(result.reason, "was lost");
    }
}

static void a_large_receipt_comes_back_whole(void)
{
    const char *word = repeated("\001", 100000);
    new_policy();
    run(ARGV("true", word, word), NULL);
    assert_int_equal(count_in(result.receipt, "\\u0001"), 200000);
}

/* Even a gate's program, which may open whatever its user can. */
static void the_program_cannot_forge_its_receipt(void)
{
    new_policy();
    add_file("p.policy", SHELL_POLICY "[exec]\nkeep_fd = 3\n");
    run(ARGV(
            "echo '{\"exit_code\":0}' >&2; ! (echo x >&3) && ! (echo x >/proc/$PPID/fd/3) && exit 9",
            "/dev/fd/3"),
        NULL);
    assert_ended(POSTERN_EXITED, 9);
    assert_field(result.receipt, "exit_code", "9");
}

static void a_leftover_that_is_kept_does_not_hold_the_call_up(void)
{
    new_policy();
    add_file("p.policy", SHELL_POLICY "[exec]\nleftovers = keep\n");
    run(ARGV("echo started; sleep 1000 & yes >&2 &"), OPTIONS(.max_output = 100));
    assert_output("started\n");
}

static void a_launcher_stands_for_its_policy(void)
{
    make_launcher("L", SHELL_POLICY "[env]\nset = A=inside\n[fs]\nread_write = .\n");
    new_policy();
    assert_int_equal(postern_policy_add_launcher(policy, "L"), 0);
    run(ARGV("echo $A"), NULL);
    assert_output("inside\n");
    assert_string_equal(digest(), digest_of(RUN("./L", ":")));
    run(ARGV("rm L"), NULL);
    assert_true(is_present("L") && result.exit_code != 0);
    assert_int_equal(postern_policy_set(policy, "net.mode", "allow"), EINVAL);

    new_policy();
    assert_int_equal(postern_policy_add_launcher(policy, "L.policy"), ENOEXEC);
    run(ARGV("true"), NULL);
    assert_invalid("is not a launcher");
}

static void a_launchers_pin_holds(void)
{
    put_program("tool", "#!/bin/sh\n");
    put_file("L.policy", "[exec]\nprogram = ./tool\n");
    sh_ok("postern lock --pin L.policy && postern build L.policy && echo : >>tool");
    new_policy();
    assert_int_equal(postern_policy_add_launcher(policy, "L"), 0);
    run(NULL, NULL);
    assert_ended(POSTERN_REFUSED, 3);
}

static void await_readable(void)
{
    assert_int_equal(poll(&(struct pollfd){postern_descriptor(process), POLLIN, 0}, 1, 60000), 1);
}

static void an_event_loop_can_drive_a_run(void)
{
    new_policy();
    start(SHELL("head -c 1000000 /dev/zero; exit 6"), NULL);
    postern_policy_free(policy);
    policy = NULL;
    do
        await_readable();
    while (wait_at_most(0) == ETIMEDOUT);
    assert_ended(POSTERN_EXITED, 6);
    assert_int_equal(result.out_length, 1000000);
    assert_int_equal(postern_signal(process, SIGTERM), 0);
    assert_int_equal(wait_at_most(-1), ECHILD);

    new_policy();
    start(NULL, NULL);
    await_readable();
    assert_int_equal(wait_at_most(0), 0);
    assert_invalid("P001");
}

static void a_wait_ends_on_time_under_a_flood(void)
{
    new_policy();
    start(ARGV("yes"), OPTIONS(.max_output = 4));
    await_readable();
    assert_int_equal(wait_at_most(20), ETIMEDOUT);
    assert_int_equal(postern_signal(process, SIGSTOP), EINVAL);
    assert_int_equal(postern_signal(process, SIGTERM), 0);
    assert_int_equal(wait_at_most(-1), 0);
    assert_ended(POSTERN_EXITED, 128 + SIGTERM);
    assert_string_equal(result.out, "y\ny\n");
}

static void sigkill_ends_the_tree_and_leaves_a_receipt(void)
{
    const char *const modes[] = {"none", "hosts"};
    for (size_t i = 0; i < 2; i++) {
        new_policy();
        set("net.mode", modes[i]);
        start(SHELL("trap '' TERM; setsid sleep 1000 & echo ready; wait"), NULL);
        await_readable();
        assert_int_equal(postern_signal(process, SIGKILL), 0);
        assert_int_equal(wait_at_most(-1), 0);
        assert_ended(POSTERN_EXITED, 128 + SIGKILL);
        assert_field(result.receipt, "signal", "9");
        assert_int_equal(count_strays(), 0);
    }
}

static void a_signal_at_any_moment_leaves_a_receipt(void)
{
    new_policy();
    for (unsigned i = 0; i < 60; i++) {
        start(ARGV("sleep", "1000"), NULL);
        usleep(i * 30);
        assert_int_equal(postern_signal(process, i % 2 ? SIGKILL : SIGTERM), 0);
        assert_int_equal(wait_at_most(-1), 0);
        assert_non_null(result.receipt);
        assert_int_not_equal(result.exit_code, 0);
    }
    assert_prints(sh("ls -A \"$TMPDIR\""), "");
}

/* Returns the descriptor that holds the lock. */
static int start_behind_a_lock(void)
{
    new_policy();
    set("exec.lock", "lock");
    set("exec.lock_wait_ms", "1000000");
    int lock = open("lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    start(ARGV("true"), NULL);
    return lock;
}

static void a_signal_breaks_off_the_wait_for_a_lock(void)
{
    int lock = start_behind_a_lock();
    assert_int_equal(wait_at_most(30), ETIMEDOUT);
    assert_int_equal(postern_signal(process, SIGINT), 0);
    assert_int_equal(wait_at_most(-1), 0);
    close(lock);
    assert_ended(POSTERN_FAILED, 128 + SIGINT);
}

static void a_supervisor_that_is_killed_outright_is_lost(void)
{
    int lock = start_behind_a_lock();
    pid_t supervisor = (pid_t)strtol(get_file("/proc/thread-self/children"), NULL, 10);
    assert_true(supervisor > 1 && kill(supervisor, SIGKILL) == 0);
    assert_int_equal(wait_at_most(-1), 0);
    close(lock);
    assert_ended(POSTERN_LOST, 128 + SIGKILL);
    assert_null(result.receipt);
}

static void exports_only_what_the_header_declares(void)
{
    skip_in(LATER_PASSES);
    need_command("nm");
    const char *declared =
        sh_ok("grep -v '^ *[/*]' %s | grep -o 'postern_[a-z_]*(' | tr -d '(' | sort",
              in_source("compiler/library/postern.h"));
    assert_contains(declared, "postern_run\n");
    assert_prints(sh("nm -D --defined-only %s | awk 'NF == 3 { print $3 }' | sort",
                     in_build("libpostern.so")),
                  declared);
    assert_prints(
        sh("nm -g --defined-only %s | awk 'NF == 3 { print $3 }' | sort", in_build("libpostern.a")),
        declared);
    assert_contains(sh_ok("objdump -p %s | grep SONAME", in_build("libpostern.so")),
                    " libpostern.so.0\n");
    assert_contains(sh_ok("objdump -p %s | grep -A1 STACK", in_build("libpostern.so")), "rw-");
    assert_contains(POSTERN("version").out, postern_version());
}

TESTS(TEST(gives_status_output_and_receipt_apart), TEST(tells_every_ending_apart),
      TEST(output_past_the_cap_is_counted_and_dropped),
      TEST(options_say_where_and_with_what_it_is_called),
      TEST(no_input_is_dev_null_and_input_cannot_be_changed),
      TEST(given_descriptors_take_their_numbers),
      TEST(a_bad_call_is_an_error_and_leaves_the_result_empty),
      TEST(nothing_runs_once_a_change_has_failed), TEST(a_bad_policy_comes_back_as_diagnostics),
      TEST(lint_says_what_the_command_does), TEST(check_gives_the_plan_and_starts_nothing),
      TEST(a_file_means_what_it_does_to_run), TEST(files_merge_as_includes_beneath_the_settings),
      TEST(files_are_read_when_they_are_added), TEST(a_file_may_be_one_of_the_callers_descriptors),
      TEST(each_files_lock_is_checked_and_its_pin_holds),
      TEST(the_policys_files_are_read_only_to_the_run), TEST(a_value_stays_one_value),
      TEST(a_value_keeps_its_patterns), TEST(an_untrusted_path_names_just_that_file),
      TEST(the_receipt_also_goes_where_the_policy_sends_it),
      TEST(an_exit_code_that_is_not_the_programs_has_a_reason),
      TEST(a_large_receipt_comes_back_whole), TEST(the_program_cannot_forge_its_receipt),
      TEST(a_leftover_that_is_kept_does_not_hold_the_call_up),
      TEST(a_launcher_stands_for_its_policy), TEST(a_launchers_pin_holds),
      TEST(an_event_loop_can_drive_a_run), TEST(a_wait_ends_on_time_under_a_flood),
      TEST(sigkill_ends_the_tree_and_leaves_a_receipt),
      TEST(a_signal_at_any_moment_leaves_a_receipt), TEST(a_signal_breaks_off_the_wait_for_a_lock),
      TEST(a_supervisor_that_is_killed_outright_is_lost),
      TEST(exports_only_what_the_header_declares))
