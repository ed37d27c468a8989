/* Starting the program: the steps that every POSIX platform shares. */
#include "runtime/launch.h"
#include "runtime/posix/posix.h"
#include "sys.h"

void enter_workdir(const struct launch *launch)
{
    const char *workdir = launch->workdir;
    /* A check has made no scratch directory. */
    if (workdir &&
        !(launch->call->check && launch->scratch && path_within(workdir, launch->scratch)))
        must_on(SYS(chdir, workdir), "enter", workdir);
}

_Noreturn void exec_program(const struct launch *launch)
{
    if (launch->call->check)
        os_exit(0, 0);
    int64_t error = SYS(execve, launch->program, (char *const *)launch->arguments.items,
                        (char *const *)launch->environment.items);
    fail(FAIL_START, "cannot run '%s': %s", launch->program,
         error == -ENOENT ? "it or its interpreter is missing" : os_error_text(error));
}

void warn_of_lost_privilege(const struct launch *launch)
{
    struct stat file = {0};
    SYS(fstatat, AT_FDCWD, launch->program, &file, 0);
    if ((file.st_mode & S_ISUID &&
         file.st_uid != (launch->user.differs ? launch->user.uid : SYS0(getuid))) ||
        (file.st_mode & S_ISGID &&
         file.st_gid != (launch->user.differs ? launch->user.gid : SYS0(getgid))))
        say("'%s' is set-uid or set-gid but will gain no privileges; that needs a gate with "
            "net.mode = allow",
            launch->program);
}

/* The launcher's own descriptors close on exec, so naming one gains nothing. */
static void keep_if_inherited(struct text *kept, int64_t descriptor)
{
    uint32_t number = (uint32_t)descriptor;
    if (descriptor > 2 && descriptor <= INT32_MAX && SYS(fcntl, (int)descriptor, F_GETFD) == 0)
        text_append(kept, (const char *)&number, sizeof number);
}

/* GNU make names its pipe as --jobserver-auth=R,W, and before 4.2 as --jobserver-fds=R,W. */
static void keep_jobserver(struct text *kept, const char *flags)
{
    for (; flags && *flags; flags++) {
        const char *cursor = after_prefix(flags, "--jobserver-");
        cursor = cursor ? strchr(cursor, '=') : NULL;
        while (cursor && (*cursor == '=' || *cursor == ',')) {
            cursor++;
            keep_if_inherited(kept, read_decimal(&cursor));
        }
    }
}

struct numbers kept_descriptors(const struct launch *launch)
{
    struct text kept = {0};
    for (uint32_t i = 0; i < launch->order->keep_fd.count; i++)
        keep_if_inherited(&kept, launch->order->keep_fd.items[i]);
    for (size_t i = 1; i < launch->arguments.count; i++) {
        for (const char *rest = launch->arguments.items[i]; (rest = strchr(rest, '/')); rest++)
            keep_if_inherited(&kept, named_descriptor(rest)); /* also after if= or @ */
    }
    keep_jobserver(&kept, find_variable(launch->environment.items, "MAKEFLAGS"));
    return (struct numbers){(const void *)kept.bytes, (uint32_t)(kept.length / sizeof(uint32_t))};
}
