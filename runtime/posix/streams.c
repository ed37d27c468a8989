/* The caller's streams, and its terminal. */
#include "runtime/posix/posix.h"
#include "sys.h"

struct piece_of_stream {
    int descriptor;
    const char *bytes;
    size_t length;
};

static int64_t write_piece(const void *context)
{
    const struct piece_of_stream *piece = context;
    int64_t written = SYS(write, piece->descriptor, piece->bytes, piece->length);
    /* A program may leave a shared stream non-blocking. */
    return written == -EAGAIN ? await_writable(piece->descriptor) : written;
}

/* A stream that has stalled once is not waited for again. */
int64_t os_write_stream(os_handle stream, const void *bytes, size_t length)
{
    static bool has_stalled;
    static os_handle stalled;
    if (SYS(lseek, (int)stream, 0, SEEK_CUR) >= 0)
        return os_write(stream, bytes, length);
    struct piece_of_stream piece = {(int)stream, bytes, length};
    make_room_in_pipe(piece.descriptor, length);
    while (piece.length > 0) {
        int64_t written = with_time_limit(has_stalled && stream == stalled ? 1 : STREAM_PATIENCE_MS,
                                          write_piece, &piece);
        if (written == -EINTR) {
            has_stalled = true;
            stalled = stream;
        }
        if (written < 0)
            return written == -EINTR ? -ETIMEDOUT : written;
        piece.bytes += written;
        piece.length -= (size_t)written;
    }
    return 0;
}

/* Only a process's own terminal tells it the foreground group. */
bool os_has_unused_terminal(void)
{
    int group = 0;
    for (int stream = 0; stream < 3; stream++)
        if (SYS(ioctl, stream, TIOCGPGRP, &group) == 0)
            return false;
    os_handle terminal = os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT);
    if (terminal >= 0)
        os_close(terminal);
    return terminal != -ENXIO;
}
