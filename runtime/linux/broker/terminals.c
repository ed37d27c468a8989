/* The run's own pseudo-terminals. The kernel gives a terminal's number to another as soon as it is
 * closed. So the broker holds each slave's very file, with O_PATH, which keeps no terminal alive
 * and never leads to a later one. */
#include "runtime/linux/broker/private_files.h"

static struct private_name *terminal_names;

static void forget_closed_terminals(void)
{
    for (struct private_name *name = terminal_names, *next; name; name = next) {
        struct stat status = {0};
        next = name->next;
        if (SYS(fstat, name->file, &status) == 0 && status.st_nlink == 0)
            remove_private_name(&terminal_names, name->path);
    }
}

static int64_t name_slave(int64_t master)
{
    static struct text path;
    uint32_t number = 0;
    int64_t result = SYS(ioctl, master, TIOCGPTN, &number);
    int64_t slave = result < 0 ? result : SYS(ioctl, master, TIOCGPTPEER, O_PATH | O_CLOEXEC);
    if (slave < 0)
        return slave;
    path.length = 0;
    text_put(&path, "/dev/pts/");
    text_number(&path, number, 1);
    forget_closed_terminals();
    result = add_private_name(&terminal_names, path.bytes, slave);
    os_close(slave);
    return result;
}

int64_t open_new_terminal(const struct opening *opening)
{
    int64_t master = open_as_asked(opening, AT_FDCWD, "/dev/ptmx");
    int64_t result = master < 0 ? 0 : name_slave(master);
    if (result == 0)
        return hand_over(opening, master);
    os_close(master);
    return result;
}

bool is_own_terminal(const char *path, const struct stat *status)
{
    return is_descriptor_of(find_private_name(&terminal_names, path), status);
}

int64_t open_own_terminal(const struct opening *opening)
{
    forget_closed_terminals();
    int64_t slave = find_private_name(&terminal_names, opening->path);
    return slave < 0 ? ANSWER_CONTINUE : hand_over(opening, reopen_as_asked(opening, slave));
}
