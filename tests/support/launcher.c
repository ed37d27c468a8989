#include "tests/support/support.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A file name for a policy: its FNV-1a hash. */
static const char *name_for(const char *policy)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *policy; policy++)
        hash = (hash ^ (unsigned char)*policy) * 0x100000001b3;
    return textf("%016llx", (unsigned long long)hash);
}

static void make_stand_in(const char *path)
{
    put_program(path,
                textf("#!%s %s\n", in_build("tests/programs/through_run"), in_build("postern")));
}

/* A virtual machine has no compiler, so its launchers are built beforehand. Only a policy that
 * names a port or a temporary directory cannot be. */
static void copy_built(const char *built, const char *path)
{
    if (!is_present(built)) {
        make_stand_in(path);
        return;
    }
    size_t length = 0;
    const char *bytes = get_bytes(built, &length);
    put_bytes(path, bytes, length);
    assert_int_equal(chmod(path, 0755), 0);
}

void make_launcher(const char *path, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *policy = vtextf(format, values), *file = textf("%s.policy", path);
    va_end(values);
    put_file(file, policy);
    const char *collection = getenv("POSTERN_TEST_POLICIES");
    const char *launchers = getenv("POSTERN_TEST_LAUNCHERS");
    if (collection)
        put_file(textf("%s/%s/%s/%s.policy", collection, program_invocation_short_name,
                       current_test()->name, name_for(policy)),
                 policy);
    if (current_test()->through_run)
        make_stand_in(path);
    else if (launchers)
        copy_built(textf("%s/%s", launchers, name_for(policy)), path);
    else
        assert_exit(POSTERN("build", file, "-o", path), 0);
}

void assert_job_control(const char *start)
{
    need_command("bash");
    put_file("script", textf("%s 'echo ready; read word; echo \"read $word\"; exit 9'\n"
                             "echo \"stopped $?\"; fg; echo \"ended $?\"\n",
                             start));
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "stopped 148");
    send_input(job, "typed\n");
    await_output(job, "read typed");
    await_output(job, "ended 9");
    assert_exit(finish_job(job), 0);
}
