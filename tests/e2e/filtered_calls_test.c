/* What the filter and the broker answer: job control, ioctls, attributes, paths through /proc, and
 * the errors of what is denied. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <sys/xattr.h>

static void confine(const char *settings)
{
    need_confinement();
    make_launcher("L", PROBE_POLICY "%sread_only = readable\nread_write = writable\n%s",
                  probe_grants(), settings);
    sh_ok("mkdir -p readable writable outside");
}

/* readable/N is a launcher inside ./L, and so has no broker. */
static void confine_twice(void)
{
    confine("");
    make_launcher("readable/N", PROBE_POLICY "%sread_only = readable\n", probe_grants());
}

/* Runs a script in a shell with job control, on a terminal of its own, and returns what it showed.
 */
static const char *on_terminal(const char *script)
{
    need_command("bash");
    put_file("script", textf("%s\necho finished; read line\n", script));
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    await_output(job, "finished");
    send_input(job, "\n");
    return finish_job(job).out;
}

static void assert_all(const char *report, const char *word, int count)
{
    if (count_in(report, word) != count)
        fail_test("expected '%s' %d times in:\n%s", word, count, report);
}

static void job_control_stays_inside_the_run(void)
{
    static const char beside[] = "sleep 60 & %s probe_processes neighbour $!; kill $!";
    static const char behind[] = "mkfifo go over; (read line <go; %s probe_processes background; "
                                 "echo >over) <&0 & (echo >go; read line <over); rm go over";
    confine("");
    for (int round = 0; round < 2; round++, become_unprivileged()) {
        assert_all(on_terminal(textf(beside, "")), " allowed", 4);
        assert_all(on_terminal(textf(beside, "./L")), " denied (E", 4);
        assert_all(on_terminal(textf(behind, "")), " allowed", 1);
        assert_all(on_terminal(textf(behind, "./L")), " denied (EPERM)", 1);
        assert_all(on_terminal("./L probe_processes jobs"), " allowed", 4);
        assert_all(on_terminal("./L probe_processes session"), " denied (", 4);
    }
}

static void assert_shell_runs_jobs(void)
{
    need_command("bash");
    put_file("script", "./L bash --norc -i; echo \"ended $?\"\n");
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    send_input(job,
               "true | sh -c 'echo re\"\"ady; read word </dev/tty; echo \"got $word\"' | cat\n");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "Stopped");
    send_input(job, "fg\ntyped\n");
    await_output(job, "got typed");
    send_input(job, "exit 9\n");
    await_output(job, "ended 9");
    assert_lacks(finish_job(job).out, "not permitted");
}

static void a_confined_shell_has_job_control(void)
{
    confine("");
    assert_shell_runs_jobs();
}

static void without_a_broker_shells_do_without_job_control(void)
{
    confine_twice();
    assert_all(on_terminal("sleep 60 & ./L readable/N probe_processes neighbour $!; kill $!"),
               " denied (", 4);
    const char *shown = on_terminal("./L readable/N bash --norc -ic 'echo one | cat | cat'\n"
                                    "./L readable/N sh -ic 'echo two | cat | cat'");
    assert_contains(shown, "one\r\n");
    assert_contains(shown, "two\r\n");
    assert_lacks(shown, "child setpgid");
}

static void only_listed_ioctls_reach_a_file_system(void)
{
    confine("");
    sh_ok("probe_files prepare readable");
    assert_forbidden("probe_kernel file_systems");
    assert_forbidden("probe_kernel devices");
    assert_allowed("probe_kernel streams");
    assert_prints(sh("./L probe_files control readable"), sh_ok("probe_files control readable"));
    assert_all(sh_ok("./L probe_kernel file_systems"), "(ENOTTY)", 12);
}

static void a_granted_device_takes_its_ioctls(void)
{
    confine("read_write = -/dev/kvm\n");
    assert_allowed("probe_kernel devices");
    assert_allowed("probe_kernel streams");
    assert_denied("probe_kernel file_systems");
}

static void put_attribute(const char *path)
{
    put_file(path, "");
    if (setxattr(path, "user.note", "hunter2", 7, 0) != 0)
        skip_because("this file system has no extended attributes");
}

static void a_long_listing_is_quiet_and_the_same_anywhere(void)
{
    static const char listing[] = "ls -lgod outside/file readable/file /etc /dev/zero /dev/stdin";
    confine_twice();
    put_attribute("outside/file");
    put_attribute("readable/file");
    const char *bare = sh_ok("%s 2>&1 | tr -d .", listing);
    assert_prints(sh("./L sh -c '%s 2>&1' | tr -d .", listing), bare);
    assert_prints(sh("./L readable/N sh -c '%s 2>&1' | tr -d .", listing), bare);
}

static void attributes_out_of_reach_seem_absent(void)
{
    need_landlock(1); /* a new root denies with other errors */
    confine_twice();
    put_attribute("outside/file");
    sh_ok("probe_files prepare outside; probe_files prepare readable");
    for (const char *const *line =
             WORDS("probe_files read outside", "readable/N probe_files read readable");
         *line; line++) {
        assert_contains(sh_ok("./L %s", *line), "read_attribute? denied (ENODATA)");
    }
    assert_contains(sh_ok("./L readable/N probe_files list readable"), "denied (no effect)");
    /* Under read-only mounts their names show, as those of files do, so that no copy is
     * interrupted. */
    imitate_host(HOST_DOCKER);
    assert_contains(sh_ok("./L probe_files list outside"), "list_attributes? denied (no effect)");
    assert_forbidden("probe_files list outside");
    assert_allowed("probe_files list readable");
}

static void learn_and_why_see_an_attribute_being_read(void)
{
    confine("");
    put_attribute("outside/file");
    assert_contains(sh("postern why --policy L.policy -- probe_files note outside/file 2>&1").out,
                    "readable = outside");
    sh_ok("postern learn -o learned.policy -- probe_files note outside/file");
    assert_prints(sh("postern run --policy learned.policy"), "hunter2\n");
}

static void tar_keeps_attributes(void)
{
    char value[16] = "";
    if (sh("tar --xattrs --version").status != 0)
        skip_because("this tar knows no attributes");
    confine("");
    put_attribute("readable/tree/file");
    assert_prints(
        sh("./L sh -c 'tar --xattrs -C readable -c tree | tar --xattrs -C writable -x' 2>&1 | "
           "sed /^{/d"),
        "");
    assert_int_equal(getxattr("writable/tree/file", "user.note", value, sizeof value), 7);
    assert_string_equal(value, "hunter2");
}

static void the_broker_resolves_paths_as_the_kernel_does(void)
{
    static const char script[] =
        "cd writable; rm -rf *; mkdir d; : >f; ln -s d to_d; ln -s f to_f; ln -s loop loop; "
        "ln -s nothing dangling; ln -s to_d/../to_f chain; exec 7<d\n"
        "for path in to_d/ to_f/ loop dangling chain to_d/../f to_f/x to_d/. /dev/fd/7/ /dev/fd/8 "
        "/dev/fd/8/x /proc/self/fd/8/x /proc/self/fd/7/../to_f /proc/self/fd/7// "
        "/proc/$$/fd/7/../f; do probe_files chmod $path; done";
    confine("");
    put_file("readable/script", script);
    const char *bare = sh_ok("sh readable/script");
    assert_contains(bare, "ELOOP");
    assert_prints(sh("./L sh readable/script"), bare);
}

/* The launcher stays in the write grant, and the program leaves it. */
static void no_path_means_the_launchers_own_files(void)
{
    confine("read_write = .\n");
    put_file("file", "");
    const char *before = describe_tree("file");
    const char *report = sh_ok("./L sh -c 'cd /; probe_files chmod /proc/self/cwd/file; "
                               "probe_files chmod /proc/$PPID/cwd/file'");
    assert_string_equal(report, "ENOENT\nEACCES\n");
    assert_string_equal(describe_tree("file"), before);
}

static void what_is_denied_looks_absent(void)
{
    confine("");
    assert_allowed("probe_kernel absent");
    assert_allowed("probe_kernel no_protocols");
    make_launcher("L", PROBE_POLICY);
    assert_allowed("probe_kernel no_protocols");
    assert_contains(sh_ok("./L probe_network tcp 1"), "tcp denied (EACCES)");
    assert_contains(sh_ok("./L probe_network udp 1"), "udp denied (EACCES)");
}

static void with_ports_other_stream_protocols_look_absent(void)
{
    need_landlock(4);
    make_launcher("L", PROBE_POLICY "[net]\nmode = ports\nconnect = 443\n");
    const char *report = sh_ok("./L probe_network families");
    assert_contains(report, "sctp? denied (EPROTONOSUPPORT)");
    assert_contains(report, "udp_socket denied (EACCES)");
}

static void why_names_what_looks_absent(void)
{
    confine("");
    struct ran ran = sh("postern why --policy L.policy -- probe_kernel absent 2>&1");
    assert_contains(ran.out, "keyctl");
    ran = sh("postern why --policy L.policy -- probe_network vsock 2>&1");
    assert_contains(ran.out, "neither TCP nor UDP");
}

TESTS(LAUNCH_TEST(job_control_stays_inside_the_run),
      LAUNCH_TEST_ON(HOST_DOCKER, job_control_stays_inside_the_run),
      LAUNCH_TEST(a_confined_shell_has_job_control),
      LAUNCH_TEST_ON(HOST_UBUNTU, a_confined_shell_has_job_control),
      TEST(without_a_broker_shells_do_without_job_control),
      LAUNCH_TEST(only_listed_ioctls_reach_a_file_system),
      LAUNCH_TEST(a_granted_device_takes_its_ioctls),
      TEST(a_long_listing_is_quiet_and_the_same_anywhere),
      TEST(attributes_out_of_reach_seem_absent), LAUNCH_TEST(tar_keeps_attributes),
      LAUNCH_TEST_ON(HOST_DOCKER, tar_keeps_attributes),
      LAUNCH_TEST(the_broker_resolves_paths_as_the_kernel_does),
      LAUNCH_TEST(no_path_means_the_launchers_own_files), LAUNCH_TEST(what_is_denied_looks_absent),
      TEST(with_ports_other_stream_protocols_look_absent), TEST(why_names_what_looks_absent),
      TEST(learn_and_why_see_an_attribute_being_read))
