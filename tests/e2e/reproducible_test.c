/* The same policy gives the same bytes, whatever the cache holds; `verify` proves it. */
#include "tests/support/support.h"

#include <string.h>

static void build_reference(const char *flags)
{
    put_file("p.policy", "include = lib/shared.policy\n[exec]\nprogram = echo\ntimeout_ms = 9000\n"
                         "[args]\nmatch = [a-z]+\n[fs]\nread_only = .\n");
    put_file("lib/shared.policy", "[env]\npass = LC_*\n");
    sh_ok("postern build p.policy -o reference %s", flags);
}

static void is_the_same_from_any_directory_user_and_umask(void)
{
    skip_in(LATER_PASSES); /* it changes user itself */
    build_reference("");
    become_unprivileged();
    sh_ok("mkdir 'else where' && cp -r lib p.policy 'else where' && cd 'else where' && "
          "mv p.policy other.policy && echo '# a comment' >>other.policy && umask 077 && "
          "TZ=Asia/Tokyo LD_RUN_PATH=/lib CC= CFLAGS=-O3 XDG_CACHE_HOME=/dev/null "
          "postern build \"$PWD/other.policy\" && cmp other ../reference");
}

static void compare_with_make(const char *target, const char *compiler)
{
    const char *target_flag = target ? textf("--target %s", target) : "";
    build_reference(
        textf("%s %s%s", target_flag, compiler ? "--cc " : "", compiler ? compiler : ""));
    sh_ok("PATH=/nowhere %s emit p.policy --out-dir a/b %s", in_build("postern"), target_flag);
    assert_string_equal(sh_ok("ls a/b"), "Makefile\norder.c\nruntime.c\n");
    sh_ok("PATH=/usr/bin:/bin CFLAGS=-O3 make -C a/b %s%s && cmp a/b/launcher reference",
          compiler ? "CC=" : "", compiler ? compiler : "");
}

static void emit_and_make_give_what_build_does(void)
{
    skip_in(LATER_PASSES);
    compare_with_make(NULL, NULL);
    assert_contains(get_file("a/b/order.c"), ".program = \"echo\",");
    /* Only here is the runtime to be had with its symbols, which show that it checks its stack. */
    assert_true(count_in(sh_ok("readelf -rW a/b/runtime.o"), "__stack_chk_fail") > 3);
}

static void emit_and_make_agree_under_clang(void)
{
    skip_in(LATER_PASSES);
    need_command("clang");
    compare_with_make(NULL, "clang");
    if (landlock_version() > 0)
        assert_prints(RUN("./reference", "word"), "word\n");
}

static void emit_and_make_agree_for_another_architecture(void)
{
    skip_in(LATER_PASSES);
    need_command("aarch64-linux-gnu-gcc");
    compare_with_make("aarch64-linux", NULL);
}

static void emit_spares_files_that_are_not_its_own(void)
{
    put_file("p.policy", "[exec]\nprogram = true\n");
    sh_ok("postern emit p.policy --out-dir out && postern emit p.policy --out-dir out");
    put_file("Makefile", "# Builds my project.\n");
    assert_refused(sh("postern emit p.policy --out-dir ."), 5, "'Makefile' was not written by");
    assert_string_equal(sh_ok("ls; cat Makefile"),
                        "Makefile\nout\np.policy\n# Builds my project.\n");
}

/* The tests of the cache and of `verify` compile the runtime again and again, and do not care how
 * well. */
static void build_reference_quickly(void)
{
    need_command("clang");
    put_program("quick", "#!/bin/sh\nexec cached clang \"$@\" -O0\n");
    build_reference("--cc $PWD/quick");
}

static void builds_share_one_cache_at_once(void)
{
    skip_in(LATER_PASSES);
    build_reference_quickly();
    sh_ok(
        "for n in 1 2 3 4; do XDG_CACHE_HOME=$HOME postern build --cc $PWD/quick p.policy -o $n & done; wait; "
        "XDG_CACHE_HOME=$HOME postern build --cc $PWD/quick p.policy -o 5; "
        "for n in 1 2 3 4 5; do cmp $n reference || exit; done");
    assert_string_equal(sh_ok("ls $HOME/postern | grep -vc '^output-[0-9a-f]*$'"), "1\n");
}

static void a_damaged_cache_costs_only_time(void)
{
    skip_in(UNPRIVILEGED_PASS);
    build_reference_quickly();
    sh_ok(
        "export XDG_CACHE_HOME=$HOME; postern build --cc $PWD/quick p.policy -o first && cd $HOME/postern && "
        "cp runtime-* ../intact && printf broken | dd of=$(echo runtime-*) bs=1 seek=900 "
        "conv=notrunc && seal=$(echo output-*) && rm $seal && mkfifo $seal && cd - && "
        "postern build --cc $PWD/quick p.policy -o first && cmp first reference && "
        "cmp $HOME/postern/runtime-* $HOME/intact");
}

static void a_cache_that_others_can_write_is_not_used(void)
{
    build_reference_quickly();
    sh_ok(
        "mkdir -m 777 $HOME/postern; XDG_CACHE_HOME=$HOME postern build --cc $PWD/quick p.policy && "
        "cmp p reference");
    assert_string_equal(sh_ok("ls $HOME/postern"), "");
}

/* Writes `forged`: the reference with some text replaced by other text of the same length. */
static void forge(const char *text, const char *replacement)
{
    size_t length = 0;
    char *bytes = get_bytes("reference", &length);
    char *found = memmem(bytes, length, text, strlen(text));
    assert_non_null(found);
    for (; *replacement; replacement++)
        *found++ = *replacement;
    put_bytes("forged", bytes, length);
}

static void verify_accepts_only_the_same_bytes(void)
{
    build_reference_quickly();
    assert_prints(sh("postern verify --cc $PWD/quick reference p.policy"),
                  "reference: ok (built from p.policy)\n");
    forge("allowed: ", "ALLOWED: ");
    assert_refused(sh("postern verify --cc $PWD/quick forged p.policy"), 2, "the bytes differ");
    forge("toolchain ", "toolchain x");
    assert_refused(sh("postern verify --cc $PWD/quick forged p.policy"), 2,
                   "the toolchain differs");
}

static void verify_says_what_differs(void)
{
    build_reference_quickly();
    assert_refused(sh("postern verify --cc $PWD/quick reference p.policy --allow-network"), 2,
                   "policy differs");
    forge("\nversion ", "\nversion 9");
    assert_refused(sh("postern verify --cc $PWD/quick forged p.policy"), 2,
                   "the Postern version differs");
    forge("\ntarget ", "\ntarget ?");
    assert_refused(sh("postern verify --cc $PWD/quick forged p.policy"), 2, "the target differs");
    assert_refused(sh("postern verify --cc $PWD/quick /bin/sh p.policy"), 2,
                   "is not a Postern launcher");
    assert_refused(sh("postern verify --cc $PWD/quick absent p.policy"), 3, "cannot read 'absent'");
    assert_refused(
        sh("postern lock --pin p.policy; postern verify --cc $PWD/quick reference p.policy"), 2,
        "pin");
}

TESTS(TEST(is_the_same_from_any_directory_user_and_umask), TEST(emit_and_make_give_what_build_does),
      TEST(emit_and_make_agree_under_clang), TEST(emit_and_make_agree_for_another_architecture),
      TEST(emit_spares_files_that_are_not_its_own), TEST(builds_share_one_cache_at_once),
      TEST(a_damaged_cache_costs_only_time), TEST(a_cache_that_others_can_write_is_not_used),
      TEST(verify_accepts_only_the_same_bytes), TEST(verify_says_what_differs))
