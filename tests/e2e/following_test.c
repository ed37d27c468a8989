/* A grant on one file follows its name. */
#include "tests/support/support.h"

#define QUIET "[receipt]\nto = none\n"

static void need_broker(void)
{
    need_confinement();
    if (!host_has_listener())
        skip_because("without a seccomp listener a grant stays with its file");
}

/* Runs `before` in ./L, then `outside` on the host, and then `after` in the same launch. */
static struct ran run_around(const char *before, const char *outside, const char *after)
{
    struct job *job = START("./L", textf("%s; echo waiting; read go; %s", before, after));
    await_output(job, "waiting\n");
    sh_ok("%s", outside);
    send_input(job, "\n");
    return finish_job(job);
}

static void save_in_every_way(void)
{
    sh_ok("mkdir d && echo a >d/f && echo other >d/g && chmod 640 d/f");
    assert_prints(RUN("./L", "set -e; cd d; umask 022; exec 3<f\n"
                             "sed -i s/a/b/ f; perl -i -pe s/b/c/ f; cat f - <&3; stat -c %a f\n"
                             "echo d >f.tmp; chmod 604 f.tmp; touch -d @99 f.tmp; cat f.tmp\n"
                             "mv f.tmp f; test ! -e f.tmp; stat -c '%a %Y %s' f\n"
                             "echo e >$TMPDIR/e; install -m 751 $TMPDIR/e f; stat -c %a f\n"
                             "mv $TMPDIR/e f; echo more >>f; chmod 600 f\n"
                             "exec 4>f.new; cat f >&4; mv f.new f; echo late >&4"),
                  "c\na\n640\nd\n604 99 2\n751\n");
    assert_prints(sh("ls -A d; cat d/f d/g; rm -r d"), "f\ng\ne\nmore\nlate\nother\n");
}

static void saves_by_renaming(void)
{
    need_broker();
    need_command("perl");
    make_confined_shell("read_write = d/f\n[exec]\nscratch = true\n" QUIET);
    save_in_every_way();
    become_unprivileged();
    save_in_every_way();
}

static void saves_in_a_readable_directory_beside_a_hidden_file(void)
{
    need_broker();
    need_command("perl");
    make_confined_shell(
        "read_write = d/f\nread_only = d\nhide = d/g\n[exec]\nscratch = true\n" QUIET);
    save_in_every_way();
    sh_ok("mkdir d && touch d/f d/g");
    assert_line_fails("cat d/g");
}

static void everyday_programs_save(void)
{
    need_broker();
    need_command("git");
    need_command("vim");
    need_command("/usr/bin/python3");
    put_file("d/f", "");
    put_file("save.py", "import os, tempfile\n"
                        "with tempfile.NamedTemporaryFile('w', dir='d', delete=False) as new:\n"
                        "    new.write('[a]\\n')\n"
                        "    os.replace(new.name, 'd/f')\n"
                        "    os.fchmod(new.fileno(), 0o664)\n");
    make_confined_shell("read_write = d/f\nread_only = .\nreadable = -/etc/gitconfig\n" QUIET);
    assert_prints(RUN("./L", "/usr/bin/python3 -I save.py && git config --file d/f a.b c &&"
                             "vim -u NONE -i NONE -Nes +%s/c/d/ +wq d/f"),
                  "");
    assert_prints(sh("ls -A d; cat d/f; stat -c %%a d/f"), "f\n[a]\n\tb = d\n664\n");
}

static void rsync_writes_the_file_of_a_word(void)
{
    need_broker();
    need_command("rsync");
    sh_ok("mkdir in out && echo new >in/f && chmod 604 in/f && touch -d @99 in/f");
    make_launcher("L", "[exec]\nprogram = rsync\n[args]\nform = -a {read:in} {write:out}\n"
                       "[fs]\nread_only = in\nread_only = out\n" QUIET);
    assert_prints(RUN("./L", "-a", "in/f", "out/f"), "");
    assert_prints(sh("ls -A out; cat out/f; stat -c '%%a %%Y' out/f"), "f\nnew\n604 99\n");
}

static void gives_no_other_name(void)
{
    need_broker();
    sh_ok("mkdir d && echo a >d/f && echo other >d/g.tmp && echo kept >r");
    make_confined_shell("read_write = d/f\nread_only = r\nhide = -d/h.tmp\n" QUIET);
    assert_prints(RUN("./L",
                      "cd d; echo x >x.tmp; for line in 'echo x >new' 'cp f copy' 'gzip f' "
                      "'mv f g' 'mv f f.tmp' 'sed -i.bak s/a/b/ f' 'mv x.tmp g' 'ln x.tmp g' "
                      "'mv x.tmp g.tmp' 'mv x.tmp ../r' 'echo x >g.tmp' 'cat g.tmp' 'rm g.tmp' "
                      "'echo x >h.tmp' 'chmod u+s x.tmp' 'mkdir y.tmp' 'rm -f f' 'rm ../r'; do "
                      "sh -c \"$line\" 2>/dev/null && echo $line; done; rm x.tmp"),
                  "");
    assert_prints(sh("ls -A d; cat d/* r"), "f\ng.tmp\na\nother\nkept\n");
}

static void a_file_that_is_never_renamed_is_unseen_and_fails_the_run(void)
{
    need_broker();
    put_file("d/f", "a\n");
    make_confined_shell("read_write = d/f\n" QUIET);
    struct ran ran = run_around("echo b >d/f.tmp; : >d/empty.tmp", "test \"$(ls -A d)\" = f", ":");
    assert_refused(ran, 5, "f.tmp' is lost");
    assert_lacks(ran.err, "empty.tmp");
    assert_prints(sh("ls -A d; cat d/f"), "f\na\n");
}

static void survives_the_host_replacing_the_file(void)
{
    need_broker();
    sh_ok("mkdir d && for name in r w real l; do echo old >d/$name; done && ln -s d/real link &&"
          "echo secret >secret");
    make_confined_shell("read_only = d/r\nread_write = d/w\nreadable = link\nread_only = d/l\n"
                        "[limits]\nfile_size = 1M\n" QUIET);
    struct ran ran = run_around(
        ":", "sed -i s/old/newer/ d/r d/w d/real && ln -sf ../secret d/l",
        "echo more >>d/w; cat d/r link d/w; stat -c %s d/r; exec 3<d/r 2>/dev/null; grep secret d/l;"
        "echo x >>d/r; echo x >>/proc/self/fd/3; chmod 600 d/r /proc/self/fd/3; true");
    assert_prints(ran, "waiting\nnewer\nnewer\nnewer\nmore\n6\n");
    assert_prints(sh("cat d/r; find d/r -perm 600"), "newer\n");
}

static void follows_the_resolvers_file(void)
{
    need_root();
    need_namespaces();
    need_broker();
    make_confined_shell("read_write = ./\n[net]\nmode = allow\n" QUIET);
    put_file("steps",
             "mount -t tmpfs tmpfs /etc && cd /etc && echo 0 >resolv.conf && cd - >&2 || exit\n"
             "mkfifo go done; exec 3<>go 4<>done\n"
             "./L 'while read go; do cat /etc/resolv.conf || echo denied; echo >done; done' <go "
             "3>&- &\n"
             "step() { echo >&3; read done <&4; }; step\n"
             "echo 1 >/etc/new; mv /etc/new /etc/resolv.conf; step\n"
             "echo 2 >/etc/other; ln -sf other /etc/resolv.conf; step\n"
             "chmod 600 /etc/other; step; exec 3>&-; wait\n");
    /* A new root still has the first file. */
    assert_prints(sh("umask 022; unshare -m --propagation private sh steps"),
                  host_has_landlock(1) ? "0\n1\n2\ndenied\n" : "0\n1\n2\n0\n");
}

static void grants_the_directory_of_systemd_resolved(void)
{
    need_root();
    need_namespaces();
    need_broker();
    make_confined_shell("[net]\nmode = allow\n" QUIET);
    put_file("steps", "mount -t tmpfs tmpfs /etc && mount -t tmpfs tmpfs /run || exit\n"
                      "mkdir -p /run/systemd/resolve; touch /run/systemd/resolve/stub.conf\n"
                      "ln -s ../run/systemd/resolve/stub.conf /etc/resolv.conf\n"
                      "./L 'ls /run/systemd/resolve; ls /run/systemd || echo denied'\n");
    assert_prints(sh("unshare -m --propagation private sh steps"), "stub.conf\ndenied\n");
}

static void a_launcher_inside_keeps_its_own_bounds(void)
{
    need_broker();
    need_landlock(1);
    put_file("r", "old\n");
    make_launcher("bin/inner", SHELL_POLICY "[fs]\nread_only = bin\n[sandbox]\n"
                                            "without = files\nwithout = metadata\n" QUIET);
    make_confined_shell("read_only = r\nread_only = bin\n" QUIET);
    assert_prints(run_around(":", "sed -i s/old/new/ r", "bin/inner 'cat r || echo denied'; cat r"),
                  "waiting\ndenied\nnew\n");
}

static void saves_as_the_programs_user(void)
{
    need_root();
    need_broker();
    sh_ok(
        "chmod 755 . .. && mkdir own shared && chmod 1777 shared && echo a | tee own/f shared/f &&"
        "chown -R 1:1 own && chmod 666 shared/f");
    make_confined_shell("read_write = own/f\nread_write = shared/f\n[exec]\nuser = 1:1\n" QUIET);
    assert_line_fails("sed -i s/a/b/ own/f shared/f || rm shared/f");
    assert_prints(sh("ls -A own shared; cat own/f shared/f; stat -c %%u own/f"),
                  "own:\nf\n\nshared:\nf\nb\na\n1\n");
}

static void the_receipt_cannot_be_replaced(void)
{
    need_broker();
    make_confined_shell("read_write = -receipt\n[receipt]\nto = ./receipt\n");
    assert_line_fails("echo forged >r.tmp && mv r.tmp receipt || rm receipt");
    assert_field(receipt_in(get_file("receipt")), "outcome", "exited");
}

static void without_a_listener_the_file_is_written_in_place(void)
{
    put_file("d/f", "a\n");
    make_confined_shell("read_write = d/f\n" QUIET);
    assert_prints(RUN("./L", "echo b >>d/f; sed -i s/a/c/ d/f || cat d/f"), "a\nb\n");
}

#define ON_EACH_ROUTE(name) TEST(name), TEST_ON(HOST_DOCKER, name), TEST_ON(HOST_RHEL_9, name)

static void there_may_be_256_temporary_files(void)
{
    need_broker();
    put_file("d/f", "a\n");
    make_confined_shell("read_write = d/f\n" QUIET);
    struct ran ran =
        RUN("./L", "i=0; while [ $i -lt 300 ] && true >d/$i.tmp; do i=$((i + 1)); done; echo $i");
    assert_prints(ran, "256\n");
    assert_contains(ran.err, "No space left");
}

TESTS(TEST(there_may_be_256_temporary_files), TEST_ON_EVERY_HOST(saves_by_renaming),
      ON_EACH_ROUTE(saves_in_a_readable_directory_beside_a_hidden_file),
      ON_EACH_ROUTE(everyday_programs_save), ON_EACH_ROUTE(rsync_writes_the_file_of_a_word),
      ON_EACH_ROUTE(gives_no_other_name),
      LAUNCH_TEST(a_file_that_is_never_renamed_is_unseen_and_fails_the_run),
      TEST_ON_EVERY_HOST(survives_the_host_replacing_the_file), TEST(follows_the_resolvers_file),
      TEST(grants_the_directory_of_systemd_resolved),
      TEST_ON(HOST_RHEL_9, follows_the_resolvers_file),
      TEST(a_launcher_inside_keeps_its_own_bounds), TEST(saves_as_the_programs_user),
      TEST(the_receipt_cannot_be_replaced),
      TEST_ON(HOST_RHEL_8, without_a_listener_the_file_is_written_in_place),
      TEST_ON(HOST_WSL, without_a_listener_the_file_is_written_in_place))
