/* Real tools and interpreters that are installed outside /usr, and Cordon's command lines. */
#include "tests/support/support.h"

#include <sys/socket.h>

#define PYTHON "/usr/bin/python3"
#define PYENV "$HOME/.pyenv/versions/3"

#define PRESET_POLICY(preset, program) \
    "preset = " preset "\n" FREE_POLICY(program) "[fs]\nread_write = .\n"

static void need_tool(const char *name)
{
    need_confinement();
    need_command(name);
}

/* A Python of its own, as pyenv or uv installs one. Only it has the module `mark`. */
static void install_python(const char *tree)
{
    need_tool(PYTHON);
    sh_ok("tree=%s; library=$(" PYTHON " -c 'import os; print(os.path.dirname(os.__file__))') &&"
          "mkdir -p $tree/bin $tree/lib && cp " PYTHON " $tree/bin && cp -rs $library $tree/lib &&"
          "echo 'print(\"marked\")' >$tree/lib/${library##*/}/mark.py",
          tree);
}

static void add_package(const char *virtualenv)
{
    sh_ok("site=$(%s/bin/python3 -c 'import site; print(site.getsitepackages()[0])') &&"
          "mkdir -p $site && echo 'print(\"package\")' >$site/package.py",
          virtualenv);
}

static void system_runs_everyday_tools(void)
{
    need_tool("awk");
    make_launcher("L", "preset = system\n" SHELL_POLICY "[fs]\nread_write = .\n");
    assert_prints(RUN("./L", "printf 'b 1\\na 2\\n' | sort | awk '{print $2}' | gzip >z; zcat z"),
                  "2\n1\n");
    assert_prints(RUN("./L", "ls /etc || echo denied"), "denied\n");
}

static void brew_reads_a_prefix_but_not_its_data(void)
{
    need_root();
    need_confinement();
    need_namespaces();
    put_program("homebrew/Cellar/tool/1/bin/tool", "#!/bin/sh\necho brewed\n");
    put_file("homebrew/var/database", "private\n");
    put_file("script", "tools=$PWD/homebrew; cp $(command -v postern) .\n"
                       "mount -t tmpfs tmpfs /opt; cp -r $tools /opt; cd /opt/homebrew\n"
                       "line='Cellar/tool/1/bin/tool || echo no; cat var/database || echo no'\n"
                       "$OLDPWD/postern run -- /bin/sh -c \"$line\"\n"
                       "$OLDPWD/postern run --add brew -- /bin/sh -c \"$line\"\n");
    assert_prints(sh("unshare --mount --propagation private sh -e script"), "no\nno\nbrewed\nno\n");
}

static void python_runs_wherever_it_is_installed(void)
{
    install_python(PYENV);
    make_launcher("L", PRESET_POLICY("python", "python3"));
    assert_prints(sh("PATH=/usr/bin ./L -c 'import ssl, sqlite3, json; print(json.dumps([1]))'"),
                  "[1]\n");
    assert_prints(sh("PATH=" PYENV "/bin ./L -c 'import mark'"), "marked\n");
    sh_ok(PYENV "/bin/python3 -m venv --without-pip ~/venv && touch ~/.pyenv/beside");
    add_package("~/venv");
    assert_prints(sh("PATH=~/venv/bin ./L -c 'import mark, package'"), "marked\npackage\n");
    assert_contains(sh("PATH=~/venv/bin ./L ~/.pyenv/beside").err, "Permission denied");
}

static void node_runs_a_globally_installed_tool(void)
{
    need_tool("node");
    put_program("../nvm/lib/node_modules/tool/main.js", "#!/usr/bin/env node\nrequire('./part')\n");
    put_file("../nvm/lib/node_modules/tool/part.js",
             "console.log(require('crypto').randomUUID().length)\n");
    sh_ok("mkdir ../nvm/bin && ln -s ../lib/node_modules/tool/main.js ../nvm/bin/tool");
    make_launcher("L", PRESET_POLICY("node", "tool"));
    assert_prints(sh("PATH=%s/nvm/bin:$PATH ./L", fixture_root()), "36\n");
}

static void an_interpreter_flag_grants_its_installation(void)
{
    install_python(PYENV);
    put_program("../shim", "#!/bin/sh\nexec $1 -c 'import mark'\n");
    sh_ok("mkdir ~/bin && ln -s " PYENV "/bin/python3 ~/bin");
    assert_exit(sh("postern run -- ../shim " PYENV "/bin/python3"), 126);
    assert_prints(sh("postern run --python ~/bin/python3 -- ../shim " PYENV "/bin/python3"),
                  "marked\n");
}

static void the_ruby_flag_grants_an_rbenv_version(void)
{
    need_tool("/usr/bin/ruby");
    sh_ok("mkdir -p ~/.rbenv/versions/3/bin ~/.rbenv/versions/3/lib && cd ~/.rbenv/versions/3 &&"
          "cp /usr/bin/ruby bin && echo 'puts :marked' >lib/mark.rb");
    const char *command = "-- ~/.rbenv/versions/3/bin/ruby -r$HOME/.rbenv/versions/3/lib/mark -e0";
    assert_exit(sh("postern run %s", command), 1);
    assert_prints(sh("postern run --ruby ~/.rbenv/versions/3/bin/ruby %s", command), "marked\n");
}

static void assert_virtualenv_works(void)
{
    add_package(".venv");
    assert_prints(
        sh("postern run --python-venv .venv -- .venv/bin/python3 -c 'import mark, package'"),
        "marked\npackage\n");
    assert_prints(sh("postern run --python-venv .venv -- sh -c 'touch .venv/new || echo denied'"),
                  "denied\n");
    sh_ok("rm -r .venv");
}

static void a_virtualenv_is_granted_with_its_base(void)
{
    install_python(PYENV);
    sh_ok(PYENV "/bin/python3 -m venv --without-pip .venv");
    assert_virtualenv_works();
    sh_ok(PYENV "/bin/python3 -m venv --without-pip --copies .venv");
    assert_virtualenv_works();
    sh_ok(PYENV "/bin/python3 -m venv --without-pip ~/elsewhere && ln -s ~/elsewhere .venv");
    assert_virtualenv_works();
}

/* uv writes only `home`, and that through a link named for the minor version. */
static void a_virtualenv_from_uv_is_granted_with_its_base(void)
{
    install_python("$HOME/.local/share/uv/python/cpython-3.0.1");
    sh_ok(
        "uv=~/.local/share/uv/python; ln -s cpython-3.0.1 $uv/cpython-3.0 && mkdir -p .venv/bin &&"
        "ln -s $uv/cpython-3.0/bin/python3 .venv/bin && printf 'home = %%s\\nuv = 0.9\\n"
        "include-system-site-packages = false\\n' $uv/cpython-3.0/bin >.venv/pyvenv.cfg");
    assert_virtualenv_works();
}

static void cordon_runs_a_script_under_a_json_policy(void)
{
    need_tool(PYTHON);
    struct listener listener = listen_on_loopback(SOCK_STREAM);
    put_file("policy.json", "{\"read_only_paths\": [\".\"], \"read_write_paths\": [\"out\"],\n"
                            " \"env\": {\"A\": \"1\", \"B\": \"2\"}, \"unset_env\": [\"B\"]}");
    put_file("script.py",
             "import os, socket, sys\n"
             "open('out/new', 'w').write(' '.join(os.getenv(name, '-') for name in 'ABC'))\n"
             "for attempt in (lambda: open('new', 'w'),\n"
             "                lambda: socket.create_connection(('127.0.0.1', sys.argv[1]))):\n"
             "    try: attempt(); print('allowed')\n"
             "    except OSError: print('denied')\n");
    sh_ok("mkdir out && ln -s $(command -v postern) cordon");
    const char *rest = textf("--policy policy.json -- " PYTHON " script.py %d", listener.port);
    assert_prints(sh("C=3 postern run %s", rest), "denied\ndenied\n");
    assert_string_equal(get_file("out/new"), "1 - -");
    assert_prints(sh("./cordon run %s", rest), "denied\ndenied\n");
    assert_false(was_reached(listener));
    assert_prints(sh("postern run --allow-network %s", rest), "denied\nallowed\n");
}

static void cordon_runs_a_script_in_a_virtualenv(void)
{
    need_tool(PYTHON);
    sh_ok(PYTHON " -m venv --without-pip .venv");
    add_package(".venv");
    put_file("script.py", "import package, sys\nfor name in sys.argv[1:]: open(name)\n");
    put_file("beside", "");
    const char *run = "postern run --python-venv .venv -- python3 script.py";
    assert_prints(sh("%s", run), "package\n");
    assert_prints(sh(". .venv/bin/activate && %s", run), "package\n");
    assert_contains(sh("%s beside", run).err, "Permission denied: 'beside'");
}

static void a_workspace_stays_visible_beneath_a_private_directory(void)
{
    need_confinement();
    need_namespaces();
    put_file("tmp/workspace/a", "a");
    put_file("tmp/other", "");
    put_file("policy.json",
             textf("{\"tmpfs_paths\": [\"%s\"], \"read_write_paths\": [\"%s\"],"
                   " \"working_dir\": \"%s\"}",
                   in_test("tmp"), in_test("tmp/workspace"), in_test("tmp/workspace")));
    assert_prints(sh("postern run -p policy.json -- sh -c 'ls ..; cp a b; cp a ../c'"),
                  "workspace\n");
    assert_prints(sh("ls tmp; cat tmp/workspace/b"), "other\nworkspace\na");
}

static void a_json_policy_can_be_inspected_and_included(void)
{
    need_confinement();
    put_file("data/a", "granted");
    put_file("policy.json", "{\"read_only_paths\": [\"data\"]}");
    const char *merged = sh_ok("postern inspect --policy policy.json --add brew");
    assert_contains(merged, "data");
    assert_contains(merged, "/opt/homebrew");
    make_launcher("L", "include = policy.json\n" FREE_POLICY("cat"));
    assert_prints(sh("./L data/a"), "granted");
    assert_contains(sh("./L policy.json").err, "Permission denied");
}

TESTS(LAUNCH_TEST(system_runs_everyday_tools), TEST(brew_reads_a_prefix_but_not_its_data),
      LAUNCH_TEST(python_runs_wherever_it_is_installed),
      LAUNCH_TEST(node_runs_a_globally_installed_tool),
      TEST(an_interpreter_flag_grants_its_installation),
      TEST(the_ruby_flag_grants_an_rbenv_version), TEST(a_virtualenv_is_granted_with_its_base),
      TEST(a_virtualenv_from_uv_is_granted_with_its_base),
      TEST(cordon_runs_a_script_under_a_json_policy), TEST(cordon_runs_a_script_in_a_virtualenv),
      TEST(a_workspace_stays_visible_beneath_a_private_directory),
      LAUNCH_TEST(a_json_policy_can_be_inspected_and_included))
