/* Listing the host's /tmp, as if it held only the run's own entries. */
#include "runtime/linux/file_broker/file_broker.h"

/* Appends a record of getdents64; returns false if there is no room for it. */
static bool list_entry(struct text *records, size_t room, const char *path,
                       const struct statx *status, uint64_t next)
{
    static const char padding[8];
    const char *name = path_name(path);
    size_t head = offsetof(struct linux_dirent64, d_name), length = strlen(name);
    struct linux_dirent64 record = {status->stx_ino, (int64_t)next,
                                    (uint16_t)((head + length + 8) / 8 * 8),
                                    (uint8_t)(status->stx_mode >> 12)};
    if (records->length + record.d_reclen > room)
        return false;
    text_append(records, (const char *)&record, head);
    text_append(records, name, length);
    text_append(records, padding, record.d_reclen - head - length);
    return true;
}

/* Not every host lets the broker reach the program's own offset, so the descriptor is replaced. */
static int64_t set_position(const struct request *request, uint64_t position)
{
    os_handle directory = os_open(OS_HERE, tmp_path(), OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0)
        return directory;
    int64_t result = SYS(lseek, directory, position, SEEK_SET);
    if (result >= 0)
        result = replace_descriptor(request, directory);
    os_close(directory);
    return result;
}

static int64_t list_own_entries(const struct request *request, int descriptor)
{
    enum { MOST_AT_ONCE = 32768 };
    static struct text records;
    char head[32];
    read_small_file(proc_path(request->thread, "fdinfo", descriptor), head, sizeof head);
    const char *digits = after_prefix(head, "pos:\t"), *path;
    uint64_t position = digits ? (uint64_t)read_decimal(&digits) : 0, next = position;
    uint32_t room = (uint32_t)request->arguments[2];
    const struct statx *status = NULL;
    records.length = 0;
    while ((path = next_own_tmp_entry(&next, &status)) &&
           list_entry(&records, room < MOST_AT_ONCE ? room : MOST_AT_ONCE, path, status, next))
        position = next;
    if (records.length == 0)
        return path ? -EINVAL : 0;
    int64_t result = set_position(request, position);
    return result < 0 ? result
                      : write_memory(request, request->arguments[1], records.bytes, records.length);
}

/* A thread that swaps the descriptor can list the names, as inotify would show them. */
int64_t answer_listing(const struct request *request)
{
    char path[PATH_MAX];
    int descriptor = (int)request->arguments[0];
    size_t length = strlen(tmp_path());
    int64_t found =
        SYS(readlinkat, AT_FDCWD, proc_path(request->thread, "fd", descriptor), path, length + 1);
    bool is_tmp = found == (int64_t)length && memcmp(path, tmp_path(), length) == 0;
    if (!is_tmp)
        return ANSWER_CONTINUE;
    return request->number == CALL_getdents64 ? list_own_entries(request, descriptor) : -ENOSYS;
}
