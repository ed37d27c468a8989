/* The imitated hosts are what they claim to be, and do not disturb a launch. */
#include "tests/support/support.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *version_line(enum host host)
{
    return textf("%d\n", landlock_version_on(host));
}

static void descendants_get_the_hosts_version_each_time(void)
{
    const char *line = "library_call landlock; (sh -c 'library_call landlock; :'; :)";
    assert_prints(sh("%s", line), repeated(version_line(current_test()->host), 2));
    await_no_strays();
}

static void an_ordinary_user_can_imitate_each_host(void)
{
    become_unprivileged();
    for (enum host host = HOST_THIS; host < HOST_COUNT; host++)
        assert_prints(RUN("imitate", name_of_host(host), "sh", "-c", "library_call landlock; :"),
                      version_line(host));
    assert_exit(RUN("imitate", "elsewhere", "true"), 2);
}

static void lower_to_the_first_version(void)
{
    if (!lower_landlock_to(1))
        _exit(1);
}

/* No host is this old, but it shows the tracer at work on any kernel that has a later version. */
static void the_program_is_not_traced(void)
{
    need_landlock(2);
    make_launcher("L", SHELL_POLICY);
    struct job *job = start_job(
        WORDS("sh", "-c", "library_call landlock; ./L 'grep TracerPid /proc/self/status; read x'"),
        (struct job_options){.prepare = lower_to_the_first_version});
    await_output(job, "1\nTracerPid:\t0\n");
    assert_int_equal(count_strays(), 0);
    send_input(job, "\n");
    assert_exit(finish_job(job), 0);
}

static void job_control_still_works(void)
{
    make_launcher("L", SHELL_POLICY);
    assert_job_control("./L");
}

/* A kernel that would give a listener gets as far as the missing filter. */
static void exit_with_whether_a_listener_is_offered(void)
{
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, NULL);
    _exit(errno == EFAULT);
}

static void the_listener_is_as_promised(void)
{
    struct job_options options = {.prepare = exit_with_whether_a_listener_is_offered};
    assert_exit(finish_job(start_job(WORDS("true"), options)), host_has_listener());
}

TESTS(TEST_ON_EVERY_HOST(descendants_get_the_hosts_version_each_time),
      TEST(an_ordinary_user_can_imitate_each_host), TEST(the_program_is_not_traced),
      TEST_ON(HOST_DEBIAN, job_control_still_works),
      TEST_ON_EVERY_HOST(the_listener_is_as_promised))
