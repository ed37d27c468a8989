/* postern log verify, rotate and show. */
#include "tests/support/audit.h"
#include "tests/support/support.h"

/* Leaves audit.log with two lines for each run, and returns its head. */
static const char *log_runs(int count)
{
    make_launcher("L", LOGGED_SHELL_POLICY "sync = false\n");
    sh_ok("for run in $(seq %d); do ./L true; done", count);
    return digest_of_line("audit.log", 2 * count);
}

static struct ran verify_changed(const char *script, const char *head)
{
    return sh("sed '%s' audit.log >changed.log && ! cmp -s audit.log changed.log && "
              "postern log verify %s%s changed.log",
              script, head ? "--head " : "", head ? head : "");
}

static void verify_prints_the_count_and_the_head(void)
{
    const char *head = log_runs(3);
    const char *summary = textf(": ok\nrecords: 6\nruns with no end: 0\nhead: %s\n", head);
    assert_prints(POSTERN("log", "verify", "audit.log"), textf("audit.log%s", summary));
    assert_prints(sh("cat audit.log | postern log verify -"), textf("-%s", summary));
    sh_ok("./L true && postern log verify --head $(echo %s | tr a-f A-F) audit.log", head);
}

/* As when the power fails: neither the launcher nor its guardian gets to write the end record. */
#define CRASH "'read a b c front d </proc/$PPID/stat; kill -STOP $PPID; kill -9 $front $PPID'"

static void verify_lists_the_runs_with_no_end(void)
{
    log_runs(1);
    sh("./L " CRASH "; ./L true");
    assert_contains(verified("audit.log"),
                    textf("runs with no end: 1\n  audit.log: line 3: run %s\n",
                          field_of(line_of("audit.log", 3), "run")));
}

static void every_edited_removed_swapped_or_inserted_line_is_found(void)
{
    const char *head = log_runs(3);
    static const char *const changes[] = {"s/shell/shelf/",
                                          "s/}$//",
                                          "s/.*/text/",
                                          "d",
                                          "{h;d};$G",
                                          "{N;s/\\(.*\\)\\n\\(.*\\)/\\2\\n\\1/}",
                                          "p",
                                          "i {}",
                                          "i {\"torn",
                                          "s/^/\\n/"};
    for (int line = 1; line <= 6; line++) {
        for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
            bool moves = changes[i][0] == '{';
            if (moves && line == 6)
                continue;
            const char *script = textf("%d%s", line, changes[i]);
            assert_exit(verify_changed(script, head), 2);
            bool copies = changes[i][0] == 'p';
            if (line < 6)
                assert_refused(verify_changed(script, NULL), 2, textf("line %d", line + copies));
        }
    }
}

static void every_changed_byte_is_found_with_the_head(void)
{
    log_runs(1);
    sh_ok("printf '{\"p' >>audit.log && ./L true");
    const char *head = digest_of_line("audit.log", 5);
    size_t length;
    char *log = get_bytes("audit.log", &length);
    for (size_t i = 0; i < length; i += 7) {
        log[i] ^= 1;
        put_bytes("changed.log", log, length);
        log[i] ^= 1;
        assert_exit(POSTERN("log", "verify", "--head", head, "changed.log"), 2);
    }
}

static void a_cut_tail_and_a_rewrite_need_the_head(void)
{
    const char *head = log_runs(2);
    assert_exit(verify_changed("3,$d", NULL), 0);
    assert_refused(verify_changed("3,$d", head), 2, "no record has the head");
    sh_ok("rm audit.log && ./L true && ./L true");
    assert_refused(POSTERN("log", "verify", "--head", head, "audit.log"), 2, head);
}

static void verify_names_what_is_wrong_with_a_file(void)
{
    log_runs(1);
    assert_refused(verify_changed("s/$/\\r/", NULL), 2, "CRLF");
    assert_refused(verify_changed("$a {\"policy_name\":\"forged\"}", NULL), 2, "line 3");
    assert_refused(verify_changed("$s/\"log_version\":1/\"log_version\":2/", NULL), 2, "newer");
    assert_refused(POSTERN("log", "verify", "L.policy"), 2, "line 1");
    assert_refused(POSTERN("log", "verify", "L.policy", "absent"), 3, "absent");
    assert_refused(POSTERN("log", "verify", "."), 3, "directory");
    assert_refused(POSTERN("log", "verify", "--head", "abc", "audit.log"), 1, "64 hex digits");
    assert_refused(POSTERN("log", "verify", "--json", "audit.log"), 1, "--json");
}

static void a_log_of_the_first_format_still_verifies(void)
{
    const char *log = in_source("tests/golden/records/version-1.log");
    assert_contains(verified(textf("%s %s.*", log, log)), "records: 6\nruns with no end: 1\n");
}

static void rotation_chains_the_new_file_to_the_old(void)
{
    const char *head = log_runs(2);
    sh_ok("chmod 640 audit.log && cp audit.log before");
    assert_contains(sh_ok("postern log rotate audit.log"), "moved to");
    sh_ok("cmp before audit.log.* && ./L true");
    assert_field(line_of("audit.log", 1), "event", "rotate");
    assert_field(line_of("audit.log", 1), "prev", head);
    assert_prints(sh("stat -c %%a audit.log"), "640\n");
    assert_contains(verified("audit.log"), "before seq 5 are in a file not given");
    assert_contains(
        verified(textf("--head %s audit.log*", head)),
        textf("records: 7\nruns with no end: 0\nhead: %s\n", digest_of_line("audit.log", 3)));
    assert_refused(POSTERN("log", "verify", "--head", head, "audit.log"), 2, "give that file too");
}

static void rotation_by_root_keeps_the_owner(void)
{
    need_root();
    log_runs(1);
    assert_prints(sh("chown 65534:65533 audit.log && postern log rotate audit.log >/dev/null && "
                     "stat -c %%u:%%g audit.log"),
                  "65534:65533\n");
}

static void a_cut_or_missing_rotated_file_is_found(void)
{
    log_runs(1);
    sh_ok(
        "for name in a b; do postern log rotate audit.log && mv audit.log.* $name && ./L true; done");
    verified("audit.log b a");
    assert_refused(POSTERN("log", "verify", "a", "audit.log"), 2, "audit.log: line 1");
    assert_refused(sh("sed -i '$d' b && postern log verify a b audit.log"), 2, "audit.log: line 1");
}

static void rotation_chains_over_a_torn_line(void)
{
    log_runs(1);
    sh_ok("printf '{\"p' >>audit.log && postern log rotate audit.log && ./L true");
    assert_contains(verified("audit.log*"), "line 3 is torn");
    assert_exit(sh("sed -i 2s/shell/shelf/ audit.log.* && postern log verify audit.log*"), 2);
}

static void a_log_rotated_between_start_and_end_stays_verifiable(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "[net]\nmode = allow\n");
    sh_ok("./L 'postern log rotate audit.log'");
    assert_contains(verified("audit.log*"), "records: 3\nruns with no end: 0\n");
    sh_ok("rm audit.log* && ./L 'mv audit.log audit.log.1'");
    assert_field(line_of("audit.log", 1), "seq", "1");
    verified("audit.log");
    assert_contains(verified("audit.log*"), "records: 2\nruns with no end: 0\n");
}

static void rotating_while_launchers_append_loses_nothing(void)
{
    log_runs(1);
    assert_prints(
        sh("for writer in $(seq 8); do "
           "(for run in $(seq 50); do ./L true || echo lost; done) & done; "
           "for turn in $(seq 30); do postern log rotate audit.log >/dev/null; done; wait"),
        "");
    const char *report = verified("audit.log*");
    assert_contains(report, "records: 832\nruns with no end: 0\n");
    assert_int_equal(count_in(report, "head:"), 1);
}

static void rotate_leaves_other_files_alone(void)
{
    put_file("notes", "text\n");
    put_file("empty", "");
    assert_refused(POSTERN("log", "rotate", "notes"), 5, "audit log");
    assert_refused(POSTERN("log", "rotate", "absent"), 3, "absent");
    assert_exit(POSTERN("log", "rotate", "empty"), 0);
    assert_prints(sh("ls"), "empty\nnotes\n");
}

static void log_varied_runs(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    make_launcher("M", "name = other\n[exec]\nprogram = sleep\ntimeout_ms = 1\n[args]\nfixed = 9\n"
                       "[receipt]\nlog = audit.log\n");
    sh("./L 'exit 3' \"it's\" ''; ./L " CRASH "; ./M; ./M \"$(printf 'a\\033[2J')\"; "
       "./L 'kill $$'");
}

static void show_prints_a_row_for_each_run(void)
{
    log_varied_runs();
    const char *table = sh_ok("postern log show audit.log | tr -s ' '");
    assert_int_equal(count_in(table, "\n"), 6);
    assert_contains(table, "STARTED POLICY UID OUTCOME EXIT DURATION COMMAND\n");
    assert_contains(table, " exited 3 ");
    assert_contains(table, " ms sh -c 'exit 3' 'it'\\''s' ''\n");
    assert_contains(table, " exited signal 15 ");
    assert_contains(table, " unfinished - - sh -c " CRASH "\n");
    assert_contains(table, "a\\x1b[2J");
    assert_lacks(table, "\033");
}

static void show_names_who_called_sudo(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    sh_ok("./L true; sed 's/\"uid\":[0-9]*,\"login_uid\":[a-z0-9]*/\"uid\":0,\"login_uid\":1000/' "
          "audit.log >login.log");
    assert_contains(sh("postern log show login.log").out, " 0(1000) ");
    assert_lacks(get_file("audit.log"), "sudo_user");

    make_launcher("L", SHELL_POLICY "[receipt]\nlog = %s\n", in_test("audit.log"));
    sh_ok("SUDO_UID=7 SUDO_USER=alice ./L true; DOAS_USER=bob ./L true; PKEXEC_UID=8 ./L true; "
          "SUDO_USER=$(printf 'a\\033[2J') ./L true");
    const char *table = sh_ok("postern log show audit.log");
    for (const char *const *who = WORDS("(alice) ", "(bob) ", "(8) "); *who; who++)
        assert_contains(table, *who);
    assert_lacks(table, "\033");
}

static int count_shown(const char *flags)
{
    return count_in(sh_ok("postern log show --json %s audit.log", flags), "\n");
}

static void show_filters_by_outcome_policy_and_time(void)
{
    log_varied_runs();
    assert_field(sh_ok("postern log show --json --outcome timed_out audit.log"), "program",
                 "sleep");
    assert_int_equal(count_shown("--outcome unfinished"), 1);
    assert_int_equal(count_shown("--name other"), 2);
    assert_int_equal(count_shown("--policy L.policy --outcome exited"), 2);
    assert_int_equal(count_shown("--since 1h"), 5);
    assert_int_equal(count_shown("--until 1h"), 0);
    assert_int_equal(count_shown("--since 2001-01-01 --until 9999-01-01T00:00+01:00"), 5);
    const char *first = field_of(line_of("audit.log", 1), "started_at");
    assert_int_equal(count_shown(textf("--since %s", first)), 5);
    assert_int_equal(count_shown(textf("--until %s", first)), 0);
    assert_refused(POSTERN("log", "show", "--since", "2030-02-30", "audit.log"), 1, "2030-02-30");
    assert_refused(POSTERN("log", "show", "--outcome", "lost", "audit.log"), 1, "timed_out");
}

static void show_lists_a_broken_log_and_says_so(void)
{
    log_runs(3);
    struct ran ran = sh("sed -i 2d audit.log && postern log show --json audit.log");
    assert_refused(ran, 2, "line 2");
    assert_int_equal(count_in(ran.out, "\n"), 3);
}

TESTS(TEST(verify_prints_the_count_and_the_head), TEST(verify_lists_the_runs_with_no_end),
      TEST(every_edited_removed_swapped_or_inserted_line_is_found),
      TEST(every_changed_byte_is_found_with_the_head), TEST(a_cut_tail_and_a_rewrite_need_the_head),
      TEST(verify_names_what_is_wrong_with_a_file), TEST(a_log_of_the_first_format_still_verifies),
      TEST(rotation_chains_the_new_file_to_the_old), TEST(rotation_by_root_keeps_the_owner),
      TEST(a_cut_or_missing_rotated_file_is_found), TEST(rotation_chains_over_a_torn_line),
      TEST(a_log_rotated_between_start_and_end_stays_verifiable),
      TEST(rotating_while_launchers_append_loses_nothing), TEST(rotate_leaves_other_files_alone),
      TEST(show_prints_a_row_for_each_run), TEST(show_names_who_called_sudo),
      TEST(show_filters_by_outcome_policy_and_time), TEST(show_lists_a_broken_log_and_says_so))
