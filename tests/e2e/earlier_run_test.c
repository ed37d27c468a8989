/* What one confined run leaves behind gives the next no more. */
#include "tests/support/support.h"

static void a_writable_script_gets_no_interpreter_outside_the_grants(void)
{
    need_confinement();
    sh_ok("mkdir work; cp /bin/cat work/env");
    put_program("secret.sh", "hunter2\n");
    put_program("work/build", textf("#!%s %s\n", in_test("work/env"), in_test("secret.sh")));
    make_launcher("L", FREE_POLICY("work/build") "[fs]\nread_write = work\n");
    struct ran ran = RUN("./L");
    assert_refused(ran, 5, "names the interpreter");
    assert_lacks(ran.out, "hunter2");
    put_program("work/build", "#!/usr/bin/env sh\necho fine\n");
    assert_prints(RUN("./L"), "fine\n");
}

static void a_writable_link_does_not_choose_the_installation(void)
{
    need_confinement();
    sh_ok(
        "mkdir -p work/bin other/bin other/lib; cp /bin/sh other/bin/sh; echo text >other/lib/file; "
        "ln -s \"$PWD/other/bin/sh\" work/bin/sh");
    const char *policy = FREE_POLICY("work/bin/sh") "[fs]\nread_only = {prefix}\n";
    make_launcher("L", "%s", policy);
    assert_prints(RUN("./L", "-c", "cat other/lib/file"), "text\n");
    make_launcher("L", "%sread_write = work\n", policy);
    assert_refused(RUN("./L", "-c", "cat other/lib/file"), 5, "leads out of the grants");
}

static void a_carve_out_that_is_a_link_cannot_be_replaced(void)
{
    need_namespaces();
    make_confined_shell("read_write = work\nread_only = shared\nread_only = work/.git/hooks\n");
    sh_ok("mkdir -p work/.git shared; ln -s ../../shared work/.git/hooks");
    assert_line_fails("rm work/.git/hooks");
    assert_line_fails("mv work/.git work/other");
    assert_prints(RUN("./L", "ls work/.git/hooks/ && echo listed"), "listed\n");
}

static void a_forged_receipt_in_a_swapped_directory_is_replaced(void)
{
    make_confined_shell("read_write = .\n");
    sh_ok(
        "mkdir out; POSTERN_RECEIPT=out/r.json ./L 'mv out old; mkdir out; echo forged >out/r.json'");
    assert_field(get_file("out/r.json"), "outcome", "exited");
    assert_exit(sh("POSTERN_RECEIPT=out/r.json ./L 'mv out older; ln -s old out'"), 5);
}

static void a_refusal_for_a_planted_link_keeps_a_redacted_path_secret(void)
{
    need_confinement();
    sh_ok("mkdir work outside; ln -s ../outside work/in; : >outside/hunter2");
    make_launcher("L", "[exec]\nprogram = cat\n[args]\nform = {read:work/in}\n[fs]\n"
                       "read_write = work\n[receipt]\nredact = .*hunter2\n");
    struct ran ran = RUN("./L", "work/in/hunter2");
    assert_refused(ran, 5, "leads out of the grants");
    assert_lacks(ran.err, "hunter2");
}

static void a_refused_launch_leaves_no_write_file(void)
{
    sh_ok("mkdir out");
    make_launcher("L", "[exec]\nprogram = touch\n[args]\nform = {write:out}\n"
                       "[sandbox]\nnamespaces = never\n");
    assert_refused(RUN("./L", "out/file"), 6, "files");
    assert_prints(sh("ls out"), "");
}

TESTS(LAUNCH_TEST(a_writable_script_gets_no_interpreter_outside_the_grants),
      LAUNCH_TEST(a_writable_link_does_not_choose_the_installation),
      LAUNCH_TEST(a_carve_out_that_is_a_link_cannot_be_replaced),
      LAUNCH_TEST(a_forged_receipt_in_a_swapped_directory_is_replaced),
      LAUNCH_TEST(a_refusal_for_a_planted_link_keeps_a_redacted_path_secret),
      LAUNCH_TEST_ON(HOST_RHEL_9, a_refused_launch_leaves_no_write_file))
