/* The run's own /dev/shm, as far as shm_open and sem_open use it: names for files in memory. */
#include "runtime/linux/broker/private_files.h"

static struct private_name *memory_names;

/* A call that was interrupted is made again, and must not find the name taken. */
static int64_t make_shared_memory(const struct opening *opening)
{
    int64_t file = SYS(memfd_create, "shm", MFD_CLOEXEC);
    if (file < 0)
        return file;
    int64_t answer = add_private_name(&memory_names, opening->path, file);
    if (answer == 0)
        answer = hand_over(opening, open_new_file(opening, file));
    if (answer < 0)
        unlink_shared_memory(opening->path);
    os_close(file);
    return answer;
}

int64_t open_shared_memory(const struct opening *opening)
{
    int64_t file = find_private_name(&memory_names, opening->path);
    if (file < 0)
        return opening->flags & O_CREAT ? make_shared_memory(opening) : file;
    if (opening->flags & O_CREAT && opening->flags & O_EXCL)
        return -EEXIST;
    return hand_over(opening, reopen_as_asked(opening, file));
}

int64_t link_shared_memory(const char *from, const char *to)
{
    int64_t file = find_private_name(&memory_names, from);
    if (file < 0)
        return file;
    return find_private_name(&memory_names, to) >= 0 ? -EEXIST
                                                     : add_private_name(&memory_names, to, file);
}

int64_t unlink_shared_memory(const char *path)
{
    return remove_private_name(&memory_names, path);
}
