#include "compiler/tools/records/rotation_calls.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

int copy_file_access(os_handle from, os_handle to)
{
    struct stat status;
    bool copied = fstat((int)from, &status) == 0 &&
                  fchown((int)to, status.st_uid, status.st_gid) == 0 &&
                  fchmod((int)to, status.st_mode & 0666) == 0;
    return copied ? 0 : errno;
}

int add_file_name(const char *path, const char *new_path)
{
    return link(path, new_path) == 0 ? 0 : errno;
}

void hold_interruptions(bool hold)
{
    static sigset_t before;
    sigset_t all;
    sigfillset(&all);
    if (hold)
        sigprocmask(SIG_BLOCK, &all, &before);
    else
        sigprocmask(SIG_SETMASK, &before, NULL);
}
