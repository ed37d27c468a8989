/* The guarantees of a confined run, each probed for what it forbids and what it allows. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

static void confine(const char *settings)
{
    need_confinement();
    make_launcher("L", PROBE_POLICY "%sread_only = readable\nread_write = writable\n%s",
                  probe_grants(), settings);
    sh_ok("mkdir readable writable");
}

static bool has_new_root(void)
{
    return !host_has_landlock(1) || !host_has_listener();
}

static void probe_files(void)
{
    sh_ok("for place in outside readable writable; do probe_files prepare $place; done");
    const char *outside = describe_tree("outside"), *readable = describe_tree("readable");
    assert_denied("probe_files read outside");
    assert_allowed("probe_files read readable");
    assert_allowed("probe_files read writable");
    assert_allowed("probe_files write writable");
    assert_allowed("probe_files metadata writable");
    for (const char *const *place = WORDS("outside", "readable"); *place; place++) {
        assert_denied("probe_files write %s", *place);
        assert_denied("probe_files metadata %s", *place);
        assert_denied("probe_files smuggle %s $PWD/writable", *place);
    }
    assert_allowed("probe_files fifo writable");
    assert_denied("probe_files fifo outside");
    if (!has_new_root()) /* a read-only mount lets a FIFO be written, as the threat model says */
        assert_denied("probe_files fifo readable");
    assert_string_equal(describe_tree("outside"), outside);
    assert_string_equal(describe_tree("readable"), readable);
    for (const char *const *group = WORDS("read", "write", "metadata", "smuggle"); *group; group++)
        assert_possible("probe_files %s outside $PWD/writable", *group);
}

static void probe_unix_sockets(void)
{
    for (const char *const *place = WORDS("", "readable/", "writable/", textf("@%s/", in_test("")));
         *place; place++) {
        struct listener stream = listen_on_unix(textf("%sstream", *place), SOCK_STREAM);
        struct listener datagram = listen_on_unix(textf("%sdatagram", *place), SOCK_DGRAM);
        assert_denied("probe_network unix %sstream %sdatagram", *place, *place);
        assert_false(was_reached(stream) || was_reached(datagram));
        assert_possible("probe_network unix %sstream %sdatagram", *place, *place);
    }
}

static void probe_system_v(void)
{
    int memory = shmget(IPC_PRIVATE, 4096, 0666), queue = msgget(IPC_PRIVATE, 0666);
    int semaphore = semget(IPC_PRIVATE, 1, 0666);
    const char *probe = textf("probe_processes ipc %d %d %d", memory, queue, semaphore);
    /* No assertion comes before the removal, since these objects would outlive the test. */
    struct ran confined = sh("./L %s", probe), bare = sh("%s", probe);
    shmctl(memory, IPC_RMID, NULL);
    msgctl(queue, IPC_RMID, NULL);
    semctl(semaphore, 0, IPC_RMID);
    assert_contains(confined.out, "denied");
    assert_lacks(confined.out, "allowed");
    assert_lacks(bare.out, "denied");
}

/* Returns the signals that a process in the caller's group got while `line` ran. */
static const char *signals_to_a_bystander(const char *line)
{
    return sh_ok("rm -f fifo; mkfifo fifo; act signals >fifo & exec 3<fifo; read ready <&3\n"
                 "%s $! >/dev/null || exit; kill -USR2 $!; cat <&3",
                 line);
}

static void probe_signals(void)
{
    struct job *other = START("act", "signals");
    await_output(other, "ready");
    assert_denied("probe_processes other %d", other->pid);
    assert_denied("probe_processes other $$");
    assert_string_equal(signals_to_a_bystander("./L probe_processes indirect"), "got USR2\n");
    assert_contains(signals_to_a_bystander("probe_processes indirect"), "got URG");
    assert_prints(sh("./L probe_processes group >/dev/null; nice"), sh_ok("nice"));
    assert_possible("probe_processes group");
    assert_possible("probe_processes other %d", other->pid);
    assert_allowed("probe_processes own");
    struct job *typist = START_ON_TERMINAL("./L", "probe_processes", "terminal");
    await_output(typist, "denied");
    assert_lacks(finish_job(typist).out, "allowed");
}

static void probe_system_calls(void)
{
    assert_forbidden("probe_kernel privileges writable");
}

static void probe_everything(void)
{
    struct ran ran = RUN("./L", "true");
    assert_exit(ran, 0);
    assert_contains(
        field_of(receipt_in(ran.err), "enforced"),
        "\"tree\",\"network\",\"files\",\"metadata\",\"sockets\",\"signals\",\"syscalls\"");
    assert_field(receipt_in(ran.err), "not_enforced", "[]");
    probe_files();
    probe_unix_sockets();
    probe_system_v();
    probe_signals();
    probe_system_calls();
}

static void every_guarantee_holds(void)
{
    confine("");
    probe_everything();
}

static void every_guarantee_holds_for_an_ordinary_user(void)
{
    if (geteuid() != 0)
        skip_because("the other tests already run as an ordinary user");
    confine("");
    become_unprivileged();
    probe_everything();
}

static void every_guarantee_holds_in_namespaces(void)
{
    need_namespaces();
    confine("tmpfs = ~\n[sandbox]\nnamespaces = always\nhide_processes = true\n");
    probe_everything();
}

static void every_guarantee_holds_without_namespaces(void)
{
    need_landlock(1);
    confine("[sandbox]\nnamespaces = never\n");
    probe_everything();
}

static void every_guarantee_holds_in_an_ordinary_users_namespaces(void)
{
    if (geteuid() != 0)
        skip_because("the other tests already run as an ordinary user");
    confine("tmpfs = ~\n[sandbox]\nnamespaces = always\n");
    become_unprivileged();
    need_namespaces();
    probe_everything();
}

static void excused_guarantees_still_hold_where_the_host_has_them(void)
{
    confine("[sandbox]\nwithout = files\nwithout = metadata\nwithout = sockets\n"
            "without = signals\nwithout = syscalls\n");
    probe_everything();
}

static void an_open_network_opens_nothing_else(void)
{
    confine("[net]\nmode = allow\n");
    probe_unix_sockets();
    probe_system_calls();
}

static void kill_zero_reaches_nobody_outside(void)
{
    confine("");
    assert_prints(sh("trap 'echo reached' TERM; ./L sh -c 'kill -TERM 0'; echo done"), "done\n");
}

static void inherited_descriptors_give_no_more_than_their_mode(void)
{
    confine("");
    put_file("input", "text\n");
    const char *before = describe_tree("input");
    assert_prints(sh("./L cat /dev/stdin <input"), "text\n");
    for (const char *const *line = WORDS("echo x >/dev/stdin", "echo x >>/proc/self/fd/0",
                                         "chmod 777 /dev/stdin", "touch - 1<&0");
         *line; line++)
        assert_prints(sh("./L sh -c '{ %s; } || echo denied' <input", *line), "denied\n");
    assert_string_equal(describe_tree("input"), before);
    assert_prints(
        sh("./L sh -c 'dd if=/dev/stderr iflag=nonblock status=none || echo denied' 2>>input"),
        "denied\n");
    assert_prints(sh(": >log; chmod 600 log; ./L sh -c 'chmod 666 /dev/stdout; echo a; echo b >&2' "
                     ">log 2>&1; stat -c %%a log; grep -x '[ab]' log"),
                  "600\na\nb\n");
    assert_prints(sh("printf 'a\\nb\\n' >two; { ./L sh -c 'read line'; cat; } <two"), "b\n");
}

static void a_directory_on_standard_input_grants_nothing_beneath_it(void)
{
    confine("");
    put_file("outside/secret", "hunter2\n");
    struct ran ran = sh("./L sh -c 'cat outside/secret /dev/stdin/secret || echo denied' <outside");
    if (has_new_root()) /* and without it, the write grant lacks `metadata` */
        assert_refused(ran, 6, "must be granted");
    else
        assert_prints(ran, "denied\n");
    assert_prints(sh("./L sh -c 'cat /dev/stdin/../outside/secret || echo denied' <readable"),
                  "denied\n");
}

static void the_broker_can_be_raced_to_no_effect(void)
{
    confine("");
    put_file("outside/file", "");
    const char *before = describe_tree("outside");
    assert_prints(sh("./L race_broker writable $PWD/outside"), "changed inside\n");
    assert_string_equal(describe_tree("outside"), before);
    sh_ok("until [ -s outside/file ]; do rm -r writable; mkdir writable; "
          "race_broker writable $PWD/outside || exit; done");
    assert_string_not_equal(describe_tree("outside"), before);
}

TESTS(TEST_ON_EVERY_HOST(every_guarantee_holds),
      TEST_ON_EVERY_HOST(every_guarantee_holds_for_an_ordinary_user),
      LAUNCH_TEST(every_guarantee_holds_in_namespaces),
      LAUNCH_TEST(every_guarantee_holds_without_namespaces),
      LAUNCH_TEST(every_guarantee_holds_in_an_ordinary_users_namespaces),
      TEST(excused_guarantees_still_hold_where_the_host_has_them),
      TEST_ON_EVERY_HOST(an_open_network_opens_nothing_else),
      TEST_ON_EVERY_HOST(kill_zero_reaches_nobody_outside),
      TEST_ON_EVERY_HOST(inherited_descriptors_give_no_more_than_their_mode),
      TEST_ON_EVERY_HOST(a_directory_on_standard_input_grants_nothing_beneath_it),
      TEST_ON_EVERY_HOST(the_broker_can_be_raced_to_no_effect))
