#include "tests/support/server.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { EXIT_NO_OVERLAYS = 77, LONGEST_MESSAGE = 1 << 18 };

static int host_mounts = -1, host_network = -1;
static bool is_ready;
static struct job *syslog_daemon;

static const char mounting_script[] =
    "mount -t tmpfs -o mode=755 tmpfs /run\n"
    "for top in etc usr var home; do\n"
    "    layer=/run/layers/$top; mkdir -p $layer/upper $layer/work\n"
    "    mount -t overlay -o lowerdir=/$top,upperdir=$layer/upper,workdir=$layer/work \\\n"
    "        overlay /$top || exit 77\n"
    "done\n"
    "for top in /srv /var/log /var/spool; do mount -t tmpfs -o mode=755 tmpfs $top; done\n"
    "mkdir /run/dev /run/sshd; mkdir -m 1777 /run/lock\n"
    "mount -t tmpfs -o mode=755 tmpfs /run/dev; cd /dev\n"
    "cp -a null zero full random urandom tty fd stdin stdout stderr /run/dev\n"
    "cd /run/dev; mknod -m 666 ptmx c 5 2; mkdir pts; mkdir -m 1777 shm\n"
    "mount --bind /dev/pts pts; mount --no-mtab --move /run/dev /dev\n"
    "rm -rf /etc/crontab /etc/cron.d/*\n"
    "ip link set lo up\n"
    /* Delayed acknowledgements would triple the time of a login. */
    "ip route replace local 127.0.0.1 dev lo table local quickack 1\n";

static void write_accounts(void)
{
    put_file("/etc/passwd", textf("root:x:0:0::%s:/bin/sh\n"
                                  "sshd:x:100:65534::/run/sshd:/usr/sbin/nologin\n"
                                  "nobody:x:65534:65534::/nonexistent:/usr/sbin/nologin\n",
                                  getenv("HOME")));
    put_file("/etc/shadow", "root:*:19000::::::\nsshd:*:19000::::::\nnobody:*:19000::::::\n");
    put_file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nshadow: files\nhosts: files\n");
    char name[256] = "";
    assert_int_equal(gethostname(name, sizeof name - 1), 0);
    put_file("/etc/hosts", textf("127.0.0.1 localhost %s\n", name));
}

void use_private_server(void)
{
    need_root();
    imitate_host(HOST_THIS);
    setenv("PATH", textf("%s:/usr/sbin:/sbin", getenv("PATH")), 1);
    need_command("ip");
    host_mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    host_network = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    assert_true(host_mounts >= 0 && host_network >= 0);
    if (unshare(CLONE_NEWNS | CLONE_NEWNET) != 0) {
        close(host_mounts);
        close(host_network);
        host_mounts = host_network = -1;
        skip_because("root cannot make namespaces here");
    }
    assert_int_equal(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
    struct ran mounted = RUN("sh", "-ec", mounting_script);
    if (mounted.status == EXIT_NO_OVERLAYS)
        skip_because("this host has no overlay file system");
    assert_exit(mounted, 0);
    is_ready = true;
    write_accounts();
    imitate_host(current_test()->host);
}

void leave_private_server(void)
{
    if (host_mounts < 0)
        return;
    is_ready = false;
    syslog_daemon = NULL;
    assert_int_equal(setns(host_mounts, CLONE_NEWNS) | setns(host_network, CLONE_NEWNET), 0);
    close(host_mounts);
    close(host_network);
    host_mounts = host_network = -1;
}

static void need_on_server(const char *command)
{
    if (!is_ready)
        fail_test("this would change the host: call use_private_server first");
    need_command(command);
}

void add_user(const char *name)
{
    need_on_server("useradd");
    sh_ok("groupadd -f %s && useradd --gid %s --password '*' --shell /bin/sh --create-home %s",
          name, name, name);
}

const char *as_user(const char *name)
{
    return textf("setpriv --reuid=%s --regid=%s --init-groups --reset-env", name, name);
}

struct ran sh_as(const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *line = vtextf(format, values);
    va_end(values);
    return sh("cd ~%s && exec %s sh -c %s", name, as_user(name), shell_word(line));
}

void start_sshd(const char *settings)
{
    need_on_server("/usr/sbin/sshd");
    sh_ok("ssh-keygen -q -t ed25519 -N '' -f /run/host_key");
    put_file("/etc/ssh/ssh_known_hosts", textf("* %s", get_file("/run/host_key.pub")));
    /* The default key exchange takes longer than all the rest of a login. */
    put_file("/etc/ssh/ssh_config",
             "HostName 127.0.0.1\nBatchMode yes\nIdentityAgent none\nIdentitiesOnly yes\n"
             "IdentityFile ~/.ssh/key-%n\nKexAlgorithms curve25519-sha256\n");
    put_file("/etc/ssh/sshd_config",
             textf("ListenAddress 127.0.0.1\nHostKey /run/host_key\nPasswordAuthentication no\n"
                   "AcceptEnv LANG LC_*\n%s\n",
                   settings));
    await_output(START("sh", "-c", "exec /usr/sbin/sshd -D -e 2>&1"), "listening");
}

void authorize_key(const char *host, const char *user, const char *options)
{
    need_on_server("ssh-keygen");
    sh_ok("mkdir -p ~/.ssh ~%s/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key-%s &&"
          "{ printf '%%s ' %s; cat ~/.ssh/key-%s.pub; } >>~%s/.ssh/authorized_keys &&"
          "printf 'Host %s\\nUser %s\\n' >>~/.ssh/config",
          user, host, shell_word(options), host, user, host, user);
}

void put_sudoers(const char *rules)
{
    need_on_server("visudo");
    put_file("/etc/sudoers",
             textf("Defaults env_reset, use_pty\nDefaults secure_path="
                   "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n%s\n",
                   rules));
    sh_ok("visudo -cq");
}

static const char *after_schedule(const char *line)
{
    for (int field = 0; field < 5; field++) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    return line;
}

/* Cron runs @reboot lines as it starts, and waits for the mailer before it logs a job's end. */
const char *run_by_cron(const char *line)
{
    need_on_server("cron");
    if (!syslog_daemon)
        start_syslog();
    sh_ok("rm -f /run/crond.* /usr/sbin/sendmail &&"
          "install -m 666 /dev/null /run/mail");
    put_program("/usr/sbin/sendmail", "#!/bin/sh\nsed '1,/^$/d' >>/run/mail\n");
    put_file("/etc/cron.d/test", textf("@reboot %s\n", after_schedule(line)));
    struct job *cron = START("cron", "-f", "-L", "2");
    size_t awaited = syslog_daemon->awaited;
    int ends = count_in(syslog_daemon->caught[0].text, ") END (");
    while (count_in(syslog_daemon->caught[0].text, ") END (") == ends)
        await_syslog(") END (");
    syslog_daemon->awaited = awaited;
    send_signal(cron, SIGKILL);
    finish_job(cron);
    return get_file("/run/mail");
}

/* A socket holds few messages, and sudo would wait for room, so a process takes them at once. */
static void print_messages(void)
{
    static char message[LONGEST_MESSAGE + 1];
    const struct sockaddr_un address = {AF_UNIX, "/dev/log"};
    int log = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (bind(log, (const struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(address.sun_path, 0666) != 0 || dprintf(1, "listening\n") < 0)
        _exit(1);
    for (ssize_t length; (length = recv(log, message, LONGEST_MESSAGE, 0)) >= 0;)
        dprintf(1, "%.*s\n", (int)length, message);
    _exit(1);
}

void start_syslog(void)
{
    need_on_server("true");
    syslog_daemon = start_job(WORDS("syslogd"), (struct job_options){.prepare = print_messages});
    await_output(syslog_daemon, "listening\n");
}

const char *await_syslog(const char *text)
{
    await_output(syslog_daemon, text);
    size_t start = syslog_daemon->awaited - strlen(text);
    await_output(syslog_daemon, "\n");
    const char *all = syslog_daemon->caught[0].text;
    while (all[start - 1] != '\n')
        start--;
    return textf("%.*s", (int)(syslog_daemon->awaited - start - 1), all + start);
}
