/* receipt.inputs, receipt.outputs and postern attest. */
#include "tests/support/audit.h"
#include "tests/support/support.h"

#include <string.h>

#define RECORDING SHELL_POLICY "[receipt]\n"

static const char *entry(const char *name, const char *path)
{
    return textf("{\"name\":\"%s\",\"digest\":{\"sha256\":\"%s\"}}", name, digest_of(path));
}

static void inputs_are_hashed_before_the_run_and_outputs_after_it(void)
{
    put_file("data", "before");
    make_launcher("L", RECORDING "inputs = data\noutputs = data\n");
    const char *before = entry("data", "data");
    const char *receipt = receipt_in(RUN("./L", "echo after >data").err);
    assert_field(receipt, "inputs", textf("[%s]", before));
    assert_field(receipt, "outputs", textf("[%s]", entry("data", "data")));
}

static void directories_are_recorded_file_by_file_sorted_and_once(void)
{
    make_launcher("L", RECORDING "outputs = z\noutputs = ./out/\noutputs = out/b\n");
    struct ran ran = RUN("./L", "mkdir -p out/a out/empty; echo 1 >out/b; echo 2 >out/a/.c; : >z");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "outputs",
                 textf("[%s,%s,%s]", entry("out/a/.c", "out/a/.c"), entry("out/b", "out/b"),
                       entry("z", "z")));
}

static void paths_start_at_the_caller_home_the_root_or_scratch(void)
{
    sh_ok("mkdir work real && echo 1 >real/a && echo 2 >b && ln -s real linked");
    make_launcher("L",
                  SHELL_POLICY "[exec]\nworkdir = work\nscratch = true\n[receipt]\n"
                               "inputs = ~/a\ninputs = b\ninputs = %s\noutputs = {scratch}/c\n",
                  in_test("b"));
    const char *receipt = receipt_in(sh("HOME=$PWD/linked ./L 'echo 2 >$TMPDIR/c'").err);
    assert_field(
        receipt, "inputs",
        textf("[%s,%s,%s]", entry(in_test("b"), "b"), entry("b", "b"), entry("~/a", "real/a")));
    assert_field(receipt, "outputs", textf("[%s]", entry("{scratch}/c", "b")));
}

static void a_missing_input_stops_the_start(void)
{
    make_launcher("L", RECORDING "inputs = absent\n");
    struct ran ran = RUN("./L", "echo ran");
    assert_refused(ran, 5, "input 'absent'");
    assert_string_equal(ran.out, "");
    assert_refused(RUN("./L", "--postern-check", "true"), 5, "input 'absent'");
}

static void an_output_beneath_an_unset_home_stops_the_start(void)
{
    make_launcher("L", RECORDING "outputs = ~/out\n");
    struct ran ran = sh("env -u HOME ./L 'echo ran'");
    assert_refused(ran, 5, "HOME");
    assert_string_equal(ran.out, "");
}

static void a_missing_output_turns_only_success_into_exit_5(void)
{
    make_launcher("L", RECORDING "outputs = made\noutputs = absent\n");
    struct ran ran = RUN("./L", ": >made");
    assert_refused(ran, 5, "output 'absent'");
    const char *receipt = receipt_in(ran.err);
    assert_field(receipt, "exit_code", "0");
    assert_field(receipt, "outputs", textf("[%s]", entry("made", "made")));
    assert_contains(field_of(receipt, "outputs_missing"), "\"name\":\"absent\"");
    assert_exit(RUN("./L", "exit 9"), 9);
}

static void links_and_pipes_in_a_directory_are_left_out(void)
{
    put_file("secret/key", "secret");
    make_launcher("L", RECORDING "outputs = out\n");
    struct ran ran = RUN("./L", "mkdir out; cd out; mkfifo pipe; ln -s ../secret tree; "
                                "ln -s ../secret/key file; ln -s /dev/zero zero; : >plain");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "outputs", textf("[%s]", entry("out/plain", "out/plain")));
}

static void an_output_that_is_a_link_or_a_pipe_is_missing(void)
{
    put_file("secret/key", "secret");
    make_launcher("L", RECORDING "outputs = out/key\n");
    static const char *const tricks[] = {"ln -s secret out", "mkdir out; ln -s ../secret/key out",
                                         "mkdir out; mkfifo out/key"};
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++) {
        struct ran ran = sh("rm -rf out; ./L '%s'", tricks[i]);
        assert_refused(ran, 5, i < 2 ? "is a link" : "neither a file nor a directory");
        assert_field(receipt_in(ran.err), "outputs", "[]");
    }
}

static void a_confined_program_cannot_have_other_files_hashed(void)
{
    need_confinement();
    put_file("secret/key", "secret");
    make_launcher("L", RECORDING "outputs = work/out/key\n[fs]\nread_write = work\n");
    struct ran ran = sh("mkdir work && ./L 'ln -s ../secret work/out'");
    assert_refused(ran, 5, "is a link");
    assert_lacks(ran.err, digest_of("secret/key"));
}

static void an_unreadable_output_is_missing(void)
{
    make_launcher("L", RECORDING "outputs = out\n");
    become_unprivileged();
    struct ran ran = RUN("./L", "mkdir -p out/shut; : >out/file; chmod 0 out/*");
    assert_refused(ran, 5, "and 1 more");
}

static void a_very_deep_tree_is_reported(void)
{
    make_launcher("L", RECORDING "outputs = d\n");
    assert_exit(RUN("./L", textf("p=%s; mkdir -p $p; : >$p/f", repeated("d/", 200))), 0);
    struct ran ran = RUN("./L", textf("mkdir -p %s", repeated("d/", 1500)));
    assert_refused(ran, 5, "more than 200 directories deep");
    assert_field(receipt_in(ran.err), "outcome", "exited");
}

static void a_huge_sparse_output_is_no_way_round_the_timeout(void)
{
    make_launcher("L", RECORDING "outputs = out\n[exec]\ntimeout_ms = 9000\n");
    assert_refused(RUN("./L", "truncate -s 1T out"), 5, "too large");
}

static void any_file_name_stays_valid_json(void)
{
    make_launcher("L", RECORDING "outputs = out\n");
    put_file("out/\"\n\\", "");
    put_file("out/\xff", "");
    const char *outputs = field_of(receipt_in(RUN("./L", "true").err), "outputs");
    assert_contains(outputs, "\"out/\\\"\\n\\\\\"");
    assert_contains(outputs, "\"name_hex\":\"6f75742fff\"");
}

static void attest_makes_the_outputs_the_subjects(void)
{
    make_launcher("L", RECORDING "outputs = out\nto = receipt.json\n");
    const char *statement = sh_ok("./L 'echo 1 >out' && postern attest receipt.json");
    assert_true(is_valid_json(statement));
    assert_string_equal(field_names(statement), "_type subject predicateType predicate ");
    assert_field(statement, "_type", "https://in-toto.io/Statement/v1");
    assert_field(statement, "subject", textf("[%s]", entry("out", "out")));
    assert_string_equal(textf("%s\n", field_of(statement, "predicate")), get_file("receipt.json"));
    assert_prints(sh("postern attest - <receipt.json"), statement);
}

static const char *longest_list_of_hosts(const char *counts)
{
    return sh_ok(
        "for port in $(seq 256); do printf '{\"host\":\"%%0253d\",\"port\":%%d,%s},' 0 $port;"
        "done; printf '{\"host\":\"*\",\"port\":null,%s}'",
        counts, counts);
}

#define MOST "18446744073709551615"

static void the_longest_lists_of_hosts_are_logged_and_attested(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "outputs = out\n");
    sh_ok("./L ': >out'");
    const char *denied = longest_list_of_hosts("\"count\":" MOST);
    const char *made = longest_list_of_hosts("\"count\":" MOST ",\"bytes_sent\":" MOST
                                             ",\"bytes_received\":" MOST);
    const char *end = line_of("audit.log", 2), *seal = strstr(end, ",\"event\":");
    put_file("audit.log",
             textf("%s\n%.*s,\"connections\":[%s],\"denied_hosts\":[%s]%s\n",
                   line_of("audit.log", 1), (int)(seal - end), end, made, denied, seal));
    assert_contains(sh_ok("./L ': >out' && postern log verify audit.log"), "records: 4");
    assert_prints(sh("postern log show audit.log | grep -c exited"), "2\n");
    const char *predicate = field_of(
        sh_ok("postern log show --json audit.log | sed -n 1p | postern attest -"), "predicate");
    assert_field(predicate, "connections", textf("[%s]", made));
    assert_field(predicate, "denied_hosts", textf("[%s]", denied));
}

static void attest_warns_of_a_failed_run(void)
{
    make_launcher("L", RECORDING "outputs = out\nto = receipt.json\n");
    assert_refused(sh("./L ': >out; false'; postern attest receipt.json"), 0, "did not exit 0");
}

static void attest_refuses_what_it_cannot_vouch_for(void)
{
    make_launcher("L", RECORDING "outputs = a\noutputs = b\nto = receipt.json\n");
    make_launcher("M", RECORDING "to = plain.json\n");
    assert_refused(sh("./L ': >a'; postern attest receipt.json"), 2, "outputs_missing");
    assert_refused(sh("./M true; postern attest plain.json"), 2, "no outputs");
    assert_refused(POSTERN("attest", "L.policy"), 2, "JSON");
    assert_refused(sh("echo [] | postern attest -"), 2, "not a receipt");
    assert_refused(sh("echo '{\"receipt_version\":2}' | postern attest -"), 2, "newer");
    assert_refused(sh("echo '{\"receipt_version\":1,\"outputs\":[1]}' | postern attest -"), 2,
                   "digest");
    assert_refused(POSTERN("attest", "absent"), 3, "absent");
}

TESTS(LAUNCH_TEST(inputs_are_hashed_before_the_run_and_outputs_after_it),
      LAUNCH_TEST(directories_are_recorded_file_by_file_sorted_and_once),
      LAUNCH_TEST(paths_start_at_the_caller_home_the_root_or_scratch),
      LAUNCH_TEST(a_missing_input_stops_the_start),
      LAUNCH_TEST(an_output_beneath_an_unset_home_stops_the_start),
      LAUNCH_TEST(a_missing_output_turns_only_success_into_exit_5),
      LAUNCH_TEST(links_and_pipes_in_a_directory_are_left_out),
      LAUNCH_TEST(an_output_that_is_a_link_or_a_pipe_is_missing),
      LAUNCH_TEST(a_confined_program_cannot_have_other_files_hashed),
      LAUNCH_TEST(an_unreadable_output_is_missing), LAUNCH_TEST(a_very_deep_tree_is_reported),
      LAUNCH_TEST(a_huge_sparse_output_is_no_way_round_the_timeout),
      LAUNCH_TEST(any_file_name_stays_valid_json), TEST(attest_makes_the_outputs_the_subjects),
      TEST(the_longest_lists_of_hosts_are_logged_and_attested), TEST(attest_warns_of_a_failed_run),
      TEST(attest_refuses_what_it_cannot_vouch_for))
