/* {1}, {2}... in receipt.inputs and receipt.outputs. */
#include "tests/support/audit.h"
#include "tests/support/server.h"

#define TRUE_WITH "[exec]\nprogram = true\n[args]\n"
/* The rest of the line is a shell's, to which the caller's arguments are $0, $1... */
#define SHELL_RUNS "[exec]\nprogram = sh\n[env]\npass = PATH\n[args]\nfixed = -c\nfixed += "

static const char *entry(const char *name, const char *path)
{
    return textf("{\"name\":\"%s\",\"digest\":{\"sha256\":\"%s\"}}", name,
                 digest_of(shell_word(path)));
}

static void assert_recorded(struct ran ran, const char *member, const char *entries)
{
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), member, textf("[%s]", entries));
}

static void a_run_attests_just_its_own_files(void)
{
    put_file("work/in/a b", "one");
    put_file("work/in/other", "two");
    put_file("in/a b", "the caller's");
    make_launcher("L", "[exec]\nprogram = dd\nworkdir = work\n[args]\n"
                       "form = if={read:in} of={write:.} ...\nallow = conv=ucase\n"
                       "[receipt]\nto = receipt\ninputs = {1}\noutputs = {2}\n");
    assert_exit(RUN("./L", "if=./in/a b", "of=out", "conv=ucase"), 0);
    assert_string_equal(get_file("work/out"), "ONE");
    assert_field(get_file("receipt"), "inputs", textf("[%s]", entry("in/a b", "work/in/a b")));
    assert_contains(sh_ok("postern attest receipt"),
                    textf("\"subject\":[%s]", entry("out", "work/out")));
    assert_refused(RUN("./L", "--postern-check", "if=in/gone", "of=out"), 5, "in/gone");
}

static void text_may_follow_a_path(void)
{
    put_file("data/a", "a");
    sh_ok("ln -s a data/link && echo secret >data.sum");
    make_launcher("L", SHELL_RUNS "cksum <\"$0\" >\"$0.sum\"\nform = {path:data}\n"
                                  "[receipt]\ninputs = {1}\noutputs = {1}.sum\n");
    struct ran ran = RUN("./L", "data/a");
    assert_recorded(ran, "outputs", entry("data/a.sum", "data/a.sum"));
    for (const char *const *argument =
             WORDS("data", "data/", "data/.", "data/link", "data/a/", "data/a/.", "data/link/");
         *argument; argument++)
        assert_refused(RUN("./L", *argument), 5, "cannot record '{1}.sum'");
}

static void a_file_cannot_pass_for_another(void)
{
    put_file("work/etc/passwd", "forged");
    put_file("work/~/a", "forged");
    put_file("work/settings", "the caller's");
    put_file("settings", "the policy's");
    const char *policy =
        TRUE_WITH "form = {path:.}\n[exec]\nworkdir = work\n[receipt]\ninputs = {1}\n";
    make_launcher("L", "%s", policy);
    assert_recorded(RUN("./L", ".//etc/passwd"), "inputs",
                    entry(".//etc/passwd", "work/etc/passwd"));
    assert_recorded(RUN("./L", "./~/a"), "inputs", entry("./~/a", "work/~/a"));
    make_launcher("L", "%sinputs = settings\n", policy);
    struct ran ran = RUN("./L", "settings");
    assert_contains(ran.err, entry("settings", "settings"));
    assert_contains(ran.err, entry("settings", "work/settings"));
}

static void any_other_argument_is_one_name(void)
{
    put_file("work/a", "a");
    put_file("work/~", "tilde");
    put_file("out/a.tar", "tar");
    put_file("out/~.tar", "tar");
    make_launcher("L", "[exec]\nprogram = true\nworkdir = work\n[args]\nform = .*\n"
                       "[receipt]\ninputs = {1}\noutputs = out/{1}.tar\n");
    struct ran ran = RUN("./L", "a");
    assert_recorded(ran, "inputs", entry("a", "work/a"));
    assert_recorded(ran, "outputs", entry("out/a.tar", "out/a.tar"));
    assert_recorded(RUN("./L", "~"), "inputs", entry("~", "work/~"));
    for (const char *const *name = WORDS("/etc/passwd", "../L.policy", "..", ".", ""); *name;
         name++)
        assert_refused(RUN("./L", *name), 4, "{1} must be one file name");
    sh_ok("ln -s ../L.policy work/link");
    assert_refused(RUN("./L", "link"), 5, "it is a link");
}

static void the_number_counts_after_a_choice_and_before_a_template(void)
{
    put_file("d/a", "a");
    make_launcher("L", "[exec]\nprogram = {choice}\nchoice = true\n[args]\nfrom = ssh\n"
                       "form = x {path:d}\ntemplate = {1}\n[receipt]\ninputs = {2}\n");
    assert_recorded(sh("SSH_ORIGINAL_COMMAND='true x d/a' ./L"), "inputs", entry("d/a", "d/a"));
}

static void a_redacted_argument_is_not_shown(void)
{
    put_file("d/secret-1", "1");
    put_file("d/secret-2", "2");
    make_launcher("L", TRUE_WITH "form = {path:d} {path:d}\n[receipt]\nredact = .*secret.*\n"
                                 "inputs = {1}\ninputs = {2}\n");
    assert_recorded(
        RUN("./L", "d/secret-1", "d/secret-2"), "inputs",
        textf("%s,%s", entry("[redacted 1]", "d/secret-1"), entry("[redacted 2]", "d/secret-2")));
    struct ran ran = RUN("./L", "d/secret-1", "d/secret-3/a");
    assert_refused(ran, 5, "input '[redacted 2]'");
    assert_lacks(ran.err, "secret");
}

static void a_directory_shows_nothing_that_could_not_be_named(void)
{
    put_file("d/old.log/a.log", "a");
    put_file("d/new.log/private.key", "key");
    put_file("d/denied.log/payroll.log", "pay");
    make_launcher("L", TRUE_WITH "form = {path:d/**/*.log}\ndeny = .*payroll.*\n"
                                 "[receipt]\ninputs = {1}\n");
    assert_recorded(RUN("./L", "d/old.log"), "inputs", entry("d/old.log/a.log", "d/old.log/a.log"));
    for (const char *const *name = WORDS("d/new.log", "d/denied.log"); *name; name++) {
        struct ran ran = RUN("./L", *name);
        assert_refused(ran, 5, "holds files that [args] does not admit");
        assert_lacks(ran.err, "private");
        assert_lacks(ran.err, "payroll");
    }
}

static void hidden_files_stay_hidden(void)
{
    need_confinement();
    put_file("d/a", "a");
    put_file("d/keys/id", "key");
    make_launcher("L", TRUE_WITH "form = {path:.}\n[fs]\nread_only = d\nhide = d/keys\n"
                                 "[receipt]\ninputs = {1}\n");
    assert_recorded(RUN("./L", "d/"), "inputs", entry("d/a", "d/a"));
    assert_recorded(sh("ln -s d e && ./L e"), "inputs", entry("e/a", "d/a"));
    assert_refused(RUN("./L", "d/keys/id"), 5, "it is hidden");
}

static void a_private_directory_hides_the_hosts_files_but_not_scratch(void)
{
    need_confinement();
    need_namespaces();
    put_file("d/a", "a\n");
    put_file("d/own/hosts", "the host's");
    make_launcher("L",
                  SHELL_RUNS "echo a >$TMPDIR/$1\nform = {path:d} [a-z]+\n[exec]\nscratch = true\n"
                             "[fs]\nread_only = d\ntmpfs = d/own\ntmpfs = /tmp\n"
                             "[receipt]\ninputs = {1}\noutputs = {scratch}/{2}\n");
    struct ran ran = RUN("./L", "d", "made");
    assert_recorded(ran, "inputs", entry("d/a", "d/a"));
    assert_recorded(ran, "outputs", entry("{scratch}/made", "d/a"));
}

static void a_confined_run_records_its_output_and_cannot_redirect_it(void)
{
    need_confinement();
    put_file("private/result", "secret");
    make_launcher("write", SHELL_RUNS "echo new >\"$0\"\nform = {write:out}\n[fs]\n"
                                      "[receipt]\noutputs = {1}\n");
    make_launcher("L", SHELL_RUNS "eval \"$1\"\nform = {path:out} .*\n[fs]\nread_write = out\n"
                                  "[receipt]\noutputs = {1}\n");
    sh_ok("mkdir out");
    struct ran ran = RUN("./write", "out/made");
    assert_recorded(ran, "outputs", entry("out/made", "out/made"));
    assert_string_equal(get_file("out/made"), "new\n");
    for (const char *const *line = WORDS("ln -s ../../private/result out/sub/result",
                                         "rmdir out/sub; ln -s ../private out/sub");
         *line; line++) {
        sh_ok("rm -rf out/sub; mkdir out/sub");
        ran = RUN("./L", "out/sub/result", *line);
        assert_refused(ran, 5, "is a link");
        assert_lacks(ran.err, digest_of("private/result"));
    }
}

static void under_sudo_the_caller_cannot_choose_another_file(void)
{
    use_private_server();
    add_user("alice");
    put_file("/srv/private/result", "secret");
    put_file("/srv/drop/sub/result", "plain");
    sh_ok("chmod 700 /srv/private && chown -R alice /srv/drop");
    /* The program waits, so that the caller changes the path after it was admitted. */
    make_launcher("/usr/local/bin/hash", SHELL_RUNS "echo started; cat\nform = {path:/srv/drop}\n"
                                                    "[receipt]\ninputs = {1}\noutputs = {1}\n");
    make_launcher("/usr/local/bin/name", TRUE_WITH "form = [a-z]+\n[receipt]\ninputs = {1}\n");
    make_launcher("/usr/local/bin/here", TRUE_WITH "[receipt]\noutputs = private\n");
    put_sudoers("alice ALL=(root) NOPASSWD: /usr/local/bin/\n");
    assert_refused(sh_as("alice", "cd /srv && sudo /usr/local/bin/here"), 5, "under sudo");
    assert_recorded(sh_as("alice", "cd /srv/drop && sudo /usr/local/bin/hash sub/result"), "inputs",
                    entry("sub/result", "/srv/drop/sub/result"));
    assert_refused(sh_as("alice", "cd /srv && sudo /usr/local/bin/name private"), 5, "under sudo");
    sh_as("alice", "ln -s /srv/private /srv/drop/link");
    assert_exit(sh_as("alice", "sudo /usr/local/bin/hash /srv/drop/link/result"), 4);
    assert_recorded(sh_as("alice", "sudo /usr/local/bin/hash /srv/drop"), "inputs",
                    entry("/srv/drop/sub/result", "/srv/drop/sub/result"));

    struct job *job = START(
        "sh", "-c", textf("%s sudo /usr/local/bin/hash /srv/drop/sub/result", as_user("alice")));
    await_output(job, "started");
    assert_exit(sh_as("alice", "cd /srv/drop && mv sub old && mv link sub"), 0);
    struct ran ran = finish_job(job);
    assert_refused(ran, 5, "'sub' is a link");
    assert_lacks(ran.err, digest_of("/srv/private/result"));
}

static void lint_demands_that_the_argument_exist(void)
{
    static const char *const cases[][2] = {
        {"form = a b\nform = a\n[receipt]\ninputs = {2}", "may not exist"},
        {"form = ... {path:d}\n[receipt]\noutputs = x/{1}", "may not exist"},
        {"form = a\n[receipt]\noutputs = {0}", "may not exist"},
        {"under = d\n[receipt]\ninputs = {1}", "needs an `args.form`"},
        {"form = {path:d}\n[receipt]\ninputs = {1}/../x", "`..`"},
        {"form = a\n[receipt]\nlog = {1}.log", "P016"},
        {"form = a\n[receipt]\ninputs = {1,2}", "P016"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_file("p.policy", textf(TRUE_WITH "%s\n", cases[i][0]));
        struct ran ran = POSTERN("lint", "p.policy");
        assert_exit(ran, 2);
        assert_contains(ran.out, cases[i][1]);
    }
    put_file("p.policy",
             "name = p\n[exec]\nprogram = true\ntimeout_ms = 9\n[args]\n"
             "form = {path:/d} [a-z]+\n[receipt]\ninputs = {1}\noutputs = {1}/{2}.gz\n");
    assert_exit(POSTERN("lint", "--strict", "p.policy"), 0);
    assert_contains(sh_ok("postern inspect p.policy"), "inputs = {1}\n");
}

static void diff_sees_a_name_become_a_path(void)
{
    put_file("old.policy", TRUE_WITH "form = .*\n[receipt]\ninputs = {1}\n");
    put_file("new.policy", TRUE_WITH "form = {path:/etc}\n[receipt]\ninputs = {1}\n");
    struct ran ran = POSTERN("diff", "old.policy", "new.policy");
    assert_exit(ran, 2);
    assert_contains(ran.out, "widened   receipt.inputs: perhaps");
    assert_prints(POSTERN("diff", "new.policy", "new.policy"), "no change in what is allowed\n");
}

TESTS(LAUNCH_TEST(a_run_attests_just_its_own_files), TEST(text_may_follow_a_path),
      TEST(a_file_cannot_pass_for_another), TEST(any_other_argument_is_one_name),
      TEST(the_number_counts_after_a_choice_and_before_a_template),
      TEST(a_redacted_argument_is_not_shown),
      TEST(a_directory_shows_nothing_that_could_not_be_named), TEST(hidden_files_stay_hidden),
      TEST(a_private_directory_hides_the_hosts_files_but_not_scratch),
      TEST_ON_EVERY_HOST(a_confined_run_records_its_output_and_cannot_redirect_it),
      TEST(under_sudo_the_caller_cannot_choose_another_file),
      TEST(lint_demands_that_the_argument_exist), TEST(diff_sees_a_name_become_a_path))
