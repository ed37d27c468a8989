/* Before Linux 5.19 a signal can interrupt a call that has been carried out. The thread then makes
 * it again, and must not find its own work done, so it is given the answer that it missed. */
#include "runtime/base/hash.h"
#include "runtime/linux/broker/sockets.h"

enum { MOST_MISSED = 64 };

static struct missed_answer {
    uint64_t fingerprint; /* 0 if it has been given */
    int64_t answer;
} missed_answers[MOST_MISSED];

/* A call on a socket is another once the descriptor has another socket. */
static uint64_t fingerprint_of(const struct request *request, const struct brokered_call *call)
{
    enum { USUAL_ARGUMENTS = 3 };
    char path[PATH_MAX];
    int named = file_naming_from(call->arguments, 0).path;
    size_t count = call->use <= USE_LINK ? strlen(call->arguments) : USUAL_ARGUMENTS;
    uint64_t hash = HASH_START ^ (uint64_t)request->thread << 16 ^ (uint64_t)request->number;
    if (named >= 0 && read_string(request, request->arguments[named], path, sizeof path) == 0)
        for (const char *byte = path; *byte; byte++)
            hash = hash_byte(hash, *byte);
    if (call->use == USE_CONNECT || call->use == USE_BIND)
        hash = hash_byte(
            hash ^ (uint64_t)socket_of_thread(request->thread, (int)request->arguments[0]), 0);
    for (size_t i = 0; i < count; i++)
        hash = hash_byte(hash ^ request->arguments[i], 0);
    return hash | 1;
}

static bool fails_if_repeated(enum call_use use)
{
    return (use >= USE_OPEN && use <= USE_LINK) || use == USE_SET_ATTRIBUTE ||
           use == USE_DROP_ATTRIBUTE || use == USE_CONNECT || use == USE_BIND ||
           use == USE_SYSTEM_V;
}

/* A thread that has just given up waiting drops an answer, and the kernel reports that as sent. */
static void await_sleep(const struct request *request)
{
    enum { MOST_YIELDS = 1000 };
    static struct text path;
    for (int i = 0; i < MOST_YIELDS && state_of_thread(&path, request->thread) == 'R' &&
                    is_still_waiting(request);
         i++)
        SYS0(sched_yield);
}

int64_t answer_once(const struct request *request, const struct brokered_call *call,
                    int64_t (*carry_out)(const struct request *, const struct brokered_call *))
{
    static size_t count;
    if (request->is_killable || !fails_if_repeated(call->use))
        return carry_out(request, call);
    uint64_t fingerprint = fingerprint_of(request, call);
    struct missed_answer *missed = NULL;
    for (size_t i = 0; i < count && i < MOST_MISSED; i++)
        missed = missed_answers[i].fingerprint == fingerprint ? &missed_answers[i] : missed;
    int64_t answer = missed ? missed->answer : carry_out(request, call);
    if ((answer < 0 && answer != -EINPROGRESS) || answer >= ANSWER_CONTINUE)
        return answer;
    await_sleep(request);
    bool is_sent = send_answer(request, answer);
    if (missed && is_sent)
        missed->fingerprint = 0;
    else if (!missed && !is_sent)
        missed_answers[count++ % MOST_MISSED] = (struct missed_answer){fingerprint, answer};
    return ANSWER_SENT;
}
