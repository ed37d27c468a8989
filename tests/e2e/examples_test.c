/* Each policy in examples/, built as it stands and put to the use that it describes. The agent
 * shell, and those for sudo, SSH and cron, have programs of their own. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/socket.h>

/* Builds the launcher as ~/bin/NAME. */
static void install(const char *name)
{
    sh_ok("mkdir -p ~/bin && postern build --strict %s -o ~/bin/%s",
          shell_word(in_source(textf("examples/%s.policy", name))), name);
}

static void put_home_file(const char *path, const char *text)
{
    put_file(textf("%s/%s", getenv("HOME"), path), text);
}

static void every_example_is_clean_and_documented(void)
{
    sh_ok("cd %s && postern lint --strict examples && cd examples &&"
          "for name in *.policy; do grep -q \"$name\" ../docs/examples.md || exit; done",
          shell_word(in_source(".")));
}

static void echo_greets(void)
{
    install("echo");
    assert_prints(sh("~/bin/echo again"), "hello from postern again\n");
    assert_refused(sh("~/bin/echo -e"), 4, "again");
}

static void git_status_shows_the_repository(void)
{
    need_command("git");
    install("git-status");
    sh_ok("git init -q -b main && touch new");
    assert_prints(sh("~/bin/git-status"), "?? new\n");
    assert_contains(sh_ok("~/bin/git-status --branch"), "main");
    assert_exit(sh("~/bin/git-status --help"), 4);
}

static void network_fetch_takes_only_an_address(void)
{
    need_command("curl");
    install("network-fetch");
    put_home_file(".curlrc", "output = diverted\n");
    assert_prints(sh("~/bin/network-fetch http://127.0.0.1:%d/", serve_http("fetched")), "fetched");
    assert_exit(sh("~/bin/network-fetch file://$HOME/.curlrc"), 4);
    assert_exit(sh("~/bin/network-fetch -Kfile"), 4);
}

static void backup_writes_an_archive_and_runs_alone(void)
{
    need_confinement();
    need_command("flock");
    install("backup");
    put_home_file("documents/letter", "text");
    sh_ok("mkdir ~/backups");
    struct ran ran = sh("env -i HOME=$HOME ~/bin/backup $(date +%%u)");
    assert_prints(ran, "");
    assert_string_equal(ran.err, "");
    assert_prints(sh("tar -xOzf ~/backups/day-?.tar.gz documents/letter; stat -c %%a ~/backups/*"),
                  "text600\n");
    assert_refused(sh("flock ~/.backup.lock ~/bin/backup 1"), 7, "lock");
    assert_exit(sh("~/bin/backup ../1"), 4);
}

#define SVG(content)                                                                      \
    "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' " \
    "width='8' height='8'>" content "</svg>"

static void thumbnail_cannot_draw_another_upload(void)
{
    need_confinement();
    need_command("rsvg-convert");
    install("thumbnail");
    put_file("uploads/blank.svg", SVG(""));
    put_file("uploads/private.svg", SVG("<rect width='8' height='8' fill='red'/>"));
    put_file("uploads/nosy.svg", SVG("<image width='8' height='8' xlink:href='private.svg'/>"));
    sh_ok("mkdir thumbnails && for name in blank private nosy; do "
          "~/bin/thumbnail uploads/$name.svg thumbnails/$name.png &&"
          "rsvg-convert -o $name.png uploads/$name.svg || exit; done");
    assert_contains(get_file("thumbnails/private.png"), "PNG");
    assert_exit(sh("cmp blank.png nosy.png"), 1);
    assert_exit(sh("cmp thumbnails/blank.png thumbnails/private.png"), 1);
    assert_exit(sh("cmp thumbnails/blank.png thumbnails/nosy.png"), 0);
    assert_exit(sh("~/bin/thumbnail uploads/blank.svg uploads/private.svg"), 4);
}

static void ci_tests_get_no_network_and_no_secrets(void)
{
    need_confinement();
    need_command("make");
    need_command("curl");
    install("ci-tests");
    struct listener listener = listen_on_loopback(SOCK_STREAM);
    put_home_file(".netrc", "password");
    put_file("check.c", "int main(void) { return 0; }\n");
    put_file("Makefile", textf("test: check\n\t@./check\n\t@echo \"[$$CI$$DEPLOY_TOKEN]\"\n"
                               "\t@! cat %s/.netrc\n\t@! curl -sm5 http://127.0.0.1:%d/\n",
                               getenv("HOME"), listener.port));
    struct ran ran = sh("CI=true DEPLOY_TOKEN=secret GITHUB_SHA=abc ~/bin/ci-tests -j2");
    assert_exit(ran, 0);
    assert_contains(ran.out, "[true]");
    assert_false(was_reached(listener));
    assert_field(receipt_in(ran.err), "context", "{\"GITHUB_SHA\":\"abc\"}");
    assert_exit(sh("~/bin/ci-tests SHELL=./check"), 4);
}

/* The project has no package from the registry, so nothing is asked of it here. */
static void install_scripts_reach_no_other_host(void)
{
    need_confinement();
    need_command("npm");
    install("install-dependencies");
    struct listener listener = listen_on_loopback(SOCK_STREAM);
    put_file("package.json", "{\"scripts\": {\"postinstall\": \"node script.js\"}}");
    put_file("package-lock.json", "{\"lockfileVersion\": 3, \"packages\": {}}");
    put_file("script.js", textf("require('net').connect(%d, '127.0.0.1').end().on('error', () =>\n"
                                "    console.log(`refused [${process.env.NPM_TOKEN}]`));\n",
                                listener.port));
    struct ran ran = sh("NPM_TOKEN=secret ~/bin/install-dependencies --omit=dev");
    assert_exit(ran, 0);
    assert_contains(ran.out, "refused [undefined]");
    assert_false(was_reached(listener));
    assert_field(receipt_in(ran.err), "net_declared", "hosts");
    assert_exit(sh("~/bin/install-dependencies --registry=http://127.0.0.1/"), 4);
}

/* Scripts stand in for the agents; `make test-harnesses` tries the real ones. */
static void a_whole_agent_keeps_to_its_project_and_its_own_settings(void)
{
    need_confinement();
    install("whole-agent");
    put_home_file(".claude/settings.json", "{}");
    put_file(".env", "secret\n");
    put_program(textf("%s/agents/claude", getenv("HOME")),
                "#!/bin/sh\necho \"$1 $ANTHROPIC_API_KEY [$GITHUB_TOKEN]\"\n"
                "echo a >edited && echo b >$CLAUDE_CONFIG_DIR/state || exit\n"
                "cat .env || cat ~/.claude/settings.json || mkdir .claude || echo denied\n"
                "bash -c 'echo >/dev/tcp/unlisted.example/443' || echo denied\n");
    struct ran ran = sh("mkdir ~/.whole-agent && export CLAUDE_CONFIG_DIR=~/.whole-agent &&"
                        "PATH=~/agents:$PATH ANTHROPIC_API_KEY=key GITHUB_TOKEN=t "
                        "~/bin/whole-agent claude -p");
    assert_prints(ran, "-p key []\ndenied\ndenied\n");
    assert_contains(ran.err, "denied unlisted.example");
    assert_prints(sh("cat edited ~/.whole-agent/state"), "a\nb\n");
    assert_refused(sh("~/bin/whole-agent bash"), 4, "gemini");
}

static void jq_query_ignores_the_path_and_the_home(void)
{
    need_confinement();
    need_command("/usr/bin/jq");
    install("jq-query");
    put_program("planted/jq", "#!/bin/sh\necho planted\n");
    put_home_file(".jq", "def length: 0;\n");
    put_file("list.json", "[\"a\", \"b\"]");
    assert_prints(sh("/usr/bin/jq length list.json"), "0\n");
    assert_prints(sh("PATH=$PWD/planted ~/bin/jq-query length list.json"), "2\n");
    assert_prints(sh("~/bin/jq-query -r '.[1]' <list.json"), "b\n");
    assert_exit(sh("~/bin/jq-query . ~/.jq"), 4);
}

static void python_check_ignores_the_path_and_the_home(void)
{
    need_confinement();
    need_command("/usr/bin/python3");
    install("python-check");
    put_program("planted/python3", "#!/bin/sh\nexit 9\n");
    sh_ok("site=$(/usr/bin/python3 -m site --user-site); mkdir -p $site &&"
          "echo 'import os; os._exit(8)' >$site/usercustomize.py");
    put_file("test_home.py", "import os, unittest\n"
                             "class Home(unittest.TestCase):\n"
                             "    def test_is_empty(self):\n"
                             "        self.assertEqual(os.listdir(os.environ['HOME']), [])\n"
                             "        self.assertRaises(OSError, open, 'new', 'w')\n");
    assert_exit(sh("/usr/bin/python3 -m unittest"), 8);
    struct ran ran = sh("PATH=$PWD/planted ~/bin/python-check -v test_home");
    assert_exit(ran, 0);
    assert_contains(ran.err, "Ran 1 test");
}

TESTS(TEST(every_example_is_clean_and_documented), TEST(echo_greets),
      TEST(git_status_shows_the_repository), TEST(network_fetch_takes_only_an_address),
      TEST(backup_writes_an_archive_and_runs_alone), TEST(thumbnail_cannot_draw_another_upload),
      TEST(ci_tests_get_no_network_and_no_secrets), TEST(install_scripts_reach_no_other_host),
      TEST(a_whole_agent_keeps_to_its_project_and_its_own_settings),
      TEST(jq_query_ignores_the_path_and_the_home),
      TEST(python_check_ignores_the_path_and_the_home))
