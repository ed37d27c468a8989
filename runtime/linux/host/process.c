/* The launcher's own process, and what it can learn of its host. */
#include "runtime/linux/host/host.h"
#include "runtime/linux/sys/verdict.h"

/* Keeps the program out of /proc/$PPID/environ and of the launcher's memory. */
int64_t protect_launcher(void)
{
    return SYS(prctl, PR_SET_DUMPABLE, 0, LAUNCHER_MARK);
}

void *os_map(size_t size)
{
    int64_t address =
        SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return address < 0 ? NULL : (void *)address;
}

/* Early in a boot there is no randomness yet. The names made from this are only ever created
 * exclusively, so being distinct is enough. */
void os_random(void *bytes, size_t length)
{
    if (SYS(getrandom, bytes, length, GRND_NONBLOCK) == (int64_t)length)
        return;
    uint64_t state = (uint64_t)os_monotonic_us() ^ (uint64_t)SYS0(getpid) << 40;
    for (uint8_t *out = bytes; length--; out++) {
        state = state * 6364136223846793005U + 1;
        *out = (uint8_t)(state >> 56);
    }
}

bool has_child(int kind, int id)
{
    int64_t result = -1;
    RETRY_WHILE (result < 0 && result != -ECHILD)
        result = SYS(waitid, kind, id, NULL, WEXITED | WNOHANG | WNOWAIT | WAIT_ANY_KIND, NULL);
    return kind == P_ALL ? result != -ECHILD : result == 0;
}

void reap_child(int64_t child)
{
    RETRY_WHILE (SYS(wait4, child, NULL, WAIT_ANY_KIND, NULL) < 0)
        continue;
}

bool proc_is_usable(void)
{
    char digits[16] = "";
    const char *cursor = digits;
    SYS(readlinkat, AT_FDCWD, "/proc/self", digits, sizeof digits - 1);
    return read_decimal(&cursor) == SYS0(getpid);
}

const char *proc_file(struct text *path, int process, const char *name)
{
    path->length = 0;
    text_put(path, "/proc/");
    text_number(path, (uint32_t)process, 1);
    text_format(path, QUOTE_NOTHING, "/%s", name);
    return path->bytes;
}

int64_t read_small_file(const char *path, char *buffer, size_t size)
{
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    int64_t length = file < 0 ? file : SYS(read, file, buffer, size - 1);
    buffer[length < 0 ? 0 : length] = '\0';
    if (file >= 0)
        os_close(file);
    return length;
}

int64_t read_whole_file(const char *path, char **content)
{
    struct text text = {0};
    char piece[4096];
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file < 0)
        return file;
    int64_t length;
    do {
        length = SYS(read, file, piece, sizeof piece);
        text_append(&text, piece, length > 0 ? (size_t)length : 0);
    } while (length > 0);
    os_close(file);
    *content = text.bytes;
    return length < 0 ? length : (int64_t)text.length;
}

char *cut_at(char **cursor, char separator)
{
    char *start = *cursor, *end = strchr(start, separator);
    *cursor = end ? end + 1 : start + strlen(start);
    if (end)
        *end = '\0';
    return start;
}

void os_describe_caller(struct os_caller *caller)
{
    struct utsname names = {0};
    char digits[16];
    const char *cursor = digits;
    SYS(uname, &names);
    read_small_file("/proc/self/loginuid", digits, sizeof digits);
    int64_t login_uid = read_decimal(&cursor);
    *caller = (struct os_caller){substring(names.nodename, strlen(names.nodename)), SYS0(getuid),
                                 login_uid == UINT32_MAX ? -1 : login_uid};
}

const char *os_current_directory(void)
{
    /* Most names are short, and the larger buffer would cost a page. */
    for (size_t size = PATH_MAX / 16; size <= PATH_MAX; size *= 16) {
        char *path = allocate(size);
        if (SYS(getcwd, path, size) > 0)
            return path[0] == '/' ? path : NULL;
    }
    return NULL;
}

int64_t os_list(os_handle directory, os_visitor *visit, void *context)
{
    _Alignas(struct linux_dirent64) char entries[4096];
    int64_t length = SYS(lseek, directory, 0, SEEK_SET);
    while (length >= 0 && (length = SYS(getdents64, directory, entries, sizeof entries)) > 0) {
        for (int64_t at = 0; at < length;) {
            const struct linux_dirent64 *entry = (const void *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                visit(context, entry->d_name);
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the kernel filled it */
            at += entry->d_reclen;
        }
    }
    return length;
}

int64_t await_writable(int descriptor)
{
    struct pollfd stream = {.fd = descriptor, .events = POLLOUT};
    int64_t result = SYS(ppoll, &stream, 1, NULL, NULL, 0);
    return result < 0 ? result : 0;
}

void make_room_in_pipe(int descriptor, size_t length)
{
    enum { PAGE = 4096 };
    struct pollfd stream = {.fd = descriptor, .events = POLLOUT};
    struct timespec no_wait = {0};
    if (length <= PAGE && SYS(ppoll, &stream, 1, &no_wait, NULL, 0) != 0)
        return;
    int64_t size = SYS(fcntl, descriptor, F_GETPIPE_SZ);
    if (size > 0)
        SYS(fcntl, descriptor, F_SETPIPE_SZ, (size_t)size + length);
}
