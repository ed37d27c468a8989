/* Words for the errors that file systems, pipes and starting a process can give. */
#include "runtime/linux/host/host.h"

#define ERROR_TEXTS(X)                            \
    X(EPERM, "Operation not permitted")           \
    X(ENOENT, "No such file or directory")        \
    X(EIO, "Input/output error")                  \
    X(E2BIG, "Argument list too long")            \
    X(ENOEXEC, "Exec format error")               \
    X(EBADF, "Bad file descriptor")               \
    X(EAGAIN, "Resource temporarily unavailable") \
    X(ENOMEM, "Cannot allocate memory")           \
    X(EACCES, "Permission denied")                \
    X(EBUSY, "Resource busy")                     \
    X(EEXIST, "File exists")                      \
    X(ENOTDIR, "Not a directory")                 \
    X(EISDIR, "Is a directory")                   \
    X(EINVAL, "Invalid argument")                 \
    X(EMFILE, "Too many open files")              \
    X(ETXTBSY, "Text file busy")                  \
    X(EFBIG, "File too large")                    \
    X(ENOSPC, "No space left on device")          \
    X(EROFS, "Read-only file system")             \
    X(EPIPE, "Broken pipe")                       \
    X(ENAMETOOLONG, "File name too long")         \
    X(ENOSYS, "Not supported by this kernel")     \
    X(ENOTEMPTY, "Directory not empty")           \
    X(ELOOP, "Symbolic link not followed")        \
    X(EOPNOTSUPP, "Not supported")                \
    X(ESRCH, "No such process")                   \
    X(EINTR, "Interrupted")                       \
    X(ENXIO, "No such device or address")         \
    X(ECHILD, "No child processes")               \
    X(EFAULT, "Bad address")                      \
    X(EXDEV, "Invalid cross-device link")         \
    X(ENODEV, "No such device")                   \
    X(ENFILE, "Too many open files in system")    \
    X(ENOTTY, "Inappropriate ioctl")              \
    X(ESPIPE, "Illegal seek")                     \
    X(EMLINK, "Too many links")                   \
    X(ERANGE, "Result out of range")              \
    X(ENOLCK, "No locks available")               \
    X(EBADMSG, "Bad message")                     \
    X(EOVERFLOW, "Value too large")               \
    X(ELIBBAD, "Corrupted shared library")        \
    X(EILSEQ, "Invalid character")                \
    X(ECONNABORTED, "Connection aborted")         \
    X(ECONNRESET, "Connection reset")             \
    X(ENOTCONN, "Not connected")                  \
    X(ETIMEDOUT, "Timed out")                     \
    X(EHOSTDOWN, "Host is down")                  \
    X(EHOSTUNREACH, "No route to host")           \
    X(ESTALE, "Stale file handle")                \
    X(EUCLEAN, "File system needs repair")        \
    X(EREMOTEIO, "Remote I/O error")              \
    X(ENOMEDIUM, "No medium found")               \
    X(ENOKEY, "Required key not available")       \
    X(EKEYEXPIRED, "Key has expired")             \
    X(EDQUOT, "Disk quota exceeded")
#define ERROR_NUMBER(number, text) number,
#define ERROR_TEXT(number, text) text "\0"

const char *os_error_text(int64_t error)
{
    static const uint8_t numbers[] = {ERROR_TEXTS(ERROR_NUMBER)};
    const char *text = ERROR_TEXTS(ERROR_TEXT);
    for (size_t i = 0; i < sizeof numbers; i++, text = list_next(text))
        if (numbers[i] == -error)
            return text;
    return formatted("Unexpected error of the kernel (errno %s)", decimal((uint64_t)-error));
}
