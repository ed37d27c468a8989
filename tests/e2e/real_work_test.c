/* Everyday tools do their work when confined. */
#include "tests/support/support.h"

#include <unistd.h>

#define GIT_IDENTITY "[user]\nname = Tester\nemail = tester@example.org\n"

static void assert_no_litter(void)
{
    assert_prints(sh("ls -A $TMPDIR; ls -A ~"), "");
}

static void gcc_compiles_and_leaves_nothing_behind(void)
{
    need_command("cc");
    make_confined_shell("read_write = .\n");
    put_file("hello.c", "#include <stdio.h>\nint main(void) { return puts(\"hello\") < 0; }\n");
    assert_prints(RUN("./L", "mktemp >/dev/null && cc hello.c -o hello && ./hello"), "hello\n");
    assert_no_litter();
}

static void archives_keep_their_modes_and_times(void)
{
    need_command("tar");
    make_confined_shell("read_write = .\n");
    sh_ok("mkdir -p tree/sub; echo x >tree/sub/tool; ln -s sub/tool tree/link; "
          "ln tree/sub/tool tree/hard; chmod 751 tree/sub/tool; chmod 2755 tree/sub; "
          "touch -h -d @1000 tree/link tree/hard tree/sub tree; tar cf tree.tar tree");
    if (geteuid() == 0)
        sh_ok("chown -R 12345 .");
    const char *listing = "stat -c '%n %a %h %Y' tree tree/* tree/sub/*";
    const char *expected = sh_ok("%s", listing);
    assert_prints(RUN("./L", textf("mkdir a && cd a && tar xpf ../tree.tar && %s", listing)),
                  expected);
    assert_prints(RUN("./L", textf("mkdir b && cd b && cp -a ../tree . && %s", listing)), expected);
}

static void git_clones_and_commits(void)
{
    need_command("git");
    make_confined_shell("read_write = .\n");
    put_file("identity", GIT_IDENTITY);
    sh_ok("git init -q origin; cd origin; echo x >tool; git add tool; "
          "git -c include.path=$PWD/../identity commit -qm first");
    assert_prints(RUN("./L", "set -e; git clone -q origin clone; cat identity >>clone/.git/config; "
                             "cd clone; chmod +x tool; git commit -qam second; git gc -q; "
                             "git log --format=%s"),
                  "second\nfirst\n");
}

static void git_works_in_a_worktree_with_the_users_configuration(void)
{
    need_confinement();
    need_command("git");
    make_launcher(
        "L", "preset = git\n" FREE_POLICY("git") "[exec]\nworkdir = branch\n"
                                                 "[fs]\nread_write = .\nread_write = ../repo\n");
    put_file("../home/.gitconfig", GIT_IDENTITY);
    sh_ok("git init -q repo; cd repo; git commit -q --allow-empty -m first; "
          "git worktree add -q ../branch");
    assert_exit(RUN("./L", "commit", "--allow-empty", "-m", "second"), 0);
    assert_prints(RUN("./L", "log", "-1", "--format=%s %an"), "second Tester\n");
}

static void python_runs_asyncio_in_a_virtualenv(void)
{
    need_command("/usr/bin/python3");
    make_confined_shell("read_write = .\n");
    put_file("main.py", "import asyncio, sys, tempfile\n"
                        "async def main():\n"
                        "    child = await asyncio.create_subprocess_exec('sleep', '99')\n"
                        "    child.terminate()\n"
                        "    print(await child.wait(), sys.prefix != sys.base_prefix)\n"
                        "tempfile.mkdtemp()\n"
                        "asyncio.run(main())\n");
    assert_prints(RUN("./L", "python3 -m venv --without-pip venv && venv/bin/python main.py"),
                  "-15 True\n");
    assert_no_litter();
}

static void pytest_runs(void)
{
    if (sh("/usr/bin/python3 -c 'import pytest'").status != 0)
        skip_because("the system's Python has no pytest");
    make_confined_shell("read_write = .\n");
    put_file("test_it.py", "def test_it(tmp_path):\n    (tmp_path / 'file').write_text('x')\n");
    assert_contains(RUN("./L", "python3 -m pytest -q").out, "1 passed");
    assert_no_litter();
}

static void node_runs_within_a_memory_limit(void)
{
    need_confinement();
    need_command("node");
    make_launcher("L", "preset = node\n" FREE_POLICY("node") "[fs]\nread_write = .\n"
                                                             "[limits]\nmemory = 512M\n");
    put_file("main.js",
             "const text = require('child_process').execSync('echo child');\n"
             "require('fs').promises.writeFile('out', text).then(() => console.log('done'));\n");
    assert_prints(RUN("./L", "main.js"), "done\n");
    assert_string_equal(get_file("out"), "child\n");
}

static void java_starts_with_no_network(void)
{
    need_command("/usr/bin/java");
    make_confined_shell("");
    assert_exit(RUN("./L", "java -version"), 0);
}

static void curl_reaches_a_server_only_when_allowed(void)
{
    need_command("curl");
    int port = serve_http("served\n");
    const char *line = textf("curl -sS http://localhost:%d/", port);
    make_confined_shell("");
    assert_line_fails(line);
    make_confined_shell("[net]\nmode = allow\n");
    assert_prints(RUN("./L", line), "served\n");
    need_landlock(4);
    make_confined_shell("[net]\nmode = ports\nconnect = %d\n", port);
    assert_prints(RUN("./L", line), "served\n");
}

TESTS(LAUNCH_TEST(gcc_compiles_and_leaves_nothing_behind),
      LAUNCH_TEST(archives_keep_their_modes_and_times),
      LAUNCH_TEST_ON(HOST_DOCKER, archives_keep_their_modes_and_times),
      LAUNCH_TEST(git_clones_and_commits),
      LAUNCH_TEST(git_works_in_a_worktree_with_the_users_configuration),
      TEST(python_runs_asyncio_in_a_virtualenv), TEST(pytest_runs),
      TEST(node_runs_within_a_memory_limit), TEST(java_starts_with_no_network),
      LAUNCH_TEST(curl_reaches_a_server_only_when_allowed))
