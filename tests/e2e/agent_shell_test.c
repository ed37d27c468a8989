/* examples/agent-shell.policy, put to the uses that it describes. */
#include "tests/support/everyday.h"

#include <stdlib.h>

#define REPOSITORY "git init -q && git add . && git commit -qm First --allow-empty"

/* A host with no listener cannot enforce patterns, so there the policy goes without them. */
static const char *agent_policy(void)
{
    return textf("include = %s\n%s", in_source("examples/agent-shell.policy"),
                 host_has_listener() ? "" : "[sandbox]\nwithout = carve_outs\n");
}

static void need_git(void)
{
    skip_in(UNPRIVILEGED_PASS); /* these tests change user themselves */
    need_confinement();
    need_command("git");
    need_command("bash");
    put_file(
        textf("%s/.gitconfig", getenv("HOME")),
        "[user]\nname = Test\nemail = test@example.org\n[protocol \"file\"]\nallow = always\n");
}

static void build_shell(void)
{
    need_git();
    make_launcher("../home/agent-shell", "%s", agent_policy());
}

/* Makes ~/agent-shell, and goes on as an ordinary user. */
static void install_shell(void)
{
    build_shell();
    become_unprivileged();
}

static struct ran in_shell(const char *directory, const char *line)
{
    return sh("cd %s && ~/agent-shell -ec %s", directory, shell_word(line));
}

static void assert_all_denied(const char *directory, const char *const *lines)
{
    const char *script = "";
    for (; *lines; lines++)
        script = textf("%sif (%s) >&2; then echo %s; fi\n", script, *lines, shell_word(*lines));
    assert_prints(in_shell(directory, script), "");
}

static void assert_git_works_in(const char *directory)
{
    struct ran ran = in_shell(directory, get_file(in_source("tests/e2e/everyday/git.sh")));
    assert_prints(ran, "Two\nThree\nOne\n");
    assert_string_equal(ran.err, "");
}

static void assert_git_is_guarded_in(const char *directory)
{
    assert_all_denied(
        directory,
        WORDS(
            "touch $(git rev-parse --git-path hooks)/pre-commit", "git config core.pager planted",
            "d=$(git rev-parse --git-common-dir)/worktrees/w/modules/m; mkdir -p $d && : >$d/config",
            "touch $(git rev-parse --git-common-dir)/config.lock",
            "touch $(git rev-parse --git-dir)/config.worktree",
            "echo . >$(git rev-parse --git-dir)/commondir",
            "mv $(git rev-parse --show-toplevel)/.git moved"));
}

static void commits_in_a_repository(void)
{
    install_shell();
    sh_ok(REPOSITORY);
    assert_git_works_in(".");
    assert_exit(in_shell(".", "git branch config && git branch hooks/config"), 0);
    assert_git_is_guarded_in(".");
}

static void root_commits_and_is_held_too(void)
{
    need_root();
    build_shell();
    sh_ok(REPOSITORY " && echo secret >.env");
    assert_git_works_in(".");
    assert_git_is_guarded_in(".");
    assert_all_denied(".", WORDS("cat .env"));
}

static void commits_in_a_subdirectory(void)
{
    install_shell();
    sh_ok("mkdir part && echo above >file && " REPOSITORY " && echo secret >.env");
    assert_git_works_in("part");
    assert_git_is_guarded_in("part");
    assert_prints(in_shell("part", "cat ../file"), "above\n");
    assert_all_denied("part", WORDS("echo >>../file", "cat ../.env"));
}

static void commits_in_a_linked_worktree(void)
{
    install_shell();
    sh_ok("mkdir main && cd main && " REPOSITORY " && git worktree add -q ../linked");
    assert_git_works_in("linked");
    assert_git_is_guarded_in("linked");
    assert_all_denied("linked", WORDS("echo gitdir: . >.git", "rm .git"));
    in_shell("linked", "touch ../main/file"); /* a private /tmp may take it */
    assert_false(is_present("main/file"));
    assert_all_denied("main", WORDS("echo . >.git/worktrees/linked/commondir",
                                    "ln -s ../../planted .git/worktrees/other",
                                    "ln -s ../../planted link && mv link .git/worktrees/other"));
}

static void commits_in_a_submodule(void)
{
    install_shell();
    sh_ok("mkdir library main && cd library && " REPOSITORY " && cd ../main && " REPOSITORY
          " && git submodule -q add ../library config");
    assert_git_works_in("main/config");
    assert_git_is_guarded_in("main/config");
    sh_ok("cd main && ~/agent-shell -c 'git -C config commit -qm Inner --allow-empty'");
    assert_all_denied("main", WORDS("git -C config config core.pager planted", "rm config/.git",
                                    "touch .git/modules/config/hooks/pre-commit",
                                    "ln -s ../../planted .git/modules/other"));
}

static void works_outside_a_repository_and_prints_a_receipt_only_on_failure(void)
{
    install_shell();
    struct ran ran = in_shell(".", "echo work >file; cat file");
    assert_prints(ran, "work\n");
    assert_string_equal(ran.err, "");
    assert_field(receipt_in(in_shell(".", "exit 3").err), "exit_code", "3");
    assert_all_denied(".", WORDS("touch .env", "git init -q"));
    in_shell(".", "touch ../home/beside"); /* a private /tmp may take it */
    assert_false(is_present("../home/beside"));
}

static void a_tracked_env_is_hidden_and_unchanged_to_git(void)
{
    install_shell();
    sh_ok("mkdir deep; for name in .env .env~ .env.swp .env.local deep/.env .env.example .envrc "
          "deep/.env.local.sample file; do echo $name >$name; done; "
          "find . -type f -exec touch -d yesterday {} +; " REPOSITORY);
    assert_prints(in_shell(".", "cat .env.example .envrc deep/.env.local.sample; echo >>file; "
                                "git diff --name-only; git commit -qam Second; git status --short"),
                  ".env.example\n.envrc\ndeep/.env.local.sample\nfile\n");
    assert_prints(sh("git show --format= --name-only"), "file\n");
    assert_all_denied(".", WORDS("cat .env", "cat .env~", "cat .env.swp", "cat .env.local",
                                 "cat deep/.env", "mv .env seen", "ln .env seen", "rm .env"));
}

static void what_runs_later_cannot_be_changed(void)
{
    install_shell();
    sh_ok("mkdir -p .github/workflows && touch AGENTS.md .github/workflows/ci.yml && " REPOSITORY
          " && git init -q nested");
    assert_all_denied(".",
                      WORDS("echo >>AGENTS.md", "rm AGENTS.md", "echo >>.github/workflows/ci.yml",
                            "mv .github moved", "mkdir .vscode", "mkdir .claude", "mkdir .husky",
                            "touch .envrc", "touch .pre-commit-config.yaml", "touch HEAD",
                            "touch nested/.git/hooks/pre-commit", "git init -q another",
                            "mkdir linked; echo gitdir: . >linked/.git"));
    assert_prints(sh("git status --short"), "?? nested/\n");
    sh_ok(
        "postern run -p ~/agent-shell.policy --set fs.read_write=.github -- -c 'touch .github/new'");
}

static void other_processes_are_hidden(void)
{
    install_shell();
    struct job *other = START("sh", "-c", "echo ready; read line", "private-argument");
    await_output(other, "ready");
    const char *line = textf("grep -c private-argument /proc/%d/cmdline", other->pid);
    assert_prints(sh("%s", line), "1\n");
    assert_all_denied(".", WORDS(line));
}

static void without_a_listener_it_refuses_and_names_the_way_on(void)
{
    need_git();
    make_launcher("L", "include = %s\n", in_source("examples/agent-shell.policy"));
    assert_refused(RUN("./L", "-c", "true"), 6, "carve_outs");
    install_shell();
    sh_ok("mkdir project && cd project && " REPOSITORY);
    assert_git_works_in("project");
}

static void type_and_await(struct job *shell, const char *input, const char *output)
{
    send_input(shell, input);
    await_output(shell, output);
}

/* Each awaited word is computed, so that the echo of what was typed cannot pass for it. */
static void vim_less_and_tmux_work_on_a_terminal(void)
{
    choose_host_for_slow_test(HOST_DOCKER);
    need_command("vim");
    need_command("less");
    need_command("tmux");
    install_shell();
    sh_ok("echo line-1 >file && touch ~/.bashrc && " REPOSITORY);
    setenv("TERM", "xterm", 1);
    struct job *shell = START_ON_TERMINAL("../home/agent-shell");
    type_and_await(shell, "vim file; echo edited-$?\n", "line-1");
    type_and_await(shell, ":s/1/2/|wq\r", "edited-0");
    type_and_await(shell, "less file; echo paged-$?\n", "(END)");
    type_and_await(shell, "q", "paged-0");
    type_and_await(shell, "tmux new 'cat file; read line'; echo closed-$?\n", "line-2");
    type_and_await(shell, "\r", "closed-0");
    send_input(shell, "exit\n");
    struct ran ran = finish_job(shell);
    assert_exit(ran, 0);
    assert_lacks(ran.out, "denied");
}

static void assert_job(const char *file, const char *line, const char *prints)
{
    choose_host_for_slow_test(HOST_DOCKER);
    need_git();
    assert_works(.top = textf("%s[args]\nfixed = -c\n", agent_policy()), .policy = "", .file = file,
                 .prepare = REPOSITORY, .line = line, .prints = prints, .is_slow = true);
}

static void pytest_runs_workers_and_a_server(void)
{
    need_python_module("pytest");
    assert_job("test_workers.py", "python3 -m pytest -q >&2; echo passed", "passed\n");
}

static void npm_installs_and_tests(void)
{
    need_command("/usr/bin/npm");
    assert_job("npm.sh", ". ./npm.sh", "tested\nci.yml\n");
}

static void go_builds_and_tests(void)
{
    need_command("/usr/bin/go");
    assert_job("go.sh", ". ./go.sh", "built\n");
}

static void cargo_builds_and_tests(void)
{
    need_command("/usr/bin/cargo");
    assert_job("cargo.sh", ". ./cargo.sh", "built\n");
}

static void java_builds_and_runs(void)
{
    need_command("/usr/bin/javac");
    assert_job("java.sh", ". ./java.sh", "built\n");
}

static void this_project_builds_and_passes_its_unit_tests(void)
{
    if (!getenv("POSTERN_TEST_OWN_BUILD"))
        skip_because("it takes minutes; `make test-agent-shell` runs it");
    install_shell();
    set_deadline(1800);
    sh_ok("tar -cC %s --exclude=./build --exclude=./.git . | tar -x && " REPOSITORY,
          shell_word(in_source(".")));
    assert_exit(
        in_shell(".", "make -s -j2 CFLAGS=-O1 test T=unit/ >log || { tail -n 50 log; exit 1; }"),
        0);
}

static void no_link_in_the_repository_grants_where_it_leads(void)
{
    install_shell();
    sh_ok(REPOSITORY "; mkdir -p src/x ~/.ssh; echo key >~/.ssh/id; ln -s ~/.ssh .vscode");
    assert_all_denied(".", WORDS("cat ~/.ssh/id", "rm .vscode"));
    assert_all_denied("src", WORDS("cat ~/.ssh/id"));
    assert_exit(in_shell(".", textf("mkdir src/.git; ln -s %s/.ssh src/.idea; ln -s %s/.ssh venv",
                                    getenv("HOME"), getenv("HOME"))),
                0);
    assert_all_denied("src/x", WORDS(textf("cat %s/.ssh/id", getenv("HOME"))));
    assert_refused(sh("export VIRTUAL_ENV=$PWD/venv; cd src; ~/agent-shell -c true"), 5,
                   "leads out of the grants");
}

static void refuses_to_start_where_its_work_would_be_lost(void)
{
    install_shell();
    assert_refused(in_shell("/tmp", "true"), 5, "would be lost");
}

#define WITH_A_LISTENER(function) \
    TEST_ON(HOST_DOCKER, function), REPEAT_ON(HOST_THIS, function), REPEAT_ON(HOST_RHEL_9, function)

TESTS(WITH_A_LISTENER(commits_in_a_repository), REPEAT_ON(HOST_DEBIAN, commits_in_a_repository),
      REPEAT_ON(HOST_UBUNTU, commits_in_a_repository),
      {"commits_in_a_repository (run)", commits_in_a_repository, true, HOST_THIS, false},
      WITH_A_LISTENER(root_commits_and_is_held_too), WITH_A_LISTENER(commits_in_a_subdirectory),
      WITH_A_LISTENER(commits_in_a_linked_worktree), WITH_A_LISTENER(commits_in_a_submodule),
      WITH_A_LISTENER(works_outside_a_repository_and_prints_a_receipt_only_on_failure),
      WITH_A_LISTENER(a_tracked_env_is_hidden_and_unchanged_to_git),
      WITH_A_LISTENER(what_runs_later_cannot_be_changed),
      WITH_A_LISTENER(other_processes_are_hidden),
      TEST(no_link_in_the_repository_grants_where_it_leads),
      TEST(refuses_to_start_where_its_work_would_be_lost),
      TEST_ON(HOST_RHEL_8, without_a_listener_it_refuses_and_names_the_way_on),
      TEST_ON(HOST_WSL, without_a_listener_it_refuses_and_names_the_way_on),
      SLOW_TEST(vim_less_and_tmux_work_on_a_terminal), SLOW_TEST(pytest_runs_workers_and_a_server),
      SLOW_TEST(npm_installs_and_tests), SLOW_TEST(go_builds_and_tests),
      SLOW_TEST(cargo_builds_and_tests), SLOW_TEST(java_builds_and_runs),
      TEST_ON(HOST_DOCKER, this_project_builds_and_passes_its_unit_tests))
