/* The launcher's own process, and what it can learn of its host. */
#include "runtime/macos/macos.h"

#include <bsm/audit.h>
#include <crt_externs.h>
#include <stdlib.h>
#include <sys/utsname.h>

const char *os_error_text(int64_t error)
{
    return strerror((int)-error);
}

/* Any process of the same user can ask the kernel for the strings that this one started with. */
int64_t protect_launcher(void)
{
    for (char **variable = *_NSGetEnviron(); *variable; variable++) {
        char *original = *variable;
        size_t length = strlen(original);
        *variable = substring(original, length);
        memset(original, 0, length);
    }
    return 0;
}

void *os_map(size_t size)
{
    return calloc(1, size);
}

void os_random(void *bytes, size_t length)
{
    arc4random_buf(bytes, length);
}

void os_describe_caller(struct os_caller *caller)
{
    struct utsname names = {0};
    struct auditinfo_addr audit = {0};
    uname(&names);
    bool has_login = getaudit_addr(&audit, sizeof audit) == 0 && audit.ai_auid != AU_DEFAUDITID;
    *caller = (struct os_caller){substring(names.nodename, strlen(names.nodename)), getuid(),
                                 has_login ? (int64_t)audit.ai_auid : -1};
}

const char *os_current_directory(void)
{
    return getcwd(allocate(PATH_MAX), PATH_MAX);
}

void open_pipe(int ends[2])
{
    must(SYS(pipe, ends), "make a pipe");
    for (int i = 0; i < 2; i++)
        must(SYS(fcntl, ends[i], F_SETFD, FD_CLOEXEC), "make a pipe");
}

struct text drain_pipe(int ends[2])
{
    struct text all = {0};
    char piece[256];
    close(ends[1]);
    text_append(&all, "", 0);
    for (int64_t length;
         (length = SYS(read, ends[0], piece, sizeof piece)) > 0 || length == -EINTR;)
        text_append(&all, piece, length < 0 ? 0 : (size_t)length);
    close(ends[0]);
    return all;
}
