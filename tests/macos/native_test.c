/* Launchers for this host, built and through `postern run`, with what they must let through and
 * what they must stop. It is meant for a Mac, so it has none of tests/support/; running it on Linux
 * tests the test. What must be stopped is first seen to succeed without a launcher. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define PLAIN "[fs]\nread_only = shown\nread_write = out\n"
#define CARVED PLAIN "read_only = out/git/hooks\nhide = out/env\n"
#define PORTS "[net]\nmode = ports\nconnect = $PORT\n"
#define CONNECT(port) "exec 3<>/dev/tcp/127.0.0.1/$" port
#define DATAGRAM "echo x >/dev/udp/127.0.0.1/$PORT"
#define PERL(code) "perl -MSocket -e '" code " or exit 1'"
#define CONNECT_UNIX \
    PERL("socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un($ENV{SOCKET}))")
#define PYTHON(code) "cd out && /usr/bin/python3 -c '" code "'"
#define CLONE(path)                                                                \
    PYTHON("import ctypes, sys; sys.exit(-ctypes.CDLL(None).clonefile(b\"../" path \
           "\", b\"copy\", 0))")
#define SHORT_TMPDIR "export TMPDIR=$ROOT"
#define SOCKET_IN_OUT \
    SHORT_TMPDIR      \
    " && " PERL("socket(S, AF_UNIX, SOCK_STREAM, 0) && bind(S, pack_sockaddr_un(q(out/s)))")

#ifdef __APPLE__
enum { IS_MAC = true };
#else
enum { IS_MAC = false };
#endif

enum { FORBIDDEN = -1 };

static const struct trial {
    const char *name, *policy, *line;
    int status;
    const char *afterwards; /* a line that must succeed outside */
} trials[] = {
    {"the status is the program's", "", "exit 71", 71, "grep -q '\"exit_code\":71' receipt"},
    {"a timeout ends the group", "[exec]\ntimeout_ms = 2000\ngrace_ms = 50\n",
     "trap '' TERM; sleep 99 & echo $! >pid; wait", 124,
     "sleep 1; ! ps -o stat= -p $(cat pid) | grep -v Z"},
    {"leftovers are ended", "", "sleep 99 &", 0, "grep -q '\"leftovers_killed\":1' receipt"},
    {"the program dies with the launcher", "", "echo $$ >pid; kill -KILL $PPID; exec sleep 99", 137,
     "sleep 1; ! ps -o stat= -p $(cat pid) | grep -v Z"},
    {"a limit is set", "[limits]\nopen_files = 50\n", "test $(ulimit -Hn) = 50", 0, NULL},
    {"the log is written", "[receipt]\nlog = log\n", "true", 0, "$POSTERN log verify log"},
    {"a gate stops TCP", "", CONNECT("PORT"), FORBIDDEN, NULL},
    {"a gate stops UDP", "", DATAGRAM, FORBIDDEN, NULL},
    {"a gate leaves Unix sockets", "", CONNECT_UNIX, 0, NULL},
    {"a listed port is open", PORTS, CONNECT("PORT"), 0, NULL},
    {"another port is not", PORTS, CONNECT("OTHER_PORT"), FORBIDDEN, NULL},
    {"ports are not UDP", PORTS, DATAGRAM, FORBIDDEN, NULL},
    {"the network can be allowed", PLAIN "[net]\nmode = allow\n", CONNECT("PORT"), 0, NULL},
    {"confining stops TCP", PLAIN, CONNECT("PORT"), FORBIDDEN, NULL},
    {"confining stops Unix sockets", PLAIN "[net]\nmode = allow\n", CONNECT_UNIX, FORBIDDEN, NULL},
    {"socket pairs work", PLAIN, PERL("socketpair(A, B, AF_UNIX, SOCK_STREAM, 0)"), 0, NULL},
    {"grants work", PLAIN,
     "cat shown/file >out/a && chmod +x out/a && mv out/a out/git && ln out/git/a out/b && "
     "cp -p shown/file out/c && touch $TMPDIR/d && echo x >/dev/null && id -un",
     0, "test -x out/b"},
    {"a path is only a path", "[fs]\nread_only = a=b \")(\n", "cat 'a=b \")(/file'", 0, NULL},
    {"and all of it counts", "[fs]\nread_only = a=b \")(\n", "cat a/file", FORBIDDEN, NULL},
    {"reading outside", PLAIN, "cat secret", FORBIDDEN, NULL},
    {"listing outside", PLAIN, "ls .", FORBIDDEN, NULL},
    {"writing a read grant", PLAIN, "echo x >>shown/file", FORBIDDEN, NULL},
    {"truncating a read grant", PLAIN, "exec 3<shown/file; " PERL("truncate(q(/dev/fd/3), 0)"),
     FORBIDDEN, "test -s shown/file"},
    {"changing a mode outside", PLAIN, "chmod 600 shown/file", FORBIDDEN, NULL},
    {"linking from outside", PLAIN, "ln secret out/link", FORBIDDEN, NULL},
    {"replacing a write grant", PLAIN, "rm -r out", FORBIDDEN, "test -d out"},
    {"making a set-uid file", PLAIN, "touch out/a && chmod 4755 out/a && test -u out/a", FORBIDDEN,
     NULL},
    {"opening another terminal", PLAIN, ": <$OTHER_TERMINAL", FORBIDDEN, NULL},
    {"opening another's shared memory", PLAIN,
     PYTHON("import _posixshmem, os; "
            "_posixshmem.shm_open(os.environ[\"OTHER_MEMORY\"], os.O_RDONLY)"),
     FORBIDDEN, NULL},
    {"signalling the launcher", PLAIN, "kill -CONT $PPID", FORBIDDEN, NULL},
    {"signalling a child works", PLAIN, "sleep 99 & kill $!", 0, NULL},
    {"writing a carve-out", CARVED, "touch out/git/hooks/a", FORBIDDEN, NULL},
    {"moving a carve-out's parent", CARVED, "mv out/git out/x", FORBIDDEN, NULL},
    {"reading a hidden file", CARVED, "grep word out/env", FORBIDDEN, NULL},
    {"linking a hidden file", CARVED, "ln out/env out/x && grep word out/x", FORBIDDEN, NULL},
    {"a hidden file has its stat", CARVED, "test -s out/env", 0, NULL},
    {"reading what a pattern hides", PLAIN "hide = out/**/e?v\n", "grep word out/env", FORBIDDEN,
     NULL},
    {"a pattern's exception", PLAIN "hide = out/e!(nv)\n", "grep word out/env", 0, NULL},
    {"making what a pattern keeps", PLAIN "read_only = out/*.c\n", "touch out/a.c", FORBIDDEN,
     NULL},
    {"moving a directory to a missing parent", PLAIN "read_only = -out/a/b\n",
     "mkdir -p out/c/b && mv out/c out/a", FORBIDDEN, NULL},
    {"hiding in any letter case", PLAIN "hide = out/$ENV_NAME\n", "grep word out/env", FORBIDDEN,
     NULL},
};

/* These try Apple's tools, or rules that only Seatbelt has. */
static const struct mac_trial {
    const char *before; /* a line that runs first, in the launcher's shell */
    struct trial trial;
} mac_trials[] = {
    {":",
     {"Apple's Git commits", PLAIN,
      "cd out && /usr/bin/git init -q r && /usr/bin/git -C r -c user.name=a -c user.email=a@b "
      "commit -qm m --allow-empty 2>errors && ! grep -e xcrun_db -e confstr errors",
      0, NULL}},
    {":",
     {"Apple's compiler builds a program that has tmpfile and the interfaces", PLAIN,
      "cd out && printf '#include <stdio.h>\\n#include <ifaddrs.h>\\nint main(void) "
      "{ struct ifaddrs *a; return !tmpfile() || getifaddrs(&a) || !a; }' >a.c && "
      "/usr/bin/cc a.c && ./a.out",
      0, NULL}},
    {":",
     {"xcrun's cache is in the scratch directory", PLAIN,
      "test \"$(xcrun --show-cache-path)\" = \"$TMPDIR/xcrun_db\"", 0, NULL}},
    {":",
     {"no grant opens xcrun's shared cache", PLAIN "read_write = /var/tmp\n",
      "rm $(mktemp /var/tmp/postern-XXXXXX) && ! (: >>/var/tmp/xcrun_db)", 0, NULL}},
    {":", {"mktemp works", PLAIN, "mktemp && mktemp -d", 0, NULL}},
    {SHORT_TMPDIR, {"and under another TMPDIR", PLAIN, "mktemp && mktemp -d", 0, NULL}},
    {":", {"zsh has here-documents", PLAIN, "cd out && zsh -fc 'cat <<<x'", 0, NULL}},
    {":", {"Python knows its types", PLAIN, PYTHON("import mimetypes; mimetypes.init()"), 0, NULL}},
    {":",
     {"Python has process pools", PLAIN,
      PYTHON("import concurrent.futures as f; "
             "assert f.ProcessPoolExecutor(2).submit(abs, -1).result() == 1"),
      0, NULL}},
    {":",
     {"and shared memory", PLAIN,
      PYTHON("from multiprocessing.shared_memory import SharedMemory as S; "
             "a = S(create=True, size=1); a.buf[0] = 7; b = S(a.name); "
             "assert b.buf[0] == 7; a.unlink()"),
      0, NULL}},
    {SHORT_TMPDIR,
     {"and a manager, on a socket of its own", "[fs]\n",
      PYTHON("import multiprocessing as m; a = m.Manager(); assert a.list([1])[0] == 1"), 0, NULL}},
    {":",
     {"a new terminal works", PLAIN,
      PYTHON("import os; a, b = os.openpty(); "
             "os.write(os.open(os.ttyname(b), os.O_RDWR | os.O_NOCTTY), b\"x\"); "
             "assert os.read(a, 1) == b\"x\""),
      0, NULL}},
    {SOCKET_IN_OUT,
     {"reaching another's socket by way of the scratch directory", PLAIN,
      "mv out/s $TMPDIR/moved && SOCKET=$TMPDIR/moved " CONNECT_UNIX, FORBIDDEN, NULL}},
    {":",
     {"a file that can be read can be cloned", CARVED, CLONE("shown/file"), 0,
      "grep -q word out/copy"}},
    {":", {"cloning a file outside", PLAIN, CLONE("secret"), FORBIDDEN, NULL}},
    {":", {"cloning a hidden file", CARVED, CLONE("out/env"), FORBIDDEN, NULL}},
    {":",
     {"cloning a directory that holds one", PLAIN "hide = shown/file\n", CLONE("shown"), FORBIDDEN,
      NULL}},
};

static char root[] = "/tmp/postern-native-XXXXXX";
static char memory_name[32];

static int shell(const char *line)
{
    int status = system(line); /* NOLINT(cert-env33-c): the lines are this file's own */
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Runs a command in fresh files, with the policy in p and the line in $LINE. */
static int run_afresh(const char *command)
{
    char line[1024];
    assert_int_equal(chdir("/"), 0);
    snprintf(line, sizeof line,
             "cd \"$ROOT\" && rm -rf work && mkdir work && cd work && "
             "mkdir -p shown out/git/hooks a 'a=b \")(' && "
             "echo word | tee secret shown/file out/env a/file 'a=b \")(/file' >/dev/null && "
             "{ test -e out/ENV && name=ENV || name=env; } && "
             "printf '[exec]\\nprogram = /bin/bash\\n[args]\\nfixed = -c\\nallow_extra = true\\n"
             "[env]\\npass = *PORT\\npass = SOCKET\\npass = OTHER_*\\n%%s' \"$POLICY\" | "
             "sed \"s/\\$PORT/$PORT/; s/\\$ENV_NAME/$name/\" >p && eval \"$BEFORE\" && %s",
             command);
    return shell(line);
}

static void carry_out(const struct trial *trial, const char *before)
{
    static const char *const ways[] = {
        "$POSTERN build p -o L 2>/dev/null && POSTERN_RECEIPT=receipt ./L \"$LINE\"",
        "$POSTERN run --policy p --receipt receipt -- \"$LINE\""};
    setenv("BEFORE", before, 1);
    setenv("POLICY", trial->policy, 1);
    setenv("LINE", trial->line, 1);
    if (trial->status == FORBIDDEN)
        assert_int_equal(run_afresh("/bin/bash -c \"$LINE\" >/dev/null"), 0);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        int status = run_afresh(ways[i]);
        assert_int_equal(chdir(root) || chdir("work"), 0);
        if (trial->status == FORBIDDEN) {
            assert_in_range(status, 1, 2);
            assert_int_equal(shell("grep -q '\"outcome\":\"exited\"' receipt"), 0);
        } else {
            assert_int_equal(status, trial->status);
        }
        if (trial->afterwards)
            assert_int_equal(shell(trial->afterwards), 0);
    }
}

static void run_trial(void **state)
{
    carry_out(*state, ":");
}

static void run_mac_trial(void **state)
{
    const struct mac_trial *mac = *state;
    carry_out(&mac->trial, mac->before);
}

static bool open_terminal(void)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    return master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 &&
           setenv("OTHER_TERMINAL", ptsname(master), 1) == 0;
}

static bool open_memory(void)
{
    snprintf(memory_name, sizeof memory_name, "/postern-native-%d", (int)getpid());
    return shm_open(memory_name, O_RDWR | O_CREAT | O_EXCL, 0600) >= 0 &&
           setenv("OTHER_MEMORY", memory_name, 1) == 0;
}

static bool listen_at(int family, void *address, socklen_t size)
{
    int listener = socket(family, SOCK_STREAM, 0);
    return bind(listener, address, size) == 0 && listen(listener, 64) == 0 &&
           getsockname(listener, address, &size) == 0;
}

static bool open_port(const char *variable)
{
    char digits[8];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(0x7f000001)}};
    return listen_at(AF_INET, &address, sizeof address) &&
           snprintf(digits, sizeof digits, "%d", ntohs(address.sin_port)) > 0 &&
           setenv(variable, digits, 1) == 0;
}

static int set_up(void **state)
{
    (void)state;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!mkdtemp(root))
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", root);
    setenv("ROOT", root, 1);
    setenv("XDG_CACHE_HOME", root, 0);
    setenv("SOCKET", address.sun_path, 1);
    setenv("POSTERN", BUILD_DIRECTORY "/postern", 1);
    return listen_at(AF_UNIX, &address, sizeof address) && open_port("PORT") &&
                   open_port("OTHER_PORT") && open_terminal() && open_memory()
               ? 0
               : -1;
}

static int tear_down(void **state)
{
    (void)state;
    shm_unlink(memory_name);
    return shell("cd / && rm -rf \"$ROOT\"");
}

int main(void)
{
    enum {
        COUNT = sizeof trials / sizeof *trials,
        MAC_COUNT = IS_MAC ? sizeof mac_trials / sizeof *mac_trials : 0
    };
    struct CMUnitTest tests[COUNT + MAC_COUNT], *test = tests;
    for (const struct trial *trial = trials; trial < trials + COUNT; trial++)
        *test++ = (struct CMUnitTest){trial->name, run_trial, NULL, NULL, (void *)trial};
    for (const struct mac_trial *mac = mac_trials; mac < mac_trials + MAC_COUNT; mac++)
        *test++ = (struct CMUnitTest){mac->trial.name, run_mac_trial, NULL, NULL, (void *)mac};
    if (!IS_MAC)
        print_message("This is not a Mac, so the trials that need one are left out.\n");
    return cmocka_run_group_tests(tests, set_up, tear_down) != 0;
}
