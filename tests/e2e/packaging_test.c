/* Postern works once installed, with its sources gone. */
#include "tests/support/support.h"

#include <stdlib.h>

#define MAKE "make -s -j2 CFLAGS='-O0 -pipe' "

static void copy_sources(const char *directory)
{
    set_deadline(600);
    sh_ok("mkdir %s && tar cf - -C %s --exclude=./build --exclude=./.git . | tar xf - -C %s",
          directory, shell_word(in_source("")), directory);
}

static void assert_builds_a_launcher(const char *prefix)
{
    assert_prints(
        sh("%s/bin/postern build %s/share/postern/examples/echo.policy && ./echo", prefix, prefix),
        "hello from postern\n");
    sh_ok("diff -r %s %s/share/doc/postern/examples", shell_word(in_source("examples")), prefix);
}

/* Builds the examples as their comments say, with the shared library and with the static one. */
static void assert_library_serves_programs(const char *root, const char *prefix, const char *lib)
{
    need_command("pkg-config");
    need_command("python3");
    need_confinement();
    const char *top = textf("%s%s", in_test(root), prefix);
    setenv("PKG_CONFIG_SYSROOT_DIR", in_test(root), 1);
    setenv("PKG_CONFIG_PATH", textf("%s/%s/pkgconfig", top, lib), 1);
    assert_string_equal(sh_ok("echo postern $(pkg-config --modversion postern)"),
                        sh_ok("postern -V"));
    sh_ok("for name in $(grep -o 'postern_[a-z_]*(' %s/include/postern.h | tr -d '('); do "
          "ls %s/share/man/man3/$name.3* || exit; done",
          top, top);
    sh_ok("mkdir user && cd user && cp %s/share/doc/postern/examples/confine.* . && "
          "cc -Wall -Wextra -Werror confine.c $(pkg-config --cflags --libs postern) -o shared && "
          "cc -static confine.c $(pkg-config --static --cflags --libs postern) -o static",
          top);
    assert_contains(sh_ok("readelf -d user/shared"), "[libpostern.so.0]");
    put_file("secret", "hunter2\n");
    setenv("LD_LIBRARY_PATH", textf("%s/%s", top, lib), 1);
    for (const char *const *program = WORDS("shared", "static"); *program; program++) {
        struct ran ran = sh("cd user && PATH=/usr/bin:/bin ./%s sh -c "
                            "'echo made >file; cat file ../secret; exit 9'",
                            *program);
        assert_exit(ran, 9);
        assert_string_equal(ran.out, "made\n");
        assert_field(receipt_in(ran.err), "exit_code", "9");
    }
    struct ran ran = sh("echo 'print(6 * 7); open(\"secret\")' | python3 user/confine.py");
    assert_exit(ran, 1);
    assert_string_equal(ran.out, "42\n");
    assert_contains(ran.err, "exited with tree");
}

/* Building this project is real work, so it also shows that make and gcc can do theirs confined. */
static void run_confined_if_possible(const char *line)
{
    if (!host_has_landlock(1) && !has_namespaces()) {
        sh_ok("%s", line);
        return;
    }
    make_confined_shell("read_write = .\n");
    assert_exit(RUN("./L", line), 0);
    assert_prints(sh("ls -A $TMPDIR; ls -A ~"), "");
}

static void installs_from_a_clone_and_uninstalls(void)
{
    skip_in(LATER_PASSES);
    need_command("git");
    copy_sources("origin");
    sh_ok("cd origin && git init -q && git add . && "
          "git -c user.name=test -c user.email=test@localhost commit -qm Import");
    sh_ok("git clone -q \"file://$PWD/origin\" clone");
    run_confined_if_possible("umask 077 && " MAKE "-C clone install PREFIX=/opt/p "
                             "DESTDIR=\"$PWD/root\" && clone/build/postern version");
    assert_string_equal(sh_ok("git -C clone status --short; find root/opt/p/* ! -perm -004"), "");
    sh_ok("cp -R root kept && " MAKE "-C clone uninstall PREFIX=/opt/p DESTDIR=\"$PWD/root\"");
    assert_string_equal(sh_ok("find root ! -type d; rm -rf origin clone"), "");
    assert_true(is_present("kept/opt/p/share/man/man5/postern-policy.5"));
    assert_builds_a_launcher("kept/opt/p");
    assert_library_serves_programs("kept", "/opt/p", "lib");
}

static void the_tarball_builds_without_re2c_and_makes_a_package(void)
{
    skip_in(LATER_PASSES);
    need_command("dpkg-deb");
    copy_sources("origin");
    become_unprivileged();
    sh_ok(MAKE "-C origin dist && tar xzf origin/build/postern-*.tar.gz && rm -rf origin");
    /* The tests and .ci/run need these, also in a tarball. */
    sh_ok("cd postern-* && ls .gitignore .github/workflows/test.yml");
    sh_ok(MAKE "-C postern-* RE2C=false deb && mv postern-*/build/*.deb . && rm -rf postern-*");
    assert_string_equal(sh_ok("echo postern $(dpkg-deb -f *.deb Version)"), sh_ok("postern -V"));
    assert_string_equal(sh_ok("dpkg-deb -c *.deb | grep -vc ' root/root '; true"), "0\n");
    sh_ok("dpkg-deb -x *.deb root && gzip -t root/usr/share/man/man1/postern.1.gz");
    assert_contains(get_file("root/usr/share/doc/postern/LICENSE"), "Permission is hereby granted");
    assert_builds_a_launcher("root/usr");
    assert_library_serves_programs("root", "/usr", sh_ok("printf lib/%%s $(cc -print-multiarch)"));
}

/* The package manager and sudo are stand-ins, so nothing is installed. */
static void setup_installs_only_what_is_missing(void)
{
    put_program("bin/apt-get", "#!/bin/sh\necho \"$*\" >>calls\n");
    put_program("bin/sudo", "#!/bin/sh\nexec \"$@\"\n");
    const char *setup = textf("PATH=$PWD/bin:$PATH sh %s", shell_word(in_source(".make/setup.sh")));
    sh_ok("RE2C=true %s", setup);
    assert_false(is_present("calls"));
    struct ran ran = sh("RE2C=absent %s", setup);
    assert_contains(get_file("calls"), "install -y --no-install-recommends re2c\n");
    assert_exit(ran, 1);
    assert_contains(ran.err, "please install: re2c 3\n");
}

TESTS(TEST(setup_installs_only_what_is_missing), TEST(installs_from_a_clone_and_uninstalls),
      TEST(the_tarball_builds_without_re2c_and_makes_a_package))
