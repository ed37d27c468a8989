/* Asking the kernel what it would say with no policy. The tracer is outside the sandbox. */
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/fsuid.h>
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

static bool is_allowed_for(uid_t user, const char *path, int mode)
{
    struct stat status;
    if (!mode && (user == 0 || (lstat(path, &status) == 0 && status.st_uid == user)))
        return true;
    return faccessat(AT_FDCWD, path, mode ? mode : W_OK, AT_EACCESS) == 0;
}

/* Only root's launcher can run the program as someone else. */
static bool is_allowed_as(struct arena *arena, struct str status, const char *path, int mode)
{
    struct str listed = status_field(status, "Groups:"), word;
    int own_count = getgroups(0, NULL);
    gid_t *own = ARENA_NEW(arena, gid_t, (size_t)own_count + 1);
    gid_t *groups = ARENA_NEW(arena, gid_t, listed.len + 1);
    size_t count = 0;
    while (str_next_word(&listed, &word))
        groups[count++] = first_number(word);
    uid_t user = first_number(status_field(status, "Uid:"));
    bool changed_groups = getgroups(own_count, own) >= 0 && setgroups(count, groups) == 0;
    setfsgid(first_number(status_field(status, "Gid:")));
    setfsuid(user);
    bool is_allowed = is_allowed_for(user, path, mode);
    setfsuid(0);
    setfsgid(getegid());
    return (!changed_groups || setgroups((size_t)own_count, own) == 0) && is_allowed;
}

bool is_ordinarily_allowed(struct arena *scratch, pid_t thread, const char *path, int mode)
{
    struct str status = geteuid() == 0 ? thread_file(scratch, thread, "status") : STR("");
    if (first_number(status_field(status, "Uid:")) != 0)
        return is_allowed_as(scratch, status, path, mode);
    return is_allowed_for(geteuid(), path, mode);
}
