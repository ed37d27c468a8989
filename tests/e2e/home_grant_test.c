/* A relative grant that turns out to cover the home directory. */
#include "tests/support/server.h"

#define RUN_IN(directory, flags) "cd " directory " && postern run " flags " -- /bin/true"
#define REFUSAL "would grant the whole home directory"

static void it_is_refused_from_the_home_directory_and_above(void)
{
    use_private_server();
    need_confinement();
    add_user("alice");
    sh_ok("install -m 755 \"$(command -v postern)\" /usr/local/bin");
    assert_exit(sh_as("alice", "mkdir project; ln -s .. project/up"), 0);
    assert_refused(sh_as("alice", RUN_IN(".", "--set fs.read_write=.")), 5,
                   "'.' in [fs] " REFUSAL ", '/home/alice'; start in another directory, or write "
                   "'~' if that is meant");
    assert_refused(sh_as("alice", RUN_IN("..", "--set fs.read_only=.")), 5, "write '/home' if");
    for (const char *const *line =
             WORDS(RUN_IN(".", "--set fs.readable=."), RUN_IN("project", "--set fs.read_write=.."),
                   RUN_IN("project", "--set fs.read_write=-up"),
                   RUN_IN("project", "--set exec.workdir=.. --set fs.read_write=."),
                   RUN_IN(".", "--set fs.read_write=. --set 'fs.readable=~'"),
                   RUN_IN(".", "--set fs.read_write=. --set fs.hide=-.ssh"),
                   "unset HOME; " RUN_IN(".", "--set fs.read_write=."),
                   "export HOME=/tmp; " RUN_IN(".", "--set fs.read_write=."));
         *line; line++)
        assert_refused(sh_as("alice", "%s", *line), 5, REFUSAL);

    for (const char *const *line = WORDS(
             RUN_IN("project", "--set fs.read_write=."), RUN_IN(".", "--set 'fs.read_write=~'"),
             RUN_IN(".", "--set fs.read_write=. --set 'fs.read_write=~'"),
             RUN_IN(".", "--set fs.read_write=/home/alice"),
             RUN_IN("/", "--set exec.workdir=/home/alice --set fs.read_write=."),
             RUN_IN("..", "--set fs.readable=. --set 'fs.hide=~'"),
             "export HOME=~/project; " RUN_IN("project", "--set fs.read_write=."));
         *line; line++)
        assert_exit(sh_as("alice", "%s", *line), 0);

    put_sudoers("alice ALL=(root) NOPASSWD: ALL\n");
    assert_refused(sh_as("alice", "sudo postern run --set fs.read_write=. -- true"), 5, REFUSAL);
}

static void a_home_variable_counts_if_it_has_keys(void)
{
    make_confined_shell("read_write = .\n");
    sh_ok("mkdir -p project/.ssh");
    assert_refused(sh("cd project; HOME=$PWD ../L true"), 5, REFUSAL);
    assert_exit(sh("cd project; ../L true"), 0);
}

static void a_home_variable_counts_if_the_account_is_not_local(void)
{
    use_private_server();
    make_confined_shell("read_write = .\n");
    sh_ok("install -m 755 L /usr/local/bin; install -d -o 54321 /home/remote");
    assert_refused(sh("cd /home/remote; HOME=$PWD setpriv --reuid=54321 /usr/local/bin/L true"), 5,
                   REFUSAL);
}

TESTS(TEST(it_is_refused_from_the_home_directory_and_above),
      LAUNCH_TEST(a_home_variable_counts_if_it_has_keys),
      TEST(a_home_variable_counts_if_the_account_is_not_local))
