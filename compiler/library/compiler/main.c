/* The process in which the library compiles: it answers one request. All signals stay blocked, so
 * one to the caller's process group does not fail a call. */
#include "compiler/library/compiler/answer.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *receive(struct arena *arena, size_t length)
{
    char *bytes = arena_take(arena, length + 1, 1);
    for (size_t done = 0; done < length;) {
        ssize_t count = read(COMPILER_CHANNEL, bytes + done, length - done);
        if (count <= 0)
            _exit(1);
        done += (size_t)count;
    }
    return bytes;
}

static void send_all(struct str bytes)
{
    while (bytes.len) {
        ssize_t count = write(COMPILER_CHANNEL, bytes.ptr, bytes.len);
        if (count <= 0)
            _exit(1);
        bytes = str_skip(bytes, (size_t)count);
    }
}

static int answer_request(struct buffer *answer, const struct message *request,
                          struct messages steps)
{
    if (request->kind == ASK_READ)
        return answer_read(answer, take_message(&steps), request->number);
    (request->kind == ASK_LINT ? answer_lint : answer_compile)(answer, steps);
    return 0;
}

int main(void)
{
    static struct arena arena;
    struct buffer answer = {.arena = &arena};
    prctl(PR_SET_NAME, "postern-compile");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the thread that started it waits for it */
    const struct message *request = receive(&arena, sizeof *request);
    struct messages steps = {receive(&arena, request->length), request->length};
    answer_number(&answer, ANSWER_END, answer_request(&answer, request, steps));
    send_all(buffer_text(&answer));
    _exit(0);
}
