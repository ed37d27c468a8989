/* Asking the kernel what it would say with no policy. The tracer is outside the sandbox. */
#include "compiler/tools/judge/platform.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned first_number(struct str text)
{
    struct str word = {0};
    uint64_t number = 0;
    str_next_word(&text, &word);
    str_to_number(word, 10, &number);
    return (unsigned)number;
}

/* Only root's launcher can run the program as someone else. */
static struct identity identity_of(struct arena *scratch, pid_t thread)
{
    if (geteuid() != 0)
        return (struct identity){.uid = geteuid()};
    struct str status = thread_file(scratch, thread, "status");
    struct str listed = status_field(status, "Groups:"), word;
    uint32_t *groups = ARENA_NEW(scratch, uint32_t, listed.len + 1);
    struct identity user = {.uid = first_number(status_field(status, "Uid:")),
                            .gid = first_number(status_field(status, "Gid:")),
                            .groups = groups};
    while (str_next_word(&listed, &word))
        groups[user.group_count++] = first_number(word);
    user.differs = user.uid != 0;
    return user;
}

bool is_ordinarily_allowed(struct arena *scratch, pid_t thread, const char *path, int mode)
{
    struct identity user = identity_of(scratch, thread);
    struct stat status;
    if (!mode && (user.uid == 0 || (lstat(path, &status) == 0 && status.st_uid == user.uid)))
        return true;
    int64_t result = check_permission(&user, path,
                                      (mode & R_OK ? TO_READ : 0U) | (mode & X_OK ? TO_ENTER : 0U) |
                                          (mode & W_OK || !mode ? TO_WRITE : 0U));
    return result == 0 || result == -ENXIO; /* a socket cannot be opened, but connected to */
}
