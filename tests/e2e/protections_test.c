/* No protection is off without a refusal: not by an error, an argument or the caller's place. */
#include "tests/support/support.h"

static void only_no_such_file_excuses_an_optional_line(void)
{
    need_confinement();
    sh_ok("mkdir closed; echo hunter2 >closed/secret; ln -s loop loop");
    for (const char *const *key = WORDS("hide", "read_only", "read_write", "tmpfs"); *key; key++)
        make_launcher(*key, SHELL_POLICY "[fs]\n%s = -closed/secret\n", *key);
    make_launcher("looped", SHELL_POLICY "[fs]\nread_only = .\nhide = -loop\n");
    make_launcher("denied", SHELL_POLICY "[path]\ndeny = closed/bin\n");
    become_unprivileged();
    sh_ok("chmod 0 closed");
    for (const char *const *key = WORDS("hide", "read_only", "read_write", "tmpfs", "denied"); *key;
         key++)
        assert_refused(RUN(textf("./%s", *key), "true"), 5, "Permission denied");
    assert_refused(RUN("./looped", "true"), 5, "loop");
}

static void a_run_that_closes_its_directory_does_not_uncover_a_hidden_file(void)
{
    make_confined_shell("read_write = .\nhide = -.env\n");
    put_file(".env", "hunter2\n");
    become_unprivileged();
    need_namespaces();
    struct ran ran = sh("L=%s; cp L L.policy ..; $L 'chmod 0 .'; $L 'chmod 755 $PWD; cat .env'; "
                        "status=$?; chmod 755 $PWD; exit $status",
                        textf("%s/L", fixture_root()));
    assert_refused(ran, 5, "Permission denied");
    assert_lacks(ran.out, "hunter2");
}

#define FILE_WORDS "[exec]\nprogram = sh\n[args]\nfixed = -c\nform = .* {%s:.}\n[fs]\n%s"

static void carve_outs_beat_write_words(void)
{
    need_confinement();
    sh_ok("mkdir -p .git/hooks; : >.git/hooks/old; ln -s .git/hooks/new link; : >secret");
    for (const char *const *grant = WORDS("read_write = .\n", ""); *grant; grant++) {
        make_launcher("L", FILE_WORDS "read_only = .git/hooks\nhide = secret\nhide = -.env\n",
                      "write", *grant);
        const char *before = describe_tree(".");
        for (const char *const *path = WORDS(".git/hooks/new", ".git/hooks/old", "link"); *path;
             path++)
            assert_refused(RUN("./L", "echo x >$0", *path), 4, "fs.read_only");
        assert_refused(RUN("./L", "echo x >$0", "secret"), 4, "fs.hide");
        assert_refused(RUN("./L", "echo x >$0", ".env"), 4, "fs.hide");
        assert_string_equal(describe_tree("."), before);
    }
    make_launcher("L", FILE_WORDS, "write", "read_only = .\n");
    assert_exit(RUN("./L", "echo x >$0", "out"), 0);
    make_launcher("L", FILE_WORDS, "read", "hide = secret\n");
    assert_refused(RUN("./L", "cat $0", "secret"), 4, "fs.hide");
}

static void a_planted_link_does_not_choose_a_file_words_grant(void)
{
    need_confinement();
    sh_ok("mkdir out; echo hunter2 >private; echo fine >out/own; ln -s ../private out/a; "
          "ln -s own out/b; ln -s ../new out/c; ln -s private mine");
    make_launcher("L", FILE_WORDS, "read", "read_write = out\n");
    assert_refused(RUN("./L", "cat $0", "out/a"), 5, "leads out of the grants");
    assert_prints(RUN("./L", "cat $0", "out/b"), "fine\n");
    assert_prints(RUN("./L", "cat $0", "mine"), "hunter2\n");
    make_launcher("L", FILE_WORDS, "write", "read_write = out\n");
    assert_refused(RUN("./L", "echo x >$0", "out/c"), 5, "leads out of the grants");
    assert_false(is_present("new"));
}

static void a_planted_link_does_not_lead_into_a_carve_out(void)
{
    sh_ok("mkdir -p .git/hooks; ln -s .git/hooks build");
    make_confined_shell("read_write = .\nread_only = .git\nread_write = build\n");
    assert_refused(RUN("./L", ": >build/pre-commit"), 5, "leads out of the grants");
    make_confined_shell("read_write = .\nread_only = .git\n[receipt]\nto = build/pre-commit\n");
    assert_refused(RUN("./L", "true"), 5, "leads out of the grants");
    make_confined_shell("read_write = .\nread_only = .git\n");
    assert_refused(sh("TMPDIR=$PWD/build ./L true"), 5, "leads out of the grants");
    assert_prints(sh("ls -A .git/hooks"), "");
}

static void a_planted_cover_neither_vouches_for_a_link_nor_moves(void)
{
    sh_ok("mkdir -p work/sub private; ln -s ../../private work/sub/data; ln -s sub work/.env");
    make_confined_shell("read_write = work\nhide = -work/.env\nreadable = -work/sub/data\n");
    assert_refused(RUN("./L", "ls private"), 5, "leads out of the grants");
    sh_ok("ln -s /etc work/cache");
    make_confined_shell("read_write = work\ntmpfs = -work/cache\n");
    assert_refused(RUN("./L", "true"), 5, "leads out of the grants");
}

static void what_the_holder_of_the_lock_plants_is_seen_after_the_wait(void)
{
    sh_ok("mkdir work private; : >work/data");
    make_confined_shell("read_write = work\nreadable = -work/later\n"
                        "[exec]\nlock = lock\nlock_wait_ms = 50000\n");
    struct job *first = START("./L", "echo ready; read word; ln -s ../private work/later");
    await_output(first, "ready");
    struct job *second = START("./L", "true");
    sh_ok("until grep -q '^SigCgt:.*[46]...$' /proc/%d/status; do sleep 0.01; done", second->pid);
    assert_exit(finish_job(first), 0);
    assert_refused(finish_job(second), 5, "leads out of the grants");
}

static void a_run_cannot_make_way_for_a_carve_out(void)
{
    make_confined_shell("read_write = .\nread_only = -.git/hooks\n");
    put_file(".git", "gitdir: elsewhere\n");
    assert_line_fails("rm .git || mv .git a || echo >.git");
    sh_ok("rm .git; mkdir .git; ln -s /nowhere .git/hooks");
    assert_line_fails("rm .git/hooks || mv .git/hooks a || mv .git a");
    make_launcher("L", FILE_WORDS, "write", "read_only = -.envrc\n");
    assert_refused(RUN("./L", "echo x >$0", ".envrc"), 4, "fs.read_only");
    assert_false(is_present(".envrc"));
}

static void what_a_tmpfs_covers_cannot_be_moved_out_from_under_it(void)
{
    need_namespaces();
    sh_ok("mkdir -p a/secret");
    make_confined_shell("read_write = .\ntmpfs = a/secret\n");
    assert_exit(RUN("./L", "mv a b"), 1);
    assert_true(is_present("a/secret"));
}

static void a_write_grant_that_a_run_has_broken_is_recorded(void)
{
    sh_ok("mkdir -p work/out");
    make_confined_shell("read_write = work\nread_write = work/out\n"
                        "[receipt]\nto = receipt\nlog = log\nsync = false\n");
    assert_exit(RUN("./L", "rmdir work/out; ln -s out work/out"), 0);
    assert_exit(RUN("./L", "true"), 5);
    assert_field(get_file("receipt"), "outcome", "failed");
    assert_contains(sh_ok("tail -n 1 log"), "work/out");
}

static void the_receipt_may_be_a_carve_out(void)
{
    need_namespaces();
    put_file("receipt", "old\n");
    for (const char *const *key = WORDS("hide", "read_only"); *key; key++) {
        make_confined_shell("read_write = .\n%s = receipt\n[receipt]\nto = receipt\n", *key);
        assert_exit(RUN("./L", "grep -q . receipt || (echo forged >receipt) || exit 9"), 9);
        assert_field(get_file("receipt"), "exit_code", "9");
        assert_field(get_file("receipt"), "not_enforced", "[]");
    }
}

static void a_lack_of_descriptors_is_not_blamed_on_the_host(void)
{
    make_confined_shell("read_write = .\n");
    for (int limit = 4; limit < 16; limit++)
        assert_int_not_equal(sh("ulimit -n %d; exec ./L true", limit).status, 6);
}

static void a_carve_out_with_a_second_name_is_refused(void)
{
    make_confined_shell("read_write = .\nhide = -.env\n");
    assert_exit(RUN("./L", ": >copy; ln copy .env"), 1);
    sh_ok("ln copy .env; echo hunter2 >>.env");
    assert_refused(RUN("./L", "cat copy"), 5, "hard link");
}

static void a_path_argument_does_not_start_with_a_tilde(void)
{
    make_launcher("L",
                  "[exec]\nprogram = echo\n[args]\nform = {path:.}\nform = --git-dir={path:.}\n");
    for (const char *const *word = WORDS("~/private.git", "~root/a", "~", "--git-dir=~/a"); *word;
         word++)
        assert_refused(RUN("./L", *word), 4, "a path may not start with");
    assert_prints(RUN("./L", "./~/a~"), "./~/a~\n");
}

static void under_sudo_no_record_is_relative(void)
{
    for (const char *const *line = WORDS("[receipt]\nlog", "[receipt]\nto", "[exec]\nlock"); *line;
         line++) {
        make_launcher("L", SHELL_POLICY "%s = record\n", *line);
        assert_refused(sh("SUDO_UID=1000 ./L true"), 5, "give an absolute path");
        assert_refused(sh("DOAS_USER=ada ./L true"), 5, "give an absolute path");
        assert_false(is_present("record"));
        make_launcher("L", SHELL_POLICY "%s = %s\n", *line, in_test("record"));
        sh_ok("SUDO_UID=1000 ./L true; rm record");
    }
}

static void a_refusal_says_what_going_without_would_cost(void)
{
    make_launcher("L", SHELL_POLICY "[net]\nmode = ports\nbind = 8080\n");
    assert_refused(RUN("./L", "true"), 6, "the whole network");
}

static void a_refused_call_is_redacted_as_its_template_would_be(void)
{
    make_launcher("L",
                  "[exec]\nprogram = true\n[args]\nform = [a-z]+ [a-z0-9]+\ntemplate = {1}\n"
                  "template = --pw={2}\n[receipt]\nredact = --pw=.*\nlog = log\nto = stderr\n");
    for (const char *const *call =
             WORDS("ada 'hunter2!'", "Ada hunter2", "hunter2", "-v ada hunter2", "ada hunter2 x");
         *call; call++) {
        struct ran ran = sh("./L %s", *call);
        assert_exit(ran, 4);
        assert_lacks(ran.err, "hunter2");
    }
    assert_field(receipt_in(sh("./L Ada hunter2").err), "args", "[\"Ada\",\"[redacted]\"]");
    assert_lacks(get_file("log"), "hunter2");
}

static void the_terminal_is_open_only_if_a_stream_is(void)
{
    make_confined_shell("");
    const char *line = "./L 'read word </dev/tty && echo read $word || echo denied'";
    struct job *job = START_ON_TERMINAL(
        "sh", "-c", textf("%s </dev/null 2>/dev/null | cat; %s 2>/dev/null", line, line));
    send_input(job, "typed\n");
    await_output(job, "denied");
    await_output(job, "read typed");
    assert_exit(finish_job(job), 0);
}

static void inside_another_launcher_modes_are_right_or_the_launch_is_refused(void)
{
    sh_ok("mkdir work; echo a >work/file; chmod 644 work/file");
    make_confined_shell("read_write = work\nread_only = .\nread_only = %s\n", in_build(""));
    make_launcher("inner", SHELL_POLICY "[fs]\nread_write = work\n");
    make_launcher("excused",
                  SHELL_POLICY "[fs]\nread_write = work\n[sandbox]\nwithout = metadata\n");
    assert_refused(RUN("./L", "./inner 'sed -i s/a/b/ work/file'"), 6, "metadata");
    assert_exit(RUN("./L", "./excused 'sed -i s/a/b/ work/file'"), 0);
    assert_prints(sh("stat -c %%a work/file; cat work/file"), "644\nb\n");
    assert_int_not_equal(RUN("./L", "./excused 'chmod u+s work/file'").status, 0);
}

static void text_that_reorders_a_line_is_escaped(void)
{
    make_launcher("L", FREE_POLICY("true"));
    assert_contains(RUN("./L", "--postern-check", "a\342\200\256b\342\200\254").out,
                    "a\\u202eb\\u202c");
    assert_field(receipt_in(RUN("./L", "\342\201\246\342\201\251").err), "args",
                 "[\"\\u2066\\u2069\"]");
}

static void an_error_has_words(void)
{
    make_launcher("L", FREE_POLICY("true") "[receipt]\nto = /dev/tty\n");
    assert_refused(RUN("./L"), 5, "No such device or address");
}

TESTS(LAUNCH_TEST(only_no_such_file_excuses_an_optional_line),
      LAUNCH_TEST(a_run_that_closes_its_directory_does_not_uncover_a_hidden_file),
      LAUNCH_TEST(carve_outs_beat_write_words),
      LAUNCH_TEST(a_planted_link_does_not_choose_a_file_words_grant),
      TEST(a_planted_link_does_not_lead_into_a_carve_out),
      TEST(a_planted_cover_neither_vouches_for_a_link_nor_moves),
      TEST(what_the_holder_of_the_lock_plants_is_seen_after_the_wait),
      TEST(a_run_cannot_make_way_for_a_carve_out),
      TEST(what_a_tmpfs_covers_cannot_be_moved_out_from_under_it),
      TEST(a_write_grant_that_a_run_has_broken_is_recorded), TEST(the_receipt_may_be_a_carve_out),
      TEST(a_lack_of_descriptors_is_not_blamed_on_the_host),
      TEST(a_carve_out_with_a_second_name_is_refused),
      TEST(a_path_argument_does_not_start_with_a_tilde), TEST(under_sudo_no_record_is_relative),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_refusal_says_what_going_without_would_cost),
      LAUNCH_TEST(a_refused_call_is_redacted_as_its_template_would_be),
      LAUNCH_TEST(the_terminal_is_open_only_if_a_stream_is),
      TEST(inside_another_launcher_modes_are_right_or_the_launch_is_refused),
      TEST(text_that_reorders_a_line_is_escaped), TEST(an_error_has_words))
