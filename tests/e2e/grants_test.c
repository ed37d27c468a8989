/* The keys of [fs] that need no namespaces, and the grants that need no key. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <string.h>
#include <sys/socket.h>

static void the_base_has_the_system_but_no_home_and_no_tmp(void)
{
    need_landlock(1); /* a new root denies with other errors */
    make_confined_shell("");
    put_file("../home/secret", "hunter2\n");
    assert_exit(RUN("./L", "set -e; ls /usr/bin; cat /etc/passwd /proc/self/status; "
                           "head -c 1 /dev/urandom /dev/zero >/dev/null"),
                0);
    for (const char *const *line = WORDS("cat ../home/secret", "ls .", "ls /tmp", "ls /", ": >file",
                                         "cat /etc/shadow", "echo x >/proc/self/comm");
         *line; line++)
        assert_line_fails(*line);
}

static void without_the_base_only_the_program_is_granted(void)
{
    need_landlock(1); /* a new root denies with other errors */
    need_confinement();
    make_launcher("L", FREE_POLICY("probe_files") "[fs]\nbase = false\n");
    sh_ok("probe_files prepare outside");
    assert_denied("read outside");
    make_launcher("L", FREE_POLICY("ls") "[fs]\nbase = false\nread_only = -/lib\n"
                                         "read_only = -/usr/lib\n");
    assert_contains(RUN("./L", "/usr/bin").err, "Permission denied");
}

static void the_program_and_its_interpreter_need_no_grant(void)
{
    need_confinement();
    sh_ok("mkdir bin; cp /bin/sh bin/private-sh; echo hunter2 >bin/secret");
    make_launcher("L", FREE_POLICY("bin/tool") "[fs]\n");
    for (const char *const *first = WORDS(in_test("bin/private-sh"), "/usr/bin/env private-sh",
                                          "/usr/bin/env -S private-sh -u");
         *first; first++) {
        put_program("bin/tool", textf("#!%s\ncat bin/secret || echo alone\n", *first));
        assert_prints(sh("PATH=$PWD/bin:$PATH ./L"), "alone\n");
    }
}

static void a_grant_may_be_a_single_file(void)
{
    need_landlock(1); /* a new root denies with other errors */
    make_confined_shell("read_only = d/input\nread_write = d/output\n");
    sh_ok("mkdir d; echo text >d/input; : >d/output; : >d/output2");
    assert_exit(RUN("./L", "cat d/input >d/output && chmod 600 d/output"), 0);
    assert_string_equal(get_file("d/output"), "text\n");
    for (const char *const *line = WORDS("ls d", "cat d/output2", "chmod 600 d/output2",
                                         "chmod 700 d", "rm d/output", ": >d/input");
         *line; line++)
        assert_line_fails(*line);
}

static void grants_start_from_home_and_the_working_directory(void)
{
    make_confined_shell("read_only = ~/notes\nread_write = out\n[exec]\nworkdir = sub\n");
    put_file("../home/notes/today", "text\n");
    sh_ok("mkdir -p sub/out out");
    assert_exit(RUN("./L", "cp ../../home/notes/today out/"), 0);
    assert_line_fails(": >../out/file");
    assert_refused(sh("unset HOME; ./L true"), 5, "HOME");
}

static void a_missing_grant_refuses_unless_it_is_optional(void)
{
    for (const char *const *key = WORDS("read_only", "read_write"); *key; key++) {
        make_confined_shell("%s = absent\n", *key);
        assert_refused(RUN("./L", "echo ran"), 5, "absent");
        make_confined_shell("%s = -absent\n", *key);
        assert_line_fails("mkdir absent");
        put_file("absent/file", "text\n");
        assert_prints(RUN("./L", "cat absent/file"), "text\n");
        sh_ok("rm -r absent");
    }
}

static void standard_streams_can_be_reopened(void)
{
    make_confined_shell("[receipt]\nto = none\n");
    assert_prints(sh("./L 'echo x >/dev/stdout' | cat"), "x\n");
    assert_prints(sh("./L 'echo x >/dev/stdout; echo y >/dev/stderr' >a 2>b; cat a b"), "x\ny\n");
    assert_prints(sh("echo x | ./L 'cat /dev/stdin'"), "x\n");
    struct job *job = START_ON_TERMINAL("./L", "echo x >/dev/stdout && stty size </dev/tty");
    await_output(job, "x\r\n0 0");
    assert_exit(finish_job(job), 0);
}

static void a_grant_through_a_harmless_link_works(void)
{
    make_confined_shell("read_write = out\nread_write = real/current\n");
    sh_ok("mkdir -p real/v1; ln -s real out; ln -s v1 real/current");
    assert_exit(RUN("./L", ": >out/file; : >real/current/file"), 0);
}

static void one_run_cannot_widen_the_next(void)
{
    put_file("../home/secret", "hunter2\n");
    for (const char *const *setting = WORDS("read_write = out", "read_only = out/",
                                            "[exec]\nworkdir = out", "[receipt]\nto = out/secret");
         *setting; setting++) {
        make_confined_shell("read_write = %s\n%s\n", in_test(""), *setting);
        sh_ok("rm -rf out; ln -s ../home out");
        assert_refused(RUN("./L", "cat ../home/secret"), 5, "out");
        assert_string_equal(get_file("../home/secret"), "hunter2\n");
    }
}

static void a_rewritten_script_cannot_name_a_secret_as_its_interpreter(void)
{
    need_confinement();
    make_launcher("L", FREE_POLICY("./tool") "[fs]\nread_write = .\n");
    put_program("../home/secret", "#!/bin/cat\nhunter2\n");
    put_program("tool", "#!/usr/bin/env -S cat ../home/secret\n");
    assert_lacks(RUN("./L").out, "hunter2");
    put_program("tool", textf("#!/bin/cat %s/home/secret\n", fixture_root()));
    assert_lacks(RUN("./L").out, "hunter2");
}

static void an_edited_pyvenv_cfg_does_not_widen_the_next_run(void)
{
    need_confinement();
    need_command("python3");
    make_launcher("L", "preset = python\n" FREE_POLICY("venv/bin/python") "[fs]\nread_write = .\n");
    put_file("../home/tree/lib/secret", "hunter2\n");
    sh_ok("python3 -m venv --without-pip venv; mkdir ~/tree/bin; : >~/tree/bin/python3; "
          "echo \"executable = $HOME/tree/bin/python3\" >>venv/pyvenv.cfg");
    struct ran ran = RUN("./L", "-c", "print(open('../home/tree/lib/secret').read())");
    assert_contains(ran.err, "PermissionError");
}

static void the_program_cannot_redirect_the_receipt(void)
{
    make_confined_shell("read_write = .\n[receipt]\nto = out/receipt\n");
    put_file("../home/receipt", "precious\n");
    const char *before = describe_tree("../home");
    for (const char *const *line =
             WORDS("ln -s ../../home/receipt out/receipt", "mv out moved; ln -s ../home out",
                   "for f in out/.[!.]* out/*; do ln -sf $PWD/../home/receipt $f; done");
         *line; line++) {
        sh_ok("rm -rf out moved; mkdir out");
        /* With its directory gone the receipt is lost, which the exit code must show. */
        assert_exit(RUN("./L", *line), strncmp(*line, "mv ", 3) == 0 ? 5 : 0);
        assert_string_equal(describe_tree("../home"), before);
    }
}

static void a_write_grant_may_not_cover_the_log_or_the_lock(void)
{
    for (const char *const *record = WORDS("[receipt]\nlog", "[exec]\nlock"); *record; record++) {
        make_confined_shell("read_write = .\n%s = covered\n", *record);
        assert_refused(RUN("./L", ": >ran"), 5, "covered");
        assert_false(is_present("ran"));
    }
}

static void a_confined_program_without_a_path_gets_one(void)
{
    need_confinement();
    put_program("bin/tool", "#!/bin/sh\necho $PATH\n");
    make_launcher("L", "[exec]\nprogram = bin/tool\n[fs]\n");
    assert_prints(RUN("./L"), textf("%s:/usr/local/bin:/usr/bin:/bin\n", in_test("bin")));
}

static void a_socket_grant_opens_that_socket_only(void)
{
    need_landlock(9); /* for datagrams with an address; sockets_test has the older kernels */
    make_launcher("L", PROBE_POLICY "%ssocket = stream\nsocket = datagram\n", probe_grants());
    struct listener stream = listen_on_unix("stream", SOCK_STREAM);
    listen_on_unix("datagram", SOCK_DGRAM);
    listen_on_unix("stream2", SOCK_STREAM);
    listen_on_unix("datagram2", SOCK_DGRAM);
    assert_allowed("probe_network unix stream datagram");
    assert_true(was_reached(stream));
    assert_forbidden("probe_network unix stream2 datagram2");
}

static void the_resolver_and_the_ca_store_may_be_links_into_run(void)
{
    need_root();
    need_namespaces();
    make_confined_shell("[net]\nmode = allow\n");
    put_file("run/resolve/stub.conf", "nameserver 127.0.0.53\n");
    put_file("run/certs/ca-certificates.crt", "certificates\n");
    sh_ok("mkdir -p etc/ssl; ln -s /run/resolve/stub.conf etc/resolv.conf; "
          "ln -s /run/certs etc/ssl/certs");
    assert_prints(sh("unshare -m sh -c 'mount --bind run /run && mount --bind etc /etc && "
                     "./L \"cat /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt\"'"),
                  "nameserver 127.0.0.53\ncertificates\n");
}

static void a_nested_launcher_enforces_its_policy_or_refuses(void)
{
    make_confined_shell("read_write = .\nread_only = %s\n", in_build(""));
    make_launcher("inner", SHELL_POLICY "[fs]\nread_write = sub\n");
    sh_ok("mkdir sub; : >file");
    const char *before = describe_tree("file");
    struct ran ran =
        RUN("./L", "./inner 'cat file || chmod 600 file || echo x >file || echo held'");
    if (ran.status == 6)
        assert_refused(ran, 6, "");
    else
        assert_prints(ran, "held\n");
    assert_string_equal(describe_tree("file"), before);
}

static void without_landlock_or_namespaces_nothing_starts(void)
{
    make_launcher("L", SHELL_POLICY "[fs]\nread_write = .\n[sandbox]\nnamespaces = never\n");
    struct ran ran = RUN("./L", ": >ran");
    assert_refused(ran, 6, "files");
    assert_refused(ran, 6, "Landlock");
    assert_field(receipt_in(ran.err), "outcome", "refused");
    assert_refused(RUN("./L", "--postern-check", ": >ran"), 6, "files");
    assert_false(is_present("ran"));
    assert_prints(sh("ls -A $TMPDIR"), "");
}

static void what_is_excused_and_missing_is_listed(void)
{
    make_launcher("L", PROBE_POLICY "[fs]\n[sandbox]\nwithout = files\nwithout = metadata\n"
                                    "without = sockets\nwithout = signals\nwithout = syscalls\n"
                                    "namespaces = never\n");
    struct ran ran = RUN("./L", "true");
    assert_exit(ran, 0);
    assert_contains(field_of(receipt_in(ran.err), "not_enforced"), "\"files\"");
    assert_lacks(field_of(receipt_in(ran.err), "enforced"), "\"files\"");
    assert_forbidden("probe_network families");
}

TESTS(LAUNCH_TEST(the_base_has_the_system_but_no_home_and_no_tmp),
      LAUNCH_TEST(without_the_base_only_the_program_is_granted),
      LAUNCH_TEST(the_program_and_its_interpreter_need_no_grant),
      LAUNCH_TEST(a_grant_may_be_a_single_file),
      LAUNCH_TEST(grants_start_from_home_and_the_working_directory),
      LAUNCH_TEST(a_missing_grant_refuses_unless_it_is_optional),
      LAUNCH_TEST(standard_streams_can_be_reopened),
      LAUNCH_TEST(a_grant_through_a_harmless_link_works),
      LAUNCH_TEST(one_run_cannot_widen_the_next),
      LAUNCH_TEST(a_rewritten_script_cannot_name_a_secret_as_its_interpreter),
      LAUNCH_TEST(an_edited_pyvenv_cfg_does_not_widen_the_next_run),
      LAUNCH_TEST(the_program_cannot_redirect_the_receipt),
      LAUNCH_TEST(a_write_grant_may_not_cover_the_log_or_the_lock),
      LAUNCH_TEST(a_confined_program_without_a_path_gets_one),
      LAUNCH_TEST(a_socket_grant_opens_that_socket_only),
      LAUNCH_TEST(the_resolver_and_the_ca_store_may_be_links_into_run),
      LAUNCH_TEST(a_nested_launcher_enforces_its_policy_or_refuses),
      LAUNCH_TEST_ON(HOST_RHEL_9, without_landlock_or_namespaces_nothing_starts),
      LAUNCH_TEST_ON(HOST_RHEL_8, without_landlock_or_namespaces_nothing_starts),
      LAUNCH_TEST_ON(HOST_RHEL_9, what_is_excused_and_missing_is_listed))
