#include "tests/support/support.h"

#include <stdlib.h>

#define RUN_CONFINED "postern run --receipt /dev/null "
#define NO_NAMESPACES "--set sandbox.namespaces=never "
/* `java` covers /tmp, where the tests are. */
#define ALL_BUT_JAVA                                                                        \
    "--allow-network --add system --add brew --add python --add ruby --add node --add git " \
    "--add cc --add go --add rust --add workspace "

static const char *in_home(const char *path)
{
    return textf("%s/%s", getenv("HOME"), path);
}

static const char *read_grants(const char *flags)
{
    return field_of(sh_ok("postern inspect --json %s", flags), "fs_readable");
}

static void assert_granted(const char *flags, const char *path)
{
    assert_contains(read_grants(flags), textf("\"%s\"", path));
}

static void assert_flag_refused(const char *flags, const char *cause)
{
    struct ran ran = sh("postern inspect %s", flags);
    assert_exit(ran, 2);
    assert_contains(ran.err, "P015");
    assert_contains(ran.err, cause);
}

static void put_installation(const char *tree)
{
    put_program(textf("%s/bin/python3.12", tree), "#!/bin/sh\n");
    put_file(textf("%s/lib/os.py", tree), "");
    sh_ok("ln -s python3.12 %s/bin/python3", shell_word(tree));
}

static void no_preset_exposes_credentials(void)
{
    static const char *const secrets[] = {".git-credentials",
                                          ".config/git/credentials",
                                          ".npmrc",
                                          ".ssh/id_ed25519",
                                          ".netrc",
                                          ".gem/credentials",
                                          ".local/share/gem/credentials",
                                          ".pypirc",
                                          ".config/pip/pip.conf",
                                          ".cargo/credentials.toml",
                                          ".cargo/credentials",
                                          ".m2/settings.xml",
                                          ".m2/settings-security.xml",
                                          ".config/go/env",
                                          ".bashrc"};
    need_confinement();
    put_file(in_home(".gitconfig"), "readable\n");
    assert_prints(sh(RUN_CONFINED ALL_BUT_JAVA "-- cat ~/.gitconfig"), "readable\n");
    for (size_t i = 0; i < sizeof secrets / sizeof *secrets; i++) {
        put_file(in_home(secrets[i]), "secret");
        assert_contains(sh(RUN_CONFINED ALL_BUT_JAVA "-- cat ~/%s", secrets[i]).err, "denied");
        assert_contains(sh(RUN_CONFINED NO_NAMESPACES "--add java -- cat ~/%s", secrets[i]).err,
                        "denied");
    }
    assert_prints(sh("for path in /etc/ssl/private /etc/ssh /etc /usr/src /usr/local/etc /dev/pts "
                     "/dev/shm /tmp ~; do " RUN_CONFINED ALL_BUT_JAVA NO_NAMESPACES
                     "-- ls $path >/dev/null 2>&1 && echo $path; done; :"),
                  "");
}

static void python_imports_its_library(void)
{
    need_confinement();
    need_command("python3");
    put_file("script.py", "import asyncio, getpass, mimetypes, sqlite3, ssl, tempfile\n"
                          "getpass.getuser(); tempfile.mkstemp()\n"
                          "print(mimetypes.guess_type('a.html')[0])\n");
    put_file("policy.json", "{\"read_only_paths\": [\".\"]}");
    assert_prints(sh(RUN_CONFINED "-p policy.json --add python -- python3 script.py"),
                  "text/html\n");
}

static void a_real_virtualenv_finds_its_packages(void)
{
    need_confinement();
    need_command("python3");
    sh_ok("python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && "
          "echo 'print(42)' >answer.py");
    assert_prints(
        sh("PATH=$PWD/.venv/bin:$PATH " RUN_CONFINED "--python-venv .venv -- python3 -m answer"),
        "42\n");
    assert_prints(sh(RUN_CONFINED "--add python -- .venv/bin/python -m answer"), "42\n");
    assert_int_not_equal(sh(RUN_CONFINED "-- .venv/bin/python -m answer").status, 0);
}

static void a_flag_and_a_script_are_all_that_a_command_needs(void)
{
    need_confinement();
    need_command("python3");
    sh_ok("python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && "
          "echo 'print(42)' >answer.py");
    put_file("script.py", "import answer\n");
    put_file("nosy.py", "open('script.py')\n");
    assert_prints(sh(RUN_CONFINED "--python-venv .venv -- python3 -u script.py"), "42\n");
    assert_contains(sh(RUN_CONFINED "--python-venv .venv -- python3 nosy.py script.py").err,
                    "PermissionError");
    assert_contains(sh(RUN_CONFINED "--python-venv .venv -- cat script.py").err, "denied");
    put_file(in_home("secret"), "SECRET\n");
    sh_ok("ln -s ~/secret planted.py");
    assert_refused(
        sh(RUN_CONFINED "--python-venv .venv --set fs.read_write=. -- python3 planted.py"), 5,
        "link");
}

static void ruby_finds_the_users_gems(void)
{
    need_confinement();
    need_command("ruby");
    sh_ok("gems=$(ruby -e 'print Gem.user_dir') && mkdir -p $gems && echo 'puts 42' >$gems/a.rb");
    assert_prints(sh(RUN_CONFINED "--add ruby -- ruby -rjson -e 'load Gem.user_dir + \"/a.rb\"'"),
                  "42\n");
}

static void node_and_the_c_compiler_work(void)
{
    need_confinement();
    put_file("a.c", "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n");
    assert_prints(sh(RUN_CONFINED "--add cc --set fs.read_write=. -- cc a.c && ./a.out"),
                  "built\n");
    need_command("node");
    assert_prints(sh(RUN_CONFINED "--add node -- node -p 'crypto.randomUUID().length'"), "36\n");
}

static void git_commits_as_the_user(void)
{
    need_confinement();
    need_command("git");
    put_file(in_home(".gitconfig"), "[user]\nname = Tester\nemail = tester@example.org\n");
    assert_prints(sh(RUN_CONFINED "--add git --set fs.read_write=. -- sh -c 'git init -q && "
                                  "git commit -q --allow-empty -m m && git log --format=%%an'"),
                  "Tester\n");
}

static void an_interpreters_flag_grants_its_real_tree(void)
{
    const char *tree = in_home(".pyenv/versions/3.12.1");
    put_installation(tree);
    sh_ok("mkdir ~/bin && ln -s %s/bin/python3 ~/bin/python", tree);
    assert_granted("--python ~/bin/python", tree);
    assert_lacks(read_grants("--python ~/bin/python"), textf("\"%s\"", getenv("HOME")));
    put_program(in_home(".rbenv/versions/3.3.0/bin/ruby"), "");
    setenv("PATH", textf("%s:%s", in_home(".rbenv/versions/3.3.0/bin"), getenv("PATH")), 1);
    assert_granted("--ruby ruby", in_home(".rbenv/versions/3.3.0"));
    put_program(in_home(".local/bin/ruby"), "");
    assert_flag_refused("--ruby ~/.local/bin/ruby", "too much");
    assert_flag_refused("--python ./missing", "cannot find");
}

static void each_layout_of_pyvenv_cfg_names_the_base(void)
{
    static const char *const layouts[] = {
        "home = /nonexistent\nexecutable = %s/bin/python3\n",
        "\357\273\277base-executable=%s/bin/python3.12\r\n",
        "home = %s/bin\nimplementation = CPython\nuv = 0.5.0\n",
    };
    const char *tree = in_home(".local/share/uv/python/cpython-3.12");
    put_installation(tree);
    sh_ok("ln -s %s minor", tree);
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        sh_ok("mkdir -p venv && printf %s %s >venv/pyvenv.cfg", shell_word(layouts[i]),
              in_test("minor"));
        assert_granted("--python-venv venv", tree);
        assert_granted("--python-venv venv", in_test("venv"));
    }
    put_file("venv/pyvenv.cfg", "home = relative/bin\n");
    assert_flag_refused("--python-venv venv", "names no interpreter");
    assert_flag_refused("--python-venv .", "cannot read");
}

static void an_edited_virtualenv_cannot_widen_the_next_run(void)
{
    const char *tree = in_home("private");
    put_installation(tree);
    put_file("venv/pyvenv.cfg", textf("home = %s/bin\n", tree));
    assert_flag_refused("--python-venv venv --set fs.read_write=.", "--python EXE");
    assert_flag_refused("--python-venv venv --set fs.read_write=venv/pyvenv.cfg", "write grant");
    assert_flag_refused("--python-venv venv --set 'args.form={write:.}'", "write grant");
    assert_granted("--python-venv venv --set fs.read_write=. --python ~/private/bin/python3", tree);

    put_file("venv/pyvenv.cfg", "home = /usr/bin\n");
    assert_lacks(read_grants("--python-venv venv --set fs.read_write=."), "\"/usr\"");
    put_file(in_home("private/pyvenv.cfg"), "home = /usr/bin\n");
    sh_ok("ln -s ~/private linked");
    assert_flag_refused("--python-venv linked --set fs.read_write=.", "write grant");
    assert_flag_refused("--python linked/bin/python3 --set fs.read_write=.", "write grant");

    put_file("venv/pyvenv.cfg", textf("home = %s\n", in_home("private/lib/../../private/..")));
    assert_flag_refused("--python-venv venv", "too much");
    put_file("venv/pyvenv.cfg", "home = /etc\n");
    assert_flag_refused("--python-venv venv", "too much");
}

TESTS(TEST(no_preset_exposes_credentials), TEST(python_imports_its_library),
      TEST(a_real_virtualenv_finds_its_packages),
      TEST(a_flag_and_a_script_are_all_that_a_command_needs), TEST(ruby_finds_the_users_gems),
      TEST(node_and_the_c_compiler_work), TEST(git_commits_as_the_user),
      TEST(an_interpreters_flag_grants_its_real_tree),
      TEST(each_layout_of_pyvenv_cfg_names_the_base),
      TEST(an_edited_virtualenv_cannot_widen_the_next_run))
