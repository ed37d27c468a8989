#include "compiler/tools/tracer/conversation.h"

#include "compiler/tools/tracer/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static ino_t socket_at(const struct tracee *tracee, int descriptor)
{
    struct stat status;
    return stat(tracee_descriptor(tracee, descriptor), &status) == 0 ? status.st_ino : 0;
}

static struct conversation *find_conversation(const struct tracee *tracee, int descriptor)
{
    const struct conversations *all = tracee->conversations;
    pid_t process = process_of(tracee);
    for (size_t i = all->count; i-- > 0;)
        if (all->items[i]->process == process && all->items[i]->descriptor == descriptor)
            return all->items[i];
    return NULL;
}

static void end_conversation(struct conversations *all, struct conversation *conversation)
{
    for (size_t i = all->count; i-- > 0;)
        if (all->items[i] == conversation)
            all->items[i] = all->items[--all->count];
    if (conversation)
        arena_free(&conversation->arena);
    free(conversation);
}

static bool may_tell_more(const struct action *action)
{
    if (action->error && action->error != EINPROGRESS)
        return false;
    return action->kind == ACTION_CONNECT ||
           (action->kind == ACTION_SEND &&
            (action->port == DNS_PORT || action->protocol == PROTOCOL_TCP));
}

void begin_conversation(const struct tracee *tracee, int descriptor, struct action *action)
{
    struct conversations *all = tracee->conversations;
    action->connection = ++all->begun;
    if (!may_tell_more(action))
        return;
    end_conversation(all, find_conversation(tracee, descriptor));
    struct conversation *conversation = malloc(sizeof *conversation);
    if (!conversation)
        return;
    *conversation = (struct conversation){
        .process = process_of(tracee),
        .opener = tracee->thread,
        .descriptor = descriptor,
        .socket = socket_at(tracee, descriptor),
        .opening = *action,
        .unread = {{.arena = &conversation->arena}, {.arena = &conversation->arena}}};
    ARRAY_PUSH(&all->arena, all, conversation);
}

bool is_conversing(const struct conversations *conversations, pid_t process)
{
    for (size_t i = conversations->count; i-- > 0;)
        if (conversations->items[i]->process == process)
            return true;
    return false;
}

void end_conversations(struct conversations *conversations, pid_t process)
{
    for (size_t i = conversations->count; i-- > 0;)
        if (conversations->items[i]->process == process)
            end_conversation(conversations, conversations->items[i]);
}

static bool copies_descriptor(const struct traced_call *call)
{
#ifdef SYS_dup2
    if (call->number == SYS_dup2)
        return true;
#endif
    return call->number == SYS_dup || call->number == SYS_dup3 ||
           (call->number == SYS_fcntl &&
            (call->arguments[1] == F_DUPFD || call->arguments[1] == F_DUPFD_CLOEXEC));
}

static bool may_start_process(const struct traced_call *call)
{
#ifdef SYS_fork
    if (call->number == SYS_fork || call->number == SYS_vfork)
        return true;
#endif
    return call->number == SYS_execve ||
           (call->number == SYS_clone && !(call->arguments[0] & CLONE_THREAD));
}

/* Copies of a socket are not followed. Nobody copies a UDP socket just to rank addresses, so that
 * counts as sending. */
static void hear_of_copy(const struct tracee *tracee, struct conversation *conversation)
{
    if (conversation && conversation->opening.protocol == PROTOCOL_UDP &&
        !hear_bytes(tracee, conversation, SENT, STR("")))
        end_conversation(tracee->conversations, conversation);
}

/* By the time that `close` returns, another thread may have been given the number. */
void overhear_entry(const struct tracee *tracee, const struct traced_call *call)
{
    struct conversations *all = tracee->conversations;
    if (call->number == SYS_close)
        end_conversation(all, find_conversation(tracee, (int)call->arguments[0]));
    else if (copies_descriptor(call))
        hear_of_copy(tracee, find_conversation(tracee, (int)call->arguments[0]));
    for (size_t i = may_start_process(call) ? all->count : 0; i-- > 0;)
        if (all->items[i]->opener == tracee->thread)
            hear_of_copy(tracee, all->items[i]);
}

void overhear_result(const struct tracee *tracee, const struct traced_call *call, size_t result)
{
    int descriptor = (int)call->arguments[0];
    struct conversation *conversation =
        is_transfer(call) ? find_conversation(tracee, descriptor) : NULL;
    if (!conversation)
        return;
    enum direction direction = is_sending(call) ? SENT : RECEIVED;
    bool goes_on = socket_at(tracee, descriptor) == conversation->socket;
    if (goes_on && conversation->is_with_proxy && direction == RECEIVED)
        return;
    struct strs messages = transferred_bytes(tracee, call, result);
    for (size_t i = 0; goes_on && i < messages.count; i++)
        goes_on = hear_bytes(tracee, conversation, direction, messages.items[i]);
    if (!goes_on)
        end_conversation(tracee->conversations, conversation);
}
