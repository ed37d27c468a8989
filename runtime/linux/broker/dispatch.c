/* Finding a request's row in the table of system calls, and the part of the broker that it is for.
 */
#include "runtime/linux/broker/broker.h"

#define BROKERED_ROW(name, x86_64, aarch64, rule, use, arguments) {CALL_##name, use, arguments},
static const struct brokered_call brokered_calls[] = {BROKERED_CALLS(BROKERED_ROW)};

/* Without the file broker, Landlock judges whatever continues. */
static int64_t answer_path_call(const struct request *request, const struct brokered_call *call)
{
    if (request->file_broker)
        return request->own_descriptors ? request->file_broker->answer(request, call) : -EACCES;
    if (!request->own_descriptors || call->use == USE_CREATE || call->use == USE_RUN)
        return ANSWER_CONTINUE;
    if (call->use == USE_MOVE || (call->use == USE_LINK && host_root()))
        return host_root() ? answer_crossing(request, call) : ANSWER_CONTINUE;
    return answer_private_file_call(request, call);
}

static int64_t answer_brokered_call(const struct request *request, const struct brokered_call *call)
{
    const struct following_part *following = request->plan->order->parts.following;
    int64_t answer =
        following && request->own_descriptors ? following->answer(request, call) : ANSWER_CONTINUE;
    if (answer != ANSWER_CONTINUE || call->use == USE_LOOK)
        return answer;
    if (call->use == USE_HANDLE)
        return answer_child_handler(request);
    if (call->use == USE_GET_ATTRIBUTE || call->use == USE_LIST_ATTRIBUTES)
        return answer_attribute_query(request, call); /* which has a refusal of its own */
    if ((call->use >= USE_OPEN && call->use <= USE_LINK) || call->use == USE_LIST)
        return answer_path_call(request, call);
    if (!request->own_descriptors) /* the broker could not get ready */
        return -EPERM;
    uint32_t command = call->use == USE_CONTROL ? (uint32_t)request->arguments[1] : 0;
    if (command == TIOCSPGRP)
        return answer_set_foreground(request);
    if (command == FIOASYNC)
        return answer_signal_owner_call(request, call);
    if (command == SIOCGIFBRDADDR || command == SIOCGIFNETMASK)
        return answer_interface_question(request);
    if (call->use >= USE_MAKE_SOCKET && call->use <= USE_SET_OPTION)
        return answer_socket_call(request, call);
    switch (call->use) {
    case USE_CONFINE:
        return note_inner_sandbox();
    case USE_SYSTEM_V:
        return answer_system_v_call(request);
    case USE_SET_FLAGS:
    case USE_CLONE:
        return answer_signal_owner_call(request, call);
    case USE_JOIN_GROUP:
        return answer_join_group(request);
    case USE_PROCESS:
    case USE_KILL:
        return answer_process_call(request, call);
    default:
        return answer_file_call(request, call);
    }
}

/* A program that is root may give up its power over files, and the broker must not lend it that
 * again. What is only set aside stays, or the broker could not look into the program. */
static int64_t answer_with_callers_rights(const struct request *request,
                                          const struct brokered_call *call)
{
    bool is_on_file = request->plan->order->confined && call->use < USE_LIST;
    uint64_t given = is_on_file ? program_capabilities(request->plan) : 0;
    uint64_t dropped = given ? given & ~capabilities_of(request->thread).permitted : 0;
    if (!dropped)
        return answer_brokered_call(request, call);
    struct capabilities usual = own_capabilities(), lowered = usual;
    lowered.effective &= ~dropped;
    int64_t answer = set_capabilities(lowered) < 0 ? -EPERM : answer_brokered_call(request, call);
    set_capabilities(usual);
    return answer;
}

int64_t answer_request(const struct request *request)
{
    const struct hosts_part *hosts = request->plan->order->parts.hosts;
    int64_t answer = hosts ? hosts->answer(request) : ANSWER_UNCLAIMED;
    if (answer != ANSWER_UNCLAIMED)
        return answer;
    for (size_t i = 0; i < sizeof brokered_calls / sizeof *brokered_calls; i++)
        if (brokered_calls[i].number == request->number)
            return answer_once(request, &brokered_calls[i], answer_with_callers_rights);
    return -EPERM;
}
