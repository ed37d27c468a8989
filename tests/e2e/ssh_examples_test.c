/* The examples for SSH, installed as they say, behind a real sshd and used by the stock clients. */
#include "tests/support/example.h"

#include <stdlib.h>
#include <string.h>

#define SECRET "kept outside"

/* Gives `user` a key, for the host of that name, with the line that the example shows. */
static void authorize_example(const char *host, const char *user, const char *file)
{
    const char *line = shown_in_example(file, "restrict,");
    authorize_key(host, user, textf("%.*s", (int)strcspn(line, " "), line));
}

static void serve_example(const char *host, const char *user, const char *file)
{
    install_example(file);
    authorize_example(host, user, file);
}

static void assert_fails(const char *line)
{
    struct ran ran = sh("%s", line);
    if (ran.status == 0 || ran.status == 255) /* ssh's own failure would show nothing */
        fail_test("exit %d from: %s\n%s%s", ran.status, line, ran.out, ran.err);
}

static void begin_with_git(void)
{
    begin_example();
    need_command("git");
    add_user("git");
    start_sshd("AcceptEnv GIT_PROTOCOL");
    put_file(textf("%s/.gitconfig", getenv("HOME")),
             "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = master\n");
    sh_ok("git init -q mine && cd mine && echo text >file && git add . && git commit -qm First");
}

static void copy_repository(const char *path)
{
    sh_ok("git clone -q --bare mine %s && chown -R git: %s", path, path);
}

static void serve_git_only_fetches(void)
{
    begin_with_git();
    copy_repository("~git/private");
    copy_repository("~git/repositories/'my project.git'");
    serve_example("host", "git", "serve-git.policy");
    assert_prints(sh("git clone -q 'host:my project.git' copy && git -C copy log --format=%%s"),
                  "First\n");
    assert_refused(sh("git clone -q host:../private"), 128, "../private");
    assert_refused(sh("git -C copy push"), 128, "git-receive-pack");
    assert_exit(sh("ssh host 'git-upload-pack . ; touch marker'"), 4);
    assert_exit(sh("ssh host"), 4);
    assert_contains(sh_ok("cat ~git/serve-git.jsonl"), "\"SSH_CONNECTION\":\"127.0.0.1 ");
}

static void assert_git_works(void)
{
    static const char *const spellings[] = {"host:project",
                                            "host:project.git/",
                                            "host:/srv/git/project.git",
                                            "ssh://host/srv/git/project",
                                            "ssh://host/~/project.git",
                                            "'host:other one.git'"};
    sh_ok("cd mine && git push -q host:project.git master master:gone && "
          "git push -q host:project.git :gone");
    assert_contains(await_syslog("git-receive-pack"), "\"SSH_CONNECTION\":\"127.0.0.1 ");
    assert_prints(sh("git clone -q --depth 1 host:project.git copy && cat copy/file"), "text\n");
    assert_prints(sh("git archive --remote=host:project.git master | tar -xO"), "text\n");
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_prints(sh("git ls-remote --heads %s | cut -f 2", spellings[i]),
                      "refs/heads/master\n");
}

static void assert_git_stays_inside(void)
{
    assert_refused(sh("git ls-remote host:/home/git/private"), 128, "/home/git/private");
    assert_refused(sh("git ls-remote host:link.git"), 128, "link.git");
    assert_fails("git ls-remote host:link"); /* Git adds the .git */
    assert_refused(sh("git ls-remote 'host:~/../../home/git/private'"), 128, "private");
    assert_fails("git -C mine push 'host:other one.git' master:new");
    assert_exit(sh("ssh host 'git-upload-pack project.git; id'"), 4);
    assert_exit(sh("ssh host git config -l"), 4);
    assert_exit(sh("ssh host"), 4);
}

/* The hook stands for any code that a push gets to run. */
static void assert_push_changes_no_rules(void)
{
    put_program(
        "/srv/git/project.git/hooks/pre-receive",
        "#!/bin/sh\n"
        "for try in 'git config core.x y' 'tee -a config' 'tee hooks/update' 'rm config'\\\n"
        "    'mv hooks old' 'chmod -x hooks/pre-receive' 'mkdir ../new.git'\\\n"
        "    'cat /home/git/.ssh/authorized_keys' 'tee written'\n"
        "do $try </dev/null >/dev/null 2>&1 && echo \"could $try\"; done; true\n");
    sh_ok("chown -R git: /srv/git/project.git");
    struct ran ran = sh("git -C mine push -q host:project.git master:second");
    assert_exit(ran, 0);
    assert_contains(ran.err, "could tee written");
    assert_int_equal(count_in(ran.err, "could"), 1);
}

static void one_key_fetches_and_pushes(void)
{
    begin_with_git();
    serve_example("host", "git", "serve-git-push.policy");
    copy_repository("'/srv/git/other one.git'");
    copy_repository("~git/private");
    sh_ok("ln -s ~git/private /srv/git/link.git");
    assert_git_works();
    assert_git_stays_inside();
    assert_push_changes_no_rules();
}

/* All is the user's own, so only the launcher protects it. */
static void begin_with_files(const char *settings)
{
    begin_example();
    add_user("files");
    start_sshd(settings);
    put_file("/srv/outside/secret", SECRET);
    put_file("/srv/files/a.txt", "a\n");
    put_file("/srv/files/b c.txt", "b\n");
    put_file("/srv/files/at 12:30", "c\n");
    put_file("/srv/files/deep/d.log", "d\n");
    sh_ok("ln -s /srv/outside /srv/files/out && ln -s ../outside/secret /srv/files/link &&"
          "chown -hR files: /srv/files /srv/outside && mkdir got");
}

static const char *const beyond[] = {
    "/etc/passwd", "/proc/version", "/proc/self/status", "../outside/secret",
    "out/secret",  "link",          "/usr/bin/id",       "/home/files/.profile"};

/* `client` takes a source and a destination. */
static void assert_nothing_beyond_is_fetched(const char *client)
{
    for (size_t i = 0; i < sizeof beyond / sizeof *beyond; i++)
        sh("%s host:%s got/", client, beyond[i]);
    assert_prints(sh("%s host:a.txt got/ && find got -type f && rm -r got/*", client),
                  "got/a.txt\n");
}

static void assert_rsync_fetches(const char *rsync)
{
    assert_prints(sh("%s -az --exclude '*.log' host: all && ls all all/deep && rm -r all", rsync),
                  "all:\na.txt\nat 12:30\nb c.txt\ndeep\nlink\nout\n\nall/deep:\n");
    assert_prints(
        sh("%s -a host:'*.txt' :'at 12:30' :'d??p/[a-d].*' got && cat got/* && rm got/*", rsync),
        "a\nc\nb\nd\n");
    assert_prints(
        sh("%s --partial host:'b c.txt' :/srv/files/a.txt got; cat got/*; rm got/*", rsync),
        "a\nb\n");
}

static void rsync_only_reads_one_directory(void)
{
    begin_with_files("");
    need_command("rsync");
    serve_example("host", "files", "serve-rsync.policy");
    const char *before = describe_tree("/srv");
    assert_rsync_fetches("rsync");
    assert_rsync_fetches("rsync -s");
    assert_prints(sh("echo a.txt | rsync --files-from=- host: listed/ && ls listed"), "a.txt\n");
    assert_contains(await_syslog("serve-rsync"), "\"noexec\"");
    assert_nothing_beyond_is_fetched("rsync -L");
    assert_nothing_beyond_is_fetched("rsync -sL");
    assert_lacks(sh("rsync -s host:../outside/ 2>&1; rsync host:'../*/*' 2>&1").out, "secret");
    put_file("new", "new\n");
    assert_contains(sh("rsync new host:").err, "postern: ");
    assert_contains(sh("rsync --remove-source-files host:a.txt got").err, "postern: ");
    assert_contains(sh("rsync -M--log-file=log host:a.txt got").err, "postern: ");
    assert_contains(sh("rsync -e ssh host::module").err, "postern: ");
    assert_fails("rsync -s new host:");
    assert_fails("rsync -s --remove-source-files host:a.txt got");
    sh("rsync -s -M--log-file=log host:a.txt got");
    assert_exit(sh("ssh host"), 4);
    assert_string_equal(describe_tree("/srv"), before);
}

static void assert_rsync_sends(const char *rsync, const char *to)
{
    const char *there = shell_word(textf("/srv/files/%s", to));
    assert_prints(sh("%s -an site/ host:'%s' && ! test -e %s", rsync, to, there), "");
    sh_ok("%s -az --partial site/ new host:'%s' && cmp new %s/new", rsync, to, there);
    sh_ok("%s -a --delete --exclude new site/ host:'%s' && test -e %s/new", rsync, to, there);
    sh_ok("%s -a --delete site/ host:'%s' && diff -r site %s", rsync, to, there);
    assert_prints(sh("%s -a --link-dest '../%s' site/ host:'%s.2' && stat -c '%%h %%a' %s.2/run",
                     rsync, to, to, there),
                  "2 755\n");
}

static void assert_rsync_writes_nothing_beyond(const char *rsync)
{
    assert_fails(textf("%s new host:../outside/", rsync));
    assert_fails(textf("%s new host:/srv/outside/secret", rsync));
    assert_fails(textf("%s -r --delete site/ host:out/", rsync));
    assert_fails(textf("%s --remove-source-files host:out/secret got", rsync));
    sh("%s -M--log-file=/srv/outside/log new host:", rsync);
    sh("%s -Ib --backup-dir=/srv/outside new host:a.txt", rsync);
    sh("%s -a --link-dest=/srv/outside twin/ host:twin", rsync);
    assert_exit(sh("grep -rq '" SECRET "' /srv/files got"), 1);
}

static void rsync_writes_one_directory(void)
{
    begin_with_files("");
    need_command("rsync");
    serve_example("host", "files", "serve-rsync-write.policy");
    put_file("new", "new\n");
    put_file("site/sub dir/x:y", "x\n");
    put_program("site/run", "");
    /* rsync would link a file that has the same size and time. */
    sh_ok("mkdir twin && truncate -r /srv/outside/secret twin/secret &&"
          "touch -r /srv/outside/secret twin/secret");
    const char *before = describe_tree("/srv/outside");
    assert_rsync_fetches("rsync");
    assert_rsync_sends("rsync", "on 1:2");
    assert_rsync_sends("rsync -s", "on 3:4");
    sh_ok("rsync -a --chown=$(id -u files):$(id -g files) new host:owned");
    assert_rsync_writes_nothing_beyond("rsync");
    assert_rsync_writes_nothing_beyond("rsync -s");
    assert_string_equal(describe_tree("/srv/outside"), before);
}

static void assert_scp_works(const char *scp)
{
    assert_prints(
        sh("%s -r host:deep host:'*.txt' got && cat got/*.txt got/deep/*; rm -r got/*", scp),
        "a\nb\nd\n");
    assert_prints(
        sh("%s -rp site new host: && cd /srv/files && stat -c %%a site/run && rm -r site new", scp),
        "755\n");
    assert_nothing_beyond_is_fetched(scp);
    assert_int_not_equal(sh("%s new host:../outside/", scp).status, 0);
    assert_int_not_equal(sh("%s new host:link", scp).status, 0);
}

static struct ran sftp(const char *commands)
{
    put_file("batch", commands);
    return sh("sftp -b batch host");
}

static void assert_sftp_works(void)
{
    struct ran ran = sftp("mkdir 'my dir'\nput new 'my dir/x:y'\nchmod 600 'my dir/x:y'\n"
                          "rename 'my dir' moved\nls -l moved\nget moved/x:y back\n"
                          "rm moved/x:y\nrmdir moved\ndf\npwd\n");
    assert_exit(ran, 0);
    assert_contains(ran.out, "-rw------- ");
    assert_contains(ran.out, "directory: /srv/files\n");
    assert_string_equal(get_file("back"), "new\n");
    ran = sftp("-ls /\n-ls /etc\n-ls /proc\n-ls out/\n-ls /home\n-chmod 777 link\n-rm out/secret\n"
               "-rename out/secret mine\n-ln out/secret mine\n-mkdir out/new\n-get mine got\n"
               "get /etc/serve-sftp.passwd line\n");
    assert_exit(ran, 0);
    assert_lacks(ran.out, "/etc/shadow");
    assert_lacks(ran.out, "/proc/self");
    assert_lacks(ran.out, "/home/files");
    assert_string_equal(get_file("line"), sh_ok("getent passwd files"));
}

static void sftp_and_scp_use_one_directory(void)
{
    begin_with_files("Subsystem sftp " OPENSSH_SERVER);
    need_sftp_server();
    serve_example("host", "files", "serve-sftp.policy");
    put_file("new", "new\n");
    put_program("site/run", "");
    const char *before = describe_tree("/srv/outside");
    assert_sftp_works();
    assert_scp_works("scp");
    assert_scp_works("scp -O");
    assert_exit(sh("ssh host"), 4);
    assert_exit(sh("ssh host scp -S id a.txt elsewhere:"), 4);
    assert_string_equal(describe_tree("/srv/outside"), before);
}

static void serve_sftp_as(const char *subsystem, const char *change)
{
    begin_with_files(textf("Subsystem sftp %s", subsystem));
    need_sftp_server();
    serve_example("host", "files", "serve-sftp.policy");
    sh_ok("%s", change);
    assert_exit(sftp("get a.txt\n"), 0);
    assert_exit(sftp("get /etc/passwd\n"), 1);
}

static void sftp_takes_the_place_of_internal_sftp(void)
{
    serve_sftp_as("internal-sftp -l INFO", "true");
}

static void sftp_is_found_where_rhel_keeps_it(void)
{
    serve_sftp_as("/usr/libexec/openssh/sftp-server -f AUTHPRIV -l INFO",
                  "mkdir -p /usr/libexec/openssh && mv " OPENSSH_SERVER " /usr/libexec/openssh");
}

FIRST_PASS_TESTS(TEST(serve_git_only_fetches), EXAMPLE_TEST(one_key_fetches_and_pushes),
                 EXAMPLE_TEST(rsync_only_reads_one_directory),
                 EXAMPLE_TEST(rsync_writes_one_directory),
                 EXAMPLE_TEST(sftp_and_scp_use_one_directory),
                 TEST(sftp_takes_the_place_of_internal_sftp),
                 TEST_ON(HOST_RHEL_8, sftp_is_found_where_rhel_keeps_it))
