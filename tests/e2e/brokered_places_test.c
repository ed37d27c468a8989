/* `tmpfs = /tmp` and `hide_processes = true` on hosts without namespaces. The first is the real
 * /tmp there, so every entry that these tests use starts with the name of the test's own directory.
 */
#include "tests/support/brokering.h"
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define OWN_TMP "read_write = .\ntmpfs = /tmp\n[env]\npass = T\n"

static void make_tmp_shell(void)
{
    need_landlock(1);
    setenv("T", fixture_root(), 1);
    make_confined_shell("read_only = %s\n" OWN_TMP, in_build("tests/programs"));
}

/* Lists the test's entries in /tmp, and removes them. */
static const char *take_entries(void)
{
    return sh_ok(
        "for f in $T-*; do if [ -e $f ] || [ -h $f ]; then echo ${f#$T-}; rm -rf $f; fi; done");
}

static void use_own_entries(void)
{
    struct ran ran = RUN(
        "./L",
        "set -e; echo a >$T-file; cat $T-file; mkdir -p $T-d/e; ln -s $T-file $T-link; cat $T-link; "
        "printf '#!/bin/sh\\necho b\\n' >$T-run; chmod +x $T-run; $T-run; rm $T-run; "
        "cp /bin/echo $T-d/echo; $T-d/echo c; ln $T-file $T-second; mv $T-second $T-third; "
        "echo d >in; mv in $T-in; mv $T-in out; cat out; mkdir dir; mv dir $T-dir; mkfifo $T-fifo; "
        "awkward_calls bind $T-socket; rm $(mktemp $T-XXXXXX); chmod 0 $T-d/e $T-d; "
        "ls /tmp | sed -n \"s/^${T#/tmp/}-//p\" | tr '\\n' ' '; case $TMPDIR in /tmp) exit 1; esac");
    const char *left = take_entries();
    assert_prints(ran, "a\na\nb\nc\nd\nd dir fifo file link socket third ");
    assert_string_equal(left, "");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "tmpfs");
}

static void the_run_uses_its_own_entries_and_leaves_none(void)
{
    make_tmp_shell();
    as_each_user(use_own_entries);
}

static const char *const attempts_on_others =
    "for line in 'cat $T-file' 'cat $T-d/file' 'ls $T-d' 'echo x >>$T-file' ': >$T-d/new' "
    "'rm -f $T-file' 'rm -f $T-d/file' 'rmdir $T-empty' 'mv $T-file $T-own' 'mv $T-d $T-own' "
    "'mv $T-file here' 'ln $T-file $T-own' 'ln $T-file here' 'chmod 600 $T-file' 'touch $T-d' "
    "'truncate -s 0 $T-file' ': >$T-mine; mv $T-mine $T-file' 'mkdir $T-m; mv -T $T-m $T-empty' "
    "'ln -s $T-file $T-l; cat $T-l' 'ln -s $T-d $T-k; echo x >$T-k/file' 'ln -s $T-d l; cat l/file' "
    "'mkdir $T-n; cat $T-n/../${T#/tmp/}-file' 'cd $T-d && cat file' 'cat /proc/self/root$T-file' "
    "'mkdir $T-d || cat $T-d/file' 'echo x >$T-dangling' '$T-program' 'cat $T/home/file' "
    "'ls /tmp | grep -e ${T#/tmp/}-file' 'cd /tmp; echo * | grep -e ${T#/tmp/}-file'; "
    "do (eval \"$line\") >&2 && echo \"$line\"; done; rm -f l; echo tried";

static void try_others_entries(void)
{
    sh_ok("mkdir $T-d $T-empty; for f in $T-file $T-d/file $HOME/file; do echo theirs >$f; done; "
          "ln -s $T-d/new $T-dangling; cp /bin/true $T-program");
    const char *listing = "find $T-* -printf '%p %m %s %n %T@ %C@\\n'";
    const char *before = sh_ok("%s", listing);
    struct ran ran = RUN("./L", attempts_on_others);
    const char *after = sh("%s", listing).out;
    take_entries();
    assert_prints(ran, "tried\n");
    assert_string_equal(after, before);
}

static void others_entries_are_out_of_reach(void)
{
    make_tmp_shell();
    as_each_user(try_others_entries);
}

static void a_name_that_the_run_gave_up_is_not_its_own(void)
{
    make_tmp_shell();
    struct job *job = START("./L", ": >$T-removed; rm $T-removed; : >$T-moved; mv $T-moved $T-own; "
                                   ": >$T-replaced; echo ready; read go; cat $T-removed $T-moved "
                                   "$T-replaced; echo tried");
    await_output(job, "ready\n");
    sh_ok("for f in removed moved replaced; do echo theirs >$T-new; mv $T-new $T-$f; done");
    struct ran ran = finish_job(job);
    assert_string_equal(take_entries(), "moved\nremoved\nreplaced\n");
    assert_prints(ran, "ready\ntried\n");
}

static void entries_go_when_the_launcher_is_killed(void)
{
    make_tmp_shell();
    struct job *job =
        START("./L", "mkdir -p $T-d/e; : >$T-d/e/f; : >$T-file; ln -s $T-theirs $T-link; "
                     "ln -s $T-theirs $T-d/link; echo ready; read go");
    await_output(job, "ready\n");
    sh_ok("mkdir $T-theirs; echo kept >$T-theirs/file");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
    struct ran theirs = sh("cat $T-theirs/file");
    assert_string_equal(take_entries(), "theirs\n");
    assert_prints(theirs, "kept\n");
}

static void a_log_there_can_be_written_and_not_read(void)
{
    make_tmp_shell();
    struct ran ran =
        sh("echo old >$T-log; ./L 'cat $T-log >&2; echo new >>/dev/stdout' >>$T-log; cat $T-log");
    take_entries();
    assert_prints(ran, "old\nnew\n");
    assert_contains(ran.err, "Permission denied");
}

static void the_old_call_for_listing_shows_no_name_there(void)
{
#ifdef SYS_getdents
    need_command("perl");
    make_tmp_shell();
    assert_prints(
        RUN("./L",
            textf(
                "perl -e 'for (\".\", \"/tmp\") { open F, $_; $b = 0 x 999; print 0 + (syscall(%d, fileno F, $b, 999) > 0) }'",
                SYS_getdents)),
        "10");
#else
    skip_because("this architecture has no such call");
#endif
}

static void try_other_processes(void)
{
    struct job *other = START("sh", "-c", "echo ready; read go");
    await_output(other, "ready");
    const char *attempts = textf(
        "p=/proc/%d; ln -sfn $p link; for line in 'cat $p/cmdline' 'cat $p/status' 'cat $p/stat' "
        "'cat $p/environ' 'ls $p/' 'ls $p/task' 'cat $p/task/%d/cmdline' 'cat link/cmdline' "
        "'cd $p && cat cmdline' 'cat /proc/self/../%d/cmdline' 'cat /proc/self/root$p/cmdline' "
        "'cat $p/net/dev' 'echo 1 >$p/oom_score_adj'; "
        "do (eval \"$line\") >/dev/null && echo \"$line\"; done; true",
        other->pid, other->pid, other->pid);
    struct ran ran = RUN("./L", attempts);
    assert_prints(ran, "");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "processes");
    assert_int_equal(count_in(RUN("sh", "-c", attempts).out, "\n"), 13);
    assert_prints(RUN("./L", "sleep 60 & cat /proc/self/comm /proc/$$/comm; grep -c ^Pid "
                             "/proc/$!/status /proc/$!/task/$!/status -h; kill $!; "
                             "grep -c MemTotal /proc/meminfo"),
                  "cat\nsh\n1\n1\n1\n");
}

static void nothing_of_other_processes_opens(void)
{
    need_landlock(1);
    make_confined_shell("read_write = .\n[sandbox]\nhide_processes = true\n");
    as_each_user(try_other_processes);
}

#define WITHOUT_NAMESPACES(function) \
    TEST_ON(HOST_DOCKER, function), REPEAT_ON(HOST_UBUNTU, function)

TESTS(WITHOUT_NAMESPACES(the_run_uses_its_own_entries_and_leaves_none),
      WITHOUT_NAMESPACES(others_entries_are_out_of_reach),
      TEST_ON(HOST_DOCKER, a_name_that_the_run_gave_up_is_not_its_own),
      TEST_ON(HOST_DOCKER, entries_go_when_the_launcher_is_killed),
      TEST_ON(HOST_DOCKER, a_log_there_can_be_written_and_not_read),
      TEST_ON(HOST_DOCKER, the_old_call_for_listing_shows_no_name_there),
      WITHOUT_NAMESPACES(nothing_of_other_processes_opens))
