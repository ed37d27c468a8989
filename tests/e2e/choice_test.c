/* exec.choice: one launcher for several programs, or for other launchers. */
#include "tests/support/server.h"

#define TOOLS "[exec]\nprogram = bin/{choice}\nchoice = fetch\nchoice = push\n"
#define GATES "[exec]\nprogram = gates/{choice}\nchoice = inner\nchoice = push\n"

static void put_tool(const char *path)
{
    put_file(path, textf("#!/bin/sh\necho %s \"$@\"\n", path));
    sh_ok("chmod +x %s", path);
}

static void put_tools(void)
{
    put_tool("bin/fetch");
    put_tool("bin/push");
    put_tool("bin/other");
}

static struct ran over_ssh(const char *command)
{
    return sh("SSH_ORIGINAL_COMMAND=%s ./L", shell_word(command));
}

static void the_first_word_picks_the_program(void)
{
    put_tools();
    put_tool("mine/push");
    make_launcher("L", TOOLS "[args]\nfixed = -q\nallow = a\n");
    assert_prints(sh("./L fetch a"), "bin/fetch -q a\n");
    assert_prints(sh("./L ../mine/push"), "bin/push -q\n");
    struct ran ran = sh("./L $PWD/mine/push a");
    assert_prints(ran, "bin/push -q a\n");
    assert_field(receipt_in(ran.err), "program", "bin/push");
    assert_field(receipt_in(ran.err), "resolved_path", in_test("bin/push"));
    assert_field(receipt_in(ran.err), "args", "[\"-q\",\"a\"]");
    assert_field(receipt_in(ran.err), "effective_env_keys", "[]");
    assert_contains(sh_ok("./L --postern-check push"), in_test("bin/push"));
}

static void a_wrong_choice_is_refused_with_the_right_ones(void)
{
    put_tools();
    make_launcher("L", TOOLS "[args]\nallow = a\n[receipt]\nredact = key-.*\n");
    for (const char *const *word =
             WORDS("other", "", "push/", "push/..", "Push", "pus", "{choice}");
         *word; word++)
        assert_refused(RUN("./L", *word), 4, "is not a choice; choose from: fetch, push");
    assert_refused(sh("./L"), 4, "argument 1 is missing; choose from: fetch, push");
    assert_refused(sh("./L push a b"), 4, "argument 3, 'b', is not allowed");
    struct ran ran = sh("./L other a");
    assert_field(receipt_in(ran.err), "program", "bin/{choice}");
    assert_field(receipt_in(ran.err), "args", "[\"other\",\"a\"]");
    assert_lacks(sh("./L key-hunter2").err, "hunter2");
}

static void forms_and_templates_count_after_the_choice(void)
{
    put_tools();
    make_launcher("L", TOOLS "[args]\nform = [a-z0-9]+ [a-z]+\nmax = 2\ntemplate = {2}\n"
                             "template = --key={1}\n[receipt]\nredact = --key=.*\n");
    assert_prints(sh("./L push a b"), "bin/push b --key=a\n");
    assert_refused(sh("./L push a"), 4, "argument 3 is missing");
    assert_lacks(sh("./L pull hunter2").err, "hunter2");
}

static void an_ssh_command_starts_with_the_choice(void)
{
    put_tool("bin/git-upload-pack");
    put_tool("bin/git-receive-pack");
    make_launcher("L", "[exec]\nprogram = bin/{choice}\nchoice = git-upload-pack\n"
                       "choice = git-receive-pack\n[args]\nfrom = ssh\nform = {path:.}\n");
    assert_prints(over_ssh("git-upload-pack 'a b'"), "bin/git-upload-pack a b\n");
    assert_prints(over_ssh("/opt/git-receive-pack a"), "bin/git-receive-pack a\n");
    assert_prints(over_ssh("git receive-pack a"), "bin/git-receive-pack a\n");
    assert_refused(over_ssh("git upload-archive a"), 4,
                   "choose from: git-upload-pack, git-receive");
    assert_refused(over_ssh(""), 4, "the SSH command is missing");
    assert_refused(over_ssh("git-upload-pack a b"), 4, "argument 2, 'b'");
    assert_refused(sh("./L git-upload-pack a"), 4, "must come from SSH_ORIGINAL_COMMAND");
}

static void build_gate(const char *name, const char *policy)
{
    put_file("gate.policy", policy);
    sh_ok("mkdir -p gates && postern build gate.policy -o gates/%s", name);
}

static void the_own_arguments_of_an_inner_launcher_are_out_of_reach(void)
{
    build_gate("inner", "[exec]\nprogram = /bin/echo\n[args]\nallow_extra = true\n");
    make_launcher("L", GATES "[args]\nallow_extra = true\n");
    assert_prints(sh("./L inner a --postern-info"), "a --postern-info\n");
    for (const char *const *word = WORDS("info", "check", "rotate"); *word; word++)
        assert_refused(sh("./L inner --postern-%s", *word), 4, "launchers reserve");
    make_launcher("L", GATES "[args]\nform = [a-z]+\ntemplate = --postern-{1}\n");
    assert_refused(sh("./L inner info"), 4, "launchers reserve");
    make_launcher("L", GATES "[args]\nfixed = --postern-check\n");
    assert_contains(sh_ok("./L inner"), "is valid");
}

static void an_inner_launcher_knows_that_it_runs_under_sudo(void)
{
    build_gate("inner", "[exec]\nprogram = /bin/true\nlock = here\n");
    make_launcher("L", GATES "[env]\nremove = *\n");
    for (const char *const *name = WORDS("SUDO_UID", "DOAS_USER", "POSTERN_SUDO"); *name; name++)
        assert_contains(sh("%s=1 ./L inner", *name).err, "under sudo the caller would choose");
    assert_false(is_present("here"));
    assert_exit(sh("./L inner"), 0);
}

static void an_inner_launcher_takes_the_ssh_command_from_the_outer(void)
{
    put_tools();
    build_gate("inner", "[exec]\nprogram = bin/other\n[args]\nfrom = ssh\nallow = a b\n");
    build_gate("push", TOOLS "[args]\nfrom = ssh\nallow = c\n");
    make_launcher("L", GATES "[args]\nfrom = ssh\nallow_extra = true\n[env]\nmode = inherit\n");
    assert_prints(over_ssh("inner 'a b'"), "bin/other a b\n");
    assert_prints(over_ssh("/bin/push c"), "bin/push c\n");
    assert_contains(over_ssh("inner c").err, "argument 1, 'c', is not allowed");
    assert_exit(over_ssh("push fetch"), 4);
}

/* An older Landlock cannot be imitated for an inner launcher, so the policy picks each route. */
static void an_inner_launcher_confines_its_program(void)
{
    need_confinement();
    put_file("d/a", "inside");
    put_file("secret", "outside");
    make_launcher("L", GATES "[args]\nallow_extra = true\n[receipt]\nto = none\n");
    for (const char *const *use = WORDS("auto", landlock_version() ? "never" : "auto"); *use;
         use++) {
        build_gate("inner", textf("[exec]\nprogram = /bin/cat\n[args]\nallow_extra = true\n"
                                  "[fs]\nread_only = d\n[sandbox]\nnamespaces = %s\n",
                                  *use));
        struct ran ran = sh("./L inner d/a secret");
        assert_exit(ran, 1);
        assert_string_equal(ran.out, "inside");
    }
}

static void sudo_and_sshd_reach_inner_launchers(void)
{
    use_private_server();
    add_user("alice");
    build_gate("inner", "[exec]\nprogram = /bin/true\n[receipt]\nlog = here\n");
    build_gate("push", "[exec]\nprogram = /bin/id\n[args]\nallow = -un\n");
    put_file("outer.policy",
             "[exec]\nprogram = /srv/gates/{choice}\nchoice = inner\nchoice = push\n"
             "[args]\nallow_extra = true\n");
    sh_ok(
        "cp -r gates /srv && postern build outer.policy -o /srv/by-sudo &&"
        "postern build outer.policy --set args.from=ssh -o /srv/by-ssh && chmod -R a+rX /srv/gates /srv/by-*");
    put_sudoers("alice ALL=(root) NOPASSWD: /srv/by-sudo\n");
    assert_prints(sh_as("alice", "sudo /srv/by-sudo push -un"), "root\n");
    assert_contains(sh_as("alice", "sudo /srv/by-sudo inner").err, "under sudo the caller would");
    start_sshd("");
    authorize_key("host", "alice", "restrict,command=\"/srv/by-ssh\"");
    assert_prints(sh("ssh host push -un"), "alice\n");
    assert_refused(sh("ssh host inner --postern-check"), 4, "launchers reserve");
}

static void the_prefix_is_that_of_the_chosen_program(void)
{
    need_confinement();
    for (const char *const *name = WORDS("a", "b"); *name; name++) {
        put_file(textf("%s/lib/data", *name), *name);
        sh_ok("mkdir %s/bin && cp /bin/cat %s/bin", *name, *name);
    }
    const char *policy = "[exec]\nprogram = {choice}/bin/cat\nchoice = a\nchoice = b\n"
                         "[args]\nallow_extra = true\n[fs]\nreadable = {prefix}/lib\n";
    put_file("p.policy", policy);
    assert_string_equal(sh("postern run -p p.policy -- a a/lib/data b/lib/data").out, "a");
    assert_string_equal(sh("postern run -p p.policy -- b a/lib/data b/lib/data").out, "b");
    const char *report = sh_ok("postern inspect --platform linux p.policy");
    assert_contains(report, "for b:");
    assert_contains(report, in_test("b/lib"));
}

static void a_pin_holds_each_choice_to_its_own_file(void)
{
    put_tools();
    put_file("p.policy", TOOLS);
    sh_ok(
        "postern lock --pin p.policy && postern build p.policy -o L && postern verify L p.policy");
    assert_prints(sh("./L fetch && ./L push"), "bin/fetch\nbin/push\n");
    assert_refused(sh("postern run -p p.policy --set exec.choice=other -- other"), 3, "lock pins");
    sh_ok("cp bin/fetch bin/push");
    assert_refused(sh("./L push"), 3, "lock pins");
    assert_exit(sh("./L fetch"), 0);
}

static void locking_again_keeps_the_pins_of_the_choices(void)
{
    put_tools();
    put_file("p.policy", TOOLS);
    sh_ok("postern lock --pin p.policy && postern build p.policy -o L && echo >>bin/push");
    put_file("p.policy", TOOLS "choice = other\n");
    assert_refused(sh("postern lock p.policy"), 2, "no pin for the choice 'other'");
    put_file("p.policy", "[exec]\nprogram = bin/{choice}\nchoice = push\n");
    assert_lacks(sh_ok("postern lock p.policy >/dev/null && cat p.policy.lock"), "fetch");
    assert_refused(sh("postern run -p p.policy -- push"), 3, "lock pins");
    assert_contains(sh_ok("postern diff L p.policy"), "no longer lets the caller choose fetch");
    assert_contains(sh("postern diff p.policy L").out, "widened   exec.choice");
}

static void the_pin_of_one_program_does_not_pass_for_a_choice(void)
{
    put_tools();
    put_file("p.policy", "[exec]\nprogram = bin/push\n");
    sh_ok("postern lock --pin p.policy");
    assert_refused(sh("postern run -p p.policy --set 'exec.program=bin/{choice}' "
                      "--set exec.choice=fetch -- fetch"),
                   3, "lock pins");
}

static void listed_digests_hold_for_every_choice(void)
{
    put_tools();
    make_launcher("L", TOOLS "sha256 = %.64s\n", sh_ok("sha256sum bin/push"));
    assert_exit(sh("./L push"), 0);
    assert_refused(sh("./L fetch"), 3, "exec.sha256");
}

static void why_offers_no_line_for_the_choice_itself(void)
{
    put_tools();
    put_file("p.policy", TOOLS);
    const char *report = sh("postern why -p p.policy -- push -v").err;
    assert_contains(report, "= -v");
    assert_lacks(report, "= push");
    assert_lacks(sh("postern why -p p.policy -- other -v").err, "= other");
}

static struct ran lint_lines(const char *lines)
{
    put_file("p.policy", textf("[exec]\ntimeout_ms = 1\n%s\n", lines));
    return sh("postern lint --strict p.policy 2>&1");
}

static void lint_refuses_a_choice_that_cannot_work(void)
{
    static const char *const faults[][2] = {
        {"program = {choice}", "no `exec.choice`"},
        {"program = true\nchoice = a", "needs a `{choice}`"},
        {"program = {choice}\nchoice = bin/a", "is a path"},
        {"program = {choice}\nchoice = a\\b", "is a path"},
        {"program = {choice}\nchoice = ..", "is a path"},
        {"program = {choice}\nchoice = .", "is a path"},
        {"program = {choice}\nchoice = a, b", "looks like a list"},
        {"program = {choice}\nchoice = a|b", "looks like a list"},
        {"program = {choice}\nchoice = git-*", "cannot be a choice"},
        {"program = {choice}\nchoice = \"a\"", "cannot be a choice"},
        {"program = {choice}\nchoice = --postern-info", "cannot be a choice"},
        {"program = {choice}\nchoice = a\n[args]\nfixed = {choice}", "only in `exec.program`"},
        {"program = {choice}\nchoice = a\nlock = /run/{choice}", "only in `exec.program`"},
        {"program = {choice}\nchoice = sh\n[args]\nallow_extra = true", "runs whatever"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct ran ran = lint_lines(faults[i][0]);
        assert_exit(ran, 2);
        assert_contains(ran.out, faults[i][1]);
    }
    assert_exit(lint_lines("program = {choice}\nchoice = g++-12\nchoice = a.out"), 0);
    assert_exit(lint_lines("program = true\n[args]\nfixed = {choice}"), 0);
}

TESTS(LAUNCH_TEST(the_first_word_picks_the_program),
      TEST(a_wrong_choice_is_refused_with_the_right_ones),
      TEST(forms_and_templates_count_after_the_choice),
      LAUNCH_TEST(an_ssh_command_starts_with_the_choice),
      TEST(the_own_arguments_of_an_inner_launcher_are_out_of_reach),
      TEST(an_inner_launcher_knows_that_it_runs_under_sudo),
      TEST(an_inner_launcher_takes_the_ssh_command_from_the_outer),
      TEST(an_inner_launcher_confines_its_program), TEST(sudo_and_sshd_reach_inner_launchers),
      TEST(the_prefix_is_that_of_the_chosen_program), TEST(a_pin_holds_each_choice_to_its_own_file),
      TEST(locking_again_keeps_the_pins_of_the_choices),
      TEST(the_pin_of_one_program_does_not_pass_for_a_choice),
      TEST(listed_digests_hold_for_every_choice), TEST(why_offers_no_line_for_the_choice_itself),
      TEST(lint_refuses_a_choice_that_cannot_work))
