/* Each policy in examples/, built as it stands and put to the use that it describes. The agent
 * shell has a program of its own. */
#include "tests/support/support.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define GIT_IDENTITY "[user]\nname = Test\nemail = test@example.org\n"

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

/* What sudo reads and writes is replaced, in namespaces that only this script sees. */
static const char sudo_script[] =
    "mount -t tmpfs tmpfs /var/log; mount -t tmpfs tmpfs /run\n"
    "mount --bind sudoers /etc/sudoers\n"
    "mkdir -m 700 /var/log/nginx; printf 'one\\ntwo\\n' >/var/log/nginx/access.log\n"
    "ln -s $PWD/private /var/log/nginx/link\n"
    "try() { setpriv --reuid 65534 --regid 65534 --clear-groups \"$@\" || echo \"exit $?\"; }\n"
    "try ~/bin/read-log /var/log/nginx/access.log\n"
    "try sudo -n ~/bin/read-log -n 1 /var/log/nginx/access.log\n"
    "try sudo -n ~/bin/read-log /var/log/nginx/access.log $PWD/private\n"
    "try sudo -n ~/bin/read-log /var/log/nginx/../../..$PWD/private\n"
    "try sudo -n ~/bin/read-log /var/log/nginx/link\n"
    "cp /var/log/read-log.jsonl .\n";

static void read_log_stands_in_for_a_sudo_rule(void)
{
    need_root();
    need_confinement();
    need_namespaces();
    need_command("sudo");
    need_command("setpriv");
    install("read-log");
    put_file("private", "secret\n");
    put_file("script", sudo_script);
    put_file("sudoers", textf("Defaults !fqdn, !syslog, !pam_session, !pam_acct_mgmt\n"
                              "nobody ALL = (root) NOPASSWD: %s/bin/read-log\n",
                              getenv("HOME")));
    assert_prints(sh("chmod 440 sudoers private && chmod 755 %s . ~ ~/bin &&"
                     "unshare --mount --net --propagation private sh -e script",
                     fixture_root()),
                  "exit 4\ntwo\nexit 4\nexit 4\nexit 4\n");
    sh_ok("postern log verify read-log.jsonl");
    assert_field(receipt_in(sh_ok("tail -n 1 read-log.jsonl")), "context",
                 "{\"SUDO_USER\":\"nobody\"}");
}

/* Starts a server that knows one key, and writes the client's configuration. */
static void start_sshd(const char *command)
{
    const struct passwd *user = getpwuid(geteuid());
    if (!user || strstr(user->pw_shell, "nologin") || strstr(user->pw_shell, "false"))
        skip_because("this user cannot log in");
    int port = listen_on_loopback(SOCK_STREAM).port;
    close_listeners();
    sh_ok("ssh-keygen -q -t ed25519 -N '' -f host && ssh-keygen -q -t ed25519 -N '' -f client");
    put_file("keys", textf("restrict,command=\"%s\" %s", command, get_file("client.pub")));
    put_file("known", textf("[127.0.0.1]:%d %s", port, get_file("host.pub")));
    put_file("sshd_config",
             textf("ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\n"
                   "StrictModes no\nPasswordAuthentication no\nSetEnv HOME=%s\n",
                   port, in_test("host"), in_test("keys"), getenv("HOME")));
    put_file("ssh_config",
             textf("HostName 127.0.0.1\nPort %d\nIdentityFile %s\nIdentityAgent none\n"
                   "UserKnownHostsFile %s\nBatchMode yes\n",
                   port, in_test("client"), in_test("known")));
    const char *line = "exec /usr/sbin/sshd -D -e -f sshd_config 2>&1";
    if (geteuid() == 0 && !is_present("/run/sshd")) {
        need_namespaces();
        line = textf("exec unshare --mount --propagation private sh -c "
                     "'mount -t tmpfs -o mode=755 tmpfs /run && mkdir /run/sshd && %s'",
                     line);
    }
    await_output(START("sh", "-c", line), "listening");
}

static void serve_git_is_a_forced_command(void)
{
    need_confinement();
    need_command("git");
    need_command("ssh");
    need_command("/usr/sbin/sshd");
    install("serve-git");
    put_home_file(".gitconfig", GIT_IDENTITY);
    sh_ok("git init -q ~/private && cd ~/private && git commit -q --allow-empty -m First &&"
          "git clone -q --bare . ~/repositories/'my project.git'");
    start_sshd(textf("%s/bin/serve-git", getenv("HOME")));
    setenv("GIT_SSH_COMMAND", textf("ssh -F %s", in_test("ssh_config")), 1);
    assert_prints(sh("git clone -q 'host:my project.git' copy && git -C copy log --format=%%s"),
                  "First\n");
    assert_refused(sh("git clone -q host:../private"), 128, "../private");
    assert_refused(sh("git -C copy push"), 128, "git-receive-pack");
    assert_exit(sh("ssh -F ssh_config host 'git-upload-pack . ; touch marker'"), 4);
    assert_exit(sh("ssh -F ssh_config host"), 4);
    assert_contains(sh_ok("cat ~/serve-git.jsonl"), "\"SSH_CONNECTION\":\"127.0.0.1 ");
}

TESTS(TEST(every_example_is_clean_and_documented), TEST(echo_greets),
      TEST(git_status_shows_the_repository), TEST(network_fetch_takes_only_an_address),
      TEST(backup_writes_an_archive_and_runs_alone), TEST(thumbnail_cannot_draw_another_upload),
      TEST(ci_tests_get_no_network_and_no_secrets), TEST(install_scripts_reach_no_other_host),
      TEST(jq_query_ignores_the_path_and_the_home),
      TEST(python_check_ignores_the_path_and_the_home), TEST(read_log_stands_in_for_a_sudo_rule),
      TEST(serve_git_is_a_forced_command))
