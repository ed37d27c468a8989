/* Looking at the thread that has made a call: its files in /proc, and its memory. */
#include "runtime/linux/broker/broker.h"

const char *proc_path(int thread, const char *name, int descriptor)
{
    static struct text path;
    proc_file(&path, thread, name);
    if (descriptor >= 0) {
        text_put(&path, "/");
        text_number(&path, (uint32_t)descriptor, 1);
    }
    return path.bytes;
}

/* The kernel escapes any newline in a thread's name, so no line can be forged. */
static const char *find_label(const char *text, const char *label)
{
    const char *rest = NULL;
    for (const char *line = strchr(text, '\n'); line && !rest; line = strchr(line + 1, '\n'))
        rest = after_prefix(line + 1, label);
    return rest;
}

static char proc_text[2048];

const char *after_label(const char *path, const char *label)
{
    read_small_file(path, proc_text, sizeof proc_text);
    return find_label(proc_text, label);
}

int64_t status_number(int thread, const char *label)
{
    int64_t result = read_small_file(proc_path(thread, "status", -1), proc_text, sizeof proc_text);
    const char *digits = find_label(proc_text, label);
    return digits ? read_decimal(&digits) : result == -ENOENT ? -ESRCH : -EPERM;
}

static int64_t read_octal(const char *digits, int64_t fallback)
{
    int64_t value = digits ? 0 : fallback;
    for (; digits && *digits >= '0' && *digits <= '7'; digits++)
        value = value * 8 + (*digits - '0');
    return value;
}

int64_t closing_flag_of(int thread, int descriptor)
{
    return read_octal(after_label(proc_path(thread, "fdinfo", descriptor), "flags:\t"), 0) &
           O_CLOEXEC;
}

/* One thread makes many files in a row, so its status stays open. That of one which has ended
 * cannot be read, also if another has its id by now. */
int64_t umask_of(int thread)
{
    static os_handle status = -1;
    static int last_thread;
    char start[128] = "";
    if (thread != last_thread || os_read_at(status, start, sizeof start - 1, 0) <= 0) {
        if (status >= 0)
            os_close(status);
        status = os_open(OS_HERE, proc_path(thread, "status", -1), OPEN_READ);
        last_thread = thread;
        os_read_at(status, start, sizeof start - 1, 0);
    }
    return read_octal(find_label(start, "Umask:\t"), 077);
}

const char *program_name_of(int thread)
{
    int64_t length =
        SYS(readlinkat, AT_FDCWD, proc_path(thread, "exe", -1), proc_text, sizeof proc_text - 1);
    proc_text[length > 0 ? length : 0] = '\0';
    return path_name(proc_text);
}

/* The kernel lets the thread sleep interruptibly until its first signal, and killably from then on.
 * So its state tells exactly whether it has a signal to take, as ERESTARTSYS requires. */
bool has_signal(const struct request *request)
{
    static struct text path;
    return request->is_killable && state_of_thread(&path, request->thread) == 'D';
}

int64_t read_memory(const struct request *request, uint64_t address, void *bytes, size_t length)
{
    struct iovec here = {(uintptr_t)bytes, length}, there = {address, length};
    int64_t got = SYS(process_vm_readv, request->thread, &here, 1, &there, 1, 0);
    if (got < 0 && got != -EFAULT) { /* this goes by the file-system ids, which are the program's */
        os_handle memory = os_open(OS_HERE, proc_path(request->thread, "mem", -1), OPEN_READ);
        if (memory < 0)
            return -EPERM;
        got = os_read_at(memory, bytes, length, (int64_t)address);
        os_close(memory);
    }
    return got == (int64_t)length ? 0 : -EFAULT;
}

static int64_t fetch_string(const struct request *request, uint64_t address, char *string,
                            size_t size)
{
    enum { USUAL_PATH = 256, SMALLEST_PAGE = 4096 }; /* the next page may be unmapped */
    if (!address)                                    /* as in futimens */
        return -EFAULT;
    for (size_t have = 0; have < size;) {
        size_t piece = SMALLEST_PAGE - (address + have) % SMALLEST_PAGE;
        piece = have == 0 && piece > USUAL_PATH ? USUAL_PATH : piece;
        size_t end = have + piece < size ? have + piece : size;
        int64_t result = read_memory(request, address + have, string + have, end - have);
        if (result < 0)
            return result;
        for (; have < end; have++)
            if (!string[have])
                return 0;
    }
    return -ENAMETOOLONG;
}

/* Where a filter around the launcher denies process_vm_readv, /proc is left. But that keeps an
 * undumpable process's memory closed, as the child's is until it executes. */
static int64_t copy_own_string(const char *own, char *string, size_t size)
{
    if (strlen(own) >= size)
        return -ENAMETOOLONG;
    memcpy(string, own, strlen(own) + 1);
    return 0;
}

/* Several parts of the broker may look at one path, and each read takes microseconds. */
int64_t read_string(const struct request *request, uint64_t address, char *string, size_t size)
{
    static struct {
        uint64_t id, address;
        size_t size; /* 0 if there is none */
        char bytes[PATH_MAX];
    } last;
    if (last.size && last.size <= size && last.id == request->id && last.address == address) {
        memcpy(string, last.bytes, last.size);
        return 0;
    }
    int64_t result = fetch_string(request, address, string, size);
    if (result == -EPERM && is_spawning())
        result = copy_own_string((const char *)(uintptr_t)address, string, size);
    last.id = request->id;
    last.address = address;
    last.size = result == 0 && size <= sizeof last.bytes ? strlen(string) + 1 : 0;
    memcpy(last.bytes, string, last.size);
    return result;
}

/* The file is opened before the check, so that it cannot be the memory of a process that has taken
 * the thread's id since. */
int64_t write_memory(const struct request *request, uint64_t address, const void *bytes,
                     size_t length)
{
    int64_t memory = open_in_proc(proc_path(request->thread, "mem", -1), O_WRONLY);
    if (memory < 0)
        return -EPERM;
    int64_t result = -EPERM;
    if (is_still_waiting(request))
        result = SYS(pwrite64, memory, bytes, length, address) == (int64_t)length ? (int64_t)length
                                                                                  : -EFAULT;
    os_close(memory);
    return result;
}

static int64_t open_thread(int thread)
{
    int64_t handle = SYS(pidfd_open, thread, PIDFD_THREAD);
    return handle == -EINVAL ? SYS(pidfd_open, status_number(thread, "Tgid:\t"), 0) /* before 6.9 */
                             : handle;
}

/* One thread makes many calls in a row, so its handle is kept. That of one which has ended gives
 * ESRCH, also if another has its id by now. */
int64_t copy_descriptor(const struct request *request, int number)
{
    static int64_t handle;
    static int thread;
    if (!(request->plan->host.facilities & HAS_PIDFD_GETFD))
        return -EPERM;
    int64_t copy = thread == request->thread ? SYS(pidfd_getfd, handle, number, 0) : -ESRCH;
    if (copy != -ESRCH)
        return copy;
    if (thread)
        os_close(handle);
    handle = open_thread(request->thread);
    thread = handle < 0 ? 0 : request->thread;
    return handle < 0 ? handle : SYS(pidfd_getfd, handle, number, 0);
}
