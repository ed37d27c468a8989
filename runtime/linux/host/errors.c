/* Words for the errors that a launch meets. */
#include "runtime/linux/linux.h"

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
    return formatted("error %d", (int)-error);
}
