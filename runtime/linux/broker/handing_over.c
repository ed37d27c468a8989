/* Opening a file in the program's stead. */
#include "runtime/linux/broker/private_files.h"

struct opening opening_of(const struct request *request, const struct brokered_call *call,
                          const char *path)
{
    int flags = argument_index(call->arguments, 'o');
    return (struct opening){request, path,
                            flags < 0 ? O_WRONLY | O_CREAT | O_TRUNC
                                      : (uint32_t)request->arguments[flags],
                            (uint32_t)request->arguments[argument_index(call->arguments, 'm')]};
}

/* A terminal must never come to control the launcher's own session. */
int64_t open_as_asked(const struct opening *opening, int64_t directory, const char *path)
{
    int64_t flags = opening->flags & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_TRUNC | O_SYNC);
    return open_beyond_grants(directory, path, flags | O_NOCTTY);
}

/* A copy of the descriptor would share its offset and its locks with every other. */
int64_t reopen_as_asked(const struct opening *opening, int64_t file)
{
    return open_as_asked(opening, opening->request->own_descriptors, descriptor_name(file));
}

/* The mode comes second, since it does not bind the call that makes the file. */
int64_t open_new_file(const struct opening *opening, int64_t file)
{
    int64_t opened = reopen_as_asked(opening, file);
    SYS(fchmod, file, opening->mode & 0777 & ~umask_of(opening->request->thread));
    return opened;
}

/* The program goes on only once the broker has closed its copy. A file that the program has closed
 * would otherwise still be busy or locked. */
int64_t hand_over(const struct opening *opening, int64_t file)
{
    if (file < 0)
        return file;
    int64_t number = add_descriptor(opening->request, file, opening->flags);
    os_close(file);
    return number;
}
