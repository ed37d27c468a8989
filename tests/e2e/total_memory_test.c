/* limits.total_memory. `make bench` measures how far past it a run can get. */
#include "tests/support/support.h"

#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <unistd.h>

#define LIMIT "[limits]\ntotal_memory = 32M\n"
#define REASON "the run used more than limits.total_memory (32M), and was killed"
#define CONFINED "[fs]\nread_write = .\nread_only = %s\n"

/* A hog that is not killed holds its memory for a minute, and then succeeds. */
#define assert_too_much(line) assert_too_much_at(THIS_LINE, line)
static void assert_too_much_at(struct test_line place, const char *line)
{
    struct ran ran = RUN("./L", line);
    assert_end_at(place, ran, -1, SIGKILL);
    assert_field(receipt_in(ran.err), "reason", REASON);
}

static void make_confined(const char *more)
{
    need_confinement();
    make_launcher("L", SHELL_POLICY LIMIT CONFINED "%s", in_build("tests/programs"), more);
}

static void need_disk(void)
{
    struct statfs here;
    if (statfs(".", &here) != 0 || here.f_type == TMPFS_MAGIC)
        skip_because("the test's directory is in memory");
}

static void four_small_processes_are_too_much_together(void)
{
    make_launcher("L", SHELL_POLICY LIMIT "memory = 24M\n[receipt]\nto = receipt\n");
    assert_prints(RUN("./L", "hog private 12 1 100"), "full\n");
    assert_field(get_file("receipt"), "reason", "null");
    struct ran ran = RUN("./L", "for i in 1 2 3 4; do setsid hog private 12 & done; wait");
    assert_killed(ran, SIGKILL);
    assert_string_equal(ran.err, "postern: " REASON "\n");
    assert_field(get_file("receipt"), "outcome", "exited");
    assert_field(get_file("receipt"), "reason", REASON);
    assert_contains(get_file("receipt"), "\"limits\"],\"not_enforced\":[]");
    assert_int_equal(count_strays(), 0);
}

static void leftovers_count(void)
{
    make_launcher("L", SHELL_POLICY LIMIT "[exec]\ntimeout_ms = 50000\n");
    assert_too_much("(while kill -0 $$; do :; done 2>&-; hog private 48) & exit 0");
}

static void each_kind_of_memory_counts(void)
{
    make_launcher("L", SHELL_POLICY LIMIT);
    become_unprivileged();
    for (const char *const *way =
             WORDS("private", "threads", "huge", "populate", "undumpable", "tables", "shared",
                   "memfd", "fallocate", "mapped-memfd", "segment", "detached-segments");
         *way; way++)
        assert_too_much(textf("hog %s 48 2", *way));
    assert_too_much("hog copy-on-write 48 3");
    assert_too_much("hog fallocate 256");
}

static void root_sees_shared_pages_that_nobody_maps(void)
{
    if (sh("for link in /proc/$$/map_files/*; do test -e $link; exit; done").status != 0)
        skip_because("only root may follow the links in map_files");
    make_launcher("L", SHELL_POLICY LIMIT);
    assert_too_much("hog unmapped-shared 48");
}

static void check_private_places(void)
{
    assert_too_much("hog private 48 4");
    assert_too_much("hog memfd 48");
    assert_too_much("hog file 48 1 60000 /dev/shm/file");
    assert_too_much("hog detached-segments 48");
    assert_exit(RUN("./L", "hog mapped-file 20 1 30 /dev/shm/file"), 0);
    assert_exit(RUN("./L", "hog fork 160 8 50"), 0);
}

static void it_holds_for_a_confined_program(void)
{
    make_confined("");
    become_unprivileged();
    check_private_places();
}

static void it_holds_for_exec_user(void)
{
    need_root();
    make_confined("[exec]\nuser = nobody\n");
    check_private_places();
}

static void it_holds_in_a_gate(void)
{
    make_launcher("L", SHELL_POLICY LIMIT);
    assert_too_much("hog copy-on-write 48 3");
    assert_exit(RUN("./L", "hog vfork 20 1 50"), 0);
}

static void a_private_tmpfs_counts(void)
{
    need_namespaces();
    sh_ok("mkdir place");
    make_confined("tmpfs = place\n");
    assert_too_much("hog file 16 1 0 place/one; hog file 20 1 60000 /dev/shm/two");
    assert_exit(RUN("./L", "for i in 1 2 3; do hog file 20 1 20 place/$i; rm place/$i; done"), 0);
}

static void temporary_files_count_where_the_host_has_them_in_memory(void)
{
    const char *const prefix = "unshare -rm sh -c 'mount -t tmpfs tmpfs $0 && exec \"$@\"'";
    need_namespaces();
    need_landlock(1);
    make_launcher("L", SHELL_POLICY LIMIT "[exec]\nscratch = true\n");
    struct ran ran =
        sh("exec %s $TMPDIR ./L 'cd $TMPDIR; mkdir -p a/b; hog file 48 1 60000 a/b/c'", prefix);
    assert_field(receipt_in(ran.err), "reason", REASON);
    ran = sh("exec %s $TMPDIR ./L 'cd $TMPDIR; hog mapped-file 20 1 0; ln file link;"
             "hog mapped-file 20 1 50'",
             prefix);
    assert_exit(ran, 0);

    sh_ok("cp $(command -v hog) .");
    make_launcher("L", SHELL_POLICY LIMIT "[fs]\ntmpfs = /tmp\n[sandbox]\nnamespaces = never\n"
                                          "[exec]\nkeep_fd = 4\nworkdir = /\n");
    ran = sh("unset TMPDIR; exec %s /tmp ./L 'cat <&4 >/tmp/hog; chmod +x /tmp/hog; "
             "/tmp/hog file 48 1 60000 /tmp/file' 4<hog",
             prefix);
    assert_field(receipt_in(ran.err), "reason", REASON);
}

static void shared_pages_count_once(void)
{
    make_launcher("L", SHELL_POLICY "[limits]\ntotal_memory = 100M\n");
    become_unprivileged();
    for (const char *const *line = WORDS("fork 600 10", "fork-shared 600 10", "vfork 60 1",
                                         "untouched 1000 1", "mapped-memfd 60 1", "segment 60 1");
         *line; line++)
        assert_exit(RUN("./L", textf("hog %s 100", *line)), 0);
}

/* It is so near the limit that it may be paused, and then it must be continued. */
static void a_busy_tree_within_the_limit_gets_to_its_end(void)
{
    for (const char *const *more = WORDS("", "processes = 16\n"); *more; more++) {
        make_launcher("L", SHELL_POLICY "[limits]\ntotal_memory = 124M\n%s", *more);
        assert_prints(RUN("./L", "hog churn 1000 10 0"), repeated("full\n", 10));
        assert_killed(RUN("./L", "hog copy-on-write 200 2"), SIGKILL);
    }
}

/* The watcher of an ordinary user follows so many by the host's total, which another run moves. */
static void a_crowd_answers_only_for_its_own_memory(void)
{
    make_launcher("L", SHELL_POLICY "[limits]\ntotal_memory = 128M\n");
    become_unprivileged();
    struct job *greedy = START("./L", "hog private 320 32");
    assert_prints(RUN("./L", "hog private 96 32 0"), repeated("full\n", 32));
    assert_killed(finish_job(greedy), SIGKILL);
}

static void ordinary_files_do_not_count(void)
{
    need_disk();
    make_launcher("L", SHELL_POLICY LIMIT);
    assert_exit(RUN("./L", "hog file 64 1 0 && hog mapped-file 64 1 50 && hog read-file 64 1 50"),
                0);
}

static void the_callers_memory_does_not_count(void)
{
    make_launcher("L", SHELL_POLICY LIMIT);
    struct ran ran =
        sh("file=$(mktemp -p /dev/shm) && head -c 48M /dev/zero >$file && exec <$file &&"
           "rm $file && ./L 'hog read-file 48 1 0 /dev/stdin && hog memfd 20 1 50'");
    assert_exit(ran, 0);
}

static void java_and_node_are_not_killed_for_address_space(void)
{
    skip_in(LATER_PASSES);
    need_command("java");
    need_command("javac");
    need_command("node");
    put_file("Hello.java", "class Hello { public static void main(String[] words) {"
                           "System.out.println(\"hello\"); } }");
    sh_ok("javac -J-XX:TieredStopAtLevel=1 Hello.java");
    make_launcher("L", SHELL_POLICY "[limits]\ntotal_memory = 128M\n");
    assert_prints(RUN("./L", "java -cp . Hello"), "hello\n");
    assert_prints(RUN("./L", "node -e 'setTimeout(() => console.log(1), 200)'"), "1\n");
}

static void check_says_that_it_samples(void)
{
    make_launcher("L", SHELL_POLICY LIMIT);
    assert_contains(RUN("./L", "--postern-check").out, "total_memory: sampling, not exact");
}

static void it_is_refused_where_it_could_not_hold(void)
{
    put_file("keep.policy", SHELL_POLICY LIMIT "[exec]\nleftovers = keep\n");
    struct ran linted = POSTERN("lint", "keep.policy");
    assert_contains(textf("%s%s", linted.out, linted.err), "cannot go with `limits.total_memory`");
    need_namespaces();
    const char *const without_proc = "unshare -rm sh -c 'mount -t tmpfs tmpfs /proc; ./L true'";
    make_launcher("L", SHELL_POLICY LIMIT);
    assert_refused(sh("%s", without_proc), 6, "/proc");
    make_launcher("L", SHELL_POLICY LIMIT "[sandbox]\nwithout = limits\n");
    assert_field(receipt_in(sh("%s", without_proc).err), "not_enforced", "[\"limits\"]");
}

TESTS(LAUNCH_TEST(four_small_processes_are_too_much_together), TEST(leftovers_count),
      TEST(each_kind_of_memory_counts), TEST(root_sees_shared_pages_that_nobody_maps),
      TEST_ON_EVERY_HOST(it_holds_for_a_confined_program), TEST(it_holds_for_exec_user),
      TEST_ON(HOST_DOCKER, it_holds_for_exec_user), TEST_ON_EVERY_HOST(it_holds_in_a_gate),
      TEST(a_private_tmpfs_counts), TEST(temporary_files_count_where_the_host_has_them_in_memory),
      TEST(shared_pages_count_once), TEST(a_busy_tree_within_the_limit_gets_to_its_end),
      TEST(a_crowd_answers_only_for_its_own_memory), TEST(ordinary_files_do_not_count),
      TEST(the_callers_memory_does_not_count), TEST(java_and_node_are_not_killed_for_address_space),
      TEST(check_says_that_it_samples), TEST(it_is_refused_where_it_could_not_hold))
