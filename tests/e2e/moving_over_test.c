/* docs/sudo-ssh-cron.md, with the page's own sudoers files, keys and policies. */
#include "tests/support/example.h"

/* Returns the page's block of code that has this label and, among those, this number. */
static const char *block(const char *label, int number)
{
    return sh_ok("awk '/^```/ { on = $0 == \"```%s\" && ++seen == %d; next } on' %s", label, number,
                 shell_word(in_source("docs/sudo-ssh-cron.md")));
}

static void prepare_host(void)
{
    begin_example();
    add_user("alice");
    add_user("deploy");
    add_user("www-data");
    add_user("guest3");
    put_file("/srv/private", "secret\n");
    put_file("/srv/www/shop/index", "old\n");
    put_file("/var/log/nginx/access.log", "one\n");
    put_file("/var/cache/app/new", "");
    put_file("/srv/incoming/page", "new\n");
    sh_ok(
        "groupadd -f web; usermod -aG web alice; usermod -aG web deploy; chmod 600 /srv/private;"
        "chown www-data /srv/www; touch -d 2020-01-01 /var/cache/app/old; rm -f /usr/bin/systemctl;"
        "cd /srv/incoming && tar -cf shop.tar page");
    put_program("/usr/bin/systemctl", "#!/bin/sh\necho $*\n");
}

static void the_old_rules_let_through_what_the_page_says(void)
{
    prepare_host();
    assert_int_equal(count_in(block("sudoers", 1), "\n"), 15);
    put_sudoers(block("sudoers", 1));
    assert_prints(sh_as("alice", "sudo systemctl restart nginx ssh"), "restart nginx ssh\n");
    assert_contains(sh_as("alice", "sudo tail /var/log/nginx/access.log /srv/private").out,
                    "secret");
    assert_prints(sh_as("alice", "sudo less /var/log/nginx/../../../srv/private"), "secret\n");
    assert_prints(sh_as("alice", "sudo chown -R www-data /srv/www/shop /srv/private &&"
                                 "stat -c %%U /srv/private"),
                  "www-data\n");
    assert_contains(
        sh_as("alice", "sudo find /var/cache/app -mtime +0 -o -exec id ';' -delete").out, "uid=0");
    assert_contains(sh_as("alice", "sudo passwd root -S").out, "root ");
    assert_contains(
        sh_as("deploy",
              "sudo -u www-data tar -xf /srv/incoming/shop.tar --to-command=id -C /srv/www")
            .out,
        "(www-data)");
}

static void the_new_rules_do_only_the_jobs(void)
{
    static const char *const refused[] = {
        "own-site /srv/www/shop /srv/private", "own-site /srv/www/../private",
        "prune-cache 0 -o -exec id ';'", "set-password root", "set-password guest3 -d"};
    prepare_host();
    for (int number = 1; number <= 4; number++) {
        put_file("policy", block("ini", number));
        sh_ok("mkdir -p page && mv policy page/$(sed -n 's/^name = //p' policy).policy");
    }
    sh_ok("postern build --strict page --out-dir /usr/local/sbin");
    put_sudoers(block("sudoers", 2));
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_exit(sh_as("alice", "sudo %s", refused[i]), 4);
    assert_prints(sh_as("alice", "sudo own-site /srv/www/shop && stat -c %%U /srv/www/shop/index"),
                  "www-data\n");
    assert_prints(sh_as("alice", "sudo prune-cache 30 && ls /var/cache/app"), "new\n");
    assert_exit(sh_as("alice", "printf 'for-a-test\\nfor-a-test\\n' | sudo set-password guest3"),
                0);
    assert_contains(get_file("/etc/shadow"), "guest3:$");
    const char *unpack = "sudo -u www-data unpack-site /srv/incoming/shop.tar";
    assert_prints(sh_as("deploy", "%s && cat /srv/www/page", unpack), "new\n");
    assert_exit(sh_as("deploy", "%s --to-command=id", unpack), 4);
}

static void the_new_keys_do_their_jobs(void)
{
    static const char *const keys[] = {"laptop", "mirror", "publisher", "partner", "ci"};
    static const char *const examples[] = {"serve-git-push", "serve-rsync", "serve-rsync-write",
                                           "serve-sftp", "control-service"};
    prepare_host();
    need_sftp_server();
    add_user("git");
    add_user("files");
    put_sudoers(block("sudoers", 2));
    put_file("keys", block("authorized_keys", 2));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        install_example(textf("%s.policy", examples[i]));
        authorize_key(keys[i], "files",
                      sh_ok("sed -n 's/ ssh-ed25519 .* %s$//p' keys | tr -d '\\n'", keys[i]));
    }
    sh_ok("usermod -aG web files && chown -R files: /srv/git");
    start_sshd("Subsystem sftp internal-sftp");
    sh_ok("git ls-remote laptop:project.git && rsync keys publisher: && rsync mirror:keys first &&"
          "scp partner:keys second && cmp first second");
    assert_contains(sh("rsync keys mirror:").err, "postern: ");
    assert_contains(sh_ok("ssh ci reload nginx"), "reload nginx");
    assert_exit(sh("ssh ci 'reload nginx; id'"), 4);
}

FIRST_PASS_TESTS(TEST(the_old_rules_let_through_what_the_page_says),
                 TEST(the_new_rules_do_only_the_jobs), TEST(the_new_keys_do_their_jobs))
