/* Lists of names for files that the broker holds open. Nothing of them exists on the host, so they
 * end with the launcher, however that ends. */
#include "runtime/linux/broker/private_files.h"

static struct private_name *spare_names;

static struct private_name **place_of_name(struct private_name **names, const char *path)
{
    while (*names && strcmp((*names)->path, path) != 0)
        names = &(*names)->next;
    return names;
}

int64_t find_private_name(struct private_name **names, const char *path)
{
    const struct private_name *name = *place_of_name(names, path);
    return name ? name->file : -ENOENT;
}

/* The launcher's processes share their descriptors, and need some to end the tree. So however many
 * names the program makes, a range of low numbers stays free. The first few names go below that
 * range, because a shared table takes milliseconds to grow. */
int64_t copy_to_keep(int64_t file)
{
    enum { FIRST_RESERVED = 40, AFTER_RESERVED = 128 };
    int64_t copy = SYS(fcntl, file, F_DUPFD_CLOEXEC, 0);
    if (copy < FIRST_RESERVED)
        return copy;
    os_close(copy);
    return SYS(fcntl, file, F_DUPFD_CLOEXEC, AFTER_RESERVED);
}

int64_t add_private_name(struct private_name **names, const char *path, int64_t file)
{
    int64_t copy = copy_to_keep(file);
    if (copy < 0)
        return -ENOSPC;
    struct private_name *name = spare_names ? spare_names : allocate(sizeof *name);
    spare_names = name->next;
    name->next = *names;
    name->file = copy;
    memcpy(name->path, path, strlen(path) + 1);
    *names = name;
    return 0;
}

int64_t remove_private_name(struct private_name **names, const char *path)
{
    struct private_name **place = place_of_name(names, path), *name = *place;
    if (!name)
        return -ENOENT;
    os_close(name->file);
    *place = name->next;
    name->next = spare_names;
    spare_names = name;
    return 0;
}
