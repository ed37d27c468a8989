/* The file calls of os.h. */
#include "runtime/posix/posix.h"
#include "sys.h"

const bool os_is_windows = false;

static int start_of(os_handle directory)
{
    return directory == OS_HERE ? AT_FDCWD : (int)directory;
}

enum os_fault os_fault(int64_t error)
{
    switch (-error) {
    case ENOENT:
    case ENOTDIR:
        return FAULT_MISSING;
    case EEXIST:
        return FAULT_EXISTS;
    case EACCES:
    case EPERM:
        return FAULT_DENIED;
    case ELOOP:
        return FAULT_LINK;
    case ENOTEMPTY:
        return FAULT_NOT_EMPTY;
    case EAGAIN:
        return FAULT_LOCKED;
    default:
        return FAULT_OTHER;
    }
}

os_handle os_inherited(int descriptor)
{
    return descriptor;
}

os_handle os_open(os_handle directory, const char *name, unsigned flags)
{
    int native = flags & OPEN_WRITE  ? (flags & OPEN_READ ? O_RDWR : O_WRONLY)
                 : flags & OPEN_READ ? O_RDONLY
                                     : O_SEARCH;
    native |= (flags & OPEN_APPEND ? O_APPEND : 0) | (flags & OPEN_CREATE ? O_CREAT : 0) |
              (flags & OPEN_EXCLUSIVE ? O_EXCL : 0) | (flags & OPEN_NO_FOLLOW ? O_NOFOLLOW : 0) |
              (flags & OPEN_NO_WAIT ? O_NONBLOCK : 0) | (flags & OPEN_DIRECTORY ? O_DIRECTORY : 0);
    return SYS(openat, start_of(directory), name, native | O_CLOEXEC | O_NOCTTY, 0600);
}

int64_t os_close(os_handle file)
{
    return SYS(close, (int)file);
}

int64_t os_read_at(os_handle file, void *bytes, size_t length, int64_t offset)
{
    return SYS(pread, (int)file, bytes, length, offset);
}

int64_t os_write(os_handle file, const void *bytes, size_t length)
{
    const char *at = bytes;
    do {
        int64_t written = SYS(write, (int)file, at, length);
        if (written == -EAGAIN) /* a program may leave a shared stream non-blocking */
            written = await_writable((int)file);
        if (written < 0)
            return written;
        at += written;
        length -= (size_t)written;
    } while (length > 0);
    return 0;
}

int64_t os_sync(os_handle file)
{
    return SYS(fsync, (int)file);
}

static int64_t convert_status(int64_t result, const struct stat *native, struct os_status *status)
{
    if (result < 0)
        return result;
    unsigned kind = native->st_mode & S_IFMT;
    *status = (struct os_status){.kind = kind == S_IFREG   ? KIND_FILE
                                         : kind == S_IFDIR ? KIND_DIRECTORY
                                         : kind == S_IFLNK ? KIND_LINK
                                                           : KIND_OTHER,
                                 .device = (uint64_t)native->st_dev,
                                 .inode = native->st_ino,
                                 .size = native->st_size,
                                 .owner = native->st_uid,
                                 .has_other_names = kind != S_IFDIR && native->st_nlink > 1,
                                 .changed_ns =
                                     native->st_ctim.tv_sec * 1000000000 + native->st_ctim.tv_nsec};
    return 0;
}

int64_t os_status(os_handle directory, const char *name, bool follow, struct os_status *status)
{
    struct stat native = {0};
    return convert_status(
        SYS(fstatat, start_of(directory), name, &native, follow ? 0 : AT_SYMLINK_NOFOLLOW), &native,
        status);
}

int64_t os_status_of(os_handle file, struct os_status *status)
{
    struct stat native = {0};
    return convert_status(SYS(fstat, (int)file, &native), &native, status);
}

int64_t os_rename(os_handle directory, const char *name, os_handle new_directory,
                  const char *new_name)
{
    return SYS(renameat, start_of(directory), name, start_of(new_directory), new_name);
}

int64_t os_link(const char *path, const char *new_path)
{
    return SYS(linkat, AT_FDCWD, path, AT_FDCWD, new_path, 0);
}

int64_t os_copy_access(os_handle from, os_handle to)
{
    struct stat status = {0};
    int64_t result = SYS(fstat, (int)from, &status);
    if (result >= 0)
        result = SYS(fchown, (int)to, status.st_uid, status.st_gid);
    return result < 0 ? result : SYS(fchmod, (int)to, status.st_mode & 0666);
}

int64_t os_remove(os_handle directory, const char *name)
{
    return SYS(unlinkat, start_of(directory), name, 0);
}

int64_t os_remove_directory(os_handle directory, const char *name)
{
    return SYS(unlinkat, start_of(directory), name, AT_REMOVEDIR);
}

int64_t os_make_directory(const char *path, const struct identity *owner)
{
    /* The caller's umask could otherwise leave it unusable. */
    int64_t mask = SYS(umask, 0), result = SYS(mkdirat, AT_FDCWD, path, 0700);
    SYS(umask, (uint16_t)mask);
    if (result < 0 || !owner->differs)
        return result;
    result = SYS(fchownat, AT_FDCWD, path, owner->uid, owner->gid, AT_SYMLINK_NOFOLLOW);
    if (result < 0)
        os_remove_directory(OS_HERE, path);
    return result;
}

os_handle os_create_for(const struct identity *owner, os_handle directory, const char *name,
                        int mask)
{
    int64_t file = SYS(openat, (int)directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int64_t result = file;
    if (result >= 0 && mask >= 0)
        result = SYS(fchmod, (int)file, (uint16_t)(0666 & ~mask));
    if (result >= 0 && owner->differs)
        result = SYS(fchown, (int)file, owner->uid, owner->gid);
    if (file < 0 || result >= 0)
        return file;
    os_close(file);
    os_remove(directory, name);
    return result;
}

void os_unlock(os_handle file)
{
    SYS(flock, (int)file, LOCK_UN);
    os_close(file);
}

int64_t os_reclaim_directory(os_handle directory, const char *name)
{
    if (!name)
        return SYS(fchmod, (int)directory, 0700);
    /* Root needs no mode, and so never risks following a link that replaced the directory. */
    return SYS0(geteuid) == 0 ? 0 : SYS(fchmodat, (int)directory, name, 0700, 0);
}

bool os_can_execute(const char *path, const char *except)
{
    struct os_status file, other;
    if (os_status(OS_HERE, path, true, &file) < 0 || file.kind != KIND_FILE ||
        SYS(faccessat, AT_FDCWD, path, X_OK, 0) < 0)
        return false;
    return !except || os_status(OS_HERE, except, true, &other) < 0 || !is_same_file(&file, &other);
}

int64_t os_may_write(const char *path)
{
    return SYS(faccessat, AT_FDCWD, path, W_OK, 0);
}
