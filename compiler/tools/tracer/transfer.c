#include "compiler/tools/tracer/transfer.h"

#include "compiler/base/buffer.h"

#include <sys/socket.h>
#include <sys/syscall.h>

enum { MOST_BYTES = 65 << 10 };

/* What a call's second argument points to. */
enum shape { SHAPE_BYTES, SHAPE_PIECES, SHAPE_MESSAGE, SHAPE_MESSAGES };

static const struct transfer {
    unsigned number;
    enum shape shape;
    bool sends;
} transfers[] = {
    {SYS_read, SHAPE_BYTES, false},        {SYS_write, SHAPE_BYTES, true},
    {SYS_recvfrom, SHAPE_BYTES, false},    {SYS_sendto, SHAPE_BYTES, true},
    {SYS_readv, SHAPE_PIECES, false},      {SYS_writev, SHAPE_PIECES, true},
    {SYS_recvmsg, SHAPE_MESSAGE, false},   {SYS_sendmsg, SHAPE_MESSAGE, true},
    {SYS_recvmmsg, SHAPE_MESSAGES, false}, {SYS_sendmmsg, SHAPE_MESSAGES, true},
};

static const struct transfer *transfer_of(const struct traced_call *call)
{
    for (size_t i = 0; i < COUNT_OF(transfers); i++)
        if (transfers[i].number == call->number)
            return &transfers[i];
    return NULL;
}

/* What is only peeked at will be read again. */
bool is_transfer(const struct traced_call *call)
{
    if (call->number == SYS_recvfrom || call->number == SYS_recvmsg)
        return !(call->arguments[call->number == SYS_recvfrom ? 3 : 2] & MSG_PEEK);
    return transfer_of(call) != NULL;
}

bool is_sending(const struct traced_call *call)
{
    return transfer_of(call)->sends;
}

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static void append_piece(const struct tracee *tracee, struct buffer *out, struct iovec piece,
                         size_t total)
{
    size_t size = smaller(piece.iov_len, smaller(total, MOST_BYTES) - out->length);
    if (size && read_tracee(tracee, (uintptr_t)piece.iov_base, buffer_reserve(out, size), size))
        out->length += size;
}

static struct str gather(const struct tracee *tracee, uint64_t pieces, size_t count, size_t total)
{
    struct buffer out = {.arena = tracee->arena};
    struct iovec piece;
    for (size_t i = 0; i < count && out.length < total &&
                       read_tracee(tracee, pieces + i * sizeof piece, &piece, sizeof piece);
         i++)
        append_piece(tracee, &out, piece, total);
    return buffer_text(&out);
}

static struct str one_message(const struct tracee *tracee, const struct traced_call *call,
                              size_t total)
{
    const uint64_t *arguments = call->arguments;
    enum shape shape = transfer_of(call)->shape;
    struct buffer out = {.arena = tracee->arena};
    struct msghdr message;
    if (shape == SHAPE_PIECES)
        return gather(tracee, arguments[1], arguments[2], total);
    if (shape == SHAPE_BYTES)
        append_piece(tracee, &out, (struct iovec){(void *)(uintptr_t)arguments[1], arguments[2]},
                     total);
    else if (read_tracee(tracee, arguments[1], &message, sizeof message))
        return gather(tracee, (uintptr_t)message.msg_iov, (size_t)message.msg_iovlen, total);
    return buffer_text(&out);
}

struct strs transferred_bytes(const struct tracee *tracee, const struct traced_call *call,
                              size_t result)
{
    struct strs messages = {0};
    struct mmsghdr one;
    if (transfer_of(call)->shape != SHAPE_MESSAGES) {
        ARRAY_PUSH(tracee->arena, &messages, one_message(tracee, call, result));
        return messages;
    }
    for (size_t i = 0;
         i < result && read_tracee(tracee, call->arguments[1] + i * sizeof one, &one, sizeof one);
         i++)
        ARRAY_PUSH(tracee->arena, &messages,
                   gather(tracee, (uintptr_t)one.msg_hdr.msg_iov, (size_t)one.msg_hdr.msg_iovlen,
                          one.msg_len));
    return messages;
}
