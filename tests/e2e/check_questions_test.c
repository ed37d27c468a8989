/* What `check --read`, `--write` and `--connect` print, and how they exit. */
#include "tests/support/support.h"

#define PROGRAM "[exec]\nprogram = true\n"
#define CHECK(...) POSTERN("check", "-p", "p", __VA_ARGS__)

static void write_policy(const char *text)
{
    need_confinement();
    put_file("p", text);
}

static void assert_says(struct ran ran, int status, const char *text)
{
    assert_exit(ran, status);
    assert_contains(ran.out, text);
}

static void each_answer_names_its_line(void)
{
    put_file("more.policy", "[fs]\n\nhide = **/.env  # keys\n");
    write_policy("include = more.policy\n" PROGRAM "[fs]\nread_write = .\nread_only = -hooks/x\n");
    const char *before = describe_tree(fixture_root());
    assert_prints(CHECK("--read", "f", "--write", in_test("new/f")),
                  textf("yes: read f -> %1$s/f: it is granted by `read_write = .` (p:5)\n"
                        "yes: write %1$s/new/f: it is granted by `read_write = .` (p:5)\n",
                        textf("%s/work", fixture_root())));
    assert_says(CHECK("--read", "f", "--read", "a/.env", "--read", "g"), 4,
                "hidden by `hide = **/.env  # keys` (more.policy:3)\nyes: read g");
    assert_says(CHECK("--write", "hooks/x"), 4, "kept read-only by `read_only = -hooks/x` (p:6)\n");
    assert_says(CHECK("--write", "hooks"), 4, "kept for a directory by `read_only = -hooks/x`");
    assert_says(CHECK("--write", "hooks/"), 0, "granted");
    assert_says(CHECK("--write", "more.policy"), 4, "says what a run may do");
    assert_says(CHECK("--read", "/etc/passwd"), 0, "(preset base)\n");
    assert_says(
        CHECK("--read", "~"), 4,
        textf("no line grants it\n  to allow it: [fs] readable = %s/home\n", fixture_root()));
    assert_says(CHECK("--set", "fs.readable=~", "--read", "~"), 0, "`--set fs.readable=~`");
    assert_says(CHECK("--set", "fs.tmpfs=/tmp", "--write", "/tmp/x"), 4, "never the host's");
    assert_says(CHECK("--write", "/dev/stdout"), 0, "a stream that the run inherits");
    assert_says(CHECK("--read", "a\033[2J\nyes"), 0, "read a\\");
    assert_string_equal(describe_tree(fixture_root()), before);
}

static void a_refused_launch_can_do_nothing(void)
{
    write_policy(PROGRAM "refusal_code = 99\n[fs]\nread_write = absent\n[net]\nmode = allow\n");
    assert_says(CHECK("--read", "/etc/passwd"), 4,
                "a launch from here is refused: cannot use 'absent'");
    assert_says(CHECK("--connect", "example.org"), 4, "a launch from here is refused");
    write_policy("[exec]\nprogramme = true\n");
    assert_exit(CHECK("--read", "f"), 2);
    assert_refused(POSTERN("check", "--read", "f"), 1, "--policy");
}

static void arguments_grant_only_if_they_are_given(void)
{
    sh_ok("mkdir out; touch in");
    write_policy(
        "[exec]\nprogram = {choice}\nchoice = absent-tool\nchoice = cp\n[args]\nform = {read:.} {write:out}\n");
    assert_says(CHECK("--read", "/etc/passwd"), 0, "granted");
    assert_says(CHECK("--read", "in"), 4, "no line grants it");
    assert_says(CHECK("--read", "in", "--write", "out/new", "--", "cp", "in", "out/new"), 0,
                "by the argument");
    assert_says(CHECK("--write", "out/other", "--", "cp", "in", "out/new"), 4, "no line grants it");
    assert_says(CHECK("--read", "in", "--", "cp", "in"), 4, "refused: argument");
    assert_false(is_present("out/new"));
}

static void cordon_json_needs_no_command(void)
{
    write_policy(textf("{\n\"read_write_paths\": [\"%s\"]}\n", in_test(".")));
    assert_says(CHECK("--write", "f"), 0, "(p:2)");
}

static void a_gate_leaves_files_to_their_modes(void)
{
    put_file("p", PROGRAM);
    put_file("closed", "");
    sh_ok("chmod 0 closed");
    become_unprivileged();
    assert_says(CHECK("--write", "~/f"), 0, "gate");
    assert_says(CHECK("--read", "closed"), 4, "Permission denied");
    assert_says(CHECK("--connect", "localhost:80"), 4,
                "no network, by default\n  to allow it: [net] host = localhost:80\n");
}

static void connections_go_by_the_mode(void)
{
    write_policy(PROGRAM "[net]\nhost = *.example.org\nhost = [fd00::]/8:80\n");
    assert_prints(
        CHECK("--connect", "A.example.org."),
        "yes: connect A.example.org. -> a.example.org:443: it is admitted by `host = *.example.org` (p:4)\n");
    assert_says(CHECK("--connect", "[fd00::1]:80"), 0, "(p:5)");
    assert_says(CHECK("--connect", "http://a.example.org/x"), 4,
                "is for another port\n  to allow it: [net] host = a.example.org:80\n");
    for (const char *const *text =
             WORDS("a.org:0", "a.org:65536", "a.org:", "a.org:http", "*.example.org", "10.0.0.0/8",
                   "::1:80", "me@a.org", "a.org/x", ":80");
         *text; text++)
        assert_refused(CHECK("--connect", *text), 1, "--connect takes");
    assert_says(POSTERN("check", "-p", "p"), 0, "  host:        *.example.org:443\n");
    write_policy(PROGRAM "[net]\nmode = ports\nconnect = 443\n");
    assert_says(CHECK("--connect", "example.org"), 0, "cannot ask DNS");
    assert_says(CHECK("--connect", "192.0.2.1:80"), 4, "[net] connect = 80\n");
}

static void a_line_that_names_shared_memory_means_the_host_s(void)
{
    const char *path = textf("/dev/shm/%s", fixture_root() + sizeof "/tmp");
    write_policy(FREE_POLICY("cat") "[fs]\nreadable = /\nreadable = /dev/shm\n");
    struct ran ran =
        sh("echo shared >%1$s; postern check -p p --read %1$s && postern run -p p -- %1$s; rm %1$s",
           path);
    assert_contains(ran.out, "\nshared\n");
}

TESTS(TEST(each_answer_names_its_line), TEST(a_refused_launch_can_do_nothing),
      TEST(arguments_grant_only_if_they_are_given), TEST(cordon_json_needs_no_command),
      TEST(a_gate_leaves_files_to_their_modes), TEST(connections_go_by_the_mode),
      TEST_ON_EVERY_HOST(a_line_that_names_shared_memory_means_the_host_s))
